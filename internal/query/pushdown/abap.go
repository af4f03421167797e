package pushdown

import (
	"slices"
	"strconv"
	"strings"

	"github.com/rfcmcp/rfc-mcp/internal/query/calc"
	"github.com/rfcmcp/rfc-mcp/internal/query/plan"
	"github.com/rfcmcp/rfc-mcp/internal/query/syntax"
	"github.com/rfcmcp/rfc-mcp/rfc/ddic"
	"github.com/rfcmcp/rfc-mcp/rfc/readtable/filter"
)

// abap is a piece of ABAP SQL, with a line feed between its tokens. No token has one.
// It is empty for what ABAP SQL cannot compute just as package local does.
type abap string

// join puts pieces together. If one is empty, so is the whole.
func join(separator abap, pieces ...abap) abap {
	var text strings.Builder
	for i, piece := range pieces {
		if piece == "" {
			return ""
		}
		if i > 0 {
			text.WriteString(string(separator))
		}
		text.WriteString(string(piece))
	}
	return abap(text.String())
}

func words(pieces ...abap) abap { return join("\n", pieces...) }

func each[T any](items []T, write func(T) abap) []abap {
	pieces := make([]abap, len(items))
	for i, item := range items {
		pieces[i] = write(item)
	}
	return pieces
}

// lines returns the text to send. SAP cuts a line at 255 characters, and takes one
// that starts with * for a comment, so each starts with a blank.
func (a abap) lines() string {
	const width = 200
	var text strings.Builder
	start := 0
	for token := range strings.SplitSeq(string(a), "\n") {
		if text.Len()-start+len(token) > width {
			start = text.Len()
			text.WriteByte('\n')
		}
		text.WriteString(" " + token)
	}
	return strings.TrimPrefix(text.String(), " ")
}

// abapWriter writes ABAP SQL. Names come from the dictionary, and values are quoted.
// Every parenthesis has a blank inside, because (NAME) would be a dynamic token.
type abapWriter struct{ currencies ddic.Currencies }

func alias(s *plan.Source) string { return "T" + strconv.Itoa(s.ID) }

// storedColumn writes a column whatever its conversion exit is.
func storedColumn(c *plan.Column) abap {
	if c.Source.Table == nil || !filter.IsName(c.Name) {
		return ""
	}
	return abap(alias(c.Source) + "~" + c.Name)
}

func quoted(value string) abap {
	literal, _ := filter.Literal(value) // After an error it is empty.
	return abap(literal)
}

func (w abapWriter) from(f *plan.From) abap {
	if f.Source != nil {
		if f.Source.Table == nil {
			return ""
		}
		return words(abap(f.Source.Table.Name), "AS", abap(alias(f.Source)))
	}
	left, right := w.from(f.Left), w.from(f.Right)
	if f.Right.Source == nil {
		right = words("(", right, ")")
	}
	switch {
	case f.Join == syntax.FullJoin, doubtfulAmounts(f.On...) != nil:
		return ""
	case f.Join == syntax.InnerJoin && len(f.On) == 0:
		return words(left, "CROSS JOIN", right)
	default:
		return words(left, abap(f.Join), right, "ON", w.all(f.On))
	}
}

func (w abapWriter) all(conditions []*plan.Expr) abap {
	return join("\nAND\n", each(conditions, w.condition)...)
}

