package query

import (
	"context"
	"database/sql"
	"encoding/hex"
	"fmt"
	"iter"
	"slices"

	"github.com/rfcmcp/rfc-mcp/internal/query/calc"
	"github.com/rfcmcp/rfc-mcp/internal/query/local"
	"github.com/rfcmcp/rfc-mcp/internal/query/plan"
	"github.com/rfcmcp/rfc-mcp/internal/sheets"
	"github.com/rfcmcp/rfc-mcp/internal/table"
	"github.com/rfcmcp/rfc-mcp/rfc"
	"github.com/rfcmcp/rfc-mcp/rfc/ddic"
)

// Result holds the rows of a statement until it is closed.
type Result struct {
	// Columns has the name and type of each cell in a row.
	Columns []rfc.Field
	// Count is the number of rows.
	Count int
	Summary

	db    *local.DB
	query *plan.Query
}

// Summary is what a caller needs to know about the rows.
type Summary struct {
	// More is set if the caller's limit has left rows out.
	More bool `json:"more"`
	Notes
}

// Notes say how the statement was understood.
type Notes struct {
	// Withheld names the secret columns that * has left out.
	Withheld []string `json:"withheld_fields,omitempty"`
	// InternalAmounts names the numbers that are given and compared as stored, although they may be amounts.
	InternalAmounts []string `json:"internal_amounts,omitempty"`
	// Adjusted lists the literals that got leading zeros.
	Adjusted []ddic.Adjustment `json:"adjusted,omitempty"`
	Hints    []string          `json:"hints,omitempty"`
}

// newResult takes the length of the longest value in each column.
func (r *run) newResult(count, limit int, lengths []int) *Result {
	s := r.statement
	result := &Result{Count: min(count, limit), db: r.db, query: s.Query}
	for i, column := range s.Query.Results {
		result.Columns = append(result.Columns, fieldOf(column, lengths[i]))
	}
	// An aggregate gives a row even if nothing matches, so a single row gets those hints too.
	mayMatchNothing := count == 0 || (s.Query.Selections[0].Grouped && len(s.Query.Selections[0].Groups) == 0)
	adjusted, hints := s.Literals.Notes(!mayMatchNothing)
	const maxAdjusted = 5
	result.More = count > limit
	result.Notes = Notes{
		Withheld: s.Withheld, InternalAmounts: s.StoredAmounts,
		Adjusted: adjusted[:min(len(adjusted), maxAdjusted)], Hints: slices.Concat(s.Hints, hints),
	}
	if s.StoredAmounts != nil {
		result.Hints = append(result.Hints, table.AsStoredHint+" Amounts become real if the table with their currency is joined, and TCURX can be read.")
	}
	if result.More && s.Query.Limit > limit {
		result.Hints = append(result.Hints, fmt.Sprintf("The call's limit of %d rows applies as well as the statement's. A file takes all rows.", limit))
	}
	if r.config.Hint != "" {
		result.Hints = append(result.Hints, r.config.Hint)
	}
	return result
}

// fieldOf says how the values of a result are written.
func fieldOf(result plan.Result, longest int) rfc.Field {
	// JSON's readers keep a whole number of this many digits exact.
	const safeDigits = 15
	f := rfc.Field{Kind: rfc.KindString}
	switch {
	case result.Field != nil:
		f = table.ShownType(result.Field)
	case result.Integer && longest <= safeDigits:
		f.Kind = rfc.KindInt4
	case result.Class == calc.Number:
		f = rfc.Field{Kind: rfc.KindPacked, Length: longest, Decimals: result.Decimals}
	case result.Class == calc.Date:
		f.Kind = rfc.KindDate
	case result.Class == calc.Time:
		f.Kind = rfc.KindTime
	}
	f.Name = result.Name
	return f
}

// Rows yields the rows in a slice that it reuses. Cells have the form of [rfc.Value],
// and a cell that is not valid is NULL.
func (r *Result) Rows(ctx context.Context) iter.Seq2[[]sql.NullString, error] {
	return func(yield func([]sql.NullString, error) bool) {
		for cells, err := range r.db.Rows(ctx, r.query, r.Count) {
			for i, cell := range cells {
				cells[i].String = r.finish(i, cell.String)
			}
			if !yield(cells, err) {
				return
			}
		}
	}
}

func (r *Result) finish(column int, value string) string {
	switch kind := r.Columns[column].Kind; {
	case value != "" && kind == rfc.KindPacked:
		return calc.WithDecimals(value, r.query.Results[column].Decimals)
	case kind == rfc.KindRaw || kind == rfc.KindXString:
		bytes, _ := hex.DecodeString(value) // It was encoded when it was loaded.
		return string(bytes)
	default:
		return value
	}
}

// Sheet returns the rows for saving. A column that keeps its name from SAP has its label.
func (r *Result) Sheet(ctx context.Context) sheets.Table {
	t := sheets.Table{Title: "Query", Rows: r.Rows(ctx)}
	for i, f := range r.Columns {
		column := sheets.Column{Field: f}
		if source := r.query.Results[i].Field; source != nil && source.Name == f.Name {
			column.Label, column.Key = source.Text, source.Key
		}
		t.Columns = append(t.Columns, column)
	}
	return t
}

// Close frees the rows.
func (r *Result) Close() error { return r.db.Close() }
