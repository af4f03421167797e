package main

import (
	"context"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rfcmcp/rfc-mcp/discovery"
	"github.com/rfcmcp/rfc-mcp/guard"
	"github.com/rfcmcp/rfc-mcp/internal/cli/hints"
	"github.com/rfcmcp/rfc-mcp/internal/render"
	"github.com/rfcmcp/rfc-mcp/internal/render/progress"
	"github.com/rfcmcp/rfc-mcp/rfc"
)

func searchCommand() *cobra.Command {
	var group string
	var limit int
	command := toolCommand(&cobra.Command{
		Use:   "search WORDS|PATTERN",
		Short: "Find function modules by plain words, a name or a pattern",
		Example: `  rfc-mcp search book a flight --demo
  rfc-mcp search "BAPI_FLCUST*" --csv --demo`,
		Args: cobra.MinimumNArgs(1),
	}, printsRows, func(ctx context.Context, t *toolbox, args []string) error {
		if limit < 1 {
			return t.print(nil, rfc.Invalid("limit", "must be a whole number from 1 to %d", math.MaxInt32))
		}
		system, err := t.system()
		if err != nil {
			return t.print(nil, err)
		}
		ctx, done := progress.Show(guard.WithTool(ctx, "search_rfc_functions"), t.command.ErrOrStderr(), false)
		matches, err := t.host.Answers(ctx, system).Search(ctx, system.Functions, discovery.Query{Pattern: strings.Join(args, " "), Group: group, Limit: limit})
		done()
		return t.print(matches, err)
	})
	command.Flags().StringVar(&group, "group", "", "only this function `group`, or pattern of groups")
	command.Flags().IntVar(&limit, "limit", 50, "the most `functions` to print")
	return command
}

func describeCommand() *cobra.Command {
	var ask discovery.Request
	command := toolCommand(&cobra.Command{
		Use:   "describe FUNCTION|TABLE [PARAMETER|COLUMN...]",
		Short: "Show a function module's interface or a table's columns, or find tables",
		Long: `Show a function module's interface: an overview, or some parameters in full.

For a table or view, show its main columns with their labels, keys and fixed
values, and how it joins others. --find "*" shows every column.

With --find and no name, find tables by plain words.`,
		Example: `  rfc-mcp describe BAPI_SALESORDER_CREATEFROMDAT2 --demo
  rfc-mcp describe BAPI_SALESORDER_CREATEFROMDAT2 ORDER_PARTNERS --demo
  rfc-mcp describe BAPI_SALESORDER_CREATEFROMDAT2 --find "delivery date" --demo
  rfc-mcp describe VBAK --demo
  rfc-mcp describe --find "open sales orders" --demo`,
		Args: func(command *cobra.Command, args []string) error {
			if ask.Find != "" {
				return nil
			}
			return cobra.MinimumNArgs(1)(command, args)
		},
	}, printsOther, func(ctx context.Context, t *toolbox, args []string) error {
		if ask.Offset < 0 {
			return t.print(nil, rfc.Invalid("offset", "must be a whole number from 0 to %d", math.MaxInt32))
		}
		system, err := t.system()
		if err != nil {
			return t.print(nil, err)
		}
		if len(args) == 0 {
			return describeTable(ctx, t, system, "", ask.Find)
		}
		ask.Function, ask.Parameters = args[0], append(ask.Parameters, args[1:]...)
		findColumns := strings.Join(append(args[1:], ask.Find), " ")
		if t.flag("table") {
			return describeTable(ctx, t, system, args[0], findColumns)
		}
		described, err := t.host.Answers(ctx, system).Describe(guard.WithTool(ctx, "get_rfc_function_interface"), system.Functions, ask)
		if meansTable(ctx, system, args[0], err) {
			return describeTable(ctx, t, system, args[0], findColumns)
		}
		if err != nil || t.flag("json") {
			return t.print(described, err)
		}
		return t.print(asTables(described, wordingOf(t.command)), nil)
	})
	flags := command.Flags()
	flags.StringSliceVar(&ask.Parameters, "parameters", nil, "show these `parameters` in full")
	flags.StringVar(&ask.Find, "find", "", "show the fields that match these `words`")
	flags.Bool("table", false, "take the name for a table, even if a function has it too")
	flags.BoolVar(&ask.Documentation, "documentation", false, "show SAP's text on the function, or on the parameters")
	flags.StringVar(&ask.Message, "message", "", "show the long text of a `message`, such as \"V1 391\"")
	flags.BoolVar(&ask.Refresh, "refresh", false, "read the interface again from SAP")
	flags.IntVar(&ask.Offset, "offset", 0, "go on from this next_offset")
	return command
}

// asTables lays an interface out for people: one table of parameters, and one of fields.
func asTables(described *discovery.Interface, wording hints.Wording) any {
	type field struct {
		Name  string `json:"field"`
		About string `json:"description"`
	}
	// The hints are declared again so that they are printed last.
	page := struct {
		discovery.Interface
		Values render.Object `json:"values,omitempty"`
		Fields []field       `json:"fields,omitempty"`
		Hints  []string      `json:"hints,omitempty"`
	}{Interface: *described, Hints: described.Hints}
	for i, p := range page.Parameters {
		for _, f := range p.Fields {
			page.Fields = append(page.Fields, field{p.Name + "." + f.Name, wording.Text(f.About)})
		}
		page.Parameters[i].Fields = nil
	}
	for _, f := range page.Matches {
		page.Fields = append(page.Fields, field{f.Name, wording.Text(f.About)})
	}
	page.Matches = nil
	for _, v := range described.Values {
		page.Values = append(page.Values, render.Member{Name: v.Name, Value: wording.Text(v.About)})
	}
	return page
}
