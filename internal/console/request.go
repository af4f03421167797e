package console

import (
	"cmp"
	"errors"
	"log/slog"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/rfcmcp/rfc-mcp/guard/audit"
	"github.com/rfcmcp/rfc-mcp/internal/app"
	"github.com/rfcmcp/rfc-mcp/internal/console/logon"
	"github.com/rfcmcp/rfc-mcp/rfc/fault"
)

// toolName stands for the console in the audit log.
const toolName = "console"

// request is one request of a browser, and the means to answer it.
type request struct {
	// Request has a path without the base address, such as /systems.
	*http.Request
	w       http.ResponseWriter
	console *Console
	// base is the address from which the page's links start. It ends in a slash.
	base string
	// status is that of the page that render writes.
	status int
	// notice, if set, is shown at the top of that page.
	notice notice

	// person and host are set after the logon. The host has only the person's systems.
	person logon.Person
	host   *app.Host
}

// notice tells the person how an action went.
type notice struct {
	// Kind is "good" or "bad".
	Kind, Text string
}

// serve runs a handler, and shows its error as a page.
func (c *Console) serve(h handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, httpRequest *http.Request) {
		base, _ := httpRequest.Context().Value(baseKey{}).(string)
		r := &request{Request: httpRequest, w: w, console: c, base: base, status: http.StatusOK}
		err := r.ParseForm()
		if err != nil {
			err = fault.New(fault.InvalidArgument, "the form cannot be read: %v", err).WithHint("Nothing was done.")
		} else {
			err = h(r)
		}
		if err != nil {
			r.showError(err)
		}
	})
}

// field returns a value of the form or the query, without blanks around it.
func (r *request) field(name string) string { return strings.TrimSpace(r.Form.Get(name)) }

// page is the request's address, relative to the base.
func (r *request) page() string { return strings.TrimPrefix(r.URL.RequestURI(), "/") }

// redirect sends the browser to a page, whose address is relative to the base.
func (r *request) redirect(page string) error {
	r.w.Header().Set("Location", r.base+page)
	r.w.WriteHeader(http.StatusSeeOther)
	return nil
}

// done ends an action. It sends the browser to a page, which shows the text once.
func (r *request) done(page, text string) error { return r.redirectWith(page, notice{"good", text}) }

// failed is done for an action that has failed.
func (r *request) failed(page string, err error) error {
	return r.redirectWith(page, notice{"bad", r.withFlags(explain(err))})
}

func (r *request) redirectWith(page string, n notice) error {
	const longest = 600 // A browser drops a cookie of more than 4 KB.
	r.setCookie(noticeCookie, n.Kind+" "+shorten(longest, n.Text), time.Minute)
	return r.redirect(page)
}

// complain shows an error above the page that is rendered next, such as a form with its values.
func (r *request) complain(err error) {
	r.status, r.notice = http.StatusBadRequest, notice{"bad", r.withFlags(explain(err))}
}

// withFlags completes the commands that a text names.
func (r *request) withFlags(text string) string {
	return r.console.host.CommandFlags(r.Context()).AddTo(text)
}

// explain returns an error's message as a sentence, followed by its own hint. The
// default hint of a code is left out, because it is written for an agent.
func explain(err error) string {
	return strings.TrimSpace(messageOf(err) + " " + ownHint(err))
}

var rulePrefix = regexp.MustCompile(`^rule \w+: `)

func messageOf(err error) string {
	return sentence(rulePrefix.ReplaceAllString(fault.Of(err).Message, ""))
}

func ownHint(err error) string {
	e := fault.Of(err)
	if e.Hint == fault.Of(fault.New(e.Code, "")).Hint {
		return ""
	}
	return e.Hint
}

func (r *request) showError(err error) {
	if errors.Is(err, r.Context().Err()) {
		return // The browser has left.
	}
	title := "That did not work"
	switch fault.Of(err).Code {
	case fault.InvalidArgument:
		r.status = http.StatusBadRequest
	case fault.NotFound:
		r.status, title = http.StatusNotFound, "Not found"
	case fault.Denied:
		r.status, title = http.StatusForbidden, "Not allowed"
	case fault.Conflict:
		r.status = http.StatusConflict
	default:
		r.status = http.StatusServiceUnavailable
	}
	r.renderError(title, messageOf(err), r.withFlags(ownHint(err)))
}

func (r *request) renderError(title, message, hint string) {
	data := struct{ Title, Message, Hint string }{title, message, hint}
	if err := r.render("error", title, data); err != nil {
		http.Error(r.w, err.Error(), http.StatusInternalServerError)
	}
}

// confirmation asks whether an action is really meant.
type confirmation struct {
	Title, Text string
	// Points list what will change.
	Points []string
	Button string
	// Action is where the form goes, if not to the same address again.
	Action string
	// Back is the page to which Cancel leads.
	Back string
}

// isConfirmed reports whether the form came from the page of askToConfirm.
func (r *request) isConfirmed() bool { return r.PostForm.Get("confirmed") == "yes" }

// askToConfirm shows a page whose button sends the same form again, as confirmed.
func (r *request) askToConfirm(c confirmation) error {
	r.PostForm.Set("confirmed", "yes")
	c.Action = cmp.Or(c.Action, r.page())
	return r.render("confirm", c.Title, struct {
		confirmation
		Fields url.Values
	}{c, r.PostForm})
}

// record writes to the audit log what the person has changed. The change has
// happened by now, so a log that cannot be written causes only a warning.
func (r *request) record(entry audit.Entry) {
	entry.Event, entry.Caller, entry.Tool = audit.Outcome, r.person.Name, toolName
	if err := r.host.Audit.Write(entry); err != nil {
		slog.Warn("the change is made, but not recorded", "error", err)
	}
}
