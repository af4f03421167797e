package tools

import (
	"context"
	"log/slog"
	"reflect"
	"runtime/debug"
	"slices"
	"time"

	"github.com/rfcmcp/rfc-mcp/guard"
	"github.com/rfcmcp/rfc-mcp/internal/app"
	"github.com/rfcmcp/rfc-mcp/internal/errtext"
	"github.com/rfcmcp/rfc-mcp/internal/render"
	"github.com/rfcmcp/rfc-mcp/rfc/fault"
)

// Set is the tools of some toolsets, bound to a host.
type Set struct {
	Host    *app.Host
	Entries []*Entry
}

// Add adds the tools of a toolset, except those that the set has already.
func (s *Set) Add(toolset string, declarations ...Declaration) {
	for _, declaration := range declarations {
		if e := declaration.entry(); s.Find(e.Name) == nil {
			e.Toolset = toolset
			s.Entries = append(s.Entries, e)
		}
	}
}

// For returns the set as the caller sees it: with only the caller's systems.
func (s *Set) For(ctx context.Context) *Set {
	if host := s.Host.For(ctx); host.IsNarrowed() {
		return &Set{Host: host, Entries: s.Entries}
	}
	return s
}

// Find returns the named tool, or nil.
func (s *Set) Find(name string) *Entry {
	for _, e := range s.Entries {
		if e.Name == name {
			return e
		}
	}
	return nil
}

// Listed reports whether the tool can work on some system, and the policy could allow
// the caller to use it there.
func (s *Set) Listed(ctx context.Context, e *Entry) bool {
	if e.needsRoot && s.Host.Settings.Root == "" {
		return false
	}
	if e.listed == nil && !e.NeedsRFC {
		return true
	}
	could := func(gate *guard.Gate) bool {
		policy := *gate.Policy()
		policy.ReadWrite = policy.ReadWrite && !guard.CallerOf(ctx).ReadOnly
		return e.listed == nil || e.listed(&policy)
	}
	if e.local && !e.NeedsRFC {
		return could(s.Host.Gate)
	}
	return slices.ContainsFunc(s.Host.For(ctx).Systems, func(sys *app.System) bool {
		return (sys.HasRFC() || !e.NeedsRFC) && could(sys.Gate)
	})
}

// Call runs a tool on a JSON object of arguments and returns a JSON object.
// With an error, that object has the key "error".
func (s *Set) Call(ctx context.Context, name string, arguments []byte) ([]byte, error) {
	started := time.Now()
	result, err := s.Run(ctx, name, arguments)
	if err == nil {
		slog.Debug("tool call", "tool", name, "took", time.Since(started))
		return render.JSON(result), nil
	}
	slog.Debug("tool call", "tool", name, "took", time.Since(started), "error", fault.Of(err).Code)
	failure := render.ShortError(err, s.Host.Settings.MaxBytes, s.Host.CommandFlags(ctx).AddTo)
	return render.JSON(render.WithError(result, failure)), err
}

// Run is like [Set.Call], but returns the tool's own result: a pointer to its
// Out type, or nil.
func (s *Set) Run(ctx context.Context, name string, arguments []byte) (result any, err error) {
	ctx = guard.WithTool(ctx, name)
	s.Host.RefreshPolicy()
	defer func() {
		if p := recover(); p != nil {
			slog.Error("a tool failed", "tool", name, "panic", p, "stack", string(debug.Stack()))
			err = fault.New(fault.Unavailable, "a fault in the server stopped this call").
				WithHint("If it was a write, check list_rfc_transactions before you repeat it. The server's log has the details.")
		}
	}()
	e := s.Find(name)
	if e == nil {
		return nil, fault.New(fault.NotFound, "there is no tool %q", errtext.Clip(name))
	}
	in := reflect.New(e.input)
	systemName, err := decodeArguments(arguments, in.Elem())
	env := Env{Host: s.Host.For(ctx)}
	if err == nil && !e.local {
		env.System, err = env.Host.System(systemName)
	}
	if err != nil {
		return nil, err
	}
	if env.System != nil {
		if err := s.Host.CheckHasLogon(ctx, env.System); err != nil {
			return nil, err
		}
		defer env.System.Hold()()
	}
	return e.run(ctx, env, in)
}