func (w abapWriter) condition(e *plan.Expr) abap {
	if columns := plan.Columns([]*plan.Expr{e}); len(columns) > 0 {
		if f, ok := filterFor(columns[0].Source, e, w.currencies); ok {
			return words("(", abap(strings.Join(f.Words(alias(columns[0].Source)+"~"), "\n")), ")")
		}
	}
	switch e = simplify(e, w.currencies); e.Op {
	case syntax.And, syntax.Or:
		return words("(", join(abap("\n"+e.Op+"\n"), each(e.Args, w.condition)...), ")")
	case syntax.Not:
		return words("NOT", "(", w.condition(e.Args[0]), ")")
	case syntax.Exists:
		return words("EXISTS", w.subquery(e.Query, false))
	}
	x := e.Args[0]
	if x.Op == plan.Literal || (x.Column != nil && x.Column.IsClient()) {
		return ""
	}
	operands := each(e.Args[1:], func(y *plan.Expr) abap { return w.operand(x, y) })
	switch {
	case e.Op == syntax.IsNull && x.Op == plan.Real:
		return words(w.value(x.Args[0]), "IS NULL")
	case e.Op == syntax.IsNull:
		return words(w.value(x), "IS NULL")
	case e.Op == syntax.InQuery:
		return words(w.value(x), "IN", w.subquery(e.Query, true))
	case e.Op == syntax.All:
		return words(w.value(x), abap(e.Value), "ALL", w.subquery(e.Query, true))
	case e.Op == syntax.In:
		return words(w.value(x), "IN", "(", join(",\n", operands...), ")")
	case e.Op == plan.Like && e.Value != "":
		return words(w.value(x), "LIKE", operands[0], "ESCAPE", quoted(e.Value))
	}
	storedX, currencyX := splitAmount(x)
	if storedY, currencyY := splitAmount(e.Args[1]); storedX != nil && currencyX == currencyY {
		return words(w.value(storedX), abap(e.Op), w.value(storedY))
	}
	return words(w.value(x), abap(e.Op), operands[0])
}

// operand writes what x is compared with. SAP converts a literal to the type of x, so
// it must not have more decimals. An empty text may be a blank in the database.
func (w abapWriter) operand(x, y *plan.Expr) abap {
	switch {
	case y.Op == plan.Scalar && y.Value == "":
		return w.subquery(y.Query, true)
	case y.Column != nil && y.Column.IsClient():
		return ""
	case y.Op != plan.Literal:
		return w.value(y)
	case y.Class == calc.Number && calc.Decimals(calc.WithoutTrailingZeros(y.Value, 0)) > x.Decimals:
		return ""
	case y.Class == calc.Number && isInt4(y.Value):
		return abap(y.Value)
	case y.Value == "" || (y.Class == calc.Date && y.Value == calc.EmptyDate):
		return ""
	default:
		return quoted(y.Value)
	}
}

func isInt4(number string) bool {
	_, err := strconv.ParseInt(number, 10, 32)
	return err == nil
}

// subquery writes a query inside a condition. It has no order or limit in ABAP SQL.
func (w abapWriter) subquery(q *plan.Query, needsItem bool) abap {
	s := q.Selections[0]
	if len(q.Selections) > 1 || q.Limit != syntax.NoLimit || q.Offset > 0 || (s.Grouped && !needsItem) || hasDate(s.Groups) {
		return ""
	}
	// A total must be checked here for its units, and the lowest real amount need not be the lowest stored one.
	hasUnits := func(e *plan.Expr) bool { return e.Op == plan.Aggregate && len(e.Units) > 0 }
	if plan.Find(q.Exprs(s), hasUnits) != nil || doubtfulAmounts(q.Exprs(s)...) != nil {
		return ""
	}
	item := abap("*")
	if needsItem {
		item = w.value(s.Items[0])
	}
	if s.Distinct {
		item = words("DISTINCT", item)
	}
	return words("(", w.selection(item, s.From, s.Where, each(s.Groups, w.value), s.Having), ")")
}

func (w abapWriter) selection(items abap, from *plan.From, where []*plan.Expr, groups []abap, having []*plan.Expr) abap {
	text := words("SELECT", items, "FROM", w.from(from))
	if len(where) > 0 {
		text = words(text, "WHERE", w.all(where))
	}
	if len(groups) > 0 {
		text = words(text, "GROUP BY", join(",\n", groups...))
	}
	if len(having) > 0 {
		text = words(text, "HAVING", w.all(having))
	}
	return text
}

