package held

import (
	"database/sql"

	"github.com/rfcmcp/rfc-mcp/internal/render"
	"github.com/rfcmcp/rfc-mcp/rfc"
)

// Rows is all rows of a table or structure in a result.
type Rows struct {
	render.RowStream
	// Type is the name of their type in the dictionary.
	Type  string
	Hints []string
}

// Rows ignores the offset and the limit of the query.
func (r Result) Rows(q Query) (*Rows, error) {
	field, value, err := r.Function.Locate(r.Out, rfc.Name(q.Path))
	if err != nil {
		return nil, rfc.Invalid("parameter", "%v", err)
	}
	if !field.Kind.Nested() {
		return nil, rfc.Invalid("parameter", "%s is one value; only a table or structure can be saved", field.Name)
	}
	t := value.Table
	columns, err := pickColumns(field.Name, t, q.Columns)
	if err != nil {
		return nil, err
	}
	stream := &Rows{Type: field.Type.Name, Hints: r.amountNotes(q).Hints}
	for _, c := range columns {
		if t.Columns[c].Kind.Nested() {
			return nil, rfc.Invalid("columns", "%s has fields of its own, which no cell can hold; name the other columns", t.Columns[c].Name)
		}
		column := t.Columns[c]
		column.Name = r.heading(q, column.Name)
		stream.Columns = append(stream.Columns, column)
	}
	stream.Rows = func(yield func([]sql.NullString, error) bool) {
		cells := make([]sql.NullString, len(columns))
		for row := range t.Len() {
			for i, c := range columns {
				cells[i] = sql.NullString{String: t.Cell(row, c).Text, Valid: true}
			}
			if !yield(cells, nil) {
				return
			}
		}
	}
	return stream, nil
}
