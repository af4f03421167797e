package answer

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/rfcmcp/rfc-mcp/internal/call"
	"github.com/rfcmcp/rfc-mcp/internal/call/amounts"
	"github.com/rfcmcp/rfc-mcp/internal/render"
	"github.com/rfcmcp/rfc-mcp/internal/render/held"
	"github.com/rfcmcp/rfc-mcp/rfc"
	"github.com/rfcmcp/rfc-mcp/rfc/bapi"
	"github.com/rfcmcp/rfc-mcp/rfc/ddic"
	"github.com/rfcmcp/rfc-mcp/rfc/fault"
	"github.com/rfcmcp/rfc-mcp/txn"
)

// Call is the answer to one call, as it stands in a [Batch].
type Call struct {
	Function string        `json:"function_name"`
	Status   string        `json:"status"`
	Messages bapi.Messages `json:"messages"`
	// MoreMessages counts those that did not fit. The held result has them.
	MoreMessages int `json:"more_messages,omitzero"`
	// Outputs is an object, or nil if SAP returned nothing.
	Outputs any `json:"result,omitzero"`

	TransactionID string        `json:"transaction_id,omitempty"`
	State         txn.State     `json:"state,omitempty"`
	Confirmed     txn.Confirmed `json:"confirmed,omitempty"`
	DryRun        string        `json:"dry_run,omitempty"`

	Adjusted     []ddic.Adjustment `json:"adjusted,omitempty"`
	MoreAdjusted int               `json:"more_adjusted,omitzero"`
	Hints        []string          `json:"hints,omitempty"`

	// A read that is too large fails with ResultID and Tables. A write has
	// happened, so it succeeds with Withheld.
	ResultID string      `json:"result_id,omitempty"`
	Tables   []TableSize `json:"tables,omitempty"`
	Withheld *Withheld   `json:"withheld,omitempty"`

	// Earlier is the answer to the transaction with which this call conflicts.
	Earlier *Batch `json:"earlier,omitzero"`
}

// Single is the answer to a call on its own. Its outputs come last, so that a
// reader meets the state and the hints before a long table.
type Single struct {
	Call
	Outputs any `json:"result,omitzero"`
}

// Call renders what [call.Service.Call] returned. A read that is over the limits
// gets the error result_too_large.
func (r *Renderer) Call(ctx context.Context, result *call.Result, err error, format rfc.Format) (*Single, error) {
	if result == nil {
		return nil, err
	}
	d := r.newDraft(ctx, result, format, r.Limits)
	d.mayFail = !result.Write && err == nil
	out := d.fit(err)
	if result.Earlier != nil {
		r.fitBatch(ctx, result.Earlier, func(earlier *Batch) any {
			out.Earlier = earlier
			return r.asSent(out, err)
		})
	}
	return &Single{*out, out.Outputs}, cmp.Or(err, d.tooLarge(out))
}

// draft is the answer to one call while it is being fitted to its limits.
type draft struct {
	renderer *Renderer
	result   *call.Result
	limits   render.Limits
	// mayFail is set for a read on its own, which fails if its outputs do not fit.
	mayFail bool
	// hold puts the outputs into the store, once, and returns their id.
	hold func() string

	// outputs are all that the format shows, in the order of the interface.
	outputs []*output
	// tooLong are those that the row limit leaves out. optional are those that the
	// byte limit may leave out, the smallest first.
	tooLong, optional []*output
	messages          bapi.Messages
	amountHints       []string

	// kept says how many items of each list the answer has. described counts the
	// outputs that are left out and whose columns are named. The first message is
	// always kept, and is not counted.
	kept struct{ optional, described, diagnosis, adjusted, messages int }
}

func (r *Renderer) newDraft(ctx context.Context, result *call.Result, format rfc.Format, limits render.Limits) *draft {
	d := &draft{renderer: r, result: result, limits: limits, messages: mostUrgent(result.Messages, listShare(limits))}
	d.hold = sync.OnceValue(func() string { return r.Held.Hold(r.holder(ctx), heldOutputs(result)) })
	var doubts []amounts.Doubt
	for _, o := range result.Outputs {
		if o.Role == call.RoleData || (format == rfc.Full && o.Role != call.RoleUnasked) {
			d.outputs, doubts = append(d.outputs, newOutput(o, format)), append(doubts, o.Doubts...)
		}
	}
	d.amountHints = amounts.Explain(doubts)
	d.tooLong, d.optional = chooseOutputs(d.outputs, limits.Rows)
	d.kept.optional, d.kept.described = len(d.optional), len(d.tooLong)+len(d.optional)
	d.kept.diagnosis, d.kept.messages = len(result.Diagnosis), max(len(d.messages)-1, 0)
	d.kept.adjusted = render.Fitting(result.Adjusted, listShare(limits))
	return d
}

