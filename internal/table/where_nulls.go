package table

import (
	"slices"
	"strings"

	"github.com/rfcmcp/rfc-mcp/rfc"
	"github.com/rfcmcp/rfc-mcp/rfc/ddic"
	"github.com/rfcmcp/rfc-mcp/rfc/readtable/filter"
)

// A column that was added to a filled table holds NULL in the older rows. SAP delivers NULL
// as an empty value, but no comparison in the database keeps it. So a condition that keeps
// the empty value must also ask for NULL, or rows that look as if they match would be missing.

// MayHoldNull reports whether the database can have NULL in a column. Pooled and cluster
// tables are stored as ABAP values, which have none.
func MayHoldNull(layout *ddic.Type, f *ddic.Field) bool {
	return !f.Key && layout.Class != "POOL" && layout.Class != "CLUSTER"
}

// withNulls widens the filter of a condition, if that keeps the empty value.
func (b *filterBuilder) withNulls(c Condition, where filter.Filter) filter.Filter {
	f := b.layout.Field(rfc.Name(c.Field))
	if b.problems.Err() != nil || !MayHoldNull(b.layout, f) || !c.KeepsEmpty(f) {
		return where
	}
	return filter.Or(where, filter.IsNull(f.Name))
}

// KeepsEmpty reports whether a valid condition holds for the empty value of its column.
func (c Condition) KeepsEmpty(f *ddic.Field) bool {
	if c.operator() == "like" {
		pattern, _ := operand{Value: c.Values[0]}.text()
		return strings.Trim(pattern, "% ") == ""
	}
	orders := make([]int, len(c.Values))
	for i, value := range c.Values {
		orders[i] = compareEmptyWith(f, value)
	}
	switch c.operator() {
	case "<>":
		return orders[0] != 0
	case "<":
		return orders[0] < 0
	case "<=":
		return orders[0] <= 0
	case ">":
		return orders[0] > 0
	case ">=":
		return orders[0] >= 0
	case "between":
		return orders[0] >= 0 && orders[1] <= 0
	default:
		return slices.Contains(orders, 0)
	}
}

// compareEmptyWith returns -1, 0 or 1 if a column's empty value is below, at or above
// a value. Only a negative number is below it.
func compareEmptyWith(f *ddic.Field, value Value) int {
	t := ShownType(f)
	if f.DataType == "CURR" {
		t = anyAmount
	}
	text, _ := value.ParseAs(&t)
	isNumber := ddic.KindOf(f.IntType).Numeric()
	switch {
	case text == "", text == t.Initial(), isNumber && isZero(text):
		return 0
	case isNumber && strings.HasPrefix(text, "-"):
		return 1
	default:
		return -1
	}
}
