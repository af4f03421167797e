package table

import (
	"context"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/rfcmcp/rfc-mcp/internal/sheets"
	"github.com/rfcmcp/rfc-mcp/rfc"
	"github.com/rfcmcp/rfc-mcp/rfc/fault"
)

// A comparison holds both sides in memory, so each may have so many rows and cells.
const MaxComparedRows, MaxComparedCells = 100_000, 2_000_000

// Side is one of the two systems of a comparison.
type Side struct {
	System string
	Tables *Service
}

// Comparison has the rows of a table that differ between two systems, in key order.
//
// Each row starts with its system and its difference: "only here", or the columns that
// differ. In the second case, the other system's row follows it.
type Comparison struct {
	Table   string
	Columns []sheets.Column
	Rows    [][]Cell
	Counts  Counts
	Summary Summary
}

// Counts says how many keys are in each state.
type Counts struct {
	Same      int `json:"same"`
	Different int `json:"different"`
	// Unknown counts the rows that differ in no known value, but have a cell that SAP could not deliver.
	Unknown int `json:"unknown,omitzero"`
	// OnlyIn is by the name of the system.
	OnlyIn map[string]int `json:"only_in"`
}

const onlyHere = "only here"

// Compare reads the same query on two systems, each through its own gate, and matches the
// rows by key. It compares all rows or fails. The client is not compared.
func Compare(ctx context.Context, q Query, here, there Side) (*Comparison, error) {
	if q.Cursor != "" {
		return nil, rfc.Invalid("cursor", "cannot be used with compare_with")
	}
	sides := [2]*comparedSide{{Side: here}, {Side: there}}
	if err := onBoth(sides, func(s *comparedSide) error { return s.open(ctx, q) }); err != nil {
		return nil, err
	}
	fields, hints, err := fieldsToCompare(sides[0], sides[1])
	if err != nil {
		return nil, err
	}
	q.Fields = fields
	if err := onBoth(sides, func(s *comparedSide) error { return s.read(ctx, q) }); err != nil {
		return nil, err
	}
	if !slices.Equal(sides[0].summary.InternalAmounts, sides[1].summary.InternalAmounts) {
		return nil, fault.New(fault.Conflict, "only one of the systems tells the currencies of the amounts and their decimals, so their amounts cannot be compared").
			WithHint("Leave the amounts out of fields, or have TCURX and the table with their currency readable on both systems.")
	}
	c := &Comparison{Table: sides[0].reader.Table, Counts: Counts{OnlyIn: map[string]int{here.System: 0, there.System: 0}}}
	if err := c.addColumns(ctx, sides[0].reader); err != nil {
		return nil, err
	}
	c.merge(sides[0], sides[1])
	c.summarize(sides[0].summary, sides[1].summary, hints)
	return c, nil
}

// onBoth works on both sides at once, and says in an error which system it came from.
func onBoth(sides [2]*comparedSide, work func(*comparedSide) error) error {
	var group errgroup.Group
	for _, side := range sides {
		group.Go(func() error {
			err := work(side)
			if err == nil {
				return nil
			}
			failure := fault.Of(err)
			failure.Message = "on " + side.System + ": " + failure.Message
			return failure
		})
	}
	return group.Wait()
}

// fieldsToCompare returns the key, and then the other chosen columns that both systems show.
func fieldsToCompare(here, there *comparedSide) (fields, hints []string, err error) {
	fields = namesOf(here.reader.keys)
	if here.reader.hasSecretKey || there.reader.hasSecretKey || !slices.Equal(fields, namesOf(there.reader.keys)) {
		return nil, nil, fault.New(fault.Conflict, "the rows of %s cannot be matched: its key is withheld, or is not the same on both systems", here.reader.Table).
			WithHint("Read the table on each system.")
	}
	var onOneSide []string
	for _, side := range []*comparedSide{here, there} {
		for _, c := range side.reader.shown {
			switch {
			case side.reader.isClient(c.ddic):
			case slices.Contains(namesOf(here.reader.shown), c.Name) && slices.Contains(namesOf(there.reader.shown), c.Name):
				fields = appendOnce(fields, c.Name)
			default:
				onOneSide = append(onOneSide, c.Name)
			}
		}
	}
	if len(fields) == 0 {
		return nil, nil, rfc.Invalid("fields", "has no column to compare")
	}
	if onOneSide != nil {
		hints = []string{"These columns were not compared, because only one system shows them: " + strings.Join(onOneSide, ", ") + "."}
	}
	return fields, hints, nil
}

func (c *Comparison) addColumns(ctx context.Context, r *Reader) error {
	columns, err := r.sheetColumns(ctx)
	// No column of SAP has a name in lower case.
	c.Columns = slices.Concat([]sheets.Column{
		{Field: rfc.Field{Name: "system", Kind: rfc.KindString}},
		{Field: rfc.Field{Name: "difference", Kind: rfc.KindString}},
	}, columns)
	return err
}

// merge walks through the sorted rows of both sides.
func (c *Comparison) merge(here, there *comparedSide) {
	add := func(side *comparedSide, difference string) {
		c.Rows = append(c.Rows, slices.Concat([]Cell{{String: side.System, Valid: true}, {String: difference, Valid: true}}, side.rows[0]))
	}
	takeAlone := func(side *comparedSide) {
		add(side, onlyHere)
		c.Counts.OnlyIn[side.System]++
		side.rows = side.rows[1:]
	}
	for len(here.rows) > 0 || len(there.rows) > 0 {
		switch {
		case len(there.rows) == 0, len(here.rows) > 0 && here.compareKeys(here.rows[0], there.rows[0]) < 0:
			takeAlone(here)
		case len(here.rows) == 0, here.compareKeys(here.rows[0], there.rows[0]) > 0:
			takeAlone(there)
		default:
			switch differing := here.differingColumns(here.rows[0], there.rows[0]); {
			case differing != "":
				add(here, differing)
				add(there, differing)
				c.Counts.Different++
			case hasNull(here.rows[0]) || hasNull(there.rows[0]):
				c.Counts.Unknown++
			default:
				c.Counts.Same++
			}
			here.rows, there.rows = here.rows[1:], there.rows[1:]
		}
	}
}

func hasNull(cells []Cell) bool {
	return slices.ContainsFunc(cells, func(cell Cell) bool { return !cell.Valid })
}

func (c *Comparison) summarize(here, there Summary, hints []string) {
	c.Summary = Summary{InternalAmounts: here.InternalAmounts, Adjusted: here.Adjusted, Hints: hints}
	for _, name := range slices.Concat(here.Incomplete, there.Incomplete) {
		c.Summary.Incomplete = appendOnce(c.Summary.Incomplete, name)
	}
	for _, hint := range slices.Concat(here.Hints, there.Hints) {
		c.Summary.Hints = appendOnce(c.Summary.Hints, hint)
	}
	if c.Summary.Incomplete != nil {
		c.Summary.Hints = append(c.Summary.Hints, "A null was not compared, so the rows that count as unknown may differ in the incomplete columns. Leave those out of fields to compare the rest.")
	}
}

// Sheet returns the rows to be saved.
func (c *Comparison) Sheet() sheets.Table {
	return sheets.Table{Title: c.Table, Columns: c.Columns, Null: notDelivered, Rows: func(yield func([]Cell, error) bool) {
		for _, row := range c.Rows {
			if !yield(row, nil) {
				return
			}
		}
	}}
}
