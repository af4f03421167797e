// Command rfc-mcp lets an AI agent work with an SAP system over MCP.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/rfcmcp/rfc-mcp/guard"
	"github.com/rfcmcp/rfc-mcp/internal/cli"
	"github.com/rfcmcp/rfc-mcp/internal/config"
	"github.com/rfcmcp/rfc-mcp/internal/gcpace"
	"github.com/rfcmcp/rfc-mcp/internal/render"
	"github.com/rfcmcp/rfc-mcp/rfc/fault"
	"github.com/rfcmcp/rfc-mcp/rfc/nwsdk"
)

// release is set by the linker for a release build.
var release string

func version() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "dev"
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "rfc-mcp",
		Short: "An MCP server for SAP: function modules, BAPI transactions, tables and ABAP",
		Long: "An MCP server for SAP: function modules, BAPI transactions, tables and ABAP.\n\n" +
			"To see it work without SAP, run `rfc-mcp demo`. To connect your system, run `rfc-mcp init`.",
		Version:       version(),
		SilenceUsage:  true,
		SilenceErrors: true,
		PersistentPreRun: func(command *cobra.Command, _ []string) {
			// Commands run as the local caller. The HTTP server sets another caller for each request.
			command.SetContext(guard.AsLocal(command.Context()))
			if command.Name() != "serve" {
				gcpace.Set(gcpace.Usual)
			}
		},
	}
	root.PersistentFlags().String("env-file", "", "read settings from this `file`")
	root.AddCommand(
		approvalsCommand(), approveCommand(), rejectCommand(),
		auditCommand(), callCommand(), catalogCommand(), checkCommand(), configCommand(), consoleCommand(), demoCommand(),
		describeCommand(), doctorCommand(), initCommand(), lintCommand(), journalCommand(), loadCommand(), loginCommand(), queryCommand(),
		readonlyCommand(),
		sandboxCommand(), sdkCommand(), searchCommand(), serveCommand(), setupAbaplintCommand(), sourceCommand(),
		tableCommand(), testCommand(), tokenCommand(), transactionsCommand(),
	)
	groupCommands(root)
	explainArgumentCounts(root)
	return root
}

func main() { os.Exit(run()) }

func run() int {
	// The SDK prints to stdout, which would break MCP messages. From here on its text
	// goes to stderr, and only the commands write to the real stdout.
	stdout, err := nwsdk.ProtectStdout()
	if err != nil {
		stdout = os.Stdout
	}
	cli.HideSecrets()
	// We catch SIGPIPE. Otherwise a client that closes our pipes would end the
	// process before it has rolled back its transactions.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	context.AfterFunc(ctx, stop) // A second signal then ends the process at once.

	root, started := rootCommand(), false
	root.SetOut(stdout)
	onStart(root, func() { started = true })
	command, err := root.ExecuteContextC(ctx)
	_, isUsageError := errors.AsType[cli.UsageError](err)
	switch {
	case err == nil:
		return 0
	case isUsageError || !started: // Errors before the start are cobra's, about arguments and flags.
		fmt.Fprintf(os.Stderr, "rfc-mcp: %s\nRun '%s --help' for usage.\n", render.Text(err.Error()), command.CommandPath())
		return 2
	case !errors.Is(err, cli.ErrReported):
		report(err, command)
	}
	return 1
}

// onStart calls started when a command gets past cobra's checks of its usage.
func onStart(command *cobra.Command, started func()) {
	if run := command.RunE; run != nil {
		command.RunE = func(c *cobra.Command, args []string) error {
			started()
			return run(c, args)
		}
	} else if command.HasParent() && command.Run == nil {
		// Without this cobra takes an unknown subcommand for a request for help.
		command.Args, command.RunE = cobra.NoArgs, func(c *cobra.Command, _ []string) error { return c.Help() }
	}
	for _, sub := range command.Commands() {
		onStart(sub, started)
	}
}

func report(err error, command *cobra.Command) {
	if !fault.Known(err) {
		fmt.Fprintln(os.Stderr, "rfc-mcp:", render.Text(wordingOf(command).Flags.AddTo(err.Error())))
		return
	}
	e := fault.Of(wordingOf(command).Error(err))
	fmt.Fprintf(os.Stderr, "rfc-mcp: %s: %s\n%s\n", e.Code, render.Text(e.Message), render.Text(e.Hint))
	// A new user is told to change a setting, and does not know where init has put it.
	if e.Code != fault.Denied || !strings.Contains(e.Hint, config.Prefix) {
		return
	}
	if settings, err := config.Load(configOptions(command)); err == nil && settings.File != "" {
		fmt.Fprintf(os.Stderr, "Your settings are in %s.\n", render.Text(settings.File))
	}
}
