package flags

import (
	"context"
	"slices"
	"time"

	"github.com/rfcmcp/rfc-mcp/internal/state/cache"
	"github.com/rfcmcp/rfc-mcp/rfc"
	"github.com/rfcmcp/rfc-mcp/rfc/bapi/changeflags"
	"github.com/rfcmcp/rfc-mcp/rfc/ddic"
)

// Roles finds out what the fields of X structures are for. Such a structure has hundreds
// of fields, and each document of a load asks about the same ones, so the answers are kept
// for a moment.
type Roles struct {
	dictionary *ddic.Dictionary
	// recent has pairs by the name of their X structure's type.
	recent *cache.Cache[*pair]
}

// NewRoles returns the roles of one system.
func NewRoles(dictionary *ddic.Dictionary) *Roles {
	const keptFor, mostPairs = 5 * time.Second, 32
	return &Roles{dictionary: dictionary, recent: cache.New[*pair](keptFor, mostPairs)}
}

// recall sets the fields of a pair if they are known for these very layouts.
func (r *Roles) recall(p *pair) bool {
	known, found := r.recent.Peek(p.Flags.Type.Name)
	if !found || known.Data.Type != p.Data.Type || known.Flags.Type != p.Flags.Type {
		return false
	}
	p.fields = known.fields
	return true
}

// read sets the fields of a pair, and its failure if the dictionary cannot be read.
func (r *Roles) read(ctx context.Context, p *pair) {
	data, flags := &ddic.Type{}, &ddic.Type{}
	dataFields := p.Data.Type.FieldsByName()
	// Only a field that has one character on both sides can be a key or a flag.
	isAnyInDoubt := func(elements map[string]string) bool {
		return slices.ContainsFunc(p.Flags.Type.Fields, func(f rfc.Field) bool {
			dataField := dataFields[f.Name]
			return dataField != nil && changeflags.OneCharacter(dataField) && elements[f.Name] != "BAPIUPDATE"
		})
	}
	if isAnyInDoubt(nil) {
		flags, p.failure = r.dictionary.Type(ctx, p.Flags.Type.Name)
	}
	if p.failure == nil && isAnyInDoubt(flags.Elements()) {
		data, p.failure = r.dictionary.Type(ctx, p.Data.Type.Name)
	}
	if p.failure != nil {
		p.fields = p.Fields(&ddic.Type{}, &ddic.Type{})
		return
	}
	p.fields = p.Fields(data, flags)
	r.recent.Set(p.Flags.Type.Name, p)
}
