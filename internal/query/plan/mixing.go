package plan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/rfcmcp/rfc-mcp/internal/query/calc"
	"github.com/rfcmcp/rfc-mcp/internal/query/syntax"
)

// A number in one currency or unit must not be compared with one in another, or be added
// to it. This file finds the places where a statement may do that. Unless the statement
// itself rules it out, a check is added that fails at the first rows where it happens.

const orBareNumbers = "WITHOUT_UNIT(x) takes the bare number, such as an amount that you have converted"

// preventMixing adds the checks to a query whose clauses are all bound.
func (b *binder) preventMixing(q *Query) {
	if b.err != nil {
		return
	}
	for _, s := range q.Selections {
		c := unitChecker{b, q, s}
		s.Items, s.Where, s.Groups, s.Having = c.all(s.Items), c.all(s.Where), c.all(s.Groups), c.all(s.Having)
		c.joins(s.From)
		if len(q.Selections) == 1 {
			q.Order = c.order(q.Order, nil)
		}
	}
	if len(q.Selections) > 1 {
		b.checkOrderOfUnion(q)
	}
}

// unitChecker works on one selection.
type unitChecker struct {
	*binder
	query     *Query
	selection *Selection
}

func (c unitChecker) joins(f *From) {
	if f.Source == nil {
		f.On = c.all(f.On)
		c.joins(f.Left)
		c.joins(f.Right)
	}
}

func (c unitChecker) all(exprs []*Expr) []*Expr {
	checked := slices.Clone(exprs)
	for i, e := range exprs {
		checked[i] = c.checked(e)
	}
	return checked
}

// checked returns a copy of e with the checks that it needs.
func (c unitChecker) checked(e *Expr) *Expr {
	out := *e
	out.Args, out.Order = c.all(e.Args), c.order(e.Order, nil)
	if e.Over != nil {
		out.Over = &Window{c.all(e.Over.Partition), c.order(e.Over.Order, e.Over.Partition), e.Over.Preceding}
	}
	switch {
	case e.Op == Aggregate && (e.Value == "MIN" || e.Value == "MAX"):
		if unit := c.varyingUnit(e.Args[0], c.groupsOf(e)); unit != nil && c.canCheck("take the "+e.Value+" of", e.Args[0], unit) {
			out.Args = append(out.Args, unit, adviceToGroup(unit))
		}
	case e.Op == syntax.InQuery || e.Op == syntax.All:
		c.checkList(e.Args[0], e.Query)
	case combinesOperands(e):
		c.noteThreshold(e)
		for i := 1; i < len(e.Args); i++ {
			out.Args[i] = c.operand(e.Args[0], e.Args[i], out.Args[i])
		}
		// SQLite needs the plain equality to find the partners of a join quickly.
		if e.Op == "=" && out.Args[1].Value == calc.SameUnit && out.Args[1].Op == Call {
			return NewCondition(syntax.And, NewCondition("=", out.Args[0], out.Args[1].Args[0]), &out)
		}
	}
	c.checkStoredOperands(e)
	return &out
}

// combinesOperands reports whether e makes sense only if its operands are in one unit.
func combinesOperands(e *Expr) bool {
	switch {
	case e.Op != Call:
		return e.IsComparison() || e.Op == syntax.In
	case e.Value == calc.Divide:
		return e.Args[0].Money && e.Args[1].Money
	default:
		return e.hasUnit() && slices.Contains([]string{calc.Add, calc.Subtract}, e.Value)
	}
}

// noteThreshold says what netwr > 1000 means where the currency varies. As in read_table, the
// number stands for so much of each row's own currency.
func (c unitChecker) noteThreshold(e *Expr) {
	x, y := e.Args[0], e.Args[1]
	if e.IsComparison() && x.Money && y.Op == Literal && !y.IsZero() && c.varyingUnit(x, nil) != nil {
		c.hint("An amount is compared with a number in each row's own currency, without conversion.")
	}
}

