package rfctools

import (
	"context"
	"time"

	"github.com/rfcmcp/rfc-mcp/guard"
	"github.com/rfcmcp/rfc-mcp/internal/load"
	"github.com/rfcmcp/rfc-mcp/internal/tools"
)

type loadIn struct {
	Function string `json:"function_name" required:"true"`
	File     string `json:"file" required:"true" doc:"xlsx or csv in the sheets folder"`
	Action   string `json:"action" enum:"template,check,post,status" default:"check"`
	Batch    string `json:"batch" doc:"A new name posts the same rows again"`
}

// loadOut has one of its two parts.
type loadOut struct {
	*load.Report
	Template *load.WrittenTemplate `json:"template,omitzero"`
}

var loadSheet = tools.Tool[loadIn, loadOut]{
	Name:   "load_rfc_sheet",
	Doc:    "Post a spreadsheet, each document once. Safe to repeat; correct the result file (out) and post that.",
	Risk:   tools.Changes,
	Listed: (*guard.Policy).MayWrite,
	Run: func(ctx context.Context, env tools.Env, in loadIn) (*loadOut, error) {
		if in.Action == "template" {
			folder := env.Host.Sheets(ctx)
			template, err := env.System.Loads.WriteTemplate(ctx, in.Function, in.File, folder.Create)
			if err != nil {
				return nil, err
			}
			template.Path = folder.Path(in.File)
			return &loadOut{Template: template}, nil
		}
		report, err := runLoad(ctx, env, in)
		if report == nil {
			return nil, err
		}
		const mostProblems = 8
		report.Shorten(mostProblems)
		report.Reword(env.Host.CommandFlags(ctx).AddTo)
		if report.State == load.Running {
			report.Hints = append(report.Hints, `The load goes on. Ask again with action="status".`)
		}
		return &loadOut{Report: report}, err
	},
}

func runLoad(ctx context.Context, env tools.Env, in loadIn) (*load.Report, error) {
	// Clients give up after a minute, which is also the default limit of a call to SAP.
	const longestWait = 40 * time.Second
	patience := min(longestWait, env.System.Config().CallTimeout)
	waiting, cancel := context.WithTimeout(ctx, patience)
	defer cancel()

	folder := env.Host.Sheets(ctx)
	data, err := load.ReadFile(folder.Open(in.File))
	request := load.Request{
		Function: in.Function, File: in.File, Data: data, Batch: in.Batch, Commit: in.Action == "post", Patience: patience, Create: folder.Create,
	}
	if in.Action == "status" {
		return env.System.Loads.Status(ctx, request) // The file may be on another replica only.
	}
	if err != nil {
		return nil, err
	}
	run, err := env.System.Loads.Start(ctx, request)
	if run == nil {
		return nil, err
	}
	return run.Wait(waiting), err
}
