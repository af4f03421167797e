// Package exact prepares the values that excelize would change while it writes them
// into a workbook. Exports and the results of loads both use it.
package exact

import (
	"math"
	"regexp"
	"strings"

	"github.com/xuri/excelize/v2"
)

// badlyEscaped matches the texts that look like a workbook's own escapes, and that excelize
// does not protect. It drops one that names half a surrogate pair, such as _xD83D_. Of two
// that share an underscore it protects only the first.
var badlyEscaped = regexp.MustCompile(`_x[Dd][89A-Fa-f][0-9A-Fa-f]{2}_|(_x[0-9A-Fa-f]{4}){2}_`)

// Text returns the value of a cell that shows text.
func Text(text string) any {
	if !strings.Contains(text, "_x") || !badlyEscaped.MatchString(text) {
		return text
	}
	// An escape cannot reach from one run of a text into the next.
	var runs []excelize.RichTextRun
	for part := range strings.SplitAfterSeq(text, "_") {
		runs = append(runs, excelize.RichTextRun{Text: part})
	}
	return runs
}

// Days returns the value of a cell that shows a time, or a date with a time. excelize cuts
// a number after 15 digits, and LibreOffice then shows the second before. So this rounds up.
func Days(seconds int64) float64 {
	const secondsPerDay, digits = 24 * 60 * 60, 15
	days := float64(seconds) / secondsPerDay
	if seconds <= 0 || seconds%secondsPerDay == 0 {
		return days
	}
	scale := math.Pow10(digits - 1 - int(math.Floor(math.Log10(days))))
	return math.Ceil(days*scale) / scale
}
