package sheet_test

import (
	"archive/zip"
	"bytes"
	"io"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/rfcmcp/rfc-mcp/internal/load/sheet"
)

func isHeading(text string) bool { return text == "A" || text == "B" }

// workbook packs the XML of one sheet, and of more parts by their names.
func workbook(tab string, more ...string) []byte {
	parts := map[string]string{
		"xl/workbook.xml": `<workbook><sheets><sheet name="One" r:id="1"/></sheets></workbook>`,
		"xl/_rels/workbook.xml.rels": `<R><R Id="1" Target="/xl/one.xml"/><R Id="2" Type="x/sharedStrings" Target="texts.xml"/>` +
			`<R Id="3" Type="x/styles" Target="styles.xml"/></R>`,
		"xl/styles.xml": `<s><numFmt numFmtId="164" formatCode="00000"/><numFmt numFmtId="165" formatCode="[Red]0.00&quot; days&quot;"/>` +
			`<numFmt numFmtId="166" formatCode="[h]"/><cellStyleXfs><xf numFmtId="14"/></cellStyleXfs><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/><xf numFmtId="164"/>` +
			`<xf numFmtId="165"/><xf numFmtId="9"/><xf numFmtId="67"/><xf numFmtId="166"/></cellXfs></s>`,
		"xl/one.xml": `<worksheet><row><c t="inlineStr"><is><t>A</t></is></c></row>` + tab + `</worksheet>`,
	}
	for pair := range slices.Chunk(more, 2) {
		parts[pair[0]] = pair[1]
	}
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for name, content := range parts {
		part, _ := archive.Create(name)
		_, _ = io.WriteString(part, content)
	}
	_ = archive.Close()
	return file.Bytes()
}

func TestCellsKeepWhatExcelKnows(t *testing.T) {
	texts := `<sst><si><r><t>Tō</t></r><r><t>kyō_x000A__x005F_x0041_</t></r><rPh><t>aid</t></rPh></si><si><t>_xD842__xDFB7_田 _xD842_</t></si></sst>`
	for cell, want := range map[string]sheet.Cell{
		`<c><v>0.30000000000000004</v></c>`:       {Kind: sheet.Number, Text: "0.3"},
		`<c><v>1.23456789012346E+17</v></c>`:      {Kind: sheet.Number, Text: "123456789012346000"},
		`<c s="2"><v>1067</v></c>`:                {Kind: sheet.Number, Text: "01067"},
		`<c s="3"><v>12.345</v></c>`:              {Kind: sheet.Number, Text: "12.345"},
		`<c s="4"><v>0.19</v></c>`:                {Kind: sheet.Percent, Text: "0.19"},
		`<c s="1"><v>46389</v></c>`:               {Kind: sheet.Date, Text: "2027-01-02"},
		`<c s="1"><v>0.5451388888888888</v></c>`:  {Kind: sheet.Date, Text: "13:05:00"},
		`<c s="1"><v>60</v></c>`:                  {Text: "########"},
		`<c t="d"><v>2027-01-02T00:00:00</v></c>`: {Kind: sheet.Date, Text: "2027-01-02"},
		`<c t="s"><v>0</v></c>`:                   {Text: "Tōkyō\n_x0041_"},
		`<c t="s"><v>1</v></c>`:                   {Text: "𠮷田 \uFFFD"},
		`<c s="5"><v>0.19</v></c>`:                {Kind: sheet.Percent, Text: "0.19"},
		`<c s="6"><v>0.25</v></c>`:                {Kind: sheet.Date, Text: "06:00:00"},
		`<c><f>1+1</f><v>2</v></c>`:               {Kind: sheet.Number, Text: "2"},
		`<c><f>1+1</f><v/></c>`:                   {Kind: sheet.NoValue, Text: "formula"},
		`<c t="str"><f>1+1</f></c>`:               {Kind: sheet.NoValue, Text: "formula"},
	} {
		s, err := sheet.Read(workbook("<row>"+cell+"</row>", "xl/texts.xml", texts), isHeading)
		if err != nil || s.Rows[0].Cell(0) != want {
			t.Errorf("%s gives %v, %v; want %v", cell, s, err, want)
		}
	}
	s, err := sheet.Read(workbook(`<row><c s="1"><v>46389</v></c><c><f>1+1</f><v>0</v></c></row>`, "xl/workbook.xml",
		`<workbook><workbookPr date1904="1"/><sheet name="One" r:id="1"/><calcPr fullCalcOnLoad="1"/></workbook>`), isHeading)
	if err != nil || s.Rows[0].Cell(0).Text != "2031-01-03" || s.Rows[0].Cell(1).Kind != sheet.NoValue {
		t.Errorf("an uncalculated workbook of 1904 gives %v, %v", s, err)
	}
}

