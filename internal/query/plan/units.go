package plan

import (
	"fmt"
	"slices"

	"github.com/rfcmcp/rfc-mcp/internal/query/calc"
	"github.com/rfcmcp/rfc-mcp/rfc/ddic"
)

const selectTheUnit = "its subquery does not select its currency or unit. Select that column there too, and group by it"

// columnValue returns the value of a column in the scope that has it. An amount is made
// real, and amounts and quantities get their units.
func (b *binder) columnValue(c *Column, sc *scope) *Expr {
	e, f := c.Expr(), c.Field
	if c.Source.Table == nil || c.Class != calc.Number {
		return e
	}
	var unit *Column
	if (f.DataType == "CURR" || f.DataType == "QUAN") && f.RefField != "" {
		e.Money = f.DataType == "CURR"
		if unit = b.unitColumn(c, sc); unit != nil {
			e.Units = []*Column{unit}
		} else {
			e.NoTotal = fmt.Sprintf("the currency or unit of %s is in %s-%s. Join %[2]s once and group by %[3]s, "+
				"or take the stored numbers with WITHOUT_UNIT(%[1]s)", c.Name, f.RefTable, f.RefField)
		}
	}
	// The data preview does not tell an amount from other numbers with decimals.
	mayBeAmount := f.DataType == "CURR" || (c.Source.Table.OnlyInADT && !c.Integer && f.IntType != "F")
	if !mayBeAmount {
		return e
	}
	if unit == nil || f.Decimals != ddic.UsualDecimals || !b.loadCurrencies() {
		b.StoredAmounts = appendOnce(b.StoredAmounts, c.Name)
		c.isStored, e.Money = true, true
		return e
	}
	return NewReal(c.Expr(), unit)
}

// NewReal returns the real amount of a stored one.
func NewReal(stored *Expr, currency *Column) *Expr {
	return New(Real, Type{Class: calc.Number, Money: true, Units: []*Column{currency}}, stored, currency.Expr())
}

func (b *binder) loadCurrencies() bool {
	if b.Currencies == nil && b.err == nil {
		b.Currencies, b.err = b.catalog.Currencies(b.ctx)
	}
	return b.Currencies != nil
}

// unitColumn finds the currency or unit of a column. If the dictionary has it in another
// table, the selection must have joined that table exactly once, or the row must lead there.
func (b *binder) unitColumn(c *Column, sc *scope) *Column {
	sources := []*Source{c.Source}
	if c.Field.RefTable != c.Source.Table.Name {
		sources = slices.DeleteFunc(slices.Clone(sc.sources), func(s *Source) bool { return s.Table == nil || s.Table.Name != c.Field.RefTable })
	}
	if linked := b.linkedSource(c, sources, sc); linked != nil {
		sources = []*Source{linked}
	}
	if len(sources) != 1 {
		return nil
	}
	if found := b.columnsNamed(sources[0], c.Field.RefField); len(found) == 1 {
		return found[0]
	}
	return nil
}

// addResultColumns gives a source the results of its query. The unit of a number becomes
// the result that holds it.
func (b *binder) addResultColumns(s *Source) {
	for _, r := range s.Query.Results {
		s.Columns = append(s.Columns, &Column{ID: b.NewID(), Name: r.Name, Source: s, Type: r.Type})
	}
	for i, c := range s.Columns {
		positions, isKnown := unitPositions(s.Query, i)
		c.Units, c.Chosen, c.isStored = nil, chosenCurrencies(s.Query, i), s.Query.hasStoredResult(i)
		for _, position := range positions {
			c.Units = append(c.Units, s.Columns[position])
		}
		if !isKnown && c.NoTotal == "" {
			c.NoTotal = selectTheUnit
		}
	}
}

