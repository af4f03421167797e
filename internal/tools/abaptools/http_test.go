package abaptools_test

import (
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/rfcmcp/rfc-mcp/internal/adt"
	"github.com/rfcmcp/rfc-mcp/internal/sandbox"
	"github.com/rfcmcp/rfc-mcp/internal/sandbox/workbench"
	"github.com/rfcmcp/rfc-mcp/internal/test/agent"
)

func TestWrongPasswordFailsOnceOverBothRoutes(t *testing.T) {
	t.Parallel()
	b := start(t, overHTTP, agent.Options{Env: agent.Env{"SAP_PASSWD": "wrong"}})
	var calls sync.WaitGroup
	for range 4 {
		calls.Go(func() { b.read("program", hello).Fails("logon_failed") })
		calls.Go(func() { b.edit("program", hello, "edits", replace("a", "b")).Fails("logon_failed") })
		calls.Go(func() { b.Call("call_rfc_function", with("function_name", "RFC_PING")).Fails("logon_failed") })
	}
	calls.Wait()
	b.read("program", hello).Fails("logon_failed").Mentions("error.hint", "--clear-logon-stop")
	want(t, "failed logons", b.SAP.Stats().FailedLogons, 1)
}

func TestPasswordChangedMeanwhileFailsOnce(t *testing.T) {
	t.Parallel()
	b := start(t, adtOnly, agent.Options{}).withHello()
	b.edit("program", hello, "edits", replace("one", "two")).OK()
	b.SAP.SetPassword("new")
	b.SAP.ADT.ExpireLogons()
	var calls sync.WaitGroup
	for range 5 {
		calls.Go(func() { b.read("program", hello).Fails("logon_failed") })
		calls.Go(func() { b.edit("program", hello, "edits", replace("two", "one")).Fails("logon_failed") })
	}
	calls.Wait()
	want(t, "failed logons", b.SAP.Stats().FailedLogons, 1)
}

func TestParallelFirstReadsShareOneLogonAndFetchNoToken(t *testing.T) {
	t.Parallel()
	b := start(t, adtOnly, agent.Options{})
	var calls sync.WaitGroup
	for range 8 {
		calls.Go(func() { b.read("program", hello).OK() })
	}
	calls.Wait()
	want(t, "logons", b.SAP.Stats().Logons, 1)
	seen := b.take()
	want(t, "requests", len(seen), 8)
	want(t, "with the password", len(slices.DeleteFunc(seen, func(e exchange) bool { return e.Header.Get("Authorization") == "" })), 1)
	want(t, "a POST after a read", b.requests(func() { b.Call("browse_abap_system", with("action", "package", "name", "ZDEMO")).OK() }), 1)
}

func TestWhatHasExpiredIsRenewedAndSessionsEndWithTheServer(t *testing.T) {
	t.Parallel()
	b := start(t, adtOnly, agent.Options{}).withHello()
	for _, expire := range []func(){func() {}, b.SAP.ADT.ExpireTokens, b.SAP.ADT.ExpireSessions, b.SAP.ADT.ExpireLogons} {
		expire()
		b.edit("program", hello, "edits", replace("WRITE", "WRITE ")).OK().Has("activated", "true")
	}
	want(t, "failed logons", b.SAP.Stats().FailedLogons, 0)
	b.Close()
	want(t, "open sessions", b.SAP.Stats().OpenSessions, 0)
}

func TestSessionWhoseFirstAnswerIsLostIsStillEnded(t *testing.T) {
	t.Parallel()
	b := start(t, adtOnly, agent.Options{})
	b.SAP.ADT.Inject(workbench.Fault{Method: "GET", URI: "core/discovery", Applied: true, Drop: true})
	b.edit("class", revenue, "transport", openRequest, "edits", replace("ADD fare TO total.", "total = total + fare.")).Fails("unavailable")
	b.Close()
	want(t, "open sessions", b.SAP.Stats().OpenSessions, 0)
}

