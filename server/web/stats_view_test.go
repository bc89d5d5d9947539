package web_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"linkfold/internal/account"
	"linkfold/internal/click"
	"linkfold/internal/domain"
	"linkfold/internal/link"
	"linkfold/test/expect"
	"linkfold/test/harness"
)

// twoWeeks has the member's link "early" lead in one week and the admin's link "late" in the next. It leaves the
// clock at 10:05 on Wednesday 20 March 2030, and returns the member's key.
func twoWeeks(t *testing.T, app *harness.App) string {
	t.Helper()
	app.Clock.Set(time.Date(2030, 2, 1, 0, 0, 0, 0, time.UTC))
	key := app.NewKey("member", account.Member)
	expect.NoError(t, expect.ErrorOf(app.Domains.Add(t.Context(), app.Admin, "s.example.org", domain.Patch{})))
	app.Create(app.Actor(key), link.Draft{
		URL: "https://example.com/early", Alias: "early", Title: "=1+1 <b>", Tags: []string{"Spring sale"},
	})
	app.Create(app.Admin, link.Draft{URL: "https://example.com/late", Alias: "late", Domain: "s.example.org"})
	visit := func(day, times int, path string, headers ...string) {
		app.Clock.Set(time.Date(2030, 3, day, 10, 5, 0, 0, time.UTC))
		for range times {
			app.Visit(path, headers...)
		}
		app.FlushClicks()
	}
	visit(7, 50, "early") // This lies a few hours before the range before.
	visit(12, 8, "early")
	visit(12, 1, "late?qr", "Host", "s.example.org")
	visit(19, 2, "early")
	visit(19, 3, "early", "User-Agent", "curl/8.0")
	visit(20, 4, "late?qr", "Host", "s.example.org")
	return key
}

// topLinks returns the rows of the top links.
func (p page) topLinks() []string {
	var rows []string
	for _, list := range p.find("class", "items top-links") {
		for row := range list.ChildNodes() {
			if row.Data == "li" {
				rows = append(rows, textOf(row))
			}
		}
	}
	return rows
}

// download follows an entry of the page's menu of CSV files, and returns the file without its byte-order mark.
func (p page) download(label string) string {
	p.t.Helper()
	for _, item := range p.find("class", "menu-item") {
		if address, isLink := attribute(item, "href"); isLink && textOf(item) == label {
			file := p.get(address).want(http.StatusOK)
			expect.Equal(p.t, "the type of "+address, file.Header.Get("Content-Type"), "text/csv; charset=utf-8")
			return strings.TrimPrefix(file.Body, "\ufeff")
		}
	}
	p.t.Fatalf("the page offers no file %q", label)
	return ""
}

func TestAWeekUnderWayBesideTheTimeBefore(t *testing.T) {
	t.Parallel()
	app := harness.Start(t, "--base-url=http://go.example.com")
	twoWeeks(t, app)
	b := signedIn(t, app, app.AdminKey)

	week := b.get("/-/statistics").click("href", "/-/statistics?period=7d").
		want(http.StatusOK, "“Before” is 7 Mar, 13:45 – 14 Mar, 00:00, which is just as long.")
	expect.Equal(t, "the figures", week.figures(), "Clicks | 6 | −33% 9 before | Visitors | 2 | +100% 1 before | "+
		"QR scans | 4 | +300% 1 before | Bots | 3 | 0 before")
	expect.Equal(t, "the top links", week.topLinks(), []string{
		"1 s.example.org/late example.com/late 4 clicks +300% 1 before",
		"2 go.example.com/early =1+1 <b> example.com/early 2 clicks −75% 8 before",
	})
	week.click("class", "name clip").want(http.StatusOK, "Clicks4+300% 1 before", "All clicks5")

	var api struct {
		Stats struct{ Summary, Top, Series, Browsers string }
	}
	app.MustGraphQL(app.AdminKey, `{ stats(from: "2030-03-14T00:00:00Z") {
		summary: csv(table: SUMMARY) top: csv(table: TOP_LINKS) series: csv(table: SERIES) browsers: csv(table: BROWSERS)
	} }`, nil, &api)
	for label, want := range map[string]string{
		"Summary": api.Stats.Summary, "Top links": api.Stats.Top,
		"Clicks by day": api.Stats.Series, "Browsers": api.Stats.Browsers,
	} {
		expect.Equal(t, label, "\ufeff"+week.download(label), want)
	}

	lastWeek := week.click("href", "/-/statistics?from=2030-03-11&to=2030-03-17").
		want(http.StatusOK, "Clicks9−82% 50 before", "“Before” is 4 Mar – 10 Mar,")
	lastWeek.click("href", "/-/statistics?from=2030-02-01&to=2030-02-28").want(http.StatusOK, "No clicks in this period")
}

