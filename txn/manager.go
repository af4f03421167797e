package txn

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rfcmcp/rfc-mcp/internal/errtext"
	"github.com/rfcmcp/rfc-mcp/rfc"
	"github.com/rfcmcp/rfc-mcp/rfc/fault"
)

// Config describes a [Manager].
type Config struct {
	// Pool has MaxOpen sessions and serves nothing but transactions.
	Pool    *rfc.Pool
	Journal *Journal
	System  System
	// TTL is how long a transaction may be idle.
	TTL     time.Duration
	MaxOpen int
	// Owners may hold all of MaxOpen. Every other caller leaves the last quarter
	// to those who hold none.
	Owners []string
}

// Manager holds the open transactions on one system.
type Manager struct {
	config           Config
	askedForDatabase atomic.Bool

	mu     sync.Mutex
	open   map[string]*Txn
	closed bool
	// whyClosed is "" if the server is shutting down.
	whyClosed string
}

// NewManager returns a manager without transactions.
func NewManager(config Config) *Manager { return &Manager{config: config, open: map[string]*Txn{}} }

// Options describe a new transaction.
type Options struct {
	// ID is from [NewID].
	ID     string
	Caller string
	// OneShot promises that the transaction ends before it is released. Such a
	// transaction waits for a free session and does not count towards MaxOpen.
	OneShot bool
	Claim   Claim
	// Consent is who has agreed to the commit, if that is known already. See [Txn.SetConsent].
	Consent Consent
	// FirstWrite may name the function of the first call, if that is a write. The journal
	// then records it with the transaction, and not in a step of its own.
	FirstWrite string
	// Identified is optional, and only for [Manager.FindEarlier].
	Identified *Identified
	// Requested is when the caller's request arrived. An interface that was read
	// from SAP after that is not checked again. The zero time checks them all.
	Requested time.Time
	// CheckLayout returns nil if the requests were built on the interfaces that
	// SAP has now. It must not use the manager's pool. A program that keeps
	// interfaces for long must set it; discovery.Catalog.CheckLayouts is one.
	CheckLayout func(context.Context, ...*rfc.Request) error
	// OnRollback, if set, is told of a rollback that the caller did not ask for:
	// after a failed write, on expiry, or when the manager is closed.
	OnRollback func(context.Context, Record)
}

// NewID returns an id that cannot be guessed.
func NewID() string { return "tx_" + strings.ToLower(rand.Text()) }

// Begin opens a transaction, which the caller holds until [Txn.Release].
// On an error nothing has been sent.
func (m *Manager) Begin(ctx context.Context, o Options) (*Txn, error) {
	t := m.newTxn(Record{
		ID: o.ID, State: Open, Caller: o.Caller, Functions: []string{}, Started: now(), Consent: o.Consent,
		Key: o.Claim.Key, textHash: o.Claim.TextHash, valuesHash: o.Claim.ValuesHash,
		scope: m.config.System.Scope, address: m.config.System.Address,
	})
	t.oneShot, t.requested, t.announced = o.OneShot, o.Requested, o.FirstWrite
	t.checkLayout, t.onRollback = o.CheckLayout, o.OnRollback
	if err := m.register(t); err != nil {
		return nil, err
	}
	if err := m.start(ctx, t, o.Claim); err != nil {
		t.record.State = RolledBack
		m.forget(t)
		t.Release()
		return nil, err
	}
	return t, nil
}

// Prepare does ahead of time what the first transaction would have to wait for: it logs on, and
// asks for the system's database and for the interface of the commit. If any of that fails,
// the transaction repeats it and reports the error.
func (m *Manager) Prepare(ctx context.Context) {
	if m.askedForDatabase.Swap(true) {
		return
	}
	var lookup sync.WaitGroup
	lookup.Go(func() { _, _ = m.database(ctx) })
	_, _ = m.config.Pool.Describe(ctx, commitFunction)
	lookup.Wait()
}

// newTxn returns a transaction whose lock the caller holds.
func (m *Manager) newTxn(record Record) *Txn {
	t := &Txn{manager: m, id: record.ID, caller: record.Caller, lock: make(chan struct{}, 1), record: record}
	t.lock <- struct{}{}
	return t
}

