package plan

import (
	"slices"

	"github.com/rfcmcp/rfc-mcp/internal/errtext"
	"github.com/rfcmcp/rfc-mcp/internal/query/syntax"
)

// using binds USING ( ... ). Each pair of columns counts as one from then on.
func (b *binder) using(f *From, names []string) (conditions []*Expr) {
	if f.Join == syntax.FullJoin {
		b.fail("has USING in a full join; write it with ON")
	}
	for _, name := range names {
		left, right := b.onlyColumn(f.Left, name), b.onlyColumn(f.Right, name)
		if b.err != nil {
			return nil
		}
		conditions = append(conditions, b.split(b.compare("=", b.columnValue(left, b.scope), b.columnValue(right, b.scope)))...)
		if f.KeepsRight() {
			right = left
		}
		b.scope.merged = append(b.scope.merged, right)
	}
	return conditions
}

func (b *binder) onlyColumn(side *From, name string) *Column {
	var found []*Column
	for _, s := range side.namedSources() {
		found = append(found, b.scope.withoutMerged(b.columnsNamed(s, name))...)
	}
	if len(found) != 1 {
		b.fail("has %s in USING, but one side of the join has %d columns of that name; write the join with ON", errtext.Clip(name), len(found))
		return nil
	}
	return found[0]
}

// withoutMerged drops the columns that USING has merged into others. Only the name of their table reaches them.
func (sc *scope) withoutMerged(columns []*Column) []*Column {
	return slices.DeleteFunc(slices.Clone(columns), func(c *Column) bool { return slices.Contains(sc.merged, c) })
}

// moveIntoJoins gives FROM a, b the equalities that WHERE has for it, and returns the rest
// of WHERE. Older releases have no join without ON.
func moveIntoJoins(f *From, where []*Expr) []*Expr {
	if f.Source != nil || f.KeepsRight() {
		return where
	}
	where = moveIntoJoins(f.Left, where)
	if f.Join != syntax.InnerJoin || len(f.On) > 0 {
		return where
	}
	isIn := func(side *From, e *Expr) bool {
		return e.Column != nil && slices.Contains(side.Sources(), e.Column.Source)
	}
	return slices.DeleteFunc(where, func(e *Expr) bool {
		if e.Op != "=" {
			return false
		}
		x, y := e.Args[0], e.Args[1]
		linksBoth := (isIn(f.Left, x) && isIn(f.Right, y)) || (isIn(f.Left, y) && isIn(f.Right, x))
		if linksBoth {
			f.On = append(f.On, e)
		}
		return linksBoth
	})
}
