// Package metadata asks SAP's dictionary the questions on which the gate's rules
// depend, and remembers the answers. It decides nothing.
//
//	tables, err := reader.Resolve(ctx, "ZV_PAY")          // the view and all that is under it
//	packages, err := reader.Packages(ctx, "Z_GET_DATA")   // {"Z_GET_DATA": "ZSALES"}
//
// A [Reader] belongs to one SAP user. SAP may refuse that user a look-up, and the
// answers are then less complete. So they must not be shared with other users.
package metadata

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/rfcmcp/rfc-mcp/internal/state/cache"
	"github.com/rfcmcp/rfc-mcp/rfc"
	"github.com/rfcmcp/rfc-mcp/rfc/ddic"
	"github.com/rfcmcp/rfc-mcp/rfc/fault"
	"github.com/rfcmcp/rfc-mcp/rfc/readtable/filter"
)

// Config describes a [Reader].
type Config struct {
	Lookups ddic.Source
	Types   *ddic.Cache
	// CDSSource reads the active source of a CDS entity.
	CDSSource func(ctx context.Context, name string) (string, error)
	// HasRFC is false if Lookups can only read tables.
	HasRFC bool
	TTL    time.Duration
	// DeniedTables are the entries of the table deny lists.
	DeniedTables []string
	// IsShortLived is set if the process makes a few calls and then ends.
	IsShortLived bool
	// IsStrict makes a refused look-up give [ErrNotTold], where the reader would otherwise
	// make do with a less complete answer.
	IsStrict bool
}

// Reader asks the questions. It is safe for concurrent use.
type Reader struct {
	config     Config
	dictionary *ddic.Dictionary

	tables *cache.Cache[*Table]
	// rows holds the answers of [Reader.rowsByKey].
	rows *cache.Cache[[][]string]
	// refusals holds SAP's refusal to read a table. Asking again may leave another short dump.
	refusals *cache.Cache[error]
	// isTable says whether a value from a request is the name of a table.
	isTable *cache.Cache[bool]
	// These three have one entry each.
	watchList           *cache.Cache[map[string]bool]
	personnelBAPIs      *cache.Cache[map[string]string]
	personnelComponents *cache.Cache[map[string]string]
}

// New returns a reader. It does no I/O.
func New(c Config) *Reader {
	const maxColumns, maxRows, maxRefusals, maxValues = 200_000, 50_000, 100, 5_000
	return &Reader{
		config:              c,
		dictionary:          ddic.New(c.Lookups, c.Types),
		tables:              cache.NewWeighted(c.TTL, maxColumns, func(t *Table) int { return len(t.Columns) }),
		rows:                cache.NewWeighted(c.TTL, maxRows, func(rows [][]string) int { return len(rows) }),
		refusals:            cache.New[error](c.TTL, maxRefusals),
		isTable:             cache.New[bool](c.TTL, maxValues),
		watchList:           cache.New[map[string]bool](c.TTL, 1),
		personnelBAPIs:      cache.New[map[string]string](c.TTL, 1),
		personnelComponents: cache.New[map[string]string](c.TTL, 1),
	}
}

// ForgetTables drops all that is known about tables and views.
func (r *Reader) ForgetTables() {
	r.tables.Clear()
	r.dictionary.ForgetTypes()
	r.watchList.Clear()
	r.personnelComponents.Clear()
	r.rows.Clear()
	r.isTable.Clear()
}

// IsRefusal reports whether SAP answered a look-up with a no. It is false for
// nil, and for a look-up that SAP did not answer.
func IsRefusal(err error) bool {
	refusals := []fault.Code{fault.ABAPException, fault.ABAPDump, fault.Denied, fault.NotFound}
	return err != nil && slices.Contains(refusals, fault.Of(err).Code)
}

// IgnoreRefusal returns nil if err is a refusal, and otherwise err.
func IgnoreRefusal(err error) error {
	if IsRefusal(err) {
		return nil
	}
	return err
}

// doWithout is [IgnoreRefusal] for a look-up that could have made a check stricter.
func (r *Reader) doWithout(err error) error {
	if r.config.IsStrict {
		return notToldIfRefused(err)
	}
	return IgnoreRefusal(err)
}

