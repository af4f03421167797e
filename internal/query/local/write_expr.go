package local

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rfcmcp/rfc-mcp/internal/query/calc"
	"github.com/rfcmcp/rfc-mcp/internal/query/plan"
	"github.com/rfcmcp/rfc-mcp/internal/query/syntax"
	"github.com/rfcmcp/rfc-mcp/rfc/ddic"
)

func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

// expr gives every computed value its collation. Otherwise it would inherit that of an argument.
func (w writer) expr(e *plan.Expr) string {
	if e.Op == plan.ColumnValue || e.Class == calc.Condition || e.Class == calc.Unknown {
		return w.uncollated(e)
	}
	return w.uncollated(e) + collation(e.Type)
}

func (w writer) uncollated(e *plan.Expr) string {
	switch e.Op {
	case plan.ColumnValue:
		return columnName(e.Column)
	case plan.Literal:
		return quote(e.Value)
	case plan.Null:
		return "NULL"
	case plan.Real:
		return w.realAmount(w.expr(e.Args[0]), w.expr(e.Args[1]))
	case plan.Call:
		return functionPrefix + e.Value + "(" + list(e.Args, w.expr) + ")"
	case plan.Coalesce:
		return "coalesce(" + list(e.Args, w.expr) + ")"
	case syntax.Case:
		return w.caseExpression(e.Args)
	case plan.Aggregate:
		return w.aggregate(e)
	case plan.Scalar:
		return "(SELECT " + onlyValue + "(r" + cmp.Or(e.Value, "0") + ") FROM " + w.subquery(e.Query) + ")"
	default:
		return "(" + w.condition(e) + ")"
	}
}

func (w writer) condition(e *plan.Expr) string {
	switch e.Op {
	case syntax.And, syntax.Or:
		return w.joined(e.Op, e.Args)
	case syntax.Exists:
		return "EXISTS " + w.subquery(e.Query)
	}
	switch x := w.expr(e.Args[0]); e.Op {
	case syntax.Not:
		return "NOT " + x
	case syntax.IsNull:
		return x + " IS NULL"
	case syntax.In:
		return x + " IN (" + list(e.Args[1:], w.expr) + ")"
	case syntax.InQuery:
		return x + " IN " + w.subquery(e.Query)
	case syntax.All:
		return all(x, e.Value, w.subquery(e.Query))
	case plan.Like:
		// GLOB stops at a NUL, and SAP's texts can have some. No pattern has the character that replaces it.
		return functionPrefix + "REPLACE(" + x + ",char(0),char(1)) GLOB " + quote(glob(e.Args[1].Value, e.Value))
	default:
		return x + e.Op + w.expr(e.Args[1])
	}
}

// joined writes a balanced tree, because SQLite limits the depth of an expression.
func (w writer) joined(word string, conditions []*plan.Expr) string {
	if len(conditions) == 1 {
		return w.expr(conditions[0])
	}
	half := len(conditions) / 2
	return "(" + w.joined(word, conditions[:half]) + " " + word + " " + w.joined(word, conditions[half:]) + ")"
}

// all writes x op ALL ( query ), which SQLite lacks. The comparison holds for all values
// if it does for the lowest and the highest. A NULL among them makes it unknown at best.
func all(x, op, query string) string {
	return fmt.Sprintf("NOT EXISTS %[3]s OR (%[1]s%[2]s(SELECT min(%[4]s) FROM %[3]s) AND %[1]s%[2]s(SELECT max(%[4]s) FROM %[3]s)"+
		" AND (SELECT CASE WHEN count(*)=count(%[4]s) THEN 1 END FROM %[3]s))", x, op, query, resultName(0))
}

// glob turns a pattern for LIKE into one for GLOB. SQLite's LIKE ignores case, and SAP's does not.
func glob(pattern, escape string) string {
	wildcards := []string{"%", "*", "_", "?", "*", "[*]", "?", "[?]", "[", "[[]"}
	if escape != "" {
		escaped := []string{escape + "%", "%", escape + "_", "_", escape + escape, glob(escape, "")}
		wildcards = append(escaped, wildcards...)
	}
	return strings.NewReplacer(wildcards...).Replace(pattern)
}

func (w writer) caseExpression(args []*plan.Expr) string {
	var whens []string
	for ; len(args) > 1; args = args[2:] {
		whens = append(whens, "WHEN "+w.expr(args[0])+" THEN "+w.expr(args[1]))
	}
	return "CASE " + strings.Join(whens, " ") + " ELSE " + w.expr(args[0]) + " END"
}

// realAmount moves the point of a stored amount to where its currency has it.
func (w writer) realAmount(stored, currency string) string {
	var cases strings.Builder
	codes := w.currencies.ByDecimals()
	for _, decimals := range slices.Sorted(maps.Keys(codes)) {
		fmt.Fprintf(&cases, " WHEN %s IN (%s) THEN %s(%s,'%d')", currency, list(codes[decimals], quote), functionPrefix+calc.Shift, stored, ddic.UsualDecimals-decimals)
	}
	fmt.Fprintf(&cases, " WHEN %s IS NULL THEN %s(%s)", currency, functionPrefix+calc.WithoutCurrency, stored)
	return "CASE" + cases.String() + " ELSE " + stored + " END"
}
