package load

import (
	"errors"
	"fmt"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/rfcmcp/rfc-mcp/internal/errtext"
	"github.com/rfcmcp/rfc-mcp/internal/load/sheet"
	"github.com/rfcmcp/rfc-mcp/internal/load/spelling"
)

// table is a sheet whose columns are known.
type table struct {
	*sheet.Sheet
	layout
	marks spelling.Marks
}

func newTable(s *sheet.Sheet, l layout) *table {
	t := &table{Sheet: s, layout: l}
	for _, row := range s.Rows {
		for cell := range row.Cells() {
			if c := l.fields[cell.Column]; c != nil && c.isNumeric() && cell.Kind == sheet.Text {
				t.marks.Observe(cell.Text)
			}
		}
	}
	return t
}

// document is the rows that are posted in one transaction. A load keeps all its
// documents in memory, so their values are read from the rows whenever they are needed.
type document struct {
	// ref is spelt as in the file. It is "" if the file has no REF.
	ref string
	// rows are indexes into the table's rows.
	rows []int
	// hash stands for the values. It is "" if they could not be read.
	hash string
	// likeness is what a document without REF is known by.
	likeness string
	outcome
}

// documents groups the rows, in the order in which each document first appears. A row
// without a usable REF may belong to any document, so it is a problem of the whole file.
func (t *table) documents() (documents []*document, problems []Problem) {
	byRef, usualTexts, hasSum := map[string]*document{}, t.usualTexts(), t.rowsWithSums()
	for i, row := range t.Rows {
		if !t.hasValues(row) {
			continue
		}
		if t.isRowOfTotals(row, usualTexts) {
			message := fmt.Sprintf("row %d looks like a row of totals; delete it, or if it is a document, give it a REF", row.Number)
			problems = append(problems, Problem{Row: row.Number, Message: message})
			continue
		}
		if hasSum[row.Number] {
			message := fmt.Sprintf("row %d looks like a row of totals, because it has the sum of other rows; "+
				"delete it, or if that is by chance, move it between those rows", row.Number)
			problems = append(problems, Problem{Row: row.Number, Message: message})
			continue
		}
		cell := row.Cell(t.ref)
		if err := t.checkRef(cell); err != nil {
			problems = append(problems, t.cellProblem(row, cell, err))
			continue
		}
		d := byRef[normalRef(cell.Text)]
		if d == nil {
			d = &document{ref: cell.Text, outcome: outcome{status: NotRun}}
			documents = append(documents, d)
		} else if d.ref != cell.Text {
			err := fmt.Errorf("counts as the same REF as %q in row %d; spell both alike, or make them differ", d.ref, t.firstRow(d))
			d.problems = append(d.problems, t.cellProblem(row, cell, err))
		}
		d.rows = append(d.rows, i)
		if t.ref >= 0 {
			byRef[normalRef(cell.Text)] = d
		}
	}
	return documents, problems
}

// hasValues is false for a row that has only notes, or only the columns of a result.
func (t *table) hasValues(row sheet.Row) bool {
	for cell := range row.Cells() {
		if t.fields[cell.Column] != nil {
			return true
		}
	}
	return false
}

func (t *table) firstRow(d *document) int { return t.Rows[d.rows[0]].Number }

func (t *table) checkRef(cell sheet.Cell) error {
	switch {
	case t.ref < 0:
		return nil
	case cell.Text == "":
		return errors.New("is blank; give each row its REF, or delete the column to make each row a document")
	case cell.Kind == sheet.Date:
		return errBecameDate
	case len(normalRef(cell.Text)) > maxRef:
		return fmt.Errorf("is longer than %d bytes", maxRef)
	default:
		return damageOf(cell)
	}
}

// normalRef drops what a spreadsheet or a typist may change: letter case, the
// spelling of a number, the encoding of accents, and the kind and number of blanks.
func normalRef(ref string) string {
	ref = asNumber(ref)
	return strings.ToUpper(strings.Join(strings.Fields(norm.NFC.String(ref)), " "))
}

// cellProblem words a problem of one cell. err is a phrase that follows its text.
func (t *table) cellProblem(row sheet.Row, cell sheet.Cell, err error) Problem {
	subject := sheet.Address(cell.Column, row.Number)
	if cell.Kind == sheet.NoValue {
		subject += ": the formula"
	} else if cell.Text != "" {
		subject += fmt.Sprintf(": %q", errtext.Clip(cell.Text))
	}
	return Problem{Row: row.Number, Column: t.headings[cell.Column], Message: subject + " " + err.Error()}
}
