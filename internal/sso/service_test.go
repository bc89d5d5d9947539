package sso_test

import (
	"context"
	"log/slog"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/oauth2-proxy/mockoidc"

	"linkfold/internal/account"
	"linkfold/internal/fault"
	"linkfold/internal/sso"
	"linkfold/test/expect"
)

// echo names each user after the identity, so that tests see what the service passed on.
type echo struct{}

func (echo) IdentifyWithAddress(
	_ context.Context, identity account.Identity, name, _ string, door account.Door,
) (account.Actor, error) {
	return account.Actor{User: account.User{Name: name + " " + identity.Subject}, Door: door}, nil
}

type fixture struct {
	*sso.Service
	t        *testing.T
	provider *mockoidc.MockOIDC
	down     atomic.Bool
	requests atomic.Int64
	now      time.Time
}

func start(t *testing.T, config sso.Config) *fixture {
	t.Helper()
	provider, err := mockoidc.NewServer(nil)
	expect.NoError(t, err)
	f := &fixture{t: t, provider: provider, now: time.Now()}
	expect.NoError(t, provider.AddMiddleware(func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if f.requests.Add(1); f.down.Load() {
				w.WriteHeader(http.StatusBadGateway)
				return
			}
			next.ServeHTTP(w, r)
		})
	}))
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	expect.NoError(t, err)
	expect.NoError(t, provider.Start(listener, nil))
	t.Cleanup(func() { expect.NoError(t, provider.Server.Close()) })

	config.Issuer, config.ClientID, config.ClientSecret = provider.Issuer(), provider.ClientID, provider.ClientSecret
	config.GroupsClaim = "groups"
	f.Service, err = sso.New(config, "https://go.example.com", echo{}, func() time.Time { return f.now },
		slog.New(slog.DiscardHandler))
	expect.NoError(t, err)
	t.Cleanup(f.Close)
	return f
}

func member() *mockoidc.MockUser {
	return &mockoidc.MockUser{Subject: "7", Email: "member@example.com", EmailVerified: true, Groups: []string{"staff"}}
}

// authorize plays the browser up to its return from the provider. change may alter the request on its way there.
func (f *fixture) authorize(user *mockoidc.MockUser, change func(url.Values)) *http.Request {
	f.t.Helper()
	begun := httptest.NewRecorder()
	expect.NoError(f.t, f.Begin(begun, httptest.NewRequest(http.MethodGet, "/", nil), "/-/links?tag=a b;c"))
	request, err := http.NewRequest(http.MethodGet, begun.Header().Get("Location"), nil)
	expect.NoError(f.t, err)
	query := request.URL.Query()
	if query.Get("code_challenge_method") != "S256" {
		f.t.Fatalf("no PKCE in %s", request.URL)
	}
	if change != nil {
		change(query)
	}
	request.URL.RawQuery = query.Encode()
	f.provider.QueueUser(user)
	response, err := http.DefaultTransport.RoundTrip(request) // follows no redirect
	expect.NoError(f.t, err)
	expect.NoError(f.t, response.Body.Close())
	callback := httptest.NewRequest(http.MethodGet, response.Header.Get("Location"), nil)
	cookie, err := http.ParseSetCookie(begun.Header().Get("Set-Cookie"))
	expect.NoError(f.t, err)
	callback.AddCookie(cookie)
	return callback
}

func (f *fixture) finish(callback *http.Request) error {
	_, _, err := f.Finish(httptest.NewRecorder(), callback)
	return err
}

func (f *fixture) token(changes jwt.MapClaims) string {
	claims := jwt.MapClaims{
		"iss": f.provider.Issuer(), "aud": f.provider.ClientID, "sub": "7", "jti": "none",
		"exp":   f.now.Add(time.Minute).Unix(),
		"email": "member@example.com", "email_verified": true,
	}
	maps.Copy(claims, changes)
	token, err := f.provider.Keypair.SignJWT(claims)
	expect.NoError(f.t, err)
	return token
}

func wantFault(t *testing.T, what string, err error, code fault.Code) {
	t.Helper()
	if !fault.Is(err, code) {
		t.Errorf("%s: got %v, want %s", what, err, code)
	}
}

func TestOffWithoutFlags(t *testing.T) {
	service, err := sso.New(sso.Config{GroupsClaim: "groups"}, "", echo{}, time.Now, nil)
	if service != nil || err != nil {
		t.Errorf("got %v, %v", service, err)
	}
}

