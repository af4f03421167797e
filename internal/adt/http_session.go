package adt

import (
	"context"
	"encoding/base64"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"sync/atomic"

	"github.com/rfcmcp/rfc-mcp/rfc"
	"github.com/rfcmcp/rfc-mcp/rfc/lockout"
)

const (
	headerToken   = "X-Csrf-Token"
	headerSession = "X-Sap-Adt-Sessiontype"
)

// httpSession is one set of cookies and its CSRF token. The password is sent only to
// log on, and the cookies are used after that. If the password is changed in SAP, only
// one logon fails, and not every running request.
type httpSession struct {
	route    *httpRoute
	stateful bool
	// inUse is true once a stateful session has served a request of its current holder.
	// That holder may then have a lock in it.
	inUse bool
	// logonLock lets one request log on while the others wait for the result.
	logonLock chan struct{}
	logon     atomic.Pointer[logon]
	// seat is that of a stateful session under [HTTPConfig.Share].
	seat *rfc.Seat
	file sessionFile
}

// A logon holds the cookies and the CSRF token that we got by logging on.
type logon struct {
	jar   singleServerJar
	token atomic.Pointer[string]
	// established says that the cookies are enough for the next request.
	established atomic.Bool
	// mayBeStateful is set once a stateless request has brought the logon's cookies.
	mayBeStateful atomic.Bool
}

func newLogon() *logon {
	jar, _ := cookiejar.New(nil) // It cannot fail without options.
	return &logon{jar: singleServerJar{jar}}
}

// singleServerJar sends all cookies back to the one server that we talk to. Behind a
// proxy, SAP marks its cookies for a host name and a scheme that differ from the ones
// we use. A browser's rules would drop such cookies.
type singleServerJar struct{ http.CookieJar }

func (j singleServerJar) SetCookies(from *url.URL, cookies []*http.Cookie) {
	for _, cookie := range cookies {
		cookie.Secure, cookie.Domain = false, ""
	}
	j.CookieJar.SetCookies(from, cookies)
}

func newHTTPSession(route *httpRoute, stateful bool) *httpSession {
	s := &httpSession{route: route, stateful: stateful, logonLock: make(chan struct{}, 1)}
	s.logon.Store(newLogon())
	return s
}

// roundTrip sends req. It sends it a second time if SAP rejected it, without running it,
// because of a stale token or an ended session.
func (s *httpSession) roundTrip(ctx context.Context, req *Request) (*Response, error) {
	for again := false; ; again = true {
		l := s.logon.Load()
		established := l.established.Load()
		resp, err := s.withToken(ctx, l, req)
		switch {
		case err != nil:
			return nil, err
		case resp.Status == http.StatusForbidden && strings.EqualFold(resp.Header.Get(headerToken), "required"):
			l.token.Store(nil)
			if again {
				resp.unsent = true
				return resp, nil
			}
		case isLockConflictPage(req, resp, !established):
			return lockConflict(resp), nil
		case sessionEnded(req, resp) && s.inUse:
			// Keep the cookies. If the session is still alive, they are the only way to
			// free its lock.
			return nil, s.ended(req, resp)
		case sessionEnded(req, resp):
			s.logon.CompareAndSwap(l, newLogon())
			repeatable := wasNotRun(req, resp) || req.Method == http.MethodGet
			if again || !established || !repeatable {
				return nil, s.ended(req, resp)
			}
		default:
			if s.stateful {
				s.inUse = true
			}
			return resp, nil
		}
	}
}

// withToken sends req. If req needs a CSRF token and no earlier answer had one, it fetches
// one first.
func (s *httpSession) withToken(ctx context.Context, l *logon, req *Request) (*Response, error) {
	if resp, err := s.logOnFirst(ctx, l); resp != nil || err != nil {
		return resp, err
	}
	if req.Method == http.MethodGet {
		return s.authorized(ctx, l, req)
	}
	for _, path := range [...]string{"core/discovery", probePath} { // Release 7.40 lacks the first.
		if l.token.Load() != nil {
			break
		}
		fetch := Get(path, "")
		resp, err := s.authorized(ctx, l, fetch)
		if err != nil {
			return nil, rfc.Unsent(err)
		}
		failed := resp.Status/100 != 2 && resp.Status != http.StatusNotFound
		if l.token.Load() == nil && (failed || isLogonPage(fetch, resp)) {
			resp.unsent = true
			return resp, nil
		}
	}
	return s.authorized(ctx, l, req)
}

