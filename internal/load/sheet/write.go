package sheet

import (
	"errors"
	"io"
	"strconv"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/rfcmcp/rfc-mcp/internal/sheets/exact"
)

// MaxCellLength is the most UTF-16 units in a cell of a workbook.
const MaxCellLength = excelize.TotalCellChars

// Writer writes the rows of a sheet in order. No cell that it writes is a formula, and [Read]
// gives each text back unchanged. But a workbook cuts a text after [MaxCellLength], and has
// U+FFFD in place of a control character that XML cannot hold.
type Writer interface {
	Write(number int, cells []Cell) error
	// Close completes the file.
	Close() error
}

// Styles are the cell styles of the workbooks that we write.
type Styles struct{ Heading, Text, Date, Time, Moment, Percent int }

// AddStyles adds them to a workbook.
func AddStyles(book *excelize.File) (s Styles, err error) {
	add := func(style excelize.Style) int {
		id, problem := book.NewStyle(&style)
		err = errors.Join(err, problem)
		return id
	}
	const textFormat, percentFormat = 49, 10
	s = Styles{
		Heading: add(excelize.Style{NumFmt: textFormat, Font: &excelize.Font{Bold: true}}),
		Text:    add(excelize.Style{NumFmt: textFormat}),
		Date:    add(excelize.Style{CustomNumFmt: new(`yyyy\-mm\-dd`)}),
		Time:    add(excelize.Style{CustomNumFmt: new("hh:mm:ss")}),
		Moment:  add(excelize.Style{CustomNumFmt: new(`yyyy\-mm\-dd\ hh:mm:ss`)}),
		Percent: add(excelize.Style{NumFmt: percentFormat}),
	}
	return s, err
}

// FrozenRows keeps so many rows in view while the others scroll.
func FrozenRows(count int) *excelize.Panes {
	return &excelize.Panes{Freeze: true, YSplit: count, TopLeftCell: Address(0, count+1), ActivePane: "bottomLeft"}
}

// Width is the width of a column that has this heading.
func Width(heading string) float64 {
	const narrowest, widest = 12, 60
	return min(max(1.3*float64(len(heading))+2, narrowest), widest)
}

type workbookWriter struct {
	out      io.Writer
	book     *excelize.File
	stream   *excelize.StreamWriter
	styles   Styles
	headings int
}

// NewWorkbookWriter returns a writer for a sheet whose headings will be in the row with
// this number. widths has the width of each column. The caller must close it.
func NewWorkbookWriter(out io.Writer, headingsRow int, widths []float64) (_ Writer, err error) {
	w := &workbookWriter{out: out, book: excelize.NewFile(), headings: headingsRow}
	if w.styles, err = AddStyles(w.book); err != nil {
		return nil, err
	}
	if w.stream, err = w.book.NewStreamWriter(w.book.GetSheetName(0)); err != nil {
		return nil, err
	}
	for column, width := range widths {
		err = errors.Join(err, w.stream.SetColWidth(column+1, column+1, width))
	}
	return w, errors.Join(err, w.stream.SetPanes(FrozenRows(headingsRow)))
}

func (w *workbookWriter) Write(number int, cells []Cell) error {
	var values []any
	for _, c := range cells {
		value := w.value(c)
		if number == w.headings {
			value.StyleID = w.styles.Heading
		}
		values = append(append(values, make([]any, c.Column-len(values))...), value)
	}
	return w.stream.SetRow(Address(0, number), values)
}

func (w *workbookWriter) value(c Cell) excelize.Cell {
	switch c.Kind {
	case Number, Percent:
		// A number with leading zeros keeps them as a text.
		if number, _ := strconv.ParseFloat(c.Text, 64); strconv.FormatFloat(number, 'f', -1, 64) == c.Text {
			return excelize.Cell{Value: number, StyleID: map[Kind]int{Percent: w.styles.Percent}[c.Kind]}
		}
	case Date:
		if clock, err := time.Parse(time.TimeOnly, c.Text); err == nil {
			midnight := time.Date(0, time.January, 1, 0, 0, 0, 0, time.UTC)
			return excelize.Cell{Value: exact.Days(clock.Unix() - midnight.Unix()), StyleID: w.styles.Time}
		}
		if day, err := time.Parse(time.DateOnly, c.Text); err == nil {
			return excelize.Cell{Value: serialOf(day), StyleID: w.styles.Date}
		}
		if moment, err := time.Parse(time.DateTime, c.Text); err == nil {
			return excelize.Cell{Value: serialOf(moment), StyleID: w.styles.Moment}
		}
	}
	return excelize.Cell{Value: exact.Text(c.Text), StyleID: w.styles.Text}
}

func serialOf(t time.Time) float64 { return exact.Days(t.Unix() - epoch.Unix()) }

func (w *workbookWriter) Close() error {
	err := w.stream.Flush()
	if err == nil {
		err = w.book.Write(w.out)
	}
	return errors.Join(err, w.book.Close())
}
