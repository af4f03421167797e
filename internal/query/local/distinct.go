package local

import (
	"database/sql/driver"
	"fmt"
	"strings"

	"modernc.org/sqlite"

	"github.com/rfcmcp/rfc-mcp/internal/query/calc"
)

// distinctSuffix ends the name of an aggregate that takes each value once. SQLite's own
// DISTINCT allows only one argument, and ours also have a unit or a separator.
const distinctSuffix = "_distinct"

// maxDistinctValues bounds the memory of one aggregate. A join can make values without end.
const maxDistinctValues = 1_000_000

// distinct hands only the first of equal values to an aggregate.
type distinct struct {
	sqlite.AggregateFunction
	// key spells equal values alike.
	key func(value string) string
	// seen has each value with its second argument, so that a total still notices a second unit.
	seen map[[2]string]bool
}

func distinctTotal(result func(*calc.Total) (string, error)) sqlite.AggregateFunction {
	return &distinct{&total{result: result}, withoutTrailingZeros, map[[2]string]bool{}}
}

func distinctTexts() sqlite.AggregateFunction {
	return &distinct{&joinedTexts{}, func(text string) string { return text }, map[[2]string]bool{}}
}

func withoutTrailingZeros(number string) string {
	if !strings.Contains(number, ".") {
		return number
	}
	return strings.TrimSuffix(strings.TrimRight(number, "0"), ".")
}

func (d *distinct) Step(ctx *sqlite.FunctionContext, args []driver.Value) error {
	value, isText := args[0].(string)
	var second string
	if len(args) > 1 {
		second, _ = args[1].(string)
	}
	key := [2]string{strings.Clone(d.key(value)), strings.Clone(second)}
	if !isText || d.seen[key] {
		return nil
	}
	if len(d.seen) == maxDistinctValues {
		return marked(fmt.Sprintf("an aggregate with DISTINCT has more than %d different values; select them with DISTINCT in a subquery in FROM", maxDistinctValues))
	}
	d.seen[key] = true
	return d.AggregateFunction.Step(ctx, args)
}

// joinedTexts is STRING_AGG. SQLite's group_concat would let a text grow to a gigabyte.
type joinedTexts struct {
	growing
	joined   strings.Builder
	hasValue bool
}

func (j *joinedTexts) Step(_ *sqlite.FunctionContext, args []driver.Value) error {
	const maxMiB = 4
	text, isText := args[0].(string)
	if !isText {
		return nil
	}
	if j.joined.Len()+len(text) > maxMiB<<20 {
		return marked(fmt.Sprintf("STRING_AGG would give a text of more than %d MiB; select the values as rows", maxMiB))
	}
	separator := ","
	if len(args) > 1 {
		separator, _ = args[1].(string)
	}
	if j.hasValue {
		j.joined.WriteString(separator)
	}
	j.joined.WriteString(text)
	j.hasValue = true
	return nil
}

func (j *joinedTexts) WindowValue(*sqlite.FunctionContext) (driver.Value, error) {
	if !j.hasValue {
		return nil, nil
	}
	return j.joined.String(), nil
}
