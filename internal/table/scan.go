package table

import (
	"context"

	"github.com/rfcmcp/rfc-mcp/rfc/ddic"
	"github.com/rfcmcp/rfc-mcp/rfc/fault"
	"github.com/rfcmcp/rfc-mcp/rfc/readtable/filter"
)

// This file has what package query needs to run SQL by the same rules as read_table.

// Scan asks for the stored values of some columns.
type Scan struct {
	Table   string
	Columns []string
	Where   filter.Filter
	// Limit is the most rows to read, or [All].
	Limit int
	// OneSession is for a caller that runs several scans at once.
	OneSession bool
}

// Scanned says how a scan ended.
type Scanned struct {
	// More is set if the limit left rows out.
	More bool
	// Unsorted is set if the rows did not come in the order of their key.
	Unsorted bool
}

// Scan gives each row to take, in a slice that it reuses. Amounts are as stored. It fails
// unless it can deliver every row up to the limit, and every cell whole.
func (s *Service) Scan(ctx context.Context, q Scan, take func(stored []string) error) (Scanned, error) {
	r, err := s.Open(ctx, Query{Table: q.Table, Fields: q.Columns, ignoresCurrencies: true})
	if err != nil {
		return Scanned{}, err
	}
	r.where, r.oneSession = q.Where, q.OneSession
	var scanned Scanned
	rows := 0
	for p, err := range r.pages(ctx, q.Limit) {
		if err == nil {
			err = r.giveStored(p, take)
		}
		if err != nil {
			return Scanned{}, err
		}
		scanned, rows = Scanned{More: p.more, Unsorted: p.keys == nil}, rows+len(p.records)
	}
	if scanned.More && rows < q.Limit {
		return Scanned{}, r.explain(errNoKey)
	}
	return scanned, nil
}

func (r *Reader) giveStored(p page, take func(stored []string) error) error {
	stored := make([]string, len(r.shown))
	for _, record := range p.records {
		for i, c := range r.shown {
			cell := record[c.index]
			if !cell.Valid {
				return fault.New(fault.Conflict, "SAP's table reader cannot deliver a value of %s-%s whole, so the result would be wrong", r.Table, c.Name).
					WithHint("Leave %s out of the statement, or have ADT's data preview allowed for the SAP user.", c.Name)
			}
			stored[i] = cell.String
		}
		if err := take(stored); err != nil {
			return err
		}
	}
	return nil
}

// IsClient reports whether f is the column that SAP restricts to the logon client.
// T000 is the list of all clients, so its first column is an ordinary key.
func IsClient(layout *ddic.Type, f *ddic.Field) bool {
	return f.DataType == "CLNT" && f.Name == layout.Fields[0].Name && layout.Name != "T000"
}

// PreviewCell decodes a cell of ADT's data preview to the value that the column stores.
func PreviewCell(f *ddic.Field, text string) Cell {
	return (&column{Field: typeOf(f), ddic: f}).fromPreview(text)
}
