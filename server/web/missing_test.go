package web_test

import (
	"encoding/xml"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"linkfold/internal/account"
	"linkfold/internal/domain"
	"linkfold/internal/link"
	"linkfold/internal/sharing"
	"linkfold/test/coretest"
	"linkfold/test/expect"
	"linkfold/test/harness"
)

// startWithWikis has three links of the admin's with like names: a shared, a private and a protected one.
func startWithWikis(t *testing.T) *harness.App {
	t.Helper()
	app, shared := harness.Start(t), new(sharing.TeamView)
	app.Create(app.Admin, link.Draft{URL: coretest.Example, Alias: "wiki", Title: "<b>Handbook", Sharing: shared})
	app.Create(app.Admin, link.Draft{URL: coretest.Secret, Alias: "wiki-private"})
	app.Create(app.Admin, link.Draft{URL: coretest.Secret, Alias: "wiki-locked", Password: "right", Sharing: shared})
	return app
}

func TestMissingLinkOffersNearOnesAndAForm(t *testing.T) {
	t.Parallel()
	app := startWithWikis(t)
	b := signedIn(t, app, app.NewKey("member", account.Member))
	missing := b.get("/wik").want(http.StatusNotFound, "<b>Handbook", "/wiki-locked", "Make this link")
	missing.wantNo("wiki-private")
	missing.wantNo("secret.example")
	expect.Equal(t, "the nearest link", missing.click("class", "name clip").Location(), coretest.Example)

	missing.submit("/-/links/new", "url", "example.com/new", "sharing", "TEAM_EDIT").follow().want(http.StatusOK)
	made := expect.Value(app.Links.Find(t.Context(), app.Admin, "wik", ""))
	expect.Equal(t, "sharing", made.Sharing, sharing.TeamEdit)
	expect.Equal(t, "the new link", b.get("/wik").Location(), "https://example.com/new")

	const markup = `"><marquee>`
	b.get("/"+url.PathEscape(markup)).want(http.StatusNotFound, markup).wantNo("<marquee>")
	for _, name := range []string{"%ff%00", strings.Repeat("a/", 3000)} {
		b.get("/" + name).want(http.StatusNotFound)
	}
}

func TestNearLinkKeepsThePathThatWasTyped(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	app.Create(app.Admin, link.Draft{URL: coretest.Example, Alias: "jira", Switches: link.Switches{ForwardPath: true}})
	near := signedIn(t, app, app.AdminKey).get("/jria/ABC-123").click("class", "name clip")
	expect.Equal(t, "destination", near.Location(), coretest.Example+"ABC-123")
}

func TestMissingLinkOffersAReadOnlyKeyNoForm(t *testing.T) {
	t.Parallel()
	app := startWithWikis(t)
	_, key, err := app.Accounts.CreateKey(t.Context(), app.Admin, account.KeyDraft{ReadOnly: true})
	expect.NoError(t, err)
	signedIn(t, app, key).get("/wik").want(http.StatusNotFound, "Handbook").wantNo("Make this link")
}

func TestSearchEngine(t *testing.T) {
	t.Parallel()
	app := startWithWikis(t)
	stranger, member := newBrowser(t, app), signedIn(t, app, app.NewKey("member", account.Member))
	var description struct {
		URLs []struct {
			Template string `xml:"template,attr"`
		} `xml:"Url"`
	}
	expect.NoError(t, xml.Unmarshal([]byte(stranger.get("/-/login").click("rel", "search").Body), &description))
	address := func(i int, typed string) string {
		return strings.NewReplacer(app.URL, "", "{searchTerms}", typed).Replace(description.URLs[i].Template)
	}
	expect.Equal(t, "a search", stranger.get(address(0, "wiki")).Location(), coretest.Example)
	member.get(address(0, "wik")).want(http.StatusNotFound, "Handbook", "Make this link")
	expect.Equal(t, "a stranger's suggestions", stranger.get(address(1, "wik")).Body, `["wik",[],[]]`+"\n")
	expect.Equal(t, "a member's suggestions", member.get(address(1, "wik")).Body,
		`["wik",["wiki","wiki-locked"],["\u003cb\u003eHandbook",""]]`+"\n")
}

func TestSuggestionsCoverEveryDomainThatASearchDoes(t *testing.T) {
	t.Parallel()
	app := startWithWikis(t)
	expect.Value(app.Domains.Add(t.Context(), app.Admin, "go", domain.Patch{DefaultSharing: new(sharing.TeamView)}))
	app.Create(app.Admin, link.Draft{URL: coretest.Example, Alias: "wikis", Domain: "go"})
	member := signedIn(t, app, app.NewKey("member", account.Member))
	names := func(typed string) string { return member.get("/-/find/suggestions?q=" + typed).Body }
	onBaseURL := `"` + strings.TrimPrefix(app.URL, "http://") + `/wiki"`
	expect.Equal(t, "the team's domain", strings.Contains(names("wik"), `"wikis"`), true)
	expect.Equal(t, "the default domain", strings.Contains(names("wik"), onBaseURL), true)
	expect.Equal(t, "a domain that was not named", strings.Contains(names("go/wik"), onBaseURL), false)
}

func TestOnlyASignInForAVisitMayEndOnAnotherSite(t *testing.T) {
	t.Parallel()
	b := newBrowser(t, harness.Start(t))
	for next, isHeld := range map[string]bool{"/-/keys": true, "/-/visit?link=/wiki": false, "/-/find?q=wiki": false} {
		login := b.get("/-/login?next=" + url.QueryEscape(next))
		for _, p := range []page{login, login.submit("/-/login", "key", "lf_mistyped")} {
			policy := p.Header.Get("Content-Security-Policy")
			expect.Equal(t, "form-action before "+next, strings.Contains(policy, "form-action"), isHeld)
		}
	}
}