// operand returns checkedY, inside a check that y has the unit of x if that is in doubt.
func (c unitChecker) operand(x, y, checkedY *Expr) *Expr {
	unitX, unitY := c.unitOf(x), c.unitOf(y)
	if unitX == nil || unitY == nil || c.isSame(unitX, unitY) || c.isSame(unitY, unitX) {
		return checkedY
	}
	if !c.canCheck("compare or combine", x, unitX) || !c.canCheck("compare or combine", y, unitY) {
		return checkedY
	}
	advice := fmt.Sprintf("Keep only rows in which %s and %s agree, in ON, WHERE or CASE. %s", nameOfUnit(unitX), nameOfUnit(unitY), orBareNumbers)
	if unitX.Op == Aggregate || unitY.Op == Aggregate {
		advice = adviceToGroup(unitX).Value
	}
	t := y.Type
	t.Field = nil
	return NewNamed(Call, calc.SameUnit, t, checkedY, orBlank(unitX), orBlank(unitY), NewLiteral(calc.Text, advice))
}

// order gives an entry its unit if that can differ among rows which tie on all entries before it.
func (c unitChecker) order(order []Order, partition []*Expr) []Order {
	checked, before := slices.Clone(order), slices.Clone(partition)
	for i, o := range order {
		unit := c.varyingUnit(o.Expr, before)
		before = append(before, o.Expr)
		if checked[i].Expr = c.checked(o.Expr); unit == nil || !c.canCheck("order by", o.Expr, unit) {
			continue
		}
		advice := fmt.Sprintf("Choose one value of %s in WHERE, or order by it first, or rank within each with "+
			"ROW_NUMBER() OVER (PARTITION BY %[1]s ORDER BY ...). %s", nameOfUnit(unit), orBareNumbers)
		if HasWindow(before) { // The check is a window function too, and those do not nest.
			c.fail("may order numbers in different currencies or units. %s", advice)
		}
		checked[i].Unit, checked[i].Advice = unit, advice
	}
	return checked
}

// checkOrderOfUnion allows only an order that is right whatever the rows are.
func (b *binder) checkOrderOfUnion(q *Query) {
	for i, o := range q.Order {
		result := o.Position - 1
		positions, isKnown := unitPositions(q, result)
		isOrderedFirst := func(position int) bool {
			return slices.ContainsFunc(q.Order[:i], func(before Order) bool { return before.Position == position+1 })
		}
		isSafe := isKnown && q.Results[result].NoTotal == "" && len(q.Results[result].Chosen) < 2 && allOf(positions, isOrderedFirst)
		if !isSafe {
			b.fail("may order %s across currencies or units. Select the currency or unit too, and order by it first; "+
				"or put the %s into FROM ( ... ), and order outside", q.Results[result].Name, q.Selections[1].Operator)
		}
	}
}

func allOf[T any](items []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !holds(item) })
}

// checkList refuses x IN ( SELECT ... ) and x > ALL ( SELECT ... ) unless both sides are known to have one unit.
func (c unitChecker) checkList(x *Expr, q *Query) {
	unit := c.unitOf(x)
	if unit == nil || !q.Results[0].hasUnit() {
		return
	}
	if theirs := c.fixedUnitOf(q); theirs == nil || !c.isSame(unit, theirs) {
		c.fail("may compare %s with numbers in another currency or unit. In the subquery's WHERE, make its %s equal to that of the outer row. %s",
			describe(x), nameOfUnit(unit), orBareNumbers)
	}
}

// varyingUnit returns the unit of a number, unless it has none or the given values settle it.
func (c unitChecker) varyingUnit(e *Expr, settled []*Expr) *Expr {
	if unit := c.unitOf(e); unit != nil && !c.isConstant(unit, settled) {
		return unit
	}
	return nil
}

// canCheck refuses the statement if it does not see the unit. Otherwise it counts the parts that the check adds.
func (c unitChecker) canCheck(action string, e, unit *Expr) bool {
	c.query.size += e.size + unit.size
	if c.checkSize(c.query.size); c.err != nil {
		return false
	}
	if unseen := Find([]*Expr{unit}, func(e *Expr) bool { return e.Op == unseenUnit }); unseen != nil {
		c.fail("cannot %s %s: %s", action, describe(e), unseen[0].NoTotal)
	}
	return c.err == nil
}

func adviceToGroup(unit *Expr) *Expr {
	return NewLiteral(calc.Text, fmt.Sprintf("Select %s and add it to GROUP BY or PARTITION BY, or choose one value of it in WHERE", nameOfUnit(unit)))
}

func nameOfUnit(unit *Expr) string {
	var name string
	for _, c := range Columns([]*Expr{unit}) {
		if c.Field != nil && (c.IsCurrency() || c.Field.DataType == "UNIT") {
			name = cmp.Or(name, c.nameForAdvice())
		}
	}
	return cmp.Or(name, "the currency or unit")
}
