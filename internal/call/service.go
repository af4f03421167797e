package call

import (
	"context"
	"time"

	"github.com/rfcmcp/rfc-mcp/discovery"
	"github.com/rfcmcp/rfc-mcp/guard"
	"github.com/rfcmcp/rfc-mcp/guard/approval"
	"github.com/rfcmcp/rfc-mcp/internal/call/amounts"
	"github.com/rfcmcp/rfc-mcp/internal/call/flags"
	"github.com/rfcmcp/rfc-mcp/internal/state/cache"
	"github.com/rfcmcp/rfc-mcp/internal/table"
	"github.com/rfcmcp/rfc-mcp/rfc"
	"github.com/rfcmcp/rfc-mcp/rfc/bapi"
	"github.com/rfcmcp/rfc-mcp/rfc/ddic"
	"github.com/rfcmcp/rfc-mcp/rfc/fault"
	"github.com/rfcmcp/rfc-mcp/txn"
)

// Config describes a [Service].
type Config struct {
	Gate       *guard.Gate
	Approvals  *approval.System
	Dictionary *ddic.Dictionary
	Functions  *discovery.Catalog
	Currencies *table.Service
	// MaxRows is how many rows a table may always have. Beyond it, the size of a
	// table that is copied from SAP is bounded by its cells.
	MaxRows int
	// RepeatWait is how long a repeated request waits for the first one to end.
	RepeatWait time.Duration
	// ClaimSuffix is added to idempotency keys and to the hashes of calls. A
	// sandbox that lives in memory sets it, so that its postings are not
	// remembered after they are gone.
	ClaimSuffix string
	// Serving says that the process will take many requests.
	Serving bool
}

// Service calls the functions of one system.
type Service struct {
	config    Config
	amounts   amounts.Source
	flagRoles *flags.Roles
	// dryRuns has the latest tests by [dryRunKey], and approved the open transactions
	// whose commit needs no further consent.
	dryRuns  *cache.Cache[*approval.DryRun]
	approved *cache.Cache[approvedWork]
}

// New returns a service.
func New(config Config) *Service {
	const remembered = 1000
	return &Service{
		config: config, amounts: amounts.Source{Dictionary: config.Dictionary, Tables: config.Currencies},
		flagRoles: flags.NewRoles(config.Dictionary),
		dryRuns:   cache.New[*approval.DryRun](time.Hour, remembered), approved: cache.New[approvedWork](time.Hour, remembered),
	}
}

// requestTime is the value for [txn.Options.Requested]. A server gives none, so even
// a layout that it has just read is checked. That prepares the check, and its second
// posting is then as quick as all later ones.
func (s *Service) requestTime() time.Time {
	if s.config.Serving {
		return time.Time{}
	}
	return time.Now()
}

// Input is one call as its caller words it.
type Input struct {
	Function string
	// Parameters is a JSON object. It is decoded once the function's interface is known.
	Parameters []byte
	// Args, if not nil, takes the place of Parameters.
	Args  rfc.Args
	Write bool
	// Transaction is the id of the transaction to join, if any.
	Transaction string
	// Outputs picks parameters, or columns as TABLE.FIELD.
	Outputs         []string
	DryRun          bool
	FillChangeFlags bool
	// Amounts is "real", "stored" or empty: the form of the call's CURR amounts.
	Amounts string
	// Commit makes a write that opens a transaction commit it too, as a batch of
	// one call does. The same write is then a conflict for [txn.RepeatWindow].
	Commit bool
	// RollBack makes such a write roll its transaction back, and still show its outputs.
	// A function that is known to commit by itself is then refused.
	RollBack bool

	// inserts are the values of the references in Parameters.
	inserts []rfc.Insert
	// isReferredTo is set if a later call takes values from this one's outputs.
	isReferredTo bool
	// isFromSheet is set for the call of a load, whose author cannot choose the options above.
	isFromSheet bool
}

// decode checks the parameters against an interface, and converts them.
func (in Input) decode(f *rfc.Function) (rfc.Params, error) {
	if in.Args == nil {
		return f.Decode(in.Parameters, in.inserts...)
	}
	request, err := f.Request(in.Args)
	if err != nil {
		return nil, err
	}
	return request.In, nil
}

