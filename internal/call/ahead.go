package call

import (
	"context"
	"slices"

	"github.com/rfcmcp/rfc-mcp/guard"
	"github.com/rfcmcp/rfc-mcp/guard/approval"
	"github.com/rfcmcp/rfc-mcp/txn"
)

// A unit's transaction usually begins with its first call. This file begins it earlier,
// so that the unit holds its claim while it waits for something else.

func (s *Service) newWork(ctx context.Context, u *unit) *guard.Work {
	options := u.options()
	options.CheckLayout = s.config.Functions.CheckLayouts
	if u.isDocument {
		options.CheckLayout = s.config.Functions.CheckLayoutsInSeries
	}
	return s.config.Gate.NewWork(ctx, options)
}

// beginAhead gives a unit its session and its claim, and sends none of its calls.
// Either [Service.runUnit] or [unit.giveUp] must follow.
func (s *Service) beginAhead(ctx context.Context, u *unit) error {
	work := s.newWork(ctx, u)
	if err := work.Begin(ctx, u.steps[0].step()); err != nil {
		return err
	}
	u.begun = work
	return nil
}

// giveUp ends a transaction that was begun ahead and has not run. Otherwise it does nothing.
func (u *unit) giveUp(ctx context.Context, reason string) {
	if u.begun != nil {
		_ = u.begun.Rollback(ctx, reason) // It cannot fail on an open transaction.
		u.begun.Release()
		u.begun = nil
	}
}

// checkClaimIsFree returns [txn.ErrClaimTaken] if an earlier transaction holds the unit's claim.
func (s *Service) checkClaimIsFree(ctx context.Context, u *unit) error {
	earlier, err := s.findEarlier(ctx, u.options())
	if earlier != nil {
		return txn.ErrClaimTaken
	}
	return err
}

// ClaimDocument begins a document's transaction while the one before it is still with SAP,
// and reports whether it has. Then [Service.PostDocument] or [Document.GiveUp] must follow.
// If it has not, PostDocument starts from the beginning, and reports the cause.
func (s *Service) ClaimDocument(ctx context.Context, d *Document, key DocumentKey) bool {
	u := d.unit
	// A session may break unnoticed while it waits. A call that may commit would then be unknown.
	if slices.ContainsFunc(u.steps, (*step).needsConsentFirst) || s.config.Approvals.Applies(ctx) {
		return false
	}
	u.claim, u.consent = s.claimOfDocument(key), approval.Unasked(ctx)
	return s.checkClaimIsFree(ctx, u) == nil && s.beginAhead(ctx, u) == nil
}

// GiveUp frees the key of a document that was claimed and is not going to be posted.
func (d *Document) GiveUp(ctx context.Context) {
	d.unit.giveUp(ctx, "the load stopped before this document was sent")
}

// claimOf tells package approval how to take a unit's claim. It returns nil if there is none.
func (s *Service) claimOf(ctx context.Context, u *unit) *approval.Claim {
	if u.claim == (txn.Claim{}) {
		return nil
	}
	return &approval.Claim{
		Check: func() error { return s.checkClaimIsFree(ctx, u) },
		Take: func(consent txn.Consent) error {
			u.consent.Consent = consent
			return s.beginAhead(ctx, u)
		},
	}
}
