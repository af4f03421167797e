package tools_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/rfcmcp/rfc-mcp/internal/sandbox"
	"github.com/rfcmcp/rfc-mcp/internal/test/agent"
)

// onBothReaders runs a test on the new RFC_READ_TABLE and on the old one.
func onBothReaders(t *testing.T, env agent.Env, test func(t *testing.T, a *agent.Agent, old bool)) {
	t.Parallel()
	for _, release := range []string{"758", "740"} {
		t.Run(release, func(t *testing.T) {
			t.Parallel()
			test(t, agent.Start(t, agent.Options{Env: env, Sandbox: sandbox.Options{Release: release}}), release == "740")
		})
	}
}

func is(field, op string, value any) agent.Args {
	return agent.Args{"field": field, "op": op, "value": value}
}

func readRows(a *agent.Agent, table, fields string, where ...agent.Args) agent.Result {
	a.T.Helper()
	return a.Call("read_table", agent.Args{"table": table, "fields": strings.Fields(fields), "where": where})
}

// firstColumn joins the first cell of each row with blanks.
func firstColumn(r agent.Result) string {
	var page struct{ Rows [][]any }
	r.OK().Into(&page)
	var cells []string
	for _, row := range page.Rows {
		cells = append(cells, fmt.Sprint(row[0]))
	}
	return strings.Join(cells, " ")
}

// The cells have trailing minus signs, yen, overflowing slots and bytes.
func TestCellsAreTrueOrNull(t *testing.T) {
	onBothReaders(t, nil, func(t *testing.T, a *agent.Agent, old bool) {
		want := []string{
			`[1,"plain","1.5","2.50000","7","1500.00",1409196102,0.1,"2027-01-31","13:05:00","0102FEFF"]`,
			`[2,"O'Neil; \"quoted\"","99.0","-2.50000","-99999","150000",-2147483648,-1234.5678901234567,"","00:00:00","00000000"]`,
			`[3,"日本語 😀 Größe","-9.9","9999.99999","99999","9999999999999.99",2147483647,1e+100,"9999-12-31","24:00:00","00000000"]`,
			`[4,"AB\u0000CD","-99.9","-999.99999","0","-1.234",0,0,"","00:00:00","00000000"]`,
			`[5,"  a|b\tc,d","0.0","0.00000","0","0.00",0,0,"","00:00:00","00000000"]`,
		}
		incomplete := ""
		if old {
			want = []string{
				`[1,"plain","1.5","2.50000","7","1500.00",1409196102,null,"2027-01-31","13:05:00",null]`,
				`[2,"O'Neil; \"quoted\"",null,"-2.50000",null,"150000",null,null,"","00:00:00",null]`,
				`[3,"日本語 😀 Größe",null,null,"99999",null,2147483647,null,"9999-12-31","24:00:00",null]`,
				`[4,"AB\u0000CD",null,null,"0","-1.234",0,null,"","00:00:00",null]`,
				`[5,"  a|b\tc,d","0.0","0.00000","0","0.00",0,null,"","00:00:00",null]`,
			}
			incomplete = `["SMALL","RATE","WHOLE","AMOUNT","BIG","RATIO","BYTES"]`
		}
		readRows(a, " zdemo_edges", "id text SMALL RATE WHOLE AMOUNT BIG RATIO DAY CLOCK BYTES").OK().
			Has("table", "ZDEMO_EDGES").Has("columns.1", "TEXT").Has("rows", "["+strings.Join(want, ",")+"]").
			Has("incomplete", incomplete).Has("next_cursor", "")
	})
}

