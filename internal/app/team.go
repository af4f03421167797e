package app

import (
	"context"
	"slices"
	"sync"

	"github.com/rfcmcp/rfc-mcp/guard"
	"github.com/rfcmcp/rfc-mcp/internal/config"
	"github.com/rfcmcp/rfc-mcp/rfc/fault"
)

// Team is what a host needs from the server that knows its callers.
type Team struct {
	// PasswordPage returns the address at which the caller of a request gives their SAP password.
	PasswordPage func(context.Context) string
	// IsRevoked reports whether a caller's token has certainly been revoked, or has expired.
	IsRevoked func(ctx context.Context, caller string) bool
}

// UseTeam must be called before the first request.
func (h *Host) UseTeam(team Team) { h.team = team }

// CommandFlags are for the commands that a hint names. Only the local caller
// is told where the settings are.
func (h *Host) CommandFlags(ctx context.Context) config.CommandFlags {
	flags := h.Settings.CommandFlags
	if guard.CallerOf(ctx).Name != guard.Local {
		flags.EnvFile = ""
	}
	return flags
}

// AuthorityRemedy is the advice for a CA that cannot sign.
const AuthorityRemedy = "RFC_MCP_IDENTITY_CA_FILE and RFC_MCP_IDENTITY_CA_KEY_FILE take a valid CA and its unencrypted key, both in PEM. " +
	"docs/identity.md shows how to make them."

// CheckOwnUsers returns an error if no caller could log on as their own SAP user, because
// the CA or the key of the passwords cannot be used.
func (h *Host) CheckOwnUsers(ctx context.Context) error {
	if h.authority != nil {
		if _, err := h.authority.Check(); err != nil {
			return fault.New(fault.Unavailable, "%v", err).WithHint("%s", AuthorityRemedy)
		}
	}
	return h.CheckPasswordKey(ctx)
}

// CheckPasswordKey returns an error if a system takes callers' passwords, and those cannot be sealed.
func (h *Host) CheckPasswordKey(ctx context.Context) error {
	if h.passwords == nil {
		return nil
	}
	return h.passwords.Check(ctx)
}

// For returns the host as the caller sees it. Its systems are reached as the caller's own
// SAP user, where the settings say so. A system outside the caller's profile is not
// there, so that nothing can name it. Each gate checks again.
//
// The view serves one request, and is never closed.
func (h *Host) For(ctx context.Context) *Host {
	caller := guard.CallerOf(ctx)
	if len(caller.Systems) == 0 && h.passwords == nil && h.authority == nil {
		return h
	}
	view := *h
	view.asCaller = func(s *System) *System { return s.callers.systemFor(ctx) }
	if len(caller.Systems) == 0 {
		return &view
	}
	settings := *h.Settings
	settings.Systems = slices.DeleteFunc(slices.Clone(settings.Systems), func(s config.System) bool { return !caller.Reaches(s.Name) })
	view.Systems = slices.DeleteFunc(slices.Clone(h.Systems), func(s *System) bool { return !caller.Reaches(s.Name) })
	view.Settings, view.narrowed = &settings, true
	return &view
}

// IsNarrowed reports whether this is a view that lacks some of the host's systems.
func (h *Host) IsNarrowed() bool { return h.narrowed }

// OpenTransactions counts those that this process holds.
func (h *Host) OpenTransactions() (n int) {
	for _, s := range h.Systems {
		for _, id := range s.identities() {
			n += id.transactions.Count()
		}
	}
	return n
}

// EndTransactions lets the commits that are on their way finish, rolls back the
// rest, and takes no new transaction. It is the first part of [Host.Close].
func (h *Host) EndTransactions() {
	var ending sync.WaitGroup
	for _, s := range h.Systems {
		if s.callers != nil {
			s.callers.takeNoMore()
		}
		for _, id := range s.identities() {
			ending.Go(id.Loads.Close)
			ending.Go(id.transactions.Close)
		}
	}
	ending.Wait()
}
