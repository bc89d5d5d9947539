//go:build npm

package browser

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"
	"time"

	"linkfold/internal/account"
	"linkfold/internal/domain"
	"linkfold/internal/link"
	"linkfold/test/harness"
)

const day = 24 * time.Hour

// sample tells the script what is on the server.
type sample struct {
	URL             string `json:"url"`
	AdminKey        string `json:"adminKey"`
	MemberKey       string `json:"memberKey"`
	ColleagueKey    string `json:"colleagueKey"`
	LoginToken      string `json:"loginToken"`
	AdminLoginToken string `json:"adminLoginToken"`
	// Links and Users are IDs by code and by name.
	Links map[string]string `json:"links"`
	Users map[string]int64  `json:"users"`
}

// fill gives the server a month of links and clicks, in every state that a page can show.
func fill(t *testing.T, app *harness.App) sample {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	s := sample{URL: app.URL, AdminKey: app.AdminKey, Links: map[string]string{}, Users: map[string]int64{}}
	now := app.Clock.Now()
	app.Clock.Set(now.Add(-40 * day))
	s.MemberKey = app.NewKey("member", account.Member)
	s.ColleagueKey = app.NewKey("teammate", account.Member)
	editor := app.NewActor("editor", account.Editor)
	fromSlack, err := app.Accounts.Identify(t.Context(), account.Identity{Provider: account.Slack, Subject: "U0SAMPLE"},
		"other", account.DoorSlack)
	must(err)
	s.Users[fromSlack.User.Name] = fromSlack.User.ID
	_, err = app.Domains.Add(t.Context(), app.Admin, "s.example.org",
		domain.Patch{RootURL: new("https://example.org/")})
	must(err)

	for i := range 24 {
		app.Create(editor, link.Draft{URL: fmt.Sprintf("https://wiki.example.com/pages/%d", i)})
	}
	var links []*link.Link
	for i, draft := range drafts(now) {
		app.Clock.Advance(day / 2)
		l := app.Create([]account.Actor{app.Admin, editor, app.Admin}[i%3], draft)
		links, s.Links[l.Code] = append(links, l), l.ID()
	}
	launch := links[len(links)-1]
	edit := link.Draft{Title: "Spring launch", Tags: []string{"launch", "social"}}
	_, err = app.Links.Update(t.Context(), editor, launch.Key, link.PatchOf(edit))
	must(err)
	_, err = app.Links.Archive(t.Context(), app.Admin, links[0].Key)
	must(err)

	visit(app, now, links[len(links)-6:])
	app.Clock.Set(now)
	if got := app.Do(http.MethodPost, "/invite", "").Status; got != http.StatusSeeOther {
		t.Fatalf("using up a link: status %d", got)
	}
	app.FlushClicks()
	s.LoginToken, err = app.Accounts.NewLoginToken(t.Context(), fromSlack)
	must(err)
	s.AdminLoginToken, err = app.Accounts.NewLoginToken(t.Context(), app.Admin)
	must(err)
	return s
}

func drafts(now time.Time) []link.Draft {
	return []link.Draft{
		{Alias: "old-pricing", URL: "https://example.com/pricing/2025"},
		{Alias: strings.Repeat("long-", 12) + "🎉", URL: "https://example.com/" + strings.Repeat("x", 5000),
			Title: strings.Repeat("W", 400),
			Tags:  []string{strings.Repeat("W", 64), "<b>", "a, b", "d"}},
		{Alias: "invite", URL: "https://chat.example.net/join/7f3a91", MaxClicks: new(1)},
		{Alias: "keynote", URL: "https://video.example.org/live/keynote", Title: "Keynote stream",
			ActiveFrom: new(now.Add(9 * day)), Tags: []string{"events"}},
		{Alias: "board-deck", URL: "https://slides.example.com/d/q3-review", Password: "open sesame",
			ExpiresAt: new(now.Add(20 * day))},
		{URL: "https://news.example.net/2026/11/how-we-count-every-click"},
		{Alias: "jobs", URL: "https://careers.example.com/openings?team=engineering", Title: "Open roles",
			Tags: []string{"hiring"}},
		{Alias: "docs", Domain: "s.example.org", URL: "https://docs.example.org/getting-started"},
		{URL: "https://forms.example.com/customer-survey?utm_source=newsletter", Title: "Customer survey",
			Tags: []string{"email"}},
		{Alias: "app", URL: "https://mobile.example.com/download", Title: "Get the app", Tags: []string{"print"},
			Rules: []link.Rule{
				{System: "iOS", URL: "https://ios.example.com/app"},
				{System: "Android", URL: "https://android.example.com/app"},
			}},
		{Alias: "launch", URL: "https://blog.example.com/spring-launch?utm_source=social&utm_medium=post",
			Title: "Launch"},
	}
}

// visit makes traffic that grows over 30 days and dips at weekends. The last link gets the most.
func visit(app *harness.App, now time.Time, links []*link.Link) {
	random := rand.New(rand.NewPCG(1, 2))
	// skewed favours the first of n.
	skewed := func(n int) int { return min(random.IntN(n), random.IntN(n)) }
	pick := func(values ...string) string { return values[skewed(len(values))] }
	for ago := 29; ago >= 0; ago-- {
		visits := 130 - 3*ago + random.IntN(24)
		if ago%7 == 4 || ago%7 == 5 {
			visits = visits * 2 / 3
		}
		app.Clock.Set(now.Add(-time.Duration(ago)*day - time.Minute))
		for range visits {
			l := links[len(links)-1-skewed(len(links))]
			app.Visit(l.Code, "Host", l.Domain,
				"Referer", pick("https://social.example.com/", "", "https://mail.example.org/",
					"https://news.example.net/", "https://search.example.com/"),
				"X-Country", pick("US", "DE", "GB", "FR", "JP", "BR", "IN", "CA"),
				"User-Agent", pick(
					"Mozilla/5.0 (iPhone; CPU iPhone OS 18_0 like Mac OS X) AppleWebKit/605.1.15 "+
						"(KHTML, like Gecko) Version/18.0 Mobile/15E148 Safari/604.1",
					"Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Safari/537.36",
					"Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Mobile Safari/537.36",
					harness.Browser, "curl/8.0"))
		}
	}
}
