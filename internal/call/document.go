package call

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rfcmcp/rfc-mcp/internal/call/amounts"
	"github.com/rfcmcp/rfc-mcp/internal/call/extension"
	"github.com/rfcmcp/rfc-mcp/internal/call/preview"
	"github.com/rfcmcp/rfc-mcp/rfc"
	"github.com/rfcmcp/rfc-mcp/rfc/bapi"
	"github.com/rfcmcp/rfc-mcp/rfc/bapi/changeflags"
	"github.com/rfcmcp/rfc-mcp/rfc/fault"
	"github.com/rfcmcp/rfc-mcp/txn"
)

// Document is one posting of a load, checked and ready to run. It is a batch whose key
// holds for all callers, and for which the person is asked once, with all the others.
type Document struct {
	unit *unit
	// main is the call of the load's function, among those that save its work.
	main *step
}

// DocumentKey is what the journal knows a document by.
type DocumentKey struct {
	Key string
	// Hash stands for the document's values.
	Hash string
}

func (s *Service) claimOfDocument(key DocumentKey) txn.Claim {
	return txn.Claim{Key: key.Key + s.config.ClaimSuffix, TextHash: key.Hash, ForAllCallers: true}
}

// FindDocument returns the transaction that holds a document's key, or nil.
func (s *Service) FindDocument(ctx context.Context, key DocumentKey, system *txn.Identified) (*txn.Earlier, error) {
	return s.findEarlier(ctx, txn.Options{OneShot: true, Claim: s.claimOfDocument(key), Identified: system})
}

// PrepareDocument checks a call of f, derives its change flags and adds its save step.
// Amounts are real ones. The paths of an [*rfc.InvalidError] start at a parameter.
func (s *Service) PrepareDocument(ctx context.Context, f *rfc.Function, args rfc.Args) (*Document, error) {
	calls, main, err := s.documentCalls(ctx, f, args)
	if err != nil {
		return nil, err
	}
	// Without a time of request, every document has its layout checked. A load is long.
	u := &unit{end: commit, isDocument: true}
	err = s.checkBatch(ctx, Batch{Calls: calls}, u)
	if invalid, ok := errors.AsType[*rfc.InvalidError](err); ok {
		for i, problem := range invalid.Problems {
			invalid.Problems[i].Path = strings.TrimPrefix(problem.Path, fmt.Sprintf("calls[%d].parameters.", main))
		}
	}
	if err != nil {
		return nil, err
	}
	return &Document{unit: u, main: u.steps[main]}, nil
}

// ChangesNothing reports whether the document is a change that has only keys.
func (d *Document) ChangesNothing() bool { return d.main.flags.HasOnlyKeys(d.main.request.Function) }

// documentCalls returns the calls that post a document, and the index of that of f.
func (s *Service) documentCalls(ctx context.Context, f *rfc.Function, args rfc.Args) (calls []Input, main int, err error) {
	args, plan := maps.Clone(args), bapi.SavePlanOf(f.Name)
	// Some functions only test unless they are told otherwise.
	if flag, byDefault := bapi.TestFlagSet(&rfc.Request{Function: f}); byDefault && f.Parameter(flag) != nil && args[flag] == nil {
		args[flag] = ""
	}
	if plan.Methods != "" {
		rows, _ := args[plan.Methods].([]rfc.Args)
		if args[plan.Methods], err = endWithSave(plan, rows); err != nil {
			return nil, 0, err
		}
	}
	if plan.Before != "" {
		calls = append(calls, Input{Function: plan.Before, Args: rfc.Args{}})
	}
	main = len(calls)
	hasFlags := len(changeflags.Pairs(f)) > 0 || extension.Widen(f, args, nil) != f
	calls = append(calls, Input{Function: f.Name, Args: args, Amounts: amounts.Real, FillChangeFlags: hasFlags, isFromSheet: true})
	if plan.After == "" {
		return calls, main, nil
	}
	save, err := s.saveCall(ctx, plan, f, args, main)
	return append(calls, save), main, err
}

// endWithSave returns a table of methods whose last row saves, and no other. A sheet may
// lack that row, or have been sorted so that it comes first.
func endWithSave(plan bapi.SavePlan, rows []rfc.Args) ([]rfc.Args, error) {
	save := rfc.Args{"METHOD": plan.Method}
	var steps []rfc.Args
	for _, row := range rows {
		if method, _ := row["METHOD"].(string); strings.EqualFold(method, plan.Method) {
			save = maps.Clone(row)
			save["METHOD"] = plan.Method
		} else {
			steps = append(steps, row)
		}
	}
	if !slices.ContainsFunc(steps, func(row rfc.Args) bool { return row["METHOD"] != nil }) {
		return nil, rfc.Invalid(plan.Methods+".METHOD", "must say what to do; with %s alone, the function would report success and do nothing", plan.Method)
	}
	return append(steps, save), nil
}

