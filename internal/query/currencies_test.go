package query_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/rfcmcp/rfc-mcp/internal/sandbox"
	"github.com/rfcmcp/rfc-mcp/internal/sandbox/ddic"
	"github.com/rfcmcp/rfc-mcp/internal/test/agent"
)

var allTables = agent.Options{Env: agent.Env{"POLICY_TABLE_ALLOW_PATTERNS": "Z*, VBAK"}}

// addLedger creates tables like T001, BKPF, BSEG and MBEW. Company JP keeps its books in
// yen, and KW in dinars. Item 3 is cleared by a document in another currency.
func addLedger(a *agent.Agent) {
	a.SAP.Table(sandbox.Table{Name: "ZCOMPANY", Fields: "BUKRS BUKRS key\nWAERS WAERS", Data: "DE|EUR\nJP|JPY\nKW|KWD"})
	a.SAP.Table(sandbox.Table{Name: "ZHEAD", Fields: "BUKRS BUKRS key\nBELNR BELNR_D key\nWAERS WAERS", Data: "DE|A|JPY\nJP|A|EUR\nJP|B|JPY\nKW|A|KWD"})
	a.SAP.Table(sandbox.Table{
		Name: "ZITEM",
		Fields: "ID INT4 key\nBUKRS BUKRS\nBELNR BELNR_D\nAUGBL BELNR_D\n" +
			"DMBTR CURR13.2 ref=ZCOMPANY-WAERS\nWRBTR CURR13.2 ref=ZHEAD-WAERS",
		Data: "1|DE|A|A|900.00|1500.00\n2|JP|A|A|1500.00|900.00\n3|JP|B|A|5.00|5.00\n4|KW|A|A|12.34|12.34",
	})
	a.SAP.Table(sandbox.Table{Name: "ZSTOCK", Fields: "PLANT CHAR4 key\nSALK3 CURR13.2 ref=ZCOMPANY-WAERS", Data: "JP01|1500.00"})
}

func read(a *agent.Agent, table, fields string, where ...any) agent.Result {
	a.T.Helper()
	var conditions []agent.Args
	for i := 0; i < len(where); i += 3 {
		conditions = append(conditions, agent.Args{"field": where[i], "op": where[i+1], "value": where[i+2]})
	}
	return a.Call("read_table", agent.Args{"table": table, "fields": strings.Fields(fields), "where": conditions})
}

func TestACurrencyInAnotherTableIsLookedUp(t *testing.T) {
	onRoutes(t, routes, allTables, func(t *testing.T, a *agent.Agent) {
		addLedger(a)
		const real = `[["900.00","150000"],["150000","900.00"],["500","500"],["1.234","1.234"]]`
		read(a, "ZITEM", "DMBTR WRBTR").Has("rows", real).Has("columns", `["DMBTR","WRBTR"]`).Has("internal_amounts", "")
		read(a, "ZITEM", "ID", "DMBTR", ">", 600).Has("rows", "[[1],[2]]")
		read(a, "ZITEM", "ID", "WRBTR", "in", []string{"150000", "1.234", "5"}).Has("rows", "[[1],[4]]")
		read(a, "ZITEM", "ID", "WRBTR", "between", []int{400, 1000}, "BUKRS", "=", "JP").Has("rows", "[[2],[3]]")
		read(a, "ZITEM", "DMBTR_AS_STORED", "DMBTR_AS_STORED", "=", 5).Has("rows", `[["5.00"]]`).Has("columns", `["DMBTR_AS_STORED"]`)
		wantRows(t, a, map[string]string{
			"SELECT dmbtr, wrbtr FROM zitem ORDER BY PRIMARY KEY":                                                      real,
			"SELECT bukrs, SUM(dmbtr) FROM zitem GROUP BY bukrs ORDER BY bukrs":                                        `[["DE","900.00"],["JP","150500"],["KW","1.234"]]`,
			"SELECT SUM(WITHOUT_UNIT(dmbtr)) FROM zitem WHERE bukrs = 'JP'":                                            `[["150500"]]`,
			"SELECT id FROM zitem WHERE dmbtr > 600 ORDER BY id":                                                       `[[1],[2]]`,
			"SELECT id FROM zitem WHERE bukrs = 'JP' ORDER BY dmbtr LIMIT 1":                                           `[[3]]`,
			"SELECT dmbtr FROM zitem JOIN zcompany USING (bukrs) WHERE id = 3 AND waers = 'JPY'":                       `[["500"]]`,
			"SELECT i.dmbtr FROM zhead h LEFT JOIN zitem i ON i.belnr = h.belnr AND i.dmbtr = 500 WHERE h.belnr = 'B'": `[["500"]]`,
			"SELECT wrbtr FROM zitem i JOIN zhead h ON h.bukrs = i.bukrs AND h.belnr = i.augbl WHERE id = 3":           `[["500"]]`,
		})
		ask(a, "SELECT SUM(dmbtr) FROM zitem").Fails("invalid_argument").Mentions("error.message", "would mix")
	})
}

