// Package plan gives a parsed statement its meaning. [Bind] finds each table and column
// in the dictionary, has the gate check it, gives every value a type, and converts
// literals to the types of their columns.
//
// The result is one tree, from which both SAP's part of the work and SQLite's are
// written. Its values have the forms of package calc. An amount is the operator [Real]
// over the stored number and its currency.
package plan

import (
	"github.com/rfcmcp/rfc-mcp/guard"
	"github.com/rfcmcp/rfc-mcp/internal/query/calc"
	"github.com/rfcmcp/rfc-mcp/internal/query/syntax"
	"github.com/rfcmcp/rfc-mcp/internal/table"
	"github.com/rfcmcp/rfc-mcp/rfc/ddic"
)

// Statement is a bound statement.
type Statement struct {
	Query *Query
	// Currencies is nil if no amount is made real.
	Currencies ddic.Currencies
	// Withheld names the secret columns that * has left out.
	Withheld []string
	// StoredAmounts names the amounts whose currency or its decimals are not known.
	StoredAmounts []string
	Hints         []string
	// Literals knows which values were adjusted, and why some may match no row.
	Literals table.Literals

	lastID int
}

// NewID returns a number that no other query, source or column of the statement has.
func (s *Statement) NewID() int {
	s.lastID++
	return s.lastID
}

// Query is one or more selections, with the order and limit of their result.
type Query struct {
	ID            int
	Selections    []*Selection
	Results       []Result
	Order         []Order
	Limit, Offset int
	// Correlated is set if it uses a column of a query around it.
	Correlated bool

	size int
}

// Result is a column of a query's result.
type Result struct {
	Name string
	Type
}

// Selection is one SELECT.
type Selection struct {
	// Operator joins it to the selection before, as in [syntax.Selection].
	Operator string
	Distinct bool
	Items    []*Expr
	From     *From
	// Where and Having hold conditions that must all be met.
	Where, Having []*Expr
	Groups        []*Expr
	// Grouped is set if it has GROUP BY or an aggregate.
	Grouped bool
}

// From is a source, or a join of two others.
type From struct {
	Source *Source

	Join        syntax.Join
	Left, Right *From
	On          []*Expr
}

// Table is a table or view of SAP.
type Table struct {
	*ddic.Type
	Secrets guard.SecretColumns
	// OnlyInADT is set for a view that only the data preview can describe and read.
	// Its fields have no lengths, decimals or currencies.
	OnlyInADT bool
}

// Source is one use of a table or a subquery in a FROM clause. A selection without FROM
// has a source with neither, which stands for one row.
type Source struct {
	ID int
	// Name is what the statement calls it.
	Name  string
	Table *Table
	Query *Query
	// Columns has the columns of a table that are used, or all results of a query.
	Columns []*Column
	// Nullable is set if an outer join can fill its columns with NULL.
	Nullable bool
	// ForCurrency is set if the statement does not name it. It was joined for an amount's currency.
	ForCurrency bool
}

// Column is a column of a source.
type Column struct {
	ID     int
	Name   string
	Source *Source
	Type
	// isStored is set for an amount that is not made real, or a value computed from one.
	isStored bool
}

// Type describes a value.
type Type struct {
	Class calc.Class
	// Field is set if the values are those of a column of SAP.
	Field *ddic.Field
	// Integer is set for whole numbers. Decimals is the fewest decimals that a number is shown with.
	Integer  bool
	Decimals int
	// Origin is set if the values are those of a column of text, perhaps trimmed or in another case.
	// A number that they are compared with gets that column's leading zeros.
	Origin *ddic.Field
	// Example shows how a text starts that is made of a date or a time.
	Example string
	// Money is set for an amount.
	Money bool
	// Units are the columns that hold the currency or unit of a number.
	Units []*Column
	// Chosen are the currencies that the WHERE of subqueries has chosen for a number,
	// where those subqueries do not select them.
	Chosen []string
	// NoTotal is set if the number has a currency or unit that the statement cannot see.
	// It says how to mend that.
	NoTotal string
}

// Order is an entry of ORDER BY.
type Order struct {
	// Expr is nil if the query has several selections.
	Expr *Expr
	// Position counts the results from 1. It is 0 for a value that is not among them.
	Position   int
	Descending bool
	Nulls      string
	// Unit is the currency or unit of Expr, if that has to be checked. It must be the same in
	// all rows that tie on the entries before. Advice says what to do otherwise.
	Unit   *Expr
	Advice string
}

// These operators are in the tree beside the comparisons, and those that package
// syntax calls And, Or, Not, IsNull, In, Case, Exists, InQuery and All.
const (
	// ColumnValue has Column, and Literal has Value.
	ColumnValue, Literal, Null = "column", "literal", "null"
	// Real has a stored amount and its currency in Args.
	Real = "real"
	// Call has the name of a function of package calc in Value.
	Call     = "call"
	Coalesce = "COALESCE"
	// Like has a value and a pattern in Args, and the escape character, if any, in Value.
	Like = "LIKE"
	// Scalar is the one value of Query. If Value is "1", it is the second result, which has the unit of the first.
	Scalar = "scalar"
	// Aggregate has its name in Value. It is a window function if it has Over. SUM and
	// AVG have the number in Args, followed by its units. MIN and MAX may have the arguments of OnlyUnit.
	Aggregate = "aggregate"
	// OnlyUnit is an aggregate over a number, its unit and some advice. It gives the unit that all
	// numbers other than zero share, and fails with the advice if there is none.
	OnlyUnit = "ONLY_UNIT"
)

// Expr is a value or a condition.
type Expr struct {
	Op string
	Type
	Value    string
	Column   *Column
	Args     []*Expr
	Query    *Query
	Distinct bool
	Order    []Order
	Over     *Window

	// written is a number as the statement has it, with its leading zeros.
	written string
	// size counts the nodes that writing it out takes.
	size int
}

// Window is what follows OVER.
type Window struct {
	Partition []*Expr
	Order     []Order
	// Preceding is as in [syntax.Window].
	Preceding string
}
