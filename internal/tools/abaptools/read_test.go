package abaptools_test

import (
	"fmt"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rfcmcp/rfc-mcp/internal/abap"
	"github.com/rfcmcp/rfc-mcp/internal/sandbox"
	"github.com/rfcmcp/rfc-mcp/internal/sandbox/workbench"
	"github.com/rfcmcp/rfc-mcp/internal/test/agent"
)

func TestSourceReadsAlikeOnAllThreeRoutes(t *testing.T) {
	t.Parallel()
	routes := map[string]*bench{
		"adt":     start(t, overHTTP, agent.Options{}),
		"adt_rfc": start(t, overTunnel, agent.Options{}),
		"rfc":     start(t, overHTTP, agent.Options{Sandbox: sandbox.Options{Release: "740"}}),
	}
	for via, b := range routes {
		for _, a := range []args{
			on("program", "zdemo_report"), on("include", "ZDEMO_REPORT_FORMS"), on("interface", "ZIF_DEMO"),
			on("class", "ZCL_DEMO", "include", "testclasses"), on("CLAS", "/demo/cl_x", "include", "main", "max_lines", 1),
			on("class", "ZCL_DEMO", "method", "free_seats"), on("class", "ZCL_DEMO", "method", "fare"),
		} {
			reference := routes["adt"].Call("read_abap_source", a).OK().Get("source")
			b.Call("read_abap_source", a).OK().Has("via", via).Has("source", reference).Has("version", "active")
			if reference == "" || strings.Contains(reference, "\r") || !strings.HasSuffix(reference, "\n") {
				t.Errorf("%v reads %q", a, reference)
			}
		}
		for _, name := range []string{"Z_DEMO_FREE_SEATS", "Z_DEMO_LONG_LINE", "/DEMO/TO_KM"} {
			b.read("function_module", name).OK().Has("via", via).Mentions("source", "FUNCTION ", "ENDFUNCTION.")
		}
		b.read("function_group", "/DEMO/FG").OK().Mentions("source", "INCLUDE")
		for _, kind := range []string{"program", "class", "interface", "function_module", "include"} {
			b.read(kind, "Z_NOT_THERE").Fails("not_found")
		}
		b.read("class", "ZCL_DEMO", "method", "free_seat").Fails("not_found").Mentions("error.message", "FREE_SEATS")
		b.read("class", "ZCL_DEMO_LOCAL", "include", "testclasses").Fails("not_found")
	}
	routes["rfc"].read("cds_view", "ZDEMO_I_NOTE").Fails("unavailable").Mentions("error.message", "ADT is not available")
}

func TestClassRebuiltFromItsIncludesIsTheEditableSource(t *testing.T) {
	t.Parallel()
	statements := func(b *bench) (list []string) {
		for _, s := range abap.Parse(b.read("class", "ZCL_DEMO").OK().Get("source")).Statements {
			list = append(list, s.String())
		}
		return slices.Sorted(slices.Values(list)) // the includes do not keep the order of methods
	}
	editable, rebuilt := statements(start(t, overHTTP, agent.Options{})), statements(start(t, overTunnel, agent.Options{Sandbox: sandbox.Options{Release: "740"}}))
	want(t, "statements", strings.Join(rebuilt, "\n"), strings.Join(editable, "\n"))
}

func TestEveryKindOfDictionaryObjectReadsAsText(t *testing.T) {
	onBothRoutes(t, func(_ *testing.T, b *bench) {
		b.read("table", "ZDEMO_NOTE").OK().Mentions("source", "define table zdemo_note")
		b.read("structure", "ZDEMO_S_SEATS").OK().Mentions("source", "define structure")
		b.read("cds_view", "ZDEMO_I_NOTE").OK().Mentions("source", "select from")
		b.read("data_element", "ZDEMO_STATUS").OK().Mentions("source", "typeName = ZDEMO_STATUS\n")
		b.read("domain", "ZDEMO_STATUS").OK().Mentions("source", "typeInformation.datatype = CHAR\n", "fixValue[1].low = ")
		b.read("table_type", "ZDEMO_T_SEATS").OK().Mentions("source", "rowType.typeName = ZDEMO_S_SEATS\n")
		b.read("message_class", "ZDEMO").OK().Mentions("source", "\n001 = ")
		b.read("package", "ZDEMO").OK().Mentions("source", "softwareComponent.name = ")
	})
}

