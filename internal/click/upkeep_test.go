package click_test

import (
	"context"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"linkfold/internal/click"
	"linkfold/internal/link"
	"linkfold/internal/stats"
	"linkfold/internal/useragent"
	"linkfold/test/expect"
	"linkfold/test/harness"
)

// traffic draws visits from some referrers, 50 countries and some people. A few of each are common, and most are rare.
type traffic struct {
	*rand.Rand
	referrers []string
	people    int
}

func newTraffic(referrers, people int) traffic {
	tr := traffic{Rand: rand.New(rand.NewPCG(5, 6)), people: people}
	for range referrers {
		name := make([]byte, 6+tr.IntN(10))
		for i := range name {
			name[i] = byte('a' + tr.IntN(26))
		}
		tr.referrers = append(tr.referrers, fmt.Sprintf("https://%s.%s/", name, []string{"com", "org", "de"}[tr.IntN(3)]))
	}
	return tr
}

// skewed returns a number from 1 to n.
func (tr traffic) skewed(n int) int { return int(math.Pow(float64(n+1), tr.Float64())) }

func (tr traffic) visit(l *link.Link, at time.Time) click.Visit {
	country := tr.skewed(50)
	return click.Visit{
		Link: l.Key, At: at, Bot: tr.IntN(10) == 0, Scan: tr.IntN(5) == 0, Address: addressOf(tr.IntN(tr.people)),
		Agent: useragent.Agent{
			Browser: useragent.Browser(tr.skewed(12)), System: useragent.System(tr.skewed(6)),
			Device: useragent.Device(tr.skewed(3)),
		},
		Referer: tr.referrers[tr.skewed(len(tr.referrers))-1],
		Country: useragent.Country{byte('A' + country/10), byte('A' + country%10)},
	}
}

// record spreads visits evenly over the days before the app's present, and stores them.
func (tr traffic) record(app *harness.App, l *link.Link, days, visits int) {
	length := time.Duration(days) * 24 * time.Hour
	start := app.Clock.Now().Add(-length)
	for i := range visits {
		app.Counter.Record(tr.visit(l, start.Add(length/time.Duration(visits)*time.Duration(i))))
	}
	app.FlushClicks()
}

func upkeepOf(t *testing.T, app *harness.App, retention string) click.Upkeep {
	t.Helper()
	upkeep := click.Upkeep{Store: app.Store, Now: app.Clock.Now}
	expect.NoError(t, upkeep.Retention.UnmarshalText([]byte(retention)))
	return upkeep
}

// deleteWholly returns once the link's statistics are erased.
func deleteWholly(t *testing.T, app *harness.App, l *link.Link) {
	t.Helper()
	expect.NoError(t, app.Links.Delete(t.Context(), app.Admin, l.Key))
	expect.Eventually(t, "the erasing to end", func() bool { return countRows(t, app, "tasks") == 0 })
	expect.Equal(t, "sums left", countRows(t, app, "click_sums WHERE code = '"+l.Code+"'"), 0)
}

// startWithHistory has five days of visits on a link that is busy enough to be packed, and on one that is not.
func startWithHistory(t *testing.T) (app *harness.App, busy, quiet *link.Link) {
	t.Helper()
	app = startAtNoon(t)
	busy, quiet = createAlias(app, "busy"), createAlias(app, "quiet")
	tr := newTraffic(40, 300)
	tr.record(app, busy, 5, 1500)
	tr.record(app, quiet, 5, 100)
	return app, busy, quiet
}

