package txn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/rfcmcp/rfc-mcp/rfc"
	"github.com/rfcmcp/rfc-mcp/rfc/bapi"
	"github.com/rfcmcp/rfc-mcp/rfc/fault"
)

const commitFunction = "BAPI_TRANSACTION_COMMIT"

// Txn is one transaction. The goroutine that got it from [Manager.Begin] or
// [Manager.Acquire] has it to itself until [Txn.Release].
type Txn struct {
	manager     *Manager
	id, caller  string
	oneShot     bool
	checkLayout func(context.Context, ...*rfc.Request) error
	onRollback  func(context.Context, Record)

	// lock is a mutex that one can stop waiting for. It guards all that follows
	// the two atomic fields.
	lock      chan struct{}
	interrupt atomic.Pointer[context.CancelFunc]
	ended     atomic.Bool

	record Record
	// answerUnsaved is set while the journal lacks record.Answer.
	answerUnsaved bool
	// announced is the write that the journal lists though it has not been sent, or "".
	announced string
	// session is nil once the transaction has ended, and in a process that
	// does not own it.
	session *rfc.Session
	// calls are those that have run. Reads are among them, because nothing
	// proves that a read registered no work.
	calls []*rfc.Request
	// hashes holds the Step.Hash of each write that has run.
	hashes map[string]bool
	// documents holds the documentKey of each of record.Documents.
	documents map[string]bool
	wrote     bool
	// selfCommitted is set once a function that is known to commit has succeeded.
	selfCommitted bool

	// requested is when the current request arrived, and checked holds the
	// interfaces that SAP has confirmed since.
	requested time.Time
	checked   []*rfc.Function

	timer   *time.Timer
	expires time.Time
}

// Record says where the transaction stands.
func (t *Txn) Record() Record { return t.record }

// Calls are the calls so far. A commit would save whatever any of them registered.
func (t *Txn) Calls() []*rfc.Request { return t.calls }

// HasRun reports whether a write with this [Step.Hash] has run in the transaction.
func (t *Txn) HasRun(hash string) bool { return t.hashes[hash] }

// Err is nil while the transaction takes more work. Otherwise it says why not.
func (t *Txn) Err() error {
	if t.session == nil {
		return t.record.Err()
	}
	return nil
}

// SetAnswer keeps the results so far, for a request that repeats the
// transaction's claim. It does nothing if there is no claim.
func (t *Txn) SetAnswer(answer []byte) {
	if t.record.Key != "" || t.record.valuesHash != "" {
		t.record.Answer, t.answerUnsaved = answer, true
	}
}

// startRequest is called when a later request acquires the transaction.
func (t *Txn) startRequest() {
	t.requested, t.checked = time.Now(), nil
}

// releaseClaim lets the same calls begin another transaction, after a commit step by
// step. The caller knew the id, so a repeat is their decision and not a client's retry.
// After any other end the claim stays, because the first write may have saved by itself
// while the caller takes it for undone.
func (t *Txn) releaseClaim() {
	if !t.oneShot && t.record.Key == "" {
		t.record.valuesHash, t.record.Answer = "", nil
	}
}

// CheckCommit returns an error if a commit would report success for work that
// it does not save. The transaction stays open.
func (t *Txn) CheckCommit() error {
	return checkComplete(t.calls, t.record.Functions, bapi.MissingStep(t.calls))
}

// Commit commits the transaction. If that has been done already, it sends
// nothing and succeeds again. Once the commit is on its way it ignores a cancel.
// Without wait, SAP answers before its update has run.
func (t *Txn) Commit(ctx context.Context, wait bool) error {
	if t.record.State == Committed {
		return nil
	}
	if err := t.Err(); err != nil {
		return err
	}
	if err := t.CheckCommit(); err != nil {
		return err
	}
	if t.selfCommitted {
		ctx = context.WithoutCancel(ctx)
	}
	req, err := t.commitRequest(ctx, wait)
	if !rfc.SessionSurvives(err) {
		return t.sessionEnded(ctx, Lost, commitFunction, err)
	}
	if err == nil && ctx.Err() != nil {
		err = rfc.Interrupted(ctx, true)
	}
	if err == nil {
		err = t.save(ctx, t.record, committing)
	}
	if err != nil {
		return t.journalWriteFailed(ctx, err)
	}
	ctx = context.WithoutCancel(ctx)
	out, err := t.session.Call(ctx, req)
	switch {
	case rfc.NotSent(err), rfc.HasKey(err, rfc.KeyNoAuthority):
		return t.sessionEnded(ctx, Lost, commitFunction, err)
	case err != nil:
		// Even a dump may come after the COMMIT WORK.
		return t.sessionEnded(ctx, Unknown, commitFunction, err)
	}
	t.record.Messages = bapi.Outcome(req, out, bapi.OutcomeOptions{Write: true})
	if err := t.record.Messages.Err(); err != nil {
		t.end(ctx, Failed, "SAP's update failed (see SM13): "+err.Error())
		return t.record.Err()
	}
	t.record.NotAwaited = !wait
	t.releaseClaim()
	t.end(ctx, Committed, "")
	return nil
}

