package call

import (
	"context"
	"errors"
	"time"

	"github.com/rfcmcp/rfc-mcp/guard"
	"github.com/rfcmcp/rfc-mcp/guard/approval"
	"github.com/rfcmcp/rfc-mcp/rfc"
	"github.com/rfcmcp/rfc-mcp/rfc/bapi"
	"github.com/rfcmcp/rfc-mcp/rfc/fault"
	"github.com/rfcmcp/rfc-mcp/txn"
)

// unit is a unit of work: the calls with which a transaction begins, and how it
// ends. A first write, a batch and a dry run are each one unit.
type unit struct {
	steps []*step
	end   ending
	claim txn.Claim
	// isDocument is set for a posting or a test of a load. The journal keeps no results for it,
	// because a repeated load needs only its messages and document numbers.
	isDocument bool
	// requested is from [Service.requestTime].
	requested time.Time
	consent   approval.Consent
	// tested is set for a dry run. It is the subject that a posting of its calls would have.
	tested string
	// begun is the unit's transaction from [Service.beginAhead] until the unit runs.
	begun *guard.Work
	// record is where the unit's transaction stood when the unit had run.
	record txn.Record
}

// ending is what follows when all the calls of a unit have succeeded.
type ending uint8

const (
	keepOpen ending = iota
	commit
	// rollBack ends a dry run.
	rollBack
	// discard rolls back a real write, whose caller only wants to see what it returns.
	discard
)

// step is a call of a unit. Until the calls that it refers to have run, its
// plan has initial values in their place.
type step struct {
	*plan
	parameters []byte
	references []reference
}

// isOneShot reports whether the journal treats the unit as one request. A write that
// is discarded counts as one that stays open, and is then rolled back by its caller.
func (u *unit) isOneShot() bool { return u.end == commit || u.end == rollBack }

func (u *unit) options() txn.Options {
	return txn.Options{OneShot: u.isOneShot(), Claim: u.claim, Requested: u.requested, Consent: u.consent.Consent}
}

// checkUnit does what is left before a unit can be posted: it turns the writes
// of a dry run into tests, and has the gate check each call that will be sent.
func (s *Service) checkUnit(ctx context.Context, u *unit) error {
	if u.end == rollBack {
		u.tested = hashSteps(string(toPost), u.steps...)
	}
	for _, st := range u.steps {
		if err := s.config.Gate.Check(ctx, st.op()); err != nil {
			return err
		}
		if u.end == rollBack {
			if err := s.makeTest(ctx, st); err != nil {
				return err
			}
		}
	}
	return nil
}

// post runs a unit, unless an earlier transaction holds its claim. Nobody is
// asked about a request that posts nothing.
func (s *Service) post(ctx context.Context, u *unit) (*BatchResult, error) {
	// Each further attempt means that another request had the claim and gave it up.
	const attempts = 100
	hasConsent := false
	for range attempts {
		earlier, err := s.findEarlier(ctx, u.options())
		if err == nil && earlier == nil {
			earlier, err = s.findInOtherForm(ctx, u)
		}
		if err != nil {
			return nil, err
		}
		if earlier != nil {
			return s.answerRepeat(ctx, earlier, u.claim, len(u.steps))
		}
		if !hasConsent {
			u.consent, err = s.confirmUnit(ctx, u)
			if errors.Is(err, txn.ErrClaimTaken) {
				continue
			}
			if err != nil {
				u.giveUp(ctx, "its approval could not be used")
				return nil, err
			}
			hasConsent = true
		}
		// Someone may take the claim between the look above and our first call.
		result, err := s.runUnit(ctx, u)
		if u.end == rollBack {
			s.rememberDryRun(ctx, u, result, err)
		}
		if !errors.Is(err, txn.ErrClaimTaken) {
			return result, err
		}
	}
	return nil, txn.ErrClaimTaken
}

// runUnit begins the transaction, runs the calls, and ends it as the unit says.
// After any failure it rolls back.
func (s *Service) runUnit(ctx context.Context, u *unit) (*BatchResult, error) {
	work := u.begun
	u.begun = nil
	if work == nil {
		work = s.newWork(ctx, u)
	}
	defer work.Release()
	batch := &BatchResult{DryRun: u.end == rollBack, isTrial: u.end == rollBack || u.end == discard}
	err := s.runSteps(ctx, work, u, batch)
	// If the claim was taken, the consent is kept for the next attempt.
	if !errors.Is(err, txn.ErrClaimTaken) {
		s.settle(u.consent, work, 0)
	}
	if !work.HasBegun() {
		if err != nil {
			return nil, err
		}
		return batch, nil // a dry run whose calls could only be validated
	}
	switch {
	case err != nil:
	case u.end == commit:
		err = work.Commit(ctx, true)
	case u.end == rollBack:
		err = work.Rollback(ctx, "dry run")
	case u.end == discard && work.IsOpen():
		err = work.Rollback(guard.WithTool(ctx, "rollback_rfc_transaction"), "")
	}
	if err != nil && work.IsOpen() {
		err = abort(ctx, work, err, len(u.steps))
	}
	u.record = work.Record()
	batch.setOutcome(u.record)
	return batch, err
}

// abort rolls back what err has left open, and returns the error to report.
func abort(ctx context.Context, work *guard.Work, err error, calls int) error {
	_ = work.Rollback(ctx, err.Error()) // it cannot fail on an open transaction
	if work.Record().State == txn.Unknown {
		return work.Err()
	}
	if calls == 1 {
		return err
	}
	// The usual hint, that nothing was sent, holds only for the call that failed.
	e := fault.Of(err)
	if _, badValue := errors.AsType[*rfc.InvalidError](err); badValue {
		e.Hint = "Correct the values named and send the calls again."
	}
	e.Hint += " The calls before it were rolled back."
	return e
}

// runSteps runs the calls until one fails, and adds their results to batch.
func (s *Service) runSteps(ctx context.Context, work *guard.Work, u *unit, batch *BatchResult) error {
	stored := newAnswerWriter(u.claim)
	for i, st := range u.steps {
		result, err := s.runStep(ctx, work, u, st)
		batch.Results = append(batch.Results, result)
		if u.claim != (txn.Claim{}) && !u.isDocument {
			work.SetAnswer(stored.add(result))
		}
		if err != nil {
			batch.FailedCall = &i
			return st.locate(i, err)
		}
	}
	return nil
}

// runStep returns a result even with an error.
func (s *Service) runStep(ctx context.Context, work *guard.Work, u *unit, st *step) (*Result, error) {
	if st.test == validatedOnly {
		result := st.newResult(StatusOK)
		result.Outputs = []Output{}
		return result, nil
	}
	if len(st.references) > 0 {
		if err := s.resolve(ctx, st, u.steps); err != nil {
			return &Result{Function: st.name(), Status: StatusError}, err
		}
	}
	return s.send(ctx, work, st.plan)
}

// send runs one call in a transaction, and returns a result even with an error.
func (s *Service) send(ctx context.Context, work *guard.Work, p *plan) (*Result, error) {
	step := p.step()
	step.Hash = p.resendHash(ctx)
	reply, err := work.Call(ctx, step)
	// A batch has been checked for a missing save step already.
	if err == nil && step.Write && !step.Test && !p.inBatch {
		if missing := bapi.MissingStep([]*rfc.Request{p.request}); missing != nil {
			p.Hint("%s", missing.Reason)
		}
	}
	result, err := s.result(ctx, p, reply, err)
	result.waitsForCommit = !step.MayCommit()
	return result, err
}
