package redirect_test

import (
	"net/http"
	"strings"
	"testing"

	"linkfold/internal/account"
	"linkfold/internal/domain"
	"linkfold/internal/link"
	"linkfold/internal/sharing"
	"linkfold/test/expect"
	"linkfold/test/harness"
)

func addTeamDomain(t *testing.T, app *harness.App, name, notFoundURL string) {
	t.Helper()
	patch := domain.Patch{DefaultSharing: new(sharing.TeamView), NotFoundURL: &notFoundURL}
	expect.Value(app.Domains.Add(t.Context(), app.Admin, name, patch))
}

func TestMissOnTheTeamsDomain(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	addTeamDomain(t, app, "go", "")
	addTeamDomain(t, app, "team.example", example)
	expect.Value(app.Domains.Add(t.Context(), app.Admin, "public.example", domain.Patch{}))
	app.Create(app.Admin, link.Draft{URL: secret, Alias: "wiki", Domain: "go"})

	redirects(t, app.Visit("wikki", "Host", "go"), app.URL+"/-/visit?link=go/wikki")
	near := follow(t, app, http.MethodGet, "/wikki", "Host", "go")
	answers(t, near, http.StatusNotFound)
	expect.Equal(t, "a stranger's page", near.Body, follow(t, app, http.MethodGet, "/other", "Host", "go").Body)
	redirects(t, follow(t, app, http.MethodGet, "/wikki", "Host", "team.example"), example)
	answers(t, app.Visit("wikki", "Host", "go", "User-Agent", "curl/8"), http.StatusNotFound)
	answers(t, app.Visit("wikki", "Host", "public.example"), http.StatusNotFound)

	cookie := cookieOf(t, app, app.NewActor("member", account.Member))
	helped := app.Visit("-/visit?link=go/wikki", "Cookie", cookie)
	expect.Equal(t, "a colleague's status", helped.Status, http.StatusNotFound)
	expect.Equal(t, "a colleague is shown the near link", strings.Contains(helped.Body, "secret.example"), true)
	expect.Equal(t, "with a fallback", app.Visit("-/visit?link=team.example/a", "Cookie", cookie).Status, 404)
}

func TestColleagueHasTheirOwnLimitOfMisses(t *testing.T) {
	t.Parallel()
	app := harness.Start(t, "--miss-limit=2", "--trusted-proxies=none")
	addTeamDomain(t, app, "go", "")
	app.Create(app.Admin, link.Draft{URL: example, Alias: "unvisited"})
	app.Create(app.Admin, link.Draft{URL: example, Alias: "unvisited", Domain: "go"})
	cookie := cookieOf(t, app, app.Admin)
	answers(t, app.Visit("a", "Cookie", cookie), http.StatusNotFound)

	for _, status := range []int{404, 404, 429, 429} {
		answers(t, app.Visit("a", "Cookie", "linkfold_session=made-up"), status)
	}
	before := app.Store.Statements()
	for range 200 {
		answers(t, app.Visit("a", "Cookie", "linkfold_session=made-up"), http.StatusTooManyRequests)
	}
	// The node's own work goes on meanwhile.
	if sent := app.Store.Statements() - before; sent >= 200 {
		t.Errorf("200 refused visits caused %d statements", sent)
	}
	answers(t, follow(t, app, http.MethodGet, "/unvisited", "Host", "go"), http.StatusTooManyRequests)

	redirects(t, app.Visit("unvisited", "Cookie", cookie), example)
	relayed := strings.TrimPrefix(app.Visit("unvisited", "Host", "go").Location(), app.URL+"/")
	redirects(t, app.Visit(relayed, "Cookie", cookie), example)
	answers(t, app.Visit("b", "Cookie", cookie), http.StatusNotFound)
	answers(t, app.Visit("c", "Cookie", cookie), http.StatusTooManyRequests)
}
