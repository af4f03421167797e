package rfctools

import (
	"context"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/rfcmcp/rfc-mcp/internal/call"
	"github.com/rfcmcp/rfc-mcp/internal/render/answer"
	"github.com/rfcmcp/rfc-mcp/internal/tools"
	"github.com/rfcmcp/rfc-mcp/rfc"
)

type callIn struct {
	Function        string         `json:"function_name" required:"true"`
	Parameters      jsontext.Value `json:"parameters" doc:"By name. Structures are objects, tables arrays of objects. Dates 2027-01-31; amounts as strings"`
	Mode            string         `json:"mode" enum:"read,write" default:"read"`
	Transaction     string         `json:"transaction_id" doc:"Join this open transaction"`
	Outputs         []string       `json:"outputs" doc:"Only these parameters, or columns as TABLE.FIELD"`
	Format          string         `json:"format" enum:"compact,full" default:"compact" doc:"compact leaves out blank values"`
	DryRun          bool           `json:"dry_run" doc:"Test a write and roll back"`
	FillChangeFlags bool           `json:"fill_change_flags" doc:"Derive the X structures from the fields given"`
	Amounts         string         `json:"amounts" enum:"real,stored" doc:"Form of CURR amounts: 150000 JPY is stored as 1500.00"`
}

var callFunction = tools.Tool[callIn, answer.Single]{
	Name: "call_rfc_function",
	Doc: `Call a function module. To change data use mode="write": that opens a transaction and returns its ` +
		`transaction_id, and nothing is saved until commit_rfc_transaction. A value that does not fit is refused, never cut.`,
	Risk: tools.Changes,
	Run: func(ctx context.Context, env tools.Env, in callIn) (*answer.Single, error) {
		format := rfc.Compact
		if in.Format == "full" {
			format = rfc.Full
		}
		result, err := env.System.Calls.Call(ctx, call.Input{
			Function: in.Function, Parameters: in.Parameters, Write: in.Mode == "write", Transaction: in.Transaction,
			Outputs: in.Outputs, DryRun: in.DryRun, FillChangeFlags: in.FillChangeFlags, Amounts: in.Amounts,
		})
		return env.Host.Answers(ctx, env.System).Call(ctx, result, err, format)
	},
}

type readsIn struct {
	Calls []struct {
		Function   string         `json:"function_name" required:"true"`
		Parameters jsontext.Value `json:"parameters"`
		Outputs    []string       `json:"outputs"`
		Amounts    string         `json:"amounts" enum:"real,stored"`
	} `json:"calls" required:"true"`
}

var runReads = tools.Tool[readsIn, answer.Batch]{
	Name: "run_rfc_reads",
	Doc:  `Run reads in order on one session, as BAPI_XMI_LOGON and a job read need. {"from_call":"0.ITEMS[0].ID"} is an earlier output.`,
	Risk: tools.Reads,
	Run: func(ctx context.Context, env tools.Env, in readsIn) (*answer.Batch, error) {
		var calls []call.Input
		for _, c := range in.Calls {
			calls = append(calls, call.Input{Function: c.Function, Parameters: c.Parameters, Outputs: c.Outputs, Amounts: c.Amounts})
		}
		result, err := env.System.Calls.RunReads(ctx, calls)
		return env.Host.Answers(ctx, env.System).Batch(ctx, result, err)
	},
}
