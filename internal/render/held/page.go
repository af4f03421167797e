package held

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/rfcmcp/rfc-mcp/internal/errtext"
	"github.com/rfcmcp/rfc-mcp/internal/render"
	"github.com/rfcmcp/rfc-mcp/rfc"
	"github.com/rfcmcp/rfc-mcp/rfc/fault"
)

// Query picks a page of a held result.
type Query struct {
	// Path is a parameter, or a value within one, as in ITEMS[2].TEXT.
	Path    string
	Columns []string
	// Offset and Limit count rows, or the characters of a scalar. A Limit of 0
	// is as many as fit.
	Offset, Limit int
}

// Page is part of a table, or of a scalar's text.
type Page struct {
	Columns    []string       `json:"columns,omitzero"`
	Rows       render.Written `json:"rows,omitzero"`
	Value      *string        `json:"value,omitzero"`
	Total      int            `json:"total"`
	NextOffset int            `json:"next_offset,omitzero"`
	Hints      []string       `json:"hints,omitempty"`
}

// Page returns as much from the offset on as the limits allow.
func (r Result) Page(q Query, limits render.Limits) (*Page, error) {
	field, value, err := r.Function.Locate(r.Out, rfc.Name(q.Path))
	if err != nil {
		return nil, rfc.Invalid("parameter", "%v", err)
	}
	if !field.Kind.Nested() {
		page := textPage(field.Display(value.Text), q, limits.Bytes)
		if field.Kind == rfc.KindPacked {
			page.Hints = r.amountNotes(q).Hints
		}
		return page, nil
	}
	t := value.Table
	columns, err := pickColumns(field.Name, t, q.Columns)
	if err != nil {
		return nil, err
	}
	page := &Page{Columns: []string{}, Total: t.Len(), Hints: r.amountNotes(q).Hints}
	for _, c := range columns {
		page.Columns = append(page.Columns, t.Columns[c].Name)
	}
	if q.Limit > 0 {
		limits.Rows = min(limits.Rows, q.Limit)
	}
	rowNumbers := func(yield func(int) bool) {
		for row := q.Offset; row < t.Len(); row++ {
			if !yield(row) {
				return
			}
		}
	}
	appendRow := func(b []byte, row int) []byte { return t.AppendRow(b, row, columns) }
	_, n := render.FitRows(limits, rowNumbers, appendRow, func(rows render.Written, n int, _ bool) *Page {
		page.Rows = rows
		return page.endingAt(q.Offset + n)
	})
	if n == 0 && q.Offset < t.Len() {
		return nil, fault.New(fault.ResultTooLarge, "row %d alone is over the limit of %d bytes", q.Offset, limits.Bytes).
			WithHint(`Ask for fewer columns, or for one large field as parameter="%s[%d].FIELD".`, rfc.Name(q.Path), q.Offset)
	}
	return page, nil
}

// endingAt sets where the next page starts, if there is one, and returns p.
func (p *Page) endingAt(end int) *Page {
	p.NextOffset = 0
	if end < p.Total {
		p.NextOffset = end
	}
	return p
}

// pickColumns finds the named columns; by default, those that are not blank throughout.
func pickColumns(table string, t *rfc.Table, names []string) ([]int, error) {
	if t != nil && t.Skipped > 0 {
		return nil, fault.New(fault.ResultTooLarge, "%s had %d rows, too many to hold", table, t.Skipped).
			WithHint("Narrow the selection, or ask for fewer columns with outputs.")
	}
	if len(names) == 0 || t == nil {
		return t.FilledColumns(), nil
	}
	problems := &rfc.InvalidError{}
	if len(names) > len(t.Columns) {
		return nil, rfc.Invalid("columns", "has %d names, but the table has %d columns", len(names), len(t.Columns))
	}
	columns := make([]int, len(names))
	for i, name := range names {
		columns[i] = t.Column(rfc.Name(name))
		if columns[i] < 0 {
			problems.Add(fmt.Sprintf("columns[%d]", i), errtext.Unknown("column", rfc.Name(name), rfc.FieldNames(t.Columns)))
		} else if slices.Contains(columns[:i], columns[i]) {
			problems.Add(fmt.Sprintf("columns[%d]", i), "is given twice")
		}
	}
	return columns, problems.Err()
}

// textPage cuts a page from a text. Offsets count characters.
func textPage(text string, q Query, maxBytes int) *Page {
	// A character takes at least one byte, so no page has more than maxBytes of them.
	most := min(cmp.Or(q.Limit, maxBytes), maxBytes)
	page := &Page{}
	var characters []rune
	for _, c := range text {
		if page.Total >= q.Offset && len(characters) < most {
			characters = append(characters, c)
		}
		page.Total++
	}
	render.Fit(maxBytes, len(characters), func(n int) *Page {
		page.Value = new(string(characters[:n]))
		return page.endingAt(q.Offset + n)
	})
	return page
}
