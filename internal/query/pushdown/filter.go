// Package pushdown decides what SAP computes of a statement, and writes that part.
//
// For ADT's data preview, [ForPreview] writes a whole selection with its joins, groups
// and partial totals. For the table reader, [ForReader] finds the filter and the join
// keys of each table. Either way SAP is given only what it computes just as package
// local would, and the rest stays in the tree.
package pushdown

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/rfcmcp/rfc-mcp/internal/query/calc"
	"github.com/rfcmcp/rfc-mcp/internal/query/plan"
	"github.com/rfcmcp/rfc-mcp/internal/query/syntax"
	"github.com/rfcmcp/rfc-mcp/internal/table"
	"github.com/rfcmcp/rfc-mcp/rfc/ddic"
	"github.com/rfcmcp/rfc-mcp/rfc/readtable/filter"
)

// filterFor writes a condition that compares columns of one source with literals. Such
// a condition never holds for a row that an outer join has filled with NULL.
func filterFor(s *plan.Source, e *plan.Expr, currencies ddic.Currencies) (filter.Filter, bool) {
	return filterForPart(s, e, currencies, false)
}

// filterForPart takes a part of such a condition. isNegated is set under an odd number of NOTs.
func filterForPart(s *plan.Source, e *plan.Expr, currencies ddic.Currencies, isNegated bool) (filter.Filter, bool) {
	switch e = simplify(e, currencies); {
	case e.Op == syntax.And || e.Op == syntax.Or || e.Op == syntax.Not:
		parts := make([]filter.Filter, len(e.Args))
		for i, arg := range e.Args {
			var ok bool
			if parts[i], ok = filterForPart(s, arg, currencies, isNegated != (e.Op == syntax.Not)); !ok {
				return filter.Filter{}, false
			}
		}
		return combine(e.Op, parts), true
	case e.IsComparison() || e.Op == syntax.In || (e.Op == plan.Like && e.Value == ""):
		c := e.Args[0].Column
		values, areLiterals := literals(e.Args[1:])
		if c != nil && c.Source == s && areLiterals {
			return compareColumn(c, e.Op, values, isNegated)
		}
	}
	return filter.Filter{}, false
}

func combine(op string, parts []filter.Filter) filter.Filter {
	switch op {
	case syntax.And:
		return filter.And(parts...)
	case syntax.Or:
		return filter.Or(parts...)
	default:
		return filter.Not(parts[0])
	}
}

func literals(exprs []*plan.Expr) (values []string, ok bool) {
	for _, e := range exprs {
		if e.Op != plan.Literal {
			return nil, false
		}
		values = append(values, e.Value)
	}
	return values, true
}

// Comparison compares a column with values as they are. It reports false if SAP cannot do that.
func Comparison(c *plan.Column, op string, values ...string) (filter.Filter, bool) {
	return compareColumn(c, op, values, false)
}

// compareColumn treats a NULL in the database as the empty value that SAP shows for it. It cannot
// do that after an outer join, where NULL also stands for a missing row.
func compareColumn(c *plan.Column, op string, values []string, isNegated bool) (filter.Filter, bool) {
	if c.Source.Table == nil || c.IsClient() {
		return filter.Filter{}, false
	}
	f := *c.Field
	if !f.IsInvertedDate() {
		f.Exit = "" // A literal has its zeros already, and a join key must not get any.
	}
	where, ok := table.FilterFor(&f, op, values...)
	if !ok || c.Source.Nullable || !table.MayHoldNull(c.Source.Table.Type, &f) {
		return where, ok
	}
	// The database drops a NULL under any number of NOTs. So only a comparison that should keep it needs more.
	switch holds := table.Where(f.Name, op, values...).KeepsEmpty(&f); {
	case holds && !isNegated:
		return filter.Or(where, filter.IsNull(f.Name)), true
	case !holds && isNegated:
		return filter.And(where, filter.Not(filter.IsNull(f.Name))), true
	default:
		return where, true
	}
}

