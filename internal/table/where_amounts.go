package table

import (
	"maps"
	"math/big"
	"slices"

	"github.com/rfcmcp/rfc-mcp/rfc"
	"github.com/rfcmcp/rfc-mcp/rfc/ddic"
	"github.com/rfcmcp/rfc-mcp/rfc/readtable/filter"
)

// amountFilter compares a column with real amounts.
//
// The column holds a count of the currency's smallest unit, always written with two
// decimals: 150000 yen are stored as 1500.00. So the same real amount is another stored
// value in each currency, and currencies with the same decimals share one comparison.
func (b *filterBuilder) amountFilter(f *ddic.Field, op string, operands []operand) filter.Filter {
	amounts := b.parseAmounts(operands)
	if amounts == nil {
		return filter.Filter{}
	}

	// If another condition fixes the currency, one comparison is enough.
	currency := typeOf(b.amounts[f].own)
	for _, c := range b.conditions {
		if c.operator() == "=" && rfc.Name(c.Field) == currency.Name && len(c.Values) == 1 {
			if code, err := c.Values[0].ParseAs(&currency); err == nil {
				return amountColumn{f, b.currencies.Decimals(code)}.filter(op, amounts)
			}
		}
	}

	listed := slices.Sorted(maps.Keys(b.currencies))
	byDecimals := b.currencies.ByDecimals()
	notListed := filter.Not(filter.In(currency.Name, listed...))
	parts := []filter.Filter{filter.And(notListed, amountColumn{f, ddic.UsualDecimals}.filter(op, amounts))}
	for _, decimals := range slices.Sorted(maps.Keys(byDecimals)) {
		hasCurrency := filter.In(currency.Name, byDecimals[decimals]...)
		parts = append(parts, filter.And(hasCurrency, amountColumn{f, decimals}.filter(op, amounts)))
	}
	return filter.Or(parts...)
}

var anyAmount = rfc.Field{Kind: rfc.KindPacked, Length: 40, Decimals: 9}

// parseAmounts returns nil if an operand is not a number.
func (b *filterBuilder) parseAmounts(operands []operand) []*big.Rat {
	amounts := make([]*big.Rat, len(operands))
	for i, o := range operands {
		text, err := o.ParseAs(&anyAmount)
		if err != nil {
			b.problems.Add(o.path, err.Error())
			return nil
		}
		amounts[i], _ = new(big.Rat).SetString(text)
	}
	return amounts
}

// dependsOnCurrency reports whether a condition on an amount has a number other than zero.
func (c Condition) dependsOnCurrency() bool {
	return slices.ContainsFunc(c.Values, func(v Value) bool {
		text, err := v.ParseAs(&anyAmount)
		return err == nil && !isZero(text)
	})
}

// amountColumn is a CURR column, in those rows whose currency has so many decimals.
type amountColumn struct {
	field    *ddic.Field
	decimals int
}

func (c amountColumn) filter(op string, amounts []*big.Rat) filter.Filter {
	switch op {
	case "between":
		return filter.And(c.compare(">=", amounts[0]), c.compare("<=", amounts[1]))
	case "in":
		return c.in(amounts)
	default:
		return c.compare(op, amounts[0])
	}
}

// in lists those amounts that the column can hold. A chain of OR would be several
// times as long, and nested more deeply than databases allow.
func (c amountColumn) in(amounts []*big.Rat) filter.Filter {
	var stored []string
	for _, amount := range amounts {
		if units, isExact := c.units(amount); isExact && units.CmpAbs(c.maxUnits()) <= 0 {
			stored = append(stored, ddic.WithPoint(units, ddic.UsualDecimals))
		}
	}
	if stored == nil {
		return c.constant(false)
	}
	return filter.In(c.field.Name, stored...)
}

// compare is exact even for an amount that the column cannot hold, such as half a yen.
func (c amountColumn) compare(op string, amount *big.Rat) filter.Filter {
	units, isExact := c.units(amount)
	isOutOfRange := units.CmpAbs(c.maxUnits()) > 0
	keepsLower := op == "<" || op == "<=" || op == "<>"
	keepsHigher := op == ">" || op == ">=" || op == "<>"
	switch {
	case isOutOfRange && units.Sign() > 0:
		return c.constant(keepsLower)
	case isOutOfRange:
		return c.constant(keepsHigher)
	case isExact:
		return c.compareUnits(op, units)
	case op == "=" || op == "<>":
		return c.constant(op == "<>")
	case keepsLower:
		return c.compareUnits("<=", units)
	default:
		return c.compareUnits(">", units)
	}
}

// constant keeps all rows or none. A filter has no TRUE or FALSE, so it compares
// with the largest value that the column can hold.
func (c amountColumn) constant(keepsAll bool) filter.Filter {
	if keepsAll {
		return c.compareUnits("<=", c.maxUnits())
	}
	return c.compareUnits(">", c.maxUnits())
}

func (c amountColumn) compareUnits(op string, units *big.Int) filter.Filter {
	return filter.Compare(c.field.Name, op, ddic.WithPoint(units, ddic.UsualDecimals))
}

// units counts an amount in the currency's smallest unit, rounded down.
func (c amountColumn) units(amount *big.Rat) (units *big.Int, isExact bool) {
	scaled := new(big.Int).Mul(amount.Num(), ddic.PowerOfTen(c.decimals))
	units, remainder := scaled.DivMod(scaled, amount.Denom(), new(big.Int))
	return units, remainder.Sign() == 0
}

func (c amountColumn) maxUnits() *big.Int {
	return new(big.Int).Sub(ddic.PowerOfTen(c.field.Length), big.NewInt(1))
}
