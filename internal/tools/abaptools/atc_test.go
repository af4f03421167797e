package abaptools_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rfcmcp/rfc-mcp/internal/sandbox/workbench"
	"github.com/rfcmcp/rfc-mcp/internal/test/agent"
)

func (b *bench) fixATC(objectType, name string, more ...any) agent.Result {
	b.T.Helper()
	return b.Call("generate_abap_code", on(objectType, name, append(more, "action", "atc_fixes", "transport", openRequest)...))
}

func TestAReadOnlySystemRunsOnlyVariantsWithoutUnitTests(t *testing.T) {
	t.Parallel()
	for _, route := range []string{overTunnel, adtOnly} {
		b := start(t, route, agent.Options{Env: agent.Env{"POLICY_MODE": "", "POLICY_PERMISSIONS": "", "SAP_CLIENT": "800"}})
		by := func(variant string) agent.Result {
			return b.Call("check_abap_object", on("class", revenue, "checks", []string{"atc"}, "variant", variant))
		}
		for _, variant := range []string{"", "DEFAULT", "ZCLEAN_ABAP", "S4HANA_READINESS_MINE"} {
			by(variant).Fails("denied").Mentions("error.hint", "unit tests", "exec", "PERFORMANCE_DB")
		}
		// SAP counts these lines from the start of the method.
		found := by("s4hana_readiness").OK().Has("passed", "false").Has("findings.0.line", "30").Has("findings.1.line", "32")
		b.Call("diagnose_abap_runtime", with("action", "atc_finding", "id", found.Get("findings.1.id"))).OK().Mentions("source", ">32       ADD fare TO total.")
		b.Call("diagnose_abap_runtime", with("action", "atc_results", "id", found.Get("atc_id"))).OK().Has("findings.0.line", "30")
		b.Call("diagnose_abap_runtime", with("action", "atc_variants")).OK().Has("variants", `["DEFAULT","PERFORMANCE_DB","S4HANA_READINESS","ZCLEAN_ABAP"]`)
		b.Call("diagnose_abap_runtime", with("action", "atc_variants", "query", "perf*")).OK().Has("variants", `["PERFORMANCE_DB"]`)
		b.check("class", revenue, "unit", "atc").Fails("denied")
		b.fixATC("class", revenue).Fails("denied")
	}
}

func TestAnAgentThatMayWriteTestsNeedsExecForATC(t *testing.T) {
	t.Parallel()
	b := start(t, overHTTP, agent.Options{Env: agent.Env{"POLICY_PERMISSIONS": "sourceWrite"}})
	b.check("class", revenue, "syntax").OK()
	b.check("class", revenue, "atc").Fails("denied").Mentions("error.message", "exec")
	b.Call("check_abap_object", on("class", revenue, "checks", []string{"atc"}, "variant", "PERFORMANCE_DB")).
		Fails("denied").Mentions("error.message", "unit tests", "exec")
	b.fixATC("class", revenue).Fails("denied").Mentions("error.message", "unit tests", "exec")
}

func TestVariantDecidesWhatATCFinds(t *testing.T) {
	t.Parallel()
	b := start(t, overHTTP, agent.Options{})
	by := func(variant string) agent.Result {
		return b.Call("check_abap_object", on("package", "ZDEMO_REVENUE", "checks", []string{"atc"}, "variant", variant))
	}
	by("performance_db").OK().Has("passed", "true").Has("findings", "[]")
	by("S4HANA_READINESS").OK().Has("findings.#", "3").Has("findings.0.object_name", revenue).Mentions("findings.2.message", "did not run", "simplification")
	by("PERFORMANCE").Fails("invalid_argument").Mentions("error.message", "PERFORMANCE_DB")
	b.check("table", "ZDEMO_NOTE", "atc").OK().Has("passed", "false").Mentions("findings", "checked no object")
}

func TestRunThatOutlastsTheWebServerGoesOnInTheBackground(t *testing.T) {
	t.Parallel()
	b := start(t, overHTTP, agent.Options{})
	b.SAP.ADT.Inject(workbench.Fault{Method: "POST", URI: "atc/runs", Times: 1, TimeOut: true})
	b.check("class", revenue, "atc").OK().Has("findings.0.line", "30").Mentions("findings.2.message", "background")
	b.SAP.ADT.Inject(workbench.Fault{Method: "POST", URI: "atc/runs", Times: 1, TimeOut: true})
	b.check("class", "ZCL_DEMO_LOCAL", "atc").OK().Has("passed", "false").Mentions("findings", "may have checked none")
}

func TestLinesInASectionOrAnUnknownMethodAreNotMistaken(t *testing.T) {
	t.Parallel()
	findings := ""
	for _, fragment := range []string{"OSI;name=ZCL_DEMO;start=2", "OM;name=ZIF_DEMO%7eFARE;start=2", "OM;name=OCCUPANCY;start=43", "OM;name=GONE;start=2"} {
		findings += fmt.Sprintf(`<finding priority="3" location="/sap/bc/adt/oo/classes/zcl_demo/source/main#type=CLAS%%2F%s"/>`, fragment)
	}
	b := start(t, overHTTP, agent.Options{}).answer(reply{to: "GET /atc/worklists/",
		body: `<worklist objectSetIsComplete="true"><objects><object><findings>` + findings + `</findings></object></objects></worklist>`})
	b.check("class", "ZCL_DEMO", "atc").OK().Has("findings.0.line", "26").Has("findings.1.line", "60").Has("findings.2.line", "43").
		Has("findings.3.line", "0").Mentions("findings.3.message", "(in GONE)")
}