func TestReportsOnATagAnOwnerAndADomain(t *testing.T) {
	t.Parallel()
	app := harness.Start(t, "--base-url=http://go.example.com")
	key := twoWeeks(t, app)
	admin, member := signedIn(t, app, app.AdminKey), signedIn(t, app, key)
	const early = "short_url,title,url,clicks,previous_clicks\n" +
		"http://go.example.com/early,'=1+1 <b>,https://example.com/early,2,8\n"
	const late = "short_url,title,url,clicks,previous_clicks\nhttp://s.example.org/late,,https://example.com/late,4,1\n"
	ofMember := fmt.Sprint("owner=", app.Actor(key).User.ID)
	for scope, want := range map[string]string{"tag=spring+SALE": early, ofMember: early, "domain=S.example.org": late} {
		address := "/-/statistics?period=7d&" + scope
		shown := admin.get(address).want(http.StatusOK)
		expect.Equal(t, scope, shown.download("Top links"), want)
		expect.Equal(t, "a poll of "+scope, shown.livePart(address, "statistics").topLinks(), shown.topLinks())
		name, _, _ := strings.Cut(scope, "=")
		if fieldsOf(shown.first("class", "toolbar scope")).Get(name) == "" {
			t.Errorf("the filters do not show %s", scope)
		}
	}
	expect.Equal(t, "a member's", member.get("/-/statistics?period=7d").download("Top links"), early)
	expect.Equal(t, "the file's name",
		admin.get("/-/statistics/csv/series?period=7d&tag=%22Spring%0D%0Asale%C3%A9").Header.Get("Content-Disposition"),
		`attachment; filename="spring-sale-series-2030-03-14-to-2030-03-20.csv"`)

	member.get(fmt.Sprint("/-/statistics?owner=", app.Admin.User.ID)).want(http.StatusForbidden, "editors and admins")
	lateID := link.Key{DomainID: domain.IDOf("s.example.org"), Code: "late"}.ID()
	member.get("/-/links/"+lateID+"/csv/series").want(http.StatusNotFound, "no such link")
	admin.get("/-/statistics?owner=ops").want(http.StatusUnprocessableEntity, "not the ID of a user")
	admin.get("/-/statistics?domain=none.example").want(http.StatusUnprocessableEntity, "not a short domain")
	admin.get("/-/statistics/csv/passwords").want(http.StatusNotFound)
	admin.get("/-/statistics/csv/series?from=soon").want(http.StatusUnprocessableEntity, "Choose a first day")
	fallback := admin.get("/-/statistics?from=soon").want(http.StatusUnprocessableEntity, "Choose a first day")
	expect.Equal(t, "the rows for a period at fault", strings.Count(fallback.download("Clicks by day"), "\n"), 31)
}

func TestVisitorsFromBeforeTheyWereCounted(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	twoWeeks(t, app)
	upgraded := click.QuarterOf(time.Date(2030, 3, 19, 9, 30, 0, 0, time.UTC))
	expect.NoError(t, app.Store.SetSetting(t.Context(), "stats_details_from", fmt.Sprint(upgraded)))
	b := signedIn(t, app, app.AdminKey)

	const uncounted = "Visitors, QR scans and bots were not counted by date before 19 Mar, 09:30."
	b.get("/-/statistics?period=7d").want(http.StatusOK, uncounted, "Clicks6−33% 9 before", "Visitors2since 19 Mar, 09:30")
	b.get("/-/statistics?from=2030-03-20").want(http.StatusOK, "QR scans40 before").wantNo("not counted")
	b.get("/-/statistics?period=24h").want(http.StatusOK, uncounted, "QR scans4not known before")
	expect.Equal(t, "an earlier week", b.get("/-/statistics?from=2030-03-11&to=2030-03-17").figures(),
		"Clicks | 9 | −82% 50 before | Visitors | Not known | QR scans | Not known | Bots | Not known")
}

func TestWhatIsNotKnownIsNotZero(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	twoWeeks(t, app)
	upkeep := click.Upkeep{Store: app.Store, Now: app.Clock.Now}
	expect.NoError(t, upkeep.Retention.UnmarshalText([]byte("10d")))
	expect.NoError(t, upkeep.Run(t.Context()))
	b := signedIn(t, app, app.AdminKey)

	const dropped = "Statistics from before 10 Mar are no longer kept."
	week := b.get("/-/statistics?period=7d").want(http.StatusOK, dropped, "Clicks6not known before")
	week.wantNo("data-direction")
	month := b.get("/-/statistics").want(http.StatusOK, dropped, "Not known", "Clicks15since 10 Mar", "Average day1.4")
	points, _, _ := strings.Cut(month.series(), ";")
	expect.Equal(t, "the chart", points, "11 points")
	if file := month.download("Clicks by day"); !strings.Contains(file, "2030-03-09 00:00,\n2030-03-10 00:00,0\n") {
		t.Errorf("the file does not leave the dropped days empty: %s", file)
	}
	b.get("/-/statistics?period=12m").wantPoints("March 2030, known in part")
	b.setZone("America/New_York")
	points, _, _ = strings.Cut(b.get("/-/statistics").series(), ";")
	expect.Equal(t, "without the last hours of 9 March", points, "11 points")
	b.setZone("UTC")
	gone := b.get("/-/statistics?from=2030-03-01&to=2030-03-08").want(http.StatusOK, dropped)
	expect.Equal(t, "the figures", gone.figures(),
		"Clicks | Not known | Visitors | Not known | QR scans | Not known | Bots | Not known")
	gone.wantNo("No clicks")
}
