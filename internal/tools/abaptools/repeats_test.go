package abaptools_test

import (
	"bufio"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/rfcmcp/rfc-mcp/internal/abapdev/edit"
	"github.com/rfcmcp/rfc-mcp/internal/adt/repo"
	"github.com/rfcmcp/rfc-mcp/internal/mcpserver"
	"github.com/rfcmcp/rfc-mcp/internal/sandbox"
	"github.com/rfcmcp/rfc-mcp/internal/sandbox/workbench"
	"github.com/rfcmcp/rfc-mcp/internal/test/agent"
	"github.com/rfcmcp/rfc-mcp/internal/test/testkit"
)

// Each edit needs the text that the one before it wrote.
func TestEditsSentWithoutWaitingLandInOrder(t *testing.T) {
	t.Parallel()
	const edits = 30
	b := start(t, overHTTP, agent.Options{})
	b.put(workbench.Source{Type: "PROG/P", Name: hello, Text: "REPORT zdemo_hello.\nWRITE '0'.\n"})
	var requests strings.Builder
	for i := range edits {
		name := []string{hello, "zdemo_hello"}[i%2]
		body, _ := agent.Stateless("tools/call", "edit_abap_source",
			fmt.Sprintf(`"arguments":{"object_type":"program","object_name":%q,"edits":[{"old":"'%d'","new":"'%d'"}]}`, name, i, i+1))
		requests.WriteString(strings.Replace(body, `"id":1`, fmt.Sprintf(`"id":%d`, i), 1) + "\n")
	}
	serverIn, clientOut := io.Pipe()
	clientIn, serverOut := io.Pipe()
	var running sync.WaitGroup
	running.Go(func() {
		want(t, "serving", mcpserver.New(b.Host, "test").ServeStdio(t.Context(), serverIn, serverOut), nil)
	})
	running.Go(func() { _, _ = io.WriteString(clientOut, requests.String()) })
	answers := bufio.NewScanner(clientIn)
	for i := 0; i < edits && answers.Scan(); i++ {
		want(t, answers.Text(), strings.Contains(answers.Text(), `\"activated\":true`), true)
	}
	want(t, "closing", clientOut.Close(), nil)
	running.Wait()
	b.read("program", hello).Mentions("source", fmt.Sprintf("'%d'", edits))
	b.wantNoLocks()
}

func TestInsertionThatIsSentAgainIsNotMadeTwice(t *testing.T) {
	t.Parallel()
	b := start(t, overHTTP, agent.Options{}).withHello()
	insertion := replace("greeting = 'one'.", "greeting = 'one'.\nSKIP.")
	tag := b.edit("program", hello, "edits", insertion).OK().Get("version_tag")
	b.edit("program", hello, "edits", insertion).Fails("conflict").Mentions("error.hint", "version_tag")
	b.edit("program", hello, "edits", insertion, "version_tag", tag).OK()
	b.edit("program", hello, "edits", replace("WRITE greeting.", "WRITE greeting.\n")).OK()
	b.read("program", hello).Mentions("source", "'one'.\nSKIP.\nSKIP.\nWRITE greeting.\n\n")
}

func TestSeveralInsertionsThatAreSentAgainAreNotMadeTwice(t *testing.T) {
	t.Parallel()
	const anchor = "greeting = 'one'."
	for _, second := range []any{replace(anchor, anchor+"\nULINE.")[0], replace("WRITE greeting.", "\nWRITE greeting.")[0]} {
		b := start(t, overHTTP, agent.Options{}).withHello()
		edits := []any{replace(anchor, anchor+"\nSKIP.")[0], second}
		b.edit("program", hello, "edits", edits).OK()
		b.edit("program", hello, "edits", edits).Fails("conflict")
	}
}