func TestWarmReadIsOneRequestOnEveryRoute(t *testing.T) {
	t.Parallel()
	closed := httptest.NewServer(nil)
	closed.Close()
	for name, c := range map[string]struct {
		route, via string
		options    agent.Options
	}{
		"HTTP":                {overHTTP, "adt", agent.Options{}},
		"tunnel":              {overTunnel, "adt_rfc", agent.Options{}},
		"HTTP port closed":    {overTunnel, "adt_rfc", agent.Options{Env: agent.Env{"ADT_URL": closed.URL}}},
		"release without ADT": {overHTTP, "rfc", agent.Options{Sandbox: sandbox.Options{Release: "740"}}},
	} {
		b := start(t, c.route, c.options)
		work := func() (n int) {
			b.read("function_module", "Z_DEMO_FREE_SEATS").OK().Has("via", c.via)
			for _, count := range b.SAP.Stats().Calls {
				n += count
			}
			return n + len(b.take())
		}
		work()
		calls := work() - map[bool]int{true: 1}[c.via == "adt"] // which is not a running total
		want(t, name, work()-calls, 1)
	}
}

func TestInactiveVersionIsReadAndSaidSo(t *testing.T) {
	onBothRoutes(t, func(t *testing.T, b *bench) {
		b.withHello().put(workbench.Source{Type: "PROG/P", Name: hello, Text: "REPORT draft.\n", Inactive: true})
		draft := b.read("program", hello).OK().Has("version", "inactive").Has("source", "REPORT draft.\n")
		active := b.read("program", hello, "version", "active").OK().Has("version", "active").Has("source", helloText)
		if draft.Get("version_tag") == active.Get("version_tag") {
			t.Error("two texts have one tag")
		}
	})
}

func TestMethodComesWithItsDocumentedDefinition(t *testing.T) {
	t.Parallel()
	b := start(t, overHTTP, agent.Options{})
	const documented = "\"! Counts on.\n    \"! @parameter result | the count\n    METHODS next RETURNING VALUE(result) TYPE i."
	b.put(workbench.Source{Type: "CLAS/OC", Name: "ZCL_COUNTER", Text: strings.Replace(counter, "METHODS next RETURNING VALUE(result) TYPE i.", documented, 1)})
	b.read("class", "ZCL_COUNTER", "method", "next").Has("definition", documented).Has("start_line", "10").Has("source", "  METHOD next.\n    result = 1.\n  ENDMETHOD.\n")
	b.read("class", "ZCL_COUNTER", "method", "reset").Has("definition", "METHODS reset.")
	b.put(workbench.Source{Type: "INTF/OI", Name: "ZIF_COUNTER", Text: "INTERFACE zif_counter PUBLIC.\n" + documented + "\nENDINTERFACE."})
	b.read("interface", "ZIF_COUNTER", "method", "next").Has("source", documented+"\n").Has("start_line", "2")
}

func TestSyntaxCheckIsOfTheLatestVersionWhateverWasSeenBefore(t *testing.T) {
	onBothRoutes(t, func(t *testing.T, b *bench) {
		b.withHello().read("program", hello).OK()
		check := func() agent.Result { return b.Call("check_abap_object", on("program", hello)).OK() }
		want(t, "requests", b.requests(func() { check().Has("passed", "true").Has("version", "active") }), 2)
		b.put(workbench.Source{Type: "PROG/P", Name: hello, Text: "IF 1 = 1.", Inactive: true})
		check().Has("passed", "false").Has("version", "inactive")
	})
}

