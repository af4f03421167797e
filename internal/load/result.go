package load

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/rfcmcp/rfc-mcp/internal/load/sheet"
	"github.com/rfcmcp/rfc-mcp/internal/load/spelling"
	"github.com/rfcmcp/rfc-mcp/rfc"
)

const workbookExtension, csvExtension = ".xlsx", ".csv"

func isCSV(name string) bool { return strings.EqualFold(filepath.Ext(name), csvExtension) }

// resultSuffix ends the name of an earlier result file, so that the next does not get two.
var resultSuffix = regexp.MustCompile(`-result(-\d+)?$`)

func (j *job) resultName() string {
	if j.Out != "" {
		return j.Out
	}
	const longestStem = 120
	dir, name := filepath.Split(j.File)
	stem := resultSuffix.ReplaceAllString(strings.TrimSuffix(name, filepath.Ext(name)), "")
	stem = dir + strings.ToValidUTF8(stem[:min(len(stem), longestStem)], "") + "-result"
	if j.table.Separator == 0 {
		return stem + workbookExtension
	}
	return stem + csvExtension
}

func (j *job) writeResult() error {
	if len(j.documents) == 0 && j.Out == "" {
		return nil
	}
	name := j.resultName()
	w := &resultWriter{job: j, isCSV: isCSV(name)}
	name, err := j.Create.UnderFreeName(name, w.write)
	if err == nil {
		j.update(func(r *Report) { r.Out = name })
	}
	return err
}

// resultWriter writes the input with the outcome of each row, in the same rows and columns.
type resultWriter struct {
	*job
	isCSV bool
	// places has the column of each of resultHeadings.
	places map[string]int
	widths []float64
}

func (w *resultWriter) write(out io.Writer) error {
	w.placeColumns()
	var file sheet.Writer
	var err error
	if w.isCSV {
		file, err = sheet.NewCSVWriter(out, cmp.Or(w.table.Separator, ','), len(w.widths))
	} else {
		file, err = sheet.NewWorkbookWriter(out, w.table.Headings.Number, w.widths)
	}
	if err != nil {
		return err
	}
	return errors.Join(w.writeRows(file), file.Close())
}

// placeColumns reuses the columns of an earlier result, and adds those that are missing.
func (w *resultWriter) placeColumns() {
	w.places, w.widths = map[string]int{}, nil
	for _, row := range append(slices.Clip(w.table.Title), w.table.Headings) {
		for cell := range row.Cells() {
			for len(w.widths) <= cell.Column {
				w.widths = append(w.widths, sheet.Width(w.table.headings[len(w.widths)]))
			}
		}
	}
	for column, heading := range w.table.headings {
		if slices.Contains(resultHeadings, heading) {
			w.places[heading] = column
		}
	}
	for _, heading := range resultHeadings {
		if _, exists := w.places[heading]; !exists {
			w.places[heading], w.widths = len(w.widths), append(w.widths, sheet.Width(heading))
		}
	}
	const messageWidth = 80
	w.widths[w.places[headingMessage]] = messageWidth
}

func (w *resultWriter) writeRows(file sheet.Writer) error {
	for _, row := range w.table.Title {
		if err := file.Write(row.Number, slices.Collect(row.Cells())); err != nil {
			return err
		}
	}
	headings := map[string]string{}
	for heading := range w.places {
		headings[heading] = heading
	}
	if err := file.Write(w.table.Headings.Number, w.cells(w.table.Headings, headings)); err != nil {
		return err
	}
	documentOf := make([]*document, len(w.table.Rows))
	for _, d := range w.documents {
		for _, i := range d.rows {
			documentOf[i] = d
		}
	}
	for i, row := range w.table.Rows {
		if err := file.Write(row.Number, w.cells(row, w.outcomeCells(documentOf[i], row))); err != nil {
			return err
		}
	}
	return nil
}

// outcomeCells returns the texts that a row gets, by their headings. d may be nil.
func (w *resultWriter) outcomeCells(d *document, row sheet.Row) map[string]string {
	if d == nil {
		return nil
	}
	var messages []string
	// The problems are sorted by row, and a document may have thousands.
	first, _ := slices.BinarySearchFunc(d.problems, row.Number, func(p Problem, number int) int { return p.Row - number })
	for _, p := range d.problems[first:] {
		if p.Row != row.Number {
			break
		}
		messages = append(messages, strings.TrimPrefix(p.Column+": ", ": ")+p.Message)
	}
	if messages == nil && len(d.problems) > 0 {
		messages = []string{fmt.Sprintf("See row %d.", d.problems[0].Row)}
	}
	key := cmp.Or(w.receiptFor(d), row.Cell(w.table.key).Text)
	const longestCell = 8000
	message := clip(cmp.Or(strings.Join(messages, " | "), d.message), longestCell)
	return map[string]string{headingStatus: string(d.status), headingDocument: d.number, headingMessage: message, headingKey: key}
}

// cells returns the cells of a row, with these texts in the columns of the result.
func (w *resultWriter) cells(row sheet.Row, added map[string]string) (cells []sheet.Cell) {
	for cell := range row.Cells() {
		if _, isResult := w.places[w.table.headings[cell.Column]]; isResult {
			continue
		}
		if c := w.table.columnAt(row, cell.Column); c != nil && row != w.table.Headings {
			cell = w.keepMeaning(c, cell)
		}
		cells = append(cells, cell)
	}
	for heading, column := range w.places {
		if text := added[heading]; text != "" {
			cells = append(cells, sheet.Cell{Column: column, Text: text})
		}
	}
	slices.SortFunc(cells, func(a, b sheet.Cell) int { return a.Column - b.Column })
	return cells
}

// keepMeaning returns a cell that loads from the result file as the original did from the
// input. Above all, a cell that was refused must not come back as a sound one.
func (w *resultWriter) keepMeaning(c *column, cell sheet.Cell) sheet.Cell {
	if !w.isCSV && len(cell.Text) > sheet.MaxCellLength && rfc.Units(cell.Text) > sheet.MaxCellLength {
		return sheet.Cell{Column: cell.Column, Text: fixMark + cell.Text} // The workbook will cut it.
	}
	// Numbers that become text may change what the other texts show about the decimal mark.
	numbersBecomeText := w.isCSV && w.table.Separator == 0 && c.isNumeric()
	if cell.Kind == sheet.Text && !cell.Merged && !numbersBecomeText {
		return cell
	}
	text, err := c.read(cell, &w.table.marks)
	switch {
	case err != nil && !strings.HasPrefix(cell.Text, fixMark):
		return sheet.Cell{Column: cell.Column, Text: fixMark + cell.Text}
	case text != "" && numbersBecomeText:
		cell.Text = spelling.Unambiguous(text)
	}
	return cell
}
