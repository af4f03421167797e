package main

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/rfcmcp/rfc-mcp/guard"
	"github.com/rfcmcp/rfc-mcp/guard/approval"
	"github.com/rfcmcp/rfc-mcp/internal/app"
	"github.com/rfcmcp/rfc-mcp/internal/cli"
	"github.com/rfcmcp/rfc-mcp/txn"
)

func approvalsCommand() *cobra.Command {
	var all bool
	command := toolCommand(&cobra.Command{
		Use:   "approvals [ID]",
		Short: "List the requests that wait for approval, or show one with all its values",
		Args:  cobra.MaximumNArgs(1),
	}, printsOther, func(ctx context.Context, t *toolbox, args []string) error {
		if len(args) == 1 {
			return showApproval(ctx, t, args[0])
		}
		return listApprovals(ctx, t, approval.Filter{Waiting: !all})
	})
	command.Flags().BoolVar(&all, "all", false, "also list those that are decided or have expired, up to 1,000")
	return command
}

func showApproval(ctx context.Context, t *toolbox, id string) error {
	r, err := t.host.Approvals.Get(ctx, id)
	if err != nil {
		return t.print(nil, err)
	}
	if t.flag("json") {
		return t.print(r, nil)
	}
	_, err = fmt.Fprintln(t.command.OutOrStdout(), cli.RequestText(r))
	return err
}

func listApprovals(ctx context.Context, t *toolbox, filter approval.Filter) error {
	if t.command.Flags().Changed("system") {
		system, err := t.system()
		if err != nil {
			return err
		}
		ctx = guard.WithCaller(ctx, guard.Caller{Name: guard.Local, Systems: []string{system.Name}})
	}
	requests, err := t.host.Approvals.List(ctx, filter)
	if err != nil {
		return t.print(nil, err)
	}
	if t.flag("json") {
		return t.print(map[string][]approval.Request{"approvals": requests}, nil)
	}
	if len(requests) == 0 {
		_, err := fmt.Fprintln(t.command.OutOrStdout(), "No request waits for approval.")
		return err
	}
	type row struct {
		ID        string            `json:"approval_id"`
		State     txn.ApprovalState `json:"state"`
		System    string            `json:"system"`
		Requester string            `json:"requester"`
		Asked     string            `json:"asked"`
		DecidedBy string            `json:"decided_by"`
		Title     string            `json:"title"`
	}
	rows := make([]row, len(requests))
	for i, r := range requests {
		rows[i] = row{r.ID, r.State, r.Place(), r.Requester, r.Created.Local().Format(time.DateTime), r.DecidedBy, r.Title}
		if r.Production {
			rows[i].System += " (PRODUCTION)"
		}
	}
	return t.print(map[string][]row{"approvals": rows}, nil)
}

// decisionCommand makes command one that decides on the request which its argument names.
func decisionCommand(command *cobra.Command, decide func(approvals *approval.Service, id string) error) *cobra.Command {
	addDemoFlag(command)
	command.Args = cobra.ExactArgs(1)
	command.RunE = func(command *cobra.Command, args []string) error {
		return withHost(command, func(host *app.Host) error { return decide(host.Approvals, args[0]) })
	}
	return command
}

func approveCommand() *cobra.Command {
	command := &cobra.Command{Use: "approve ID", Short: "Show a request and ask whether it may run; this needs a terminal"}
	return decisionCommand(command, func(approvals *approval.Service, id string) error {
		return cli.Approve(command.Context(), approvals, id, streamsOf(command), configOptions(command).CommandFlags())
	})
}

func rejectCommand() *cobra.Command {
	command := &cobra.Command{Use: "reject ID", Short: "Reject a request, or withdraw an approval that has not been used"}
	reason := command.Flags().String("reason", "", "tell the agent why, in this `text`")
	return decisionCommand(command, func(approvals *approval.Service, id string) error {
		if err := approvals.Reject(command.Context(), id, *reason); err != nil {
			return err
		}
		_, err := fmt.Fprintln(command.OutOrStdout(), "Rejected. The agent is told so when it sends the request again.")
		return err
	})
}