func TestStateComesFromMetadataWhenTheETagDoesNotTell(t *testing.T) {
	t.Parallel()
	b := start(t, overHTTP, agent.Options{})
	b.put(workbench.Source{Type: "PROG/P", Name: hello, Text: "REPORT draft.\n", Inactive: true})
	b.answer(reply{to: "GET zdemo_hello/source/main", media: "text/plain", body: "\ufeffREPORT draft.\r\nWRITE 'ü'."})
	b.read("program", hello).OK().Has("version", "inactive").Has("source", "REPORT draft.\nWRITE 'ü'.\n").Has("total_lines", "2")
}

func TestLongSourceComesInPagesThatFit(t *testing.T) {
	onBothRoutes(t, func(t *testing.T, b *bench) {
		var text strings.Builder
		for i := range 20000 {
			fmt.Fprintf(&text, "WRITE '%d'. \" \\ é\n", i)
		}
		b.put(workbench.Source{Type: "PROG/P", Name: "ZLONG", Text: text.String()})
		var read strings.Builder
		for line := "1"; line != ""; {
			page := b.read("program", "ZLONG", "start_line", line, "max_lines", 1_000_000).OK().Has("total_lines", "20000")
			if line = page.Get("next_line"); len(page.JSON) > 60000 || line != "" && len(page.JSON) < 59000 {
				t.Fatalf("a page has %d bytes", len(page.JSON))
			}
			read.WriteString(page.Get("source"))
		}
		want(t, "the pages joined are the source", read.String() == text.String(), true)
		b.read("program", "ZLONG", "start_line", 7, "max_lines", 1).Has("source", "WRITE '6'. \" \\ é\n").Has("next_line", "8")
		b.read("program", "ZLONG", "start_line", 20001).Fails("invalid_argument")
	})
}

func TestNamesNeverChangeAnAddress(t *testing.T) {
	t.Parallel()
	b := start(t, overHTTP, agent.Options{})
	for _, name := range []string{"../../../discovery", "A/B", "/A/B/C", "A?x=1", "A#B", "A B", `A\B`, "..", "//", "A\nB", "Ä"} {
		b.read("program", name).Fails("invalid_argument")
		b.read("function_module", "Z_X", "function_group", name).Fails("invalid_argument")
	}
	want(t, "requests", len(b.take()), 0)
	b.read("program", "%2E%2E").Fails("not_found")
	want(t, "path", b.take()[0].Path, "/sap/bc/adt/programs/programs/%252e%252e/source/main")
}

func TestNamespacesAreEncodedOnceInAddressAndBody(t *testing.T) {
	t.Parallel()
	b := start(t, overHTTP, agent.Options{})
	transport := b.Call("manage_abap_transport", with("action", "create", "package", "/DEMO/MAIN", "description", "Units")).OK().Get("number")
	b.Call("create_abap_object", on("function_module", "/DEMO/TO_MILES", "function_group", "/demo/fg", "package", "/DEMO/MAIN",
		"description", "Miles", "transport", transport, "source", "FUNCTION /demo/to_miles.\nENDFUNCTION.")).OK().Has("activated", "true")
	sent := fmt.Sprint(b.take())
	for _, part := range []string{`/functions/groups/%2fdemo%2ffg/fmodules/%2fdemo%2fto_miles/source/main`, `adtcore:uri="/sap/bc/adt/functions/groups/%2fdemo%2ffg"`} {
		want(t, part, strings.Contains(sent, part), true)
	}
	want(t, "encoded twice", strings.Contains(sent, "%252f"), false)
	b.read("function_module", "/demo/to_miles").OK().Has("function_group", "/DEMO/FG")
}

func TestRefusalIsAuditedAndNotRetriedOnAnotherRoute(t *testing.T) {
	onBothRoutes(t, func(t *testing.T, b *bench) {
		b.SAP.ADT.Refuse("ZDEMO_REPORT")
		want(t, "requests", b.requests(func() { b.read("program", "ZDEMO_REPORT").Fails("denied") }), 1)
		want(t, "RPY calls", b.SAP.Stats().Calls["RPY_PROGRAM_READ"], 0)
		entries := b.Audit()
		last := entries[len(entries)-1]
		want(t, "audit", last.Tool+" "+last.Target+" "+last.Outcome, "read_abap_source program ZDEMO_REPORT denied")
	})
}

