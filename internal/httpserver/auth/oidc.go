package auth

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/time/rate"

	"github.com/rfcmcp/rfc-mcp/guard"
	"github.com/rfcmcp/rfc-mcp/internal/config"
	"github.com/rfcmcp/rfc-mcp/internal/state/cache"
)

// issuer checks the access tokens of one OIDC issuer.
type issuer struct {
	config config.OIDC
	client *http.Client
	// keys are fetched again each hour, so a key that the issuer has withdrawn stops working.
	keys *cache.Cache[oidc.KeySet]
}

func newIssuer(c config.OIDC) *issuer {
	return &issuer{config: c, keys: cache.New[oidc.KeySet](time.Hour, 1), client: NewIssuerClient(1)}
}

// NewIssuerClient returns a client for requests to an OIDC issuer, of which it makes only so many in a second.
func NewIssuerClient(perSecond rate.Limit) *http.Client {
	return &http.Client{Timeout: 10 * time.Second, Transport: issuerTransport{rate.NewLimiter(perSecond, 10)}}
}

func (i *issuer) discover(ctx context.Context) (oidc.KeySet, error) {
	ctx = oidc.ClientContext(ctx, i.client)
	var document oidc.ProviderConfig
	provider, err := oidc.NewProvider(ctx, i.config.Issuer)
	if err == nil {
		err = provider.Claims(&document)
	}
	if err != nil {
		return nil, fmt.Errorf("the OIDC issuer cannot be asked: %w", err)
	}
	return oidc.NewRemoteKeySet(context.WithoutCancel(ctx), document.JWKSURL), nil
}

// algorithms are all signing algorithms with public keys. We cannot use the issuer's
// own list, because that is about ID tokens.
var algorithms = []string{oidc.RS256, oidc.RS384, oidc.RS512, oidc.PS256, oidc.PS384, oidc.PS512, oidc.ES256, oidc.ES384, oidc.ES512, oidc.EdDSA}

// signatureCheck remembers whether the keys could not be fetched. The library's
// verifier reports that in the same way as a wrong signature.
type signatureCheck struct {
	keys     oidc.KeySet
	fetchErr error
}

func (c *signatureCheck) VerifySignature(ctx context.Context, jwt string) ([]byte, error) {
	payload, err := c.keys.VerifySignature(ctx, jwt)
	c.fetchErr = errors.Unwrap(err) // Only a failed fetch wraps another error.
	return payload, err
}

// caller checks signature, issuer, audience and expiry, and picks the profile.
func (i *issuer) caller(ctx context.Context, raw string) (guard.Caller, error) {
	keys, err := i.keys.Get(ctx, "", i.discover)
	if err != nil {
		return guard.Caller{}, err
	}
	check := &signatureCheck{keys: keys}
	token, err := oidc.NewVerifier(i.config.Issuer, check, &oidc.Config{ClientID: i.config.Audience, SupportedSigningAlgs: algorithms}).Verify(ctx, raw)
	if check.fetchErr != nil {
		return guard.Caller{}, fmt.Errorf("the OIDC issuer's keys cannot be fetched: %w", check.fetchErr)
	}
	if err != nil {
		slog.Debug("an OIDC token was refused", "cause", loggableCause(err))
		return guard.Caller{}, ErrInvalid
	}
	const longestSubject = 255 // The OIDC specification sets this limit.
	var claims map[string]any
	if token.Claims(&claims) != nil {
		return guard.Caller{}, ErrInvalid
	}
	// The library ignores the case of a claim's name, and would take a site's own "Sub" for the subject.
	subject, _ := claims["sub"].(string)
	if subject == "" || len(subject) > longestSubject || strings.ContainsFunc(subject, unicode.IsControl) {
		return guard.Caller{}, ErrInvalid
	}
	if cause := whyNoBearerToken(claims); cause != "" {
		slog.Debug("an OIDC token was refused", "cause", cause)
		return guard.Caller{}, ErrInvalid
	}
	held := claimValues(claims, i.config.Claim)
	for _, p := range i.config.Profiles {
		if p.Role == "*" || slices.Contains(held, p.Role) {
			return guard.Caller{
				Name: "oidc:" + subject + "@" + i.config.Issuer, SAPUser: i.sapUser(claims),
				ReadOnly: p.ReadOnly, Systems: p.Systems, Approver: p.Approver, Admin: p.Admin,
			}, nil
		}
	}
	return guard.Caller{}, ErrNoProfile
}

// whyNoBearerToken recognizes the other tokens that an issuer signs. If our audience is
// a client id, they would pass all other checks. The header "typ: at+jwt" would tell,
// but Entra ID, Okta and Keycloak do not set it by default.
func whyNoBearerToken(claims map[string]any) (cause string) {
	has := func(name string) bool { return claims[name] != nil }
	// Older Keycloaks put the nonce into access tokens too, and those have a scope.
	hasOnlyNonce := has("nonce") && !has("scope") && !has("scp")
	switch {
	case has("at_hash") || hasOnlyNonce || claims["typ"] == "ID" || claims["token_use"] == "id":
		return "it is an ID token, not an access token"
	case has("events"):
		return "it reports an event, such as a logout, and is not an access token"
	case has("cnf"):
		return "it is bound to a client's key or certificate, which this server does not check"
	}
	return ""
}

// loggableCause returns the library's error without the claims that it quotes from the token.
func loggableCause(err error) string {
	text, _, _ := strings.Cut(err.Error(), " got ")
	return text[:min(len(text), 200)]
}

// sapUser returns the SAP user that the claims name, or "".
func (i *issuer) sapUser(claims map[string]any) string {
	if i.config.SAPUserClaim == "" {
		return ""
	}
	// Some issuers give every attribute of a person as an array.
	values := claimValues(claims, i.config.SAPUserClaim)
	if len(values) != 1 {
		slog.Debug("an OIDC token does not name one SAP user", "claim", i.config.SAPUserClaim, "values", len(values))
		return ""
	}
	user, err := ParseSAPUser(values[0])
	if err != nil {
		slog.Debug("an OIDC token names no valid SAP user", "claim", i.config.SAPUserClaim, "cause", err)
	}
	return user
}

// claimValues reads a claim that is an array, one text, or the words of a scope. Dots
// lead into objects, as in "realm_access.roles", unless a claim has the whole name.
func claimValues(claims map[string]any, name string) (held []string) {
	switch claim := claims[name].(type) {
	case string:
		if config.IsScope(name) {
			return strings.Fields(claim)
		}
		return []string{claim}
	case []any:
		for _, item := range claim {
			if text, ok := item.(string); ok {
				held = append(held, text)
			}
		}
		return held
	}
	outer, rest, _ := strings.Cut(name, ".")
	if inner, ok := claims[outer].(map[string]any); ok {
		return claimValues(inner, rest)
	}
	return nil
}

// issuerTransport allows only HTTPS, except on loopback. It also limits the rate of
// requests, because each token with an unknown key makes the library fetch the keys again.
type issuerTransport struct{ pace *rate.Limiter }

func (t issuerTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.URL.Scheme != "https" && !config.Loopback(r.URL.Hostname()) {
		return nil, errors.New("the address is not https")
	}
	if err := t.pace.Wait(r.Context()); err != nil {
		return nil, err
	}
	response, err := http.DefaultTransport.RoundTrip(r)
	if err != nil {
		slog.Warn("the OIDC issuer cannot be reached", "error", err)
	}
	return response, err
}
