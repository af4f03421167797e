package table

import (
	"cmp"
	"context"
	"fmt"

	"github.com/rfcmcp/rfc-mcp/guard"
	"github.com/rfcmcp/rfc-mcp/internal/errtext"
	"github.com/rfcmcp/rfc-mcp/rfc"
	"github.com/rfcmcp/rfc-mcp/rfc/ddic"
	"github.com/rfcmcp/rfc-mcp/rfc/fault"
	"github.com/rfcmcp/rfc-mcp/rfc/readtable/filter"
)

// Reader reads the rows of one query. Call [Reader.Rows] or [Reader.Page] once.
// It serves one goroutine at a time.
type Reader struct {
	// Table is the name of the table in upper case.
	Table string
	// Columns has the name and type of each cell in a [Row].
	Columns []rfc.Field

	service  *Service
	layout   *ddic.Type
	features features

	// columns are all that are read: those shown, the currencies of their amounts, and the keys.
	columns []*column
	// shown are the columns that the caller asked for.
	shown []*column
	// keys identify a row. They are nil if the table has no key that can be used.
	keys         keyColumns
	hasSecretKey bool
	where        filter.Filter
	// start is where the read begins. cursorScope is what a cursor must have been made for.
	start       cursor
	cursorScope string
	// sample helps to find the next range of keys where SAP cannot sort.
	sample keySample
	// oneSession is set if ranges of keys are not to be read side by side.
	oneSession bool

	// currencies is nil if no amount needs it, or if TCURX cannot be read.
	currencies ddic.Currencies
	// amounts are those that are shown and compared as real amounts.
	amounts map[*ddic.Field]*amount
	links   []*linkedCurrencies
	// secrets are never read. redacted are the secrets that were left out of "all columns".
	secrets, redacted guard.SecretColumns

	// The rest is collected for the summary.
	storedAmounts []string
	adjusted      []ddic.Adjustment
	hints         []string
	// noMatchHints are given only if no row matches.
	noMatchHints []string
	// rowsRead counts the rows of all pages so far, and moreRows is set if the table has more.
	rowsRead int
	moreRows bool
}

// ColumnNames returns the name of each of [Reader.Columns].
func (r *Reader) ColumnNames() []string { return rfc.FieldNames(r.Columns) }

// prepare turns a query into columns, a filter and a start. It reports all
// mistakes in the fields and conditions together.
func (r *Reader) prepare(ctx context.Context, q Query) error {
	if len(r.layout.Fields) == 0 {
		return fault.New(fault.NotFound, "the dictionary lists no columns for %s", r.Table).
			WithHint("For a CDS view, read its SQL view.")
	}
	if len(q.Fields) > MaxValues || len(q.Where) > MaxValues {
		return rfc.Invalid("arguments", "fields and where take at most %d entries each", MaxValues)
	}
	var problems rfc.InvalidError
	r.selectColumns(q.Fields, &problems)
	r.selectKeys()
	if !q.ignoresCurrencies {
		if err := r.prepareAmounts(ctx, q.Where); err != nil {
			return err
		}
	}
	where, asGiven, err := (&filterBuilder{r, q.Where, &problems}).build(ctx)
	if err := cmp.Or(err, problems.Err()); err != nil {
		return err
	}
	r.where, r.cursorScope = where, fmt.Sprintf("%q %q %q", r.service.config.Scope, r.Table, asGiven.String())
	r.start, err = decodeCursor(q.Cursor, r.cursorScope, r.keys)
	return err
}

func (r *Reader) selectColumns(names []string, problems *rfc.InvalidError) {
	for i, name := range names {
		if f := r.findField(name, fmt.Sprintf("fields[%d]", i), problems); f != nil {
			c := r.column(f)
			c.needed = true
			r.shown = append(r.shown, c)
			r.Columns = append(r.Columns, ShownType(f))
		}
	}
}

func (r *Reader) selectKeys() {
	for i := range r.layout.Fields {
		f := &r.layout.Fields[i]
		if f.Key && r.secrets.Has(f.Name) {
			// A cursor would carry the secret, and the order of the rows would hint at it.
			r.keys, r.hasSecretKey = nil, true
			return
		}
		if f.Key && !r.isClient(f) {
			r.keys = append(r.keys, r.column(f))
		}
	}
}

// readableFields names all columns of the table except the secret ones.
func (r *Reader) readableFields() (names []string) {
	for _, f := range r.layout.Fields {
		if !r.secrets.Has(f.Name) {
			names = append(names, f.Name)
		}
	}
	return names
}

// findField returns the named field. If there is none, it adds a problem and returns nil.
func (r *Reader) findField(name, path string, problems *rfc.InvalidError) *ddic.Field {
	name = rfc.Name(name)
	f := r.layout.Field(name)
	if f == nil {
		problems.Add(path, errtext.Clip(name)+": "+errtext.Unknown("column in "+r.Table, name, r.readableFields()))
	}
	return f
}

func (r *Reader) isClient(f *ddic.Field) bool { return IsClient(r.layout, f) }

// column returns the column of a field, and adds it to the read if it is new.
func (r *Reader) column(f *ddic.Field) *column {
	for _, c := range r.columns {
		if c.ddic == f {
			return c
		}
	}
	c := &column{Field: typeOf(f), ddic: f, index: len(r.columns)}
	r.columns = append(r.columns, c)
	return c
}
