package plan

import (
	"slices"
	"strings"

	"github.com/rfcmcp/rfc-mcp/internal/query/calc"
	"github.com/rfcmcp/rfc-mcp/internal/query/syntax"
	"github.com/rfcmcp/rfc-mcp/internal/table"
)

// An amount stays as stored if its currency is not known. A result that is computed from
// it says so in its name, and it may not be compared with a real number.

// isStored reports whether a value is computed from an amount that is not made real.
func isStored(e *Expr) bool {
	switch {
	case e.Class == calc.Condition || (e.Op == Aggregate && e.Value == "COUNT"):
		return false
	case e.Column != nil:
		return e.Column.isStored
	case e.Op == Scalar:
		return e.Query.hasStoredResult(0)
	default:
		return slices.ContainsFunc(e.Args, isStored)
	}
}

func (q *Query) hasStoredResult(i int) bool {
	return slices.ContainsFunc(q.Selections, func(s *Selection) bool { return isStored(s.Items[i]) })
}

func markStoredResults(q *Query) {
	for i, r := range q.Results {
		if q.hasStoredResult(i) && !strings.HasSuffix(r.Name, table.AsStored) {
			q.Results[i].Name += table.AsStored
		}
	}
}

// checkStoredOperands refuses to compare a stored amount with another kind of number, which
// the caller would take for a real amount, or to add the two.
func (c unitChecker) checkStoredOperands(e *Expr) {
	operands := operandsOnOneScale(e)
	isAmount := func(x *Expr) bool { return x.Money && isStored(x) }
	isOtherNumber := func(x *Expr) bool { return !isStored(x) && !x.IsZero() && x.Op != Null }
	if i := slices.IndexFunc(operands, isAmount); i >= 0 && slices.ContainsFunc(operands, isOtherNumber) {
		c.fail("cannot compare or combine %s with a number, because its currency or that currency's decimals are not known. "+
			"Join the table with its currency, or write WITHOUT_UNIT(x) for the stored number, which is 1500.00 for 150000 JPY", describe(operands[i]))
	}
}

// operandsOnOneScale returns the values that e compares, adds or subtracts.
func operandsOnOneScale(e *Expr) []*Expr {
	switch {
	case e.Op == syntax.InQuery || e.Op == syntax.All:
		operands := []*Expr{e.Args[0]}
		for _, s := range e.Query.Selections {
			operands = append(operands, s.Items[0])
		}
		return operands
	case e.Op == Call && (e.Value == calc.Add || e.Value == calc.Subtract):
		return e.Args
	case e.IsComparison() || e.Op == syntax.In:
		return e.Args
	default:
		return nil
	}
}
