package click_test

import (
	"testing"
	"time"

	"linkfold/internal/click"
	"linkfold/internal/link"
	"linkfold/internal/stats"
	"linkfold/test/expect"
	"linkfold/test/tasktest"
)

func TestAReclaimedLinkCountsOnlyItsOwnVisits(t *testing.T) {
	t.Parallel()
	p := newBusyPair(t, 1400)
	app, ctx := p.app, t.Context()
	tasktest.Hold(t, app)
	expect.NoError(t, app.Links.Delete(ctx, app.Admin, p.busy.Key))
	expect.Equal(t, "unfinished tasks", countRows(t, app, "tasks"), 1)
	earlier := p.busy
	for range 2 {
		l := app.Create(app.Admin, link.Draft{URL: "https://example.com/new", Alias: "busy", ReclaimAlias: true})
		// These come as if from a spool, and share a batch with the new link's.
		late := click.Visit{Link: l.Key, FirstVersion: int32(earlier.FirstVersion), At: p.now}
		app.Counter.Record(late)
		late.Bot = true
		app.Counter.Record(late)
		app.Counter.Record(late)
		expect.Equal(t, "a visit", app.Visit("busy").Status, 302)
		app.Visit("busy", "User-Agent", "curl/8.5.0")
		app.FlushClicks()
		app.Visit("BUSY")
		app.FlushClicks()

		l = expect.Value(app.Links.Get(ctx, app.Admin, l.Key))
		expect.Equal(t, "clicks and bots", [2]int64{l.Clicks, l.BotClicks}, [2]int64{2, 1})
		q := stats.Query{From: p.now.AddDate(0, 0, -40), To: p.now.Add(time.Hour), Interval: stats.Hour}
		expect.Equal(t, "clicks in its statistics", statsOf(t, app, l, q).Clicks, 2)
		expect.Equal(t, "clicks of all links", overall(t, app, q).Clicks, 202)
		expect.NoError(t, app.Links.Delete(ctx, app.Admin, l.Key))
		earlier = l
	}
	p.expectOnlyKept(t, app, 200)
}
