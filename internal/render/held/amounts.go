package held

import (
	"regexp"
	"slices"
	"strings"

	"github.com/rfcmcp/rfc-mcp/internal/call/amounts"
	"github.com/rfcmcp/rfc-mcp/rfc"
)

// mayBeStored ends the heading of a column in which some amounts are not real ones. A
// file is passed on without the hints of its answer.
const mayBeStored = "_MAY_BE_AS_STORED"

var rowNumber = regexp.MustCompile(`\[\d+\]`)

func columnPath(path string) string { return rowNumber.ReplaceAllString(rfc.Name(path), "") }

// amountHints explains the amounts that a query may show.
func (r Result) amountHints(q Query) []string {
	path := columnPath(q.Path) + "."
	return amounts.Explain(slices.DeleteFunc(slices.Clone(r.Doubts), func(d amounts.Doubt) bool {
		return !strings.HasPrefix(d.Column+".", path) && !strings.HasPrefix(path, d.Column+".")
	}))
}

// heading returns what a file calls a column of the table at a path.
func (r Result) heading(path, column string) string {
	isStored := func(d amounts.Doubt) bool { return d.Problem != "" && d.Column == columnPath(path)+"."+column }
	if slices.ContainsFunc(r.Doubts, isStored) {
		return column + mayBeStored
	}
	return column
}
