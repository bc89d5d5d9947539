package web_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"linkfold/internal/account"
	"linkfold/internal/domain"
	"linkfold/internal/link"
	"linkfold/internal/webhook"
	"linkfold/server/web"
	"linkfold/test/expect"
	"linkfold/test/harness"
)

// site has one of everything, named by the same text, and lists the routes that reach them.
type site struct {
	*harness.App
	link                                                 *link.Link
	linkPages, linkForms, adminPages, adminForms, shared []string
}

func newSite(t *testing.T, text string) site {
	t.Helper()
	app := harness.Start(t, "--webhook-private-networks=127.0.0.1/32")
	owner := app.NewActor(text, account.Member)
	destination := "https://example.com/?q=" + text
	l := app.Create(owner, link.Draft{URL: "https://example.com/", Title: text, Tags: []string{text}})
	edit := link.Draft{URL: destination, Rules: []link.Rule{{URL: destination, Weight: 100}}}
	l, err := app.Links.Update(t.Context(), owner, l.Key, link.PatchOf(edit))
	expect.NoError(t, err)
	app.Visit(l.Code)
	app.FlushClicks()
	_, _, err = app.Accounts.CreateKey(t.Context(), owner, account.KeyDraft{Name: text})
	expect.NoError(t, err)
	_, err = app.Links.JoinIdentity(t.Context(), app.Admin, account.Identity{Provider: account.Slack, Subject: text},
		owner.User.ID)
	expect.NoError(t, err)
	_, err = app.Domains.Add(t.Context(), app.Admin, "s.example.org",
		domain.Patch{RootURL: new(destination)})
	expect.NoError(t, err)
	_, err = app.Domains.BlockHost(t.Context(), app.Admin, "example.net", text)
	expect.NoError(t, err)
	hook, _, err := app.Webhooks.Create(t.Context(), app.Admin, webhook.Draft{URL: app.URL + "/-/healthy?" + text})
	expect.NoError(t, err)

	under := func(path string, ends ...string) []string {
		for i := range ends {
			ends[i] = path + ends[i]
		}
		return ends
	}
	linkPath, user, hookPath := "/-/links/"+l.ID(), fmt.Sprint("users/", owner.User.ID), "webhooks/"+hook.ID
	return site{
		App: app, link: l,
		shared: under("/-/", "", "statistics", "transfer", "keys", "keys/new", "links/new", "transfer/export",
			"tags", "team", "live/team-tags", "live/tags", "live/overall", "report-links", "report-links/new",
			"statistics/csv/top-links", "live/links?id="+l.ID()),
		linkPages: under(linkPath, "", "/edit", "/rules", "/history", "/restore", "/give", "/qr"),
		linkForms: under(linkPath, "/edit", "/rules", "/archive", "/restore", "/share", "/share/TEAM_EDIT",
			"/forward-path", "/history/1/put-back", "/give/1", "/take-down", "/delete"),
		adminPages: under("/-/", "users", user, "domains", "domains/s.example.org", "blocked", "webhooks",
			"webhooks/new", hookPath, "qr-logo"),
		adminForms: under("/-/", "users", user, user+"/access", user+"/hand-over", user+"/join", "domains",
			"domains/s.example.org", "domains/s.example.org/remove", "blocked", "blocked/unblock", "webhooks/new",
			hookPath, hookPath+"/test", hookPath+"/rotate", hookPath+"/delete", "qr-logo", "qr-logo/remove"),
	}
}

func (s site) pages() []string { return append(append(s.shared, s.linkPages...), s.adminPages...) }

func (s site) forms() []string {
	return append(append([]string{"/-/", "/-/links/new", "/-/keys/new", "/-/keys/" + s.Admin.Key.ID + "/revoke",
		"/-/transfer", "/-/transfer/results", "/-/report-links/new", "/-/report-links/x/revoke"},
		s.linkForms...), s.adminForms...)
}