// Call runs one function. A write opens a transaction or joins one.
func (s *Service) Call(ctx context.Context, in Input) (*Result, error) {
	requested := s.requestTime()
	in.Function = rfc.Name(in.Function)
	if in.DryRun && in.Transaction != "" {
		return nil, rfc.Invalid("dry_run", "cannot join a transaction, since it ends with a rollback")
	}
	in.Write = s.isWrite(in, nil)
	if in.Transaction != "" {
		return s.join(ctx, in)
	}
	p, err := s.prepare(ctx, in, amounts.Converter{})
	switch {
	case err != nil:
		return nil, err
	case in.Write:
		return s.firstWrite(ctx, p, requested)
	default:
		return s.read(ctx, p) // a read is its own dry run
	}
}

func (s *Service) read(ctx context.Context, p *plan) (*Result, error) {
	reply, err := s.config.Gate.Read(ctx, p.request)
	if err == nil && s.config.Gate.SaysChange(p.name()) {
		p.hintNothingSaved()
	}
	p.hintAtSession(reply.Messages)
	return s.result(ctx, p, reply, err)
}

// hintNothingSaved is for a function that changes data and was called as a read.
// Its own messages may well say that a document has been saved.
func (p *plan) hintNothingSaved() {
	const advice = `To post, call it with mode="write".`
	if p.behavior.Commits >= bapi.CommitsMaybe {
		p.Hint("This ran as a read, with no commit. Nothing was saved, unless %s commits by itself. %s", p.name(), advice)
	} else {
		p.Hint("This ran as a read, so nothing was saved, and no document has a number that it shows. %s", advice)
	}
}

// firstWrite opens a transaction. A dry run ends it with a rollback, and a
// function that commits by itself ends it with a commit.
func (s *Service) firstWrite(ctx context.Context, p *plan, requested time.Time) (*Result, error) {
	u := &unit{steps: []*step{{plan: p}}, end: keepOpen, requested: requested}
	switch {
	case p.in.DryRun:
		u.end = rollBack
	case p.in.Commit || p.step().Commits():
		u.end = commit
	case p.in.RollBack:
		u.end = discard
	}
	if u.end == commit && p.in.RollBack {
		return nil, s.denyCommit(ctx, p)
	}
	if err := checkComplete(u); err != nil && p.in.Commit {
		return nil, err
	}
	if err := s.checkUnit(ctx, u); err != nil {
		return nil, err
	}
	// A write that waits for the commit needs no claim. If a client sends it
	// twice, the transaction whose id it never got expires.
	if u.end == commit || (u.end != rollBack && p.step().MayCommit()) {
		u.claim.ValuesHash = s.hashValues(u)
	}
	batch, err := s.post(ctx, u)
	return singleResult(p, u, batch, err), err
}

// singleResult turns the outcome of a unit with one call into that call's result.
func singleResult(p *plan, u *unit, batch *BatchResult, err error) *Result {
	if batch == nil {
		return nil
	}
	result := &Result{Function: p.name(), Earlier: batch.Earlier}
	if len(batch.Results) > 0 {
		result = batch.Results[0]
	}
	if err != nil {
		result.Status = StatusError
	}
	result.State, result.Confirmed, result.Hints = batch.State, batch.Confirmed, append(result.Hints, batch.Hints...)
	// The only hint of a rollback warns that the write may be saved already.
	if u.end == discard && err == nil && len(batch.Hints) == 0 {
		result.Hints = append(result.Hints, "Rolled back. Pass --commit to save it.")
	}
	reachedCommit := p.in.Commit && len(batch.Results) > 0 && batch.FailedCall == nil
	if reachedCommit {
		result.Messages = append(result.Messages, batch.Messages...)
	}
	// The id is given only where the caller has a use for it.
	isPosted := err == nil && u.end != rollBack
	if isPosted || reachedCommit || batch.State == txn.Unknown {
		result.TransactionID = batch.TransactionID
	}
	return result
}

// denyCommit refuses a function that commits by itself to a caller who wants to roll back.
func (s *Service) denyCommit(ctx context.Context, p *plan) error {
	denial := fault.New(fault.Denied, "rule commits_itself: %s commits by itself, so it cannot be rolled back", p.name())
	denial.Rule = "commits_itself"
	s.config.Gate.Note(ctx, p.op(), string(fault.Denied))
	return denial.WithHint("Nothing was sent. Pass --commit to run it for good.")
}