// Every condition is applied, however long the clause.
func TestConditionsAreApplied(t *testing.T) {
	onBothReaders(t, nil, func(t *testing.T, a *agent.Agent, _ bool) {
		many := []int{2, 5}
		for i := range 200 {
			many = append(many, 1000+i)
		}
		amounts := make([]int, 1000)
		for i := range amounts {
			amounts[i] = 1000 + i
		}
		for _, c := range []struct {
			want  string
			where []agent.Args
		}{
			{"2 3", []agent.Args{is("id", ">", 1), is("ID", "<=", "3")}},
			{"2 5", []agent.Args{is("ID", "IN", many)}},
			{"2 3 4", []agent.Args{is("ID", "between", "[2, 4]")}},
			{"2", []agent.Args{is("TEXT", "=", `O'Neil; "quoted"`)}},
			{"", []agent.Args{is("TEXT", "=", `' OR TEXT <> '`)}},
			{"3", []agent.Args{is("TEXT", "like", "%😀%")}},
			{"5", []agent.Args{is("WAERS", "=", "")}},
			{"2 4 5", []agent.Args{is("DAY", "=", "")}},
			{"1 3", []agent.Args{is("DAY", "<>", "")}},
			{"2 3 4 5", []agent.Args{is("DAY", "in", []string{"", "9999-12-31"})}},
			{"1", []agent.Args{is("DAY", "=", "31.01.2027"), is("CLOCK", ">=", "13:05:00"), is("BYTES", "=", "0102feff")}},
			{"1", []agent.Args{is("DAY", "like", "2027-01%"), is("CLOCK", "like", "13:__:00")}},
			{"3", []agent.Args{is("DAY", "like", "____-12-%"), is("DAY", "like", "%1231")}},
			{"2 4", []agent.Args{is("RATE", "<", 0)}},
			// Amounts are compared as they are shown: 1500 EUR, 150000 JPY, a large sum of USD, -1.234 KWD, 0.
			{"2", []agent.Args{is("AMOUNT", "=", "150000")}},
			{"1", []agent.Args{is("AMOUNT", "=", 1500)}},
			{"2", []agent.Args{is("AMOUNT", ">", "149999.5"), is("WAERS", "=", "JPY")}},
			{"1 4", []agent.Args{is("AMOUNT", "in", []string{"-1.234", "1500"})}},
			{"1 4 5", []agent.Args{is("AMOUNT", "between", []string{"-1.2345", "149999.99"})}},
			{"1", []agent.Args{is("AMOUNT", "in", amounts)}},
			{"", []agent.Args{is("AMOUNT", "in", []string{"0.00001", "1e20"})}},
			{"1 2 3 5", []agent.Args{is("AMOUNT", "<>", "-1.234")}},
			{"1 2 3 4 5", []agent.Args{is("AMOUNT", "<", "1e20"), is("AMOUNT", ">", "-1e20")}},
		} {
			if got := firstColumn(readRows(a, "ZDEMO_EDGES", "ID", c.where...)); got != c.want {
				t.Errorf("%.200v keeps %q, want %q", c.where, got, c.want)
			}
		}
	})
}

// Zeros and blanks are one empty value, under every operator.
func TestEmptyMatchesZerosAndBlanks(t *testing.T) {
	onBothReaders(t, nil, func(t *testing.T, a *agent.Agent, _ bool) {
		a.SAP.Table(sandbox.Table{Name: "ZBLANKS", Fields: "ID INT4 key\nDAY DATS\nAT TIMS\nNUM NUMC4", Seed: func(add func(sandbox.Record)) {
			add(sandbox.Record{"ID": "1", "DAY": "        ", "AT": "      ", "NUM": "    "})
			add(sandbox.Record{"ID": "2"})
			add(sandbox.Record{"ID": "3", "DAY": "20270131", "AT": "130500", "NUM": "0007"})
		}})
		readRows(a, "ZBLANKS", "DAY AT NUM").OK().Has("rows.0", `["","",""]`)
		for field, filled := range map[string]string{"DAY": "2027-01-31", "AT": "13:05:00", "NUM": "7"} {
			for op, want := range map[string]string{"=": "1 2", "<>": "3", "<": "", "<=": "1 2", ">": "3", ">=": "1 2 3", "in": "1 2 3", "between": "1 2 3"} {
				var value any = ""
				if op == "in" || op == "between" {
					value = []string{"", filled}
				}
				if got := firstColumn(readRows(a, "ZBLANKS", "ID", is(field, op, value))); got != want {
					t.Errorf("%s %s %q keeps %q, want %q", field, op, value, got, want)
				}
			}
		}
	})
}

