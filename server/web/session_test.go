package web_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/oauth2-proxy/mockoidc"

	"linkfold/internal/account"
	"linkfold/test/expect"
	"linkfold/test/harness"
)

func TestSignInReturnsToThePageAskedFor(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	b := newBrowser(t, app)
	login := b.get("/-/statistics?period=7d").follow()
	refused := login.submit("/-/login", "key", "lf_mistyped").wantMistake("key", "not known")
	refused.wantNo("lf_mistyped")
	refused.submit("/-/login", "key", " "+app.AdminKey+"\n").wantRedirect("/-/statistics?period=7d")

	for _, next := range []string{"https://example.com/", "//example.com", "/code", "/-/../code", "/-/%2e%2e/code",
		`/-/..\code`, "/-/.\t./code", "/-/%zz"} {
		b.post("/-/login", "key", app.AdminKey, "next", next).wantRedirect("/-/")
	}

	_, publishable, err := app.Accounts.CreateKey(t.Context(), app.Admin, account.KeyDraft{
		Publishable: true, Origins: []string{app.URL}, Hosts: []string{"example.com"},
	})
	expect.NoError(t, err)
	newBrowser(t, app).post("/-/login", "key", publishable).wantMistake("key", "publishable")
}

func TestSessionsEnd(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	for reason, end := range map[string]func(account.Actor){
		"revoked": func(a account.Actor) {
			_, err := app.Accounts.RevokeKey(t.Context(), app.Admin, a.Key.ID, false)
			expect.NoError(t, err)
		},
		"session has ended": func(a account.Actor) {
			_, err := app.Accounts.UpdateUser(t.Context(), app.Admin, a.User.ID, account.UserPatch{Disabled: new(true)})
			expect.NoError(t, err)
		},
		"Sign in again": func(account.Actor) { app.Clock.Advance(account.SessionLifetime + time.Second) },
	} {
		key := app.NewKey(reason, account.Member)
		b := signedIn(t, app, key)
		b.get("/-/").want(http.StatusOK, "No links yet")
		end(app.Actor(key))
		b.post("/-/", "url", "https://example.com/").follow().want(http.StatusOK, "Sign in", reason)
	}
}

func TestSigningOutEndsTheSessionOnTheServer(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	b := newBrowser(t, app)
	cookie, _, _ := strings.Cut(b.post("/-/login", "key", app.AdminKey).Header.Get("Set-Cookie"), ";")
	expect.Equal(t, "before", app.Do(http.MethodGet, "/-/", "", "Cookie", cookie).Status, http.StatusOK)
	b.post("/-/logout").wantRedirect("/-/login")
	expect.Equal(t, "after", app.Do(http.MethodGet, "/-/", "", "Cookie", cookie).Location(), "/-/login")
}

func TestOneTimeLinkSurvivesACrawler(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	token, err := app.Accounts.NewLoginToken(t.Context(), app.NewActor("member", account.Member))
	expect.NoError(t, err)
	address := "/-/login?token=" + token

	crawler := newBrowser(t, app)
	crawler.get(address).want(http.StatusOK)
	crawler.get("/-/").wantRedirect("/-/login")

	invitation := newBrowser(t, app).get(address).want(http.StatusOK, "member")
	invitation.submit("/-/login").follow().want(http.StatusOK, "No links yet")
	crawler.post("/-/login", "token", token).want(http.StatusUnprocessableEntity, "has been used")
	crawler.get(address).want(http.StatusUnprocessableEntity, "has been used")
}

func TestSessionCookieOverHTTPS(t *testing.T) {
	t.Parallel()
	app := harness.Start(t, "--base-url=https://go.example.com")
	b, form := newBrowser(t, app), url.Values{"key": {app.AdminKey}}
	// Behind a proxy that rewrites Host, Origin names the base URL.
	cookie, err := http.ParseSetCookie(b.send("/-/login", form, "Origin", "https://go.example.com").
		Header.Get("Set-Cookie"))
	expect.NoError(t, err)
	if !strings.HasPrefix(cookie.Name, "__Host-") || !cookie.Secure || !cookie.HttpOnly ||
		cookie.SameSite != http.SameSiteLaxMode {
		t.Errorf("cookie %v", cookie)
	}
	b.send("/-/login", form, "Origin", app.URL).wantMistake("key", "https://go.example.com/-/login")
}

func TestSingleSignOn(t *testing.T) {
	t.Parallel()
	provider, err := mockoidc.Run()
	expect.NoError(t, err)
	t.Cleanup(func() { expect.NoError(t, provider.Server.Close()) })
	app := harness.Start(t, "--oidc-issuer="+provider.Issuer(), "--oidc-client-id="+provider.ClientID,
		"--oidc-client-secret="+provider.ClientSecret, "--oidc-domains=example.com")

	signOn := func(email string) page {
		provider.QueueUser(&mockoidc.MockUser{Subject: email, Email: email, EmailVerified: true})
		b := newBrowser(t, app)
		start := b.get("/-/keys").follow().click("class", "button primary wide")
		if !strings.HasPrefix(start.Location(), provider.Issuer()) {
			t.Fatalf("sent to %q", start.Location())
		}
		answer, err := app.HTTP.Get(start.Location())
		expect.NoError(t, err)
		expect.NoError(t, answer.Body.Close())
		return b.get(strings.TrimPrefix(answer.Header.Get("Location"), app.URL))
	}
	signOn("member@example.com").follow().want(http.StatusOK, "No keys yet", "member@example.com")
	stranger := signOn("other@example.net").want(http.StatusUnprocessableEntity, "Continue with single sign-on")
	stranger.get("/-/").wantRedirect("/-/login")
}
