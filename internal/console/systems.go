package console

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/rfcmcp/rfc-mcp/guard/audit"
	"github.com/rfcmcp/rfc-mcp/internal/adt"
	"github.com/rfcmcp/rfc-mcp/internal/app"
	"github.com/rfcmcp/rfc-mcp/internal/config"
	"github.com/rfcmcp/rfc-mcp/rfc/fault"
)

// systemView is one system on the page of systems.
type systemView struct {
	app.Status
	Title, Host string
	// Why gives the reason for the Mode.
	Why string
	// LogonStop says why logons are stopped, if they are.
	LogonStop string
}

// showSystems shows what is known without asking SAP.
func (c *Console) showSystems(r *request) error {
	r.host.RefreshPolicy()
	var systems []systemView
	for _, s := range r.host.All() {
		view := systemView{Status: s.Status(r.Context()), Host: s.Config().Host()}
		if seen, ok := s.LastSeen(); ok && view.SystemID == "" {
			view.SystemID, view.Client = seen.SystemID, seen.Client
		}
		view.Title, view.Why = systemTitle(s), explainMode(r, s, view.Status)
		if err := s.LogonStop(r.Context()); err != nil {
			view.LogonStop = r.withFlags(explain(err))
		}
		systems = append(systems, view)
	}
	return r.render("systems", "Systems", struct {
		Systems          []systemView
		IsAdmin, IsLocal bool
	}{systems, r.person.IsAdmin(), r.person.IsLocal()})
}

// systemTitle names a system. The only system of a settings file has no name of its own.
func systemTitle(s *app.System) string {
	if s.Name == config.DefaultName {
		return s.Config().Host()
	}
	return s.Name
}

// explainMode says why the person's agents can change a system, or why they cannot.
func explainMode(r *request, s *app.System, status app.Status) string {
	policy := s.Gate.Policy()
	switch {
	case status.Switched:
		return sentence(s.ReadOnly.Peek(r.Context()).Explain("the read-only switch is on, whatever the policy allows"))
	case policy.AdminPolicy != nil && !policy.AdminPolicy.ReadWrite && policy.ReadWrite:
		return "The administrator's file keeps this system read-only."
	case !policy.ReadWrite:
		return "The policy allows no changes."
	case r.person.ReadOnly:
		return "Your token may only read."
	case !policy.MayChange():
		return "The policy's mode allows changes, but it lists nothing that may be changed."
	default:
		return "Agents can change what the policy lists."
	}
}

func (c *Console) testConnection(r *request) error {
	s, err := r.host.System(r.field("system"))
	if err != nil {
		return err
	}
	report, err := reach(r.Context(), s)
	if err != nil && s.LogonStop(r.Context()) != nil {
		err = errors.New("SAP has refused the logon") // The system's own card has the cause and the way on.
	}
	if err != nil {
		return r.failed("systems", err)
	}
	return r.done("systems", report)
}

// reach tries each route of a system. It stops at the first failure, to spare the
// SAP user a second failed logon.
func reach(ctx context.Context, s *app.System) (string, error) {
	var report []string
	if s.HasRFC() {
		a, err := s.Ping(ctx)
		if err != nil {
			return "", err
		}
		report = append(report, fmt.Sprintf("%s answers over RFC: client %s, user %s, release %s.", a.SystemID, a.Client, a.User, a.Release))
	}
	if s.Config().ADT.URL != "" {
		if err := s.ProbeADT(ctx, adt.ViaHTTP); err != nil {
			return "", err
		}
		report = append(report, systemTitle(s)+" answers over HTTP.")
	}
	if role, err := s.Gate.Role(ctx); err == nil && role.Production {
		report = append(report, "The client counts as production.")
	}
	return strings.Join(report, " "), nil
}

// switchReadOnly sets a system's read-only switch. Only turning it off has to be confirmed.
func (c *Console) switchReadOnly(r *request) error {
	s, err := r.host.System(r.field("system"))
	if err != nil {
		return err
	}
	state, title := "on", systemTitle(s)
	if r.field("state") == "off" {
		state = "off"
	}
	if state == "off" && r.person.ReadOnly {
		return fault.New(fault.Denied, "your token may only read, so it cannot turn the switch off").WithHint("Ask another administrator.")
	}
	if state == "off" && !r.isConfirmed() {
		return r.askToConfirm(confirmation{
			Title: "Turn the read-only switch of " + title + " off?", Button: "Turn it off", Back: "systems",
			Text: "Agents can then change whatever the policy allows. This takes effect at once, in all running servers.",
		})
	}
	if err := s.ReadOnly.Set(r.Context(), state == "on"); err != nil {
		// A failure is recorded too, because the change may have taken effect in part.
		r.record(audit.Entry{System: s.Name, Action: "readonly", Outcome: state + ", with an error"})
		return r.failed("systems", err)
	}
	r.record(audit.Entry{System: s.Name, Action: "readonly", Outcome: state})
	if state == "on" {
		return r.done("systems", title+" is read-only now. Open transactions can only be rolled back.")
	}
	if now := s.ReadOnly.Peek(r.Context()); now.On {
		return r.failed("systems", errors.New(now.Explain("the switch is still on")+". `rfc-mcp readonly all off` lifts the switch of every system"))
	}
	return r.done("systems", "The read-only switch of "+title+" is off.")
}