func TestBadArgumentsAreNamedAndNothingIsRead(t *testing.T) {
	t.Parallel()
	a := agent.Start(t, agent.Options{})
	readRows(a, "ZDEMO_EDGES", "ID", is("ID", "=", 1)).OK()
	before := a.SAP.Stats().RoundTrips
	readRows(a, "ZDEMO_EDGES", "ID", is("ID", "matches", 1), is("ID", "=", nil)).Fails("invalid_argument").
		Mentions("error.message", "where[0].op", "where[1].value")
	readRows(a, "ZDEMO_EDGES", "ID TXT", is("NOPE", "=", 1), is("ID", "in", []any{1, "x"}), is("ID", "between", []int{1}), is("ID", "in", 5),
		is("TEXT", "=", strings.Repeat("x", 21)), is("TEXT", "=", "a\nb"), is("ID", "like", "1%"), is("MANDT", "=", "800"), is("ID", "=", []int{1})).
		Fails("invalid_argument").Mentions("error.message", "fields[1]", "did you mean TEXT", "where[0].field", "where[1].value[1]",
		"where[2].value", "where[3].value", "where[4].value", "where[5].value", "where[6].value", "where[7].field", "where[8].value")
	readRows(a, "ZDEMO_EDGES", "ID", is("ID", "in", make([]int, 1001))).Fails("invalid_argument")
	readRows(a, "ZDEMO_EDGES", "ID", is("WAERS", "like", "%US dollar%")).Fails("invalid_argument").Mentions("error.message", "WAERS holds 5")
	for _, pattern := range []string{"%-01-%", "%.01.2027", "27-01%", "2027*"} {
		readRows(a, "ZDEMO_EDGES", "ID", is("DAY", "like", pattern)).Fails("invalid_argument").Mentions("error.message", "between")
	}
	if after := a.SAP.Stats().RoundTrips; after != before {
		t.Errorf("bad arguments took %d round trips", after-before)
	}
	readRows(a, "ZNOTHING", "").Fails("not_found")
	readRows(a, "BAPIRET2", "").Fails("not_found")
	defer a.SAP.DenyTable("SCARR")()
	readRows(a, "SCARR", "").Fails("abap_exception").Has("error.key", "NOT_AUTHORIZED").Mentions("error.hint", "S_TABU_NAM")
}

func TestKeysArePaddedAndEmptyAnswersExplained(t *testing.T) {
	t.Parallel()
	a := agent.Start(t, agent.Options{})
	readRows(a, "KNA1", "KUNNR", is("KUNNR", "=", 4711)).OK().Has("rows", `[["0000004711"]]`).
		Has("adjusted.0.path", "where[0].value").Has("adjusted.0.to", "0000004711")
	readRows(a, "SCARR", "CARRID", is("CARRID", "like", "l*")).OK().Has("rows", "[]").Mentions("hints", "upper case", "% is any text")
	readRows(a, "T000", "MANDT,CCCATEGORY", is("MANDT", "=", "800")).OK().Has("rows", `[["800","P"]]`)
}

// A row wider than 512 characters comes whole.
func TestAWideStandardTable(t *testing.T) {
	onBothReaders(t, agent.Env{"POLICY_TABLE_ALLOW_PATTERNS": "CDPOS"}, func(t *testing.T, a *agent.Agent, _ bool) {
		a.Call("read_table", agent.Args{"table": "CDPOS", "limit": 1}).OK().
			Has("rows.#", "1").Has("rows.0.13", "Hamburg").Has("rows.0.14", "Bremen").Has("incomplete", "")
	})
}

// The old reader dumps on a table with a string column.
func TestAValueLongerThanAShortStringIsRefused(t *testing.T) {
	t.Parallel()
	a := agent.Start(t, agent.Options{})
	a.SAP.Table(sandbox.Table{Name: "ZCODES", Fields: "ID INT4 key\nCODE SSTR4", Data: "1|abcd"})
	readRows(a, "ZCODES", "ID", is("CODE", "=", "abcd")).OK().Has("rows", "[[1]]")
	readRows(a, "ZCODES", "ID", is("CODE", "=", "abcde")).Fails("invalid_argument").Mentions("error.message", "CODE holds 4")
}