func TestMissingAuthorizationForTheTunnelIsNotBypassed(t *testing.T) {
	t.Parallel()
	b := start(t, overTunnel, agent.Options{})
	b.SAP.DenyFunction("SADT_REST_RFC_ENDPOINT")
	b.read("program", "ZDEMO_REPORT").Fails("abap_dump").Mentions("error.hint", "S_RFC")
	want(t, "RPY calls", b.SAP.Stats().Calls["RPY_PROGRAM_READ"], 0)
}

func TestSearchGrepAndBrowse(t *testing.T) {
	onBothRoutes(t, func(_ *testing.T, b *bench) {
		b.Call("search_abap_objects", with("query", "zcl_demo*", "object_type", "class", "limit", 1)).OK().
			Has("objects.0.name", "ZCL_DEMO").Has("objects.0.type", "class").Has("objects.0.package", "ZDEMO").Has("more", "true")
		b.Call("search_abap_objects", with("query", "free_seats", "object_type", "function_module")).OK().Has("objects.0.name", "Z_DEMO_FREE_SEATS").Has("more", "false")
		b.Call("search_abap_objects", with("query", "Z*", "package", "$tmp")).OK().Has("objects.#", "2")
		b.Call("search_abap_objects", with("query", "NOTHING_LIKE_IT")).OK().Has("objects", "[]")

		grep := b.Call("grep_abap_source", with("pattern", `for testing|^endfunction`, "package", "ZDEMO")).OK()
		grep.Mentions("matches", `"include":"testclasses"`, "Z_DEMO_FREE_SEATS").Has("skipped", "").Has("next_offset", "")
		b.Call("grep_abap_source", with("pattern", "^FUNCTION z_demo_free", "query", "Z*")).OK().Has("matches.#", "1")
		b.Call("browse_abap_system", with("action", "system")).OK().Has("release", "758")
		b.Call("grep_abap_source", with("pattern", "(", "package", "ZDEMO")).Fails("invalid_argument")
		b.Call("grep_abap_source", with("pattern", strings.Repeat("x", 10_001), "package", "ZDEMO")).Fails("invalid_argument").Mentions("error.message", "10000 bytes")
		b.Call("grep_abap_source", with("pattern", "x", "package", "ZNOPE")).Fails("not_found")

		b.Call("browse_abap_system", with("action", "package", "name", "zdemo")).OK().Mentions("objects", "ZCL_DEMO", "ZDEMO_FG")
		b.Call("inspect_abap_code", on("class", "ZCL_DEMO", "action", "outline")).OK().Mentions("outline", "class ZCL_DEMO", "public", "method FREE_SEATS", "returning")
		b.Call("inspect_abap_code", on("class", "ZCL_DEMO", "action", "dependencies")).OK().Mentions("dependencies", "ZIF_DEMO", "METHODS FARE")
	})
}

func TestGrepNamesWhatItSkippedAndWhereItStopped(t *testing.T) {
	t.Parallel()
	b := start(t, overHTTP, agent.Options{Env: agent.Env{"RESULT_MAX_SERIALIZED_BYTES": "3000"}})
	for i := range 130 {
		b.put(workbench.Source{Type: "PROG/P", Name: fmt.Sprintf("ZMANY_%03d", i), Text: "REPORT z.\nWRITE 'needle'.\n"})
	}
	b.SAP.ADT.Refuse("ZMANY_007")
	matches, skipped := 0, ""
	for offset := "0"; offset != ""; {
		page := b.Call("grep_abap_source", with("pattern", "NEEDLE", "query", "ZMANY_*", "offset", offset)).OK()
		n, _ := strconv.Atoi(page.Get("matches.#"))
		matches, skipped, offset = matches+n, skipped+page.Get("skipped"), page.Get("next_offset")
		want(t, "page fits", len(page.JSON) <= 3000, true)
	}
	want(t, "matches", matches, 129)
	want(t, "skipped", strings.Count(skipped, "program ZMANY_007"), 1)
}