func TestAllATCFixesOfAProgramAreOneConfirmedChange(t *testing.T) {
	t.Parallel()
	var questions []string
	meanwhile := func() {}
	b := start(t, overHTTP, agent.Options{Confirm: func(question string) bool {
		questions = append(questions, question)
		meanwhile()
		return true
	}})
	putProgram := func(value string) {
		b.put(workbench.Source{Type: "PROG/P", Name: "ZOLD", Text: "REPORT zold.\nDATA a TYPE i.\nINCLUDE zold_forms.\n" +
			"START-OF-SELECTION.\n  WRITE 'Grüße'. MOVE " + value + "\n    TO a.\n  BREAK-POINT.\n"})
	}
	putProgram("0")
	b.put(workbench.Source{Type: "PROG/I", Name: "ZOLD_FORMS", Text: "FORM count.\n  ADD 1 TO a.\nENDFORM.\n"})

	// A colleague changes one of the statements each time that the person is asked.
	meanwhile = func() { putProgram(fmt.Sprint(len(questions))) }
	result, err := b.Try(t.Context(), "generate_abap_code", on("program", "ZOLD", "action", "atc_fixes"))
	want(t, "the change is refused", err != nil || result.IsError, true)
	b.read("program", "ZOLD").OK().Mentions("source", "MOVE")

	putProgram("1")
	questions, meanwhile = nil, func() {}
	b.fixATC("program", "ZOLD").OK().Has("activated", "true")
	want(t, "questions", len(questions), 1)
	for _, line := range []string{"+  WRITE 'Grüße'. a = 1.", "+  a = a + 1."} {
		want(t, "the question shows "+line, strings.Contains(strings.Join(questions, ""), line), true)
	}
	b.check("program", "ZOLD", "atc").OK().Has("findings.#", "2").Mentions("findings", "no-breakpoints", "FORM")
	b.fixATC("program", "ZOLD").OK().Has("saved", "false").Mentions("note", "nothing was changed")
	b.wantNoLocks()
}

func TestATCFixesThatDoNotFitChangeNothing(t *testing.T) {
	t.Parallel()
	b := start(t, overHTTP, agent.Options{Env: agent.Env{"POLICY_PACKAGES": "ZDEMO_REVENUE"}})
	preview := func(class, fragment, old, conflicts string) {
		b.answer(reply{to: "POST step=preview", body: `<autoQuickfixPreview><genericRefactoring><affectedObjects>` +
			`<affectedObject uri="/sap/bc/adt/oo/classes/` + class + `/source/main"><textReplaceDeltas><textReplaceDelta><rangeFragment>` + fragment +
			`</rangeFragment><contentOld>` + old + `</contentOld><contentNew>class</contentNew></textReplaceDelta></textReplaceDeltas></affectedObject>` +
			`</affectedObjects></genericRefactoring><conflicts>` + conflicts + `</conflicts></autoQuickfixPreview>`})
	}
	preview("zcl_revenue", "#start=2,0;end=2,5", "CLASS", "")
	b.fixATC("class", revenue).Fails("conflict").Mentions("error.message", "do not fit")
	preview("zcl_revenue", "#start=1,0;end=1,5", "CLASS", "<conflict/>")
	b.fixATC("class", revenue).Fails("abap_exception").Mentions("error.message", "conflicts")
	preview("zcl_demo", "#start=1,0;end=1,5", "CLASS", "")
	b.fixATC("class", revenue).Fails("denied")
	b.answer(reply{to: "POST step=proposal", body: `<autoQuickfixProposal><checkMessages/></autoQuickfixProposal>`})
	b.fixATC("class", revenue).Fails("abap_exception").Mentions("error.message", "proposes no fix")
	b.fixATC("class", revenue, "variant", "ABSENT").Fails("invalid_argument")
	b.fixATC("package", "ZDEMO_REVENUE").Fails("invalid_argument")
	b.put(workbench.Source{Type: "CLAS/OC", Name: revenue, Include: "macros", Text: "* a draft\n", Inactive: true})
	b.fixATC("class", revenue).Fails("conflict").Mentions("error.message", "inactive")
	for _, change := range changes(b.take()) {
		want(t, change+" only plans", strings.Contains(change, "/atc/autoqf/"), true)
	}
}

func TestQuickFixesAtALine(t *testing.T) {
	t.Parallel()
	b := start(t, overTunnel, agent.Options{})
	apply := func(symbol string) agent.Result {
		name := b.Call("inspect_abap_code", on("class", revenue, "action", "quick_fixes", "symbol", symbol)).OK().Get("fixes.0")
		return b.Call("generate_abap_code", on("class", revenue, "action", "quick_fix", "symbol", symbol, "name", name, "transport", openRequest))
	}
	apply("ADD").OK().Mentions("diff", "+      total = total + fare.")
	b.edit("class", revenue, "edits", replace("  PUBLIC SECTION.", "  PUBLIC SECTION.\n    METHODS later."), "activate", false, "transport", openRequest).OK()
	apply("later").OK().Has("activated", "true").Mentions("diff", "+  METHOD later.")
}