var abapOperators = map[string]abap{calc.Add: "+", calc.Subtract: "-", calc.Multiply: "*"}

func (w abapWriter) value(e *plan.Expr) abap {
	switch e.Op {
	case plan.ColumnValue:
		if e.Field == nil || e.Field.IsInvertedDate() {
			return ""
		}
		return storedColumn(e.Column)
	case plan.Literal:
		return literal(e)
	case plan.Coalesce:
		return words("COALESCE(", join(",\n", each(e.Args, w.value)...), ")")
	case syntax.Case:
		return w.caseExpression(e.Args)
	case plan.Call:
		return w.call(e)
	case plan.Aggregate:
		return w.aggregate(e)
	default:
		return ""
	}
}

func literal(e *plan.Expr) abap {
	const mostDigits, mostDecimals = 31, 14
	digits := len(strings.NewReplacer("-", "", ".", "").Replace(e.Value))
	switch {
	case e.Class != calc.Number && (e.Value == "" || strings.HasSuffix(e.Value, " ")):
		return "" // ABAP ignores blanks at the end.
	case e.Class != calc.Number:
		return quoted(e.Value)
	case isInt4(e.Value) && e.Value[0] == '-':
		return words("(", abap(e.Value), ")")
	case isInt4(e.Value):
		return abap(e.Value)
	case digits > mostDigits || e.Decimals > mostDecimals:
		return ""
	default:
		return words("CAST(", quoted(e.Value), "AS DEC(", abap(strconv.Itoa(digits)+","), abap(strconv.Itoa(e.Decimals)), ")", ")")
	}
}

func (w abapWriter) caseExpression(args []*plan.Expr) abap {
	text := abap("CASE")
	for ; len(args) > 1; args = args[2:] {
		text = words(text, "WHEN", w.condition(args[0]), "THEN", w.value(args[1]))
	}
	if args[0].Op != plan.Null {
		text = words(text, "ELSE", w.value(args[0]))
	}
	return words(text, "END")
}

// hasFloat reports whether SAP would compute the expression with binary floats.
func hasFloat(e *plan.Expr) bool {
	return slices.ContainsFunc(plan.Columns([]*plan.Expr{e}), func(c *plan.Column) bool { return c.Field != nil && c.Field.IntType == "F" })
}

// hasDate reports whether one of the values is a date. SAP takes the blank date and the
// zero date for two different ones, so it must not have the last word on their groups.
func hasDate(values []*plan.Expr) bool {
	return slices.ContainsFunc(values, func(e *plan.Expr) bool { return e.Class == calc.Date })
}

func (w abapWriter) call(e *plan.Expr) abap {
	f, args := calc.Functions[e.Value], each(e.Args, w.value)
	takesTextForDate := e.Class == calc.Text && e.Args[0].Class != calc.Text
	switch {
	case hasFloat(e) || takesTextForDate:
		return "" // SAP's text of a number or an empty date may differ from ours.
	case abapOperators[e.Value] != "":
		return words("(", args[0], abapOperators[e.Value], args[1], ")")
	case f.InABAP && len(args) == len(f.Parameters):
		return words(abap(e.Value+"("), join(",\n", args...), ")")
	default:
		return ""
	}
}

func (w abapWriter) aggregate(e *plan.Expr) abap {
	switch {
	case e.Over != nil || !slices.Contains([]string{"COUNT", "SUM", "MIN", "MAX"}, e.Value):
		return ""
	case len(e.Args) == 0:
		return "COUNT( * )"
	case (e.Value == "SUM" && hasFloat(e)) || (e.Distinct && hasDate(e.Args)):
		return ""
	case e.Distinct:
		return words(abap(e.Value+"( DISTINCT"), w.value(e.Args[0]), ")")
	default:
		return words(abap(e.Value+"("), w.value(e.Args[0]), ")")
	}
}
