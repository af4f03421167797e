package load_test

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/rfcmcp/rfc-mcp/guard"
	"github.com/rfcmcp/rfc-mcp/internal/load"
	"github.com/rfcmcp/rfc-mcp/internal/sandbox"
	"github.com/rfcmcp/rfc-mcp/internal/test/agent"
	"github.com/rfcmcp/rfc-mcp/internal/test/testkit"
)

func style(t testing.TB, book *excelize.File, cell string, s excelize.Style) {
	id, err := book.NewStyle(&s)
	check(t, err)
	check(t, book.SetCellStyle("Sheet1", cell, cell, id))
}

// typedOrder is the order "Müller-1" with the cells that Excel makes of what one types.
func typedOrder(t testing.TB) string {
	return workbook(t, orderHeadings+order("Müller-1"), func(book *excelize.File) {
		for cell, value := range map[string]any{
			"C2": 1000, "D2": 10, "E2": 0, "G2": time.Date(2027, 1, 31, 0, 0, 0, 0, time.UTC), "I2": 4711, "J2": 10, "L2": 2, "L3": 1.5000000000000002,
		} {
			check(t, book.SetCellValue("Sheet1", cell, value))
		}
		style(t, book, "E2", excelize.Style{CustomNumFmt: new("00")})
		style(t, book, "L3", excelize.Style{NumFmt: 1}) // It shows 2.
		check(t, book.MergeCell("Sheet1", "A2", "A3"))
		check(t, book.InsertRows("Sheet1", 1, 2))
		check(t, book.SetCellStr("Sheet1", "A1", "Orders of January"))
		_, err := book.NewSheet("Notes")
		check(t, err)
		check(t, book.SetCellStr("Notes", "A1", "Ask Ada"))
	})
}

// A file that is already posted has given the same values as the clean one.
func TestSheetsAsPeopleSaveThemGiveTheSamePosting(t *testing.T) {
	u, clean := start(t, agent.Options{}), orderHeadings+order("Müller-1")
	expect(t, u.post(createOrder, clean), "1 posted")
	german := "Aufträge;;\r\n\r\n" + strings.NewReplacer(",", ";", "1.5", "1,5", "2027-01-31", "31.01.2027", "\n", "\r\n;;\r\n").Replace(clean)
	ansi, err := charmap.Windows1252.NewEncoder().String(german)
	check(t, err)
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(clean, ",", "\t"))
	check(t, err)
	for _, text := range []string{"\uFEFF" + german, ansi, wide, "sep=,\n" + clean, strings.ReplaceAll(clean, "ü", "u\u0308"),
		strings.ReplaceAll(clean, "\n", "\r"), typedOrder(t)} {
		result := expect(t, u.post(createOrder, text), "1 already posted")
		expect(t, u.load("post", createOrder, result.Get("out")), "1 already posted")
	}
}

func TestWorkbooksOfLibreOfficeLoadLikeThoseOfExcelize(t *testing.T) {
	program, u, saved := testkit.Program(t, "soffice"), start(t, agent.Options{}), t.TempDir()
	u.save("typed.xlsx", typedOrder(t))
	result := expect(t, u.load("post", createOrder, "typed.xlsx"), "1 posted").Get("out")
	u.load("template", createOrder, "template.xlsx").OK()
	u.save("formula.xlsx", workbook(t, orderHeadings+order("Müller-1"), func(book *excelize.File) {
		check(t, book.SetCellValue("Sheet1", "L3", nil))
		check(t, book.SetCellFormula("Sheet1", "L3", "0.1*15"))
	}))
	expect(t, u.load("post", createOrder, "formula.xlsx"), "1 failed").Mentions("problems", "L3", "no saved result")

	convert := exec.Command(program, "-env:UserInstallation=file://"+filepath.ToSlash(t.TempDir()), "--headless",
		"--convert-to", "xlsx", "--outdir", saved, "typed.xlsx", "formula.xlsx", "template.xlsx", result)
	convert.Dir = u.dir
	if out, err := convert.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	for name, want := range map[string]string{
		"typed.xlsx": "1 already posted", "formula.xlsx": "1 already posted", result: "1 already posted", "template.xlsx": "no documents",
	} {
		u.save("saved.xlsx", (&user{u.Agent, saved}).read(name))
		expect(t, u.load("post", createOrder, "saved.xlsx").OK(), want)
	}
}

