package table

import (
	"context"

	"github.com/rfcmcp/rfc-mcp/internal/sheets"
)

// notDelivered stands in a saved sheet for a cell that SAP could not deliver whole.
// An empty cell would pass for an empty value.
const notDelivered = "#N/A"

// SaveFunc saves a table, as [sheets.Folder.Save] does under some name.
type SaveFunc func(sheets.Table) (*sheets.Saved, error)

// Save saves up to limit rows. With the limit [All], it saves all rows or fails.
// The summary has the hints on the file too.
func (r *Reader) Save(ctx context.Context, limit int, save SaveFunc) (*sheets.Saved, Summary, error) {
	columns, err := r.sheetColumns(ctx)
	if err != nil {
		return nil, Summary{}, err
	}
	var summary Summary
	rows := func(yield func([]Cell, error) bool) {
		var last Row
		for row, err := range r.Rows(ctx, limit) {
			if !yield(row.Cells, err) || err != nil {
				return
			}
			last = row
		}
		if summary = r.Summary(last); limit == All && summary.rowsFollow() {
			yield(nil, r.explain(errNoKey))
		}
	}
	saved, err := save(sheets.Table{Title: r.Table, Columns: columns, Rows: rows, Null: notDelivered})
	if err != nil {
		return nil, Summary{}, err
	}
	if summary.Incomplete != nil {
		summary.Hints = append(summary.Hints, "The file has "+notDelivered+" in place of null.")
	}
	summary.Hints = append(summary.Hints, saved.Hints...)
	return saved, summary, nil
}

func (r *Reader) sheetColumns(ctx context.Context) ([]sheets.Column, error) {
	labels, err := r.service.Labels(ctx, r.Table)
	columns := make([]sheets.Column, len(r.shown))
	for i, c := range r.shown {
		columns[i] = sheets.Column{Field: r.Columns[i], Label: labels[c.Name], Key: c.ddic.Key}
	}
	return columns, err
}

func (s Summary) rowsFollow() bool { return s.More || s.NextCursor != "" }