func TestTransportChangeThatIsSentAgainIsMadeOnce(t *testing.T) {
	onBothRoutes(t, func(t *testing.T, b *bench) {
		create := with("action", "create", "package", "ZDEMO", "description", "Only once")
		var numbers [4]string
		var calls sync.WaitGroup
		for i := range numbers {
			calls.Go(func() { numbers[i] = b.Call("manage_abap_transport", create).Get("number") })
		}
		calls.Wait()
		number := strings.Join(numbers[:], "")
		want(t, "the requests that were made", number, "SBXK900005")
		b.Call("manage_abap_transport", create).Fails("conflict").Mentions("error.hint", number)

		for range 2 {
			b.Call("manage_abap_transport", with("action", "add_user", "transport", number, "user", "COLLEAGUE")).OK()
		}
		b.Call("browse_abap_system", with("action", "transport", "name", number)).Has("tasks.#", "2")

		// Once the first is in use, the description is free again.
		b.edit("program", "ZDEMO_REPORT", "edits", replace("Flights of", "All flights of"), "transport", number).OK()
		b.Call("manage_abap_transport", create).OK()
	})
}

func TestApprovalIsOfTheCodeAndNotOnlyOfItsName(t *testing.T) {
	t.Parallel()
	unasked := start(t, overHTTP, agent.Options{})
	unasked.edit("class", "ZCL_DEMO", "include", "testclasses", "edits", replace("DURATION SHORT", "DURATION MEDIUM"), "transport", openRequest).OK()
	unasked.Close()
	b := startWalk(t, agent.Options{SAP: unasked.SAP, Env: agent.Env{"POLICY_CONFIRM": "always"}})
	changeInclude := func(text string) func() {
		return func() {
			b.put(workbench.Source{Type: "CLAS/OC", Name: "ZCL_DEMO", Include: "implementations", Text: text})
		}
	}
	changeTextSymbol := func() {
		start(t, overHTTP, agent.Options{SAP: b.SAP}).
			edit("class", "ZCL_DEMO", "include", symbols, "source", "001 = Changed", "transport", openRequest).OK()
	}
	moveBranch := func() {
		b.answer(reply{to: "POST /externalrepoinfo", body: `<externalRepoInfo><branch><sha1>bad</sha1><name>refs/heads/main</name></branch></externalRepoInfo>`})
	}
	for _, c := range []struct {
		step
		change func()
	}{
		{call("", "run_abap", with("action", "class", "id", "ZCL_DEMO")), changeInclude("* one")},
		{call("", "manage_abap_git", with("action", "push", "package", "ZDEMO", "message", "Mend")), changeInclude("* two")},
		{call("", "manage_abap_git", with("action", "pull", "package", "ZDEMO")), moveBranch},
		{call("", "manage_abap_transport", with("action", "release", "transport", openRequest)), changeInclude("* three")},
		{call("", "manage_abap_transport", with("action", "release", "transport", openRequest)), changeTextSymbol},
	} {
		approval := func() string { return b.Call(c.tool, c.args).Fails("approval_required").Get("approval_id") }
		first := approval()
		want(t, c.String()+" asks again for the same code", approval(), first)
		c.change()
		want(t, c.String()+" asks anew for other code", approval() != first, true)
	}
}

func TestPersonIsWarnedOfAPullWhoseCommitIsNotKnown(t *testing.T) {
	t.Parallel()
	var shown string
	b := startWalk(t, agent.Options{Confirm: func(question string) bool { shown = question; return false }})
	pull := with("action", "pull", "package", "ZDEMO")
	b.Call("manage_abap_git", pull).Fails("denied")
	want(t, shown, strings.Contains(shown, "commit c0ffee"), true)
	b.answer(reply{to: "POST /externalrepoinfo", status: http.StatusNotFound, body: exception("ExceptionResourceNotFound", "Absent")})
	b.Call("manage_abap_git", pull).Fails("denied")
	want(t, shown, strings.Contains(shown, "Whatever the branch holds"), true)
}

