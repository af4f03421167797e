package tools_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/rfcmcp/rfc-mcp/internal/httpserver/auth"
	"github.com/rfcmcp/rfc-mcp/internal/sandbox"
	"github.com/rfcmcp/rfc-mcp/internal/sandbox/ddic"
	"github.com/rfcmcp/rfc-mcp/internal/test/agent"
)

// savedLines returns the rows of the workbook that an answer names, with | between the cells.
func savedLines(t *testing.T, r agent.Result) (lines []string) {
	t.Helper()
	book, err := excelize.OpenFile(r.OK().Get("path"))
	if err != nil {
		t.Fatal(err)
	}
	defer book.Close()
	rows, err := book.GetRows(book.GetSheetName(0))
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range rows {
		lines = append(lines, strings.Join(row, "|"))
	}
	return lines
}

func TestSavingATableWritesEveryRow(t *testing.T) {
	onBothReaders(t, agent.Env{"RESULT_MAX_TABLE_ROWS": "40"}, func(t *testing.T, a *agent.Agent, old bool) {
		args := agent.Args{"table": "SFLIGHT", "fields": []string{"CONNID", "FLDATE", "PRICE"}, "limit": 2, "save_as": "flights.xlsx"}
		r := a.Call("read_table", args).OK().Has("file", "flights.xlsx").Has("rows.#", "5").Has("next_cursor", "")
		if lines := savedLines(t, r); len(lines) != a.Count("SFLIGHT", nil)+1 || !strings.HasSuffix(lines[0], " (PRICE)") {
			t.Errorf("the file has %d lines, of which the first is %s", len(lines), lines[0])
		}
		a.Call("read_table", args).Fails("conflict")

		r = a.Call("read_table", agent.Args{"table": "VBAK", "fields": []string{"VBELN", "NETWR"}, "save_as": "orders.csv"}).OK().Has("row_count", "3")
		if text, _ := os.ReadFile(r.Get("path")); string(text) != "VBELN,NETWR\n0000005001,2025.00\n0000005002,240.00\n0000005003,150000\n" {
			t.Errorf("the CSV is %q", text)
		}

		// A cell that SAP cuts must not look like an empty one.
		r = a.Call("read_table", agent.Args{"table": "ZDEMO_EDGES", "fields": []string{"ID", "BYTES"}, "save_as": "edges.xlsx"})
		if got := savedLines(t, r)[1]; got != map[bool]string{false: "1|0102FEFF", true: "1|#N/A"}[old] {
			t.Errorf("the first row is %s", got)
		}
	})
}

func TestATableThatCannotBeReadWholeIsNotSaved(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	a := agent.Start(t, agent.Options{Env: agent.Env{"SHEETS_DIR": dir, "RESULT_MAX_TABLE_ROWS": "40"}})
	a.SAP.Dictionary.View(ddic.Type{Name: "ZV_REPEATS", Base: "SFLIGHT"}, "MANDT SFLIGHT-MANDT key\nCARRID SFLIGHT-CARRID key")
	a.Call("read_table", agent.Args{"table": "ZV_REPEATS", "save_as": "a.csv"}).Fails("conflict")
	a.Call("read_table", agent.Args{"table": "USR02", "save_as": "a.csv"}).Fails("denied")
	a.Call("read_table", agent.Args{"table": "SCARR", "save_as": "../a.csv"}).Fails("invalid_argument")
	isFlights := func(c *sandbox.Call) bool { return c.Text("QUERY_TABLE") == "SFLIGHT" }
	defer a.SAP.Inject(sandbox.Fault{Function: "RFC_READ_TABLE", Match: isFlights, Skip: 2, Times: -1, Cut: sandbox.CutBefore})()
	a.Call("read_table", agent.Args{"table": "SFLIGHT", "save_as": "a.xlsx"}).Fails("unavailable")
	if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		t.Errorf("%s was left", entries[0].Name())
	}
}

func TestSavingAHeldResult(t *testing.T) {
	t.Parallel()
	a := agent.Start(t, agent.Options{Env: agent.Env{"RESULT_MAX_TABLE_ROWS": "10"}})
	id := callRead(a, "BAPI_FLIGHT_GETLIST", agent.Args{}).Get("result_id")
	r := a.Call("fetch_result", agent.Args{"result_id": id, "parameter": "flight_list", "columns": []string{"CONNECTID", "PRICE"}, "save_as": "list.xlsx"})
	lines := savedLines(t, r)
	if len(lines) <= 11 || !strings.HasSuffix(lines[0], " (PRICE)") || !strings.HasPrefix(lines[1], "0017|") {
		t.Errorf("the file has %d lines: %q", len(lines), lines[:2])
	}
	r.Has("row_count", r.Get("total")).Has("next_offset", "")
}

