package table

import (
	"context"
	"errors"
)

// The older reader cannot sort, so we sort a range of keys here, and a page may end inside
// it. The next page has the keys that the database holds greater than the last one. If the
// database orders keys otherwise, as EBCDIC does with letters and digits, some row that we
// put after the last one comes before it there, and would be in neither page.

// doubt says that a range has keys which not all databases order alike.
type doubt struct {
	// after is the key after which the range starts.
	after key
}

// areOrderedAlike reports whether all databases would give sorted records in this order.
func (keys keyColumns) areOrderedAlike(sorted []record) bool {
	for i := 1; i < len(sorted); i++ {
		if c, before, value := keys.firstDifference(sorted[i-1], sorted[i]); c != nil && !c.isOrderedAlike(before, value) {
			return false
		}
	}
	return true
}

// checkCursor asks the database for the keys of the last page again, if its order was in
// doubt. A key among them that we put after the cursor belongs to a row that would be lost.
func (r *Reader) checkCursor(ctx context.Context) error {
	if r.start.doubt == nil {
		return nil
	}
	onlyKeys := []group{{columns: r.keys, delimited: !fitInData(r.keys)}}
	p, err := r.fetchRange(ctx, onlyKeys, r.start.doubt.after, r.start.after, 2*rangeLimit(r.service.config.MaxPageRows))
	switch {
	case errors.Is(err, errNoKey):
		return errOtherOrder
	case p.more:
		return errKeptChanging
	default:
		return err
	}
}
