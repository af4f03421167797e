package e2e_test

import (
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rfcmcp/rfc-mcp/internal/sandbox"
	"github.com/rfcmcp/rfc-mcp/internal/test/agent"
)

func TestTableExportsEveryRowOverTheBinding(t *testing.T) {
	t.Parallel()
	for release, guidLength := range map[string]int{"758": 32, "740": 0} {
		env, _ := agent.Listen(t, agent.NewSandbox(t, sandbox.Options{Release: release}))
		out := expect(t, env, "table ZDEMO_WIDE --all --csv", 0)
		rows, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(out.Stdout, "\uFEFF"))).ReadAll()
		if err != nil || len(rows) != 2501 || strings.Contains(out.Stderr, "incomplete: GUID") != (guidLength == 0) {
			t.Fatalf("%s: %d rows, %v, %s", release, len(rows), err, out.Stderr)
		}
		for i, row := range rows[1:] {
			if row[0] != fmt.Sprintf("%010d", i+1) || len(row[2]) != guidLength || !strings.HasPrefix(row[14], fmt.Sprint("TEXT8 of row ", i+1)) {
				t.Fatalf("%s: row %d is %.60q", release, i+1, row)
			}
		}
		agent.Parse(t, expect(t, env, "table ZDEMO_EDGES ID=4 --fields TEXT,AMOUNT --json", 0).Stdout).Has("rows", `[["AB\u0000CD","-1.234"]]`)
	}
}

func TestTableConditions(t *testing.T) {
	t.Parallel()
	for want, conditions := range map[string][]string{
		"[[2],[4]]": {"id >= 2", "ID<5", "--where", "ID!=3"},
		"[[1],[3]]": {"WAERS IN EUR, USD"},
		"[[2]]":     {"TEXT like O'N%", "ID between 1,2"},
		"[]":        {"TEXT=salt and pepper"},
		"[[5]]":     {"WAERS="},
		"[[4]]":     {"--where", `[{"field":"AMOUNT","op":"<","value":0}]`},
	} {
		args := append(strings.Fields("table ZDEMO_EDGES --fields ID --json --demo"), conditions...)
		agent.Parse(t, agent.Run(t, nil, args...).Stdout).OK().Has("rows", want)
	}
	first := agent.Parse(t, expect(t, nil, "table ZDEMO_WIDE --limit 90 --json --demo", 0).Stdout).Has("rows.#", "90")
	expect(t, nil, "table ZDEMO_WIDE --limit 1 --fields NAME --demo --cursor "+first.Get("next_cursor"), 0, "Row 91")
	expect(t, nil, "table SCARR CARRID --demo", 2, "FIELD=VALUE")
	expect(t, nil, "table SCARR CARRID='LH' --demo", 2, "not SQL")
	for _, sql := range []string{`CARRID in (LH,AA)`, `CARRNAME="Lufthansa"`, `CARRNAME=Lufthansa and URL=x`, `CARRNAME like L% OR URL like h%`} {
		if out := agent.Run(t, nil, "table", "SCARR", sql, "--demo"); !strings.Contains(out.Stderr, "not SQL") {
			t.Errorf("%s is taken as a value: %s%s", sql, out.Stdout, out.Stderr)
		}
	}
	expect(t, nil, "table SCARR CARRID=>LH --demo", 1, "where[0].op")
	expect(t, nil, `table SCARR [{"field":"CARRID","op":"="}] --demo`, 1, "where[0].value: must be one value")
	expect(t, nil, `table SCARR [{"field":"CARRID","op":"=","value":"LH","not":true}] --demo`, 2, `"not" is not a key`)
	expect(t, nil, `table SCARR [{"field":1,"op":"=","value":"LH"}] --demo`, 2, "/0/field has the wrong type")
	expect(t, nil, "table SCARR --limit 0 --demo", 1, "limit")
	expect(t, nil, "table USR02 --demo", 1, "denied")
}

// The first release gave out this cursor, after the connection LH 0400. Flights would not do,
// because they move with the calendar.
func TestACursorOfAnEarlierVersionStillWorks(t *testing.T) {
	t.Parallel()
	const cursor = "Ab1T4JN_AAJMSAQwNDAw"
	agent.Parse(t, expect(t, nil, "table SPFLI CARRID=LH --limit 1 --fields CONNID --json --demo", 0).Stdout).Has("next_cursor", cursor)
	expect(t, nil, "table SPFLI CARRID=LH --limit 1 --fields CONNID --demo --cursor "+cursor, 0, "CONNID\n0401\n")
}

func TestTheTableCommandSavesAFile(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "wide.csv")
	expect(t, nil, "table ZDEMO_WIDE --fields NAME --demo --out "+path, 0, "row_count: 2500", "NAME\nRow 1\n")
	expect(t, nil, "table SCARR --demo --out "+path, 1, "never overwritten")
	if text, _ := os.ReadFile(path); strings.Count(string(text), "\n") != 2501 {
		t.Errorf("the file is %.100q", text)
	}
}

func TestTheDescribeCommandTakesTables(t *testing.T) {
	t.Parallel()
	expect(t, nil, "describe vbak --demo", 0, "currency WAERK", "VBAK.KUNNR = KNA1.KUNNR")
	agent.Parse(t, expect(t, nil, "describe VBAK NETWR --json --demo", 0).Stdout).Has("columns.2.name", "NETWR").Has("columns.#", "4")
	expect(t, nil, "describe --find customers --demo", 0, "KNA1")
	expect(t, nil, "describe USR02 --demo", 1, "denied")
}
