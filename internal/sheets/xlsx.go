package sheets

import (
	"archive/zip"
	"cmp"
	"compress/flate"
	"database/sql"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/rfcmcp/rfc-mcp/internal/sheets/exact"
	"github.com/rfcmcp/rfc-mcp/rfc"
	"github.com/rfcmcp/rfc-mcp/rfc/fault"
)

// workbook writes one table as the only worksheet of an xlsx file.
type workbook struct {
	table  Table
	file   *excelize.File
	stream *excelize.StreamWriter
	// styles has the id of the style for each number format that is in use.
	styles map[string]int
	// cells and values hold the row that is being written. Each value is nil, or points to its cell.
	cells  []excelize.Cell
	values []any
	// row is the number of the last row that was written.
	row int
	// longNumbers and controlCharacters name the columns in which such a value was met.
	longNumbers, controlCharacters map[string]bool
}

// writeXLSX returns hints on the cells that a workbook could not hold as they were.
func writeXLSX(d *draft, t Table) (hints []string, err error) {
	// The library keeps the worksheet in a temporary file, and packs it at the end.
	file := excelize.NewFile(excelize.Options{TmpDir: d.dir})
	defer file.Close()
	w := &workbook{table: t, file: file, styles: map[string]int{}, longNumbers: map[string]bool{}, controlCharacters: map[string]bool{}}
	w.cells, w.values = make([]excelize.Cell, len(t.Columns)), make([]any, len(t.Columns))
	if err := w.start(); err != nil {
		return nil, err
	}
	for cells, err := range t.Rows {
		if err != nil {
			return nil, err
		}
		if err := cmp.Or(w.writeRow(cells), d.grow(sizeAsXML(cells))); err != nil {
			return nil, err
		}
	}
	if err := w.stream.Flush(); err != nil {
		return nil, err
	}
	// Left to itself, the library would hold the whole packed file in memory.
	file.SetZipWriter(func(io.Writer) excelize.ZipWriter { return quickZip(d) })
	return w.hints(), file.Write(io.Discard)
}

// quickZip packs less tightly than the default, which would take a third of the time of a save.
func quickZip(out io.Writer) *zip.Writer {
	const level = 2
	z := zip.NewWriter(out)
	z.RegisterCompressor(zip.Deflate, func(part io.Writer) (io.WriteCloser, error) { return flate.NewWriter(part, level) })
	return z
}

// sizeAsXML estimates what a row adds to the temporary file.
func sizeAsXML(cells []sql.NullString) (size int) {
	const markup = 60
	for _, cell := range cells {
		size += markup + len(cell.String)
	}
	return size
}

// notInSheetName matches what Excel refuses in the name of a worksheet, such as the / of a namespace.
var notInSheetName = regexp.MustCompile(`[^\pL\pN _.-]`)

// start writes the heading, which stays in view while the rows scroll.
func (w *workbook) start() (err error) {
	name := fmt.Sprintf("%.31s", notInSheetName.ReplaceAllString(cmp.Or(w.table.Title, "Data"), "_"))
	if err := w.file.SetSheetName("Sheet1", name); err != nil {
		return err
	}
	if w.stream, err = w.file.NewStreamWriter(name); err != nil {
		return err
	}
	bold, err := w.file.NewStyle(&excelize.Style{
		Font: &excelize.Font{Bold: true}, Alignment: &excelize.Alignment{WrapText: true, Vertical: "top"}, NumFmt: builtInTextFormat,
	})
	if err != nil {
		return err
	}
	headings := make([]any, len(w.table.Columns))
	for i, c := range w.table.Columns {
		heading := c.Name
		if c.Label != "" {
			heading = c.Label + " (" + c.Name + ")"
		}
		headings[i] = excelize.Cell{StyleID: bold, Value: heading}
		if err := w.stream.SetColWidth(i+1, i+1, widthOf(c)); err != nil {
			return err
		}
	}
	if err := w.stream.SetPanes(&excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"}); err != nil {
		return err
	}
	return w.append(headings)
}

// widthOf gives a column room for its values, because Excel shows #### for a number that does not fit.
func widthOf(c Column) float64 {
	const least, most, margin = 12, 40, 3
	length := c.Length
	if length == 0 {
		length = maxDigits + margin
	}
	return float64(min(max(length, len(c.Name), least-margin)+margin, most))
}

func (w *workbook) append(values []any) error {
	w.row++
	return w.stream.SetRow("A"+strconv.Itoa(w.row), values)
}

func (w *workbook) writeRow(cells []sql.NullString) error {
	for i, cell := range cells {
		c := &w.table.Columns[i]
		typed := typedCell{text: w.table.Null}
		if cell.Valid {
			typed = typeCell(c, cell.String)
		}
		if typed.format == "" && typed.text == "" {
			w.values[i] = nil
			continue
		}
		var err error
		if w.cells[i], err = w.toExcel(c, typed); err != nil {
			return err
		}
		w.values[i] = &w.cells[i]
	}
	return w.append(w.values)
}

// toExcel returns a cell as the library takes it.
func (w *workbook) toExcel(c *Column, cell typedCell) (excelize.Cell, error) {
	if cell.format != "" {
		style, err := w.style(cell.format)
		return excelize.Cell{StyleID: style, Value: cell.number}, err
	}
	if cell.isLongNumber {
		w.longNumbers[c.Name] = true
	}
	text := spellOutControls(cell.text)
	if text != cell.text {
		w.controlCharacters[c.Name] = true
	}
	// The library would cut a longer text without a word.
	if len(text) > excelize.TotalCellChars && rfc.Units(text) > excelize.TotalCellChars {
		return excelize.Cell{}, fault.New(fault.ResultTooLarge, "nothing was saved: %s in row %d has more than the %d characters that a cell of Excel holds",
			c.Name, w.row, excelize.TotalCellChars).WithHint("Save as .csv, or leave that column out.")
	}
	style, err := w.style(textFormat)
	return excelize.Cell{StyleID: style, Value: exact.Text(text)}, err
}

func (w *workbook) style(format string) (id int, err error) {
	id, exists := w.styles[format]
	if !exists {
		id, err = w.file.NewStyle(&excelize.Style{CustomNumFmt: new(format)})
		w.styles[format] = id
	}
	return id, err
}

func (w *workbook) hints() (hints []string) {
	add := func(affected map[string]bool, hint string) {
		var names []string
		for _, c := range w.table.Columns {
			if affected[c.Name] {
				names = append(names, c.Name)
			}
		}
		if names != nil {
			hints = append(hints, "In "+strings.Join(names, ", ")+", "+hint)
		}
	}
	add(w.longNumbers, "numbers that Excel would round are saved as text. Its SUM leaves text out.")
	add(w.controlCharacters, `control characters are spelt out, as in \u0000.`)
	return hints
}
