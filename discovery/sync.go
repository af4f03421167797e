package discovery

import (
	"cmp"
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/rfcmcp/rfc-mcp/discovery/internal/index"
	"github.com/rfcmcp/rfc-mcp/guard"
	"github.com/rfcmcp/rfc-mcp/internal/render/progress"
	"github.com/rfcmcp/rfc-mcp/rfc"
)

const (
	// firstSyncWait is how long a search waits for the first sync.
	firstSyncWait = 3 * time.Second
	// sourceTimeout bounds one call of a sync; a large system lists its BAPIs slowly.
	sourceTimeout = 10 * time.Minute
)

// Synced is the outcome of a sync.
type Synced struct {
	Functions int `json:"functions"`
	// Unread names the sources that SAP refused to this user. Search works without them.
	Unread []string `json:"unread,omitempty"`
}

// Sync reads the system's functions into the catalogue, over one session at a
// time. Until it has succeeded, the catalogue stays as it was.
func (c *Catalog) Sync(ctx context.Context) (*Synced, error) {
	return c.sync(ctx, true)
}

// sync reads the catalogue. Without force, it does nothing if the catalogue is current,
// for example because another process has just read it.
func (c *Catalog) sync(ctx context.Context, force bool) (*Synced, error) {
	if err := c.findOnShelf(ctx); err != nil {
		return nil, err
	}
	dir := c.stored.Load().dir
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(dir, "catalog.sync"))
	defer lock.Close()
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return nil, err
	}
	if state, err := c.index().State(ctx); err != nil || (!force && c.isCurrent(state, maxAge)) {
		return nil, err
	}
	state := index.State{AsOf: time.Now(), Complete: true, Source: c.config.Language}
	functions, unread, err := c.readAll(ctx)
	if err != nil {
		return nil, err
	}
	if err := c.notePersonnel(ctx, functions, state); err != nil {
		return nil, err
	}
	steps := float64(len(sources) + 1)
	progress.Report(ctx, steps-1, steps, "indexing")
	if err := c.index().Replace(ctx, functions, state); err != nil {
		return nil, err
	}
	progress.Report(ctx, steps, steps, "done")
	return &Synced{len(functions), unread}, nil
}

func (c *Catalog) readAll(ctx context.Context) (functions []index.Function, unread []string, err error) {
	l := &listing{c, map[string]*index.Function{}}
	ctx = rfc.WithCallTimeout(ctx, sourceTimeout)
	var refusal error
	for i, s := range sources {
		progress.Report(ctx, float64(i), float64(len(sources)+1), "reading "+s.what)
		if err := s.read(l, ctx); isRefusedBySAP(err) {
			unread, refusal = append(unread, s.name), cmp.Or(refusal, err)
		} else if err != nil {
			return nil, nil, err
		}
		// Only the first two sources give names. Without any name, there is no catalogue.
		if i == 1 && len(l.functions) == 0 && refusal != nil {
			return nil, nil, refusal
		}
	}
	for _, f := range l.functions {
		functions = append(functions, *f)
	}
	return functions, unread, nil
}

// isCurrent reports whether the stored list is complete, in the logon language, and
// younger than age.
func (c *Catalog) isCurrent(state index.State, age time.Duration) bool {
	since := time.Since(state.AsOf)
	return state.Complete && state.Source == c.config.Language && 0 <= since && since < age
}

// syncJob is a sync in the background.
type syncJob struct {
	done chan struct{}
	// err and ended are set before done is closed.
	err   error
	ended time.Time
}

// startSync starts a sync in the background. If one is running, or failed less than pause
// ago, it returns that one instead.
func (c *Catalog) startSync(ctx context.Context, pause time.Duration) *syncJob {
	c.mu.Lock()
	defer c.mu.Unlock()
	if j := c.backgroundSync; j != nil {
		select {
		case <-j.done:
			if j.err != nil && time.Since(j.ended) < pause {
				return j
			}
		default:
			return j
		}
	}
	j := &syncJob{done: make(chan struct{}), err: c.background.Err()}
	c.backgroundSync = j
	if j.err != nil {
		close(j.done)
		return j
	}
	ctx = guard.WithTool(guard.WithCaller(c.background, guard.CallerOf(ctx)), "catalog sync")
	c.work.Go(func() {
		defer close(j.done)
		_, j.err = c.sync(ctx, false)
		if j.err != nil && ctx.Err() == nil {
			slog.Warn("the function catalogue was not filled", "error", j.err)
		}
		j.ended = time.Now()
	})
	return j
}

// prepare makes sure that the catalogue can answer a search in plain words. The hint tells
// the caller if the catalogue is old or not yet complete.
func (c *Catalog) prepare(ctx context.Context) (hint string, err error) {
	const partial = "The catalogue is still being filled, so only BAPIs and custom functions were searched."
	if err := c.findOnShelf(ctx); err != nil {
		return "", err
	}
	state, err := c.index().State(ctx)
	if err == nil {
		err = c.index().Renew(ctx, state)
	}
	switch {
	case err != nil || c.isCurrent(state, maxAge):
		return "", err
	case state.Complete && c.config.Serving:
		c.startSync(ctx, c.config.TTL)
		return "", nil
	case state.Complete:
		return "The catalogue is from " + state.AsOf.Format(time.DateOnly) + "; `rfc-mcp catalog sync` renews it.", nil
	case !c.config.Serving:
		_, err = c.sync(ctx, false)
		return "", err
	case !state.AsOf.IsZero():
		c.startSync(ctx, c.config.TTL)
		return partial, nil
	}
	j := c.startSync(ctx, 0)
	select {
	case <-j.done:
		return "", j.err
	case <-ctx.Done():
		return "", rfc.Interrupted(ctx, true)
	case <-time.After(firstSyncWait):
	}
	if err := c.storeFirstFunctions(ctx); err != nil {
		return "", err
	}
	state, err = c.index().State(ctx)
	if state.Complete {
		return "", nil
	}
	return partial, err
}

// storeFirstFunctions stores the BAPIs and custom functions, which most searches want.
// They are searched until the first sync has finished.
func (c *Catalog) storeFirstFunctions(ctx context.Context) error {
	var functions []index.Function
	for _, pattern := range []string{"BAPI*", "Z*", "Y*"} {
		found, err := c.ask(ctx, pattern, "*", "")
		if err != nil {
			return err
		}
		functions = append(functions, found...)
	}
	return c.index().Replace(ctx, functions, index.State{AsOf: time.Now()})
}