func TestPackingChangesNoFigureEvenWithLateClicksAndADelete(t *testing.T) {
	t.Parallel()
	app, busy, _ := startWithHistory(t)
	before := []dated{datedOf(t, app, "busy"), datedOf(t, app, "")}
	expect.AtOnce(2, func(int) { expect.NoError(t, upkeepOf(t, app, "off").Run(t.Context())) })
	expect.Equal(t, "figures", []dated{datedOf(t, app, "busy"), datedOf(t, app, "")}, before)
	yesterday := click.StartOfDay(click.QuarterOf(noon())) - click.QuartersInDay
	loose := fmt.Sprintf("click_sums WHERE span = 1 AND code <> 'quiet' AND quarter < %d", yesterday)
	expect.Equal(t, "packs", countRows(t, app, "click_sums WHERE span = 24"), 2*14)

	late := noon().AddDate(0, 0, -3)
	app.Counter.Record(click.Visit{Link: busy.Key, At: late, Referer: "late.example"})
	app.FlushClicks()
	expect.Equal(t, "the late click", datedOf(t, app, "busy").Quarters[click.QuarterOf(late)]["0 late.example"], 1)
	expect.Equal(t, "quarter hours outside packs", countRows(t, app, loose), 0)

	deleteWholly(t, app, busy)
	expect.Equal(t, "all links", datedOf(t, app, ""), datedOf(t, app, "quiet"))
}

// interruptedStore fails one transaction in three, after it has committed.
type interruptedStore struct {
	click.UpkeepStore
	transactions int
}

func (s *interruptedStore) UpdateClicks(ctx context.Context, u update) error {
	err := s.UpkeepStore.UpdateClicks(ctx, u)
	s.transactions++
	if err == nil && s.transactions%3 == 0 {
		return errPlanted
	}
	return err
}

func (d dated) since(first int64) dated {
	maps.DeleteFunc(d.Quarters, func(quarter int64, _ map[string]int64) bool { return quarter < first })
	maps.DeleteFunc(d.Days, func(quarter int64, _ map[string]int64) bool { return quarter < first })
	maps.DeleteFunc(d.Visitors, func(quarter, _ int64) bool { return quarter < first })
	return d
}

func TestRetentionDropsOldDaysAndKeepsTotals(t *testing.T) {
	t.Parallel()
	app, busy, quiet := startWithHistory(t)
	stale := createAlias(app, "stale")
	app.Counter.Record(click.Visit{Link: stale.Key, At: noon().AddDate(0, 0, -4), Address: addressOf(1)})
	app.FlushClicks()
	keys := []link.Key{{}, busy.Key, quiet.Key, stale.Key}
	totals := expect.Value(app.Store.ClickTotals(t.Context(), keys))
	keptFrom := time.Date(2031, time.March, 28, 0, 0, 0, 0, time.UTC)
	want := map[string]dated{}
	for _, key := range keys {
		want[key.Code] = datedOf(t, app, key.Code).since(click.QuarterOf(keptFrom))
	}

	upkeep := upkeepOf(t, app, "3d")
	upkeep.Store = &interruptedStore{UpkeepStore: app.Store}
	expect.Eventually(t, "a pass to end", func() bool { return upkeep.Run(t.Context()) == nil })
	for code, kept := range want {
		expect.Equal(t, "what is kept of "+code, datedOf(t, app, code), kept)
	}
	expect.Equal(t, "totals", expect.Value(app.Store.ClickTotals(t.Context(), keys)), totals)
	expect.NoError(t, upkeepOf(t, app, "off").Run(t.Context()))
	expect.Equal(t, "kept from", expect.Value(app.Store.Coverage(t.Context())).KeptFrom, keptFrom)

	deleteWholly(t, app, busy)
	deleteWholly(t, app, stale)
	expect.Equal(t, "all links", datedOf(t, app, ""), datedOf(t, app, "quiet"))
	all := expect.Value(app.Store.ClickTotals(t.Context(), keys))[link.Key{}]
	all.Link = quiet.Key
	expect.Equal(t, "totals of all links", all, totals[quiet.Key])
}

