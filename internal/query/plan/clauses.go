package plan

import (
	"slices"
	"strconv"

	"github.com/rfcmcp/rfc-mcp/internal/query/syntax"
	"github.com/rfcmcp/rfc-mcp/internal/table"
)

// position returns the number in GROUP BY 2 or ORDER BY 2, and 0 for any other expression.
func (b *binder) position(parsed *syntax.Expr, results int) int {
	if parsed.Kind != syntax.Number {
		return 0
	}
	n, err := strconv.Atoi(parsed.Name)
	if err != nil || n < 1 || n > results {
		b.fail("has %s %s, but the result has %d columns", b.scope.clause, parsed.Name, results)
		return 0
	}
	return n
}

func (b *binder) group(parsed *syntax.Expr) (e *Expr) {
	items := b.scope.selection.Items
	if n := b.position(parsed, len(items)); n > 0 {
		e = items[n-1]
	} else {
		e = b.value(parsed)
	}
	if Find([]*Expr{e}, func(e *Expr) bool { return e.Op == Aggregate }) != nil {
		return b.fail("has an aggregate in GROUP BY")
	}
	return e
}

// checkGroups makes sure that each value is the same for all rows of a group. SQLite
// would silently take that of any one row.
func (b *binder) checkGroups(s *Selection, exprs []*Expr) {
	if !s.Grouped || b.err != nil {
		return
	}
	sources := s.From.Sources()
	check := func(c *Column) {
		isGroup := slices.ContainsFunc(s.Groups, func(group *Expr) bool { return group.Column == c })
		if !isGroup && slices.Contains(sources, c.Source) {
			b.fail("uses %s outside of an aggregate; add it to GROUP BY, or use an aggregate such as MAX(%s)", c.Name, c.Name)
		}
	}
	for _, e := range exprs {
		switch {
		case e.IsGroupAggregate(), slices.ContainsFunc(s.Groups, e.Equal):
		case e.Op == ColumnValue:
			check(e.Column)
		case e.Op == Real:
			b.checkGroups(s, e.Args[:1])
		case e.Op == Aggregate && isTotal(e.Value):
			b.checkGroups(s, slices.Delete(e.Parts(), 1, len(e.Args))) // The units need not be groups.
		default:
			b.checkGroups(s, e.Parts())
			for _, c := range Columns([]*Expr{{Query: e.Query}}) {
				check(c)
			}
		}
	}
}

func (b *binder) orderBy(q *Query, parsed *syntax.Query) {
	b.enter("ORDER BY")
	s, entries := q.Selections[0], parsed.Order
	if parsed.ByPrimaryKey {
		entries = b.primaryKey(q)
	}
	for _, entry := range entries {
		o := Order{Position: b.position(entry.Expr, len(q.Results)), Descending: entry.Descending, Nulls: entry.Nulls}
		if entry.Kind == syntax.Column && entry.Table == "" {
			o.Position = 1 + slices.IndexFunc(q.Results, func(r Result) bool { return r.Name == entry.Name })
		}
		switch {
		case len(q.Selections) > 1 && o.Position == 0:
			b.fail("can order a %s only by the names or positions of its columns", q.Selections[1].Operator)
		case len(q.Selections) > 1:
		case o.Position > 0:
			o.Expr = s.Items[o.Position-1]
		default:
			o.Expr = b.value(entry.Expr)
			if o.Position = 1 + slices.IndexFunc(s.Items, o.Expr.Equal); s.Distinct && o.Position == 0 {
				b.fail("can order SELECT DISTINCT only by values that it selects")
			}
		}
		q.Order = append(q.Order, o)
	}
}

func (b *binder) primaryKey(q *Query) (entries []syntax.Order) {
	sources := q.Selections[0].From.namedSources()
	source := sources[0]
	if len(q.Selections) > 1 || len(sources) > 1 || source.Table == nil || source.Table.OnlyInADT {
		b.fail("can have ORDER BY PRIMARY KEY only with a single table whose key is known; name the columns")
		return nil
	}
	// The key may have a secret column, which the layout leaves out. The gate knows this word.
	b.keep(b.catalog.CheckColumn(b.ctx, source.Table.Name, "PRIMARY"))
	for _, name := range source.Table.Keys() {
		entries = append(entries, syntax.Order{Expr: &syntax.Expr{Kind: syntax.Column, Table: source.Name, Name: name}})
	}
	return entries
}

// Keys names the columns of the primary key, without the client.
func (t *Table) Keys() (names []string) {
	for i, f := range t.Fields {
		if f.Key && !table.IsClient(t.Type, &t.Fields[i]) {
			names = append(names, f.Name)
		}
	}
	return names
}