// plausible passes every form's own reading, so that a refusal comes from the rights.
func plausible() url.Values {
	return changed(url.Values{}, []string{
		"url", "https://example.com/", "name", "x.example.com", "role", "admin", "to", "admin", "user", "admin",
		"host", "example.net",
		"identity", "slack U1", "events", "link.created",
	})
}

func TestRights(t *testing.T) {
	t.Parallel()
	s := newSite(t, "confidential")
	_, readOnlyKey, err := s.Accounts.CreateKey(t.Context(), s.Admin, account.KeyDraft{ReadOnly: true})
	expect.NoError(t, err)
	nobody, other := newBrowser(t, s.App), signedIn(t, s.App, s.NewKey("other", account.Member))
	editor, reader := signedIn(t, s.App, s.NewKey("editor", account.Editor)), signedIn(t, s.App, readOnlyKey)

	for _, path := range s.pages() {
		nobody.get(path).follow().want(http.StatusOK, "Sign in")
		other.get(path).wantNo("confidential")
	}
	for _, path := range s.forms() {
		newBrowser(t, s.App).send(path, plausible()).follow().want(http.StatusOK, "You are not signed in")
		reader.send(path, plausible()).want(http.StatusForbidden, "read-only")
	}
	for _, path := range s.linkPages {
		other.get(path).want(http.StatusNotFound, "no such link")
		editor.get(path).want(http.StatusOK)
	}
	for _, path := range s.linkForms {
		other.send(path, plausible()).want(http.StatusNotFound, "no such link")
	}
	for _, path := range s.adminPages {
		editor.get(path).want(http.StatusForbidden, "Only an admin")
	}
	for _, path := range append(s.adminForms, "/-/links/"+s.link.ID()+"/take-down") {
		editor.send(path, plausible()).want(http.StatusForbidden, "Only an admin")
	}
	expect.Equal(t, "another's live count", other.get("/-/live/links?id="+s.link.ID()).Body, "{}\n")
	other.post("/-/keys/" + s.Admin.Key.ID + "/revoke").want(http.StatusNotFound)
	other.post("/-/keys/new", "user", "admin").want(http.StatusForbidden)
	reader.get("/-/").want(http.StatusOK, "confidential").wantNo("Shorten")
}

func TestOtherSitesAreRefused(t *testing.T) {
	t.Parallel()
	s := newSite(t, "text")
	admin := signedIn(t, s.App, s.AdminKey)
	for _, path := range append(s.forms(), "/-/login", "/-/logout") {
		for _, header := range [][]string{{"Sec-Fetch-Site", "cross-site"}, {"Sec-Fetch-Site", "same-site"},
			{"Origin", "https://example.net"}, {"Origin", "null"}} {
			admin.send(path, plausible(), header...).want(http.StatusForbidden, "another site")
		}
	}
	// A link from another site is a GET, which must change nothing.
	for _, path := range append(s.forms(), "/-/logout") {
		admin.get(path + "?" + plausible().Encode())
	}
	after, err := s.Links.Get(t.Context(), s.Admin, s.link.Key)
	expect.NoError(t, err)
	expect.Equal(t, "version", after.Version, s.link.Version)
	admin.send("/-/", plausible(), "Sec-Fetch-Site", "same-origin").follow().
		want(http.StatusOK, "Your short link is ready")
}