func (t *Txn) commitRequest(ctx context.Context, wait bool) (*rfc.Request, error) {
	f, err := t.session.Describe(ctx, commitFunction)
	if err != nil {
		return nil, err
	}
	args := rfc.Args{"WAIT": ""}
	if wait {
		args["WAIT"] = "X"
	}
	return f.Request(args)
}

// Rollback drops the transaction's work. It succeeds on any transaction that
// ended without a commit, so a deferred call is always safe.
func (t *Txn) Rollback(ctx context.Context, reason string) error {
	switch state := t.record.State; {
	case t.session != nil:
		t.sendRollback(ctx)
		t.end(ctx, RolledBack, reason)
	case state == Failed:
		t.record.State = RolledBack
		t.saveOrLog(ctx)
	case state == Committed || state == Unknown || state == Open:
		return t.record.Err()
	}
	return nil
}

// abort is a rollback that the caller did not ask for. It does nothing if the
// transaction has ended.
func (t *Txn) abort(ctx context.Context, state State, reason string) {
	if t.session == nil {
		return
	}
	t.sendRollback(ctx)
	t.end(ctx, state, reason)
	if t.onRollback != nil {
		t.onRollback(ctx, t.record)
	}
}

// sendRollback waits for SAP, so that the locks are free when it returns. If
// SAP does not answer, closing the session has the same effect.
func (t *Txn) sendRollback(ctx context.Context) {
	const patience = 3 * time.Second
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience)
	defer cancel()
	if _, err := t.session.Invoke(ctx, "BAPI_TRANSACTION_ROLLBACK", nil); err != nil {
		t.session.Discard()
	}
}

// sessionEnded ends a transaction whose session is gone, as Lost or Unknown,
// and returns the error to report.
func (t *Txn) sessionEnded(ctx context.Context, state State, function string, cause error) error {
	t.end(ctx, state, function+": "+cause.Error())
	e, ended := fault.Of(cause), t.record.Err()
	// A dump or a timeout tells the caller more than "lost" would.
	keepsItsCode := t.record.State == Lost && (e.Code == fault.ABAPDump || e.Code == fault.Timeout)
	if !keepsItsCode {
		e.Code = ended.Code
	}
	if rfc.HasKey(cause, rfc.KeyNoAuthority) && t.record.SavedNothing() {
		ended.Hint = "Nothing of it was saved. " + e.Hint // To start again would only fail again.
	}
	e.Message, e.Hint = ended.Message, ended.Hint
	return e
}

// end is the one exit of a transaction.
func (t *Txn) end(ctx context.Context, state State, reason string) {
	if t.selfCommitted && state != Committed && state != Failed {
		state, reason = Unknown, "its function commits by itself and reported success, but was not followed by a commit: "+reason
	}
	if state == Lost || state == Unknown {
		t.session.Discard()
	}
	t.session.Release()
	t.session, t.calls, t.hashes, t.documents = nil, nil, nil, nil
	t.ended.Store(true)
	t.record.State, t.record.Reason = state, reason
	if t.record.SavedNothing() {
		// SAP's messages would name documents that do not exist.
		t.record.Documents, t.record.WriteMessages = nil, nil
	}
	if state == Committed || state == Unknown {
		t.record.How = cmp.Or(t.record.How, NotAsked)
	}
	if t.saveOrLog(ctx) {
		t.manager.forget(t)
		return
	}
	// Until the journal is back, this process answers from memory.
	t.manager.config.Journal.writeLater(t.record, func() { t.manager.forget(t) })
}

// journalWriteFailed returns the error for a step that was not sent because the
// journal could not record it. If another process has declared the transaction
// lost, it must really end now: its key may be in use again.
func (t *Txn) journalWriteFailed(ctx context.Context, err error) error {
	if !errors.Is(err, errChangedByOther) {
		return err
	}
	t.abort(ctx, Lost, "the server was cut off from its journal")
	return t.record.Err()
}

// insert gives the transaction its entry in the journal.
func (t *Txn) insert(ctx context.Context, claim Claim) error {
	if t.announced != "" {
		t.record.Functions = []string{t.announced}
		defer func() { t.record.Functions = []string{} }()
	}
	return t.manager.config.Journal.insert(ctx, &t.record, claim)
}

// save writes a version of the record to the journal, with the given state.
func (t *Txn) save(ctx context.Context, record Record, state State) error {
	record.State, t.announced = state, ""
	if state == committing {
		record.How = cmp.Or(record.How, NotAsked)
	}
	err := t.manager.config.Journal.update(ctx, &record)
	if err == nil {
		t.answerUnsaved, t.record.storedDocuments = false, record.storedDocuments
	}
	return err
}

// recordBetweenCalls is the short version of the record, which the journal gets while
// more calls may follow.
func (t *Txn) recordBetweenCalls() Record {
	record := t.record
	record.Functions, record.WriteMessages = record.outline, nil
	return record
}

// saveOrLog saves what has already happened, so a failure can only be logged.
// It reports false if the journal could not be reached.
func (t *Txn) saveOrLog(ctx context.Context) bool {
	record := t.record
	if record.State.live() {
		record = t.recordBetweenCalls()
	}
	err := t.save(ctx, record, record.State)
	if err == nil || errors.Is(err, errChangedByOther) {
		return true
	}
	slog.Error(fmt.Sprintf("the journal does not yet show that a transaction is %s", t.record.State),
		"transaction", Digest(t.id), "error", err)
	return false
}
