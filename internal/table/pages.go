package table

import (
	"context"
	"errors"
	"slices"

	"github.com/rfcmcp/rfc-mcp/rfc/fault"
	"github.com/rfcmcp/rfc-mcp/rfc/readtable"
	"github.com/rfcmcp/rfc-mcp/rfc/readtable/filter"
)

// pageRequest asks for the first rows after a key.
type pageRequest struct {
	after key
	// want is how many rows to aim for. most is how many the page may have, if
	// more than want arrive at no extra cost.
	want, most int
}

// page is rows in key order. If keys is nil, they are in no particular order.
type page struct {
	records []record
	keys    keyColumns
	// more is set if the table has rows after these.
	more bool
	// doubt is set if the database may order these keys otherwise.
	doubt *doubt
}

// readPage reads one page. If an attempt shows that DATA cannot carry some columns,
// it moves them to ET_DATA and tries again. Each retry moves a column or gives
// up the keys, so the loop ends.
func (r *Reader) readPage(ctx context.Context, req pageRequest) (page, error) {
	for {
		p, err := r.tryPage(ctx, req)
		if errors.Is(err, errNoKey) {
			if r.moveToETData(r.keys) {
				continue
			}
			if req.after == nil {
				r.keys = nil // A first page needs no key, although nothing can follow it then.
				continue
			}
		}
		if err != nil {
			return page{}, err
		}
		if !r.moveToETData(r.doubtfulColumns(p)) {
			return p, nil
		}
	}
}

// doubtfulColumns returns the columns for which ET_DATA may have better values than this page has.
func (r *Reader) doubtfulColumns(p page) (columns []*column) {
	if len(p.records) == 0 && !r.service.dataWorks.Load() {
		return r.columns
	}
	for _, c := range r.columns {
		// ET_DATA does not help with a number that has a conversion exit, which it would apply.
		canHelp := c.needed && c.isExactNumber() && c.ddic.Exit == ""
		isCut := func(rec record) bool { return !rec[c.index].Valid }
		if canHelp && slices.ContainsFunc(p.records, isCut) {
			columns = append(columns, c)
		}
	}
	return columns
}

// moveToETData makes later requests read these columns from ET_DATA, if the system
// has it. It reports whether that changes the requests.
func (r *Reader) moveToETData(columns []*column) bool {
	if !r.features.Delimits || len(columns) == 0 {
		return false
	}
	before, _ := r.planGroups()
	for _, c := range columns {
		c.needsETData = true
	}
	after, _ := r.planGroups()
	return !slices.EqualFunc(before, after, group.equal)
}

// tryPage makes one attempt at a page, in the way that the keys and the source allow.
func (r *Reader) tryPage(ctx context.Context, req pageRequest) (p page, err error) {
	groups, err := r.planGroups()
	if err != nil {
		return page{}, err
	}
	switch {
	case r.keys == nil:
		p, err = r.unorderedPage(ctx, groups, req.want)
	case r.features.Sorts:
		p, err = r.sortedPage(ctx, groups, req.after, req.want)
	default:
		p, err = r.rangePage(ctx, groups, req)
	}
	p.keys = r.keys
	return p, err
}

func (p *page) truncate(most int) {
	if len(p.records) > most {
		p.records, p.more = p.records[:most], true
	}
}

// unorderedPage reads a table that has no usable key.
func (r *Reader) unorderedPage(ctx context.Context, groups []group, want int) (page, error) {
	if len(groups) > 1 {
		return page{}, fault.New(fault.InvalidArgument, "these columns of %s are wider than the %d characters that RFC_READ_TABLE returns "+
			"(DATA_BUFFER_EXCEEDED), and it delivers no key by which to join several reads", r.Table, readtable.Width).
			WithHint("Name fewer columns in fields.")
	}
	p, err := r.fetch(ctx, groups, filter.Filter{}, want+1)
	p.truncate(want)
	return p, err
}

// sortedPage lets SAP sort. The answer for each group reaches at least as far as
// the last row that all groups have, so no row before that one is missed.
//
// It reads one row more than it returns. That row shows whether more rows follow, and
// that the page's last key does not repeat.
func (r *Reader) sortedPage(ctx context.Context, groups []group, after key, want int) (page, error) {
	const attempts = 4
	limit := want + 1
	for range attempts {
		p, err := r.fetch(ctx, groups, r.keys.after(after), limit)
		// So many rows were inserted between the requests that their answers share none.
		noCommonRow := len(p.records) == 0 && p.more && r.service.dataWorks.Load()
		if p.more && !r.keys.mayBeSorted(p.records) {
			return page{}, errNotSorted
		}
		if err != nil || !noCommonRow {
			p.truncate(want)
			return p, err
		}
		limit *= 2
	}
	return page{}, errKeptChanging
}