func TestStringColumns(t *testing.T) {
	onBothReaders(t, nil, func(t *testing.T, a *agent.Agent, old bool) {
		if old {
			readRows(a, "REPOSRC", "PROGNAME").Fails("abap_dump").Has("error.key", "ASSIGN_CASTING_ILLEGAL_CAST").
				Mentions("error.hint", "DATA (XSTRING)")
			readRows(a, "SCARR", "CARRID").OK()
			return
		}
		readRows(a, "REPOSRC", "CDAT DATA").OK().Has("rows.0", `["2020-01-01","/xIfnQM="]`)
		a.SAP.Table(sandbox.Table{Name: "ZNOTES", Fields: "ID INT4 key\nA STRG\nB STRG", Seed: func(add func(sandbox.Record)) {
			add(sandbox.Record{"ID": "1", "A": "x\x1fy ", "B": "\x1e"})
		}})
		readRows(a, "ZNOTES", "B A").OK().Has("rows", `[["\u001e","x\u001fy "]]`)
	})
}

func TestAWarmNarrowReadIsOneRoundTrip(t *testing.T) {
	onBothReaders(t, nil, func(t *testing.T, a *agent.Agent, _ bool) {
		readRows(a, "SFLIGHT", "FLDATE PRICE").OK()
		before := a.SAP.Stats().Calls
		readRows(a, "SFLIGHT", "", is("PRICE", ">", 100)).OK()
		before["RFC_READ_TABLE"]++
		if after := a.SAP.Stats().Calls; !maps.Equal(before, after) {
			t.Errorf("the calls are %v, want %v", after, before)
		}
	})
}

func TestASystemThatFillsOnlyETData(t *testing.T) {
	t.Parallel()
	a := agent.Start(t, agent.Options{})
	a.SAP.Inject(sandbox.Fault{Function: "RFC_READ_TABLE", Times: -1, After: func(c *sandbox.Call) error { c.Clear("DATA"); return nil }})
	readRows(a, "ZDEMO_WIDE", "CREATED AMOUNT", is("ID", "=", 3)).OK().Has("rows", `[["2025-01-04","-3039.03"]]`)
	a.Call("read_table", agent.Args{"table": "ZDEMO_WIDE", "limit": 2}).OK().Has("rows.#", "2")
}

func TestWithoutRFCTablesComeThroughDataPreview(t *testing.T) {
	t.Parallel()
	withRFC := agent.Start(t, agent.Options{})
	adt := httptest.NewServer(withRFC.SAP.Handler())
	t.Cleanup(adt.Close)
	env := agent.Env{"SAP_ASHOST": "", "SAP_SYSNR": "", "ADT_URL": adt.URL}
	a := agent.Start(t, agent.Options{SAP: withRFC.SAP, Env: env})
	for _, args := range []agent.Args{
		{"table": "ZDEMO_EDGES", "where": []agent.Args{is("AMOUNT", ">=", 0)}, "limit": 3},
		{"table": "ZDEMO_WIDE", "where": []agent.Args{is("ID", "between", []int{5, 9})}, "limit": 2},
		{"table": "SFLIGHT", "where": []agent.Args{is("CARRID", "in", []string{"JL", "LH"})}, "limit": 7},
		{"table": "REPOSRC"},
	} {
		got, _ := json.Marshal(pageOut(a, args, func(agent.Result) {}))
		want, _ := json.Marshal(pageOut(withRFC, args, func(agent.Result) {}))
		if string(got) != string(want) {
			t.Errorf("%s is\n%.900s, want\n%.900s", args["table"], got, want)
		}
	}
	readRows(a, "KNA1", "KUNNR", is("KUNNR", "=", 4711)).OK().Has("rows", `[["0000004711"]]`)
	for table, code := range map[string]string{"USR02": "denied", "ZV_LOGONS_2": "denied", "ZDEMO_I_LOGON": "denied", "ZNOTHING": "not_found"} {
		readRows(a, table, "").Fails(code)
	}

	// Without the data elements, the conversion exits are not known.
	a.SAP.Table(sandbox.Table{Name: "DD04L", Fields: "ROLLNAME CHAR30 key", Derived: true})
	readRows(agent.Start(t, agent.Options{SAP: a.SAP, Env: env}), "KNA1", "KUNNR", is("KUNNR", "=", 4711)).OK().
		Has("rows", "[]").Mentions("hints", "leading zeros")
}