// simplify rewrites a comparison of a real amount, or of a year, as comparisons of what
// SAP stores. It returns any other condition unchanged.
func simplify(e *plan.Expr, currencies ddic.Currencies) *plan.Expr {
	const maxListed = 20
	if !e.IsComparison() && e.Op != syntax.In {
		return e
	}
	x := e.Args[0]
	values, areLiterals := literals(e.Args[1:])
	stored, currency := splitAmount(x)
	isYear := x.Op == plan.Call && x.Value == "YEAR" && x.Args[0].Class == calc.Date
	switch {
	case !areLiterals || len(values) > maxListed || (stored == nil && !isYear):
		return e
	case e.Op == syntax.In:
		var parts []*plan.Expr
		for _, value := range e.Args[1:] {
			parts = append(parts, plan.NewCondition("=", x, value))
		}
		return plan.NewCondition(syntax.Or, parts...)
	case isYear:
		return compareYear(e, values[0])
	default:
		return compareAmount(e, stored, currency, currencies)
	}
}

func compareYear(e *plan.Expr, text string) *plan.Expr {
	year, err := strconv.Atoi(text)
	if err != nil || year < 1 || year > 9999 {
		return e
	}
	compare := func(op, day string) *plan.Expr {
		return plan.NewCondition(op, e.Args[0].Args[0], plan.NewLiteral(calc.Date, fmt.Sprintf("%04d%s", year, day)))
	}
	switch e.Op {
	case "=":
		return plan.NewCondition(syntax.And, compare(">=", "0101"), compare("<=", "1231"))
	case "<>":
		return plan.NewCondition(syntax.Or, compare("<", "0101"), compare(">", "1231"))
	case "<", ">=":
		return compare(e.Op, "0101")
	default:
		return compare(e.Op, "1231")
	}
}

// compareAmount has one comparison for each count of decimals, because the same real
// amount is stored as another number in each.
func compareAmount(e, stored *plan.Expr, currency *plan.Column, currencies ddic.Currencies) *plan.Expr {
	amount, codes := e.Args[1], currencies.ByDecimals()
	if amount.IsZero() {
		return plan.NewCondition(e.Op, stored, amount)
	}
	isUsual := plan.NewCondition(syntax.Not, hasCurrency(currency, slices.Sorted(maps.Keys(currencies))))
	// After an outer join, COALESCE( amount, 0 ) has a value where its currency has none.
	if isInSameRow := stored.Column != nil && stored.Column.Source == currency.Source; currency.Source.Nullable && !isInSameRow {
		isUsual = plan.NewCondition(syntax.Or, isUsual, plan.NewCondition(syntax.IsNull, currency.Expr()))
	}
	parts := []*plan.Expr{plan.NewCondition(syntax.And, isUsual, compareStored(e.Op, stored, amount.Value))}
	for _, decimals := range slices.Sorted(maps.Keys(codes)) {
		value, err := calc.Functions[calc.Shift].Run([]string{amount.Value, strconv.Itoa(decimals - ddic.UsualDecimals)})
		if err != nil {
			return e
		}
		parts = append(parts, plan.NewCondition(syntax.And, hasCurrency(currency, codes[decimals]), compareStored(e.Op, stored, value)))
	}
	return plan.NewCondition(syntax.Or, parts...)
}

func hasCurrency(currency *plan.Column, codes []string) *plan.Expr {
	args := []*plan.Expr{currency.Expr()}
	for _, code := range codes {
		args = append(args, plan.NewLiteral(calc.Text, code))
	}
	return plan.NewCondition(syntax.In, args...)
}

// compareStored is exact even for a value between two that can be stored, such as half a yen.
func compareStored(op string, stored *plan.Expr, value string) *plan.Expr {
	below, err := calc.RoundDown(value, stored.Decimals)
	if err != nil {
		below = value
	}
	compare := func(op string) *plan.Expr { return plan.NewCondition(op, stored, plan.NewLiteral(calc.Number, below)) }
	switch {
	case calc.CompareNumbers(below, value) == 0:
		return compare(op)
	case op == "=":
		return plan.NewCondition(syntax.And, compare("<="), compare(">"))
	case op == "<>":
		return plan.NewCondition(syntax.Or, compare("<="), compare(">"))
	case strings.HasPrefix(op, "<"):
		return compare("<=")
	default:
		return compare(">")
	}
}
