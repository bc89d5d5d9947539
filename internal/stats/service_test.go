package stats_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"linkfold/internal/account"
	"linkfold/internal/budget"
	"linkfold/internal/click"
	"linkfold/internal/fault"
	"linkfold/internal/link"
	"linkfold/internal/stats"
	"linkfold/test/expect"
	"linkfold/test/harness"
)

func statsOf(t *testing.T, app *harness.App, l *link.Link, q stats.Query) stats.Report {
	t.Helper()
	report, err := app.Stats.OfLinks(t.Context(), app.Admin, []*link.Link{l}, q)
	if err != nil {
		t.Fatal(err)
	}
	return report[0]
}

func overall(t *testing.T, app *harness.App, actor account.Actor, tag string, q stats.Query) stats.Report {
	t.Helper()
	report, err := app.Stats.OfScope(t.Context(), actor, stats.Filter{Tag: tag}, q)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func record(app *harness.App, l *link.Link, clicks int) {
	for range clicks {
		app.Counter.Record(click.Visit{Link: l.Key, At: app.Clock.Now()})
	}
}

func TestVisitsAreBrokenDown(t *testing.T) {
	t.Parallel()
	app := harness.Start(t, "--country-header=CF-IPCountry")
	app.Clock.Set(time.Date(2024, 3, 21, 1, 55, 0, 0, time.UTC))
	l := app.Create(app.Admin, link.Draft{
		URL: "https://example.com/", Rules: []link.Rule{{URL: "https://example.de/", Country: "DE"}},
	})
	app.Visit(l.Code, "CF-IPCountry", "DE", "Referer", "https://www.example.org/"+strings.Repeat("a", 5000))
	app.Visit(l.Code, "CF-IPCountry", "DE", "Referer", "https://example.org/\xff")
	app.Visit(l.Code)
	app.Visit(l.Code, "User-Agent", "curl/8.5.0")
	app.Visit(l.Code, "Sec-Purpose", "prefetch")
	app.Do(http.MethodHead, "/"+l.Code, "")
	app.FlushClicks()

	report := statsOf(t, app, l, stats.Query{TimeZone: "America/New_York"})
	got := fmt.Sprint(report.Clicks, report.Series[29], report.Referrers, report.Browsers, report.Systems, report.Devices,
		report.Countries, report.Destinations)
	const want = "3 {2024-03-20 00:00:00 -0400 EDT 3} [{example.org 2} {direct 1}] [{Firefox 3}] [{Linux 3}] " +
		"[{Desktop 3}] [{DE 2} {unknown 1}] [{https://example.de/ 2} {https://example.com/ 1}]"
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if l, err := app.Links.Get(t.Context(), app.Admin, l.Key); err != nil || l.Clicks != 3 || l.BotClicks != 3 {
		t.Errorf("got %+v, %v; want 3 clicks by people and 3 by bots", l, err)
	}
}

// The clicks arrive out of order, and the expected figures are counted from them directly.
func TestStatisticsMatchTheClicksInAnyZone(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	member := app.NewActor("member", account.Member)
	links := []*link.Link{
		app.Create(member, link.Draft{URL: "https://example.com/1", Tags: []string{"Sale"}}),
		app.Create(member, link.Draft{URL: "https://example.com/2"}),
		app.Create(app.Admin, link.Draft{URL: "https://example.com/3", Tags: []string{"sale"}}),
	}
	random := rand.New(rand.NewPCG(1, 1))
	moment := func() time.Time {
		return time.Date(2024, 3, 1, 0, 0, random.IntN(45*86400), 0, time.UTC) // both hemispheres change their clocks
	}
	var visits []click.Visit
	for range 4 {
		for range 150 {
			v := click.Visit{
				Link: links[random.IntN(3)].Key, At: moment(), Referer: fmt.Sprintf("site%d.example", random.IntN(5)),
			}
			app.Counter.Record(v)
			visits = append(visits, v)
		}
		app.FlushClicks()
	}
	if _, err := app.Links.Archive(t.Context(), member, links[0].Key); err != nil {
		t.Fatal(err)
	}

	labels := map[stats.Interval]func(time.Time) string{
		stats.Hour:  func(t time.Time) string { return t.Format("2006-01-02 15 -0700") },
		stats.Day:   func(t time.Time) string { return t.Format(time.DateOnly) },
		stats.Week:  func(t time.Time) string { return fmt.Sprint(t.ISOWeek()) },
		stats.Month: func(t time.Time) string { return t.Format("2006-01") },
	}
	check := func(q stats.Query, report stats.Report, of ...*link.Link) {
		t.Helper()
		if q.From.Sub(report.From) >= 15*time.Minute || report.From.After(q.From) || report.To.Sub(q.To) >= 15*time.Minute ||
			report.To.Before(q.To) {
			t.Fatalf("%+v covers %v to %v", q, report.From, report.To)
		}
		want, got := map[string]int64{"all": 0}, map[string]int64{"all": report.Clicks}
		for _, v := range visits {
			if !v.At.Before(report.From) && v.At.Before(report.To) &&
				slices.ContainsFunc(of, func(l *link.Link) bool { return l.Key == v.Link }) {
				want["all"]++
				want[v.Referer]++
				want[labels[q.Interval](v.At.In(report.From.Location()))]++
			}
		}
		for _, point := range report.Series {
			if point.Clicks > 0 {
				got[labels[q.Interval](point.Start)] = point.Clicks
			}
		}
		for _, line := range report.Referrers {
			got[line.Name] = line.Clicks
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Fatalf("%+v:\n%s", q, diff)
		}
	}
	for z, zone := range []string{
		"UTC", "America/New_York", "Asia/Kathmandu", "Australia/Lord_Howe", "Pacific/Chatham", "America/Santiago",
	} {
		for i, interval := range []stats.Interval{stats.Hour, stats.Day, stats.Week, stats.Month} {
			from, hours := moment().AddDate(0, 0, -5), []int{5, 30, 200, 1200}[(z+i)%4]
			q := stats.Query{From: from, To: from.Add(time.Duration(hours) * time.Hour), Interval: interval, TimeZone: zone}
			check(q, statsOf(t, app, links[0], q), links[0])
			check(q, overall(t, app, app.Admin, "", q), links...)
			check(q, overall(t, app, member, "", q), links[0], links[1])
			check(q, overall(t, app, app.Admin, "SALE", q), links[0], links[2])
			check(q, overall(t, app, member, "sale", q), links[0])
		}
	}
}

func TestStatisticsAreClosedToOthers(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	member, other := app.NewActor("member", account.Member), app.NewActor("other", account.Member)
	links := []*link.Link{app.Create(member, link.Draft{URL: "https://example.com/", Tags: []string{"sale"}})}
	record(app, links[0], 1)
	app.FlushClicks()

	publishable := member
	publishable.Key = &account.Key{Publishable: true}
	for code, actor := range map[fault.Code]account.Actor{
		fault.NotFound: other, fault.Forbidden: publishable, fault.Unauthenticated: {},
	} {
		_, statsErr := app.Stats.OfLinks(t.Context(), actor, links, stats.Query{})
		_, watchErr := app.Stats.Watch(t.Context(), actor, links)
		if !fault.Is(statsErr, code) || !fault.Is(watchErr, code) {
			t.Errorf("got %v and %v, want %s", statsErr, watchErr, code)
		}
		for _, tag := range []string{"", "sale"} {
			filter := stats.Filter{OwnerID: member.User.ID, Tag: tag}
			if report, _ := app.Stats.OfScope(t.Context(), actor, filter, stats.Query{}); report.Clicks != 0 {
				t.Errorf("%+v sees the member's clicks", actor)
			}
		}
	}
	for _, actor := range []account.Actor{member, app.NewActor("editor", account.Editor)} {
		if report := overall(t, app, actor, "", stats.Query{}); report.Clicks != 1 {
			t.Errorf("the %s sees %d clicks, want 1", actor.User.Name, report.Clicks)
		}
	}
}

func TestWatchFollowsOtherNodes(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	peer := app.Peer()
	l := app.Import(app.Admin, link.Record{Draft: link.Draft{URL: "https://example.com/"}, Clicks: 10})
	still := app.Create(app.Admin, link.Draft{URL: "https://example.com/still"})

	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	moved, err := app.Stats.Watch(ctx, app.Admin, []*link.Link{l, still})
	if err != nil {
		t.Fatal(err)
	}
	for clicks := int64(11); clicks <= 12; clicks++ {
		peer.Visit(l.Code)
		if got, want := <-moved, (click.Total{Link: l.Key, Clicks: clicks}); got != want {
			t.Fatalf("got %+v, want %+v", got, want)
		}
	}
	cancel()
	if got, open := <-moved; open {
		t.Errorf("got %+v after the end", got)
	}
}

func TestBreakdownsAreChargedAsTheyGrow(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	links := []*link.Link{app.Create(app.Admin, link.Draft{URL: "https://example.com/", Tags: []string{"sale"}})}
	// The 2,000 names take some 200 KiB while they are gathered, though only 250 are reported.
	for i := range 2000 {
		at := app.Clock.Now().AddDate(0, 0, -i%20)
		app.Counter.Record(click.Visit{Link: links[0].Key, At: at, Referer: fmt.Sprintf("site%d.example", i)})
	}
	app.FlushClicks()

	begin := func(size int64) context.Context {
		ctx, work, err := budget.NewMemory(size).Begin(t.Context(), app.Admin.Caller(), 1)
		expect.NoError(t, err)
		t.Cleanup(work.End)
		return ctx
	}
	const small, large = 256 << 10, 16 << 20
	_, linksErr := app.Stats.OfLinks(begin(small), app.Admin, links, stats.Query{})
	_, tagErr := app.Stats.OfScope(begin(small), app.Admin, stats.Filter{Tag: "sale"}, stats.Query{})
	if !errors.Is(linksErr, budget.ErrTooLarge) || !errors.Is(tagErr, budget.ErrTooLarge) {
		t.Errorf("a small budget gave %v and %v", linksErr, tagErr)
	}
	series := expect.Value(app.Stats.OfLinks(begin(small), app.Admin, links, stats.Query{SeriesOnly: true}))
	expect.Equal(t, "clicks without breakdowns", series[0].Clicks, 2000)

	ctx := begin(large)
	reports := expect.Value(app.Stats.OfLinks(ctx, app.Admin, links, stats.Query{}))
	expect.Equal(t, "referrers", len(reports[0].Referrers), stats.MaxNames)
	expect.Equal(t, "bytes that stay charged", budget.Charged(ctx), 1)
}
