package redirect_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"linkfold/internal/link"
	"linkfold/test/expect"
	"linkfold/test/harness"
)

var forwardPath = link.Switches{ForwardPath: true}

func TestFind(t *testing.T) {
	t.Parallel()
	app := harness.Start(t, "--base-url=https://links.example.org")
	app.Create(app.Admin, link.Draft{URL: example + "default-wiki", Alias: "wiki"})
	app.Create(app.Admin, link.Draft{URL: example + "lunch", Alias: "lunch", Switches: forwardQuery})
	redirects(t, app.Visit("-/find?q=go/wiki"), example+"default-wiki")

	addTeamDomain(t, app, "go", "")
	for alias, destination := range map[string]string{
		"wiki": "wiki", "jira": "browse/{*}", "search": "?q={*}", "repo": "{1}/tree/{2}",
	} {
		app.Create(app.Admin, link.Draft{URL: example + destination, Alias: alias, Domain: "go", Switches: forwardPath})
	}
	for typed, want := range map[string]string{
		"wiki": "wiki", " Wiki ": "wiki", "go/wiki": "wiki", "/wiki": "wiki", "http://go/wiki": "wiki",
		"lunch": "lunch", "lunch?day=1": "lunch?day=1", "links.example.org/wiki": "default-wiki",
		"jira ABC-123": "browse/ABC-123", "jira/ABC-123": "browse/ABC-123", "go/jira  ABC-123": "browse/ABC-123",
		"search why 100%?": "?q=why%20100%25%3F", "search c++": "?q=c%2B%2B", "repo linkfold main": "linkfold/tree/main",
	} {
		redirects(t, app.Visit("-/find?q="+url.QueryEscape(typed)), example+want)
	}
	redirects(t, app.Visit("-/find?q=wiki&domain=links.example.org"), example+"default-wiki")
	redirects(t, app.Visit("-/find?q=+"), "/-/")
	answers(t, app.Visit("-/find?q=nothing"), http.StatusNotFound)

	preview := app.Visit("-/find?q=wiki%2B")
	expect.Equal(t, "a preview's button", strings.Contains(preview.Body, `href="/-/visit?link=go/wiki"`), true)
}

func TestPlusEndsAForwardedPath(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	app.Create(app.Admin, link.Draft{URL: example + "?q={*}", Alias: "search", Switches: forwardPath})
	app.Create(app.Admin, link.Draft{URL: example + "help", Alias: "search/help"})
	redirects(t, app.Visit("search/c++"), example+"?q=c%2B%2B")
	redirects(t, app.Visit("search/c%2B%2B"), example+"?q=c%2B%2B")
	answers(t, app.Visit("search+"), http.StatusOK)
	answers(t, app.Visit("search/help+"), http.StatusOK)
}

func TestFormsKeepAForwardedPath(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	l := app.Create(app.Admin, link.Draft{URL: secret, Password: "right", MaxClicks: new(1), Switches: forwardPath})
	answers(t, app.Visit(l.Code+"/a%2Fb"), http.StatusOK)
	// The second press is a repeat of the first.
	for range 2 {
		arrives(t, submit(app, l.Code+"/a%2Fb", "password=right&once="+strings.Repeat("A", 26)), secret+"a%2Fb")
	}
}
