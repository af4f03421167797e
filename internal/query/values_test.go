package query_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rfcmcp/rfc-mcp/internal/sandbox"
	"github.com/rfcmcp/rfc-mcp/internal/sandbox/ddic"
	"github.com/rfcmcp/rfc-mcp/internal/test/agent"
)

func wantRows(t *testing.T, a *agent.Agent, cases map[string]string) {
	t.Helper()
	for sql, rows := range cases {
		if r := ask(a, sql); r.Get("rows") != rows {
			t.Errorf("%s\n got %s\nwant %s", sql, r.JSON, rows)
		}
	}
}

func TestValuesAndFiltersAreAsInReadTable(t *testing.T) {
	onRoutes(t, routes, agent.Options{}, func(t *testing.T, a *agent.Agent) {
		wantRows(t, a, map[string]string{
			"SELECT netwr, waerk, erdat, erzet FROM vbak WHERE kunnr = '2000'":                               `[["150000","JPY","2026-03-16","02:10:00"]]`,
			"SELECT vbeln FROM vbak WHERE netwr > 2000 ORDER BY vbeln DESC":                                  `[["0000005003"],["0000005001"]]`,
			"SELECT waerk, SUM(netwr) FROM vbak GROUP BY waerk HAVING SUM(netwr) > 3000":                     `[["JPY","150000"]]`,
			"SELECT AVG(netwr), MAX(netwr), COUNT(*) FROM vbak WHERE waerk = 'EUR'":                          `[["1132.50","2025.00",2]]`,
			"SELECT SUM(netwr), MIN(erdat), COUNT(*) FROM vbak WHERE waerk = 'CHF'":                          `[[null,null,0]]`,
			"SELECT posnr FROM vbap WHERE vbeln = 5001 AND posnr = 20":                                       `[["000020"]]`,
			"SELECT COUNT(*) FROM vbak WHERE erdat BETWEEN '01.02.2026' AND DATE '2026-12-31'":               `[[2]]`,
			"SELECT vdatu - erdat, erdat + INTERVAL '1' MONTH FROM vbak WHERE vbeln = '5001'":                `[[21,"2026-02-12"]]`,
			"SELECT name1 FROM kna1 WHERE ort01 ILIKE 'KÖLN'":                                                `[["Demo Werke AG"]]`,
			"SELECT k.kunnr, a.vbeln FROM kna1 k LEFT JOIN vbak a ON a.kunnr = k.kunnr WHERE k.land1 = 'US'": `[["0000001001",null]]`,
		})
		fromTable := a.Call("read_table", agent.Args{"table": "TCURR", "fields": []string{"GDATU", "FCURR", "UKURS"},
			"where": []agent.Args{{"field": "GDATU", "op": ">=", "value": "2027-01-01"}}}).OK()
		ask(a, "SELECT gdatu, fcurr, ukurs FROM tcurr WHERE gdatu >= '2027-01-01' ORDER BY kurst, fcurr, tcurr, gdatu DESC").
			Has("rows", fromTable.Get("rows")).Mentions("rows", "2027-")
	})
}

func TestTextFunctionsSeeTheWholeText(t *testing.T) {
	t.Parallel()
	a := start(t, olderReader, agent.Options{Sandbox: sandbox.Options{Orders: 20}})
	a.SAP.Table(sandbox.Table{Name: "ZNOTES", Fields: "ID INT4 key\nNOTE CHAR10", Data: "1|a\x00late\n2|a"})
	wantRows(t, a, map[string]string{
		"SELECT id FROM znotes WHERE note ILIKE '%late'": `[[1]]`,
		"SELECT id FROM znotes WHERE note ILIKE 'a'":     `[[2]]`,
	})
	ask(a, "SELECT LEFT(note, -1) FROM znotes").Fails("invalid_argument").Mentions("error.message", "negative")
	ask(a, "SELECT STRING_AGG(LPAD(a.vbeln, 10000)) FROM vbak a, vbak b").Fails("invalid_argument").Mentions("error.message", "4 MiB")
}

