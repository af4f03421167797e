package table

import (
	"context"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/rfcmcp/rfc-mcp/guard"
	"github.com/rfcmcp/rfc-mcp/internal/state/cache"
	"github.com/rfcmcp/rfc-mcp/rfc"
	"github.com/rfcmcp/rfc-mcp/rfc/ddic"
)

// Config describes a [Service].
type Config struct {
	Gate       *guard.Gate
	Dictionary *ddic.Dictionary
	// Preview reads the rows on a system without RFC. It is nil on any other.
	Preview Preview
	// Scope names the system and client. A cursor works only within its scope.
	Scope string
	// Language is the logon language as the settings have it, or empty.
	Language string
	// MaxPageRows is the most rows that one page may have.
	MaxPageRows int
	// TTL is how long currencies, and layouts read over ADT, are cached.
	TTL time.Duration
}

// Service reads the tables of one system.
type Service struct {
	config     Config
	source     source
	currencies *cache.Cache[ddic.Currencies]
	isoCodes   *cache.Cache[map[string]string]
	labels     *cache.Cache[map[string]string]
	languages  *cache.Cache[[]string]
	// readable says of a table with currencies whether SAP lets the user read it.
	readable *cache.Cache[bool]
	// dataWorks is set once DATA has held a row. Until then an empty answer proves
	// nothing, because some systems are reported to fill only ET_DATA.
	dataWorks atomic.Bool
}

// New returns a service. It does no I/O.
func New(config Config) *Service {
	const maxTables = 200
	return &Service{
		config:     config,
		source:     newSource(config),
		currencies: cache.New[ddic.Currencies](config.TTL, 1),
		isoCodes:   cache.New[map[string]string](config.TTL, 1),
		labels:     cache.New[map[string]string](config.TTL, maxTables),
		readable:   cache.New[bool](config.TTL, maxTables),
		languages:  cache.New[[]string](config.TTL, 1),
	}
}

// Query says which rows and columns of a table or view to read.
type Query struct {
	Table string
	// Fields are the columns to return. None means all but the secret ones.
	Fields []string
	// Where holds the conditions that a row must all meet.
	Where []Condition
	// Cursor, if set, starts the read after the row that it was made from. Table
	// and Where must be the same as they were then.
	Cursor string

	// ignoresCurrencies is for a caller that takes stored values, or no rows.
	ignoresCurrencies bool
}

// Open checks a query against the policy and the dictionary. It reads no rows yet.
func (s *Service) Open(ctx context.Context, q Query) (*Reader, error) {
	gate, name := s.config.Gate, rfc.Name(q.Table)
	if err := gate.Check(ctx, guard.Table(name)); err != nil {
		return nil, err
	}
	layout, features, describeErr := s.source.describe(ctx, name)
	if describeErr != nil {
		if !guard.RefusedBySAP(describeErr) {
			return nil, describeErr
		}
		layout = &ddic.Type{Name: name}
	}
	secrets, err := gate.SecretColumns(ctx, name)
	if err != nil {
		return nil, err
	}
	r := &Reader{Table: layout.Name, service: s, layout: layout, features: features, secrets: secrets}
	if len(q.Fields) == 1 {
		q.Fields = strings.Split(q.Fields[0], ",")
	}
	if len(q.Fields) == 0 || slices.Equal(q.Fields, []string{"*"}) {
		q.Fields, r.redacted = r.readableFields(), secrets
	}
	q = r.withoutAsStored(q)

	// The gate checks each request again when it sends it. This early check makes a
	// refusal come before any other error, whose text would describe the table.
	used := slices.Clone(q.Fields)
	for _, condition := range q.Where {
		used = append(used, condition.Field)
	}
	if err := gate.Check(ctx, guard.ReadTable(name, used)); err != nil {
		return nil, err
	}
	if describeErr != nil {
		return nil, describeErr
	}
	if err := r.prepare(ctx, q); err != nil {
		return nil, err
	}
	return r, nil
}
