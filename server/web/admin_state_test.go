package web_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"linkfold/internal/account"
	"linkfold/internal/domain"
	"linkfold/internal/link"
	"linkfold/internal/webhook"
	"linkfold/test/expect"
	"linkfold/test/harness"
)

func TestAUsersPageOpenedTwice(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	admin, other := signedIn(t, app, app.AdminKey), app.NewActor("other", account.Admin).User
	path := fmt.Sprint("/-/users/", other.ID)
	first, second := admin.get(path), admin.get(path)
	first.submit(path, "role", "member").wantRedirect(path)
	second.submit(path, "name", "admin").wantMistake("name", "already").
		submit(path, "name", "renamed").wantRedirect(path)
	user, err := app.Accounts.User(t.Context(), app.Admin, other.ID)
	expect.NoError(t, err)
	expect.Equal(t, "user", fmt.Sprint(user.Name, " ", user.Role), "renamed member")
}

func TestADomainsPageOpenedTwice(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	admin := signedIn(t, app, app.AdminKey)
	const path, root, unknown = "/-/domains/s.example.org", "https://example.org/", "https://example.net/"
	first, second := admin.post("/-/domains", "name", "s.example.org").follow(), admin.get(path)
	first.submit(path, "rootUrl", root).wantRedirect("/-/domains")
	second.submit(path, "notFoundUrl", unknown).wantRedirect("/-/domains")
	saved, err := app.Domains.Find(t.Context(), "s.example.org")
	expect.NoError(t, err)
	expect.Equal(t, "fallbacks", saved.Fallbacks, domain.Fallbacks{RootURL: root, NotFoundURL: unknown})
}

// webhookAnswering starts a node with one webhook, whose receiver answers with status, and returns its page's path.
func webhookAnswering(t *testing.T, status *atomic.Int32) (app *harness.App, path string) {
	t.Helper()
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(int(status.Load()))
	}))
	t.Cleanup(receiver.Close)
	app = harness.Start(t, "--webhook-private-networks=127.0.0.1/32")
	hook, _, err := app.Webhooks.Create(t.Context(), app.Admin, webhook.Draft{URL: receiver.URL + "/token-in-path"})
	expect.NoError(t, err)
	return app, "/-/webhooks/" + hook.ID
}

func awaitWebhook(t *testing.T, app *harness.App, reached func(webhook.Webhook) bool) (hook webhook.Webhook) {
	t.Helper()
	expect.Eventually(t, "the webhook's state", func() bool {
		hooks, err := app.Webhooks.List(t.Context(), app.Admin)
		expect.NoError(t, err)
		hook = hooks[0]
		return reached(hook)
	})
	return hook
}

func TestAWebhooksPageOpenedTwice(t *testing.T) {
	t.Parallel()
	app, path := webhookAnswering(t, new(atomic.Int32))
	admin := signedIn(t, app, app.AdminKey)
	first, second := admin.get(path), admin.get(path)
	first.submit(path, "paused", "on", "url", app.URL+"/-/moved").wantRedirect("/-/webhooks")
	second.submit(path, "events", "link.deleted").wantRedirect("/-/webhooks")
	hook := awaitWebhook(t, app, func(webhook.Webhook) bool { return true })
	expect.Equal(t, "webhook", fmt.Sprint(hook.URL, " ", hook.Events, " ", hook.Paused),
		app.URL+"/-/moved [link.deleted] true")
}

func TestAWebhookPausedByA410SaysSo(t *testing.T) {
	t.Parallel()
	var status atomic.Int32
	status.Store(http.StatusGone)
	app, path := webhookAnswering(t, &status)
	admin := signedIn(t, app, app.AdminKey)
	app.Create(app.Admin, link.Draft{URL: "https://example.com/"})
	awaitWebhook(t, app, func(hook webhook.Webhook) bool { return hook.Paused })
	admin.get(path).want(http.StatusOK, "410 Gone", "Nothing is sent until", "Retry now").wantNo("next try")

	status.Store(http.StatusOK)
	tested := admin.post(path+"/test").follow().want(http.StatusOK, "Deliveries are paused", "Resume")
	tested.wantNo("410 Gone")
	tested.submit(path, "retry", "1").follow().want(http.StatusOK, "Sending 1 message", "Active")
	awaitWebhook(t, app, func(hook webhook.Webhook) bool { return hook.Pending == 0 })
}

func TestAFailingWebhookTellsItsNextTry(t *testing.T) {
	t.Parallel()
	var status atomic.Int32
	status.Store(http.StatusBadGateway)
	app, path := webhookAnswering(t, &status)
	admin := signedIn(t, app, app.AdminKey)
	app.Create(app.Admin, link.Draft{URL: "https://example.com/"})
	// The clock moves on until the message has failed often enough to wait for over an hour.
	hook := awaitWebhook(t, app, func(hook webhook.Webhook) bool {
		wait := hook.NextAttemptAt.Sub(app.Clock.Now())
		if wait > 0 && wait <= time.Hour {
			app.Clock.Advance(wait)
		}
		return wait > time.Hour
	})
	next := "The next try is on " + hook.NextAttemptAt.UTC().Format("2 Jan 2006, 15:04")
	admin.get(path).want(http.StatusOK, "Failing", "answered 502", next, "Retry now").submit(path, "retry",
		"1").follow()
	awaitWebhook(t, app, func(retried webhook.Webhook) bool { return retried.Failures > hook.Failures })

	status.Store(http.StatusOK)
	admin.post(path+"/test").follow().want(http.StatusOK, "Active").wantNo("Failing")
	awaitWebhook(t, app, func(hook webhook.Webhook) bool { return hook.Pending == 0 })
}

