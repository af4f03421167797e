package rfctools

import (
	"cmp"
	"context"
	"slices"

	"github.com/rfcmcp/rfc-mcp/internal/render/held"
	"github.com/rfcmcp/rfc-mcp/internal/sheets"
	"github.com/rfcmcp/rfc-mcp/internal/tools"
	"github.com/rfcmcp/rfc-mcp/rfc"
	"github.com/rfcmcp/rfc-mcp/rfc/ddic"
)

type fetchIn struct {
	ID        string   `json:"result_id" required:"true"`
	Parameter string   `json:"parameter" required:"true"`
	Offset    int      `json:"offset" doc:"next_offset of the page before"`
	Limit     int      `json:"limit"`
	Columns   []string `json:"columns"`
	SaveAs    string   `json:"save_as" doc:"As in read_table"`
}

type fetchOut struct {
	*sheets.Receipt
	held.Page
}

var fetchResult = tools.Tool[fetchIn, fetchOut]{
	Name: "fetch_result",
	Doc:  "Page through a result that was too large to return. SAP is not called again.",
	Risk: tools.Reads,
	Run: func(ctx context.Context, env tools.Env, in fetchIn) (*fetchOut, error) {
		query := held.Query{Path: in.Parameter, Columns: in.Columns, Offset: in.Offset, Limit: in.Limit}
		if in.SaveAs != "" {
			return saveHeldResult(ctx, env, in, query)
		}
		page, err := env.Host.Answers(ctx, env.System).Fetch(ctx, in.ID, query)
		if err != nil {
			return nil, err
		}
		return &fetchOut{Page: *page}, nil
	},
}

func saveHeldResult(ctx context.Context, env tools.Env, in fetchIn, query held.Query) (*fetchOut, error) {
	rows, err := env.Host.Answers(ctx, env.System).FetchRows(ctx, in.ID, query)
	if err != nil {
		return nil, err
	}
	// A held result may be the only record of a write, so it is saved even if SAP is down.
	layout, err := env.System.Dictionary.Type(ctx, rows.Type)
	if err != nil {
		layout = &ddic.Type{}
	}
	table := sheets.Table{Title: rfc.Name(in.Parameter), Rows: rows.Rows}
	for _, field := range rows.Columns {
		column := sheets.Column{Field: field}
		if described := layout.Field(field.Name); described != nil {
			column.Label = described.Text
		}
		column.Name = cmp.Or(field.Name, "VALUE") // A table of scalars has one column without a name.
		table.Columns = append(table.Columns, column)
	}
	saved, err := env.Host.Sheets(ctx).Save(ctx, in.SaveAs, table)
	if err != nil {
		return nil, err
	}
	page := held.Page{Columns: rfc.FieldNames(rows.Columns), Rows: saved.Sample, Total: saved.RowCount, Hints: slices.Concat(rows.Hints, saved.Hints)}
	return &fetchOut{Receipt: &saved.Receipt, Page: page}, nil
}
