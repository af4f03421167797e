package plan

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/rfcmcp/rfc-mcp/internal/query/syntax"
	"github.com/rfcmcp/rfc-mcp/internal/table"
	"github.com/rfcmcp/rfc-mcp/rfc"
	"github.com/rfcmcp/rfc-mcp/rfc/ddic"
)

// Catalog is what [Bind] knows of a system.
type Catalog interface {
	// Table describes a table, if the gate allows it.
	Table(ctx context.Context, name string) (*Table, error)
	// CheckColumn asks the gate about a column, which need not exist.
	CheckColumn(ctx context.Context, table, column string) error
	// Currencies returns nil if SAP will not tell their decimals.
	Currencies(ctx context.Context) (ddic.Currencies, error)
	// CurrencyLink returns nil unless the row leads to a currency that may be read in another table.
	CurrencyLink(ctx context.Context, t *Table, amount *ddic.Field) (*table.CurrencyLink, error)
}

const (
	// maxSize bounds the tree. It can be far larger than the statement, because
	// BETWEEN, CASE and names of results each repeat a part of it.
	maxSize = 50_000
	// maxResults stays below SQLite's limit of 2,000 columns.
	maxResults = 1500
)

// Bind gives a statement its meaning. It reads no rows of the tables.
func Bind(ctx context.Context, catalog Catalog, parsed *syntax.Query) (*Statement, error) {
	b := &binder{ctx: ctx, catalog: catalog, Statement: &Statement{}}
	b.Query = b.query(parsed, nil)
	if errors.Is(b.err, errOtherRow) {
		b = &binder{ctx: ctx, catalog: catalog, Statement: &Statement{}, joinsAllCurrencies: true}
		b.Query = b.query(parsed, nil)
	}
	if b.err != nil {
		return nil, b.err
	}
	markStoredResults(b.Query)
	return b.Statement, nil
}

// binder keeps the first error. After it, every expression is bound to NULL, so that
// no step has to check for errors.
type binder struct {
	*Statement
	ctx     context.Context //nolint:containedctx // A binder lives for one call.
	catalog Catalog
	scope   *scope
	// named has the entries of WITH that are visible, with the innermost last.
	named []namedQuery
	// joinsAllCurrencies is set if the statement's own joins are not trusted to give an amount's currency.
	joinsAllCurrencies bool
	// work counts the expressions bound so far.
	work int
	err  error
}

type namedQuery struct {
	name  string
	query *Query
}

// scope is the selection that is being bound. A subquery also sees the scopes around it.
type scope struct {
	outer     *scope
	query     *Query
	selection *Selection
	sources   []*Source
	// currencies are the sources that give amounts their currency.
	currencies []currencySource
	// merged has the columns that USING has merged into others.
	merged []*Column
	// names has the name of each item. Later clauses may use them if seesItems is set.
	names     []string
	seesItems bool
	// clause is the part of the selection that is being bound, for messages.
	clause                        string
	takesAggregates, takesWindows bool
}

func (b *binder) keep(err error) {
	if b.err == nil {
		b.err = err
	}
}

// fail takes a phrase to follow the word "sql".
func (b *binder) fail(format string, args ...any) *Expr {
	b.keep(rfc.Invalid("sql", format, args...))
	return New(Null, Type{})
}

func (b *binder) hint(text string) { b.Hints = appendOnce(b.Hints, text) }

func appendOnce[T comparable](list []T, items ...T) []T {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

func (b *binder) enter(clause string) {
	s := b.scope
	s.clause = clause
	s.takesWindows = clause == "SELECT" || clause == "ORDER BY"
	s.takesAggregates = s.takesWindows || clause == "HAVING"
	s.seesItems = clause == "GROUP BY" || clause == "HAVING" || clause == "ORDER BY"
}

// query binds a query that may use the columns of outer.
func (b *binder) query(parsed *syntax.Query, outer *scope) *Query {
	formerScope, formerNamed := b.scope, b.named
	defer func() { b.scope, b.named = formerScope, formerNamed }()
	for _, with := range parsed.With {
		b.named = append(slices.Clip(b.named), namedQuery{with.Name, b.query(with.Query, nil)})
	}
	q := &Query{ID: b.NewID(), Limit: parsed.Limit, Offset: parsed.Offset}
	var names []string
	var scopes []*scope
	for i, s := range parsed.Selections {
		b.scope = &scope{outer: outer, query: q, selection: &Selection{Operator: s.Operator, Distinct: s.Distinct}}
		q.Selections, scopes = append(q.Selections, b.selection(s)), append(scopes, b.scope)
		if i == 0 {
			names = b.scope.names
		}
	}
	b.setResults(q, names)
	b.orderBy(q, parsed)
	for i, s := range q.Selections {
		b.checkCurrencySources(scopes[i])
		b.checkGroups(s, slices.Concat(s.Items, s.Having, orderValues(q.Order)))
		b.warnOfRepeats(q, s)
		for _, e := range q.Exprs(s) {
			q.size += e.size
		}
	}
	b.checkSize(q.size)
	b.preventMixing(q)
	return q
}

func (b *binder) checkSize(size int) {
	if size > maxSize {
		b.fail("is too complex: written out, it has more than %d parts", maxSize)
	}
}

func (b *binder) selection(parsed *syntax.Selection) *Selection {
	s := b.scope.selection
	s.From = b.from(parsed.From)
	b.enter("ON")
	b.joinConditions(s.From, parsed.From)
	b.enter("WHERE")
	s.Where = moveIntoJoins(s.From, b.conditions(parsed.Where))
	b.enter("SELECT")
	for _, item := range parsed.Items {
		b.item(item)
	}
	b.enter("GROUP BY")
	for _, group := range parsed.Groups {
		s.Groups, s.Grouped = append(s.Groups, b.group(group)), true
	}
	b.enter("HAVING")
	if s.Having = b.conditions(parsed.Having); s.Having != nil && !s.Grouped {
		b.fail("has HAVING without GROUP BY or an aggregate; use WHERE")
	}
	return s
}

func (b *binder) item(item syntax.Item) {
	if item.Kind == syntax.Star {
		b.star(item.Table)
		return
	}
	name := item.Alias
	switch {
	case item.Kind == syntax.Column && name == "":
		name = item.Name
	case name == "":
		name = "COL" + strconv.Itoa(len(b.scope.names)+1)
	}
	e := b.value(item.Expr)
	// Older ABAP has no commas in its lists, and here the second column would become a name for the first.
	if c := e.Column; item.LacksAs && c != nil && c.Name != name && slices.Contains(c.Source.columnNames(), name) {
		b.fail("needs a comma or AS between %s and %s", c.Name, name)
	}
	b.addItem(name, e)
}

func (b *binder) addItem(name string, e *Expr) {
	b.scope.names, b.scope.selection.Items = append(b.scope.names, name), append(b.scope.selection.Items, e)
	if len(b.scope.names) > maxResults {
		b.fail("has more than %d columns in a result", maxResults)
	}
}

// setResults gives the items at each position one type.
func (b *binder) setResults(q *Query, names []string) {
	for i, name := range names {
		var items []*Expr
		for _, s := range q.Selections {
			if len(s.Items) != len(names) {
				b.fail("joins selections with different numbers of columns")
				return
			}
			items = append(items, s.Items[i])
		}
		q.Results = append(q.Results, Result{name, b.commonType(items)})
		for j, s := range q.Selections {
			s.Items[i] = items[j]
		}
	}
}
