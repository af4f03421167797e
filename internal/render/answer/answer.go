// Package answer renders what package call returns as the answers that callers see.
// It owns their keys, the compact format, and what happens to a result over the limits.
//
//	result, err := calls.Call(ctx, in)
//	out, err := renderer.Call(ctx, result, err, rfc.Compact)
//	reply := render.JSON(render.WithError(out, err))
//
// Nothing is cut silently. An output is given whole or not at all, and one that
// does not fit is held for [Renderer.Fetch]. Messages that do not fit are counted.
package answer

import (
	"cmp"
	"context"
	"slices"

	"github.com/rfcmcp/rfc-mcp/guard"
	"github.com/rfcmcp/rfc-mcp/internal/call"
	"github.com/rfcmcp/rfc-mcp/internal/render"
	"github.com/rfcmcp/rfc-mcp/internal/render/held"
	"github.com/rfcmcp/rfc-mcp/rfc/bapi"
	"github.com/rfcmcp/rfc-mcp/txn"
)

// Renderer renders the answers for one system.
type Renderer struct {
	// System keeps the held results of different systems and SAP users apart.
	System string
	Gate   *guard.Gate
	Held   *held.Store
	Limits render.Limits
	// Reword, if set, gives a hint its final text. That text is what has to fit.
	Reword func(hint string) string
}

// Withheld says what was left out of an answer, and where it is held.
type Withheld struct {
	ResultID string      `json:"result_id,omitempty"`
	Tables   []TableSize `json:"tables"`
}

// TableSize describes an output that was left out.
type TableSize struct {
	Parameter string   `json:"parameter"`
	Rows      int      `json:"rows,omitzero"`
	Columns   []string `json:"columns,omitempty"`
	// Bytes is the size of an output that is not a table.
	Bytes int `json:"bytes,omitzero"`
}

// Outcome is the answer to a commit or a rollback.
type Outcome struct {
	TransactionID  string        `json:"transaction_id"`
	State          txn.State     `json:"state"`
	Confirmed      txn.Confirmed `json:"confirmed,omitempty"`
	SavedCalls     []string      `json:"saved_calls,omitempty"`
	MoreSavedCalls int           `json:"more_saved_calls,omitzero"`
	NotAwaited     bool          `json:"update_not_awaited,omitzero"`
	Messages       bapi.Messages `json:"messages"`
	MoreMessages   int           `json:"more_messages,omitzero"`
	Hints          []string      `json:"hints,omitempty"`
}

// Outcome renders what a commit or a rollback returned.
func (r *Renderer) Outcome(o *call.Outcome, err error) (*Outcome, error) {
	if o == nil {
		return nil, err
	}
	messages := mostUrgent(o.Messages, listShare(r.Limits))
	savedCalls, shownMessages := render.Fitting(o.SavedCalls, listShare(r.Limits)), len(messages)
	var out *Outcome
	render.Shrink(r.Limits.Bytes, []*int{&savedCalls, &shownMessages}, func() any {
		out = &Outcome{
			TransactionID: o.TransactionID, State: o.State, Confirmed: o.Confirmed, NotAwaited: o.NotAwaited, Hints: o.Hints,
			SavedCalls: o.SavedCalls[:savedCalls], MoreSavedCalls: len(o.SavedCalls) - savedCalls,
			Messages: messages[:shownMessages], MoreMessages: len(o.Messages) - shownMessages,
		}
		return r.asSent(out, err)
	})
	return out, err
}

// Fetch returns a page of a held result. The gate records that it was read.
func (r *Renderer) Fetch(ctx context.Context, id string, q held.Query) (page *held.Page, err error) {
	err = r.useHeld(ctx, id, func(result held.Result) error {
		page, err = result.Page(q, r.Limits)
		return err
	})
	return page, err
}

// FetchRows is [Renderer.Fetch] for all rows of a table, which go to a file.
func (r *Renderer) FetchRows(ctx context.Context, id string, q held.Query) (rows *held.Rows, err error) {
	err = r.useHeld(ctx, id, func(result held.Result) error {
		rows, err = result.Rows(q)
		return err
	})
	return rows, err
}

func (r *Renderer) useHeld(ctx context.Context, id string, use func(held.Result) error) error {
	result, err := r.Held.Get(r.holder(ctx), id)
	if err != nil {
		return err
	}
	return r.Gate.Do(ctx, guard.Lookup(result.Function.Name), func(context.Context) error { return use(result) })
}

// holder says whose a held result is: a caller's, on this system.
func (r *Renderer) holder(ctx context.Context) string {
	return r.holderOf(guard.CallerOf(ctx).Name)
}

func (r *Renderer) holderOf(caller string) string { return r.System + "\x00" + caller }

// DropHeld drops the results that are held for a caller.
func (r *Renderer) DropHeld(caller string) { r.Held.DropAll(r.holderOf(caller)) }

// asSent returns an answer together with its error, which is what has to fit.
func (r *Renderer) asSent(answer any, err error) any {
	return render.WithError(answer, render.ShortError(err, r.Limits.Bytes, r.Reword))
}

// listShare is the most bytes that messages, or any other list beside the outputs, may take.
func listShare(limits render.Limits) int { return limits.Bytes / 3 }

// mostUrgent returns the messages that fit in so many bytes, and at least one.
// If some have to be left out, errors come first and then warnings.
func mostUrgent(all bapi.Messages, bytes int) bapi.Messages {
	if len(all) <= 1 || render.Size(all) <= bytes {
		return all
	}
	ranked := slices.Clone(all)
	slices.SortStableFunc(ranked, func(a, b bapi.Message) int { return cmp.Compare(urgency(b), urgency(a)) })
	return ranked[:max(1, render.Fitting(ranked, bytes))]
}

func urgency(m bapi.Message) int {
	switch {
	case m.Failed():
		return 2
	case m.Type == "W":
		return 1
	default:
		return 0
	}
}
