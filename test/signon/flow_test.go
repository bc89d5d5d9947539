package signon_test

import (
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"linkfold/internal/account"
	"linkfold/server"
	"linkfold/test/expect"
	"linkfold/test/harness"
)

func TestSignOnBegunOnAFurtherDomain(t *testing.T) {
	t.Parallel()
	app, _ := start(t, okta(), byDomain, "--base-url=http://go.test")
	app.MustGraphQL(app.AdminKey, `mutation { addDomain(name: "further.test") { domain { name } } }`, nil, nil)
	end := newBrowser(t, app).signOn("http://further.test"+wanted).wantSignedIn(wanted, member.email)
	expect.Equal(t, "host", end.address.Host, "go.test")
}

func TestSignOnMovesToTheBaseURLOnlyOnce(t *testing.T) {
	t.Parallel()
	app, p := start(t, okta(), byDomain, "--base-url=https://go.example.com")
	const moved = "/-/sso/start?moved=1&next=%2F-%2Fkeys"
	overHTTP := app.Do(http.MethodGet, "/-/sso/start?next=/-/keys", "",
		"Host", "go.example.com", "X-Forwarded-Proto", "http")
	expect.Equal(t, "over plain HTTP", overHTTP.Location(), "https://go.example.com"+moved)
	// Here Host is the node's own address, as behind a proxy that rewrites it.
	to, _, _ := strings.Cut(app.Do(http.MethodGet, moved, "").Location(), "?")
	expect.Equal(t, "after the move", to, p.server.URL+"/authorize")
}

func TestSignOnInTwoTabs(t *testing.T) {
	t.Parallel()
	app, _ := start(t, okta(), byDomain)
	b := newBrowser(t, app)
	first, second := b.open(wanted).begin(), b.open("/-/keys").begin()
	first.settle().wantSignedIn(wanted, member.email)
	second.settle().wantSignedIn("/-/keys", member.email)
	// The Back button goes through the provider again.
	second.settle().wantSignedIn("/-/", member.email)
}

func TestAbandonedSignOnsDoNotFillTheBrowser(t *testing.T) {
	t.Parallel()
	app, _ := start(t, okta(), byDomain)
	b := newBrowser(t, app)
	login := b.open(wanted)
	for range 60 {
		login.begin()
	}
	size := 0
	for _, cookie := range b.client.Jar.Cookies(login.address) {
		size += len(cookie.String())
	}
	if size > 4500 {
		t.Errorf("the browser holds %d bytes of cookies", size)
	}
	long := "/-/?q=" + strings.Repeat("a%2F", 490)
	b.signOn(long).wantSignedIn(long, member.email)
}

func TestProvidersReasonIsShownAsText(t *testing.T) {
	t.Parallel()
	for name, h := range map[string]habits{"in the query": okta(), "in a form": slack()} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			app, p := start(t, h, byDomain, "--oidc-groups=T1")
			p.deny("User is <b id=bold>not assigned</b>\r\nto the client.")
			b := newBrowser(t, app)
			refused := b.signOn(wanted)
			refused.wantSignedOut("access_denied: User is <b id=bold>not assigned</b> to the client.")

			link := refused.address.String()
			newBrowser(t, app).open(link).wantSignedOut("another browser").wantNoText("access_denied", "assigned")
			forged := url.Values{"state": {"guessed"}, "error": {"urgent"}, "error_description": {"Call us"}}
			b.open("/-/sso/callback?"+forged.Encode()).wantSignedOut("another browser").wantNoText("urgent", "Call us")

			p.signIn(member)
			b.open(link).begin().settle().wantSignedIn(wanted, member.email)
		})
	}
}

func TestTokenEndpointsReasonIsShownWithoutTheSecret(t *testing.T) {
	t.Parallel()
	for name, h := range map[string]habits{"with status 400": okta(), "with status 200": slack()} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			app, _ := start(t, h, byDomain, "--oidc-client-secret=an-old-one")
			refused := newBrowser(t, app).signOn(wanted)
			refused.wantSignedOut("invalid_client: The secret [secret] has expired.", "--oidc-client-secret")
			expect.Equal(t, "the secret is in the log", strings.Contains(app.Logs.String(), "an-old-one"), false)
			refused.submit("/-/login", app.AdminKey).wantSignedIn(wanted, "admin")
		})
	}
}

// loginLink returns what /shorten login answers to a member.
func loginLink(t *testing.T, app *harness.App) string {
	t.Helper()
	identity := account.Identity{Provider: account.Slack, Subject: "T1:U1"}
	actor, err := app.Accounts.Identify(t.Context(), identity, "chatter", account.DoorSlack)
	expect.NoError(t, err)
	token, err := app.Accounts.NewLoginToken(t.Context(), actor)
	expect.NoError(t, err)
	return "/-/login?token=" + token
}

func TestLoginLinkLeadsToThePageAskedFor(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	b := newBrowser(t, app)
	b.open(wanted).wantSignedOut()
	b.open("/-/login?token=expired").wantSignedOut("has expired")
	b.open(loginLink(t, app)).submit("/-/login", "").wantSignedIn(wanted, "chatter")
	b.open(loginLink(t, app)).submit("/-/login", "").wantSignedIn("/-/", "chatter")
}

func TestSignInPageNamesOnlyWaysThatWork(t *testing.T) {
	t.Parallel()
	const command = "linkfold key create --user NAME --admin"
	app := harness.Start(t)
	newBrowser(t, app).open("/-/").wantSignedOut("admin.key").wantNoText("Slack")

	_, err := app.Accounts.RevokeKey(t.Context(), account.Operator(account.User{}), app.AdminKey, true)
	expect.NoError(t, err)
	login := newBrowser(t, app).open("/-/").wantSignedOut(command).wantNoText("admin.key", "Slack")
	login.submit("/-/login", app.NewKey("rescuer", account.Admin)).wantSignedIn("/-/", "rescuer")

	app = harness.Start(t, "--slack-signing-secret=secret", "--slack-command=/go")
	expect.NoError(t, os.Remove(filepath.Join(app.Site.DataDir, server.AdminKeyFile)))
	newBrowser(t, app).open("/-/").wantSignedOut("/go login in Slack", command).wantNoText("admin.key")
}
