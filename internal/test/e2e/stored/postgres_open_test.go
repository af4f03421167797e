package stored

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rfcmcp/rfc-mcp/guard/audit"
	"github.com/rfcmcp/rfc-mcp/internal/test/agent"
	"github.com/rfcmcp/rfc-mcp/internal/test/postgres"
)

func TestEveryPostgreSQLDumpOpens(t *testing.T) {
	t.Parallel()
	paths, _ := filepath.Glob("testdata/*.sql")
	if len(paths) == 0 {
		t.Fatal("there is no dump")
	}
	pg := postgres.Start(t)
	for i, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			text, err := os.ReadFile(path)
			check(t, err)
			comment, sql, _ := strings.Cut(string(text), "\n")
			var d dump
			check(t, json.Unmarshal([]byte(strings.TrimPrefix(comment, "-- ")), &d))
			database := fmt.Sprint("sample", i)
			pg.Exec("postgres", "CREATE DATABASE "+database)
			pg.Exec(database, sql)

			server := agent.StartHTTP(t, agent.Options{Env: agent.Env{"JOURNAL_URL": postgres.URL(pg.Address, database), "SAP_GWSERV": d.Port}})
			d.checkShared(t, server.Env)
			ann := server.Connect(d.Tokens["ann"], agent.Options{})
			d.checkRecords(t, ann)
			d.checkKeys(t, ann)
			d.checkTokens(t, server)
			d.checkSAPUsers(t, server)

			if i == len(paths)-1 {
				if was, is := formatsIn(sql), formatsIn(pg.Dump(database)); !slices.Equal(was, is) {
					t.Errorf("the newest dump has the formats %v, and this version writes %v; add a dump and a zip", was, is)
				}
			}
		})
	}
}

// formatsIn returns the parts of a dump with their versions, such as "'journal', 5".
func formatsIn(sql string) (formats []string) {
	for _, row := range regexp.MustCompile(`rfc_mcp_formats \(part, version\) VALUES \((.*)\)`).FindAllStringSubmatch(sql, -1) {
		formats = append(formats, row[1])
	}
	slices.Sort(formats)
	return formats
}

// checkRecords wants every transaction with all that the writing version showed of it.
func (d dump) checkRecords(t *testing.T, ann *agent.Agent) {
	var list struct{ Transactions []map[string]any }
	ann.Call("list_rfc_transactions", nil).OK().Into(&list)
	if len(list.Transactions) != len(d.Listed) {
		t.Fatalf("%d of %d transactions are listed", len(list.Transactions), len(d.Listed))
	}
	var states []string
	for _, want := range d.Listed {
		i := slices.IndexFunc(list.Transactions, func(got map[string]any) bool { return got["transaction_id"] == want["transaction_id"] })
		if i < 0 {
			t.Fatalf("%v is not listed", want)
		}
		for key, value := range want {
			// A crashed transaction is updated when it is first read, and reasons may be reworded.
			if got := list.Transactions[i][key]; got == nil || (key != "updated" && key != "reason" && !reflect.DeepEqual(got, value)) {
				t.Errorf("%s of %s is %v, want %v", key, want["transaction_id"], got, value)
			}
		}
		states = append(states, fmt.Sprint(want["state"]))
	}
	slices.Sort(states)
	if want := []string{"committed", "failed", "lost", "rolled_back", "unknown", "unknown"}; !slices.Equal(states, want) {
		t.Errorf("the states are %v, want %v", states, want)
	}
}

func (d dump) checkKeys(t *testing.T, ann *agent.Agent) {
	const run = "run_rfc_transaction"
	ann.Call(run, batch("committed")).OK().Has("replayed", "true").Has("results", d.Answer)
	ann.Call(run, strings.Replace(batch("committed"), "1.50", "2.50", 1)).Fails("conflict")
	ann.Call(run, batch("unknown")).Fails("outcome_unknown")
	ann.Call(run, keyedCustomer("unknown")).Fails("conflict")
	ann.Call(run, keyedCustomer("crashed in a commit")).Fails("outcome_unknown")
	// The function that failed may have committed by itself, so its key stays in use.
	ann.Call(run, keyedCustomer("failed")).Fails("conflict")
	if calls := ann.SAP.Stats().Calls; calls["BAPI_FLCUST_CREATEFROMDATA"]+calls["BAPI_TRANSACTION_COMMIT"] > 0 {
		t.Errorf("SAP ran %v", calls)
	}

	// These certainly saved nothing, so their keys are free.
	for _, key := range []string{"crashed in a write", "rolled back"} {
		ann.Call(run, keyedCustomer(key)).OK().Has("state", "committed").Has("replayed", "")
	}
}

func (d dump) checkTokens(t *testing.T, server *agent.Service) {
	bob := server.Connect(d.Tokens["read-only"], agent.Options{})
	bob.Call("list_systems", nil).Has("systems.0.mode", "read_only")
	bob.Call("call_rfc_function", ping).OK()
	if !slices.ContainsFunc(server.Audit(), func(e audit.Entry) bool { return e.Caller == "bob#2" && e.Target == "RFC_PING" }) {
		t.Error("the token's holder is no longer the caller bob#2")
	}
	for _, kind := range []string{"replaced", "revoked", "expired"} {
		if status := server.Post(d.Tokens[kind], "list_systems", "{}").Status; status != http.StatusUnauthorized {
			t.Errorf("the %s token gets %d", kind, status)
		}
	}
}