func TestFilesPastALimitOrOfAnotherKindAreRefused(t *testing.T) {
	var huge bytes.Buffer
	archive := zip.NewWriter(&huge)
	for _, name := range []string{"xl/workbook.xml", "xl/_rels/workbook.xml.rels"} {
		_, _ = archive.CreateRaw(&zip.FileHeader{Name: name, Method: zip.Deflate, UncompressedSize64: 1 << 40})
	}
	_ = archive.Close()
	longText := "<sst><si><t>" + strings.Repeat("x", 1<<19) + "</t></si></sst>"
	for want, data := range map[string][]byte{
		"unpacks to more than 512 MiB":   huge.Bytes(),
		"unpacks to more than 200 times": workbook(strings.Repeat(" ", 9<<20)),
		"a tag of more than 1 MiB":       workbook("<row><c><v>" + strings.Repeat("1", 2<<20) + "</v></c></row>"),
		"128 MiB of text":                workbook(strings.Repeat(`<row><c t="s"><v>0</v></c></row>`, 300), "xl/texts.xml", longText),
		"more than 1000 columns":         workbook(`<row><c r="XFD2"><v>1</v></c></row>`),
		"more than 500000 rows":          []byte("A\n" + strings.Repeat("1\n", sheet.MaxRows+1)),
		"larger than 64 MiB":             make([]byte, sheet.MaxFileSize+1),
		"no shared string":               workbook(`<row><c t="s"><v>7</v></c></row>`),
		"damaged workbook":               workbook("")[:100],
		"old .xls":                       []byte("\xD0\xCF\x11\xE0\xA1\xB1"),
		"neither a workbook nor text":    []byte("\x89PNG\x00\x00"),
		"not valid CSV":                  []byte("A,B\n\"open,1\n2,3\n"),
		"row 1 looks like data":          []byte("1,2,3\nA,B,C\n4,5,6\n"),
		"is empty":                       nil,
	} {
		if _, err := sheet.Read(data, isHeading); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestTooManyColumnsAreNotTakenForOneLongHeading(t *testing.T) {
	startsAsHeading := func(text string) bool { return strings.HasPrefix(text, "A.") }
	_, err := sheet.Read([]byte("A.B"+strings.Repeat(",#note", sheet.MaxColumns)+"\n1\n"), startsAsHeading)
	if err == nil || !strings.Contains(err.Error(), "more than 1000 columns") {
		t.Errorf("got %v", err)
	}
}

func TestAColumnWithoutWidthIsHidden(t *testing.T) {
	s, err := sheet.Read(workbook(`<col min="1" max="1" width="9"/><col min="2" max="2" width="0"/>`), isHeading)
	if err != nil || s.HiddenColumns[0] || !s.HiddenColumns[1] {
		t.Errorf("got %v, %v", s, err)
	}
}

func TestRowsOfACSVFileAreNumberedAsInASpreadsheet(t *testing.T) {
	s, err := sheet.Read([]byte("Title\r\n\r\nA;B\r\n\"two\r\nlines\";1\r\n;\r\n\r\nA;B\r\nlast;2"), isHeading)
	if err != nil || s.Headings.Number != 3 || len(s.Rows) != 2 || s.Rows[0].Number != 4 || s.Rows[1].Number != 8 {
		t.Errorf("got %v, %v", s, err)
	}
}

func TestTextComesBackUnchangedAndIsNoFormula(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"=", "+", "-", "@", "'", `"`, ";", ",", "\t", "\n", " ", "1", "a", "ä", "＝", "_x0041_", "x0042_", "_xD83D_", "<"})
	rapid.Check(t, func(t *rapid.T) {
		var texts []string
		for _, parts := range rapid.SliceOfN(rapid.SliceOfN(pieces, 1, 6), 1, 20).Draw(t, "texts") {
			if text := strings.TrimSpace(strings.Join(parts, "")); text != "" {
				texts = append(texts, text)
			}
		}
		var csv, xlsx bytes.Buffer
		csvWriter, _ := sheet.NewCSVWriter(&csv, ';', 2)
		xlsxWriter, _ := sheet.NewWorkbookWriter(&xlsx, 1, nil)
		for file, w := range map[*bytes.Buffer]sheet.Writer{&csv: csvWriter, &xlsx: xlsxWriter} {
			_ = w.Write(1, []sheet.Cell{{Text: "A"}, {Column: 1, Text: "B"}})
			for i, text := range texts {
				_ = w.Write(i+2, []sheet.Cell{{Column: 1, Text: text}})
			}
			if err := w.Close(); err != nil {
				t.Fatal(err)
			}
			s, err := sheet.Read(file.Bytes(), isHeading)
			if err != nil {
				t.Fatal(err)
			}
			for i, text := range texts {
				if got := s.Rows[i].Cell(1); got.Text != text || got.Kind != sheet.Text {
					t.Fatalf("%q came back as %q", text, got.Text)
				}
			}
		}
		for part := range strings.FieldsFuncSeq(csv.String(), func(c rune) bool { return strings.ContainsRune(",;\t\n", c) }) {
			part = strings.Trim(part, ` "`)
			isNegativeNumber := strings.Trim(part, "1") == "-" && strings.HasPrefix(part, "-1")
			if strings.IndexAny(part, "=+-@＝") == 0 && !isNegativeNumber {
				t.Fatalf("%q can be a formula", part)
			}
		}
	})
}

func FuzzRead(f *testing.F) {
	f.Add(`<row r="2"><c r="A2" s="1"><v>1</v></c></row><row><c><v>2</v></c></row><mergeCell ref="A2:A3"/><col min="1" max="2" hidden="1"/>`)
	f.Add("A;B\n\"x\";'=1")
	f.Fuzz(func(t *testing.T, text string) {
		for _, data := range [][]byte{[]byte(text), workbook(text)} {
			s, err := sheet.Read(data, isHeading)
			if err != nil {
				continue
			}
			for _, row := range s.Rows {
				for cell := range row.Cells() {
					if cell.Text == "" || cell.Column >= sheet.MaxColumns {
						t.Fatal(cell)
					}
				}
			}
		}
	})
}
