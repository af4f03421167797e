package sheet

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// tabReader reads the cells of one sheet of a workbook.
type tabReader struct {
	*workbook
	collector
	// onlyTop stops after the rows in which the headings may stand.
	onlyTop bool

	hiddenColumns map[int]bool
	merges        []merge

	// These describe the row and the cell that are being read.
	number int
	hidden bool
	cells  []Cell
	cell   rawCell
	inline richText
}

// rawCell is a cell as the file has it.
type rawCell struct {
	column      int
	kind, style string
	value       []byte

	hasValue, inValue, hasFormula bool
}

// merge is a merged cell that spans rows.
type merge struct{ column, firstRow, lastRow int }

func (r *tabReader) read(t tab) error {
	r.hiddenColumns = map[int]bool{}
	return r.scan(t.part, func(token xml.Token) error {
		r.inline.take(token)
		switch token := token.(type) {
		case xml.StartElement:
			return r.start(token)
		case xml.EndElement:
			return r.end(token.Name.Local)
		case xml.CharData:
			if r.cell.inValue {
				r.cell.value = append(r.cell.value, token...)
			}
			if len(r.cell.value)+len(r.inline.text) > maxToken {
				return tooLarge("has a cell of more than %d MiB", maxToken>>20)
			}
		}
		return nil
	})
}

func (r *tabReader) start(e xml.StartElement) error {
	switch e.Name.Local {
	case "row":
		return r.startRow(e)
	case "c":
		return r.startCell(e)
	case "v":
		r.cell.hasValue, r.cell.inValue = true, true
	case "f":
		r.cell.hasFormula = true
	case "col":
		first, _ := strconv.Atoi(attribute(e, "min"))
		last, _ := strconv.Atoi(attribute(e, "max"))
		hidden := isHidden(e, "width")
		for column := max(first, 1); hidden && column <= min(last, MaxColumns); column++ {
			r.hiddenColumns[column-1] = true
		}
	case "mergeCell":
		from, to, _ := strings.Cut(attribute(e, "ref"), ":")
		column, firstRow := parseAddress(from)
		if _, lastRow := parseAddress(to); lastRow > firstRow {
			r.merges = append(r.merges, merge{column, firstRow, lastRow})
		}
		if len(r.merges) > MaxRows {
			return tooLarge("has more than %d merged cells", MaxRows)
		}
	}
	return nil
}

// isHidden reports whether a row or a column is marked as hidden, or has the size 0.
func isHidden(e xml.StartElement, sizeAttribute string) bool {
	size, err := strconv.ParseFloat(attribute(e, sizeAttribute), 64)
	return isSet(e, "hidden") || (err == nil && size == 0)
}

// lastRow is the last one that Excel has.
const lastRow = 1 << 20

func (r *tabReader) startRow(e xml.StartElement) error {
	number := r.number + 1
	if given := attribute(e, "r"); given != "" {
		number, _ = strconv.Atoi(given)
	}
	if number <= r.number || number > lastRow {
		return fmt.Errorf("row %d follows row %d", number, r.number)
	}
	r.number, r.hidden, r.cells, r.cell.column = number, isHidden(e, "ht"), r.cells[:0], -1
	return nil
}

func (r *tabReader) startCell(e xml.StartElement) error {
	const lastColumn = 1<<14 - 1
	column := r.cell.column + 1
	if given := attribute(e, "r"); given != "" {
		column, _ = parseAddress(given)
	}
	if column <= r.cell.column || column > lastColumn {
		return fmt.Errorf("the cells of row %d are out of order", r.number)
	}
	r.cell = rawCell{column: column, kind: attribute(e, "t"), style: attribute(e, "s"), value: r.cell.value[:0]}
	return nil
}

func (r *tabReader) end(name string) error {
	switch name {
	case "v":
		r.cell.inValue = false
	case "c":
		kind, text, err := r.content()
		if err != nil {
			return fmt.Errorf("cell %s: %w", Address(r.cell.column, r.number), err)
		}
		if text != "" {
			r.cells = append(r.cells, Cell{Column: r.cell.column, Kind: kind, Text: text})
		}
	case "row":
		if err := r.add(r.number, r.hidden, r.cells); err != nil {
			return err
		}
		if r.cells = r.cells[:0]; r.onlyTop && r.hasSeenTop() {
			return errEnough
		}
	}
	return nil
}

// content returns what the current cell holds.
func (r *tabReader) content() (Kind, string, error) {
	c, inline := &r.cell, r.inline.finish()
	value := string(c.value)
	if r.isFormulaWithoutResult(inline) {
		return NoValue, "formula", nil
	}
	switch {
	case c.kind == "inlineStr":
		return Text, inline, nil
	case value == "":
		return Text, "", nil
	case c.kind == "s":
		text, found := r.sharedText(value)
		if !found {
			return Text, "", fmt.Errorf("there is no shared string %.20q", value)
		}
		return Text, text, nil
	case c.kind == "str", c.kind == "e":
		return Text, tidy(unescape(value)), nil
	case c.kind == "b" && value == "0":
		return Text, "FALSE", nil
	case c.kind == "b":
		return Text, "TRUE", nil
	case c.kind == "d":
		return Date, strings.TrimSuffix(strings.Replace(strings.TrimSuffix(value, "Z"), "T", " ", 1), " 00:00:00"), nil
	default:
		return r.formatOf(c.style).read(value, r.from1904)
	}
}

// isFormulaWithoutResult reports whether the current cell is a formula that has not been calculated.
func (r *tabReader) isFormulaWithoutResult(inline string) bool {
	switch c := &r.cell; {
	case !c.hasFormula:
		return false
	case r.isUncalculated && string(c.value) == "0":
		return true // A program that cannot calculate writes 0 in place of the result.
	case c.hasValue && c.kind == "str":
		return false // The result is a text, which may be empty.
	default:
		return len(c.value) == 0 && inline == ""
	}
}

// fillMerged repeats the text of each merged cell in the rows that it covers.
func (r *tabReader) fillMerged(rows []Row) error {
	covered := 0
	for _, m := range r.merges {
		first, found := slices.BinarySearchFunc(rows, m.firstRow, func(row Row, number int) int { return cmp.Compare(row.Number, number) })
		if !found {
			continue
		}
		top := rows[first].Cell(m.column)
		top.Merged = true
		for i := first + 1; top.Text != "" && i < len(rows) && rows[i].Number <= m.lastRow; i++ {
			cells := slices.DeleteFunc(slices.Collect(rows[i].Cells()), func(c Cell) bool { return c.Column == m.column })
			cells = append(cells, top)
			slices.SortFunc(cells, func(a, b Cell) int { return cmp.Compare(a.Column, b.Column) })
			rows[i].packed = pack(cells)
			if covered += len(rows[i].packed); covered > maxText {
				return tooLarge("has more than %d MiB of text under merged cells", maxText>>20)
			}
		}
	}
	return nil
}

// parseAddress reads an address such as B7. The column is -1 if it has none.
func parseAddress(address string) (column, row int) {
	const letters, longestColumn = 26, 3
	digits := strings.TrimLeft(address, "ABCDEFGHIJKLMNOPQRSTUVWXYZ")
	for _, letter := range address[:min(len(address)-len(digits), longestColumn+1)] {
		column = column*letters + int(letter-'A') + 1
	}
	row, _ = strconv.Atoi(digits)
	return column - 1, row
}