func TestTheBlankDateAndTheZeroDateAreOne(t *testing.T) {
	onRoutes(t, []string{overADT, olderReader}, agent.Options{}, func(t *testing.T, a *agent.Agent) {
		a.SAP.Table(sandbox.Table{Name: "ZDAYS", Fields: "ID CHAR1 key\nDAY DATS", Data: "a|00000000"})
		must(t, a.SAP.Insert("ZDAYS", sandbox.Record{"ID": "b", "DAY": "        "}))
		wantRows(t, a, map[string]string{
			"SELECT id FROM zdays ORDER BY day, id LIMIT 1":                    `[["a"]]`,
			"SELECT COUNT(DISTINCT day) FROM zdays":                            `[[1]]`,
			"SELECT day, COUNT(*) FROM zdays GROUP BY day HAVING COUNT(*) > 1": `[["",2]]`,
		})
	})
}

func TestDecimalsAreExact(t *testing.T) {
	onRoutes(t, routes, agent.Options{}, func(t *testing.T, a *agent.Agent) {
		a.SAP.Table(sandbox.Table{Name: "ZEXACT", Fields: "ID CHAR1 key\nV DEC31.2", Data: "a|12345678901234567890123456.01\nb|0.10\nc|0.20\nd|-0.01"})
		wantRows(t, a, map[string]string{
			"SELECT SUM(v), AVG(v) FROM zexact":                                        `[["12345678901234567890123456.30","3086419725308641972530864.075"]]`,
			"SELECT SUM(v) FROM zexact WHERE id IN ('b','c') HAVING SUM(v) = 0.3":      `[["0.30"]]`,
			"SELECT v * 3 + 0.001, v / 3, ROUND(v * 2.5, 1) FROM zexact WHERE v = 0.1": `[["0.301","0.03333333333333","0.3"]]`,
			"SELECT id FROM zexact WHERE v > 12345678901234567890123456.00":            `[["a"]]`,
		})
		ask(a, "SELECT v / (v - v) FROM zexact").Fails("invalid_argument").Mentions("error.message", "NULLIF")
	})
}

func TestATotalAcrossCurrenciesOrUnitsIsRefused(t *testing.T) {
	onRoutes(t, routes, agent.Options{Sandbox: sandbox.Options{Orders: 20}}, func(t *testing.T, a *agent.Agent) {
		for sql, column := range map[string]string{
			"SELECT SUM(netwr) FROM vbak":                                             "WAERK",
			"SELECT AVG(netwr) FROM vbak":                                             "WAERK",
			"SELECT SUM(CAST(netwr AS DECIMAL(15,2))) FROM vbak":                      "WAERK",
			"SELECT auart FROM vbak GROUP BY auart HAVING SUM(netwr) < 0":             "WAERK",
			"SELECT SUM(netwr) OVER () FROM vbak":                                     "WAERK",
			"SELECT vbeln FROM vbak WHERE netwr > (SELECT AVG(netwr) FROM vbak)":      "WAERK",
			"SELECT SUM(t) FROM (SELECT waerk, SUM(netwr) AS t FROM vbak GROUP BY 1)": "WAERK",
			"SELECT SUM(netwr) FROM (SELECT netwr FROM vbak) t":                       "does not select its currency",
			"SELECT waerk, SUM(kwmeng) FROM vbap GROUP BY waerk":                      "VRKME",
			"SELECT SUM(wmeng) FROM vbep":                                             "Join VBAP",
		} {
			ask(a, sql).Fails("invalid_argument").Mentions("error.message", column)
		}
		wantRows(t, a, map[string]string{
			"SELECT SUM(netwr) FROM vbak WHERE kunnr = '2000'":                                                    `[["150000"]]`,
			"SELECT SUM(CASE WHEN waerk = 'JPY' THEN netwr ELSE 0 END) FROM vbak WHERE vbeln < '6000'":            `[["150000"]]`,
			"SELECT SUM(WITHOUT_UNIT(netwr)) FROM vbak WHERE vbeln < '6000'":                                      `[["152265.00"]]`,
			"SELECT SUM(wmeng) FROM vbep e JOIN vbap p ON p.vbeln = e.vbeln AND p.posnr = e.posnr GROUP BY vrkme": `[["18.000"]]`,
		})
	})
}