func TestTextStaysText(t *testing.T) {
	t.Parallel()
	const markup = `"'></title><marquee/onstart=x()>{{.}}`
	s := newSite(t, markup)
	admin := signedIn(t, s.App, s.AdminKey)
	check := func(p page) {
		t.Helper()
		policy := p.Header.Get("Content-Security-Policy")
		if !strings.HasPrefix(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
			t.Errorf("policy %q", policy)
		}
		expect.Equal(t, "Cache-Control", p.Header.Get("Cache-Control"), "no-store")
		if !strings.HasPrefix(p.Header.Get("Content-Type"), "text/html") {
			return
		}
		p.wantNo("ZgotmplZ")
		for n := range p.root.Descendants() {
			if n.Type == html.ElementNode && n.Data == "marquee" {
				t.Errorf("markup came alive in %s", textOf(p.root))
			}
		}
	}
	query := url.Values{}
	for _, name := range []string{"search", "tag", "status", "domain", "owner", "order", "after", "made", "q", "from",
		"period", "url", "user", "next", "tags", "createdFrom", "done"} {
		query.Set(name, markup)
	}
	for _, path := range append(s.pages(), "/-/login") {
		check(admin.get(path).want(http.StatusOK))
		check(admin.get(path + "?" + query.Encode()))
	}
	admin.get("/-/").want(http.StatusOK, markup)
	check(admin.post("/-/links/new", "url", markup, "alias", markup, "title", markup).
		want(http.StatusUnprocessableEntity))
	check(admin.post("/-/users", "name", markup+"2", "role", "member").follow().want(http.StatusOK, "Added "+markup))
}

func TestAPageGivesUpOnTheDatabase(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	impatient, err := web.New(web.Options{Accounts: app.Accounts, Links: app.Links, Domains: app.Domains,
		Timeout: 0, Now: app.Now, Log: app.Log})
	expect.NoError(t, err)
	request, answer := httptest.NewRequest(http.MethodGet, "/-/", nil), httptest.NewRecorder()
	request.Header.Set("Cookie", "linkfold_session=any")
	impatient.ServeHTTP(answer, request)
	expect.Equal(t, "status", answer.Code, http.StatusServiceUnavailable)
	expect.Equal(t, "advice", strings.Contains(answer.Body.String(), "Try again shortly"), true)
	expect.Equal(t, "cookies ended", answer.Header().Get("Set-Cookie"), "")
}

func TestOddRequests(t *testing.T) {
	t.Parallel()
	s := newSite(t, "text")
	admin := signedIn(t, s.App, s.AdminKey)
	for _, path := range []string{"/-/nothing", "/-/links/%ff", "/-/links/AAAAAA", "/-/users/x", "/-/domains/%00",
		"/-/webhooks/x", "/-/sso/start"} {
		admin.get(path).want(http.StatusNotFound, "Not found")
	}
	admin.post("/-/", "url", strings.Repeat("x", 5<<20)).want(http.StatusUnprocessableEntity, "4 MiB")
	for _, zone := range []string{"Mars/Olympus", "../../etc/passwd", "Local"} {
		admin.setZone(zone)
		admin.get("/-/links/new").want(http.StatusOK, "Times are in UTC")
	}
	// Whatever is in the fields, the answer is no server error, and the harness finds no error in the log.
	for _, text := range []string{"", "\xff\x00", "-1", strings.Repeat("9", 5000)} {
		values := plausible()
		for _, name := range []string{"url", "name", "role", "to", "user", "host", "identity", "events", "alias",
			"domain", "title", "tags", "expiresAt", "maxClicks", "zone", "was", "back", "url1", "weight1", "country1",
			"remove", "raise", "search", "tag", "after", "from", "page", "prefix", "format", "sharing",
			"defaultSharing", "reclaimAlias"} {
			values.Set(name, text)
		}
		for _, path := range s.pages() {
			query := url.Values{"search": {text}, "tag": {text}, "from": {text}, "page": {text}, "prefix": {text},
				"q": {text}}
			if got := admin.get(path + "?" + query.Encode()); got.Status >= 500 {
				t.Errorf("GET %s with %.9q: %d", path, text, got.Status)
			}
		}
		for _, path := range s.forms() {
			if !strings.HasSuffix(path, "/revoke") && !strings.HasSuffix(path, "/delete") &&
				admin.send(path, values).Status >= 500 {
				t.Errorf("POST %s with %.9q failed", path, text)
			}
		}
	}
}