func TestAnAmountThatStaysAsStoredSaysSoInItsName(t *testing.T) {
	onRoutes(t, routes, allTables, func(_ *testing.T, a *agent.Agent) {
		addLedger(a)
		read(a, "ZSTOCK", "SALK3", "SALK3", ">", 0).Has("rows", `[["1500.00"]]`).Has("columns", `["SALK3_AS_STORED"]`).Has("internal_amounts", `["SALK3"]`)
		read(a, "ZSTOCK", "PLANT", "SALK3", ">", 2000).Fails("invalid_argument").Mentions("error.message", "SALK3_AS_STORED")
		for sql, columns := range map[string]string{
			"SELECT * FROM zstock": `["PLANT","SALK3_AS_STORED"]`,
			"SELECT SUM(WITHOUT_UNIT(salk3)) AS total, COUNT(salk3) AS n FROM zstock WHERE salk3 > 0": `["TOTAL_AS_STORED","N"]`,
			"SELECT v * 2 AS twice FROM (SELECT salk3 AS v FROM zstock) t":                            `["TWICE_AS_STORED"]`,
			"SELECT (SELECT salk3 FROM zstock) AS v FROM zitem":                                       `["V_AS_STORED"]`,
			"SELECT plant FROM zstock WHERE WITHOUT_UNIT(salk3) > 1000":                               `["PLANT"]`,
			"SELECT salk3 FROM zstock JOIN zcompany ON bukrs = LEFT(plant, 2) WHERE salk3 = 150000":   `["SALK3"]`,
		} {
			ask(a, sql).OK().Has("columns", columns).Mentions("rows", "[[")
		}
		for _, where := range []string{
			"salk3 > 2000", "2000 < salk3", "salk3 IN (0, 2000)", "salk3 BETWEEN 0 AND 2000", "salk3 - 2000 > 0",
			"salk3 > (SELECT 2000)", "salk3 IN (SELECT 2000)", "salk3 > LENGTH(plant) * 500",
		} {
			ask(a, "SELECT plant FROM zstock WHERE "+where).Fails("invalid_argument").Mentions("error.message", "WITHOUT_UNIT")
		}
	})
}

func TestANumberOfAnEntityThatOnlyADTDescribesMayBeAStoredAmount(t *testing.T) {
	options := agent.Options{Env: agent.Env{"POLICY_TABLE_ALLOW_PATTERNS": "Z*, ZENTITY"}}
	onRoutes(t, []string{withoutRFC}, options, func(t *testing.T, a *agent.Agent) {
		addLedger(a)
		a.SAP.Dictionary.View(ddic.Type{Name: "ZENTITY", Class: ddic.ClassEntity, Base: "ZITEM", Source: "ZENTITY"}, "ID ZITEM-ID key\nDMBTR ZITEM-DMBTR")
		ask(a, "SELECT id, dmbtr FROM zentity WHERE id = 2 AND dmbtr > 0").Has("rows.#", "1").Has("columns", `["ID","DMBTR_AS_STORED"]`)
		ask(a, "SELECT id FROM zentity WHERE WITHOUT_UNIT(dmbtr) > 1000").Has("rows", "[[2]]")
		for _, sql := range []string{
			"SELECT id FROM zentity WHERE dmbtr > 2000",
			"SELECT dmbtr + 100 FROM zentity",
			"SELECT id FROM zentity GROUP BY id HAVING SUM(dmbtr) > 2000",
			"SELECT e.id FROM zentity e JOIN zitem i ON i.dmbtr = e.dmbtr",
		} {
			t.Log(sql)
			ask(a, sql).Fails("invalid_argument").Mentions("error.message", "WITHOUT_UNIT")
		}
	})
}

