package main

import (
	"errors"
	"fmt"
	"log/slog"

	"github.com/spf13/cobra"

	"github.com/rfcmcp/rfc-mcp/internal/app"
	"github.com/rfcmcp/rfc-mcp/internal/cli"
	"github.com/rfcmcp/rfc-mcp/internal/config"
	"github.com/rfcmcp/rfc-mcp/internal/console"
	"github.com/rfcmcp/rfc-mcp/internal/gcpace"
	"github.com/rfcmcp/rfc-mcp/internal/httpserver"
	"github.com/rfcmcp/rfc-mcp/internal/mcpserver"
)

func serveCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "serve",
		Short: "Run the MCP server, on stdio unless --http is given",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return withHost(command, func(host *app.Host) error {
				if len(host.Systems) == 0 && host.Settings.Root == "" {
					return host.Settings.NoSystem()
				}
				if host.Settings.HasIdentity(config.IdentityPassword) || host.Settings.HasIdentity(config.IdentityCertificate) {
					gcpace.Set(gcpace.ManyUsers)
				}
				slog.Debug("serving", "systems", host.Names(), "toolsets", host.Settings.Toolsets, "state", host.Settings.StateDir)
				if command.Flags().Changed("http") {
					return serveHTTP(command, host)
				}
				if err := host.Settings.CheckNoOwnUsers(); err != nil {
					return err
				}
				defer console.ForDesktop(host, consoleOptions(command, host)).Close()
				return mcpserver.New(host, version()).ServeStdio(command.Context(), command.InOrStdin(), command.OutOrStdout())
			})
		},
	}
	addDemoFlag(command)
	addRootFlag(command)
	command.Flags().String("http", "", "serve HTTP at this `address`, such as 127.0.0.1:3000; callers need a bearer token")
	return command
}

func serveHTTP(command *cobra.Command, host *app.Host) error {
	if err := host.CheckOwnUsers(command.Context()); err != nil {
		return err
	}
	address, _ := command.Flags().GetString("http")
	listener, err := httpserver.Listen(address, &host.Settings.HTTP)
	if errors.Is(err, httpserver.ErrAddress) {
		return cli.Usagef("%w", err)
	} else if err != nil {
		return err
	}
	tokenCommand := host.Settings.CommandFlags.Complete("rfc-mcp token")
	// Scripts read the port from this line, so it is printed at every log level.
	fmt.Fprintf(command.ErrOrStderr(), "rfc-mcp: serving at %s with bearer tokens (see `%s`)\n", listener.URL(), tokenCommand)
	return httpserver.Serve(command.Context(), listener, host, version())
}