func TestTheFlagSchedulesTheJobAndReportsStayTheSame(t *testing.T) {
	t.Parallel()
	app, busy, _ := startWithHistory(t)
	reports := func() (all []stats.Report) {
		for i, zone := range []string{"UTC", "Asia/Kathmandu", "America/St_Johns"} {
			from := noon().AddDate(0, 0, -3).Add(time.Duration(i) * 7 * 15 * time.Minute)
			q := stats.Query{From: from, To: from.Add(time.Duration(1+i*17) * time.Hour), Interval: stats.Hour, TimeZone: zone}
			all = append(all, statsOf(t, app, busy, q), overall(t, app, q))
		}
		return all
	}
	before := reports()
	app = app.Restart("--stats-retention=3 days")
	expect.Eventually(t, "the job", func() bool {
		return countRows(t, app, "settings WHERE name = 'stats_packed_before'") > 0
	})
	expect.Equal(t, "the busy link's packs", countRows(t, app, "click_sums WHERE code = 'busy' AND span = 24"), 8)
	expect.Equal(t, "reports", reports(), before)
}

func TestADamagedPackCostsOnlyItsOwnHours(t *testing.T) {
	t.Parallel()
	app, busy, _ := startWithHistory(t)
	expect.NoError(t, upkeepOf(t, app, "off").Run(t.Context()))
	app.Logs.Expect("a stored tally is damaged")
	at := noon().AddDate(0, 0, -3)
	want := datedOf(t, app, "busy").Quarters
	maps.DeleteFunc(want, func(quarter int64, _ map[string]int64) bool {
		return quarter/click.PackedSpan == click.QuarterOf(at)/click.PackedSpan
	})
	want[click.QuarterOf(at)] = map[string]int64{"clicks": 1}
	app.Site.Exec(t, fmt.Sprintf(
		"UPDATE click_sums SET tally = 'not a pack' WHERE code = 'busy' AND span = 24 AND quarter = %d", click.QuarterOf(at)))
	app.Counter.Record(click.Visit{Link: busy.Key, At: at})
	app.FlushClicks()
	app.Clock.Advance(24 * time.Hour)
	expect.NoError(t, upkeepOf(t, app, "off").Run(t.Context()))
	expect.Equal(t, "quarter hours", datedOf(t, app, "busy").Quarters, want)
	deleteWholly(t, app, busy)
}

// BenchmarkStorage reports what a busy link stores in a year, with its quarter hours packed and not. It has 100,000
// visits a day from 500 referrers. Run it with -benchtime 1x.
func BenchmarkStorage(b *testing.B) {
	const days = 6
	app := harness.StartAt(b, harness.NewSite(b), noon().Add(12*time.Hour))
	l, tr := createAlias(app, "busy"), newTraffic(500, 200_000)
	for range days {
		app.Clock.Advance(24 * time.Hour)
		tr.record(app, l, 1, 100_000)
	}
	db := app.Site.DB(b)
	report := func(state string) {
		measures := map[string]string{"tally": "SELECT SUM(LENGTH(tally)) FROM click_sums WHERE code = 'busy'"}
		if app.Site.Database == "" {
			app.Site.Exec(b, "DELETE FROM click_sums WHERE code = ''")
			measures["page"] = "SELECT SUM(pgsize) FROM dbstat WHERE name = 'click_sums'"
		}
		for _, name := range slices.Sorted(maps.Keys(measures)) {
			var bytes float64
			expect.NoError(b, db.QueryRowContext(b.Context(), measures[name]).Scan(&bytes))
			b.ReportMetric(bytes/1e6*365/days, state+"-"+name+"-MB/year")
		}
	}
	app.Counter.Record(click.Visit{Link: l.Key, At: app.Clock.Now().Add(48 * time.Hour)})
	app.FlushClicks()
	app.Clock.Advance(48 * time.Hour)
	b.ResetTimer()
	report("loose")
	expect.NoError(b, click.Upkeep{Store: app.Store, Now: app.Clock.Now}.Run(b.Context()))
	report("packed")
}