func TestDamagedCellsAreRefusedAndStaySoInTheResult(t *testing.T) {
	u := start(t, agent.Options{})
	damaged := workbook(t, orders(9), func(book *excelize.File) {
		for cell, value := range map[string]any{
			"F2": 123456789012345678, "F4": "1,23457E+17", "L6": "1,250", "L8": 0.19, "K10": time.Date(2027, 3, 4, 0, 0, 0, 0, time.UTC),
			"F12": "#N/A", "C15": "2000", "L16": nil,
		} {
			check(t, book.SetCellValue("Sheet1", cell, value))
		}
		style(t, book, "L8", excelize.Style{NumFmt: 9})
		check(t, book.SetCellFormula("Sheet1", "L16", "1+1"))
		check(t, book.MergeCell("Sheet1", "L18", "L19"))
	})
	for _, out := range []string{"result.xlsx", "result.csv"} {
		report := u.run(t, guard.Local, load.Request{Function: createOrder, Data: []byte(damaged), Commit: true, Out: out})
		for i, want := range [][2]string{
			{"F2", "rounded"}, {"F4", "rounded"}, {"L6", "may be 1250"}, {"L8", "percentage"}, {"K10", "date cell"},
			{"F12", "error of the spreadsheet"}, {"C15", `disagrees with "1000" in row 14`}, {"L16", "no saved result"}, {"L19", "merged"},
		} {
			if m := report.Problems[i].Message; !strings.HasPrefix(m, want[0]+":") || !strings.Contains(m, want[1]) {
				t.Errorf("got %q, want %q", m, want)
			}
		}
		expect(t, u.load("post", createOrder, out), "9 failed")
	}
}

func TestAnErrorOfAFormulaIsNeverPostedAsText(t *testing.T) {
	text := customerHeadings
	for value := range strings.FieldsSeq("#BLOCKED! #GETTING_DATA #VALEUR! #¿NOMBRE? #N/D #N/B #ССЫЛКА! #NAME? #DIV/0! #1!") {
		text += value + ",Bonn,DE\n"
	}
	expect(t, start(t, agent.Options{}).post(createCustomer, text), "1 posted, 9 failed")
}

func TestAllProblemsOfADocumentAreReported(t *testing.T) {
	text := strings.NewReplacer("2027-01-31", "soon", "VALVE-20", "VALVE-20-WITH-A-LONG-NAME", "1.5", "1.23456").Replace(orders(1))
	expect(t, start(t, agent.Options{}).post(createOrder, text), "1 failed").Has("problems.#", "3").
		Mentions("problems", "G2", "K3", "L3")
}