// A long list of edits goes through an index of the lines.
func TestManyEditsGiveWhatOneAfterTheOtherWould(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	someText := func(length int) string {
		text := make([]byte, length)
		for i := range text {
			text[i] = "abcab \n"[random.IntN(7)]
		}
		return string(text)
	}
	for round := range 30 {
		first := someText(3000) + "\n"
		text, change, fails := first, &edit.Change{}, false
		for count := []int{5, 150}[round%2]; len(change.Edits) < count || (round%3 == 0 && !fails); {
			at := random.IntN(len(text) - 20)
			e := edit.Replacement{Old: text[at : at+2+random.IntN(18)], New: someText(random.IntN(20))}
			isUnique := strings.Index(text, e.Old) == strings.LastIndex(text, e.Old)
			if fails = !isUnique && len(change.Edits) >= count; isUnique || fails {
				text, change.Edits = strings.Replace(text, e.Old, e.New, 1), append(change.Edits, e)
			}
		}
		got, err := change.Apply(repo.Object{Type: repo.Table, Name: "Z"}, first)
		if fails != (err != nil) || (!fails && got != text) {
			t.Fatalf("round %d: %v", round, err)
		}
	}
	tooMany := &edit.Change{Edits: make([]edit.Replacement, 20_001)}
	want(t, "too many edits", strings.Contains(fmt.Sprint(tooMany.Check(repo.Object{Type: repo.Program})), "more than 20000"), true)
}

func TestNextServerFreesTheLockOfOneThatWasKilled(t *testing.T) {
	t.Parallel()
	sap := agent.NewSandbox(t, sandbox.Options{})
	env, _ := agent.Listen(t, sap)
	web := httptest.NewServer(sap.Handler())
	t.Cleanup(web.Close)
	env = env.With(agent.Env{"ADT_URL": web.URL, "TOOLSETS": "abap", "POLICY_PERMISSIONS": allPermissions, "POLICY_PACKAGES": "$TMP"})
	stored := func() []string {
		files, _ := filepath.Glob(filepath.Join(env["STATE_DIR"], "adt-sessions", "*", "*"))
		return files
	}
	change := on("program", hello, "edits", replace("REPORT", "report"))

	reached := make(chan struct{})
	sap.ADT.Inject(workbench.Fault{Method: "PUT", Times: 1, Reached: func() { close(reached) }, Stall: make(chan struct{})})
	killed := agent.Exec(t, agent.Options{SAP: sap, Env: env})
	go func() { _, _ = killed.Try(t.Context(), "edit_abap_source", change) }()
	<-reached

	living := agent.Exec(t, agent.Options{SAP: sap, Env: env})
	living.Call("edit_abap_source", change).Fails("conflict")
	living.Close()
	killed.Kill()
	want(t, "locks after the kill", sap.Stats().Locks, 1)

	next := agent.Exec(t, agent.Options{SAP: sap, Env: env})
	testkit.Eventually(t, "the lock to be freed", func() bool { return sap.Stats().Locks == 0 })
	next.Call("edit_abap_source", change).OK()
	next.Close()
	want(t, "files that are left", fmt.Sprint(stored()), "[]")
}

func TestStoredSessionOfFormat1IsEnded(t *testing.T) {
	t.Parallel()
	b := start(t, overHTTP, agent.Options{}).withHello()
	b.edit("program", hello, "edits", replace("'one'", "'two'")).OK()
	folders, _ := filepath.Glob(filepath.Join(b.Env["STATE_DIR"], "adt-sessions", "*"))
	sample, err := os.ReadFile("testdata/adt-session-1.json")
	want(t, "reading", err, nil)
	want(t, "writing", os.WriteFile(filepath.Join(folders[0], "OLD.json"), sample, 0o600), nil)
	b.take()
	b.edit("program", hello, "edits", replace("'two'", "'three'")).OK()
	want(t, "the first request", strings.Contains(b.take()[0].Header.Get("Cookie"), "sap-contextid=abandoned"), true)
}
