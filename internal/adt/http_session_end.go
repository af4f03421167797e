package adt

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/rfcmcp/rfc-mcp/rfc"
)

// This file recognizes the answers with which SAP says that a session has ended.

// isLockConflictPage recognises how release 7.50 refuses a lock or an activation when someone
// else has the object: with its page for a failed logon. With status 401 that page can also mean
// what it says, unless the session has only just logged on.
func isLockConflictPage(req *Request, resp *Response, hasJustLoggedOn bool) bool {
	uri := req.URI()
	needsLock := strings.Contains(uri, "_action=LOCK") || strings.HasPrefix(uri, Root+"activation?")
	if !needsLock || resp.unsent || !strings.Contains(resp.Body, "Logon Error Message") {
		return false
	}
	switch resp.Status {
	case http.StatusBadRequest, http.StatusForbidden:
		return !sessionEnded(req, resp)
	case http.StatusUnauthorized:
		return hasJustLoggedOn
	default:
		return false
	}
}

func lockConflict(page *Response) *Response {
	return &Response{
		Status: http.StatusConflict, Header: page.Header, Via: page.Via,
		Body: "SAP refused with a page that gives no reason. Release 7.50 does that when someone else is editing the object",
	}
}

// sessionEnded reports whether an answer shows that the server no longer knows our
// session.
func sessionEnded(req *Request, resp *Response) bool {
	switch resp.Status {
	case http.StatusUnauthorized:
		return true
	case http.StatusBadRequest: // SAP's web server says this only in words.
		said := strings.ToLower(resp.Reason + " " + resp.Body)
		return refusal(resp).Type == "" &&
			(strings.Contains(said, "session timed out") || strings.Contains(said, "session not found") || strings.Contains(said, "icmenosession"))
	}
	return resp.Status/100 == 3 || isLogonPage(req, resp)
}

// wasNotRun reports whether an answer that ends the session also shows that the request
// was not run. A page with status 200 does not show that. A redirect is trusted only
// for a request that is safe to run twice. So is "400 Session timed out", because we do
// not know that SAP never says it of a session that ends while the request runs.
func wasNotRun(req *Request, resp *Response) bool {
	if resp.unsent {
		return true
	}
	if resp.Status/100 == 3 || resp.Status == http.StatusBadRequest {
		return !req.isChange
	}
	return resp.Status/100 != 2
}

// ended returns the error for an answer for which sessionEnded is true.
func (s *httpSession) ended(req *Request, resp *Response) error {
	unsent := wasNotRun(req, resp)
	if s.inUse || resp.Status == http.StatusBadRequest {
		return &rfc.Error{Failure: rfc.FailureCommunication, Key: KeySessionEnded, Unsent: unsent,
			Text: "SAP ended the session, and its locks with it", Remedy: "Repeat the call."}
	}
	e := &rfc.Error{Failure: rfc.FailureLogon, Key: KeyLogonPage, Unsent: unsent,
		Remedy: "The ADT service must accept this user's password or token without a logon screen; check RFC_MCP_ADT_URL and the service's logon procedure in SICF."}
	if isLogonPage(req, resp) {
		e.Text = "the server answered with a logon page"
	} else if to, err := url.Parse(resp.Header.Get("Location")); err == nil && resp.Status/100 == 3 {
		e.Text = "the server redirects to " + (&url.URL{Scheme: to.Scheme, Host: to.Host, Path: to.Path}).String() + ", which is not followed"
	} else {
		e.Key, e.Text = "", "the server does not accept the session or token (HTTP 401)"
		if s.route.Token != nil {
			e.Remedy = "Run `rfc-mcp login` again. The user needs a developer role in the ABAP system."
		}
	}
	return e
}
