package sheets

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/rfcmcp/rfc-mcp/internal/sheets/exact"
	"github.com/rfcmcp/rfc-mcp/rfc"
)

const (
	// textFormat keeps a cell text even after somebody edits it. builtInTextFormat is its number.
	textFormat        = "@"
	builtInTextFormat = 49
	// maxDigits is how many digits of a number Excel keeps.
	maxDigits = 15
	// maxDecimals is the most decimals that LibreOffice shows.
	maxDecimals = 20
)

// typedCell is a number with its format or, if format is empty, a text.
type typedCell struct {
	number       float64
	format, text string
	// isLongNumber marks a number that is text because Excel would round it.
	isLongNumber bool
}

// typeCell makes a value a number, a date or a time wherever Excel holds it exactly.
func typeCell(c *Column, value string) typedCell {
	text := c.Display(value)
	switch c.Kind {
	case rfc.KindDate:
		return dateCell(text)
	case rfc.KindTime:
		return timeCell(text)
	case rfc.KindPacked, rfc.KindDecFloat16, rfc.KindDecFloat34, rfc.KindFloat, rfc.KindInt1, rfc.KindInt2, rfc.KindInt4, rfc.KindInt8:
		if !c.Key {
			return numberCell(text)
		}
	}
	return typedCell{text: text}
}

// numberCell shows a number with the decimals that it has. They can differ within
// one column, because each currency has its own.
func numberCell(text string) typedCell {
	whole, fraction, _ := strings.Cut(strings.TrimPrefix(text, "-"), ".")
	digits := strings.TrimLeft(whole+strings.TrimRight(fraction, "0"), "0")
	number, err := strconv.ParseFloat(text, 64)
	// LibreOffice shows 9999999999999.99, which SAP uses for "no limit", as 10000000000000.00.
	isRounded := len(digits) > maxDigits || (len(digits) == maxDigits && strings.HasPrefix(digits, strings.Repeat("9", maxDigits-1)))
	if err != nil || !rfc.AllDigits(whole+fraction) || isRounded || len(fraction) > maxDecimals {
		return typedCell{text: text, isLongNumber: true}
	}
	format := "0"
	if fraction != "" {
		format += "." + strings.Repeat("0", len(fraction))
	}
	return typedCell{number: number, format: format}
}

// dateCell counts days as Excel does. A date before March 1900 stays text, because Excel
// has none before that year, and takes it for a leap year.
func dateCell(text string) typedCell {
	const daysUntil1970, secondsPerDay = 25569, 24 * 60 * 60
	date, err := time.Parse(time.DateOnly, text)
	if err != nil || text < "1900-03-01" {
		return typedCell{text: text}
	}
	return typedCell{number: float64(date.Unix()/secondsPerDay + daysUntil1970), format: "yyyy-mm-dd"}
}

// timeCell makes a time a fraction of a day. SAP's 24:00:00 stays text, because Excel would show 00:00:00.
func timeCell(text string) typedCell {
	clock, err := time.Parse(time.TimeOnly, text)
	if err != nil {
		return typedCell{text: text}
	}
	return typedCell{number: exact.Days(int64(clock.Sub(clock.Truncate(24 * time.Hour)).Seconds())), format: "hh:mm:ss"}
}

// spellOutControls writes the characters that XML cannot carry as \u0000, as CSV does.
func spellOutControls(text string) string {
	if !strings.ContainsFunc(text, isNotInXML) {
		return text
	}
	var b strings.Builder
	for _, c := range text {
		if isNotInXML(c) {
			fmt.Fprintf(&b, `\u%04x`, c)
		} else {
			b.WriteRune(c)
		}
	}
	return b.String()
}

func isNotInXML(c rune) bool {
	isControl := c < ' ' && c != '\t' && c != '\n' && c != '\r'
	return isControl || c == 0xFFFE || c == 0xFFFF
}
