package click_test

import (
	"fmt"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"linkfold/internal/click"
	"linkfold/internal/fault"
	"linkfold/internal/job"
	"linkfold/internal/link"
	"linkfold/internal/stats"
	"linkfold/test/harness"
	"linkfold/test/tasktest"
)

func countRows(t *testing.T, app *harness.App, from string) int {
	t.Helper()
	var count int
	if err := app.Site.DB(t).QueryRowContext(t.Context(), "SELECT COUNT(*) FROM "+from).Scan(&count); err != nil {
		t.Fatal(err)
	}
	return count
}

// busyPair is a link with a click in each of many quarter hours, and one that named some of them.
type busyPair struct {
	app        *harness.App
	busy, kept *link.Link
	now        time.Time
}

func newBusyPair(t *testing.T, quarters int) busyPair {
	t.Helper()
	app := harness.Start(t)
	p := busyPair{app: app, now: time.Now()}
	p.busy = app.Create(app.Admin, link.Draft{URL: "https://example.com/busy", Alias: "busy"})
	p.kept = app.Create(app.Admin, link.Draft{URL: "https://example.com/kept", Alias: "kept"})
	for i := range quarters {
		p.visit(app, p.busy, i)
		if i%7 == 0 {
			p.visit(app, p.kept, i)
		}
	}
	app.Visit(p.busy.Code, "User-Agent", "curl/8.5.0")
	app.FlushClicks()
	return p
}

func (p busyPair) visit(node *harness.App, l *link.Link, quartersAgo int) {
	at := p.now.Add(-time.Duration(quartersAgo) * 15 * time.Minute)
	node.Counter.Record(click.Visit{Link: l.Key, At: at, Referer: l.Code + ".example"})
}

// expectOnlyKept checks that nothing is left of the busy link, in its own rows or in those of all links.
func (p busyPair) expectOnlyKept(t *testing.T, app *harness.App, clicks int64) {
	t.Helper()
	q := stats.Query{From: p.now.AddDate(0, 0, -40), To: p.now.Add(time.Hour), Interval: stats.Hour}
	want := statsOf(t, app, p.kept, q)
	if diff := cmp.Diff(want, overall(t, app, q)); diff != "" || want.Clicks != clicks {
		t.Errorf("the kept link has %d clicks, want %d, and all links differ from it:\n%s", want.Clicks, clicks, diff)
	}
	totals, err := app.Store.ClickTotals(t.Context(), []link.Key{{}})
	if got := totals[link.Key{}]; err != nil || got != (click.Total{Clicks: clicks}) {
		t.Errorf("all links have %+v (%v), want %d clicks and no bots", got, err, clicks)
	}
	for _, rows := range []string{
		"click_sums WHERE code = 'busy'",
		"click_totals WHERE code = 'busy' AND clicks + bot_clicks > 0",
		"click_totals WHERE code = '' AND domain_id = 0 AND LENGTH(marks) > 0",
		"link_history WHERE code = 'busy'",
		"tasks",
	} {
		if count := countRows(t, p.app, rows); count != 0 {
			t.Errorf("%d rows are left in %s", count, rows)
		}
	}
}

func TestALinkWithFewRowsIsErasedInTheDelete(t *testing.T) {
	t.Parallel()
	p := newBusyPair(t, 70)
	tasktest.Hold(t, p.app)
	if err := p.app.Links.Delete(t.Context(), p.app.Admin, p.busy.Key); err != nil {
		t.Fatal(err)
	}
	p.expectOnlyKept(t, p.app, 10)
}

func TestABusyLinkIsGoneAtOnceAndItsRowsFollowOnAnotherNode(t *testing.T) {
	t.Parallel()
	p := newBusyPair(t, 2100)
	app := p.app
	tasktest.Hold(t, app)
	if err := app.Links.Delete(t.Context(), app.Admin, p.busy.Key); err != nil {
		t.Fatal(err)
	}
	if _, err := app.Links.Get(t.Context(), app.Admin, p.busy.Key); !fault.Is(err, fault.NotFound) {
		t.Errorf("reading the deleted link gave %v", err)
	}
	if status := app.Visit(p.busy.Code).Status; status != 410 {
		t.Errorf("a visit got %d", status)
	}
	if left := countRows(t, app, "click_sums WHERE code = 'busy'"); left < 1000 {
		t.Errorf("only %d rows are left, so the delete did not stop after a few pages", left)
	}
	p.visit(app, p.busy, 2000) // as if from another node's spool
	p.visit(app, p.kept, 0)
	app.FlushClicks()

	peer := app.Peer()
	app.Stop()
	tasktest.Release(t, peer)
	tasktest.Await(t, peer)
	p.expectOnlyKept(t, peer, 301)
}

func TestALongHistoryIsErasedInSteps(t *testing.T) {
	t.Parallel()
	p := newBusyPair(t, 7)
	events := make([]link.Event, 2600)
	for i := range events {
		events[i] = link.Event{Key: p.busy.Key, Version: i + 1, At: p.now, Action: link.Edited}
	}
	err := p.app.Store.Transact(t.Context(), func(tx link.Tx) error {
		return tx.Write(t.Context(), link.Write{AddHistory: events})
	})
	if err != nil {
		t.Fatal(err)
	}
	tasktest.Hold(t, p.app)
	if err := p.app.Links.Delete(t.Context(), p.app.Admin, p.busy.Key); err != nil {
		t.Fatal(err)
	}
	if left := countRows(t, p.app, "link_history"); left != 600 {
		t.Errorf("%d events are left after the delete, want 600", left)
	}
	tasktest.Release(t, p.app)
	tasktest.Await(t, p.app)
	p.expectOnlyKept(t, p.app, 1)
}

