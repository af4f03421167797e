package stored

import (
	"path/filepath"
	"testing"

	"github.com/rfcmcp/rfc-mcp/guard"
	"github.com/rfcmcp/rfc-mcp/internal/console/logon"
	"github.com/rfcmcp/rfc-mcp/internal/httpserver/auth"
	"github.com/rfcmcp/rfc-mcp/internal/state/private"
	"github.com/rfcmcp/rfc-mcp/internal/test/agent"
	"github.com/rfcmcp/rfc-mcp/internal/test/postgres"
)

// shared is what replicas share beside transactions, tokens and passwords. A dump that has
// it also has two loads, a logon stop, and a read-only switch for client 800.
type shared struct {
	// Session is the secret of Ann's session in the console.
	Session string
	// Approval is a request that waited.
	Approval string
	// Loads has the id of the load of each sheet.
	Loads map[string]string
}

// sampleSheets have a document that is known by its REF, and one that is known by its values.
// Samples were written with them, so neither may change.
var sampleSheets = map[string]string{
	"with-ref.csv":    "REF;CUSTOMER_DATA.CUSTNAME;CUSTOMER_DATA.CITY;CUSTOMER_DATA.COUNTR\nä-01;Müller;Köln;de\n",
	"without-ref.csv": "CUSTOMER_DATA.CUSTNAME;CUSTOMER_DATA.CITY;CUSTOMER_DATA.COUNTR\nWeiß;Köln;de\n",
}

// replica starts a server with an empty state folder, so that it knows only what the database has.
func replica(t *testing.T, env, more agent.Env) *agent.Agent {
	return agent.Start(t, agent.Options{Env: agent.Env{"JOURNAL_URL": env["JOURNAL_URL"], "SAP_GWSERV": env["SAP_GWSERV"]}.With(more)})
}

func loadSheet(t *testing.T, a *agent.Agent, file, action string) agent.Result {
	check(t, private.WriteFile(filepath.Join(a.Host.Settings.SheetsDir, file), []byte(sampleSheets[file])))
	return a.Call("load_rfc_sheet", agent.Args{"function_name": "BAPI_FLCUST_CREATEFROMDATA", "file": file, "action": action})
}

func consoleOf(t *testing.T, a *agent.Agent) *logon.Team {
	authenticator := auth.New(a.Host.Settings)
	team := logon.NewTeam(a.Host.Settings, authenticator)
	t.Cleanup(func() { _, _ = team.Close(), authenticator.Close() })
	return team
}

func (d *dump) writeShared(t *testing.T, pg *postgres.Server, env agent.Env) {
	a := replica(t, env, nil)
	secret, err := consoleOf(t, a).LogOnWithToken(t.Context(), d.Tokens["ann"])
	check(t, err)
	// No setting keeps a session for as long as a sample. This is the year 2200.
	pg.Exec("postgres", "UPDATE console_sessions SET expires_us = 7258118400000000")
	d.Shared = &shared{Session: secret, Loads: map[string]string{}}

	for file := range sampleSheets {
		d.Shared.Loads[file] = loadSheet(t, a, file, "post").OK().Has("counts.posted", "1").Get("load_id")
	}
	d.Shared.Approval = replica(t, env, agent.Env{"POLICY_CONFIRM": "always"}).
		Call("run_rfc_transaction", keyedCustomer("waiting")).Fails("approval_required").Get("approval_id")
	replica(t, env, agent.Env{"SAP_PASSWD": wrongPassword}).Call("call_rfc_function", ping).Fails("logon_failed")
	if out := agent.Run(t, env.With(agent.Env{"SAP_CLIENT": "800"}), "readonly", "on"); out.Exit != 0 {
		t.Fatalf("readonly: %+v", out)
	}
}

// checkShared must be the first to use the database, because a new request drops old approvals.
func (d dump) checkShared(t *testing.T, env agent.Env) {
	if d.Shared == nil {
		return
	}
	a := replica(t, env, nil)
	if person, err := consoleOf(t, a).Person(t.Context(), d.Shared.Session); err != nil || person.Name != "ann" {
		t.Errorf("the console's session is that of %+v: %v", person, err)
	}
	if request, err := a.Host.Approvals.Get(asLocal, d.Shared.Approval); err != nil || request.Requester != guard.Local {
		t.Errorf("the request that waited is %+v: %v", request, err)
	}
	// A new load drops old statuses, so all are read first.
	for file, id := range d.Shared.Loads {
		loadSheet(t, a, file, "status").OK().Has("load_id", id).Has("counts.posted", "1")
	}
	for file := range d.Shared.Loads {
		loadSheet(t, a, file, "post").OK().Has("counts.already_posted", "1")
	}

	stopped := replica(t, env, agent.Env{"SAP_PASSWD": wrongPassword})
	stopped.Call("call_rfc_function", ping).Fails("logon_failed")
	if n := stopped.SAP.Stats().FailedLogons; n > 0 {
		t.Errorf("the refused password was tried %d times", n)
	}
	replica(t, env, agent.Env{"SAP_CLIENT": "800"}).Call("list_systems", nil).Has("systems.0.readonly_switch", "true")
}