// logOnFirst logs a stateful session on with a stateless request. If the answer to its first
// stateful request is then lost, a logoff still ends the session, because SAP ends all the
// sessions of a logon with it. It returns SAP's answer only if that shows a failed logon.
func (s *httpSession) logOnFirst(ctx context.Context, l *logon) (*Response, error) {
	if s.stateful && !l.mayBeStateful.Load() && !s.route.cookieless.Load() {
		probe := Probe()
		resp, err := s.authorized(ctx, l, probe)
		if err != nil {
			return nil, rfc.Unsent(err)
		}
		if sessionEnded(probe, resp) {
			resp.unsent = true
			return resp, nil
		}
		// The token is fetched again, so that we have the session's own cookie before it takes a lock.
		l.token.Store(nil)
	}
	l.mayBeStateful.Store(true)
	return nil, nil
}

// authorized sends req with a bearer token, with the cookies of a logon, or as a new logon.
func (s *httpSession) authorized(ctx context.Context, l *logon, req *Request) (*Response, error) {
	h := s.route
	if h.Token != nil {
		token, err := h.Token(ctx)
		if err != nil {
			return nil, err
		}
		defer l.established.Store(true)
		return s.send(ctx, l, req, "Bearer "+token)
	}
	if !l.established.Load() && !h.cookieless.Load() {
		select {
		case s.logonLock <- struct{}{}:
		case <-ctx.Done():
			return nil, rfc.Interrupted(ctx, true)
		}
		if l.established.Load() {
			<-s.logonLock
		} else {
			defer func() { <-s.logonLock }()
		}
	}
	if !l.established.Load() {
		if err := s.confirmUser(ctx, l); err != nil {
			return nil, err
		}
	}
	if l.established.Load() {
		return s.send(ctx, l, req, "")
	}
	resp, err := s.sendCredentials(ctx, l, req)
	if err == nil && !sessionEnded(req, resp) {
		s.noteCookies(l, resp)
	}
	return resp, err
}

// sendCredentials sends req with the password. Without a password, the client certificate logs on.
func (s *httpSession) sendCredentials(ctx context.Context, l *logon, req *Request) (resp *Response, err error) {
	h := s.route
	var password, authorization string
	var logons *lockout.Guard
	if h.Credentials != nil {
		if password, logons, err = h.Credentials(ctx); err != nil {
			return nil, err
		}
	}
	if password != "" {
		authorization = "Basic " + base64.StdEncoding.EncodeToString([]byte(h.User+":"+password))
	}
	err = logons.Attempt(ctx, func(ctx context.Context) error {
		resp, err = s.send(ctx, l, req, authorization)
		switch {
		case err != nil:
			return err
		case resp.Status == http.StatusUnauthorized && password == "":
			return certificateRefused()
		case resp.Status == http.StatusUnauthorized:
			return &rfc.Error{Failure: rfc.FailureLogon, Key: "HTTP_401", Unsent: true,
				Text: "SAP refused the logon without saying why; the user, password or client may be wrong, or the user locked"}
		case sessionEnded(req, resp):
			// This answer does not say whether the password is right.
			return &rfc.Error{Failure: rfc.FailureCommunication, Key: KeyLogonPage}
		}
		return nil
	})
	if rfc.HasKey(err, KeyLogonPage) {
		return resp, nil
	}
	if err != nil {
		return nil, err
	}
	return resp, nil
}

// noteCookies takes the answer to a good logon, and notes whether its cookies are enough from now on.
func (s *httpSession) noteCookies(l *logon, resp *Response) {
	for _, cookie := range (&http.Response{Header: resp.Header}).Cookies() {
		if strings.HasPrefix(cookie.Name, "SAP_SESSIONID_") || cookie.Name == "MYSAPSSO2" {
			l.established.Store(true)
		}
	}
	if resp.Status/100 == 2 {
		s.route.cookieless.Store(!l.established.Load())
	}
}

func (s *httpSession) send(ctx context.Context, l *logon, req *Request, authorization string) (*Response, error) {
	header := req.headers()
	if authorization != "" {
		header.Set("Authorization", authorization)
	}
	if authorization != "" || !l.established.Load() {
		header.Set("X-Sap-Saml2", "disabled")
	}
	if s.stateful && l.mayBeStateful.Load() {
		header.Set(headerSession, "stateful")
	}
	if token := l.token.Load(); token != nil {
		header.Set(headerToken, *token)
	} else if req.Method == http.MethodGet {
		header.Set(headerToken, "fetch")
	}
	resp, err := s.route.exchange(ctx, req, header, l.jar)
	if err != nil {
		return nil, err
	}
	s.storeCookies(l)
	if token := resp.Header.Get(headerToken); token != "" && !strings.EqualFold(token, "required") {
		l.token.Store(&token)
	}
	return resp, nil
}

func (s *httpSession) release(clean bool) {
	s.inUse = false
	if !s.route.keep(s, clean) {
		s.end()
	}
}

// end logs a stateful session off.
func (s *httpSession) end() {
	defer s.seat.Free()
	if l := s.logon.Swap(newLogon()); !s.logOff(l, logOffTime) {
		s.route.logOffLater(s, l)
	}
}
