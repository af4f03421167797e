package main

import (
	"crypto/rand"
	"fmt"
	"os"
	"slices"
	"strings"
)

func loadJobs() []largeJob {
	load := func(t *team, action string) string {
		return t.call(tool("load_rfc_sheet", object{"function_name": createOrder, "file": "orders.csv", "action": action, "batch": rand.Text()})).key("load_id")
	}
	putOrders := func(t *team, n int) { t.putSheet("orders.csv", must(os.ReadFile(t.bench.orderSheet(n)))) }
	return []largeJob{
		{name: "Load: check, documents", size: 200, setUp: func(t *team, n int) func() {
			putOrders(t, n)
			return func() { load(t, "check") }
		}},
		{name: "Load: post, documents", size: 200, setUp: func(t *team, n int) func() {
			putOrders(t, n)
			return func() { load(t, "post") }
		}},
		{name: "Load: check one document, items", size: 500, setUp: func(t *team, n int) func() {
			oneOrder := string(must(os.ReadFile(t.bench.orderSheet(1))))
			var items strings.Builder
			for i := range n {
				fmt.Fprintf(&items, "order-0,,,,,,,%[1]d,PUMP-100,%[1]d,2\n", 20+i)
			}
			t.putSheet("orders.csv", []byte(oneOrder+items.String()))
			return func() { load(t, "check") }
		}},
		{name: "Console: a load, documents", size: 200, setUp: func(t *team, n int) func() {
			putOrders(t, n)
			id := load(t, "post")
			return func() {
				t.open("loads")
				t.open("loads/" + id)
			}
		}},
	}
}

// orderJobs export the sandbox's orders, and answer questions about them.
func orderJobs() []largeJob {
	onOrders := func(name string, next func() call) largeJob {
		return largeJob{name: name + ", orders", size: 20_000, hasOrders: true, setUp: func(t *team, _ int) func() {
			return func() { t.call(next()).text() }
		}}
	}
	export := func(extension string) largeJob {
		return onOrders("Export: "+extension, func() call {
			columns := []string{"VBELN", "ERDAT", "AUART", "KUNNR", "NETWR", "WAERK"}
			return tool("read_table", object{"table": "VBAK", "fields": columns, "save_as": rand.Text() + "." + extension})
		})
	}
	question := func(name, statement string) largeJob {
		return onOrders("SQL: "+name, func() call { return tool("query_abap_data", object{"sql": statement}) })
	}
	return []largeJob{
		export("csv"), export("xlsx"),
		question("grouped total", "SELECT waerk, SUM(netwr) FROM vbak GROUP BY waerk"),
		question("join", "SELECT p.matnr, COUNT(*) FROM vbak k JOIN vbap p ON p.vbeln = k.vbeln GROUP BY p.matnr"),
		question("window", "SELECT vbeln, RANK() OVER (PARTITION BY waerk ORDER BY netwr DESC) AS place FROM vbak ORDER BY place"),
		question("subquery", "SELECT COUNT(*) FROM vbak k WHERE NOT EXISTS (SELECT 1 FROM vbap p WHERE p.vbeln = k.vbeln AND p.posnr = 20)"),
		question("different values", "SELECT waerk, SUM(DISTINCT netwr), COUNT(DISTINCT vbeln) FROM vbak GROUP BY waerk"),
		// These two read the same rows, so they show what LIKE costs.
		question("equal", "SELECT COUNT(CASE WHEN vbeln = '77' THEN 1 END) FROM vbak"),
		question("like", "SELECT COUNT(CASE WHEN vbeln LIKE '%77%' THEN 1 END) FROM vbak"),
		onOrders("SQL: saved as csv", func() call {
			return tool("query_abap_data", object{"sql": "SELECT vbeln, netwr, waerk FROM vbak ORDER BY waerk, netwr", "save_as": rand.Text() + ".csv"})
		}),
	}
}

// orderWithItems returns a posting that no earlier one repeats.
func orderWithItems(count int) call {
	var items, schedules []object
	for i := 1; i <= count; i++ {
		items = append(items, object{"ITM_NUMBER": fmt.Sprint(i), "MATERIAL": "PUMP-100"})
		schedules = append(schedules, object{"ITM_NUMBER": fmt.Sprint(i), "REQ_QTY": "2"})
	}
	parameters := object{
		"ORDER_HEADER_IN": object{"DOC_TYPE": "TA", "SALES_ORG": "1000", "DISTR_CHAN": "10", "DIVISION": "00", "PURCH_NO_C": rand.Text()},
		"ORDER_PARTNERS":  order["ORDER_PARTNERS"], "ORDER_ITEMS_IN": items, "ORDER_SCHEDULES_IN": schedules,
	}
	return tool("run_rfc_transaction", object{"calls": []object{{"function_name": createOrder, "parameters": parameters}}})
}

func approvalJobs() []largeJob {
	confirm := []string{"POLICY_CONFIRM=always"}
	approveAndPost := func(t *team, items int) {
		posting := orderWithItems(items)
		page := "approvals/" + t.askApproval(posting)
		t.open("approvals")
		t.open(page)
		t.submit(page+"/approve", nil)
		t.call(posting).text()
	}
	return []largeJob{
		{name: "Approval: ask, approve and post, items", size: 200, settings: confirm, setUp: func(t *team, n int) func() {
			return func() { approveAndPost(t, n) }
		}},
		{name: "Approval: ask, approve and post, others that wait", size: 9, settings: confirm, setUp: func(t *team, n int) func() {
			for range n {
				t.askApproval(orderWithItems(200))
			}
			return func() { approveAndPost(t, 1) }
		}},
	}
}

func recordJobs() []largeJob {
	fill := func(n int) func(program) { return fillJournal(n, teamCaller) }
	inJournal := func(name string, work func(*team)) largeJob {
		return largeJob{name: name + ", entries in the journal", size: 20_000, prepare: fill, setUp: func(t *team, _ int) func() {
			return func() { work(t) }
		}}
	}
	find := func(filter, value string) largeJob {
		return inJournal("Records: find by "+filter, func(t *team) { t.call(tool("list_rfc_transactions", object{filter: value})).text() })
	}
	postings := func(page string) largeJob { return inJournal("Console: "+page, func(t *team) { t.open(page) }) }
	audit := func(page string) largeJob {
		return largeJob{name: "Console: " + page + ", calls", size: 1000, setUp: func(t *team, n int) func() {
			t.doing(slices.Repeat([]call{echo}, n)...).do()
			return func() { t.open(page) }
		}}
	}
	return []largeJob{
		find("key", "key 000000007"), find("document", "4711"), find("state", "unknown"), find("since", "1h"),
		postings("postings"), postings("postings?document=4711"), postings("postings?caller=bob"), postings("postings.csv"),
		audit("audit"), audit("audit.csv"),
		{name: "Console: sheets, and one more saved, files", size: 500, setUp: func(t *team, n int) func() {
			for i := range n {
				t.putSheet(fmt.Sprint(i, ".csv"), nil)
			}
			return func() {
				t.call(tool("read_table", object{"table": "SCARR", "save_as": rand.Text() + ".csv"})).text()
				t.open("sheets")
			}
		}},
	}
}
