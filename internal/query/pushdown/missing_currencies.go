package pushdown

import (
	"slices"

	"github.com/rfcmcp/rfc-mcp/internal/query/calc"
	"github.com/rfcmcp/rfc-mcp/internal/query/plan"
	"github.com/rfcmcp/rfc-mcp/internal/query/syntax"
)

// An outer join may not find the row with an amount's currency. Package local then fails.
// SAP would compare the amount as if it had two decimals, and might drop its row unseen.
// So where SAP compares such amounts, a second statement looks for a row without a currency.

// mayLackCurrency reports whether e is an amount whose currency comes from an outer join.
func mayLackCurrency(e *plan.Expr) bool {
	if e.Op != plan.Real {
		return false
	}
	stored, currency := e.Args[0].Column, e.Args[1].Column
	return stored != nil && currency.Source.Nullable && currency.Source != stored.Source
}

// doubtfulAmounts returns the amounts that the expressions compare, and that may lack
// their currency. A comparison with zero needs none.
func doubtfulAmounts(exprs ...*plan.Expr) []*plan.Expr {
	isNotZero := func(e *plan.Expr) bool { return !e.IsZero() }
	comparisons := plan.Find(exprs, func(e *plan.Expr) bool {
		return (e.IsComparison() || e.Op == syntax.In) && slices.ContainsFunc(e.Args[1:], isNotZero)
	})
	return plan.Find(comparisons, mayLackCurrency)
}

// writeMissingCurrencies writes the statement of [Preview.MissingCurrencies], or nothing if
// none is needed.
func (p *Preview) writeMissingCurrencies() abap {
	s := p.selection
	aggregates := plan.Find(p.query.Exprs(s), (*plan.Expr).IsGroupAggregate)
	amounts := doubtfulAmounts(slices.Concat(p.sent, aggregates, s.Having)...)
	if p.IsOrdered {
		for _, o := range p.query.Order {
			amounts = append(amounts, plan.Find([]*plan.Expr{o.Expr}, mayLackCurrency)...)
		}
	}
	var cases []*plan.Expr
	for _, amount := range amounts {
		isNotZero := plan.NewCondition("<>", amount.Args[0], plan.NewLiteral(calc.Number, "0"))
		isMissing := plan.NewCondition(syntax.And, isNotZero, plan.NewCondition(syntax.IsNull, amount.Args[1]))
		if !slices.ContainsFunc(cases, isMissing.Equal) {
			cases = append(cases, isMissing)
		}
	}
	if cases == nil {
		return ""
	}
	where := slices.DeleteFunc(slices.Clone(p.sent), func(e *plan.Expr) bool { return doubtfulAmounts(e) != nil })
	where = append(where, plan.NewCondition(syntax.Or, cases...))
	return p.writer.selection(words("1", "AS", abap(itemName(0))), s.From, where, nil, nil)
}
