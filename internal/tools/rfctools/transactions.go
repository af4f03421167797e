package rfctools

import (
	"cmp"
	"context"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/rfcmcp/rfc-mcp/guard"
	"github.com/rfcmcp/rfc-mcp/internal/call"
	"github.com/rfcmcp/rfc-mcp/internal/render/answer"
	"github.com/rfcmcp/rfc-mcp/internal/tools"
)

type commitIn struct {
	ID   string `json:"transaction_id" required:"true"`
	Wait bool   `json:"wait" default:"true" doc:"Wait for SAP's update and report its failure"`
}

var commitTransaction = tools.Tool[commitIn, answer.Outcome]{
	Name:        "commit_rfc_transaction",
	Transaction: tools.Commits,
	Doc:         "Save an open transaction for good. Committing again is harmless. After outcome_unknown never redo the work: check in SAP.",
	Risk:        tools.Changes,
	Listed:      (*guard.Policy).MayWrite,
	Run: func(ctx context.Context, env tools.Env, in commitIn) (*answer.Outcome, error) {
		return env.Host.Answers(ctx, env.System).Outcome(env.System.Calls.Commit(ctx, in.ID, in.Wait))
	},
}

type rollbackIn struct {
	ID string `json:"transaction_id" required:"true"`
}

var rollbackTransaction = tools.Tool[rollbackIn, answer.Outcome]{
	Name:        "rollback_rfc_transaction",
	Transaction: tools.RollsBack,
	Doc:         "Drop an open transaction's work and free its locks.",
	Risk:        tools.Undoes,
	Urgent:      true,
	Listed:      (*guard.Policy).MayWrite,
	Run: func(ctx context.Context, env tools.Env, in rollbackIn) (*answer.Outcome, error) {
		return env.Host.Answers(ctx, env.System).Outcome(env.System.Calls.Rollback(ctx, in.ID))
	},
}

type runIn struct {
	Calls []struct {
		Function        string         `json:"function_name" required:"true"`
		Parameters      jsontext.Value `json:"parameters"`
		Outputs         []string       `json:"outputs"`
		FillChangeFlags bool           `json:"fill_change_flags"`
		Amounts         string         `json:"amounts" enum:"real,stored"`
	} `json:"calls" required:"true"`
	Key     string `json:"idempotency_key" doc:"Unique to this posting. Sent again, it replays the answer and posts nothing"`
	DryRun  bool   `json:"dry_run" doc:"Test and roll back"`
	Amounts string `json:"amounts" enum:"real,stored"`
}

var runTransaction = tools.Tool[runIn, answer.Batch]{
	Name: "run_rfc_transaction",
	Doc: `Post in one step: run the calls in order and commit them together, or roll back if one fails. ` +
		`The value {"from_call":"0.CUSTOMERNUMBER"} is an output of an earlier call.`,
	Risk:   tools.Changes,
	Listed: (*guard.Policy).MayWrite,
	Run: func(ctx context.Context, env tools.Env, in runIn) (*answer.Batch, error) {
		batch := call.Batch{Key: in.Key, DryRun: in.DryRun}
		for _, c := range in.Calls {
			batch.Calls = append(batch.Calls, call.Input{
				Function: c.Function, Parameters: c.Parameters, Outputs: c.Outputs,
				FillChangeFlags: c.FillChangeFlags, Amounts: cmp.Or(c.Amounts, in.Amounts),
			})
		}
		result, err := env.System.Calls.Run(ctx, batch)
		return env.Host.Answers(ctx, env.System).Batch(ctx, result, err)
	},
}