// saveCall returns the call that saves the work of the call with the index main.
func (s *Service) saveCall(ctx context.Context, plan bapi.SavePlan, f *rfc.Function, args rfc.Args, main int) (Input, error) {
	save := Input{Function: plan.After, Args: rfc.Args{}}
	cannotFill := fault.New(fault.InvalidArgument, "%s needs a call of %s, whose input a load cannot work out", f.Name, plan.After).
		WithHint("Nothing was sent. Post both with run_rfc_transaction.")
	switch {
	case plan.NumberIn == "":
		// A step that asks what to save would succeed without that, and save nothing.
		step, err := s.config.Functions.Function(ctx, plan.After)
		asks := func(p rfc.Parameter) bool { return p.Direction.In() && !bapi.IsStatusOutput(step, &p, true) }
		if err == nil && slices.ContainsFunc(step.Parameters, asks) {
			err = cannotFill
		}
		return save, err
	case f.Parameter(plan.NumberIn) != nil:
		if args[plan.NumberIn] == nil {
			return save, rfc.Invalid(plan.NumberIn, "is required")
		}
		save.Args[plan.NumberIn] = args[plan.NumberIn]
		return save, nil
	}
	// A new notification has a temporary number until it is saved.
	const number = "NOTIF_NO"
	for _, p := range f.Parameters {
		if p.Direction == rfc.Export && p.Kind == rfc.KindStructure && p.Type.Field(number) != nil {
			save.Args, save.Parameters = nil, fmt.Appendf(nil, `{%q:{"from_call":"%d.%s.%s"}}`, plan.NumberIn, main, p.Name, number)
			return save, nil
		}
	}
	return save, cannotFill
}

// Hints are what a person should know before the document is posted.
func (d *Document) Hints() []string { return d.main.Hints }

// Preview is the document's call, for [Service.NewPreview].
func (d *Document) Preview() preview.Call { return preview.Call{Request: d.main.request} }

// DocumentResult is what became of a [Document].
type DocumentResult struct {
	// Record is that of the document's transaction. It is empty if none began.
	Record txn.Record
	// Earlier is set if another transaction holds the key, and nothing was sent.
	Earlier *txn.Earlier
	// Messages are those of all calls, and Diagnosis is that of the one that failed.
	Messages  bapi.Messages
	Diagnosis []string
	// Untested says why a test sent nothing to SAP, or is "".
	Untested string
}

func newDocumentResult(u *unit, batch *BatchResult) *DocumentResult {
	result := &DocumentResult{Record: u.record}
	if batch != nil {
		for _, r := range batch.Results {
			result.Messages, result.Diagnosis = append(result.Messages, r.Messages...), r.Diagnosis
		}
	}
	return result
}

// PostDocument commits a document, unless its key is taken. A load gives it a context
// from [approval.Under], so that nobody is asked again. It returns a result even with an error.
func (s *Service) PostDocument(ctx context.Context, d *Document, key DocumentKey) (*DocumentResult, error) {
	u := d.unit
	u.claim = s.claimOfDocument(key)
	if u.begun != nil {
		batch, err := s.runUnit(ctx, u)
		return newDocumentResult(u, batch), err
	}
	batch, err := s.post(ctx, u)
	isRepeat := (batch != nil && batch.Replayed) || fault.Is(err, fault.Conflict)
	if u.record.ID == "" && isRepeat {
		earlier, findErr := s.FindDocument(ctx, key, nil)
		if earlier != nil {
			return &DocumentResult{Earlier: earlier}, nil
		}
		// The key has become free meanwhile, or the journal does not answer.
		return &DocumentResult{}, cmp.Or[error](findErr, txn.ErrClaimTaken)
	}
	return newDocumentResult(u, batch), err
}

// TestDocument has SAP test a document, and rolls back. Nobody is asked, so it sends
// only what is known to save nothing. It returns a result even with an error.
func (s *Service) TestDocument(ctx context.Context, d *Document) (*DocumentResult, error) {
	d.main.in.DryRun = true
	if err := s.makeTest(ctx, d.main); err != nil {
		return &DocumentResult{}, err
	}
	switch {
	case d.main.test == validatedOnly:
		return &DocumentResult{Untested: d.main.name() + " has no test run"}, nil
	case d.main.needsConsentFirst():
		return &DocumentResult{Untested: d.main.name() + " may commit by itself, even in a test run"}, nil
	}
	// A test needs no save step.
	u := &unit{steps: d.unit.steps[:slices.Index(d.unit.steps, d.main)+1], end: rollBack, isDocument: true}
	if slices.ContainsFunc(u.steps, (*step).needsConsentFirst) {
		u.steps = []*step{d.main}
	}
	batch, err := s.runUnit(ctx, u)
	return newDocumentResult(u, batch), err
}
