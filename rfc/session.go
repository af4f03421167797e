package rfc

import (
	"context"
	"time"

	"github.com/jackc/puddle/v2"
)

// Session is a connection on loan from a [Pool]. Calls on it share one ABAP
// context. It serves one goroutine at a time.
type Session struct {
	pool     *Pool
	resource *puddle.Resource[*pooled]
	// hasSlot is set if the session counts against [PoolConfig.Size].
	hasSlot bool
	// resetsAside frees that slot before the session is reset.
	resetsAside bool
	// dirty means that a call may have left state behind, and broken that the session has ended.
	dirty, broken bool
}

// IsStateless recognizes SAP's own look-up functions, which leave nothing behind in a
// session. Not resetting after them halves the round trips of metadata and
// table reads.
func IsStateless(function string) bool {
	switch function {
	case "RFC_PING", "RFC_SYSTEM_INFO", "RFC_READ_TABLE", "RFC_FUNCTION_SEARCH",
		"RFC_GET_FUNCTION_INTERFACE", "DDIF_FIELDINFO_GET", "RFC_METADATA_GET", "RFC_METADATA_GET_TIMESTAMP":
		return true
	}
	return false
}

// Attributes says where the session is logged on.
func (s *Session) Attributes() Attributes { return s.resource.Value().Attributes() }

// Describe returns the interface of a function, from the cache if it is fresh.
func (s *Session) Describe(ctx context.Context, name string) (*Function, error) {
	layouts := s.pool.config.Layouts
	f, notBefore := layouts.get(name)
	if f != nil {
		return f, nil
	}
	ctx, cancel := context.WithTimeout(ctx, s.pool.config.CallTimeout)
	defer cancel()
	f, err := s.resource.Value().Describe(ctx, name, notBefore)
	if err != nil {
		return nil, s.noteError(err)
	}
	layouts.put(name, f)
	return f, nil
}

type callTimeoutKey struct{}

// WithCallTimeout gives the calls under ctx a limit in place of the pool's.
func WithCallTimeout(ctx context.Context, limit time.Duration) context.Context {
	return context.WithValue(ctx, callTimeoutKey{}, limit)
}

// Call runs a function, once, within the pool's call timeout.
func (s *Session) Call(ctx context.Context, req *Request) (Params, error) {
	limit, own := ctx.Value(callTimeoutKey{}).(time.Duration)
	if !own {
		limit = s.pool.config.CallTimeout
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	s.dirty = s.dirty || !IsStateless(req.Function.Name)
	out, err := s.resource.Value().Call(ctx, req)
	if HasKey(err, KeyLayoutChanged) {
		s.pool.config.Layouts.Refresh(req.Function.Name)
	}
	return out, s.noteError(err)
}

// Invoke is [Session.Call] for the program's own calls.
func (s *Session) Invoke(ctx context.Context, name string, args Args, outputs ...string) (Params, error) {
	f, err := s.Describe(ctx, name)
	if err != nil {
		return nil, err
	}
	req, err := f.Request(args, outputs...)
	if err != nil {
		return nil, err
	}
	return s.Call(ctx, req)
}

// noteError records what an error means for this session and the idle ones.
func (s *Session) noteError(err error) error {
	if !SessionSurvives(err) {
		s.broken = true
	}
	if Failed(err, FailureCommunication) {
		s.pool.dropIdle()
	}
	return err
}

// Release gives the session back without waiting. It is reset before its next
// use, or closed if it is in doubt. Further calls do nothing.
func (s *Session) Release() {
	resource, pool := s.resource, s.pool
	if resource == nil {
		return
	}
	s.resource = nil
	cannotBeCleaned := s.broken || (s.dirty && pool.noReset.Load())
	switch {
	case cannotBeCleaned:
		s.giveBack(resource.Destroy)
	case !s.dirty:
		s.giveBack(func() { keepIdle(resource) })
	default:
		if s.resetsAside {
			s.hasSlot = false
			<-pool.slots
		}
		pool.work.Go(func() { s.resetAndGiveBack(resource) })
	}
}

func (s *Session) resetAndGiveBack(resource *puddle.Resource[*pooled]) {
	ctx, cancel := context.WithTimeout(s.pool.background, s.pool.config.CallTimeout)
	defer cancel()
	err := resource.Value().Reset(ctx)
	if HasKey(err, KeyNoAuthority) {
		s.pool.noReset.Store(true)
	}
	if err != nil {
		s.giveBack(resource.Destroy)
	} else {
		s.giveBack(func() { keepIdle(resource) })
	}
}

// keepIdle marks the seat first, because the next caller may take the session at once.
func keepIdle(resource *puddle.Resource[*pooled]) {
	c := resource.Value()
	c.seat.SetIdle(c.closeConn)
	resource.Release()
}

// giveBack frees the slot last. Otherwise the next caller would open a reserve
// session while this one is still on its way back.
func (s *Session) giveBack(releaseOrDestroy func()) {
	releaseOrDestroy()
	if s.hasSlot {
		<-s.pool.slots
	}
}

// Discard closes the session, which drops its pending work and locks.
func (s *Session) Discard() {
	s.broken = true
	s.Release()
}
