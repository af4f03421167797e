package stored

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rfcmcp/rfc-mcp/internal/sandbox"
	"github.com/rfcmcp/rfc-mcp/internal/test/agent"
	"github.com/rfcmcp/rfc-mcp/internal/test/postgres"
)

func init() {
	flag.StringVar(&agent.OtherProgram, "program", "", "the program that writes the dump")
}

// dump is what the writing version gave out. It is kept as JSON in a comment on
// the first line of the SQL.
type dump struct {
	// Port is the gateway port, which is part of the system's name in the journal.
	Port string
	// Listed is what list_rfc_transactions gave the caller ann, after the crashes.
	Listed []map[string]any
	// Answer is the results of the batch with the key "committed".
	Answer string
	Tokens map[string]string
	// HasSAPUsers is set where the writing version kept callers' SAP users and passwords.
	HasSAPUsers bool
	// Shared is nil in the dumps that were written without it.
	Shared *shared
}

// keyed is a batch of one call, with a key.
func keyed(key, function string, parameters agent.Args) agent.Args {
	return agent.Args{"idempotency_key": key, "calls": []agent.Args{{"function_name": function, "parameters": parameters}}}
}

func keyedCustomer(key string) agent.Args {
	return keyed(key, "BAPI_FLCUST_CREATEFROMDATA", agent.Customer(key))
}

func TestWriteADump(t *testing.T) {
	if *sampleName == "" {
		t.Skip("only with -sample")
	}
	agent.SkipAuditCheck(t, "the log may be that of another version")
	pg := postgres.Start(t)
	server := agent.ExecHTTP(t, agent.Options{Env: agent.Env{"JOURNAL_URL": postgres.URL(pg.Address, "postgres")}})
	d := dump{Port: server.Env["SAP_GWSERV"], Tokens: writeTokens(t, server.Env)}
	if agent.OtherProgram == "" {
		d.writeSAPUsers(t, server.Env)
		d.writeShared(t, pg, server.Env)
	}
	a := server.Connect(d.Tokens["ann"], agent.Options{})

	d.Answer = a.Call("run_rfc_transaction", batch("committed")).OK().Get("results")
	a.SAP.Inject(sandbox.Fault{Function: "BAPI_TRANSACTION_COMMIT", Cut: sandbox.CutBefore})
	a.Call("run_rfc_transaction", batch("unknown")).Fails("outcome_unknown")
	a.Call("run_rfc_transaction", keyed("rolled back", "BAPI_FLCUST_CREATEFROMDATA", agent.Args{"CUSTOMER_DATA": agent.Args{}})).Fails("bapi_error")
	a.Call("run_rfc_transaction", keyed("failed", "Z_DEMO_FAIL", agent.Args{"KIND": "UPDATE"})).Has("state", "failed")

	// One server is killed during a write and another during a commit. Nobody
	// reads the journal afterwards, so the dump has both as the crash left them.
	servers := []*agent.Service{server, agent.ExecHTTP(t, agent.Options{Env: server.Env, SAP: a.SAP})}
	for i, function := range []string{"BAPI_FLCUST_CREATEFROMDATA", "BAPI_TRANSACTION_COMMIT"} {
		a.SAP.Inject(sandbox.Fault{Function: function, Before: func(c *sandbox.Call) error {
			_ = servers[i].Cmd.Process.Kill()
			<-c.Context().Done()
			return c.Context().Err()
		}})
		key := []string{"crashed in a write", "crashed in a commit"}[i]
		if _, err := servers[i].Connect(d.Tokens["ann"], agent.Options{}).Try(t.Context(), "run_rfc_transaction", keyedCustomer(key)); err == nil {
			t.Fatal("the server answered, though it was killed")
		}
	}
	sql := pg.Dump("postgres")

	var list struct{ Transactions []map[string]any }
	agent.ExecHTTP(t, agent.Options{Env: server.Env, SAP: a.SAP}).Connect(d.Tokens["ann"], agent.Options{}).
		Call("list_rfc_transactions", nil).OK().Into(&list)
	d.Listed = list.Transactions
	expected, err := json.Marshal(d)
	check(t, err)
	file, err := os.OpenFile(filepath.Join("testdata", *sampleName+".sql"), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	check(t, err)
	defer file.Close()
	_, err = fmt.Fprintf(file, "-- %s\n%s", expected, sql)
	check(t, err)
}

func writeTokens(t *testing.T, env agent.Env) map[string]string {
	token := func(args string) string {
		out := agent.Run(t, env, strings.Fields("token "+args)...)
		if out.Exit != 0 {
			t.Fatalf("token %s: %+v", args, out)
		}
		return strings.TrimSpace(out.Stdout)
	}
	tokens := map[string]string{}
	tokens["replaced"] = token("add ann")
	tokens["ann"] = token("rotate ann")
	tokens["revoked"] = token("add bob")
	token("revoke bob")
	tokens["read-only"] = token("add bob --read-only")
	tokens["expired"] = token("add eve --expires 1s")
	return tokens
}
