package sheet

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/rfcmcp/rfc-mcp/rfc/fault"
)

func readCSV(data []byte, isHeading func(string) bool) (*Sheet, error) {
	// Excel saves UTF-8 and UTF-16 with a byte order mark, and Windows-1252 without.
	unmarked := encoding.Nop
	if !utf8.Valid(data) {
		unmarked = charmap.Windows1252
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(unmarked.NewDecoder()), data)
	if err != nil || bytes.IndexByte(text, 0) >= 0 {
		return nil, unreadable("is neither a workbook nor text")
	}
	if bytes.IndexByte(text, '\n') < 0 {
		text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n")) // Excel's "CSV (Macintosh)"
	}
	separator := findSeparator(text, isHeading)
	var rows collector
	if err := readRecords(text, separator, &rows, func() bool { return false }); err != nil {
		return nil, err
	}
	s, err := rows.sheet(isHeading)
	if err == nil {
		s.Separator = separator
	}
	return s, err
}

// findSeparator returns the separator under which the most headings are known. If none
// is known, or the top rows are past a limit, it returns the one that is most frequent there.
func findSeparator(text []byte, isHeading func(string) bool) rune {
	best, mostKnown := mostFrequentSeparator(text), 0
	// Under a wrong separator the whole row is one cell, which starts like a heading.
	isOneHeading := func(cell string) bool { return len(cell) < MaxColumns && isHeading(cell) }
	for _, separator := range separators {
		var top collector
		_ = readRecords(text, separator, &top, top.hasSeenTop) // The wrong separators may well fail.
		if _, known := top.findHeadings(isOneHeading); known > mostKnown {
			best, mostKnown = separator, known
		}
	}
	return best
}

const separators = ",;\t"

func mostFrequentSeparator(text []byte) rune {
	const lengthOfTop = 1 << 16
	top := text[:min(len(text), lengthOfTop)]
	return slices.MaxFunc([]rune(separators), func(a, b rune) int {
		return bytes.Count(top, []byte{byte(a)}) - bytes.Count(top, []byte{byte(b)})
	})
}

func readRecords(text []byte, separator rune, into *collector, isEnough func() bool) error {
	// encoding/csv keeps about 40 bytes for each field of a line, even an empty one.
	const mostSeparators = 1 << 16
	for line := range bytes.Lines(text) {
		if len(line) > mostSeparators && bytes.Count(line, []byte{byte(separator)}) > mostSeparators {
			return tooLarge("has more than %d columns", MaxColumns)
		}
	}
	reader := csv.NewReader(bytes.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.ReuseRecord = separator, -1, true
	// A line end within a cell starts a line of the file, but no row of the sheet.
	linesInCells := 0
	var cells []Cell
	for !isEnough() {
		record, err := reader.Read()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return fault.New(fault.InvalidArgument, "the file is not valid CSV: %v", err).
				WithHint(`A cell that has a " must stand in quotes, with that " doubled. A spreadsheet saves it so.`)
		}
		line, _ := reader.FieldPos(0)
		number := line - linesInCells
		cells = cells[:0]
		for column, field := range record {
			linesInCells += strings.Count(field, "\n")
			if field = strings.TrimSpace(field); field != "" {
				cells = append(cells, Cell{Column: column, Text: unprotect(field)})
			}
		}
		if err := into.add(number, false, cells); err != nil {
			return err
		}
	}
	return nil
}

// A spreadsheet runs a text that starts like a formula. It may also split a cell at
// any separator, and drop blanks and quotes. An apostrophe prevents the formula.
// Unlike an export, a result file must load again with the very same values, so
// these two patterns are each other's inverse.
const formulaStart = `([\p{Zs}\x{FEFF}"']*[=+\-@＝＋－＠])`

var (
	unprotectedFormula = regexp.MustCompile(`(^|[,;\t\r\n])` + formulaStart)
	protectedFormula   = regexp.MustCompile(`(^|[,;\t\r\n])'` + formulaStart)
	negativeNumber     = regexp.MustCompile(`^-\d[\d.,]*$`)
)

func protect(text string) string {
	if !strings.ContainsAny(text, "=+-@＝＋－＠") || negativeNumber.MatchString(text) {
		return text
	}
	return unprotectedFormula.ReplaceAllString(text, "$1'$2")
}

func unprotect(text string) string {
	if !strings.Contains(text, "'") {
		return text
	}
	return protectedFormula.ReplaceAllString(text, "$1$2")
}

// csvWriter writes UTF-8 with the byte order mark by which Excel knows it.
type csvWriter struct {
	out     *csv.Writer
	columns int
	rows    int
}

// NewCSVWriter returns a writer of rows that have so many columns.
func NewCSVWriter(out io.Writer, separator rune, columns int) (Writer, error) {
	w := &csvWriter{out: csv.NewWriter(out), columns: columns}
	w.out.Comma = separator
	_, err := io.WriteString(out, "\uFEFF")
	return w, err
}

func (w *csvWriter) Write(number int, cells []Cell) error {
	// Empty rows keep the numbers of the rows that follow.
	for w.rows++; w.rows < number; w.rows++ {
		if err := w.out.Write(nil); err != nil {
			return err
		}
	}
	record := make([]string, w.columns)
	for _, c := range cells {
		record[c.Column] = protect(c.Text)
	}
	return w.out.Write(record)
}

func (w *csvWriter) Close() error {
	w.out.Flush()
	return w.out.Error()
}