func TestATeamsCallersSaveIntoTheirOwnFolders(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	service := agent.StartHTTP(t, agent.Options{Env: agent.Env{"SHEETS_DIR": dir}})
	for _, name := range []string{"ann", "bob"} {
		a := service.Connect(service.Token(auth.Token{Name: name}), agent.Options{})
		a.Call("read_table", agent.Args{"table": "SCARR", "save_as": "a.csv"}).OK().Has("path", "").Mentions("hints", "console")
	}
	if files, _ := filepath.Glob(filepath.Join(dir, "*", "a.csv")); len(files) != 2 {
		t.Errorf("got %v", files)
	}
}

func TestComparingTwoSystems(t *testing.T) {
	t.Parallel()
	env := agent.Env{"SYSTEMS": "DEV,PRD", "PRD_POLICY_TABLE_DENY_PATTERNS": "MARA"}
	for system, client := range map[string]string{"DEV_": "001", "PRD_": "800"} {
		env = env.With(agent.Env{
			system + "SAP_ASHOST": "127.0.0.1", system + "SAP_SYSNR": "00", system + "SAP_CLIENT": client,
			system + "SAP_USER": "DEVELOPER", system + "SAP_PASSWD": "sandbox", system + "POLICY_TABLE_ALLOW_PATTERNS": "*",
		})
	}
	env["DEV_POLICY_TABLE_ALLOW_PATTERNS"] = "*,ZPAYEE"
	a := agent.Start(t, agent.Options{Env: env})
	compare := func(table string, more agent.Args) agent.Result {
		more["system"], more["compare_with"], more["table"] = "DEV", "prd", table
		return a.Call("read_table", more)
	}
	compare("KNA1", agent.Args{}).OK().Has("rows", "[]").Has("counts.different", "0")

	// These change only client 001.
	for _, err := range []error{
		a.SAP.Update("KNA1", sandbox.Record{"KUNNR": "0000004711"}, sandbox.Record{"ORT01": "Bonn"}),
		a.SAP.Delete("KNA1", sandbox.Record{"KUNNR": "0000001000"}),
		a.SAP.Insert("KNA1", sandbox.Record{"KUNNR": "ZZ", "ORT01": "Ulm"}),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	compare("KNA1", agent.Args{"fields": []string{"ORT01"}}).OK().Has("columns", `["system","difference","KUNNR","ORT01"]`).
		Has("rows", `[["PRD","only here","0000001000","Hamburg"],["DEV","ORT01","0000004711","Bonn"],["PRD","ORT01","0000004711","Köln"],["DEV","only here","ZZ","Ulm"]]`).
		Has("counts.different", "1").Has("counts.only_in", `{"DEV":1,"PRD":1}`)
	compare("KNA1", agent.Args{"fields": []string{"NAME1"}, "where": []agent.Args{is("KUNNR", "=", 4711)}}).OK().Has("rows", "[]").Has("counts.same", "1")
	compare("KNA1", agent.Args{"limit": 1}).OK().Has("rows.#", "1").Has("more", "true").Has("counts.different", "1")
	if lines := savedLines(t, compare("KNA1", agent.Args{"limit": 1, "save_as": "diff.xlsx"})); len(lines) != 5 {
		t.Errorf("the file has %q", lines)
	}

	// SAP's reader may have rounded a DECFLOAT that fills its column.
	a.SAP.Table(sandbox.Table{Name: "ZRATES", Fields: "ID INT4 key\nRATE D16N", Data: "1|1.5\n2|1234567890123456"})
	compare("ZRATES", agent.Args{}).OK().Has("counts.same", "1").Has("counts.unknown", "1")

	// Each system's policy holds, also for the columns that only one of them withholds.
	compare("MARA", agent.Args{}).Fails("denied").Mentions("error.message", "on PRD")
	a.SAP.Table(sandbox.Table{Name: "ZPAYEE", Fields: "MANDT MANDT key\nID INT4 key\nBANKN CHAR18", Data: "1|12345678"})
	compare("ZPAYEE", agent.Args{}).OK().Has("columns.#", "3").Mentions("hints", "not compared", "BANKN")
	compare("ZPAYEE", agent.Args{"fields": []string{"BANKN"}}).Fails("denied")
	a.SAP.Dictionary.View(ddic.Type{Name: "ZV_REPEATS", Base: "SFLIGHT"}, "MANDT SFLIGHT-MANDT key\nCARRID SFLIGHT-CARRID key")
	compare("ZV_REPEATS", agent.Args{}).Fails("conflict")
	for _, other := range []string{"DEV", "QAS"} {
		a.Call("read_table", agent.Args{"system": "DEV", "table": "KNA1", "compare_with": other}).Fails("invalid_argument").Mentions("error.hint", "PRD")
	}
}
