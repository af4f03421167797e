package table

import (
	"fmt"

	"github.com/rfcmcp/rfc-mcp/rfc"
	"github.com/rfcmcp/rfc-mcp/rfc/ddic"
)

// column is a column as one reader uses it.
type column struct {
	rfc.Field
	ddic *ddic.Field
	// index is the place of its cell in a record.
	index int
	// needed is false if the column is read only because it is a key.
	needed bool
	// needsETData is set once its place in DATA has proved too small.
	needsETData bool
	// amount is set for an amount that is made real, and currency too if that is in the same row.
	amount   *amount
	currency *column
	// firstNullRow is the number of the first row that has no valid cell here, or 0.
	firstNullRow int
}

func namesOf(columns []*column) []string {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = c.Name
	}
	return names
}

// typeOf turns a field of the dictionary into one that can parse and write values.
func typeOf(f *ddic.Field) rfc.Field {
	kind := ddic.KindOf(f.IntType)
	if kind.Nested() {
		kind = rfc.KindOther // No table reader delivers such a column.
	}
	t := rfc.Field{Name: f.Name, Kind: kind}
	switch kind {
	case rfc.KindChar, rfc.KindNumc, rfc.KindRaw:
		t.Length = f.Length
	case rfc.KindDate:
		t.Length = len("YYYYMMDD")
	case rfc.KindTime:
		t.Length = len("HHMMSS")
	case rfc.KindPacked:
		// A packed number always has room for an odd count of digits.
		t.Length, t.Decimals = f.Length|1, f.Decimals
	}
	return t
}

// width is the most characters that the column takes in a line of DATA.
func (c *column) width() int {
	if c.isExactNumber() {
		return c.ddic.Length + 1
	}
	return c.ddic.Length
}

func (c *column) isExactNumber() bool {
	switch c.Kind {
	case rfc.KindPacked, rfc.KindInt1, rfc.KindInt2, rfc.KindInt4, rfc.KindInt8:
		return true
	}
	return false
}

// isCutInData reports whether DATA cannot carry the column's values. It has only the
// first half of any bytes, it rounds floats, and it leaves strings out.
func (c *column) isCutInData() bool {
	switch c.Kind {
	case rfc.KindRaw, rfc.KindFloat, rfc.KindString, rfc.KindXString, rfc.KindOther:
		return true
	}
	return c.needsETData
}

// isTextOrBytes reports whether the column has values that no user's profile formats.
func (c *column) isTextOrBytes() bool {
	switch c.Kind {
	case rfc.KindChar, rfc.KindNumc, rfc.KindRaw, rfc.KindString, rfc.KindXString:
		return true
	}
	return false
}

// literalOf writes a value as a filter takes it.
func literalOf(f *rfc.Field, value string) string {
	if f.Kind == rfc.KindRaw {
		return fmt.Sprintf("%X", value)
	}
	return value
}
