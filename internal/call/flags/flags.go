// Package flags handles the X structures of a BAPI, which say which fields of
// another parameter SAP is to take.
//
//	c := flags.NewRoles(dictionary).LookUp(ctx, f, decoded, true)
//	err := c.Derive(request, notes) // fills the X structures from the fields given
//	c.HintIgnored(request, notes)   // names the fields that still have no flag
//
// Package changeflags finds the pairs of parameters and the roles of their fields.
package flags

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/rfcmcp/rfc-mcp/internal/call/notes"
	"github.com/rfcmcp/rfc-mcp/rfc"
	"github.com/rfcmcp/rfc-mcp/rfc/bapi/changeflags"
)

// Call is the X structures of one call.
type Call struct {
	pairs []*pair
	// decoded is the input before its conversion. It alone knows which cells were left out.
	decoded rfc.Params
	// action is the UPDATEFLAG that the function's name implies, or "".
	action string
}

// pair is a data parameter and its X structure.
type pair struct {
	changeflags.Pair
	// fields are those of the X structure. They are nil if the call does not use the pair.
	fields []changeflags.Field
	// failure is set if the dictionary could not be read. The roles of the fields are
	// then known by their names alone, which is enough for a hint but not for a posting.
	failure error
}

// Optional returns a copy of f that does not require its X structures. It is the
// interface for a caller who has them derived.
func Optional(f *rfc.Function) *rfc.Function {
	relaxed := *f
	relaxed.Parameters = slices.Clone(f.Parameters)
	for _, p := range changeflags.Pairs(&relaxed) {
		p.Flags.Optional = true
	}
	return &relaxed
}

// LookUp finds the X structures of a call, and reads what the dictionary has to say
// about those that it uses. willDerive says whether [Call.Derive] is going to be called.
func (r *Roles) LookUp(ctx context.Context, f *rfc.Function, decoded rfc.Params, willDerive bool) *Call {
	c := &Call{decoded: decoded, action: actionOf(f.Name)}
	var lookups sync.WaitGroup
	for _, found := range changeflags.Pairs(f) {
		p := &pair{Pair: found}
		c.pairs = append(c.pairs, p)
		isUsed := (willDerive && c.isDerived(p)) || c.isReviewed(p, f.Name, decoded)
		if isUsed && !r.recall(p) {
			lookups.Go(func() { r.read(ctx, p) })
		}
	}
	lookups.Wait()
	return c
}

// isDerived reports whether there is anything to derive for a pair.
func (c *Call) isDerived(p *pair) bool {
	return c.decoded[p.Data.Name].Table.Len() > 0 || c.decoded[p.Flags.Name].Table.Len() > 0 || p.Flags.Required()
}

// isReviewed reports whether some data of a pair could be ignored for lack of flags.
func (c *Call) isReviewed(p *pair, function string, in rfc.Params) bool {
	isPlainCreate := c.action == insert && in[p.Flags.Name].Table.Len() == 0 && !p.needsFlags(function, insert)
	return in[p.Data.Name].Table.Len() > 0 && !isPlainCreate
}

// HintMissing is for a creation that SAP has refused. Most creations need no flags,
// but one that does reports its data as missing.
func HintMissing(request *rfc.Request, n *notes.Notes) {
	if actionOf(request.Function.Name) != insert {
		return // HintIgnored has named the fields.
	}
	var missing []string
	for _, p := range changeflags.Pairs(request.Function) {
		if request.In[p.Data.Name].Table.Len() > 0 && request.In[p.Flags.Name].Table.Len() == 0 {
			missing = append(missing, p.Flags.Name)
		}
	}
	if len(missing) > 0 {
		n.Hint("Data was sent without its flags in %s, and SAP may take only flagged fields. fill_change_flags=true derives them.",
			strings.Join(missing, ", "))
	}
}
