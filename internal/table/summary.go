package table

import (
	"slices"
	"strings"

	"github.com/rfcmcp/rfc-mcp/rfc/ddic"
)

// Summary is what a caller needs to know about the rows that it has taken.
type Summary struct {
	// NextCursor is set if more rows follow, and a cursor can reach them.
	NextCursor string `json:"next_cursor,omitempty"`
	// More is set if more rows follow, and no cursor can reach them.
	More bool `json:"more,omitzero"`
	// Incomplete lists the columns in which some cell is not valid.
	Incomplete []string `json:"incomplete,omitempty"`
	// InternalAmounts lists the amounts that are given and compared as stored,
	// because their currency or its decimals are not known.
	InternalAmounts []string `json:"internal_amounts,omitempty"`
	// Adjusted lists the values in conditions that got leading zeros.
	Adjusted []ddic.Adjustment `json:"adjusted,omitempty"`
	Hints    []string          `json:"hints,omitempty"`
}

// Summary describes the rows up to and including last. If there were no rows,
// pass the zero Row.
func (r *Reader) Summary(last Row) Summary {
	s := Summary{InternalAmounts: r.storedAmounts, Adjusted: r.adjusted, Hints: slices.Clone(r.hints)}
	for _, c := range r.shown {
		if c.firstNullRow > 0 && c.firstNullRow <= last.number {
			s.Incomplete = appendOnce(s.Incomplete, c.Name)
		}
	}
	rowsFollow := last.number < r.rowsRead || r.moreRows
	if rowsFollow && last.number > 0 {
		s.NextCursor = r.CursorAfter(last, 0)
		s.More = s.NextCursor == ""
	}
	if s.More {
		s.Hints = append(s.Hints, "There are more rows, but they cannot be paged in a stable order: "+
			"the key repeats, or SAP's reader cannot carry it. "+narrowTheRead)
	}
	if s.Incomplete != nil {
		s.Hints = append(s.Hints, "null is a value that SAP's RFC_READ_TABLE cannot deliver whole, not an empty one.")
	}
	if s.InternalAmounts != nil {
		s.Hints = append(s.Hints, AsStoredHint)
	}
	if hashes := strings.Join(r.redacted.Hashes, ", "); hashes != "" {
		s.Hints = append(s.Hints, "Password hash fields are withheld from every result: "+hashes+".")
	}
	if accounts := strings.Join(r.redacted.Accounts, ", "); accounts != "" {
		s.Hints = append(s.Hints, "Bank account and card numbers are withheld ("+accounts+") unless the table list has the table's exact name.")
	}
	if last.number == 0 {
		s.Hints = append(s.Hints, r.noMatchHints...)
	}
	return s
}

func appendOnce(list []string, text string) []string {
	if slices.Contains(list, text) {
		return list
	}
	return append(list, text)
}
