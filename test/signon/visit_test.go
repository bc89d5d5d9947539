package signon_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"

	"linkfold/internal/domain"
	"linkfold/internal/link"
	"linkfold/internal/sharing"
	"linkfold/test/expect"
	"linkfold/test/harness"
)

const (
	baseURL = "http://links.test"
	atBase  = "--base-url=" + baseURL
	// deepLink has what a careless round trip would change or refuse.
	deepLink = "/wiki/a%2Fb/main..next/caf%C3%A9?q=a%26b+c&next=//other.test/"
	deepPage = "/pages/a%2Fb/main..next/caf%C3%A9?q=a%26b+c&next=//other.test/"
)

// addStaffWiki adds the team's domain go.test, and makes a staff-only wiki on both domains. It returns the one on
// go.test.
func addStaffWiki(t *testing.T, app *harness.App, password string) *link.Link {
	t.Helper()
	wiki := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, "The wiki at "+r.RequestURI)
	}))
	t.Cleanup(wiki.Close)
	expect.Value(app.Domains.Add(t.Context(), app.Admin, "go.test", domain.Patch{DefaultSharing: new(sharing.TeamView)}))
	draft := link.Draft{
		URL: wiki.URL + "/pages", Alias: "wiki", Password: password,
		Switches: link.Switches{SignInRequired: true, ForwardPath: true, ForwardQuery: true},
	}
	app.Create(app.Admin, draft)
	draft.Domain = "go.test"
	return app.Create(app.Admin, draft)
}

func TestStaffLinkBySingleSignOn(t *testing.T) {
	t.Parallel()
	app, p := start(t, okta(), byDomain, atBase)
	wiki := addStaffWiki(t, app, "")
	b := newBrowser(t, app)
	b.referer = "https://app.slack.com/client/T1"
	b.open("http://go.test" + deepLink).wantText("The wiki at " + deepPage)

	app.FlushClicks()
	wiki = expect.Value(app.Links.Get(t.Context(), app.Admin, wiki.Key))
	expect.Equal(t, "clicks by people and bots", [2]int64{wiki.Clicks, wiki.BotClicks}, [2]int64{1, 0})
	var got struct {
		Link struct {
			Stats struct{ Referrers []struct{ Name string } }
		}
	}
	app.MustGraphQL(app.AdminKey, `{ link(code: "wiki", domain: "go.test") { stats { referrers { name } } } }`, nil, &got)
	expect.Equal(t, "referrers", got.Link.Stats.Referrers, []struct{ Name string }{{"app.slack.com"}})

	asked := p.scopesAsked()
	for _, host := range []string{"go.test", "links.test", "unregistered.test"} {
		b.open("http://" + host + deepLink).wantText("The wiki at " + deepPage)
	}
	expect.Equal(t, "sign-ins at the provider", p.scopesAsked(), asked)
	expect.Equal(t, "cookies on go.test", len(b.client.Jar.Cookies(&url.URL{Scheme: "http", Host: "go.test"})), 0)

	app.Clock.Advance(day)
	b.open("http://go.test" + deepLink).wantText("The wiki at " + deepPage)
}

func TestVisitorWhomTheProviderRefusesCanUseAKey(t *testing.T) {
	t.Parallel()
	app, p := start(t, okta(), byDomain, atBase)
	addStaffWiki(t, app, "")
	p.deny("User is deactivated.")
	b := newBrowser(t, app)
	b.open("http://go.test" + deepLink).wantText("User is deactivated.")
	asked := p.scopesAsked()
	login := b.open("http://go.test" + deepLink).wantNoText("deactivated")
	expect.Equal(t, "sign-ins at the provider", p.scopesAsked(), asked)
	login.submit("/-/login", app.AdminKey).wantText("The wiki at " + deepPage)
}

func TestStaffLinkByOneTimeLink(t *testing.T) {
	t.Parallel()
	app := harness.Start(t, atBase)
	addStaffWiki(t, app, "")
	b := newBrowser(t, app)
	login := b.open("http://go.test" + deepLink).wantText("You go on to the link")
	b.open(baseURL+loginLink(t, app)).submit("/-/login", "").wantText("The wiki at " + deepPage)
	// The tab that was left at the sign-in page goes on too, once it is loaded again.
	b.open(login.address.String()).wantText("The wiki at " + deepPage)
}

func TestPasswordIsAskedAfterSigningIn(t *testing.T) {
	t.Parallel()
	app := harness.Start(t, atBase)
	addStaffWiki(t, app, "right")
	b := newBrowser(t, app)
	asked := b.open("http://go.test"+deepLink).submit("/-/login", app.AdminKey).wantText("has a password")
	b.fetch(asked.address.String(), url.Values{"password": {"wrong"}}).wantText("not the password")
	b.fetch(asked.address.String(), url.Values{"password": {"right"}}).settle().wantText("The wiki at " + deepPage)
}

func TestStrangerAtAMissingLinkCanSignIn(t *testing.T) {
	t.Parallel()
	app, _ := start(t, okta(), byDomain, atBase)
	addStaffWiki(t, app, "")
	for address, name := range map[string]string{
		"http://go.test/wikki": "go.test/wikki", baseURL + "/wikki": "links.test/wikki",
		baseURL + "/-/find?q=wikki": "go.test/wikki",
	} {
		b := newBrowser(t, app)
		plain := b.open(address).wantText("There is no link here")
		expect.Equal(t, "a stranger's status", plain.status, http.StatusNotFound)
		b.referer = plain.address.String()
		helped := b.open(plain.resolve(attribute(plain.element("href", "/-/"), "href")))
		helped.wantText("There is no link at "+name, "Make this link")
		expect.Equal(t, "a colleague's status", helped.status, http.StatusNotFound)
	}
}

func TestSessionWhoseCookieIsTheDashboardsOnly(t *testing.T) {
	t.Parallel()
	app := harness.Start(t, atBase)
	addStaffWiki(t, app, "")
	b := newBrowser(t, app)
	session := expect.Value(app.Accounts.OpenSession(t.Context(), app.NewActor("earlier", "member")))
	b.client.Jar.SetCookies(expect.Value(url.Parse(baseURL)),
		[]*http.Cookie{{Name: "linkfold_session", Value: session, Path: "/-/"}})
	b.open(baseURL + deepLink).wantText("The wiki at " + deepPage)
	b.open(baseURL+"/-/login").submit("/-/login", app.AdminKey).wantSignedIn("/-/", "admin")
}
