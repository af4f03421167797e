package abaptools_test

import (
	"fmt"
	"maps"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/rfcmcp/rfc-mcp/internal/test/agent"
	"github.com/rfcmcp/rfc-mcp/internal/test/testkit"
)

// step is one call of the walk over every tool and action.
type step struct {
	// needs is the permission, or "".
	needs, tool string
	args        args
	// says are texts that the result must hold.
	says []string
}

func call(needs, tool string, a args, says ...string) step { return step{needs, tool, a, says} }

func (s step) String() string {
	action, _ := s.args["action"].(string)
	return strings.TrimSpace(s.tool + " " + action)
}

func walk() []step {
	program := func(action string, more ...any) args { return on("program", hello, append(more, "action", action)...) }
	do := func(action string, more ...any) args { return with(append(more, "action", action)...) }
	inspect := func(a args, says ...string) step { return call("", "inspect_abap_code", a, says...) }
	browse := func(a args, says ...string) step { return call("", "browse_abap_system", a, says...) }
	diagnose := func(a args, says ...string) step { return call("", "diagnose_abap_runtime", a, says...) }
	debug := func(a args, says ...string) step { return call("debug", "debug_abap", a, says...) }
	git := func(action string, more ...any) step {
		return call("git", "manage_abap_git", do(action, append(more, "package", "ZDEMO")...))
	}
	transport := func(action string, more ...any) step {
		return call("transports", "manage_abap_transport", do(action, more...))
	}
	return []step{
		call("", "search_abap_objects", with("query", "ZDEMO_H*"), hello),
		call("", "read_abap_source", on("program", hello), "greeting"),
		call("", "grep_abap_source", with("pattern", "'one'", "package", "$TMP"), `"line":3`),
		call("", "diff_abap_source", on("program", hello), "+greeting"),
		call("", "query_abap_data", with("sql", "select mandt from t000 where mandt = '800'"), `"rows":[["800"]]`),
		call("", "check_abap_object", on("program", hello), `"passed":true`),
		inspect(on("class", "ZCL_DEMO", "action", "outline"), "method FREE_SEATS"),
		inspect(on("class", "ZCL_DEMO", "action", "dependencies"), "ZIF_DEMO"),
		inspect(on("class", "ZCL_DEMO", "action", "members"), `"name":"FREE_SEATS"`),
		inspect(on("include", "ZDEMO_REPORT_FORMS", "action", "enhancements"), `"enhancement":"ZSAMPLE_FOOTER"`),
		inspect(program("info"), `"package":"$TMP"`),
		inspect(program("versions"), `"id":"00000"`),
		inspect(on("class", "ZCL_DEMO", "action", "transport"), `"transport_required":true`, "SBXK900003"),
		inspect(on("service_binding", "ZUI_V2", "action", "services"), `"url":"/sap/opu/odata/sap/ZUI_V2"`, `"Note":["to_Flight"]`),
		inspect(program("generators"), `"id":"uiservice"`),
		inspect(program("generators", "name", "uiservice"), `"content":{"metadata":`, `"schema":{"type"`),
		inspect(program("pretty_print"), `REPORT pretty.\n`),
		inspect(program("where_used"), `"object_name":"ZCL_DEMO"`, `"part":"DESCRIBE"`, `{"line":41,"text":"SUBMIT zdemo_hello."}`, `"total":1`),
		inspect(program("where_used", "symbol", "greeting"), "ZCL_DEMO"),
		inspect(program("definition", "symbol", "GREETING", "line", 4), `"line":2`, ">2 DATA greeting"),
		inspect(program("implementation", "symbol", "greeting"), `"line":2`),
		inspect(program("element_info", "symbol", "greeting"), "GREETING PROG/PD abapType=STRING: What is said"),
		inspect(program("completion", "symbol", "gree", "source", "REPORT z.\nWRITE gree"), `"names":["greeting"]`),
		inspect(program("keyword_docs", "line", 4), `"WRITE\nPuts a value on the list."`),
		inspect(program("quick_fixes", "symbol", "greeting"), "Rename 'greeting'"),
		inspect(program("rename_preview", "symbol", "greeting", "name", "text"), `"line":2,"old":"greeting","new":"text"`),
		browse(do("package", "name", "ZDEMO"), "ZCL_DEMO"),
		browse(do("package_tree", "name", "ZDEMO"), "ZCL_DEMO"),
		browse(do("inactive"), `"objects":[]`),
		browse(do("transports"), "SBXK900003"),
		browse(do("transport", "name", "SBXK900001"), "R3TR CLAS ZCL_DEMO"),
		browse(do("git_repositories"), "demo.git"),
		browse(do("users", "name", "coll"), "COLLEAGUE"),
		browse(do("system"), `"KernelRelease":"793"`, `"client":"001"`),
		browse(do("components"), `"release":"758","level":"0002","description":"Basis; the kernel's"`),
		browse(do("types"), `{"object_type":"class","max_name":30,"source":"abap"}`),
		browse(do("features"), `"features":["`),
		diagnose(do("dumps", "user", "anna", "since", "2027-01-02", "query", "zerodiv"), `"id":"D%202"`, `"total":1`),
		diagnose(do("dump_groups"), `"count":2,"users":["ANNA","BEN"],"first":"2027-01-01T10:00:00Z"`),
		diagnose(do("dump", "id", "D%202"), `## Kurztext\nDivision by 0\n## Aufrufe\nSTART\n`, ">3 greeting = 'one'.", `"withheld":["Variablen"]`),
		diagnose(do("feeds"), `"id":"gw/errorlog"`, `"attributes":["user"]`),
		diagnose(do("feed", "id", "gw/errorlog"), "Service not found"),
		diagnose(do("traces"), `"id":"T%2c1"`, `"microseconds":900`),
		diagnose(do("trace_requests"), `"runs":"1 of 3"`),
		diagnose(do("trace_hits", "id", "T%2c1", "limit", 1), `"what":"Dear"`, `"next_offset":1`),
		diagnose(do("trace_db", "id", "T%2c1"), `"what":"select SBOOK","count":40,"gross":700`),
		diagnose(do("trace_calls", "id", "T%2c1"), `"level":2`),
		diagnose(do("atc_settings"), `"variant":"HOUSE"`, `"id":"FPOS"`),
		diagnose(do("atc_variants"), `"variants":["HOUSE","DEFAULT"`),
		diagnose(do("atc_results", "id", "W1"), `"id":"W1:I1:7"`),
		diagnose(do("atc_finding", "id", "W1:I1:7"), "Use a text symbol.", ">3 greeting"),

		call("exec", "check_abap_object", on("program", hello, "checks", []string{"unit"}), `"passed":false`, `"line":3`, `LTC->BAD: Differs\nExpected 1\nActual 2`, `"tests":2,"failed":1`),
		call("exec", "check_abap_object", on("program", hello, "checks", []string{"unit"}, "coverage", true), `"statement":{"executed":7,"total":10}`, "LCL->IDLE"),
		call("", "check_abap_object", on("program", hello, "checks", []string{"syntax", "atc"}, "variant", "PERFORMANCE_DB"), `"passed":true`, `"check":"atc","severity":"warning"`, `"fixable":true`),
		call("exec", "run_abap", do("class", "id", "zcl_demo"), "It ran."),
		call("exec", "run_abap", do("start_trace", "id", "Slow", "process", "http"), "T%2c1"),
		call("exec", "run_abap", do("delete_trace", "id", "T%2c1")),
		call("exec", "run_abap", do("delete_trace_request", "id", "T%2c1")),
		call("exec", "run_abap", do("request_exemption", "id", "W1:I1:7", "approver", "colleague", "justification", "A <demo>"), "Requested"),

		call("refactor", "refactor_abap_code", program("rename", "symbol", "greeting", "name", "text"), `"changed":1`),
		call("refactor", "refactor_abap_code", program("extract_method", "line", 3, "end_line", 4, "name", "greet"), `"changed":1`),

		debug(program("breakpoints", "lines", []int{3}), `"line":3`, `"stopped":false`),
		debug(do("listen"), `"stopped":true`, ">3 greeting", `"event":"START-OF-SELECTION"`),
		debug(do("stack"), `"frame":1`),
		debug(do("variables", "names", []string{"logon", "absent"}, "frame", 1), `"name":"LOGON-BNAME","kind":"simple","value":"ANNA"`, `"withheld":true`, `"name":"ABSENT","kind":"unknown"`),
		debug(do("set_variable", "names", []string{"logon"}, "value", "X")),
		debug(do("step_into")), debug(do("step_over")), debug(do("step_out")), debug(do("continue")),
		debug(program("run_to", "lines", []int{4}), `"stopped":true`),
		debug(do("terminate"), `"stopped":false`),
		debug(do("stop"), `"stopped":false`),

		git("link", "url", "https://git.example/team/demo.git", "transport", "SBXK900003"), git("pull", "transport", "SBXK900003"), git("stage"),
		git("push", "message", "Mend", "objects", []string{"zcl_demo"}), git("switch_branch", "branch", "next"), git("create_branch", "branch", "fix/1"), git("unlink"),
		call("serviceBinding", "publish_abap_service", do("publish", "service_binding", "ZUI_V2"), "Done"),
		call("serviceBinding", "publish_abap_service", do("unpublish", "service_binding", "ZUI_V2")),
		call("serviceBinding", "publish_abap_service", do("publish", "service_binding", "ZUI_V4")),

		call("sourceWrite", "generate_abap_code", program("rap", "name", "uiservice", "package", "$TMP", "content", args{"behavior": args{"name": "ZBP_NOTE"}}), "ZUI_NOTE"),
		call("sourceWrite", "generate_abap_code", program("quick_fix", "symbol", "greeting", "name", "rename 'greeting'"), "+DATA text TYPE", "+WRITE text."),
		call("sourceWrite", "generate_abap_code", program("atc_fixes"), "No finding has an automatic fix"),
		call("sourceWrite", "create_abap_object", on("program", "ZNEW", "package", "$TMP", "description", "New"), `"created":true`),
		call("sourceWrite", "edit_abap_source", on("program", hello, "edits", replace("'one'", "'two'"), "activate", false), `"saved":true`),
		call("sourceWrite", "activate_abap_objects", with("objects", []args{on("program", hello)}), `"activated":true`),
		call("sourceWrite", "transfer_abap_source", program("to_file", "path", "hello.abap")),
		call("sourceWrite", "transfer_abap_source", on("class", "ZCL_DEMO_LOCAL", "action", "from_file", "include", "testclasses", "path", "tests.abap")),
		call("sourceWrite", "delete_abap_object", on("class", "ZCL_DEMO_LOCAL"), `"deleted":true`),

		transport("create", "package", "ZDEMO", "description", "Walk"),
		transport("add_user", "transport", "SBXK900003", "user", "COLLEAGUE"),
		transport("release", "transport", "SBXK900003"),
		transport("set_owner", "transport", "SBXK900006", "user", "COLLEAGUE"),
		transport("delete", "transport", "SBXK900005"),
	}
}