func TestCodeFlow(t *testing.T) {
	for _, config := range []sso.Config{{Domains: []string{"@Example.com"}}, {Groups: []string{"staff"}}} {
		f := start(t, config)
		callback := f.authorize(member(), nil)
		if callback.Host != "go.example.com" || callback.URL.Path != sso.CallbackPath {
			t.Errorf("came back to %s", callback.URL)
		}
		actor, next, err := f.Finish(httptest.NewRecorder(), callback)
		expect.NoError(t, err)
		want := "member@example.com " + f.provider.Issuer() + "#7"
		if actor.User.Name != want || actor.Door != account.DoorDashboard {
			t.Errorf("signed in %+v, want %s", actor, want)
		}
		if next != "/-/links?tag=a b;c" {
			t.Errorf("next = %q", next)
		}
		wantFault(t, "a replay", f.finish(callback), fault.Unauthenticated)

		other := &mockoidc.MockUser{Subject: "8", Email: "other@example.org", EmailVerified: true, Groups: []string{"guests"}}
		wantFault(t, "an outsider", f.finish(f.authorize(other, nil)), fault.Forbidden)
		other.Email, other.EmailVerified = "other@example.com", false
		wantFault(t, "an unverified address", f.finish(f.authorize(other, nil)), fault.Forbidden)
	}
}

func TestAnswersToAnotherAttemptAreRefused(t *testing.T) {
	f := start(t, sso.Config{Domains: []string{"example.com"}})
	for _, parameter := range []string{"state", "nonce", "code_challenge"} {
		callback := f.authorize(member(), func(query url.Values) { query.Set(parameter, "another") })
		wantFault(t, parameter, f.finish(callback), fault.Unauthenticated)
	}
	callback := f.authorize(member(), nil)
	callback.Header.Del("Cookie")
	wantFault(t, "another browser", f.finish(callback), fault.Unauthenticated)
}

func TestBearerTokens(t *testing.T) {
	f := start(t, sso.Config{Domains: []string{"example.com"}, Audiences: []string{"frontend"}})
	good := f.token(jwt.MapClaims{"aud": []string{"other", "frontend"}})
	actor, err := f.Authenticate(t.Context(), good)
	if err != nil || actor.Door != account.DoorAPI || !strings.HasSuffix(actor.User.Name, "#7") {
		t.Fatalf("got %+v, %v", actor, err)
	}
	outsider := f.token(jwt.MapClaims{"aud": "frontend", "email": "other@example.org"})
	unsigned, err := jwt.New(jwt.SigningMethodNone).SignedString(jwt.UnsafeAllowNoneSignatureType)
	expect.NoError(t, err)
	for name, token := range map[string]string{
		"the client's audience": f.token(nil),
		"another issuer":        f.token(jwt.MapClaims{"aud": "frontend", "iss": "https://other.example"}),
		"expired":               f.token(jwt.MapClaims{"aud": "frontend", "exp": f.now.Unix() - 5}),
		"no expiry":             f.token(jwt.MapClaims{"aud": "frontend", "exp": 0}),
		"no subject":            f.token(jwt.MapClaims{"aud": "frontend", "sub": ""}),
		"a wrong signature":     good[:strings.LastIndex(good, ".")] + outsider[strings.LastIndex(outsider, "."):],
		"unsigned":              unsigned,
		"opaque":                "opaque",
	} {
		_, err := f.Authenticate(t.Context(), token)
		wantFault(t, name, err, fault.Unauthenticated)
	}
	_, err = f.Authenticate(t.Context(), outsider)
	wantFault(t, "an outsider", err, fault.Forbidden)

	f.now = f.now.Add(2 * time.Minute)
	_, err = f.Authenticate(t.Context(), good)
	wantFault(t, "a remembered token past its expiry", err, fault.Unauthenticated)
}

func TestAccessTokenWithoutClaimsIsLookedUpOnce(t *testing.T) {
	f := start(t, sso.Config{Groups: []string{"staff"}})
	session, err := f.provider.SessionStore.NewSession("openid email groups", "", member(), "", "")
	expect.NoError(t, err)
	token, err := session.AccessToken(f.provider.Config(), f.provider.Keypair, f.now)
	expect.NoError(t, err)
	for range 3 {
		_, err := f.Authenticate(t.Context(), token)
		expect.NoError(t, err)
	}
	if n := f.requests.Load(); n != 3 {
		t.Errorf("the provider got %d requests, want one each for discovery, keys and UserInfo", n)
	}
}

func TestOutageOfTheProviderPasses(t *testing.T) {
	f := start(t, sso.Config{Domains: []string{"example.com"}})
	if n := f.requests.Load(); n != 0 {
		t.Errorf("starting made %d requests", n)
	}
	f.down.Store(true)
	wantFault(t, "discovery", f.Begin(httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "/", nil), ""),
		fault.Unavailable)
	f.down.Store(false)
	callback := f.authorize(member(), nil)

	f.down.Store(true)
	wantFault(t, "the code's exchange", f.finish(callback), fault.Unavailable)
	_, err := f.Authenticate(t.Context(), f.token(nil))
	wantFault(t, "keys", err, fault.Unavailable)
	f.down.Store(false)
	expect.NoError(t, f.finish(callback))

	f.down.Store(true)
	_, err = f.Authenticate(t.Context(), f.token(nil))
	expect.NoError(t, err)
}
