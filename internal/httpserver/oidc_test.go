package httpserver_test

import (
	"crypto/rand"
	"crypto/rsa"
	"encoding/base64"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/coreos/go-oidc/v3/oidc/oidctest"

	"github.com/rfcmcp/rfc-mcp/internal/httpserver/auth"
	"github.com/rfcmcp/rfc-mcp/internal/test/agent"
)

const resource = "https://mcp.corp.test/mcp"

// mockIssuer publishes one key, and signs whatever a test likes.
type mockIssuer struct {
	t        *testing.T
	url      string
	key      *rsa.PrivateKey
	down     atomic.Bool
	keysDown atomic.Bool
	requests atomic.Int32
}

func newKey(t *testing.T) *rsa.PrivateKey {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	must(t, err)
	return key
}

func newIssuer(t *testing.T) *mockIssuer {
	i := &mockIssuer{t: t, key: newKey(t)}
	documents := &oidctest.Server{PublicKeys: []oidctest.PublicKey{{PublicKey: i.key.Public(), KeyID: "1", Algorithm: oidc.RS256}}}
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if i.requests.Add(1); i.down.Load() || i.keysDown.Load() && r.URL.Path == "/keys" {
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		documents.ServeHTTP(w, r)
	}))
	t.Cleanup(web.Close)
	documents.SetIssuer(web.URL)
	i.url = web.URL
	return i
}

func (i *mockIssuer) claims(changes agent.Args) string {
	claims := agent.Args{"iss": i.url, "aud": resource, "sub": "ann", "exp": time.Now().Add(time.Hour).Unix(), "roles": []string{"dev"}}
	maps.Copy(claims, changes)
	maps.DeleteFunc(claims, func(_ string, v any) bool { return v == nil })
	text, err := json.Marshal(claims)
	must(i.t, err)
	return string(text)
}

func (i *mockIssuer) token(changes agent.Args) string {
	return oidctest.SignIDToken(i.key, "1", oidc.RS256, i.claims(changes))
}

func (i *mockIssuer) serve(more agent.Env) *agent.Service {
	env := agent.Env{"HTTP_URL": resource, "HTTP_OIDC_ISSUER": i.url, "HTTP_OIDC_PROFILES": "dev=read_write,audit=read_only"}
	return agent.StartHTTP(i.t, agent.Options{Env: env.With(more)})
}

func TestOIDCTokensAreChecked(t *testing.T) {
	t.Parallel()
	i := newIssuer(t)
	s := i.serve(nil)
	challenge := s.Do("POST /mcp", "", "").Header.Get("WWW-Authenticate")
	const path = "/.well-known/oauth-protected-resource/mcp"
	if !strings.Contains(challenge, `resource_metadata="https://mcp.corp.test`+path+`"`) {
		t.Errorf("the challenge is %s", challenge)
	}
	agent.Parse(t, s.Do("GET "+path, "", "").Body).Has("resource", resource).Has("authorization_servers.0", i.url)
	if n := i.requests.Load(); n != 0 {
		t.Errorf("the issuer was asked %d times before any token came", n)
	}

	i.down.Store(true)
	wantStatus(t, "while the issuer is down", s.Do("GET /metrics", i.token(nil), ""), 503)
	wantStatus(t, "a named token meanwhile", s.Do("GET /metrics", s.Token(auth.Token{Name: "bob"}), ""), 200)
	i.down.Store(false)
	i.keysDown.Store(true)
	wantStatus(t, "while its keys cannot be fetched", s.Do("GET /metrics", i.token(nil), ""), 503)
	i.keysDown.Store(false)
	wantStatus(t, "a good one", s.Do("GET /metrics", i.token(nil), ""), 200)
	wantStatus(t, "one of two audiences", s.Do("GET /metrics", i.token(agent.Args{"aud": []string{"other", resource}}), ""), 200)
	wantStatus(t, "a nonce beside a scope", s.Do("GET /metrics", i.token(agent.Args{"nonce": "n-0S6", "scope": "openid"}), ""), 200)
	wantStatus(t, "one role, not in an array", s.Do("GET /metrics", i.token(agent.Args{"roles": "dev"}), ""), 200)
	wantStatus(t, "a role with ours as a word", s.Do("GET /metrics", i.token(agent.Args{"roles": "former dev"}), ""), 403)
	wantStatus(t, "no role of ours", s.Do("GET /metrics", i.token(agent.Args{"roles": []string{"developer"}}), ""), 403)

	encode := func(text string) string { return base64.RawURLEncoding.EncodeToString([]byte(text)) }
	for what, token := range map[string]string{
		"expired":                    i.token(agent.Args{"exp": time.Now().Add(-time.Second).Unix()}),
		"no expiry":                  i.token(agent.Args{"exp": nil}),
		"not yet valid":              i.token(agent.Args{"nbf": time.Now().Add(time.Hour).Unix()}),
		"wrong audience":             i.token(agent.Args{"aud": "https://other.corp.test/mcp"}),
		"no audience":                i.token(agent.Args{"aud": nil}),
		"wrong issuer":               i.token(agent.Args{"iss": i.url + "/other"}),
		"an ID token":                i.token(agent.Args{"at_hash": "77QmUPtjPfzWtF2AnpK9RQ"}),
		"one without at_hash":        i.token(agent.Args{"nonce": "n-0S6"}),
		"a logout token":             i.token(agent.Args{"events": agent.Args{}}),
		"bound to a key":             i.token(agent.Args{"cnf": agent.Args{"jkt": "0ZcOCORZ"}}),
		"bound to a certificate":     i.token(agent.Args{"cnf": agent.Args{"x5t#S256": "bwcK0esc"}}),
		"a subject in other letters": i.token(agent.Args{"sub": nil, "SUB": "DE01"}),
		"no subject":                 i.token(agent.Args{"sub": nil}),
		"wrong key":                  oidctest.SignIDToken(newKey(t), "1", oidc.RS256, i.claims(nil)),
		"unsigned":                   encode(`{"alg":"none"}`) + "." + encode(i.claims(nil)) + ".",
	} {
		wantStatus(t, what, s.Do("GET /metrics", token, ""), 401)
	}
}

