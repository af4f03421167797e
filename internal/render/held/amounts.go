package held

import (
	"regexp"
	"slices"
	"strings"

	"github.com/rfcmcp/rfc-mcp/rfc"
)

// AmountNotes are about the amounts of one parameter that are not plainly real ones.
type AmountNotes struct {
	Hints []string
	// Stored has the paths of the columns in which some amount is as stored, such as ITEMS.PRICE.
	Stored []string
}

// mayBeStored ends the heading of such a column, because a file is passed on without hints.
const mayBeStored = "_MAY_BE_AS_STORED"

var rowNumber = regexp.MustCompile(`\[\d+\]`)

func columnPath(q Query) string { return rowNumber.ReplaceAllString(rfc.Name(q.Path), "") }

func (r Result) amountNotes(q Query) AmountNotes {
	parameter, _, _ := strings.Cut(columnPath(q), ".")
	return r.Amounts[parameter]
}

// heading returns what a file calls a column of the table that a query names.
func (r Result) heading(q Query, column string) string {
	if slices.Contains(r.amountNotes(q).Stored, columnPath(q)+"."+column) {
		return column + mayBeStored
	}
	return column
}