// register adds a transaction to the open ones, if the limits allow another.
func (m *Manager) register(t *Txn) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.closed {
		return fault.New(fault.Unavailable, "%s", cmp.Or(m.whyClosed, "the server is shutting down"))
	}
	held, own := 0, 0
	for _, other := range m.open {
		if !other.oneShot && !other.ended.Load() {
			held++
			if other.caller == t.caller {
				own++
			}
		}
	}
	if held >= m.config.MaxOpen {
		return fault.New(fault.Conflict, "%d transactions are open, which is the limit", held).WithHint(
			"Nothing was sent. Commit or roll back one (list_rfc_transactions shows yours), or raise RFC_MCP_TRANSACTION_MAX_OPEN.")
	}
	onlyReserveLeft := held >= m.config.MaxOpen-m.config.MaxOpen/4
	mayUseReserve := own == 0 || t.oneShot || slices.Contains(m.config.Owners, t.caller)
	if onlyReserveLeft && !mayUseReserve {
		return fault.New(fault.Conflict, "%d transactions are open, %d of them yours, and the rest are kept for other callers", held, own).WithHint(
			"Nothing was sent. Commit or roll back one (list_rfc_transactions shows yours), use run_rfc_transaction, or raise RFC_MCP_TRANSACTION_MAX_OPEN.")
	}
	m.open[t.id] = t
	return nil
}

// start gets the transaction its session and its entry in the journal. The
// session comes first, because its logon says which system the claim is for.
func (m *Manager) start(ctx context.Context, t *Txn, claim Claim) error {
	if err := m.config.Journal.Check(ctx); err != nil {
		return err
	}
	// The first transaction asks for the database beside its logon. The answer is
	// cached, so no later posting with a key has to wait for it.
	var lookup sync.WaitGroup
	if !m.askedForDatabase.Swap(true) {
		lookup.Go(func() { _, _ = m.database(ctx) })
	}
	session, err := m.config.Pool.Acquire(ctx)
	lookup.Wait()
	if err != nil {
		return err
	}
	t.record.Logon, t.record.SAPUser = logonOf(session.Attributes()), session.Attributes().User
	if claim.Key != "" {
		t.record.database, err = m.database(ctx)
	}
	if err == nil {
		err = t.insert(ctx, claim)
	}
	if errors.Is(err, ErrClaimTaken) {
		// This idle session may be left from a system to which the address no longer
		// leads. The next attempt logs on afresh.
		session.Discard()
	}
	if err != nil {
		session.Release()
		return rfc.Unsent(err)
	}
	t.session = session
	return nil
}

func (m *Manager) forget(t *Txn) {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.open, t.id)
}

func (m *Manager) lookup(caller, id string) *Txn {
	m.mu.Lock()
	defer m.mu.Unlock()
	if t := m.open[id]; t != nil && t.caller == caller {
		return t
	}
	return nil
}

// Acquire waits until one of the caller's transactions is free, and holds it
// until [Txn.Release]. The transaction may have ended, or be open in another
// process; its methods then say so.
func (m *Manager) Acquire(ctx context.Context, caller, id string) (*Txn, error) {
	if t := m.lookup(caller, id); t != nil {
		select {
		case t.lock <- struct{}{}:
			t.startRequest()
			return t, nil
		case <-ctx.Done():
			return nil, rfc.Interrupted(ctx, true)
		}
	}
	record, err := m.config.Journal.find(ctx, caller, id)
	if err != nil {
		return nil, err
	}
	if record == nil || !m.mayHaveRun(ctx, record) {
		return nil, fault.New(fault.NotFound, "you have no transaction %q on this system", errtext.Clip(id)).
			WithHint(`A call with mode="write" opens one and returns its id; list_rfc_transactions shows yours.`)
	}
	return m.newTxn(*record), nil
}

// mayHaveRun is false only for a transaction of a system that is certainly another.
func (m *Manager) mayHaveRun(ctx context.Context, r *Record) bool {
	if m.config.System.hasAddressOf(r) {
		return true
	}
	logon := m.knownLogon(ctx)
	return logon == "" || r.mayBeOn(logon)
}

// Interrupt cancels the call that is running in a transaction, so that a
// rollback need not wait for it. A call that may commit is left to finish,
// because interrupting it would make the outcome unknown.
func (m *Manager) Interrupt(caller, id string) {
	if t := m.lookup(caller, id); t != nil {
		if cancel := t.interrupt.Load(); cancel != nil {
			(*cancel)()
		}
	}
}

// Count is the number of transactions that this process holds.
func (m *Manager) Count() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return len(m.open)
}

// Close rolls back every open transaction. It lets a commit finish.
func (m *Manager) Close() { m.CloseBecause("") }

// CloseBecause is [Manager.Close] with a reason for the records, unless that is "".
func (m *Manager) CloseBecause(reason string) {
	m.mu.Lock()
	m.closed, m.whyClosed = true, reason
	open := maps.Clone(m.open)
	m.mu.Unlock()
	var closing sync.WaitGroup
	for id, t := range open {
		closing.Go(func() {
			m.Interrupt(t.caller, id)
			t.lock <- struct{}{}
			defer t.Release()
			t.abort(context.Background(), RolledBack, cmp.Or(reason, "the server shut down"))
		})
	}
	closing.Wait()
}