func TestTwoNodesEraseALinkWhileItsClicksArrive(t *testing.T) {
	t.Parallel()
	p := newBusyPair(t, 2100)
	nodes := []*harness.App{p.app, p.app.Peer()}
	var work sync.WaitGroup
	for _, node := range nodes {
		work.Go(func() {
			for round := range 10 {
				p.visit(node, p.busy, round*200)
				p.visit(node, p.kept, round*200)
				node.FlushClicks()
			}
		})
	}
	if err := p.app.Links.Delete(t.Context(), p.app.Admin, p.busy.Key); err != nil {
		t.Error(err)
	}
	for _, node := range nodes {
		work.Go(func() { job.Advance(t.Context(), node.Links.Step, job.TaskID{Code: "busy", Kind: "erase"}, 100) })
	}
	work.Wait()
	tasktest.Await(t, p.app)
	p.expectOnlyKept(t, p.app, 320)
}

func TestErasingSurvivesCommitsThatFailOnOneShard(t *testing.T) {
	t.Parallel()
	for _, ofAllLinks := range []bool{true, false} {
		t.Run(fmt.Sprint("the shard of all links commits: ", ofAllLinks), func(t *testing.T) {
			t.Parallel()
			p, ctx := newBusyPair(t, 700), t.Context()
			try := func(holds func(link.Key) bool, step func(click.Tx) (bool, error)) (done bool) {
				err := p.app.Store.UpdateClicks(ctx, func(tx click.Tx) (err error) {
					done, err = step(oneShardTx{tx, holds})
					return err
				})
				if err != nil {
					t.Fatal(err)
				}
				return done
			}
			both := func(link.Key) bool { return true }
			one := func(key link.Key) bool { return (key.Code == "") == ofAllLinks }
			start := func(tx click.Tx) (bool, error) { return click.StartErasing(ctx, tx, p.busy.Key) }
			more := func(tx click.Tx) (bool, error) { return click.EraseMore(ctx, tx, p.busy.Key) }

			try(one, start)
			done := try(both, start)
			for !done {
				try(one, more)
				done = try(both, more)
			}
			p.expectOnlyKept(t, p.app, 100)
		})
	}
}

func TestNodesRaceToAddTheSameNewLinks(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	nodes := []*harness.App{app, app.Peer()}
	var keys []link.Key
	for round := range 20 {
		key := link.Key{Code: strconv.Itoa(round)}
		keys = append(keys, key)
		var work sync.WaitGroup
		for _, node := range nodes {
			work.Go(func() {
				node.Counter.Record(click.Visit{Link: key, At: time.Now()})
				node.FlushClicks()
			})
		}
		work.Wait()
	}
	totals, err := app.Store.ClickTotals(t.Context(), append(keys, link.Key{}))
	if err != nil || totals[link.Key{}].Clicks != 40 {
		t.Fatalf("all links have %+v (%v), want 40 clicks", totals[link.Key{}], err)
	}
	for _, key := range keys {
		if totals[key].Clicks != 2 {
			t.Errorf("%s has %d clicks, want 2", key.Code, totals[key].Clicks)
		}
	}
}

func TestDeletingALinkErasesItsStatistics(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	kept := app.Create(app.Admin, link.Draft{URL: "https://example.com/kept"})
	deleted := app.Create(app.Admin, link.Draft{URL: "https://example.com/deleted"})
	visit := func(l *link.Link, quartersAgo int) {
		app.Counter.Record(click.Visit{
			Link: l.Key, At: time.Now().Add(-time.Duration(quartersAgo) * 15 * time.Minute), Referer: l.Code + ".example",
		})
	}
	for i := range 600 { // more than one page of the eraser
		visit(deleted, i)
		if i%50 == 0 {
			visit(kept, i)
		}
	}
	app.FlushClicks()
	if err := app.Links.Delete(t.Context(), app.Admin, deleted.Key); err != nil {
		t.Fatal(err)
	}
	visit(deleted, 0) // as if from another node's spool
	visit(deleted, 200)
	app.FlushClicks()
	tasktest.Await(t, app)

	q := stats.Query{From: time.Now().AddDate(0, 0, -10), To: time.Now().Add(time.Hour), Interval: stats.Hour}
	want := statsOf(t, app, kept, q)
	if diff := cmp.Diff(want, overall(t, app, q)); diff != "" || want.Clicks != 12 {
		t.Errorf("the link that is left has %d clicks, and all links differ from it:\n%s", want.Clicks, diff)
	}
	totals, err := app.Store.ClickTotals(t.Context(), []link.Key{deleted.Key, {}})
	left := statsOf(t, app, deleted, q).Clicks
	if err != nil || left != 0 || totals[deleted.Key].Clicks != 0 || totals[link.Key{}].Clicks != 12 {
		t.Errorf("%d clicks and the totals %v are left (%v)", left, totals, err)
	}
}