func TestABAPSpellingKeepsWorking(t *testing.T) {
	onRoutes(t, []string{overADT, olderReader}, agent.Options{}, func(t *testing.T, a *agent.Agent) {
		wantRows(t, a, map[string]string{
			"SELECT SINGLE carrid FROM scarr WHERE carrid EQ 'LH'.":                                                    `[["LH"]]`,
			"SELECT FROM scarr FIELDS carrid && '-' && currcode AS x WHERE carrid = 'LH'":                              `[["LH-EUR"]]`,
			"SELECT vbeln FROM vbak UP TO 1 ROWS WHERE lifsk IS INITIAL ORDER BY PRIMARY KEY":                          `[["0000005001"]]`,
			"SELECT COUNT( DISTINCT a~kunnr ) FROM ( vbak AS a INNER JOIN vbap AS p ON p~vbeln = a~vbeln )":            `[[3]]`,
			"SELECT COUNT( * ) FROM kna1 AS k JOIN vbak AS a JOIN vbap AS p ON p~vbeln = a~vbeln ON a~kunnr = k~kunnr": `[[4]]`,
			"SELECT CASE waerk WHEN 'JPY' THEN 'far' ELSE 'near' END FROM vbak ORDER BY vbeln DESCENDING":              `[["far"],["near"],["near"]]`,
			"SELECT STRING_AGG( matnr, ',' ORDER BY posnr DESCENDING ) FROM vbap WHERE vbeln = '0000005001'":           `[["000000000000000023,PUMP-100"]]`,
			"SELECT AVG( kwmeng AS DEC( 10, 1 ) ), DIVISION( 2, 3, 2 ), DIV( 7, 2 ), MOD( -7, 2 ) FROM vbap":           `[["4.5","0.67",3,-1]]`,
			"SELECT LPAD( LTRIM( vbeln, '0' ), 6, '.' ), CAST( 7 AS NUMC( 3 ) ), INSTR( ernam, 'V' ), CONCAT_WITH_SPACE( auart, vkorg, 1 )," +
				" DATS_ADD_MONTHS( '20260131', 1 ), SUBSTRING( erdat, 1, 6 ) FROM vbak WHERE vbeln = '5001'": `[["..5001","007",3,"TA 1000","2026-02-28","202601"]]`,
			"SELECT mandt FROM t000 WHERE mandt = '800' UNION DISTINCT ( SELECT mandt FROM vbak ) ORDER BY mandt": `[["001"],["800"]]`,
		})
	})
}

func TestMistakesAreNamed(t *testing.T) {
	t.Parallel()
	a := start(t, olderReader, agent.Options{})
	for sql, phrase := range map[string]string{
		"SELECT netw FROM vbak":                                                                          "NETWR",
		"SELECT vbeln FROM vbak a JOIN vbap p ON 1 = 1":                                                  "A.VBELN or P.VBELN",
		"SELECT kunnr, COUNT(*) FROM vbak":                                                               "add it to GROUP BY",
		"SELECT vbeln FROM vbak WHERE SUM(netwr) > 1":                                                    "HAVING",
		"SELECT vbeln FROM vbak WHERE erdat = '2026-02-30'":                                              "is not a date",
		"SELECT vbeln FROM vbak WHERE netwr = ernam":                                                     "CAST",
		"SELECT (SELECT vbeln FROM vbap) FROM vbak":                                                      "several rows",
		"SELECT year_of(erdat) FROM vbak":                                                                "YEAR",
		"SELECT carrid connid FROM spfli":                                                                "comma",
		"SELECT vbeln FROM vbak UNION SELECT 1, 2 FROM vbak":                                             "numbers of columns",
		"SELECT " + strings.Repeat("NULLIF(", 25) + "vbeln" + strings.Repeat(",'1')", 25) + " FROM vbak": "too complex",
		"SELECT " + strings.Repeat("CASE ", 25) + "1" + strings.Repeat(" WHEN 1 THEN 1 WHEN 2 THEN 2 END", 25) + " FROM vbak": "too complex",
	} {
		ask(a, sql).Fails("invalid_argument").Mentions("error.message", phrase)
	}
	ask(a, "SELECT vbeln FROM vbak WHERE auart = 'ta'").Has("rows", "[]").Mentions("hints", "upper case")
}

