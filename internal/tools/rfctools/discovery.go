package rfctools

import (
	"context"

	"github.com/rfcmcp/rfc-mcp/discovery"
	"github.com/rfcmcp/rfc-mcp/internal/tools"
)

type searchFunctionsIn struct {
	Pattern string `json:"pattern" required:"true" doc:"Plain words (\"cancel a goods movement\"), a name, or a name with *"`
	Group   string `json:"group" doc:"Function group"`
	Limit   int    `json:"limit" default:"50" min:"1"`
}

var searchFunctions = tools.Tool[searchFunctionsIn, discovery.Matches]{
	Name: "search_rfc_functions",
	Doc:  `Find SAP function modules (BAPIs), best first. "allowed" is the mode in which you may call each: read, write or no.`,
	Risk: tools.Reads,
	Run: func(ctx context.Context, env tools.Env, in searchFunctionsIn) (*discovery.Matches, error) {
		return env.Host.Answers(ctx, env.System).Search(ctx, env.System.Functions, discovery.Query(in))
	},
}

type interfaceIn struct {
	Function      string   `json:"function_name" required:"true"`
	Parameters    []string `json:"parameters" doc:"Show these in full, with check tables and fixed values; or NAME.FIELD"`
	Find          string   `json:"find" doc:"Show the fields that match these words"`
	Documentation bool     `json:"documentation" doc:"SAP's text on the function, or on parameters"`
	Message       string   `json:"message" doc:"Long text of a message that it gave, as \"V1 391\""`
	Refresh       bool     `json:"refresh" doc:"Read again after a change in SAP"`
	Offset        int      `json:"offset" doc:"next_offset of the page before"`
}

var getInterface = tools.Tool[interfaceIn, discovery.Interface]{
	Name: "get_rfc_function_interface",
	Doc:  "Read a function's interface before calling it. The default overview shows the fields that most calls need.",
	Risk: tools.Reads,
	Run: func(ctx context.Context, env tools.Env, in interfaceIn) (*discovery.Interface, error) {
		return env.Host.Answers(ctx, env.System).Describe(ctx, env.System.Functions, discovery.Request(in))
	},
}
