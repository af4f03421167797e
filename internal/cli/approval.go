package cli

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/rfcmcp/rfc-mcp/guard"
	"github.com/rfcmcp/rfc-mcp/guard/approval"
	"github.com/rfcmcp/rfc-mcp/internal/cli/prompt"
	"github.com/rfcmcp/rfc-mcp/internal/config"
	"github.com/rfcmcp/rfc-mcp/rfc/fault"
	"github.com/rfcmcp/rfc-mcp/txn"
)

// Terminal returns the way to ask the person at the terminal. It is nil unless
// they can both read the question and type the answer.
func Terminal(streams Streams) approval.Terminal {
	prompter := prompt.New(streams.In, streams.Err)
	if !prompter.AtTerminal() || !prompt.IsTerminal(streams.Err) {
		return nil
	}
	return func(ctx context.Context, r *approval.Request) (bool, error) {
		text, isWhole := r.Brief()
		for {
			if !isWhole {
				text += "\n\nThis is a summary."
			}
			fmt.Fprintf(streams.Err, "%s\n\n", text)
			// The system is named again, because a long request pushes it off the screen.
			where := approval.Printable(r.Place())
			if r.Production {
				where += " (PRODUCTION)"
			}
			answer, err := prompter.Optional(ctx, "Approve this for "+where+"? v shows everything [y/N/v]")
			if answer = strings.ToLower(answer); answer != "v" {
				return answer == "y" || answer == "yes", err
			}
			text, isWhole = r.Text(true), true
		}
	}
}

// Approve shows a request at the terminal, and approves it if the person agrees.
func Approve(ctx context.Context, approvals *approval.Service, id string, streams Streams, flags config.CommandFlags) error {
	r, err := approvals.Get(ctx, id)
	if err != nil {
		return err
	}
	if err := approval.MayApprove(guard.CallerOf(ctx), r); err != nil {
		return err
	}
	ask := Terminal(streams)
	if ask == nil {
		return fault.New(fault.Denied, "only a person at a terminal can approve, and this command's input or output is not one").
			WithHint("Nothing was approved. Run it in a terminal window, without a pipe, or use `rfc-mcp console`.")
	}
	agrees, err := ask(ctx, r)
	if err != nil {
		return err
	}
	if !agrees {
		fmt.Fprintf(streams.Err, "Not approved. The request still waits; `%s` ends it.\n", flags.Complete("rfc-mcp reject "+r.ID))
		return ErrReported
	}
	if err := approvals.Approve(ctx, r.ID); err != nil {
		return err
	}
	_, err = fmt.Fprintln(streams.Out, "Approved. Nothing has been sent yet: it runs once, when the same request is sent again.")
	return err
}

// RequestText shows where a request stands, and all its values.
func RequestText(r *approval.Request) string {
	at := func(t time.Time) string { return t.Local().Format(time.DateTime) }
	var state string
	switch r.State {
	case txn.ApprovalWaiting:
		state = "waits until " + at(r.Expires)
	case txn.ApprovalApproved:
		state = fmt.Sprintf("was approved by %s, and can be used until %s", r.DecidedBy, at(r.Expires))
	case txn.ApprovalUsed:
		state = fmt.Sprintf("was approved by %s, and used at %s", r.DecidedBy, at(r.Used))
	case txn.ApprovalRejected:
		state = strings.TrimSuffix(fmt.Sprintf("was rejected by %s: %s", r.DecidedBy, r.Reason), ": ")
	default:
		state = "expired at " + at(r.Expires)
	}
	return approval.Printable("Request "+r.ID+" "+state) + "\n\n" + r.Text(true)
}
