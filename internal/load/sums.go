package load

import (
	"slices"

	"github.com/cockroachdb/apd/v3"

	"github.com/rfcmcp/rfc-mcp/internal/load/sheet"
)

// A row of totals may have its label in any language, or none, and may repeat a currency
// or a key. This file knows it by its numbers. Small numbers often add up by chance, so a
// row must also stand out by its place or its form.

// maxSuspects bounds how often the rows are added up in search of a total.
const maxSuspects = 50

// rowsWithSums returns the numbers of the rows that add up others.
func (t *table) rowsWithSums() map[int]bool {
	rows := slices.DeleteFunc(slices.Clone(t.Rows), func(row sheet.Row) bool { return !t.hasValues(row) })
	found := map[int]bool{}
	if len(rows) < 3 {
		return found
	}
	// above has the rows so far that are no totals. Those from groupStart on follow the last total.
	var above []sheet.Row
	groupStart, suspects, usual := 0, 0, usualColumns{}
	for _, row := range rows {
		numbers, texts := t.columnsOf(row)
		missing := usual.missing(numbers, texts)
		if suspects < maxSuspects && missing != nil && !t.isFurtherLine(row, above, missing) {
			if t.addsUpOne(row, above[groupStart:]) || t.addsUpOne(row, above) || t.addsUpOne(row, t.rowsLike(row, above)) {
				found[row.Number], groupStart = true, len(above)
				continue
			}
			suspects++
		}
		usual.add(numbers, texts)
		above = append(above, row)
	}
	first, last := rows[0], rows[len(rows)-1]
	if t.isTotalOnTop(first, above[1:]) {
		found[first.Number] = true
	}
	if !found[last.Number] && t.isTotalAtEnd(last, above[:len(above)-1]) {
		found[last.Number] = true
	}
	return found
}

// isFurtherLine reports whether a row adds a whole line to a document above. Such a row need
// not repeat the header or the lines of other tables, so it may miss those columns.
func (t *table) isFurtherLine(row sheet.Row, above []sheet.Row, missing []int) bool {
	ownTables, hasText := map[string]bool{}, false
	for cell := range row.Cells() {
		if c := t.fields[cell.Column]; c != nil && c.table != "" {
			ownTables[c.table] = true
			hasText = hasText || t.isText(cell)
		}
	}
	isInOwnTable := func(column int) bool { return ownTables[t.fields[column].table] }
	return hasText && !slices.ContainsFunc(missing, isInOwnTable) && t.sharesRef(row, above)
}

func (t *table) sharesRef(row sheet.Row, others []sheet.Row) bool {
	ref := row.Cell(t.ref).Text
	return ref != "" && slices.ContainsFunc(others, func(other sheet.Row) bool { return other.Cell(t.ref).Text == ref })
}

func (t *table) isTotalOnTop(row sheet.Row, below []sheet.Row) bool {
	if !t.addsUpOne(row, below) {
		return false
	}
	usual := usualColumns{}
	for _, other := range below {
		usual.add(t.columnsOf(other))
	}
	return usual.missing(t.columnsOf(row)) != nil
}

// isTotalAtEnd looks at a last row that has the form of any other. The last line of an accounting
// document often equals the others, so the row must be a document of its own.
func (t *table) isTotalAtEnd(row sheet.Row, above []sheet.Row) bool {
	const fewestRows = 3
	if len(above) < fewestRows || t.sharesRef(row, above) {
		return false
	}
	sums, numbers := t.countSums(row, above)
	return sums > 0 && sums == numbers
}

func (t *table) addsUpOne(row sheet.Row, others []sheet.Row) bool {
	sums, _ := t.countSums(row, others)
	return sums > 0
}

// countSums counts the row's numbers other than zero, and those among them that are the sum
// of two or more numbers of the other rows.
func (t *table) countSums(row sheet.Row, others []sheet.Row) (sums, numbers int) {
	for cell := range row.Cells() {
		own := t.numberIn(cell)
		if own == nil {
			continue
		}
		var sum apd.Decimal
		terms := 0
		for _, other := range others {
			if n := t.numberIn(other.Cell(cell.Column)); n != nil {
				_, _ = apd.BaseContext.Add(&sum, &sum, n) // Without a precision, a sum is exact.
				terms++
			}
		}
		if numbers++; terms >= 2 && sum.Cmp(own) == 0 {
			sums++
		}
	}
	return sums, numbers
}

// numberIn returns nil unless the cell has an amount or a quantity other than zero.
func (t *table) numberIn(cell sheet.Cell) *apd.Decimal {
	c := t.fields[cell.Column]
	if c == nil || !c.isNumeric() || cell.Text == "" {
		return nil
	}
	text, err := c.read(cell, &t.marks)
	if err == nil {
		text, err = c.field.Parse(text)
	}
	if n, _, notANumber := apd.NewFromString(text); err == nil && notANumber == nil && !n.IsZero() {
		return n
	}
	return nil
}

// rowsLike returns the rows that have the same texts as row, such as its currency and its REF.
// A text that no other row has is taken for a label.
func (t *table) rowsLike(row sheet.Row, others []sheet.Row) []sheet.Row {
	like := slices.Clone(others)
	for cell := range row.Cells() {
		isSame := func(other sheet.Row) bool { return other.Cell(cell.Column).Text == cell.Text }
		if (cell.Column == t.ref || t.isText(cell)) && slices.ContainsFunc(others, isSame) {
			like = slices.DeleteFunc(like, func(other sheet.Row) bool { return !isSame(other) })
		}
	}
	return like
}

func (t *table) isText(cell sheet.Cell) bool {
	return t.fields[cell.Column] != nil && !t.fields[cell.Column].isNumeric()
}

// usualColumns has, for each column of numbers, the columns of text that every row with such a number fills.
type usualColumns map[int][]int

func (u usualColumns) add(numbers, texts []int) {
	for _, number := range numbers {
		if usual, isKnown := u[number]; !isKnown {
			u[number] = slices.Clone(texts)
		} else if !hasAll(texts, usual) {
			u[number] = slices.DeleteFunc(usual, func(text int) bool { return !slices.Contains(texts, text) })
		}
	}
}

// missing returns the columns of text that are usual beside a row's numbers, but that it does not fill.
func (u usualColumns) missing(numbers, texts []int) (columns []int) {
	for _, number := range numbers {
		if !hasAll(texts, u[number]) {
			isFilled := func(column int) bool { return slices.Contains(texts, column) }
			columns = append(columns, slices.DeleteFunc(slices.Clone(u[number]), isFilled)...)
		}
	}
	return columns
}

// hasAll takes two sorted lists.
func hasAll(list, wanted []int) bool {
	for _, item := range list {
		if len(wanted) > 0 && wanted[0] == item {
			wanted = wanted[1:]
		}
	}
	return len(wanted) == 0
}

// columnsOf returns the columns in which a row has numbers, and those in which it has other values.
func (t *table) columnsOf(row sheet.Row) (numbers, texts []int) {
	for cell := range row.Cells() {
		if t.isText(cell) {
			texts = append(texts, cell.Column)
		} else if t.fields[cell.Column] != nil {
			numbers = append(numbers, cell.Column)
		}
	}
	return numbers, texts
}
