package e2e_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/rfcmcp/rfc-mcp/internal/sandbox"
	"github.com/rfcmcp/rfc-mcp/internal/test/agent"
)

func TestHintsOfCommandsNameCommands(t *testing.T) {
	t.Parallel()
	forAgents := regexp.MustCompile(`\w+_(rfc|abap)_\w+|read_table|describe_table|mode=|parameters=|fill_change_flags=|start_line`)
	for command, want := range map[string]string{
		"call BAPI_FLIGHT_GETLIS":                   "use `rfc-mcp search --demo`",
		"call BAPI_FLIGHT_GETLIST AIRLIN=LH --json": "`rfc-mcp describe BAPI_FLIGHT_GETLIST --demo` shows",
		"call " + createCustomer:                    "call it with --write",
		"call Z_DEMO_FAIL KIND=RETURN":              "`rfc-mcp describe Z_DEMO_FAIL KIND --demo` lists",
		"call Z_DEMO_FAIL KIND=RETURN --json":       "`rfc-mcp describe Z_DEMO_FAIL KIND --demo` lists",
		"call BAPI_TRANSACTION_COMMIT --write":      "--write and --commit",
		"describe BAPI_SALESORDER_CHANGE":           "call with --fill-change-flags",
		"source ZCL_DEMO --start-line 999":          "--start-line: is past",
	} {
		out := agent.Run(t, nil, strings.Fields(command+" --demo")...)
		if all := out.Stdout + out.Stderr; !strings.Contains(all, want) || forAgents.MatchString(all) {
			t.Errorf("%s: want %q, and no name of a tool, in\n%s", command, want, all)
		}
	}
	expect(t, nil, "call STFC_CONNECTION REQUTEXT=read_table --demo", 0, "ECHOTEXT: read_table")
}

func TestASystemWithOnlyADTListsOnlyWhatCanWork(t *testing.T) {
	t.Parallel()
	sap := agent.NewSandbox(t, sandbox.Options{})
	env, server := agent.Listen(t, sap)
	p := agent.Exec(t, agent.Options{SAP: sap, Env: env.With(agent.Env{"SAP_ASHOST": "", "ADT_URL": server.ADT})})
	arguments := map[string]agent.Args{
		"describe_table": {"table": "SCARR"}, "read_table": {"table": "SCARR"}, "query_abap_data": {"sql": "SELECT COUNT(*) FROM scarr"},
		"read_abap_source": {"object_type": "class", "object_name": "ZCL_DEMO"}, "list_systems": {},
	}
	listed := p.Tools()
	for _, tool := range listed {
		p.Call(tool.Name, arguments[tool.Name]).OK()
	}
	if len(listed) != len(arguments) {
		t.Errorf("%d tools are listed", len(listed))
	}
	prompts, err := p.Client.ListPrompts(t.Context(), mcp.ListPromptsRequest{})
	succeed(t, err)
	guides, err := p.Client.ListResources(t.Context(), mcp.ListResourcesRequest{})
	succeed(t, err)
	if len(prompts.Prompts) != 1 || slices.ContainsFunc(guides.Resources, func(r mcp.Resource) bool { return r.Name == "posting" }) {
		t.Errorf("%+v\n%+v", prompts, guides)
	}
}
