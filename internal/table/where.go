package table

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/rfcmcp/rfc-mcp/rfc"
	"github.com/rfcmcp/rfc-mcp/rfc/ddic"
	"github.com/rfcmcp/rfc-mcp/rfc/readtable/filter"
)

// Condition compares one column with values. It is applied or refused, never ignored.
type Condition struct {
	Field string
	// Op is =, <>, <, <=, >, >=, like, in or between.
	Op string
	// Values has two values for between, one or more for in, and one for the others.
	Values []Value

	// asStored is set if the caller's name for the field ended in [AsStored].
	asStored bool
}

var operators = []string{"=", "<>", "<", "<=", ">", ">=", "like", "in", "between"}

func (c Condition) operator() string { return strings.ToLower(strings.TrimSpace(c.Op)) }

// TakesList reports whether an operator takes a list of values.
func TakesList(op string) bool {
	op = Condition{Op: op}.operator()
	return op == "in" || op == "between"
}

// Value is a value in a condition, as a caller gave it. Its meaning depends on the
// type of the column, so it is parsed only once the column is known.
type Value interface {
	// ParseAs returns the value in the form of [rfc.Value], as [rfc.Field.Parse] does.
	ParseAs(*rfc.Field) (string, error)
}

type textValue string

func (v textValue) ParseAs(f *rfc.Field) (string, error) { return f.Parse(string(v)) }

// Where returns a condition whose values are written as results show them.
func Where(field, op string, values ...string) Condition {
	c := Condition{Field: field, Op: op}
	for _, value := range values {
		c.Values = append(c.Values, textValue(value))
	}
	return c
}

// MaxValues is the most values that the conditions of a query may have together.
// It keeps a statement within what databases accept.
const MaxValues = 1000

// operand is a value with its path, such as where[0].value, for messages.
type operand struct {
	Value
	path string
}

// text returns the value as it was written.
func (o operand) text() (string, error) { return o.ParseAs(&rfc.Field{Kind: rfc.KindString}) }

// filterBuilder turns conditions into a filter. It adds each mistake to problems, and
// goes on. It leaves hints and adjusted values in the reader.
type filterBuilder struct {
	*Reader
	conditions []Condition
	problems   *rfc.InvalidError
}

// build returns the filter to send. Its second result lacks the tests for NULL. That text
// goes into cursors, which callers keep, so it must not change.
func (b *filterBuilder) build(ctx context.Context) (where, asGiven filter.Filter, err error) {
	values := 0
	for _, c := range b.conditions {
		values += len(c.Values)
	}
	if values > MaxValues {
		b.problems.Add("where", fmt.Sprintf("has more than %d values; read in several parts", MaxValues))
		return where, asGiven, nil
	}
	for _, l := range b.links {
		if err := b.prepareLink(ctx, l); err != nil {
			return where, asGiven, err
		}
	}
	var parts, partsAsGiven []filter.Filter
	for i, c := range b.conditions {
		part := b.condition(c, fmt.Sprintf("where[%d]", i))
		parts, partsAsGiven = append(parts, b.withNulls(c, part)), append(partsAsGiven, part)
	}
	return filter.And(parts...), filter.And(partsAsGiven...), nil
}

func (b *filterBuilder) condition(c Condition, path string) filter.Filter {
	f := b.findField(c.Field, path+".field", b.problems)
	operands := b.operands(c, path)
	if f == nil || operands == nil {
		return filter.Filter{}
	}
	switch op := c.operator(); {
	case b.isClient(f):
		b.problems.Add(path+".field", f.Name+" is the client, and SAP reads the logon client only; leave the condition out")
	case slices.Contains([]string{"STRG", "RSTR", "LCHR", "LRAW"}, f.DataType):
		b.problems.Add(path+".field", f.Name+" is of type "+f.DataType+", which SAP cannot compare")
	case op == "like":
		return b.like(f, operands[0])
	case b.amounts[f] != nil && b.amounts[f].own != nil:
		return b.amountFilter(f, op, operands)
	case c.asStored || !c.dependsOnCurrency():
		return b.comparison(f, op, operands)
	case b.amounts[f] != nil:
		return b.linkedAmountFilter(f, op, operands)
	case slices.Contains(b.storedAmounts, f.Name):
		b.problems.Add(path+".field", "the real amounts of "+f.Name+" are not known in this read; "+compareAsStored(f))
	default:
		return b.comparison(f, op, operands)
	}
	return filter.Filter{}
}

// operands returns the values of a condition, or nil if they do not suit its operator.
func (b *filterBuilder) operands(c Condition, path string) (operands []operand) {
	switch op := c.operator(); {
	case !slices.Contains(operators, op):
		b.problems.Add(path+".op", "must be one of "+strings.Join(operators, ", "))
	case op == "between" && len(c.Values) != 2:
		b.problems.Add(path+".value", "must be an array of two values, the lowest and the highest")
	case op == "in" && len(c.Values) == 0:
		b.problems.Add(path+".value", `must be an array of one value or more, such as ["A","B"]`)
	case TakesList(op):
		for i, value := range c.Values {
			operands = append(operands, operand{value, fmt.Sprintf("%s.value[%d]", path, i)})
		}
	case len(c.Values) != 1:
		b.problems.Add(path+".value", "must be one value")
	default:
		operands = []operand{{c.Values[0], path + ".value"}}
	}
	return operands
}

func (b *filterBuilder) comparison(f *ddic.Field, op string, operands []operand) filter.Filter {
	values := make([]string, len(operands))
	for i, o := range operands {
		values[i] = b.storedValue(f, o)
	}
	if f.IsInvertedDate() {
		return invertedDateFilter(f, op, values)
	}
	// SAP stores an empty date, time or NUMC as zeros or as blanks. A literal can only
	// be zeros, and blanks sort below them. So "is empty" means "is at most zeros".
	if i := indexOfEmpty(f, operands, values); i >= 0 {
		isEmpty, isFilled := filter.Compare(f.Name, "<=", values[i]), filter.Compare(f.Name, ">", values[i])
		switch {
		case op == "=":
			return isEmpty
		case op == "<>":
			return isFilled
		case op == "<":
			return filter.And(isEmpty, isFilled) // No row is.
		case op == ">=":
			return filter.Or(isEmpty, isFilled) // Every row is.
		case op == "in":
			return filter.Or(isEmpty, filter.In(f.Name, values...))
		case op == "between" && i == 0:
			return filter.Compare(f.Name, "<=", values[1])
		}
	}
	switch op {
	case "in":
		return filter.In(f.Name, values...)
	case "between":
		return filter.Between(f.Name, values[0], values[1])
	default:
		return filter.Compare(f.Name, op, values[0])
	}
}

// indexOfEmpty finds the operand that means an empty date, time or NUMC, or returns -1.
// Midnight and the number zero are real values, so there only "" means empty.
func indexOfEmpty(f *ddic.Field, operands []operand, values []string) int {
	switch f.IntType {
	case "D":
		return slices.Index(values, "00000000")
	case "T", "N":
		return slices.IndexFunc(operands, func(o operand) bool {
			text, err := o.text()
			return err == nil && text == ""
		})
	default:
		return -1
	}
}
