package web_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"linkfold/internal/account"
	"linkfold/internal/link"
	"linkfold/test/expect"
	"linkfold/test/harness"
)

func (p page) secret() string {
	p.t.Helper()
	return textOf(p.want(http.StatusOK, "will not be shown again").first("class", "value"))
}

func TestKeys(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	app.NewKey("member", account.Member)
	const path = "/-/keys/new"
	b := signedIn(t, app, app.AdminKey)
	form := b.get(path)

	secret := form.submit(path, "name", "Reports", "kind", "readOnly", "user", "nobody").
		wantMistake("user", "no user named").
		submit(path, "user", "Member").secret()
	actor := app.Actor(secret)
	expect.Equal(t, "key", fmt.Sprint(actor.User.Name, " ", actor.Key.Name, " ", actor.ReadOnly()),
		"member Reports true")
	b.get("/-/keys").want(http.StatusOK, "Reports").wantNo(secret)
	b.post("/-/keys/"+actor.Key.ID+"/revoke").follow().want(http.StatusOK, "Revoked the key Reports")
	newBrowser(t, app).post("/-/login", "key", secret).wantMistake("key", "revoked")

	secret = form.submit(path, "kind", "publishable", "hosts", "example.com example.org").
		wantMistake("origins", "needs").
		submit(path, "origins", "https://a.example.com/, https://b.example.com").secret()
	actor, err := app.Accounts.Authenticate(t.Context(), secret, "https://b.example.com")
	expect.NoError(t, err)
	expect.Equal(t, "hosts", fmt.Sprint(actor.Key.Hosts), "[example.com example.org]")
}

func TestUsers(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	admin := signedIn(t, app, app.AdminKey)
	admin.get("/-/users").submit("/-/users", "name", "ADMIN").wantMistake("name", "already")
	path := admin.post("/-/users", "name", "leaver", "role", "member").Location()
	admin.get(path).submit(path, "role", "editor").wantRedirect(path)
	expect.Value(app.Accounts.EnsureUserByAddress(t.Context(), app.Admin, "imported@example.com"))
	admin.get("/-/users").want(http.StatusOK, "Slack (not used yet)")

	fromSlack, err := app.Accounts.Identify(t.Context(), account.Identity{Provider: account.Slack, Subject: "T1 U1"},
		"leaver", account.DoorSlack)
	expect.NoError(t, err)
	l := app.Create(fromSlack, link.Draft{URL: "https://example.com/"})
	double := fmt.Sprint("/-/users/", fromSlack.User.ID)
	admin.get(double).submit(double+"/join", "user", "leaver").follow().
		want(http.StatusOK, "Joined to leaver, with 1 link", "Slack: T1 U1")
	expect.Equal(t, "owner's role", find(t, app, l.Code).Owner.Role, account.Editor)

	refused := admin.post(path+"/hand-over", "to", "leaver").wantMistake("to", "another user")
	expect.Equal(t, "the other form", refused.fields(path).Get("name")+" "+refused.fields(path).Get("role"),
		"leaver editor")
	refused.submit(path+"/hand-over", "to", "admin").follow().want(http.StatusOK, "Handed 1 link to admin")
	expect.Equal(t, "owner", find(t, app, l.Code).Owner.Name, "admin")

	admin.post(path+"/access", "disabled", "1").follow().want(http.StatusOK, "Enable this user")
	admin.post(path+"/access").follow().want(http.StatusOK, "Disable this user")
	admin.post(fmt.Sprint("/-/users/", app.Admin.User.ID), "name", "admin", "role", "member").
		want(http.StatusUnprocessableEntity, "yourself")

	for i := range 30 {
		_, err := app.Accounts.CreateUser(t.Context(), app.Admin, fmt.Sprintf("member %02d", i), account.Member)
		expect.NoError(t, err)
	}
	admin.get("/-/users").wantNo("member 29")
	admin.get("/-/users").click("rel", "next").want(http.StatusOK, "member 29").wantNo("member 00")
	admin.get("/-/users?q=MEMBER+29").want(http.StatusOK, "member 29").wantNo("member 28")
}

func TestDomainsAndBlockedHosts(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	admin := signedIn(t, app, app.AdminKey)
	const path = "/-/domains/s.example.org"
	admin.post("/-/domains", "name", "no domain").wantMistake("name", "no domain")
	admin.post("/-/domains", "name", "S.example.org").follow().
		submit(path, "notFoundUrl", "https://s.example.org/x").wantMistake("notFoundUrl", "circles").
		submit(path, "notFoundUrl", "https://example.org/search").wantRedirect("/-/domains")
	expect.Equal(t, "fallback", app.Visit("x", "Host", "s.example.org").Location(), "https://example.org/search")

	admin.get(newLink).submit(newLink, "url", "https://www.example.net/", "alias", "x", "domain", "s.example.org").
		follow()
	admin.post(path+"/remove").want(http.StatusUnprocessableEntity, "has had links")
	admin.post("/-/blocked", "host", "example.net", "reason", "Phishing").follow().want(http.StatusOK, "Phishing")
	expect.Equal(t, "blocked", app.Visit("x", "Host", "s.example.org").Status, http.StatusGone)
	admin.get("/-/").click("class", "name clip").want(http.StatusOK, "An admin has blocked")
	admin.post("/-/blocked/unblock", "host", "example.net").follow().want(http.StatusOK, "Nothing is blocked")
	expect.Equal(t, "unblocked", app.Visit("x", "Host", "s.example.org").Location(), "https://www.example.net/")
}

func TestWebhooks(t *testing.T) {
	t.Parallel()
	var verifier atomic.Pointer[standardwebhooks.Webhook]
	endpoint := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body, err := io.ReadAll(r.Body); err != nil || verifier.Load().Verify(body, r.Header) != nil {
			w.WriteHeader(http.StatusUnauthorized)
		}
	}))
	defer endpoint.Close()
	trust := func(secret string) {
		v, err := standardwebhooks.NewWebhook(secret)
		expect.NoError(t, err)
		verifier.Store(v)
	}
	app := harness.Start(t, "--webhook-private-networks=127.0.0.1/32")
	admin := signedIn(t, app, app.AdminKey)

	const create = "/-/webhooks/new"
	made := admin.post(create, "url", endpoint.URL).wantMistake("events", "at least one").
		submit(create, "events", "link.deleted")
	trust(made.secret())
	hooks, err := app.Webhooks.List(t.Context(), app.Admin)
	expect.NoError(t, err)
	path := "/-/webhooks/" + hooks[0].ID
	admin.post(path+"/test").follow().want(http.StatusOK, "accepted the test").wantNo(made.secret())

	if rotated := admin.post(path + "/rotate").secret(); rotated == made.secret() {
		t.Error("the secret stayed")
	}
	trust("whsec_" + strings.Repeat("A", 32))
	admin.post(path+"/test").want(http.StatusUnprocessableEntity, "not delivered", "401")
	admin.get(path).submit(path, "paused", "on").follow().want(http.StatusOK, "Paused", "link.deleted").
		wantNo("link.created")
	admin.post(path+"/delete").follow().want(http.StatusOK, "No webhooks yet")
}