func TestSaveAsWritesEveryRow(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	a := start(t, overADT, agent.Options{Sandbox: sandbox.Options{Orders: 150}, Env: agent.Env{"SHEETS_DIR": folder}})
	save := agent.Args{"sql": "SELECT vbeln, netwr * 2 AS twice FROM vbak ORDER BY vbeln", "save_as": "orders.csv"}
	a.Call("query_abap_data", save).OK().Has("row_count", "153").Has("more", "false")
	saved, err := os.ReadFile(filepath.Join(folder, "orders.csv"))
	must(t, err)
	if strings.Count(string(saved), "\n") != 154 || !strings.Contains(string(saved), ",300000") {
		t.Errorf("the file starts with %.300s", saved)
	}
	a.Call("query_abap_data", save).Fails("conflict")
	a.Call("query_abap_data", agent.Args{"sql": "SELECT SUM(netwr) FROM vbak", "save_as": "total.xlsx"}).Fails("invalid_argument")
	if files, _ := os.ReadDir(folder); len(files) != 1 {
		t.Errorf("the folder has %v", files)
	}
}

func TestACDSEntityIsReadThroughADT(t *testing.T) {
	onRoutes(t, []string{overADT, withoutRFC}, agent.Options{}, func(t *testing.T, a *agent.Agent) {
		a.SAP.Dictionary.View(ddic.Type{Name: "ZDEMO_FLIGHTS", Class: ddic.ClassEntity, Base: "SFLIGHT", Source: "ZDEMO_FLIGHTS"},
			"MANDT SFLIGHT-MANDT key\nCARRID SFLIGHT-CARRID key\nCONNID SFLIGHT-CONNID key\nFLDATE SFLIGHT-FLDATE key")
		sqlView := ask(a, "SELECT carrid, COUNT(*) FROM zdemo_v_flights WHERE fldate > '2020-01-01' GROUP BY carrid ORDER BY 1").OK()
		wantRows(t, a, map[string]string{
			"SELECT carrid, COUNT(*) FROM zdemo_flights WHERE fldate > '2020-01-01' GROUP BY carrid ORDER BY 1":       sqlView.Get("rows"),
			"SELECT carrid, COUNT(*) FROM zdemo_flights JOIN (SELECT SINGLE 1 FROM scarr) t ON 1 = 1 GROUP BY carrid": sqlView.Get("rows"),
		})
	})
}

func TestTheBestCustomersOfEachCurrencyTakeOneShortAnswer(t *testing.T) {
	t.Parallel()
	var answers []string
	for route, status := range map[string]string{overADT: "", olderReader: "JOIN vbuk s ON s.vbeln = a.vbeln"} {
		a := start(t, route, agent.Options{Sandbox: sandbox.Options{Orders: 300}})
		r := ask(a, `SELECT waerk, kunnr, name1, total FROM (
			SELECT a.waerk, a.kunnr, k.name1, SUM(a.netwr) total, ROW_NUMBER() OVER (PARTITION BY a.waerk ORDER BY SUM(a.netwr) DESC) n
			FROM vbak a JOIN kna1 k ON k.kunnr = a.kunnr `+status+` WHERE gbstk <> 'C' GROUP BY a.waerk, a.kunnr, k.name1
		) WHERE n <= 5 ORDER BY waerk, n`).OK().Has("rows.#", "20")
		answers = append(answers, r.JSON)
	}
	if t.Logf("%d bytes", len(answers[0])); answers[0] != answers[1] || len(answers[0]) > 1500 {
		t.Errorf("the releases answer %q", answers)
	}
}
