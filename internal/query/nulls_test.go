package query_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rfcmcp/rfc-mcp/internal/sandbox"
	"github.com/rfcmcp/rfc-mcp/internal/test/agent"
)

// addAppendedColumns creates a table whose row 1 is older than its columns, and so has NULL
// in them. Row 2 has empty values.
func addAppendedColumns(t *testing.T, a *agent.Agent) {
	a.SAP.Table(sandbox.Table{
		Name:   "ZAPPENDED",
		Fields: "ID INT4 key\nWAERS WAERS\nFLAG CHAR2\nDAY DATS\nSTEP NUMC3\nSTOCK DEC9.2\nPRICE CURR13.2 ref=ZAPPENDED-WAERS",
		Data:   "1|JPY|||||\n2|JPY|||||\n3|JPY|X|20270131|007|5.00|15.00\n4|EUR|0|20260131|001|-5.00|-15.00",
	})
	err := a.SAP.DB.Do("001", func(tx *sandbox.Tx) error {
		if _, err := tx.Open("ZAPPENDED"); err != nil {
			return err
		}
		return tx.Exec(`UPDATE ZAPPENDED SET FLAG = NULL, DAY = NULL, STEP = NULL, STOCK = NULL, PRICE = NULL WHERE ID = 1`)
	})
	if err != nil {
		t.Fatal(err)
	}
}

func idsOf(r agent.Result) string {
	var ids []string
	for _, row := range rowsOf(r) {
		ids = append(ids, fmt.Sprint(row[0]))
	}
	return strings.Join(ids, " ") + r.Get("error.message")
}

func TestANullInTheDatabaseIsComparedAsTheEmptyValue(t *testing.T) {
	onRoutes(t, routes, allTables, func(t *testing.T, a *agent.Agent) {
		addAppendedColumns(t, a)
		for condition, want := range map[string]string{
			"flag = ''": "1 2", "flag IS INITIAL": "1 2", "flag <> 'X'": "1 2 4", "flag <> ''": "3 4", "flag = '0'": "4",
			"NOT flag = 'X'": "1 2 4", "NOT flag = ''": "3 4", "NOT ( NOT flag <> 'X' )": "1 2 4", "flag NOT IN ( 'X', '0' )": "1 2",
			"flag IN ( '', 'X' )": "1 2 3", "flag NOT LIKE 'X%'": "1 2 4", "NOT ( flag = 'X' OR stock < 0 )": "1 2",
			"day < '2027-01-01'": "1 2 4", "day >= '2026-01-01'": "3 4", "step = 0": "1 2",
			"stock >= 0": "1 2 3", "stock > -6": "1 2 3 4", "stock < -1": "4", "stock BETWEEN -1 AND 1": "1 2",
			"price < 1000": "1 2 4", "price > 1000": "3", "NOT price > 1000": "1 2 4",
		} {
			if got := idsOf(ask(a, "SELECT id FROM zappended WHERE "+condition+" ORDER BY id")); got != want {
				t.Errorf("%s keeps %s, want %s", condition, got, want)
			}
		}
		for _, test := range []struct {
			field, op string
			value     any
			want      string
		}{
			{"FLAG", "=", "", "1 2"}, {"FLAG", "<>", "X", "1 2 4"}, {"FLAG", "=", "0", "4"}, {"FLAG", ">", "", "3 4"}, {"FLAG", "like", "%", "1 2 3 4"},
			{"DAY", "=", "", "1 2"}, {"DAY", "<=", "2026-12-31", "1 2 4"}, {"STEP", "in", []int{0, 7}, "1 2 3"},
			{"STOCK", "=", 0, "1 2"}, {"STOCK", "<", 0, "4"}, {"STOCK", "between", []int{-9, 1}, "1 2 4"}, {"PRICE", "<", "1000.5", "1 2 4"},
		} {
			if got := idsOf(read(a, "ZAPPENDED", "ID", test.field, test.op, test.value)); got != test.want {
				t.Errorf("%v keeps %s", test, got)
			}
		}
	})
}
