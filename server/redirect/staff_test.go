package redirect_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"linkfold/internal/account"
	"linkfold/internal/link"
	"linkfold/server/redirect"
	"linkfold/test/expect"
	"linkfold/test/harness"
)

var staffOnly = link.Switches{SignInRequired: true}

// cookieOf signs an actor in, and returns their browser's Cookie header.
func cookieOf(t *testing.T, app *harness.App, actor account.Actor) string {
	t.Helper()
	return "other=1; linkfold_session=" + expect.Value(app.Accounts.OpenSession(t.Context(), actor))
}

// follow makes a request, and follows the redirects that stay on the node. None of the answers may be kept by a cache.
func follow(t *testing.T, app *harness.App, method, path string, headers ...string) harness.Response {
	t.Helper()
	for range 5 {
		response := app.Do(method, path, "", headers...)
		expect.Equal(t, "caching of "+path, response.Header.Get("Cache-Control"), "no-store")
		next, staysHere := strings.CutPrefix(response.Location(), app.URL+"/")
		if !staysHere {
			return response
		}
		answers(t, response, http.StatusFound)
		path = "/" + next
	}
	t.Fatalf("still being redirected at %s", path)
	return harness.Response{}
}

func TestStrangersLearnNothingOfAStaffLink(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	app.Create(app.Admin, link.Draft{URL: secret, Title: "secret.example", Alias: "pay", Switches: staffOnly})
	loginToken := expect.Value(app.Accounts.NewLoginToken(t.Context(), app.Admin))
	for _, path := range []string{"/pay", "/pay+", "/PAY.", "/-/find?q=pay", redirect.VisitAddress("", "/pay")} {
		for _, headers := range [][]string{
			nil, {"User-Agent", slackbot}, {"Sec-Purpose", "prefetch"}, {"Cookie", "linkfold_session=made-up"},
			{"Cookie", "linkfold_session=" + loginToken}, {"Cookie", "linkfold_session=" + app.AdminKey},
		} {
			end := follow(t, app, http.MethodGet, path, headers...)
			answers(t, end, http.StatusOK)
			expect.Equal(t, path+" ends at the sign-in page", strings.Contains(end.Body, "API key"), true)
		}
		answers(t, follow(t, app, http.MethodHead, path), http.StatusOK)
	}
	app.FlushClicks()
	l := expect.Value(app.Links.Find(t.Context(), app.Admin, "pay", ""))
	expect.Equal(t, "visits counted", l.Clicks+l.BotClicks, 0)
}

func TestSignedInVisitIsOneRedirectThatNoCacheKeeps(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	l := app.Create(app.Admin, link.Draft{URL: secret, Switches: staffOnly})
	cookie := cookieOf(t, app, app.NewActor("member", account.Member))
	visit := app.Visit(l.Code, "Cookie", cookie)
	redirects(t, visit, secret)
	expect.Equal(t, "caching", visit.Header.Get("Cache-Control"), "no-store")
	preview := app.Visit(l.Code+"+", "Cookie", cookie)
	expect.Equal(t, "the preview shows the destination", strings.Contains(preview.Body, secret), true)
}

func TestDisabledUserIsOutOnEveryNode(t *testing.T) {
	t.Parallel()
	apps := twoNodes(t)
	app, member := apps[0], apps[0].NewActor("member", account.Member)
	l := app.Create(app.Admin, link.Draft{URL: secret, Switches: staffOnly})
	cookie := cookieOf(t, app, member)
	for _, node := range apps {
		redirects(t, node.Visit(l.Code, "Cookie", cookie), secret)
	}
	expect.Value(app.Accounts.UpdateUser(t.Context(), app.Admin, member.User.ID, account.UserPatch{Disabled: new(true)}))
	answers(t, app.Visit(l.Code, "Cookie", cookie), http.StatusFound)
	expect.Eventually(t, "the other node to refuse", func() bool {
		return apps[1].Visit(l.Code, "Cookie", cookie).Location() != secret
	})
}

func TestStrangerCannotTryAStaffLinksPasswordOrSpendItsClick(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	l := app.Create(app.Admin, link.Draft{URL: secret, Password: "right", MaxClicks: new(2), Switches: staffOnly})
	form := "once=" + strings.Repeat("A", 26) + "&password="
	for _, password := range []string{"wrong", "right"} {
		answers(t, submit(app, l.Code, form+password), http.StatusFound)
	}
	arrives(t, submit(app, l.Code, form+"right", "Cookie", cookieOf(t, app, app.Admin)), secret)
	// Nor does a colleague's form work when it is sent again without their session.
	answers(t, submit(app, l.Code, form+"right"), http.StatusFound)
	expect.Equal(t, "spent", expect.Value(app.Links.Get(t.Context(), app.Admin, l.Key)).Spent, 1)
}

func TestRelayLeadsNowhereButToALink(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	cookie := cookieOf(t, app, app.Admin)
	for _, text := range []string{
		"https://secret.example/", "secret.example/a", "//secret.example/a", `/\secret.example`, "/%zz", "/\r\nA: b",
		"/-/visit?link=/-/visit", "/\xff",
	} {
		for _, path := range []string{"-/visit?link=", "-/find?q="} {
			for _, cookie := range []string{"", cookie} {
				got := app.Visit(path+url.QueryEscape(text), "Cookie", cookie)
				expect.Equal(t, "status of "+path+text, got.Status, http.StatusNotFound)
			}
		}
	}
	toLogin := app.Visit("-/visit/sign-in", "Referer", "https://secret.example//secret.example")
	expect.Equal(t, "sent to sign in", strings.HasPrefix(toLogin.Location(), app.URL+"/-/login?"), true)
}

func TestStaffLinkIsUnavailableWithoutTheDatabase(t *testing.T) {
	t.Parallel()
	app, database := startOnOwnServer(t)
	staff := app.Create(app.Admin, link.Draft{URL: secret, Switches: staffOnly})
	plain := app.Create(app.Admin, link.Draft{URL: example})
	cookie := cookieOf(t, app, app.Admin)
	expect.NoError(t, database.Stop())
	answers(t, app.Visit(staff.Code, "Cookie", cookie), http.StatusServiceUnavailable)
	redirects(t, app.Visit(plain.Code, "Cookie", cookie), example)
	expect.NoError(t, database.Restart(t.Context()))
}