// startWalk serves the replies of testdata, for all that the sandbox does not simulate.
func startWalk(t *testing.T, o agent.Options) *bench {
	t.Helper()
	text, err := os.ReadFile("testdata/replies.txt")
	if err != nil {
		t.Fatal(err)
	}
	env := agent.Env{"GIT_URL": "https://git.example/team", "GIT_USER": "dev", "GIT_PASSWORD": "git-secret"}
	maps.Copy(env, o.Env)
	o.Env, o.Root = env, testkit.Folder(t, map[string]string{"tests.abap": "* no tests yet\n"})
	b := start(t, overHTTP, o).withHello()
	for _, part := range strings.Split(string(text), "\n== ")[1:] {
		heading, body, _ := strings.Cut(part, "\n")
		fields := append(strings.Split(heading, " | "), "", "", "")
		status, _ := strconv.Atoi(fields[1])
		b.answer(reply{to: fields[0], status: status, media: fields[2], location: fields[3], body: body})
	}
	return b
}

// changes lists the requests that are not known to only ask. It does not use
// the product's own judgement.
func changes(seen []exchange) (list []string) {
	asking := []string{"/checkruns", "/nodestructure", "/typestructure", "/transportchecks", "/datapreview/freestyle", "/atc/worklists", "/atc/runs"}
	for _, e := range seen {
		asks := e.Method == http.MethodPost && slices.ContainsFunc(asking, func(path string) bool { return strings.HasSuffix(e.Path, path) })
		if e.Method != http.MethodGet && !asks || strings.Contains(e.Path, "/debugger") {
			list = append(list, e.Method+" "+e.Path+"?"+e.Query)
		}
	}
	return list
}

