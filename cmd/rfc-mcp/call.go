package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rfcmcp/rfc-mcp/guard"
	"github.com/rfcmcp/rfc-mcp/internal/call"
	"github.com/rfcmcp/rfc-mcp/internal/call/amounts"
	"github.com/rfcmcp/rfc-mcp/internal/cli"
	"github.com/rfcmcp/rfc-mcp/internal/render"
	"github.com/rfcmcp/rfc-mcp/rfc"
)

type callFlags struct {
	parameters, format, key, amounts       string
	outputs                                []string
	write, commit, dryRun, fillChangeFlags bool
}

func callCommand() *cobra.Command {
	var f callFlags
	command := toolCommand(&cobra.Command{
		Use:   "call FUNCTION [NAME=VALUE... | FILE.json | JSON]",
		Short: "Call a function module; a write is rolled back unless --commit is given",
		Example: `  rfc-mcp call BAPI_FLIGHT_GETLIST AIRLINE=LH MAX_ROWS=5 --demo
  rfc-mcp call BAPI_FLCUST_CREATEFROMDATA CUSTOMER_DATA.CUSTNAME=Example CUSTOMER_DATA.CITY=Bonn CUSTOMER_DATA.COUNTR=DE --write --commit --demo
  rfc-mcp call BAPI_SALESORDER_CHANGE SALESDOCUMENT=5001 "SCHEDULE_LINES[0].ITM_NUMBER=10" "SCHEDULE_LINES[0].SCHED_LINE=1" "SCHEDULE_LINES[0].REQ_QTY=3" --fill-change-flags --write --demo
  rfc-mcp call BAPI_SALESORDER_CREATEFROMDAT2 --parameters @order.json --write --commit --key order-4711`,
		Args: cobra.MinimumNArgs(1),
	}, printsRows, f.run)
	flags := command.Flags()
	flags.StringVarP(&f.parameters, "parameters", "p", "", "the parameters as a `JSON` object, @FILE, or - for stdin")
	flags.StringSliceVar(&f.outputs, "outputs", nil, "only these `parameters`, or columns as TABLE.FIELD")
	flags.StringVar(&f.format, "format", "compact", "compact or full")
	flags.BoolVar(&f.write, "write", false, "call it as a write, in a transaction")
	flags.BoolVar(&f.commit, "commit", false, "commit the write")
	flags.StringVar(&f.key, "key", "", "with --commit, an idempotency `key`: run again, the command posts nothing")
	flags.BoolVar(&f.dryRun, "dry-run", false, "use the function's test run")
	flags.BoolVar(&f.fillChangeFlags, "fill-change-flags", false, "derive the X structures from the fields given")
	flags.StringVar(&f.amounts, "amounts", "", "the `form` of CURR amounts, real or stored: 150000 JPY is stored as 1500.00")
	command.MarkFlagsMutuallyExclusive("commit", "dry-run")
	command.MarkFlagsMutuallyExclusive("key", "outputs")
	command.MarkFlagsMutuallyExclusive("key", "format")
	return command
}

func (f *callFlags) run(ctx context.Context, t *toolbox, args []string) error {
	if (f.commit && !f.write) || (f.key != "" && !f.commit) {
		return cli.Usagef("--commit needs --write, and --key needs both")
	}
	in := call.Input{
		Function: args[0], Write: f.write, Commit: f.commit, RollBack: !f.commit,
		Outputs: f.outputs, DryRun: f.dryRun, FillChangeFlags: f.fillChangeFlags,
	}
	if err := f.readParameters(&in, t.command.InOrStdin(), args[1:]); err != nil {
		return err
	}
	format, err := f.applyChoices(&in)
	if err != nil {
		return t.print(nil, err)
	}
	system, err := t.system()
	if err != nil {
		return t.print(nil, err)
	}
	answers := t.host.Answers(ctx, system)
	// The audit log names the tool that does the same for an MCP client.
	if f.key != "" {
		batch, err := system.Calls.Run(guard.WithTool(ctx, "run_rfc_transaction"), call.Batch{Calls: []call.Input{in}, Key: f.key})
		return t.printWrite(answers.Batch(ctx, batch, err))
	}
	result, err := system.Calls.Call(guard.WithTool(ctx, "call_rfc_function"), in)
	if !f.write {
		return t.print(answers.Call(ctx, result, err, format))
	}
	isPosted := err == nil && !f.dryRun
	out, err := answers.Call(ctx, result, err, format)
	if isPosted {
		// What became of a posting is printed after its outputs, where the eye ends.
		return t.printWrite(&out.Call, err)
	}
	return t.printWrite(out, err)
}

// applyChoices checks the name and the flags that take one of some words, as the tool would.
func (f *callFlags) applyChoices(in *call.Input) (format rfc.Format, err error) {
	problems := &rfc.InvalidError{}
	choice := func(name, given string, choices ...string) string {
		value := strings.ToLower(strings.TrimSpace(given))
		if given != "" && !slices.Contains(choices, value) {
			problems.Add(name, "must be one of "+strings.Join(choices, ", "))
		}
		return value
	}
	if in.Function == "" {
		problems.Add("function_name", "is required")
	}
	if choice("format", f.format, "compact", "full") == "full" {
		format = rfc.Full
	}
	in.Amounts = choice("amounts", f.amounts, amounts.Real, amounts.Stored)
	return format, problems.Err()
}

// printWrite never fails a write for its printing: a script would repeat it.
func (t *toolbox) printWrite(result any, failure error) error {
	if err := t.print(result, failure); failure == nil && err != nil {
		fmt.Fprintf(t.command.ErrOrStderr(), "rfc-mcp: the call ran, but its result was not printed (%v):\n%s\n", err, render.JSON(result))
	}
	return failure
}
