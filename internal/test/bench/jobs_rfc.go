package main

import (
	"database/sql"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/rfcmcp/rfc-mcp/guard"
)

// key reads a string from a tool's answer.
func (r reply) key(name string) string {
	var answer object
	check(json.Unmarshal([]byte(r.text()), &answer))
	text, _ := answer[name].(string)
	return text
}

func one(name string, arguments object, command ...string) plan {
	return plan{calls: []call{tool(name, arguments)}, command: command}
}

func fixed(name string, p plan) job {
	return job{name: name, plan: func(*bench, int) plan { return p }}
}

func (p plan) with(settings ...string) plan {
	p.settings = slices.Concat(p.settings, settings)
	return p
}

const createCustomer = "BAPI_FLCUST_CREATEFROMDATA"

var newCustomer = object{"CUSTOMER_DATA": object{"CUSTNAME": "Example", "CITY": "Bonn", "COUNTR": "DE"}}

func functionJobs() []job {
	return []job{
		fixed("Search by pattern", one("search_rfc_functions", object{"pattern": "BAPI_SALES*"}, "search", "BAPI_SALES*")),
		fixed("Search in words", one("search_rfc_functions", object{"pattern": "cancel a flight booking"}, "search", "cancel a flight booking")),
		fixed("Catalogue sync", plan{command: []string{"catalog", "sync"}}),
		fixed("Interface of a large BAPI", one("get_rfc_function_interface", object{"function_name": createOrder}, "describe", createOrder)),
		fixed("Find a field", one("get_rfc_function_interface", object{"function_name": createOrder, "find": "requested delivery date"})),
		fixed("Test run of a large BAPI", one("call_rfc_function", object{"function_name": createOrder, "parameters": order, "dry_run": true},
			"call", createOrder, string(must(json.Marshal(order))), "--dry-run")),
		fixed("Small call", plan{calls: []call{echo}, command: []string{"call", "STFC_CONNECTION", "REQUTEXT=Hello"}}),
		{name: "Rows of a call", size: 1000, plan: func(_ *bench, n int) plan {
			return plan{calls: []call{function("Z_DEMO_ROWS", object{"COUNT": n})}, command: []string{"call", "Z_DEMO_ROWS", fmt.Sprint("COUNT=", n), "--csv"}}.with(noLimits...)
		}},
		{name: "Rows held and fetched", size: 1000, plan: func(_ *bench, n int) plan { return plan{script: fetchAll(n)} }},
		fixed("Write and commit", plan{script: writeAndCommit, command: []string{"call", createCustomer, string(must(json.Marshal(newCustomer))), "--write", "--commit", "--key", newKey}}),
		{name: "Calls in a batch", size: 2, plan: func(_ *bench, n int) plan {
			return one("run_rfc_transaction", object{"idempotency_key": newKey, "calls": slices.Repeat([]object{{"function_name": createCustomer, "parameters": newCustomer}}, n)})
		}},
		{name: "List and post, entries in the journal", size: 100_000, plan: func(_ *bench, n int) plan {
			return plan{prepare: fillJournal(n, guard.Local), command: []string{"transactions"}, script: func(s *server) []reply {
				return append(writeAndCommit(s), s.call(tool("list_rfc_transactions", object{})))
			}}
		}},
		fixed("Doctor", plan{command: []string{"doctor", "--connect"}}),
	}
}

func writeAndCommit(s *server) []reply {
	written := s.call(tool("call_rfc_function", object{"function_name": createCustomer, "parameters": newCustomer, "mode": "write"}))
	return []reply{written, s.call(tool("commit_rfc_transaction", object{"transaction_id": written.key("transaction_id")}))}
}

func fetchAll(rows int) func(*server) []reply {
	return func(s *server) (pages []reply) {
		var refusal struct {
			Result struct {
				Answer struct {
					ID string `json:"result_id"`
				} `json:"structuredContent"`
			} `json:"result"`
		}
		check(json.Unmarshal(s.call(function("Z_DEMO_ROWS", object{"COUNT": rows})), &refusal))
		const page = 250
		for offset := 0; offset < rows; offset += page {
			pages = append(pages, s.call(tool("fetch_result", object{"result_id": refusal.Result.Answer.ID, "parameter": "ROWS", "offset": offset, "limit": page})))
		}
		return pages
	}
}

func (p program) stateDir() string {
	const prefix = "RFC_MCP_STATE_DIR="
	return strings.TrimPrefix(p.env[slices.IndexFunc(p.env, func(pair string) bool { return strings.HasPrefix(pair, prefix) })], prefix)
}

// fillJournal posts once, and copies that entry under other ids and keys, for a caller.
func fillJournal(entries int, caller string) func(program) {
	return func(p program) {
		p.run("call", createCustomer, string(must(json.Marshal(newCustomer))), "--write", "--commit", "--key", "first")
		db := must(sql.Open("sqlite", filepath.Join(p.stateDir(), "journal.db")))
		defer db.Close()
		must(db.Exec(`
			WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?)
			INSERT INTO transactions (id, scope, caller, owner, state, functions, reason, may_have_saved, messages,
				idempotency_key, text_hash, answer, started_us, updated_us, logon, values_hash, address, sap_database, not_awaited)
			SELECT printf('tx_%09d', i), scope, ?, owner, state, functions, reason, may_have_saved, messages,
				printf('key %09d', i), text_hash, '', started_us - 1e9 + i, updated_us, logon, printf('%064d', i), address, sap_database, not_awaited
			FROM n, (SELECT * FROM transactions LIMIT 1)`, entries, caller))
	}
}

func tableJobs() (jobs []job) {
	for _, old := range []bool{false, true} {
		release := map[bool]string{false: "", true: ", 740"}[old]
		jobs = append(jobs,
			job{"Rows of one column" + release, 100, old, func(_ *bench, n int) plan {
				return one("read_table", object{"table": "ZDEMO_WIDE", "fields": []string{"ID"}, "limit": n},
					"table", "ZDEMO_WIDE", "--fields", "ID", "--limit", fmt.Sprint(n))
			}},
			job{"Rows of a wide table" + release, 100, old, func(_ *bench, n int) plan {
				return one("read_table", object{"table": "ZDEMO_WIDE", "limit": n}, "table", "ZDEMO_WIDE", "--limit", fmt.Sprint(n)).with(noLimits...)
			}},
			job{"Pages of 25 wide rows" + release, 10, old, func(_ *bench, n int) plan { return plan{script: pageThrough(n)} }},
		)
	}
	return jobs
}

func pageThrough(count int) func(*server) []reply {
	return func(s *server) (pages []reply) {
		for cursor := ""; len(pages) < count; cursor = pages[len(pages)-1].key("next_cursor") {
			pages = append(pages, s.call(tool("read_table", object{"table": "ZDEMO_WIDE", "limit": 25, "cursor": cursor})))
		}
		return pages
	}
}
