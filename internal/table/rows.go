package table

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"iter"
	"math"
	"slices"

	"github.com/rfcmcp/rfc-mcp/rfc/readtable"
	"github.com/rfcmcp/rfc-mcp/rfc/readtable/filter"
)

// Cell is one value, as text in the form of [rfc.Value]. An amount is the real
// amount in its currency, unless the column's name ends in [AsStored].
// Valid is false if SAP could not deliver the value whole.
type Cell = sql.NullString

// Row is one row of a table. It stays valid while later rows are read.
type Row struct {
	// Cells has one cell for each of [Reader.Columns].
	Cells []Cell

	record record
	keys   keyColumns
	doubt  *doubt
	// number counts the rows of a read from 1.
	number int
}

// All is the limit that lets [Reader.Rows] read every row.
const All = math.MaxInt

// Page reads one page of at most size rows, with as few requests as it can. The
// page may be shorter although there are more rows; the summary tells.
func (r *Reader) Page(ctx context.Context, size int) ([]Row, error) {
	if used := r.start.pageSize; used > 0 {
		size = min(size, used+used/4+1)
	}
	size = max(1, min(size, r.service.config.MaxPageRows))
	if err := r.checkCursor(ctx); err != nil {
		return nil, r.explain(err)
	}
	p, err := r.readPage(ctx, pageRequest{after: r.start.after, want: size, most: size})
	if err == nil {
		err = r.lookUpCurrencies(ctx, p.records)
	}
	if err != nil {
		return nil, r.explain(err)
	}
	return r.rowsOf(p), nil
}

// Rows yields at most limit rows in key order. An error ends them. While the
// caller works on one page, the next is read. With the limit [All], several may be.
//
// A table without a usable key cannot be paged. Its rows are read all at once, up
// to [Config.MaxPageRows], and the summary says if that left some out.
func (r *Reader) Rows(ctx context.Context, limit int) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		for p, err := range r.pages(ctx, limit) {
			if err == nil {
				err = r.lookUpCurrencies(ctx, p.records)
			}
			if err != nil {
				yield(Row{}, err)
				return
			}
			// A few rows are made at a time, so that a page is not in memory twice.
			const rowsAtATime = 100
			r.moreRows = p.more
			for records := range slices.Chunk(p.records, rowsAtATime) {
				for _, row := range r.rowsOf(page{records, p.keys, p.more, p.doubt}) {
					if !yield(row, nil) {
						return
					}
				}
			}
		}
	}
}

// pages yields the pages of [Reader.Rows].
func (r *Reader) pages(ctx context.Context, limit int) iter.Seq2[page, error] {
	return func(yield func(page, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		pages := make(chan page)
		var err error
		go func() {
			defer close(pages)
			err = r.sendPages(ctx, limit, pages)
		}()
		defer func() {
			cancel()
			for range pages { // Wait until the goroutine has ended.
			}
		}()
		for p := range pages {
			if !yield(p, nil) {
				return
			}
		}
		if err != nil {
			yield(page{}, r.explain(err))
		}
	}
}

// sendPages reads one page after another, each from the last key of the one before.
func (r *Reader) sendPages(ctx context.Context, limit int, pages chan<- page) error {
	if err := r.checkCursor(ctx); err != nil {
		return err
	}
	after, readsAll := r.start.after, limit == All
	for limit > 0 {
		most := min(limit, r.service.config.MaxPageRows)
		want := min(most, r.streamPageSize())
		// A range that has arrived whole is not cut. Only SAP knows which of its rows
		// come after a key in the middle, because its database may order text otherwise.
		p, err := r.readPage(ctx, pageRequest{after, want, limit})
		resumable := p.keys.resumablePrefix(p.records)
		// The key of a cursor may come from another kind of page, so only our own is trusted.
		keysFailed := errors.Is(err, errNoKey) && r.start.after == nil
		cannotGoOn := p.more && len(resumable) == 0 && want < most
		if keysFailed || cannotGoOn {
			// No key leads past this page, so read all the rest as one page.
			r.where = filter.And(r.where, r.keys.after(after))
			p, err = r.readPage(ctx, pageRequest{want: most, most: most})
			resumable = p.keys.resumablePrefix(p.records)
		}
		if err != nil {
			return err
		}
		if !p.more || len(p.records) == limit || len(resumable) == 0 {
			pages <- p
			break
		}
		p.records = resumable
		pages <- p
		after = p.keys.of(resumable[len(resumable)-1])
		limit -= len(resumable)
		r.sample.rowsPassed += len(resumable)
		if readsAll && r.canReadRanges() {
			return r.sendRanges(ctx, after, pages)
		}
	}
	return nil
}

// streamPageSize is the number of rows that [Reader.Rows] asks for at a time.
// Larger pages save round trips, and smaller pages save memory. The SDK holds
// about 1 KB for each line of DATA, however little of the line is used.
func (r *Reader) streamPageSize() int {
	const linesPerPage, fewestRows = 10_000, 1000
	linesPerRow := 1 + widthOf(r.columns)/readtable.Width
	return min(max(fewestRows, linesPerPage/linesPerRow), r.service.config.MaxPageRows)
}

// rowsOf picks the cells that the caller asked for, makes amounts real, and applies conversion exits.
func (r *Reader) rowsOf(p page) []Row {
	r.moreRows = p.more
	width := len(r.shown)
	rows := make([]Row, len(p.records))
	allCells := make([]Cell, len(rows)*width)
	for i, record := range p.records {
		r.rowsRead++
		cells := slices.Clip(allCells[i*width : (i+1)*width])
		for j, c := range r.shown {
			cell := record[c.index]
			if cell.Valid && c.amount != nil {
				cell = r.realAmount(c, record)
			}
			if !cell.Valid {
				c.firstNullRow = cmp.Or(c.firstNullRow, r.rowsRead)
				continue
			}
			cell.String = ShownValue(c.ddic, cell.String)
			cells[j] = cell
		}
		rows[i] = Row{Cells: cells, record: record, keys: p.keys, doubt: p.doubt, number: r.rowsRead}
	}
	return rows
}