func TestAColumnOfTheSameNameIsNotAlwaysTheKey(t *testing.T) {
	onRoutes(t, []string{newerReader}, allTables, func(_ *testing.T, a *agent.Agent) {
		a.SAP.Table(sandbox.Table{Name: "ZINVOICE", Fields: "VBELN BELNR_D key\nFEE CURR13.2 ref=VBAK-WAERK", Data: "0000005003|5.00"})
		read(a, "ZINVOICE", "FEE").Has("rows", `[["5.00"]]`).Has("columns", `["FEE_AS_STORED"]`)
	})
}

func TestACurrencyThatMayNotBeReadIsNotLookedUp(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ name, allowed, deniedBySAP string }{
		{"the policy", "ZITEM", ""}, {"SAP", "Z*", "ZCOMPANY"}, {"TCURX", "Z*", "TCURX"},
	} {
		t.Run(c.name, func(t *testing.T) {
			a := start(t, newerReader, agent.Options{Env: agent.Env{"POLICY_TABLE_ALLOW_PATTERNS": c.allowed}})
			addLedger(a)
			defer a.SAP.DenyTable(c.deniedBySAP)()
			read(a, "ZITEM", "DMBTR", "ID", "=", 2).Has("rows", `[["1500.00"]]`).Has("columns", `["DMBTR_AS_STORED"]`)
			ask(a, "SELECT dmbtr FROM zitem WHERE id = 2").Has("rows", `[["1500.00"]]`).Has("columns", `["DMBTR_AS_STORED"]`)
		})
	}
}

func TestAnAmountWithoutItsCurrencyRowIsNotGuessed(t *testing.T) {
	onRoutes(t, routes, allTables, func(t *testing.T, a *agent.Agent) {
		addLedger(a)
		a.SAP.Table(sandbox.Table{Name: "ZORPHAN", Fields: "BUKRS BUKRS key\nDMBTR CURR13.2 ref=ZCOMPANY-WAERS", Data: "JP|1.00\nXX|2.00\nYY|0.00"})
		read(a, "ZORPHAN", "DMBTR").Has("rows", `[["100"],[null],["0.00"]]`).Has("incomplete", `["DMBTR"]`).Mentions("hints", "currency was not found")
		ask(a, "SELECT bukrs, SUM(dmbtr) FROM zorphan GROUP BY bukrs").Fails("invalid_argument").Mentions("error.message", "currency is missing")

		for _, op := range []string{">", "=", "<"} {
			read(a, "ZORPHAN", "BUKRS", "DMBTR", op, 50).Fails("invalid_argument").Mentions("error.message", "missing from ZCOMPANY")
		}
		read(a, "ZORPHAN", "BUKRS", "DMBTR", ">", 50, "BUKRS", "=", "XX").Fails("invalid_argument")
		read(a, "ZORPHAN", "BUKRS", "DMBTR", "<", 500, "BUKRS", "<>", "XX").Has("rows", `[["JP"],["YY"]]`)
		for _, sql := range []string{
			"SELECT bukrs FROM zorphan WHERE dmbtr > 50",
			"SELECT COUNT(*) FROM zorphan WHERE dmbtr IN (0, 200)",
			"SELECT SUM(CASE WHEN dmbtr > 50 THEN 1 ELSE 0 END) FROM zorphan",
			"SELECT bukrs FROM zorphan GROUP BY bukrs HAVING SUM(dmbtr) > 50",
			"SELECT bukrs FROM zorphan ORDER BY WITHOUT_UNIT(dmbtr) DESC LIMIT 1",
			"SELECT i.id FROM zitem i JOIN zorphan o ON o.bukrs <> i.bukrs AND o.dmbtr > 50",
			"SELECT id FROM zitem WHERE bukrs IN (SELECT bukrs FROM zorphan WHERE dmbtr > 50)",
			"SELECT id FROM zitem i LEFT JOIN zhead h ON h.bukrs = i.bukrs AND h.belnr = i.belnr AND h.waers = 'EUR' WHERE wrbtr > 10000",
		} {
			t.Log(sql)
			ask(a, sql).Fails("invalid_argument").Mentions("error.message", "currency is missing")
		}
		wantRows(t, a, map[string]string{
			"SELECT bukrs FROM zorphan WHERE dmbtr > 0 ORDER BY bukrs":                     `[["JP"],["XX"]]`,
			"SELECT bukrs FROM zorphan WHERE dmbtr < 500 AND bukrs <> 'XX' ORDER BY bukrs": `[["JP"],["YY"]]`,
			"SELECT bukrs FROM zorphan JOIN zcompany USING (bukrs) WHERE dmbtr > 50":       `[["JP"]]`,
		})
	})
}