// unitPositions returns the results of a query that hold the units of one of its results.
// It reports false if a unit can vary, and is not among the results.
func unitPositions(q *Query, result int) (positions []int, isKnown bool) {
	for _, s := range q.Selections {
		for _, unit := range s.Items[result].Units {
			position := slices.IndexFunc(s.Items, func(item *Expr) bool { return item.Column == unit })
			switch {
			case position >= 0:
				positions = appendOnce(positions, position)
			case len(q.Selections) > 1 || !s.Fixes(unit):
				return nil, false
			}
		}
	}
	return positions, true
}

// chosenCurrencies returns [Type.Chosen] for a result of a query.
func chosenCurrencies(q *Query, result int) []string {
	chosen := slices.Clone(q.Results[result].Chosen)
	for _, s := range q.Selections {
		for _, unit := range s.Items[result].Units {
			isSelected := slices.ContainsFunc(s.Items, func(item *Expr) bool { return item.Column == unit })
			if value := s.fixedValue(unit); value != nil && !isSelected && unit.IsCurrency() {
				chosen = appendOnce(chosen, value.Value)
			}
		}
	}
	return chosen
}

// checkWindowUnits looks at a window function that gives the value of another row.
// The unit of the current row is right for it only if the whole window has that unit.
func checkWindowUnits(e *Expr, s *Selection) {
	for _, unit := range e.Units {
		isPartition := slices.ContainsFunc(e.Over.Partition, func(part *Expr) bool { return part.Column == unit })
		if !isTotal(e.Value) && !isPartition && !s.Fixes(unit) {
			e.NoTotal = fmt.Sprintf("%s may take it from a row with another %s. Add that column to PARTITION BY", e.Value, unit.Name)
		}
	}
}

// withUnitsOf gives a type the units of other values as well.
func (t Type) withUnitsOf(values ...*Expr) Type {
	for _, e := range values {
		t.Units = appendOnce(slices.Clip(t.Units), e.Units...)
		t.Chosen = appendOnce(slices.Clip(t.Chosen), e.Chosen...)
		t.Money = t.Money || e.Money
		if t.NoTotal == "" {
			t.NoTotal = e.NoTotal
		}
	}
	return t
}

// IsCurrency reports whether the column holds currency keys.
func (c *Column) IsCurrency() bool { return c.Field != nil && c.Field.DataType == "CUKY" }

// arithmeticType returns the type of a sum, a difference, a product or a quotient.
func arithmeticType(function string, x, y *Expr) Type {
	t := Type{Class: calc.Number, Integer: x.Integer && y.Integer}
	switch function {
	case calc.Multiply:
		t.Decimals = x.Decimals + y.Decimals
		// A quantity times a price is money, whatever the unit of the quantity is.
		switch {
		case x.Money && !y.Money:
			return t.withUnitsOf(x)
		case y.Money && !x.Money:
			return t.withUnitsOf(y)
		}
	case calc.Divide:
		t.Integer = false
		if isRatio(x, y) {
			return t
		}
		return t.withUnitsOf(x)
	default:
		t.Decimals = max(x.Decimals, y.Decimals)
	}
	return t.withUnitsOf(x, y)
}

// isRatio reports whether x divided by y has no unit.
func isRatio(x, y *Expr) bool {
	areAmounts := x.Money && y.Money
	haveSameUnits := len(x.Units) > 0 && slices.Equal(x.Units, y.Units)
	return areAmounts || haveSameUnits
}

// zeroAmounts gives the 0 in CASE WHEN ... THEN amount ELSE 0 END the decimals of the currency.
func zeroAmounts(alternatives []*Expr) {
	i := slices.IndexFunc(alternatives, func(e *Expr) bool { return e.Op == Real && e.Units != nil })
	for j, e := range alternatives {
		if i >= 0 && e.IsZero() {
			alternatives[j] = NewReal(NewLiteral(calc.Number, "0.00"), alternatives[i].Args[1].Column)
		}
	}
}

// IsZero reports whether it is the number 0, as a literal.
func (e *Expr) IsZero() bool {
	return e.Op == Literal && e.Class == calc.Number && calc.CompareNumbers(e.Value, "0") == 0
}
