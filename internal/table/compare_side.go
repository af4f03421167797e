package table

import (
	"context"
	"slices"
	"strings"

	"github.com/rfcmcp/rfc-mcp/rfc/fault"
)

// comparedSide has the rows of one system, sorted by key. Each starts with its key.
type comparedSide struct {
	Side
	reader *Reader
	// keys is kept apart, because a reader gives up its keys if they prove unusable.
	keys    keyColumns
	rows    [][]Cell
	summary Summary
}

func (s *comparedSide) open(ctx context.Context, q Query) (err error) {
	s.reader, err = s.Tables.Open(ctx, q)
	return err
}

func (s *comparedSide) read(ctx context.Context, q Query) error {
	if err := s.open(ctx, q); err != nil {
		return err
	}
	s.keys = s.reader.keys
	most := min(MaxComparedRows, MaxComparedCells/len(q.Fields))
	var last Row
	for row, err := range s.reader.Rows(ctx, most) {
		if err != nil {
			return err
		}
		s.rows, last = append(s.rows, compact(row.Cells)), row
	}
	if s.summary = s.reader.Summary(last); s.summary.rowsFollow() {
		return fault.New(fault.ResultTooLarge, "%s has more than the %d rows that can be compared with these columns", s.reader.Table, len(s.rows)).
			WithHint("Compare it in parts with where, or name fewer columns in fields.")
	}
	// Two databases may sort differently, so the rows are sorted here.
	slices.SortFunc(s.rows, s.compareKeys)
	for i, row := range s.rows {
		if hasNull(row[:len(s.keys)]) || (i > 0 && s.compareKeys(s.rows[i-1], row) == 0) {
			return fault.New(fault.Conflict, "the rows of %s cannot be matched: their keys repeat, or SAP's reader cuts them", s.reader.Table).
				WithHint("Compare a table that has a unique key.")
		}
	}
	return nil
}

// compact copies the cells. They are parts of SAP's whole answer, which would otherwise stay in memory.
func compact(cells []Cell) []Cell {
	copied := make([]Cell, len(cells))
	for i, cell := range cells {
		copied[i] = Cell{String: strings.Clone(cell.String), Valid: cell.Valid}
	}
	return copied
}

func (s *comparedSide) compareKeys(a, b []Cell) int {
	for i, c := range s.keys {
		if order := c.compare(a[i].String, b[i].String); order != 0 {
			return order
		}
	}
	return 0
}

// differingColumns names the columns in which two rows of the same key differ.
func (s *comparedSide) differingColumns(a, b []Cell) string {
	var names []string
	for i, c := range s.reader.shown {
		isKnown := a[i].Valid && b[i].Valid
		if isKnown && a[i].String != b[i].String && s.normalized(i, a[i].String) != s.normalized(i, b[i].String) {
			names = append(names, c.Name)
		}
	}
	return strings.Join(names, " ")
}

// normalized gives equal values the same text. An empty date is zeros or blanks, and
// a number may have more decimals on one system.
func (s *comparedSide) normalized(column int, value string) string {
	if s.reader.shown[column].isExactNumber() && strings.Contains(value, ".") {
		return strings.TrimSuffix(strings.TrimRight(value, "0"), ".")
	}
	return s.reader.Columns[column].Display(value)
}
