package sheets_test

import (
	"database/sql"
	"encoding/csv"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/rfcmcp/rfc-mcp/internal/sheets"
	"github.com/rfcmcp/rfc-mcp/internal/test/testkit"
	"github.com/rfcmcp/rfc-mcp/rfc"
)

// Each case is a column of its own.
var cellCases = []struct {
	kind        rfc.Kind
	key         bool
	value, want string
	isNumber    bool
}{
	{kind: rfc.KindChar, value: "0000004711"},
	{kind: rfc.KindNumc, value: "000010"},
	{kind: rfc.KindInt4, key: true, value: "42"},
	{kind: rfc.KindChar, value: "1E5"},
	{kind: rfc.KindChar, value: "3-4"},
	{kind: rfc.KindChar, value: "=1+1"},
	{kind: rfc.KindChar, value: "+SUM(A1)"},
	{kind: rfc.KindChar, value: "@A1"},
	{kind: rfc.KindChar, value: "'quoted"},
	{kind: rfc.KindChar, value: "  <b>&amp; \"x\""},
	{kind: rfc.KindChar, value: "_x0041_ and _x005F_"},
	{kind: rfc.KindChar, value: "_x0041_x0042_"},
	{kind: rfc.KindString, value: "two\nlines"},
	{kind: rfc.KindChar, value: "日本語 😀 Größe"},
	{kind: rfc.KindChar, value: "AB\x00CD", want: `AB\u0000CD`},
	{kind: rfc.KindPacked, value: "1234567890123456789012345678901"},
	{kind: rfc.KindPacked, value: "-12345678901234567.12345678901234"},
	{kind: rfc.KindPacked, value: "99999999999999.99"},
	{kind: rfc.KindInt8, value: "9007199254740993"},
	{kind: rfc.KindFloat, value: "0.30000000000000004"},
	{kind: rfc.KindDecFloat34, value: "1E+6000"},
	{kind: rfc.KindPacked, value: "1234567890123.45", isNumber: true},
	{kind: rfc.KindPacked, value: "9999999999999.99"},
	{kind: rfc.KindPacked, value: "9999999999999.89", isNumber: true},
	{kind: rfc.KindPacked, value: "999999999999.99", isNumber: true},
	{kind: rfc.KindPacked, value: "20270131130500", isNumber: true},
	{kind: rfc.KindPacked, value: "-1500.00", isNumber: true},
	{kind: rfc.KindPacked, value: "150000", isNumber: true},
	{kind: rfc.KindPacked, value: "0.00000000000001", isNumber: true},
	{kind: rfc.KindPacked, value: "1234567890123.00000", isNumber: true},
	{kind: rfc.KindInt4, value: "-2147483648", isNumber: true},
	{kind: rfc.KindFloat, value: "0.1", isNumber: true},
	{kind: rfc.KindDate, key: true, value: "20270131", want: "2027-01-31", isNumber: true},
	{kind: rfc.KindDate, value: "99991231", want: "9999-12-31", isNumber: true},
	{kind: rfc.KindDate, value: "19000301", want: "1900-03-01", isNumber: true},
	{kind: rfc.KindDate, value: "19000101", want: "1900-01-01"},
	{kind: rfc.KindDate, value: "00010101", want: "0001-01-01"},
	{kind: rfc.KindDate, value: "20270230"},
	{kind: rfc.KindTime, value: "130501", want: "13:05:01", isNumber: true},
	{kind: rfc.KindTime, value: "235959", want: "23:59:59", isNumber: true},
	{kind: rfc.KindTime, value: "240000", want: "24:00:00"},
	{kind: rfc.KindRaw, value: "\x01\xfe", want: "01FE"},
	{kind: rfc.KindChar, value: "Team _xD83D__xde00_ <site>"},
}

func saveCases(t *testing.T) *sheets.Saved {
	table := sheets.Table{Title: "/ACME/ORDERS"}
	var cells []sql.NullString
	for i, c := range cellCases {
		table.Columns = append(table.Columns, sheets.Column{Field: rfc.Field{Name: "C" + strconv.Itoa(i), Kind: c.kind}, Label: "=Label", Key: c.key})
		cells = append(cells, sql.NullString{String: c.value, Valid: true})
	}
	table.Rows = func(yield func([]sql.NullString, error) bool) { yield(cells, nil) }
	saved, err := newStore(t).For("local").Save(t.Context(), "cells.xlsx", table)
	must(t, err)
	return saved
}

func TestCellsAreNumbersOnlyWhereThatIsExact(t *testing.T) {
	saved := saveCases(t)
	book, err := excelize.OpenFile(saved.Path)
	must(t, err)
	defer book.Close()
	for i, c := range cellCases {
		cell, _ := excelize.CoordinatesToCellName(i+1, 2)
		kind, err := book.GetCellType("_ACME_ORDERS", cell)
		must(t, err)
		if isNumber := kind != excelize.CellTypeInlineString; isNumber != c.isNumber {
			t.Errorf("%q is a number: %v", c.value, isNumber)
		}
	}
	if hints := strings.Join(saved.Hints, " "); !strings.Contains(hints, "In C15, C16,") || !strings.Contains(hints, "In C14, control") {
		t.Errorf("the hints are %q", hints)
	}
}

func TestLibreOfficeShowsTheSameValues(t *testing.T) {
	office := testkit.Program(t, "/usr/bin/soffice")
	saved, dir := saveCases(t), t.TempDir()
	// The filter's options are a comma, quotes and UTF-8.
	convert := exec.Command(office, "-env:UserInstallation=file://"+filepath.ToSlash(dir), "--headless",
		"--convert-to", "csv:Text - txt - csv (StarCalc):44,34,76", "--outdir", dir, saved.Path)
	if output, err := convert.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	converted, err := os.ReadFile(filepath.Join(dir, "cells.csv"))
	must(t, err)
	rows, err := csv.NewReader(strings.NewReader(string(converted))).ReadAll()
	must(t, err)
	if len(rows) != 2 || rows[0][0] != "=Label (C0)" {
		t.Fatalf("got %q", rows)
	}
	for i, c := range cellCases {
		if c.want == "" {
			c.want = c.value
		}
		if rows[1][i] != c.want {
			t.Errorf("%q is shown as %q", c.want, rows[1][i])
		}
	}
}
