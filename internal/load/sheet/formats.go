package sheet

import (
	"encoding/xml"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/rfcmcp/rfc-mcp/rfc"
)

// format is what a number format says about the meaning of a number.
type format struct {
	// kind is Number, Percent or Date.
	kind Kind
	// digits is the width of a format such as 0000000000.
	digits int
}

func (w *workbook) readFormats(part string) error {
	custom := map[string]format{}
	// The styles of cells stand between those of two other lists, with the same tag.
	list := ""
	return w.scanElements(part, func(e xml.StartElement) {
		id := attribute(e, "numFmtId")
		switch name := e.Name.Local; {
		case name == "cellXfs" || name == "cellStyleXfs" || name == "dxfs":
			list = name
		case name == "numFmt" && list == "":
			custom[id] = parseFormat(attribute(e, "formatCode"))
		case name == "xf" && list == "cellXfs":
			f, isCustom := custom[id]
			if !isCustom {
				f = builtInFormat(id)
			}
			w.formats = append(w.formats, f)
		}
	})
}

func (w *workbook) formatOf(style string) format {
	if i, _ := strconv.Atoi(style); i >= 0 && i < len(w.formats) {
		return w.formats[i]
	}
	return format{kind: Number}
}

// builtInFormat follows ECMA-376, part 1, section 18.8.30.
func builtInFormat(id string) format {
	n, _ := strconv.Atoi(id)
	between := func(first, last int) bool { return n >= first && n <= last }
	switch {
	case between(9, 10), between(67, 68):
		return format{kind: Percent}
	case between(14, 22), between(27, 36), between(45, 47), between(50, 58), between(71, 81):
		return format{kind: Date}
	default:
		return format{kind: Number}
	}
}

// decoration is the part of a format that is only shown: texts, colours, locales and padding.
var decoration = regexp.MustCompile(`(?i)"[^"]*"|\[[^\]]*\]|[\\_*].|General|E[+-]`)

// elapsedTime matches a format such as [h], which shows a number of days as hours.
var elapsedTime = regexp.MustCompile(`(?i)^\[(h+|m+|s+)\]`)

func parseFormat(code string) format {
	positive, _, _ := strings.Cut(code, ";")
	switch bare := strings.ToLower(decoration.ReplaceAllString(positive, "")); {
	case strings.ContainsAny(bare, "ymdhs"), elapsedTime.MatchString(positive):
		return format{kind: Date}
	case strings.Contains(bare, "%"):
		return format{kind: Percent}
	case strings.Trim(positive, "0") == "":
		return format{kind: Number, digits: len(positive)}
	default:
		return format{kind: Number}
	}
}

// read returns the content of a cell that has this format and a stored number.
func (f format) read(stored string, from1904 bool) (Kind, string, error) {
	value, err := strconv.ParseFloat(strings.TrimSpace(stored), 64)
	if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
		return Text, "", fmt.Errorf("%.20q is not a number", stored)
	}
	if f.kind == Date {
		if date, ok := dateOf(value, from1904); ok {
			return Date, date, nil
		}
		return Text, "########", nil // Excel shows the same.
	}
	// Digits past the fifteenth are noise from binary fractions. Excel drops them too.
	value, _ = strconv.ParseFloat(strconv.FormatFloat(value, 'e', ExcelDigits-1, 64), 64)
	text := strconv.FormatFloat(value, 'f', -1, 64)
	if rfc.AllDigits(text) {
		text = rfc.PadZeros(text, f.digits)
	}
	return f.kind, text, nil
}

// ExcelDigits is how many digits of a number Excel keeps.
const ExcelDigits = 15

// epoch is day 0 for all dates from March 1900 on. Before that, Excel and
// LibreOffice count differently, because Excel has a 29 February 1900.
var epoch = time.Date(1899, time.December, 30, 0, 0, 0, 0, time.UTC)

const secondsPerDay = 24 * 60 * 60

func dateOf(serial float64, from1904 bool) (text string, ok bool) {
	const firstOfMarch1900, year10000, daysTo1904 = 61, 2_958_466, 1462
	isTime := serial >= 0 && serial < 1
	if from1904 && !isTime {
		serial += daysTo1904
	}
	if !isTime && (serial < firstOfMarch1900 || serial >= year10000) {
		return "", false
	}
	moment := time.Unix(epoch.Unix()+int64(math.Round(serial*secondsPerDay)), 0).UTC()
	if isTime {
		return moment.Format(time.TimeOnly), true
	}
	return strings.TrimSuffix(moment.Format(time.DateTime), " 00:00:00"), true
}
