package table

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rfcmcp/rfc-mcp/rfc"
	"github.com/rfcmcp/rfc-mcp/rfc/readtable/filter"
)

// keyColumns are the columns of a table's primary key, without the client.
type keyColumns []*column

// key has the values of a row's key columns. As the end of a range, nil means no end.
type key []string

// of returns the key of a record.
func (keys keyColumns) of(rec record) key {
	k := make(key, len(keys))
	for i, c := range keys {
		k[i] = rec[c.index].String
	}
	return k
}

// identify returns the key of a record as one string. It reports false if a cell of
// the key was not delivered whole.
func (keys keyColumns) identify(rec record) (string, bool) {
	if len(keys) == 1 {
		return rec[keys[0].index].String, rec[keys[0].index].Valid
	}
	// No text holds this byte, and columns of bytes have a fixed length.
	const separator = 0xFF
	var id strings.Builder
	for _, c := range keys {
		if !rec[c.index].Valid {
			return "", false
		}
		id.WriteString(rec[c.index].String)
		id.WriteByte(separator)
	}
	return id.String(), true
}

// canFilterBy reports whether a filter can carry a key unchanged. It cannot if a value
// is too long or has control characters, and SAP would turn the blanks in a date,
// a time or a NUMC into zeros.
func (keys keyColumns) canFilterBy(k key) bool {
	for i, c := range keys {
		takesOnlyDigits := c.Kind == rfc.KindNumc || c.Kind == rfc.KindDate || c.Kind == rfc.KindTime
		if takesOnlyDigits && (len(k[i]) != c.Length || !rfc.AllDigits(k[i])) {
			return false
		}
	}
	return keys != nil && keys.after(k).Err() == nil
}

// firstUsable returns the first key in records that a filter can carry, or nil.
func (keys keyColumns) firstUsable(records []record) key {
	for _, rec := range records {
		if k := keys.of(rec); keys.canFilterBy(k) {
			return k
		}
	}
	return nil
}

// resumablePrefix drops records from the end until a read can go on after the last one.
func (keys keyColumns) resumablePrefix(records []record) []record {
	for i, rec := range slices.Backward(records) {
		if keys.canFilterBy(keys.of(rec)) {
			return records[:i+1]
		}
	}
	return nil
}

// after keeps the rows whose key is greater than k.
func (keys keyColumns) after(k key) filter.Filter { return keys.rangeFilter(k, ">", ">") }

// upTo keeps the rows whose key is k or less.
func (keys keyColumns) upTo(k key) filter.Filter { return keys.rangeFilter(k, "<", "<=") }

// rangeFilter compares a key column by column, because ABAP SQL has no tuples. It
// writes (A, B) > (1, 2) as A >= 1 AND (A > 1 OR B > 2). The plain range on the first
// column lets the database use its index.
func (keys keyColumns) rangeFilter(k key, strictOp, lastOp string) filter.Filter {
	if len(k) == 0 {
		return filter.Filter{}
	}
	name, value := keys[0].Name, literalOf(&keys[0].Field, k[0])
	if len(k) == 1 {
		return filter.Compare(name, lastOp, value)
	}
	rest := keys[1:].rangeFilter(k[1:], strictOp, lastOp)
	return filter.And(filter.Compare(name, strictOp+"=", value), filter.Or(filter.Compare(name, strictOp, value), rest))
}

// compare orders two records by their keys.
func (keys keyColumns) compare(a, b record) int {
	for _, c := range keys {
		if order := c.compare(a[c.index].String, b[c.index].String); order != 0 {
			return order
		}
	}
	return 0
}

func (keys keyColumns) compareWithKey(rec record, k key) int {
	for i, c := range keys {
		if order := c.compare(rec[c.index].String, k[i]); order != 0 {
			return order
		}
	}
	return 0
}

// mayBeSorted reports whether some database could give the records in this order.
func (keys keyColumns) mayBeSorted(records []record) bool {
	for i := 1; i < len(records); i++ {
		c, before, value := keys.firstDifference(records[i-1], records[i])
		if c != nil && c.compare(before, value) > 0 && c.isOrderedAlike(before, value) {
			return false
		}
	}
	return true
}

// firstDifference returns the first column in which two keys differ, or nil, and its two values.
func (keys keyColumns) firstDifference(a, b record) (c *column, inA, inB string) {
	for _, c := range keys {
		if a[c.index].String != b[c.index].String {
			return c, a[c.index].String, b[c.index].String
		}
	}
	return nil, "", ""
}

// isOrderedAlike reports whether all databases agree on the order of two values.
// For texts they do if the first difference is between two digits or two capitals.
func (c *column) isOrderedAlike(a, b string) bool {
	if c.isExactNumber() || c.Kind == rfc.KindRaw {
		return true
	}
	for i := range min(len(a), len(b)) {
		if low, high := min(a[i], b[i]), max(a[i], b[i]); low != high {
			return (low >= '0' && high <= '9') || (low >= 'A' && high <= 'Z')
		}
	}
	return false
}

// compare orders two values of the column as ABAP does.
func (c *column) compare(a, b string) int {
	switch {
	case c.isExactNumber():
		return compareNumbers(a, b)
	case c.Kind == rfc.KindRaw:
		return strings.Compare(a, b)
	default:
		return compareText(a, b)
	}
}

// compareNumbers orders two numbers that have the same count of decimals and no
// leading zeros. The longer one is then further from zero.
func compareNumbers(a, b string) int {
	aIsNegative, bIsNegative := strings.HasPrefix(a, "-"), strings.HasPrefix(b, "-")
	byMagnitude := cmp.Or(cmp.Compare(len(a), len(b)), strings.Compare(a, b))
	switch {
	case aIsNegative && bIsNegative:
		return -byMagnitude
	case aIsNegative:
		return -1
	case bIsNegative:
		return 1
	default:
		return byMagnitude
	}
}

// compareText orders by UTF-16 units, as ABAP does. That is the order of the UTF-8
// bytes, with one exception: a character beyond U+FFFF is a surrogate pair in UTF-16,
// and so comes before the characters from U+E000 to U+FFFF.
func compareText(a, b string) int {
	// These are the first bytes of U+E000 and of U+10000 in UTF-8.
	const startOfE000, startOfPairs = 0xEE, 0xF0
	for i := range min(len(a), len(b)) {
		if a[i] == b[i] {
			continue
		}
		onlyOneIsAPair := (a[i] >= startOfPairs) != (b[i] >= startOfPairs)
		if onlyOneIsAPair && min(a[i], b[i]) >= startOfE000 {
			return cmp.Compare(b[i], a[i])
		}
		return cmp.Compare(a[i], b[i])
	}
	return cmp.Compare(len(a), len(b))
}