func TestWalkCoversEveryToolAndAction(t *testing.T) {
	t.Parallel()
	b := startWalk(t, agent.Options{Env: agent.Env{"TOOLSETS": "abap"}})
	walked := map[string]bool{}
	for _, s := range walk() {
		result := b.Call(s.tool, s.args).OK()
		walked[s.tool], walked[s.String()] = true, true
		for _, text := range s.says {
			if !strings.Contains(result.JSON, text) {
				t.Errorf("%s does not say %s: %s", s, text, result.JSON)
			}
		}
		if strings.Contains(result.JSON, "SECRET-VALUE") || strings.Contains(result.JSON, "git-secret") {
			t.Errorf("%s gives a secret away: %s", s, result.JSON)
		}
	}
	audited := map[string]bool{}
	for _, entry := range b.Audit() {
		audited[entry.Tool] = true
	}
	listed := slices.DeleteFunc(b.Tools(), func(tool mcp.Tool) bool { return !strings.Contains(tool.Name, "abap") })
	want(t, "tools beside read_abap_source", len(listed)-1, 20)
	for _, tool := range listed {
		want(t, tool.Name+" is walked and audited", walked[tool.Name] && audited[tool.Name], true)
		if action, ok := tool.InputSchema.Properties["action"].(map[string]any); ok {
			for _, name := range action["enum"].([]any) {
				want(t, fmt.Sprint(tool.Name, " ", name, " is walked"), walked[fmt.Sprint(tool.Name, " ", name)], true)
			}
		}
		for name := range tool.InputSchema.Properties {
			want(t, tool.Name+" takes the secret "+name, strings.Contains(name, "passw") || strings.Contains(name, "token"), false)
		}
	}
	want(t, "the audit log has the Git password", strings.Contains(fmt.Sprint(b.Audit()), "git-secret"), false)
	b.wantNoLocks()
}