// fit leaves out as little as it must. Outputs go first, because they can be fetched.
func (d *draft) fit(err error) (out *Call) {
	k := &d.kept
	render.Shrink(d.limits.Bytes, []*int{&k.optional, &k.described, &k.diagnosis, &k.adjusted, &k.messages}, func() any {
		out = d.build()
		return d.renderer.asSent(out, cmp.Or(err, d.tooLarge(out)))
	})
	return out
}

// build returns the answer with what is kept so far.
func (d *draft) build() *Call {
	result, kept := d.result, d.kept
	messages := d.messages[:min(kept.messages+1, len(d.messages))]
	out := &Call{
		Function: result.Function, Status: result.Status, TransactionID: result.TransactionID, State: result.State, DryRun: result.DryRun,
		Confirmed: result.Confirmed, Messages: messages, MoreMessages: len(result.Messages) - len(messages),
		Adjusted: result.Adjusted[:kept.adjusted], MoreAdjusted: len(result.Adjusted) - kept.adjusted,
		Hints: slices.Concat(result.Hints, result.Diagnosis[:kept.diagnosis], d.amountHints),
	}
	if result.Outputs == nil {
		return out
	}
	leftOut := slices.Concat(d.tooLong, d.optional[kept.optional:])
	slices.Reverse(leftOut[len(d.tooLong):]) // The largest is listed first.
	shown := render.Object{}
	for _, o := range d.outputs {
		if !slices.Contains(leftOut, o) {
			shown = append(shown, render.Member{Name: o.field.Name, Value: o})
		}
	}
	out.Outputs = shown
	sizes := make([]TableSize, len(leftOut))
	for i, o := range leftOut {
		sizes[i] = o.size(i < kept.described)
	}
	switch {
	case len(leftOut) > 0 && d.mayFail:
		out.ResultID, out.Tables = d.hold(), sizes
	case len(leftOut) > 0 || out.MoreMessages > 0:
		out.Withheld = &Withheld{d.hold(), sizes}
		out.Hints = append(out.Hints, "The call ran, but part of its result is over the limits. "+d.howToFetch())
	}
	return out
}

// tooLarge returns the error for a read whose outputs are not all in its answer, or nil.
func (d *draft) tooLarge(out *Call) error {
	if out.Tables == nil {
		return nil
	}
	return fault.New(fault.ResultTooLarge, "the result is over the limit of %d rows or %d bytes", d.limits.Rows, d.limits.Bytes).
		WithHint("%s Or narrow the call, or pick columns with outputs.", d.howToFetch())
}

func (d *draft) howToFetch() string {
	if d.hold() == "" {
		return "It is too large to hold, too."
	}
	for _, o := range d.outputs {
		if t := o.value.Table; t != nil && t.Skipped > 0 {
			return o.field.Name + " is too large to hold, too, so fetch_result has only the other outputs."
		}
	}
	return "Page through it with fetch_result(result_id, parameter); SAP is not called again."
}

// heldOutputs returns all that SAP returned, also what the answer does not show.
func heldOutputs(result *call.Result) held.Result {
	all := held.Result{Function: &rfc.Function{Name: result.Function}, Out: rfc.Params{}, Amounts: map[string]held.AmountNotes{}}
	for _, o := range result.Outputs {
		all.Function.Parameters = append(all.Function.Parameters, rfc.Parameter{Field: *o.Field})
		all.Out[o.Field.Name], all.Amounts[o.Field.Name] = o.Value, amountNotes(o.Doubts)
	}
	return all
}

func amountNotes(doubts []amounts.Doubt) held.AmountNotes {
	notes := held.AmountNotes{Hints: amounts.Explain(doubts)}
	for _, d := range doubts {
		if d.Problem != "" {
			notes.Stored = append(notes.Stored, d.Column)
		}
	}
	return notes
}

// asFirstStored returns the answer to a call whose result the first version stored
// in the journal. It was fitted to the limits then.
func asFirstStored(result *call.Result) *Call {
	var stored struct {
		Call
		Outputs jsontext.Value `json:"result"`
	}
	_ = json.Unmarshal(result.Rendered, &stored) // Package call has read it already.
	if stored.Outputs != nil {
		stored.Call.Outputs = stored.Outputs
	}
	stored.Status = result.Status
	return &stored.Call
}