func TestSessionThatEndsUnderALockIsNotReplaced(t *testing.T) {
	t.Parallel()
	b := start(t, adtOnly, agent.Options{}).withHello()
	b.answer(reply{to: "PUT /source/main", status: http.StatusBadRequest, media: "text/html", body: "<html>ICMENOSESSION</html>"})
	b.edit("program", hello, "edits", replace("one", "two")).Fails("outcome_unknown").Mentions("error.message", "ended the session")
	want(t, "writes", strings.Count(fmt.Sprint(changes(b.take())), "PUT"), 1)
	b.wantNoLocks()
}

func TestLogonPageIsAnErrorAndStopsNothing(t *testing.T) {
	t.Parallel()
	const page = `<!DOCTYPE html><html><title>Logon</title><input type="password"></html>`
	b := start(t, overHTTP, agent.Options{}).answer(reply{to: "/zdemo_report/", media: "text/html; charset=utf-8", body: page}, reply{to: "/docu/", media: "text/html", body: page})
	for range 2 { // before there is a session, and in one
		b.read("program", "ZDEMO_REPORT").Fails("logon_failed").Mentions("error.message", "logon page")
		b.read("program", hello).OK().Has("via", "adt")
	}
	b.Call("inspect_abap_code", on("program", hello, "action", "keyword_docs", "line", 1)).Fails("logon_failed")
}

func TestRedirectIsNotFollowed(t *testing.T) {
	t.Parallel()
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("another server was asked") }))
	defer other.Close()
	b := start(t, overHTTP, agent.Options{}).answer(reply{to: "GET", status: http.StatusFound, location: other.URL + "/sso?ticket=secret"})
	result := b.read("program", hello).Fails("logon_failed").Mentions("error.message", other.URL+"/sso")
	want(t, "the query is shown", strings.Contains(result.JSON, "secret"), false)
}

func TestSlowOrEndlessReplyIsGivenUp(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.URL.Path, "zslow") {
			<-r.Context().Done()
		}
		w.Header().Set("Content-Length", strconv.Itoa(adt.MaxReplyBytes+1))
	}))
	defer server.Close()
	start(t, adtOnly, agent.Options{Env: agent.Env{"ADT_URL": server.URL, "SAP_CALL_TIMEOUT_SECONDS": "0.05"}}).read("program", "ZSLOW").Fails("timeout")
	start(t, adtOnly, agent.Options{Env: agent.Env{"ADT_URL": server.URL}}).read("program", "ZHUGE").Fails("result_too_large").Mentions("error.message", "64 MiB")
}

func TestCertificateIsVerifiedAgainstTheCAFile(t *testing.T) {
	t.Parallel()
	sap := agent.NewSandbox(t, sandbox.Options{})
	server := httptest.NewUnstartedServer(sap.Handler())
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	file := filepath.Join(t.TempDir(), "ca.pem")
	want(t, "writing", os.WriteFile(file, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600), nil)
	start(t, overTunnel, agent.Options{SAP: sap, Env: agent.Env{"ADT_URL": server.URL}}).read("program", hello).Fails("unavailable").Mentions("error.hint", "CA_FILE")
	trusting := start(t, overTunnel, agent.Options{SAP: sap, Env: agent.Env{"ADT_URL": server.URL, "ADT_CA_FILE": file}})
	trusting.read("program", hello).OK().Has("via", "adt")
	trusting.Close()
}

func TestHTTPIsTriedAgainAfterAnOutageOfBothRoutes(t *testing.T) {
	t.Parallel()
	b := start(t, overHTTP, agent.Options{}).answer(reply{to: "/zdemo_report/", status: http.StatusServiceUnavailable, media: "text/plain"})
	b.SAP.Down()
	b.read("program", "ZDEMO_REPORT").Fails("unavailable")
	b.SAP.Up()
	b.read("program", hello).OK().Has("via", "adt")
}

func TestChangeThroughTheTunnelIsNeverSentTwice(t *testing.T) {
	t.Parallel()
	b := start(t, overTunnel, agent.Options{})
	b.SAP.ADT.Inject(workbench.Fault{Method: "POST", URI: "cts/transports", Applied: true, Drop: true, Times: 1})
	b.Call("manage_abap_transport", with("action", "create", "package", "ZDEMO", "description", "Only once")).Fails("outcome_unknown")
	want(t, "requests made", strings.Count(b.Call("browse_abap_system", with("action", "transports")).OK().JSON, `"Only once","owner":"DEVELOPER","type":"K"`), 1)
}
