package app

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/rfcmcp/rfc-mcp/guard"
	"github.com/rfcmcp/rfc-mcp/rfc/fault"
)

// callers holds the identities of a system on which each caller is their own SAP user.
// It makes one when a caller first needs it, and closes it when it is idle or outdated.
type callers struct {
	host *Host
	// system is the system as nobody reaches it.
	system *System

	mu     sync.Mutex
	byName map[string]*member
	// isEnding is set once the server takes no new transactions.
	isEnding bool
	// stopSweeping is nil until the first identity is made.
	stopSweeping context.CancelFunc
	// background waits for the sweeps, and for the identities that are being closed.
	background sync.WaitGroup
}

// member is one caller's identity.
type member struct {
	caller string
	logon  ownLogon
	system *System
	// lastUsed and requests are guarded by the mutex of callers.
	lastUsed time.Time
	requests int
}

const (
	// maxCallers bounds the identities of one system.
	maxCallers = 5_000
	// sweepInterval is how soon idle sessions are noticed, and those of callers who have lost their right to them.
	sweepInterval = 5 * time.Second
	// longestSessionIdle is for one session of a caller who goes on using others.
	longestSessionIdle = 5 * time.Minute
)

// systemFor returns the system as the caller of ctx reaches it. If the caller has nothing
// to log on with, each logon of the result fails with the reason.
func (c *callers) systemFor(ctx context.Context) *System {
	caller := guard.CallerOf(ctx)
	logon, err := c.host.logonOf(ctx, c.system, caller)
	if err == nil {
		var s *System
		if s, err = c.use(ctx, caller.Name, logon); err == nil {
			return s
		}
	}
	// A person may hold one token that names their SAP user and one that does not. The
	// second must not roll back the work of the first.
	if fault.Is(err, fault.LogonFailed) && caller.SAPUser != "" {
		c.end(caller.Name, "the caller's logon is no longer valid")
	}
	return c.host.withoutLogon(*c.system, err)
}

// use returns the caller's identity for this logon. It ends one that was made for another.
func (c *callers) use(ctx context.Context, caller string, logon ownLogon) (*System, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	m := c.byName[caller]
	if m != nil && m.logon != logon {
		c.retire(m, "the caller's SAP user or password has changed")
		m = nil
	}
	if m == nil {
		if err := c.makeRoom(); err != nil {
			return nil, err
		}
		s, err := c.host.withLogon(ctx, *c.system, caller, logon)
		if err != nil {
			return nil, err
		}
		m = &member{caller: caller, logon: logon, system: s}
		s.hold = func() func() { return c.hold(m) }
		c.byName[caller] = m
		c.startSweeping()
	}
	m.lastUsed = time.Now()
	return m.system, nil
}

// hold keeps an identity from counting as idle, until release is called.
func (c *callers) hold(m *member) (release func()) {
	count := func(change int) {
		c.mu.Lock()
		defer c.mu.Unlock()
		m.requests, m.lastUsed = m.requests+change, time.Now()
	}
	count(1)
	return func() { count(-1) }
}

// makeRoom closes the identity that has been idle longest, if there are too many.
func (c *callers) makeRoom() error {
	if c.isEnding {
		return fault.New(fault.Unavailable, "the server is shutting down")
	}
	if len(c.byName) < maxCallers {
		return nil
	}
	const shortestIdle = time.Minute
	oldest := slices.MinFunc(slices.Collect(maps.Values(c.byName)), func(a, b *member) int { return a.lastUsed.Compare(b.lastUsed) })
	if !oldest.isIdle(shortestIdle) {
		return fault.New(fault.Unavailable, "%d callers are using this system, which is the limit for one server", maxCallers).
			WithHint("Nothing was sent. Try again in a minute.")
	}
	c.remove(oldest, "")
	return nil
}

func (m *member) isBusy() bool {
	return m.requests > 0 || m.system.share.InUse() || m.system.Loads.IsBusy()
}

func (m *member) isIdle(duration time.Duration) bool {
	return time.Since(m.lastUsed) > duration && !m.isBusy()
}

// end closes the caller's identity, if they have one.
func (c *callers) end(caller, reason string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if m := c.byName[caller]; m != nil {
		c.retire(m, reason)
	}
}

// retire is remove for a logon that no longer holds. What was read with it goes too.
func (c *callers) retire(m *member, reason string) {
	c.host.Answers(context.Background(), m.system).DropHeld(m.caller)
	c.remove(m, reason)
}

// remove closes an identity in the background. Its open transactions are rolled back for that reason.
func (c *callers) remove(m *member, reason string) {
	delete(c.byName, m.caller)
	c.background.Go(func() {
		if err := m.system.closeBecause(reason); err != nil {
			slog.Warn("closing a caller's sessions", "caller", m.caller, "error", err)
		}
	})
}

func (c *callers) startSweeping() {
	if c.stopSweeping != nil {
		return
	}
	ctx, stop := context.WithCancel(context.Background())
	c.stopSweeping = stop
	idle := c.host.Settings.Identities.Idle
	c.background.Go(func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(min(sweepInterval, idle/2)):
				c.sweep(ctx, idle)
			}
		}
	})
}

// sweep closes what is idle. It also ends the sessions of callers whose token was revoked,
// or whose password was changed or forgotten, on any replica. It asks only about callers
// who have a session; the others are checked at their next request.
func (c *callers) sweep(ctx context.Context, idle time.Duration) {
	for _, m := range c.removeIdle(idle) {
		if reason := c.host.whyOutdated(ctx, c.system, m.caller, m.logon); reason != "" {
			c.mu.Lock()
			if c.byName[m.caller] == m {
				c.retire(m, reason)
			}
			c.mu.Unlock()
		}
	}
	c.system.sessions.CloseIdle(min(idle, longestSessionIdle))
}

// removeIdle returns those of the remaining members that have a session or a load.
func (c *callers) removeIdle(idle time.Duration) (active []*member) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, m := range c.byName {
		switch {
		case m.isBusy():
			m.lastUsed = time.Now()
			active = append(active, m)
		case m.isIdle(idle):
			c.remove(m, "")
		case m.system.share.HasSessions():
			active = append(active, m)
		}
	}
	return active
}

// identities returns those that are open now.
func (c *callers) identities() (all []*Identity) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, m := range c.byName {
		all = append(all, m.system.Identity)
	}
	return all
}

// takeNoMore refuses the callers who have no identity yet.
func (c *callers) takeNoMore() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.isEnding = true
}

// close closes all identities, and waits for that.
func (c *callers) close() {
	c.mu.Lock()
	c.isEnding = true
	if c.stopSweeping != nil {
		c.stopSweeping()
	}
	for _, m := range c.byName {
		c.remove(m, "")
	}
	c.mu.Unlock()
	c.background.Wait()
}
