package table

import (
	"cmp"
	"context"
	"slices"
	"sort"

	"github.com/rfcmcp/rfc-mcp/rfc/readtable/filter"
)

// rangePage reads a page from the older RFC_READ_TABLE, which returns rows in any order.
//
// An answer that stays below its row limit holds every row of its range of keys, so
// it can be sorted here. An answer that reaches the limit is only a sample. But the
// smallest keys of a sample give a narrower range that still holds a page, and that
// range is tried next. For a page of 100 rows, each round cuts the range to a twentieth.
func (r *Reader) rangePage(ctx context.Context, groups []group, req pageRequest) (page, error) {
	const rounds = 24
	limit := rangeLimit(req.want)

	// After the first page, the sample that was taken for it usually makes a search needless.
	if end := r.sample.guessRangeEnd(r.keys, req.after, 2*req.want); end != nil {
		p, err := r.fetchRange(ctx, groups, req.after, end, limit)
		if guessWasGood := !p.more && len(p.records) > 0; guessWasGood || err != nil {
			p.more = true
			p.truncate(req.most)
			return p, err
		}
	}

	// A row that takes several requests is searched for by its keys alone.
	search := groups
	if len(groups) > 1 {
		search = []group{{columns: r.keys}}
	}
	var upTo key
	for range rounds {
		p, err := r.fetchRange(ctx, search, req.after, upTo, limit)
		if err != nil {
			return page{}, err
		}
		if isSample := p.more; isSample {
			if upTo == nil {
				r.sample = newKeySample(p.records)
			}
			if upTo = r.keys.firstUsable(p.records[req.want:]); upTo == nil {
				return page{}, errNoKey
			}
			continue
		}

		p.more = upTo != nil
		p.truncate(req.most)
		if len(groups) > 1 && len(p.records) > 0 {
			if p, err = r.fetchOtherColumns(ctx, groups, req.after, p, limit); err != nil {
				return page{}, err
			}
		}
		if len(p.records) > 0 || !p.more {
			p.truncate(req.most)
			return p, nil
		}
		upTo = nil // The rows of the range have changed meanwhile. Start again.
	}
	return page{}, errKeptChanging
}

// rangeLimit is the most rows that are asked for to find a page of this size.
func rangeLimit(pageSize int) int { return max(2000, 3*pageSize) }

// fetchOtherColumns reads the whole rows of a page of which only the keys are known.
// If so many rows were inserted meanwhile that the range no longer fits one answer,
// it returns an empty page with more set.
func (r *Reader) fetchOtherColumns(ctx context.Context, groups []group, after key, found page, limit int) (page, error) {
	var upTo key
	if found.more {
		records := r.keys.resumablePrefix(found.records)
		if len(records) == 0 {
			return page{}, errNoKey
		}
		upTo = r.keys.of(records[len(records)-1])
	}
	p, err := r.fetchRange(ctx, groups, after, upTo, limit)
	if p.more {
		return page{more: true}, err
	}
	return page{records: p.records, more: found.more, doubt: cmp.Or(found.doubt, p.doubt)}, err
}

// fetchRange reads rows with keys in a range, and sorts them. A row outside the range
// shows that the database orders keys differently, so they cannot be used for paging.
func (r *Reader) fetchRange(ctx context.Context, groups []group, after, upTo key, limit int) (page, error) {
	p, err := r.fetch(ctx, groups, filter.And(r.keys.after(after), r.keys.upTo(upTo)), limit)
	if len(p.records) == 0 {
		return p, err
	}
	slices.SortFunc(p.records, r.keys.compare)
	startsTooLow := after != nil && r.keys.compareWithKey(p.records[0], after) <= 0
	endsTooHigh := upTo != nil && r.keys.compareWithKey(p.records[len(p.records)-1], upTo) > 0
	if startsTooLow || endsTooHigh {
		return page{}, errNoKey
	}
	if !r.keys.areOrderedAlike(p.records) {
		p.doubt = &doubt{after}
	}
	return p, nil
}

// keySample is a sorted sample of the rows that a read had left when it was taken.
// It shows how the keys are spread, so later pages need not search for their range.
type keySample struct {
	records []record
	// rowsPassed counts the rows that the read has delivered since then.
	rowsPassed int
}

// newKeySample copies a few thousand of the records, so that the others can be freed.
func newKeySample(sorted []record) (s keySample) {
	const enough = 2000
	for i := 0; i < len(sorted); i += max(1, len(sorted)/enough) {
		s.records = append(s.records, slices.Clone(sorted[i]))
	}
	return s
}

// guessRangeEnd returns the key that lies about so many rows past after, or nil if
// the sample does not tell. A wrong guess costs a round trip, and never a row.
func (s keySample) guessRangeEnd(keys keyColumns, after key, rows int) key {
	if s.rowsPassed == 0 || after == nil {
		return nil
	}
	passed := sort.Search(len(s.records), func(i int) bool { return keys.compareWithKey(s.records[i], after) > 0 })
	// The last sampled row never ends a range, so that a row is known to follow it.
	if passed >= len(s.records)-1 {
		return nil
	}
	ahead := s.records[passed : len(s.records)-1]
	// Each sampled row stands for rowsPassed/passed rows of the table.
	step := rows * passed / s.rowsPassed
	return keys.firstUsable(ahead[min(step, len(ahead)-1):])
}
