package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/spf13/cobra"

	"github.com/rfcmcp/rfc-mcp/guard"
	"github.com/rfcmcp/rfc-mcp/guard/approval"
	"github.com/rfcmcp/rfc-mcp/internal/app"
	"github.com/rfcmcp/rfc-mcp/internal/cli"
	"github.com/rfcmcp/rfc-mcp/internal/cli/hints"
	"github.com/rfcmcp/rfc-mcp/internal/render"
	"github.com/rfcmcp/rfc-mcp/internal/tools"
	"github.com/rfcmcp/rfc-mcp/rfc"
)

// toolbox is what a command works with if it does the job of a tool.
type toolbox struct {
	command *cobra.Command
	host    *app.Host
}

// prints says what a command's result is.
type prints bool

const (
	printsRows  prints = true
	printsOther prints = false
)

// toolCommand makes command one that runs tools: it gets --demo, --system and
// --json, and --csv if it prints rows.
func toolCommand(command *cobra.Command, result prints, run func(context.Context, *toolbox, []string) error) *cobra.Command {
	addDemoFlag(command)
	addSystemFlag(command)
	command.Flags().Bool("json", false, "print the result as JSON")
	if result == printsRows {
		command.Flags().Bool("csv", false, "print the rows as CSV")
		command.MarkFlagsMutuallyExclusive("json", "csv")
	}
	command.RunE = func(command *cobra.Command, args []string) error {
		return withHost(command, func(host *app.Host) error {
			return run(approval.FromCommand(command.Context(), cli.Terminal(streamsOf(command))), &toolbox{command, host}, args)
		})
	}
	return command
}

func (t *toolbox) flag(name string) bool {
	on, _ := t.command.Flags().GetBool(name) // a flag that the command lacks is off
	return on
}

// runTool runs a tool's handler. The command must have checked what the tags of In ask for.
func runTool[In, Out any](ctx context.Context, env tools.Env, tool tools.Tool[In, Out], in In) (*Out, error) {
	return tool.Run(guard.WithTool(ctx, tool.Name), env, in)
}

// checkNumber adds a problem if a flag's value is not one that the tool's argument would take.
func checkNumber(problems *rfc.InvalidError, argument string, value, least int) {
	if value < least || value > math.MaxInt32 {
		problems.Add(argument, fmt.Sprintf("must be a whole number from %d to %d", least, math.MaxInt32))
	}
}

// print writes a result in the form that the flags ask for. The result may be
// nil if there is a failure, which goes on to stderr and the exit code.
func (t *toolbox) print(result any, failure error) error {
	if _, isUsage := errors.AsType[cli.UsageError](failure); isUsage {
		return failure
	}
	t.reword(result)
	out := t.command.OutOrStdout()
	var err error
	switch {
	case t.flag("json"):
		_, err = fmt.Fprintf(out, "%s\n", render.JSON(render.WithError(result, wordingOf(t.command).Error(failure))))
	case !t.flag("csv"):
		err = render.Result(out, result)
	case failure == nil:
		err = render.CSV(out, t.command.ErrOrStderr(), result)
	}
	return errors.Join(failure, err)
}

// reword makes the hints of a result name commands. A command that does not print
// its result with [toolbox.print] calls it itself.
func (t *toolbox) reword(result any) { wordingOf(t.command).Result(result) }

func wordingOf(command *cobra.Command) hints.Wording {
	wording := hints.Wording{Flags: configOptions(command).CommandFlags()}
	if slices.Contains([]string{"call", "describe", "load"}, command.Name()) {
		wording.Function = command.Flags().Arg(0)
	}
	return wording
}

// system returns the system that --system names, or the default one.
func (t *toolbox) system() (*app.System, error) {
	name, _ := t.command.Flags().GetString("system")
	return t.host.System(name)
}

// systems is the system that --system names, or all of them.
func (t *toolbox) systems() ([]*app.System, error) {
	name, _ := t.command.Flags().GetString("system")
	if name == "" && len(t.host.Systems) > 0 {
		return t.host.Systems, nil
	}
	s, err := t.host.System(name)
	return []*app.System{s}, err
}