// NotToldWhy says why something counts as sensitive after [ErrNotTold].
const NotToldWhy = "SAP does not let this user look up whether it has personnel or bank data"

// query reads a dictionary table by the values of its first column, the keys.
type query struct {
	// name keeps the cached rows of different queries apart.
	name    string
	table   string
	columns []string
	where   filter.Filter
	// scanAbove is the number of keys above which it is quicker to read the whole
	// table. It is 0 for a table that is too large for that.
	scanAbove int
	// scanWhere narrows a read of the whole table.
	scanWhere filter.Filter
}

const (
	// keysPerRequest keeps a filter within what databases accept.
	keysPerRequest = 200
	// manyKeys are more than a search asks about, and fewer than a sync of the catalogue does.
	manyKeys = 1_000
)

var isActive = filter.Equal("AS4LOCAL", "A")

// rowsByKey returns the rows of each key. It asks SAP only for the keys that are not cached.
func (r *Reader) rowsByKey(ctx context.Context, q *query, keys []string) (map[string][][]string, error) {
	found := make(map[string][][]string, len(keys))
	var missing []string
	for _, key := range keys {
		if _, isRepeated := found[key]; isRepeated || key == "" {
			continue
		}
		var isCached bool
		if found[key], isCached = r.rows.Peek(q.name + " " + key); !isCached {
			missing = append(missing, key)
		}
	}
	fresh, err := r.readByKey(ctx, q, missing)
	if err != nil {
		return nil, err
	}
	maps.Copy(found, fresh)
	// A sync of the catalogue must not push out what calls need.
	if len(missing) <= manyKeys {
		for key, rows := range fresh {
			r.rows.Set(q.name+" "+key, rows)
		}
	}
	return found, nil
}

// readByKey is [Reader.rowsByKey] without the cache.
func (r *Reader) readByKey(ctx context.Context, q *query, keys []string) (map[string][][]string, error) {
	var filters []filter.Filter
	if q.scanAbove > 0 && len(keys) > q.scanAbove {
		filters = append(filters, filter.And(q.where, q.scanWhere))
	} else {
		for chunk := range slices.Chunk(keys, keysPerRequest) {
			filters = append(filters, filter.And(filter.In(q.columns[0], chunk...), q.where))
		}
	}
	found := make(map[string][][]string, len(keys))
	for _, key := range keys {
		found[key] = nil
	}
	for _, where := range filters {
		rows, err := r.read(ctx, q.table, q.columns, where)
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			if earlier, isWanted := found[row[0]]; isWanted {
				found[row[0]] = append(earlier, row)
			}
		}
	}
	return found, nil
}

// read reads a dictionary table, unless SAP has lately refused that table.
func (r *Reader) read(ctx context.Context, table string, columns []string, where ...filter.Filter) ([][]string, error) {
	if refusal, wasRefused := r.refusals.Peek(table); wasRefused {
		return nil, refusal
	}
	rows, err := r.dictionary.Rows(ctx, table, columns, filter.And(where...))
	if IsRefusal(err) {
		r.refusals.Set(table, err)
	}
	return rows, err
}

// follow takes one step along a chain of tables. It looks up each value of links
// as a key, and replaces it with the second column of the row that it finds.
// A link without a row is left out.
func (r *Reader) follow(ctx context.Context, q *query, links map[string]string) (map[string]string, error) {
	rows, err := r.rowsByKey(ctx, q, slices.Sorted(maps.Values(links)))
	next := make(map[string]string, len(links))
	for name, key := range links {
		if len(rows[key]) > 0 {
			next[name] = rows[key][0][1]
		}
	}
	return next, err
}

var toSQLPattern = strings.NewReplacer("*", "%", "#", "_")

// likeAny keeps the rows whose column matches one of the patterns. It may keep
// more, because in SQL an underscore matches any character.
func likeAny(column string, patterns ...string) filter.Filter {
	var parts []filter.Filter
	for _, pattern := range patterns {
		parts = append(parts, filter.Like(column, toSQLPattern.Replace(rfc.Name(pattern))))
	}
	return filter.Or(parts...)
}