func TestAMessageOnItsWayIsNoFailure(t *testing.T) {
	t.Parallel()
	receiver := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { <-t.Context().Done() }))
	t.Cleanup(receiver.Close)
	app := harness.Start(t, "--webhook-private-networks=127.0.0.1/32")
	hook, _, err := app.Webhooks.Create(t.Context(), app.Admin, webhook.Draft{URL: receiver.URL})
	expect.NoError(t, err)
	admin := signedIn(t, app, app.AdminKey)
	app.Create(app.Admin, link.Draft{URL: "https://example.com/"})
	awaitWebhook(t, app, func(hook webhook.Webhook) bool { return hook.Pending == 1 })
	admin.get("/-/webhooks/"+hook.ID).want(http.StatusOK, "Active").wantNo("A delivery failed")
}

func TestAReadOnlyAdminSeesNoWebhookToken(t *testing.T) {
	t.Parallel()
	app, path := webhookAnswering(t, new(atomic.Int32))
	_, key, err := app.Accounts.CreateKey(t.Context(), app.Admin, account.KeyDraft{ReadOnly: true})
	expect.NoError(t, err)
	reader := signedIn(t, app, key)
	reader.get("/-/webhooks").want(http.StatusOK, "127.0.0.1/…").wantNo("token-in-path")
	reader.get(path).want(http.StatusOK, "only its outline").wantNo("token-in-path")
	reader.post(path, "url", "").wantNo("token-in-path")
	reader.post(path + "/test").want(http.StatusForbidden).wantNo("token-in-path")
	signedIn(t, app, app.AdminKey).get("/-/keys/new").want(http.StatusOK, "Sees what its user sees, except secrets")
}

func TestBlockedFallbacksAreMarkedOnTheDomainPages(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	admin := signedIn(t, app, app.AdminKey)
	patch := domain.Patch{RootURL: new("https://example.org/"),
		ExpiredURL: new("https://www.example.net/")}
	_, err := app.Domains.Add(t.Context(), app.Admin, "s.example.org", patch)
	expect.NoError(t, err)
	admin.post("/-/blocked", "host", "example.net,example.org").wantMistake("host", "one at a time").
		submit("/-/blocked", "host", "example.net").follow()
	admin.get("/-/domains").want(http.StatusOK, "Root → example.org", "Expired → Blocked")
	admin.get("/-/domains/s.example.org").want(http.StatusOK, "The URL for expired links is on a blocked host").
		wantNo("The URL for the root")
}

func TestFallbacksThatHaveBecomeShortLinksOrLoopsAreMarked(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	admin := signedIn(t, app, app.AdminKey)
	expect.Value(app.Domains.Add(t.Context(), app.Admin, "s.example.org", domain.Patch{
		RootURL:     new("https://example.org/"),
		NotFoundURL: new("https://t.example.org/search"),
		ExpiredURL:  new("https://example.org/ended"),
	}))
	admin.get("/-/domains").want(http.StatusOK).wantNo("badge bad")

	admin.post("/-/domains", "name", "t.example.org").follow()
	expect.Equal(t, "an unknown code", app.Visit("x", "Host", "s.example.org").Status, http.StatusNotFound)
	admin.get("/-/domains").want(http.StatusOK, "Unknown → Short link t.example.org/search", "Expired → example.org")
	admin.get("/-/domains/s.example.org").want(http.StatusOK, "The URL for unknown codes is now a short link").
		wantNo("The URL for expired links")

	// A loop cannot be saved, but it can come about, as when the base URL changes.
	app.Site.Exec(t, "UPDATE domains SET root_url = 'https://s.example.org/' WHERE name = 's.example.org'")
	expect.NoError(t, app.Domains.Reload(t.Context()))
	admin.get("/-/domains").want(http.StatusOK, "Root → Loop s.example.org")
	admin.get("/-/domains/s.example.org").want(http.StatusOK, "The URL for the root leads back to s.example.org")
}

func TestRevokingTheOnlyAdminKeyWarnsFirst(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	admin, path := signedIn(t, app, app.AdminKey), "/-/keys/"+app.Admin.Key.ID+"/revoke"
	warned := admin.get("/-/keys").submit(path).
		want(http.StatusOK, "only admin key", "linkfold key create", "Revoke anyway")
	admin.get("/-/keys").want(http.StatusOK).wantNo("Revoked")
	warned.submit(path, "force", "1")
	newBrowser(t, app).post("/-/login", "key", app.AdminKey).wantMistake("key", "revoked")
}

func TestKeyPagesSayWhenAKeyStops(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	admin := signedIn(t, app, app.AdminKey)
	admin.get("/-/keys/new").want(http.StatusOK, "Empty for never")
	end := time.Date(2099, time.March, 4, 9, 30, 0, 0, time.UTC)
	_, expiring, err := app.Accounts.CreateKey(t.Context(), app.Admin, account.KeyDraft{ExpiresAt: &end})
	expect.NoError(t, err)
	signedIn(t, app, expiring).get("/-/keys/new").want(http.StatusOK, "or if empty, 4 Mar 2099, 09:30").wantNo("never")

	leaver := app.NewActor("leaver", account.Member).User
	admin.get("/-/keys").wantNo("User disabled")
	admin.post(fmt.Sprint("/-/users/", leaver.ID, "/access"), "disabled", "1")
	admin.get("/-/keys").want(http.StatusOK, "User disabled")
}
