package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rfcmcp/rfc-mcp/guard"
	"github.com/rfcmcp/rfc-mcp/internal/cli"
	"github.com/rfcmcp/rfc-mcp/internal/load"
	"github.com/rfcmcp/rfc-mcp/internal/render"
	"github.com/rfcmcp/rfc-mcp/internal/render/progress"
	"github.com/rfcmcp/rfc-mcp/internal/sheets"
	"github.com/rfcmcp/rfc-mcp/rfc"
	"github.com/rfcmcp/rfc-mcp/rfc/fault"
)

type loadFlags struct {
	load.Request
	template string
}

func loadCommand() *cobra.Command {
	var f loadFlags
	command := toolCommand(&cobra.Command{
		Use:   "load FUNCTION FILE",
		Short: "Check a spreadsheet of documents, and with --commit post each of them once",
		Example: `  rfc-mcp load BAPI_SALESORDER_CREATEFROMDAT2 --template orders.xlsx --demo
  rfc-mcp load BAPI_SALESORDER_CREATEFROMDAT2 orders.xlsx
  rfc-mcp load BAPI_SALESORDER_CREATEFROMDAT2 orders.xlsx --commit --batch 2027-01`,
		Args: cobra.RangeArgs(1, 2),
	}, printsOther, f.run)
	flags := command.Flags()
	flags.BoolVar(&f.Commit, "commit", false, "post the documents; without it they are only checked")
	flags.StringVar(&f.Batch, "batch", "", "a `name` that sets these documents apart from earlier ones with the same REF or content")
	flags.IntVar(&f.Parallel, "parallel", 1, "send this `number` of documents at a time, and so not strictly in order")
	flags.StringVar(&f.Out, "out", "", "write the result to this new .xlsx or .csv `file`, in place of one beside the input")
	flags.StringVar(&f.template, "template", "", "write an empty sheet for the function to this new `file`")
	for _, other := range []string{"commit", "batch", "parallel", "out"} {
		command.MarkFlagsMutuallyExclusive("template", other)
	}
	return command
}

func (f *loadFlags) run(ctx context.Context, t *toolbox, args []string) error {
	if hasFile := len(args) > 1; hasFile == (f.template != "") {
		return cli.Usagef("give either a file to load, or --template and a file to write")
	}
	if f.Parallel < 1 {
		return cli.Usagef("--parallel must be at least 1")
	}
	system, err := t.system()
	if err != nil {
		return t.print(nil, err)
	}
	ctx = guard.WithTool(ctx, "load_rfc_sheet")
	if f.template != "" {
		return t.print(system.Loads.WriteTemplate(ctx, args[0], f.template, sheets.CreateFile))
	}
	f.Function, f.File, f.Create = args[0], args[1], sheets.CreateFile
	report, err := f.load(ctx, system.Loads, t.command.ErrOrStderr())
	if report == nil {
		return t.print(nil, err)
	}
	report.Reword(t.host.CommandFlags(ctx).AddTo)
	if t.flag("json") {
		err = t.printWrite(report, err)
	} else {
		t.reword(report)
		printLoad(t.command.OutOrStdout(), report, f.Commit)
	}
	if err == nil && !report.IsClean() {
		return cli.ErrReported
	}
	return err
}

func (f *loadFlags) load(ctx context.Context, loads *load.Service, progressOut io.Writer) (_ *load.Report, err error) {
	if f.Out != "" {
		dir, name := filepath.Split(f.Out)
		if _, err := os.Stat(filepath.Clean(dir)); err != nil {
			return nil, rfc.Invalid("out", "is in a folder that cannot be used: %v", err)
		}
		if err := (sheets.Store{Dir: filepath.Clean(dir)}).For(guard.Local).CheckNew(name); err != nil {
			return nil, err
		}
	}
	if f.Data, err = load.ReadFile(os.Open(f.File)); err != nil {
		return nil, fault.New(fault.NotFound, "the file cannot be read: %v", err).WithHint("Check its name.")
	}
	run, err := loads.Start(ctx, f.Request)
	if f.Data = nil; run == nil {
		return nil, err
	}
	ctx, clearBar := progress.Show(ctx, progressOut, false)
	defer clearBar()
	run.Wait(ctx)
	return run.Stop(), err // After Ctrl-C, the documents that are on their way still finish.
}

func printLoad(out io.Writer, r *load.Report, commit bool) {
	const mostProblems = 20
	r.Shorten(mostProblems)
	var lines []string
	for _, p := range r.Problems {
		place := fmt.Sprint("row ", p.Row)
		if p.Ref != "" {
			place += ", REF " + p.Ref
		}
		if p.Column != "" {
			place += ", " + p.Column
		}
		lines = append(lines, place+": "+p.Message)
	}
	if r.MoreProblems > 0 {
		lines = append(lines, fmt.Sprintf("There are %d more problems.", r.MoreProblems))
	}
	lines = append(lines, r.Hints...)
	if r.Counts.Total() > 0 {
		lines = append(lines, "Documents: "+r.Counts.String()+".")
	}
	if r.Out != "" {
		lines = append(lines, "The result is in "+r.Out+".")
	}
	if !commit && r.Counts.Valid > 0 {
		lines = append(lines, "Nothing was saved. Pass --commit to post the valid documents.")
	}
	for _, line := range lines {
		fmt.Fprintln(out, strings.ReplaceAll(render.Text(line), "\n", " "))
	}
}