func TestExportsOfManyDocumentsHaveRealAmounts(t *testing.T) {
	onRoutes(t, readers, allTables, func(t *testing.T, a *agent.Agent) {
		addLedger(a)
		heads, items, want := []string{}, []string{}, []string{"WRBTR,SALK3_AS_STORED"}
		for i := range 1200 {
			heads = append(heads, fmt.Sprintf("JP|N%04d|%s", i, []string{"JPY", "EUR"}[i%2]))
			items = append(items, fmt.Sprintf("JP|N%04d|7.00|7.00", i))
			want = append(want, []string{"700,7.00", "7.00,7.00"}[i%2])
		}
		a.SAP.Table(sandbox.Table{Name: "ZHEADS", Fields: "BUKRS BUKRS key\nBELNR BELNR_D key\nWAERS WAERS", Data: strings.Join(heads, "\n")})
		a.SAP.Table(sandbox.Table{
			Name: "ZITEMS", Data: strings.Join(items, "\n"),
			Fields: "BUKRS BUKRS key\nBELNR BELNR_D key\nWRBTR CURR13.2 ref=ZHEADS-WAERS\nSALK3 CURR13.2 ref=VBAK-WAERK",
		})
		for _, saved := range []agent.Result{
			a.Call("read_table", agent.Args{"table": "ZITEMS", "fields": []string{"WRBTR", "SALK3"}, "save_as": "read.csv"}),
			a.Call("query_abap_data", agent.Args{"sql": "SELECT wrbtr, salk3 FROM zitems ORDER BY belnr", "save_as": "query.csv"}),
		} {
			file, err := os.ReadFile(saved.OK().Get("path"))
			must(t, err)
			if got := strings.Fields(strings.TrimPrefix(string(file), "\uFEFF")); strings.Join(got, " ") != strings.Join(want, " ") {
				t.Errorf("%s has %d lines, and starts with %q", saved.Get("file"), len(got), got[:3])
			}
		}
		read(a, "ZITEMS", "BELNR", "WRBTR", "=", 700).Fails("invalid_argument").Mentions("error.message", "more than 100 rows of ZHEADS")
		read(a, "ZITEMS", "BELNR", "WRBTR", "=", 700, "BELNR", "<", "N0004").Has("rows", `[["N0000"],["N0002"]]`)
		read(a, "ZITEMS", "BELNR", "WRBTR", "=", 700, "BELNR", "<", "N0100").Has("rows.#", "50")
		read(a, "ZITEMS", "BELNR", "WRBTR", "=", 7, "BELNR", "<", "N0150").Has("rows.#", "75")

		a.SAP.Table(sandbox.Table{Name: "ZORPHAN", Fields: "BUKRS BUKRS key\nBELNR BELNR_D key\nWRBTR CURR13.2 ref=ZHEADS-WAERS", Data: "JP|N|7.00"})
		read(a, "ZORPHAN", "BELNR", "WRBTR", "=", 7, "BELNR", "<", "N0150").Fails("invalid_argument").Mentions("error.message", "missing from ZHEADS")
	})
}