func TestASubjectIsACallerWithAProfile(t *testing.T) {
	t.Parallel()
	i := newIssuer(t)
	s := i.serve(nil)
	as := func(claims agent.Args) *agent.Agent { return s.Connect(i.token(claims), agent.Options{}) }
	write := agent.Args{"function_name": "BAPI_FLCUST_CREATEFROMDATA", "mode": "write", "parameters": agent.Customer("Subject")}
	id := agent.Args{"transaction_id": as(nil).Call("call_rfc_function", write).OK().Get("transaction_id")}
	s.Connect(s.Token(auth.Token{Name: "ann"}), agent.Options{}).Call("commit_rfc_transaction", id).Fails("not_found")
	as(agent.Args{"sub": "bob"}).Call("commit_rfc_transaction", id).Fails("not_found")
	as(agent.Args{"roles": []string{"audit"}}).Call("commit_rfc_transaction", id).Fails("denied")
	as(agent.Args{"jti": "refreshed", "roles": []string{"audit", "dev"}}).Call("commit_rfc_transaction", id).OK()

	for claim, claims := range map[string]agent.Args{
		"scope":                   {"scope": "openid dev"},
		"realm_access.roles":      {"realm_access": agent.Args{"roles": []string{"dev"}}},
		"https://corp.test/roles": {"https://corp.test/roles": []string{"dev"}},
	} {
		s := i.serve(agent.Env{"HTTP_OIDC_CLAIM": claim})
		wantStatus(t, claim, s.Do("GET /metrics", i.token(claims), ""), 200)
		wantStatus(t, "without "+claim, s.Do("GET /metrics", i.token(nil), ""), 403)
	}
}

func TestAProfileGivesTheRightToApprove(t *testing.T) {
	t.Parallel()
	i := newIssuer(t)
	s := i.serve(agent.Env{"HTTP_OIDC_PROFILES": "dev=read_write,lead=read_only+approver,basis=read_write+admin"})
	authenticator := auth.New(s.Host.Settings)
	defer authenticator.Close()
	for role, want := range map[string][2]bool{"dev": {false, false}, "lead": {true, false}, "basis": {true, true}} {
		caller, err := authenticator.Caller(t.Context(), i.token(agent.Args{"roles": role}))
		must(t, err)
		if got := [2]bool{caller.MayApproveOthers(), caller.IsAdmin()}; got != want {
			t.Errorf("%s may approve and administer: %v, want %v", role, got, want)
		}
	}
}

func TestTheSAPUserComesFromTheConfiguredClaim(t *testing.T) {
	t.Parallel()
	i := newIssuer(t)
	authenticator := auth.New(i.serve(agent.Env{"HTTP_OIDC_SAP_USER_CLAIM": "sap.user"}).Host.Settings)
	defer authenticator.Close()
	for _, c := range []struct {
		claim any
		want  string
	}{
		{"ann", "ANN"}, {[]string{"Müller"}, "MÜLLER"}, {"A,O=B+C", "A,O=B+C"},
		{nil, ""}, {7, ""}, {[]string{"ANN", "BOB"}, ""}, {"ann@example.com", ""}, {"ANN ", ""}, {"ANN:x", ""}, {"ANN\x00", ""}, {"ſmith", ""}, {"ddıc", ""},
	} {
		caller, err := authenticator.Caller(t.Context(), i.token(agent.Args{"sap": agent.Args{"user": c.claim}, "sap_user": "BOB"}))
		if err != nil || caller.SAPUser != c.want {
			t.Errorf("%q gives %q, want %q: %v", c.claim, caller.SAPUser, c.want, err)
		}
	}
}
