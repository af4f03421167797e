package plan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rfcmcp/rfc-mcp/guard"
	"github.com/rfcmcp/rfc-mcp/internal/errtext"
	"github.com/rfcmcp/rfc-mcp/internal/query/syntax"
	"github.com/rfcmcp/rfc-mcp/rfc/ddic"
)

// from binds the sources. The conditions of joins follow when all of them are known,
// because the currency of an amount may be in a later one.
func (b *binder) from(parsed *syntax.From) *From {
	if parsed == nil {
		return &From{Source: &Source{ID: b.NewID()}}
	}
	if parsed.Join == "" {
		return &From{Source: b.source(parsed)}
	}
	f := &From{Join: parsed.Join, Left: b.from(parsed.Left), Right: b.from(parsed.Right)}
	for _, s := range f.Right.Sources() {
		s.Nullable = s.Nullable || f.KeepsLeft()
	}
	for _, s := range f.Left.Sources() {
		s.Nullable = s.Nullable || f.KeepsRight()
	}
	return f
}

// joinConditions lets each ON see only the sources of its own join.
func (b *binder) joinConditions(f *From, parsed *syntax.From) {
	if f.Source != nil {
		return
	}
	b.joinConditions(f.Left, parsed.Left)
	b.joinConditions(f.Right, parsed.Right)
	all := b.scope.sources
	b.scope.sources = f.namedSources()
	if f.On = b.conditions(parsed.On); parsed.Using != nil {
		f.On = b.using(f, parsed.Using)
	}
	b.scope.sources = all
}

func (b *binder) source(parsed *syntax.From) *Source {
	s := &Source{ID: b.NewID(), Name: cmp.Or(parsed.Alias, parsed.Table)}
	for _, named := range b.named {
		if named.name == parsed.Table {
			s.Query = named.query
		}
	}
	switch {
	case parsed.Query != nil:
		s.Query = b.query(parsed.Query, nil)
	case s.Query == nil:
		s.Table = b.table(parsed.Table)
	}
	if s.Query != nil && b.err == nil {
		b.addResultColumns(s)
	}
	if s.Name != "" && slices.ContainsFunc(b.scope.sources, func(other *Source) bool { return other.Name == s.Name }) {
		b.fail("has two tables named %s; give each its own alias", errtext.Clip(s.Name))
	}
	b.scope.sources = append(b.scope.sources, s)
	return s
}

func (b *binder) table(name string) *Table {
	if b.err == nil {
		var t *Table
		if t, b.err = b.catalog.Table(b.ctx, name); b.err == nil {
			return t
		}
	}
	return &Table{Type: &ddic.Type{}}
}

// columnNames lists the columns that a statement may use.
func (s *Source) columnNames() (names []string) {
	if s.Table == nil {
		for _, c := range s.Columns {
			names = append(names, c.Name)
		}
		return names
	}
	for _, f := range s.Table.Fields {
		if !s.Table.Secrets.Has(f.Name) {
			names = append(names, f.Name)
		}
	}
	return names
}

// columnsNamed returns the columns of a source that have this name. A subquery may have
// several. Every column of a table comes from here, so none passes by the gate.
func (b *binder) columnsNamed(s *Source, name string) []*Column {
	known := slices.DeleteFunc(slices.Clone(s.Columns), func(c *Column) bool { return c.Name != name })
	if len(known) > 0 || s.Table == nil || b.err != nil {
		return known
	}
	f := s.Table.Field(name)
	if f == nil && !guard.IsHashField(name) && !s.Table.Secrets.Has(name) {
		return nil
	}
	if b.keep(b.catalog.CheckColumn(b.ctx, s.Table.Name, name)); f == nil || b.err != nil {
		return nil
	}
	c := &Column{ID: b.NewID(), Name: name, Source: s, Type: typeOf(f)}
	s.Columns = append(s.Columns, c)
	return []*Column{c}
}

// column finds a column in the innermost scope that has it, or else among the names of the items.
func (b *binder) column(parsed *syntax.Expr) *Expr {
	var searched []*Source
	for sc := b.scope; sc != nil; sc = sc.outer {
		var found []*Column
		for _, s := range sc.sources {
			if parsed.Table == "" || parsed.Table == s.Name {
				found, searched = append(found, b.columnsNamed(s, parsed.Name)...), append(searched, s)
			}
		}
		if parsed.Table == "" {
			found = sc.withoutMerged(found)
		}
		if len(found) > 1 {
			return b.fail("has %s, which can mean %s.%[1]s or %[3]s.%[1]s; say which", parsed.Name, found[0].Source.Name, found[1].Source.Name)
		}
		if len(found) == 1 {
			for inner := b.scope; inner != sc; inner = inner.outer {
				inner.query.Correlated = true
			}
			return b.columnValue(found[0], sc)
		}
		if i := slices.Index(sc.names, parsed.Name); i >= 0 && parsed.Table == "" && sc == b.scope && sc.seesItems {
			return b.namedItem(sc.selection.Items[i], parsed.Name)
		}
		if parsed.Table != "" && searched != nil {
			break
		}
	}
	return b.unknownColumn(parsed, searched)
}

func (b *binder) namedItem(item *Expr, name string) *Expr {
	hasAggregate := Find([]*Expr{item}, (*Expr).IsGroupAggregate) != nil
	if (hasAggregate && !b.scope.takesAggregates) || (HasWindow([]*Expr{item}) && !b.scope.takesWindows) {
		return b.fail("cannot have the aggregate %s in %s", errtext.Clip(name), b.scope.clause)
	}
	return item
}

func (b *binder) unknownColumn(parsed *syntax.Expr, searched []*Source) *Expr {
	if searched == nil && parsed.Table == "" {
		return b.fail("has the column %s, but no FROM", errtext.Clip(parsed.Name))
	}
	if searched == nil {
		return b.fail("has %s.%s, but no table of that name or alias", errtext.Clip(parsed.Table), errtext.Clip(parsed.Name))
	}
	var candidates, places []string
	for _, s := range searched {
		if candidates = appendOnce(candidates, s.columnNames()...); s.Table != nil {
			places = append(places, s.Table.Name)
		} else {
			places = append(places, cmp.Or(s.Name, "the subquery"))
		}
	}
	return b.fail("%s: %s", errtext.Clip(parsed.Name), errtext.Unknown("column in "+strings.Join(places, " or "), parsed.Name, candidates))
}

// star adds all columns of one source, or of all. It leaves out the secret ones.
func (b *binder) star(name string) {
	found := false
	for _, s := range b.scope.sources {
		if name != "" && name != s.Name {
			continue
		}
		found = true
		columns := s.Columns
		if s.Table != nil {
			columns = nil
			for _, column := range s.columnNames() {
				columns = append(columns, b.columnsNamed(s, column)...)
			}
			b.Withheld = appendOnce(b.Withheld, slices.Concat(s.Table.Secrets.Hashes, s.Table.Secrets.Accounts)...)
		}
		if name == "" {
			columns = b.scope.withoutMerged(columns)
		}
		for _, c := range columns {
			b.addItem(c.Name, b.columnValue(c, b.scope))
		}
	}
	if !found {
		b.fail("has %s.*, but no table of that name or alias", errtext.Clip(name))
	}
}