func TestAFileThatIsNotWhatItSeemsPostsNothing(t *testing.T) {
	u := start(t, agent.Options{})
	for want, text := range map[string]string{
		"did you mean MATERIAL?":                             strings.Replace(orders(2), "MATERIAL", "MATERAIL", 1),
		"did you mean ORDER_HEADER_IN.DOC_TYPE?":             strings.Replace(orders(2), "ORDER_HEADER_IN.DOC_TYPE", "DOC_TYPE", 1),
		"column J has the same heading":                      strings.Replace(orders(2), "MATERIAL", "itm_number", 1),
		"M3 has a value, but its column has no":              strings.Replace(orders(2), "1.5", "1,5", 1),
		"more than 1000 columns, in row 1":                   "REF" + strings.Repeat(";#note", 1100) + "\n1;x\n",
		"heading in A1: no such parameter; did you mean REF": "REFF;CITY\n1;Bonn\n",
		"row 6 looks like a row of totals":                   orders(2) + "Total:,,,,,,,,,,,7\n",
		"row 4 looks like a row of totals":                   orders(1) + ",,,,,,,,,,PUMP-100 Ergebnis,2\n" + order(refOf(1)),
		"row 3 looks like a row of totals":                   "ORDER_ITEMS_IN.MATERIAL,ORDER_ITEMS_IN.TARGET_QTY\nPUMP-100,2\n,2\n",
		"row 2 looks like a row of totals":                   "ORDER_ITEMS_IN.MATERIAL,ORDER_ITEMS_IN.TARGET_QU,ORDER_ITEMS_IN.TARGET_QTY\nTotal Jan,ST,2\nPUMP-100,ST,2\n",
		"row 5 looks like a row of totals":                   "ORDER_ITEMS_IN.TARGET_QTY,#note\n1\n1\n1\n3,Subtotal\n1\n,Checked\n",
		"A3 is blank":                                        strings.Replace(orders(2), "PO-000,,", ",,", 1),
		"row 3 is hidden":                                    workbook(t, orders(2), func(b *excelize.File) { check(t, b.SetRowVisible("Sheet1", 3, false)) }),
		"TARGET_QTY, but its column is hidden":               workbook(t, orders(2), func(b *excelize.File) { check(t, b.SetColVisible("Sheet1", "L", false)) }),
		`"Sheet1" and "Copy" both have headings`: workbook(t, orders(2), func(b *excelize.File) {
			index, _ := b.NewSheet("Copy")
			check(t, b.CopySheet(0, index))
		}),
	} {
		u.post(createOrder, text).Fails("invalid_argument").Mentions("error.message", want)
	}
	if u.ordersOf(refOf(1)) != 0 {
		t.Error("an order was posted")
	}
}

func TestATemplateLoadsAsItStandsAndWhenFilledIn(t *testing.T) {
	const createBooking = "BAPI_FLBOOKING_CREATEFROMDATA"
	u := start(t, agent.Options{})
	for _, function := range []string{createOrder, changeOrder, createBooking, createCustomer, "BAPI_ACC_DOCUMENT_POST", "BAPI_ALM_ORDER_MAINTAIN"} {
		u.load("template", function, function+".xlsx").OK()
		expect(t, u.load("check", function, function+".xlsx").OK(), "no documents")
	}
	u.load("template", createOrder, createOrder+".xlsx").Fails("conflict")

	book, err := excelize.OpenFile(filepath.Join(u.dir, createCustomer+".xlsx"))
	check(t, err)
	rows, err := book.GetRows("Load")
	check(t, err)
	cellOf := func(heading string) string {
		name, _ := excelize.CoordinatesToCellName(slices.Index(rows[0], heading)+1, 2)
		return name
	}
	for heading, text := range map[string]string{"REF": "1", "CUSTOMER_DATA.CUSTNAME": "Ada", "CUSTOMER_DATA.CITY": "Bonn", "CUSTOMER_DATA.COUNTR": "DE"} {
		check(t, book.SetCellStr("Load", cellOf(heading), text))
	}
	id, _ := book.GetCellStyle("Load", cellOf("CUSTOMER_DATA.POSTCODE"))
	if s, _ := book.GetStyle(id); s.NumFmt != 49 {
		t.Error("a postal code is not in a text cell")
	}
	help, _ := book.GetDataValidations("Load")
	if kind := help[slices.Index(rows[0], "CUSTOMER_DATA.CUSTTYPE")]; kind.Type != "list" || !strings.Contains(*kind.Prompt, "B: ") {
		t.Errorf("the kind of customer has no list: %+v", kind)
	}
	if example, _ := book.GetRows("Example"); len(example) < 2 {
		t.Error("there is no example")
	}
	check(t, book.Save())
	if expect(t, u.load("post", createCustomer, createCustomer+".xlsx"), "1 posted"); u.Count("SCUSTOM", sandbox.Record{"NAME": "Ada"}) != 1 {
		t.Error("the customer is missing")
	}
}
