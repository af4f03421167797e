package console

import (
	"errors"
	"log/slog"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/rfcmcp/rfc-mcp/guard"
	"github.com/rfcmcp/rfc-mcp/guard/audit"
	"github.com/rfcmcp/rfc-mcp/internal/console/logon"
	"github.com/rfcmcp/rfc-mcp/rfc/fault"
)

// flowLifetime is how long a person may take to log on at the OIDC issuer.
const flowLifetime = 10 * time.Minute

// requireLogon shows the logon page in place of next, unless the request has a session.
func (c *Console) requireLogon(next handler) handler {
	return func(r *request) error {
		person, err := c.identify(r)
		if errors.Is(err, logon.ErrNoSession) {
			if r.Method != http.MethodGet {
				return c.askForLogon(r, startPage, "Your session has ended, so nothing was done.")
			}
			return c.askForLogon(r, r.page(), "")
		}
		if err != nil {
			return cannotCheckLogon(err)
		}
		r.setPerson(person)
		return next(r)
	}
}

func (r *request) setPerson(person logon.Person) {
	ctx := guard.WithTool(guard.WithCaller(r.Context(), person.Caller), toolName)
	r.Request, r.person, r.host = r.WithContext(ctx), person, r.console.host.For(ctx)
}

// identify finds the person of a session. A script may also read pages and CSV with a bearer token.
func (c *Console) identify(r *request) (logon.Person, error) {
	token, hasToken := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
	if !hasToken || c.team == nil || r.Method != http.MethodGet {
		return c.sessions.Person(r.Context(), r.cookie(sessionCookie))
	}
	person, err := c.team.Bearer(r.Context(), token)
	if errors.Is(err, logon.ErrNoSession) {
		c.refused(r.Request, http.StatusUnauthorized, "invalid_token")
	}
	return person, err
}

// cannotCheckLogon keeps the cause from someone who has not logged on.
func cannotCheckLogon(cause error) error {
	slog.Error("a logon to the console cannot be checked", "error", cause)
	return fault.New(fault.Unavailable, "your logon cannot be checked now").WithHint("Try again in a moment. The server's log has the cause.")
}

var pagePattern = regexp.MustCompile(`^[a-z]+(\.csv)?(/[\w-]+)*(\?[!-~]*)?$`)

// pageOrStart returns a page that a link or a form has named, if it is one of ours.
func pageOrStart(page string) string {
	const longest = 1000
	if len(page) > longest || !pagePattern.MatchString(page) || strings.HasPrefix(page, "logon") {
		return startPage
	}
	return page
}

// askForLogon shows the logon page. next is the page that follows the logon.
func (c *Console) askForLogon(r *request, next, problem string) error {
	r.status = http.StatusUnauthorized
	return c.renderLogon(r, next, problem)
}

func (c *Console) renderLogon(r *request, next, problem string) error {
	return r.render("logon", "Log on", struct {
		Next, Problem, Command  string
		IsTeam, HasIssuer, Demo bool
		// MayResume lets the browser go on to a session that it has under another base address.
		MayResume bool
	}{
		Next: pageOrStart(next), Problem: problem, IsTeam: c.team != nil, HasIssuer: c.team != nil && c.team.HasIssuer(),
		Command: c.host.Settings.CommandFlags.Complete("rfc-mcp console"), // Only a local console shows it.
		Demo:    c.host.Settings.Demo, MayResume: r.Method == http.MethodGet && (problem == "" || c.team == nil),
	})
}

// showLogon logs on with a one-time address, or says how to log on.
func (c *Console) showLogon(r *request) error {
	code, next := r.field("code"), pageOrStart(r.field("next"))
	if c.local == nil || code == "" {
		return c.renderLogon(r, next, "")
	}
	// A preview, or a browser that loads ahead while the address is typed, must not use it up.
	if r.Method == http.MethodHead || r.Header.Get("Sec-Purpose") != "" {
		r.w.WriteHeader(http.StatusServiceUnavailable)
		return nil
	}
	secret, err := c.local.LogOn(code)
	if err != nil {
		return c.askForLogon(r, next, "This address has been used already, or is too old.")
	}
	return c.finishLogon(r, secret, next)
}

func (c *Console) logOnWithToken(r *request) error {
	secret, err := c.team.LogOnWithToken(r.Context(), r.field("token"))
	return c.endTeamLogon(r, secret, r.field("next"), err)
}

func (c *Console) goToIssuer(r *request) error {
	flow := logon.NewFlow(pageOrStart(r.field("next")))
	address, err := c.team.IssuerURL(r.Context(), flow)
	if err != nil {
		return c.endTeamLogon(r, "", flow.Next, err)
	}
	r.base = Path // The issuer sends the browser back to the plain address.
	r.setCookie(flowCookie, flow.Encode(), flowLifetime)
	http.Redirect(r.w, r.Request, address, http.StatusSeeOther)
	return nil
}

func (c *Console) returnFromIssuer(r *request) error {
	flow := logon.DecodeFlow(r.takeCookie(flowCookie))
	secret, err := c.team.LogOnWithCode(r.Context(), flow, r.URL.Query())
	return c.endTeamLogon(r, secret, flow.Next, err)
}

// endTeamLogon answers an attempt to log on, which gave either a secret or an error.
func (c *Console) endTeamLogon(r *request, secret, next string, err error) error {
	if refusal, ok := errors.AsType[logon.Refusal](err); ok {
		c.refused(r.Request, http.StatusUnauthorized, "console_logon")
		return c.askForLogon(r, next, string(refusal))
	}
	if err != nil {
		return cannotCheckLogon(err)
	}
	return c.finishLogon(r, secret, next)
}

func (c *Console) finishLogon(r *request, secret, next string) error {
	person, err := c.sessions.Person(r.Context(), secret)
	if err != nil {
		return cannotCheckLogon(err)
	}
	r.setPerson(person)
	r.record(audit.Entry{Action: "logon", Outcome: "ok"})
	return r.startSession(secret, pageOrStart(next))
}

func (c *Console) logOff(r *request) error {
	if err := c.sessions.End(r.Context(), r.takeCookie(sessionCookie)); err != nil {
		return cannotCheckLogon(err)
	}
	return r.done("logon", "You are logged off.")
}

// logonURL returns an address that logs one user on once, and then shows a page.
func (c *Console) logonURL(origin, page string, lifetime time.Duration) string {
	query := url.Values{"code": {c.local.NewCode(lifetime)}}
	if page != startPage {
		query.Set("next", page)
	}
	return origin + Path + "logon?" + query.Encode()
}
