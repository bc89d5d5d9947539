package click_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"linkfold/internal/click"
	"linkfold/internal/link"
	"linkfold/internal/stats"
	"linkfold/test/expect"
	"linkfold/test/harness"
)

func TestNodesThatCountAtOnceLoseNothing(t *testing.T) {
	t.Parallel()
	s := openStore(t)
	var nodes sync.WaitGroup
	for range 3 {
		n := startNode(t, s, t.TempDir(), roomy)
		nodes.Go(func() {
			for range 2 {
				n.visitAll()
				n.flush()
			}
		})
	}
	nodes.Wait()
	expectRounds(t, s, 6)
}

func TestACleanStopLosesNothing(t *testing.T) {
	t.Parallel()
	s, dir := openStore(t), t.TempDir()
	n := startNode(t, s, dir, roomy)
	n.visitAll()
	n.stop()
	if len(spoolFiles(t, dir)) > 0 { // the stop does not wait for ever on a slow machine
		startNode(t, s, dir, roomy).flush()
	}
	expectRounds(t, s, 1)
}

func TestAnOutageAcrossARestartLosesNothing(t *testing.T) {
	t.Parallel()
	s, dir := openStore(t), t.TempDir()
	s.plant(outage)
	n := startNode(t, s, dir, roomy)
	n.visitAll()
	n.awaitFailure()
	n.visitAll()
	n.stop()

	// A process that is killed in the middle of a write leaves part of a frame.
	files := spoolFiles(t, dir)
	last := files[len(files)-1]
	whole, err := os.ReadFile(last)
	if err == nil {
		err = os.WriteFile(last, append(whole, whole[:25]...), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}

	n = startNode(t, s, dir, roomy)
	if status := n.Status(); status.Backlog != 4*links || status.BacklogAge <= 0 || status.SpoolBytes == 0 {
		t.Errorf("after the restart: %+v", status)
	}
	s.mend()
	n.flush()
	expectRounds(t, s, 2)
	if status := n.Status(); status.Backlog != 0 || status.SpoolBytes != 0 || len(spoolFiles(t, dir)) != 0 {
		t.Errorf("after the outage: %+v and %v", status, spoolFiles(t, dir))
	}
}

func TestRetriesCountOnce(t *testing.T) {
	t.Parallel()
	evenCodes := func(key link.Key) bool { return len(key.Code)%2 == 0 } // and the row of all links
	for name, committed := range map[string]func(link.Key) bool{
		"the answer to a commit is lost":     func(link.Key) bool { return true },
		"the shard with the sum commits":     evenCodes,
		"the shard without that sum commits": func(key link.Key) bool { return !evenCodes(key) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, dir := openStore(t), t.TempDir()
			broken := &faultyStore{Store: s.Store}
			broken.plant(func(commit func(update) error, u update) error {
				return errors.Join(commit(func(tx click.Tx) error { return u(oneShardTx{tx, committed}) }), errPlanted)
			})
			n := startNode(t, broken, dir, roomy)
			n.visitAll()
			n.awaitFailure()
			n.stop()

			// Another node changes the same rows before the first is back.
			other := startNode(t, s, t.TempDir(), roomy)
			other.visitAll()
			other.flush()
			startNode(t, s, dir, roomy).flush()
			expectRounds(t, s, 2)
			if announced := s.announced.Load() + broken.announced.Load(); committed(link.Key{}) && announced != 4*links {
				t.Errorf("%d clicks were announced, want %d", announced, 4*links)
			}
		})
	}
}

func TestAFullSpoolAloneLosesNothing(t *testing.T) {
	t.Parallel()
	s, dir := openStore(t), filepath.Join(t.TempDir(), "spool")
	atLimit := startNode(t, s, t.TempDir(), 1)
	unwritable := startNode(t, s, dir, roomy)
	if err := os.Rename(dir, dir+".gone"); err != nil {
		t.Fatal(err)
	}
	for _, n := range []node{atLimit, unwritable} {
		n.visitAll()
		n.flush()
	}
	expectRounds(t, s, 2)
}

func TestAFullSpoolInAnOutageCountsWhatItDrops(t *testing.T) {
	t.Parallel()
	s := openStore(t)
	s.plant(outage)
	n := startNode(t, s, t.TempDir(), 1)
	key := link.Key{Code: strings.Repeat("a", 250)}
	var visits int64
	expect.Eventually(t, "clicks to be dropped", func() bool {
		for range 1000 {
			n.Record(click.Visit{Link: key, At: time.Now()})
			visits++
		}
		return n.Status().Dropped > 0
	})
	s.mend()
	n.flush()
	totals, err := s.ClickTotals(t.Context(), []link.Key{key})
	status := n.Status()
	if err != nil || status.Stored == 0 || totals[key].Clicks != status.Stored || status.Stored+status.Dropped != visits {
		t.Errorf("of %d visits the database has %d, with %+v (%v)", visits, totals[key].Clicks, status, err)
	}
}

func TestTwoProcessesCannotShareASpool(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	startNode(t, openStore(t), dir, roomy)
	_, err := click.OpenCounter(click.CounterOptions{Dir: dir})
	if err == nil || !strings.Contains(err.Error(), "another server") {
		t.Errorf("got %v", err)
	}
}

func TestAKilledServerKeepsWhatItSpooled(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	l := app.Create(app.Admin, link.Draft{URL: "https://example.com/"})
	site := app.Site.Beside(t)
	process := harness.StartBinary(t, site)

	// While this transaction is open, no node can store a click on the link.
	err := app.Store.UpdateClicks(t.Context(), func(tx click.Tx) error {
		if err := tx.PutRows(t.Context(), []click.Row{{Key: l.Key}}); err != nil {
			return err
		}
		process.Visit(l.Code)
		expect.Eventually(t, "the visit to be spooled", func() bool {
			return slices.ContainsFunc(spoolFiles(t, filepath.Join(site.DataDir, "spool")), func(path string) bool {
				info, err := os.Stat(path)
				return err == nil && info.Size() > 0
			})
		})
		process.Kill()
		return errPlanted
	})
	if !errors.Is(err, errPlanted) {
		t.Fatal(err)
	}
	harness.StartOn(t, site).FlushClicks()
	l, err = app.Links.Get(t.Context(), app.Admin, l.Key)
	if err != nil || l.Clicks != 1 {
		t.Errorf("got %+v, %v; want 1 click", l, err)
	}
}

func TestMadeUpReferrersDoNotGrowTheTables(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	l := app.Create(app.Admin, link.Draft{URL: "https://example.com/"})
	now := time.Now()
	for round := range 6 {
		for i := range 1000 {
			v := click.Visit{Link: l.Key, At: now.AddDate(0, 0, -round%2), Referer: fmt.Sprintf("spam%d-%d.example", round, i)}
			if i%100 == 0 {
				v.Referer = "example.org"
			}
			app.Counter.Record(v)
		}
		app.FlushClicks()
	}
	bytes := 0
	err := app.Store.LinkSums(t.Context(), []link.Key{l.Key, {}}, stats.Range{EndDay: 1 << 30, To: 1 << 30},
		func(sum click.Sum) error {
			bytes += len(sum.Counts)
			return nil
		})
	report := statsOf(t, app, l, stats.Query{})
	if err != nil || bytes > 10_000 || report.Clicks != 6000 || report.Referrers[0].Name != "other" ||
		report.Referrers[1] != (stats.NameCount{Name: "example.org", Clicks: 60}) {
		t.Errorf("%d bytes hold %d clicks from %v… (%v)", bytes, report.Clicks, report.Referrers[:2], err)
	}
}

func TestTheOrderByClicksFollows(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	draft := func(name string) link.Draft {
		return link.Draft{URL: "https://example.com/" + name, Alias: name, Tags: []string{"sale"}}
	}
	first, last := app.Create(app.Admin, draft("first")), app.Create(app.Admin, draft("last"))
	imported := app.Import(app.Admin, link.Record{Draft: draft("imported"), Clicks: 4})
	app.Create(app.Admin, draft("never"))
	record(app, first, 7)
	record(app, imported, 2)
	record(app, last, 5)
	app = app.Restart() // a stopping node stores clicks, and leaves the order to the next

	for _, tag := range []string{"", "sale"} {
		expect.Eventually(t, "the order by clicks", func() bool {
			page, err := app.Links.List(t.Context(), app.Admin,
				link.Query{Filter: link.Filter{Tag: tag}, Order: link.MostClicked, First: 9})
			var got []string
			for _, l := range page.Links {
				got = append(got, fmt.Sprint(l.Code, l.Popularity))
			}
			return err == nil && slices.Equal(got, []string{"first7", "imported6", "last5", "never0"})
		})
	}
	if keys, err := app.Store.RankLinks(t.Context(), link.Key{}, 10); len(keys) != 0 || err != nil {
		t.Errorf("%v are still to be ranked (%v)", keys, err)
	}
	if clicks := statsOf(t, app, imported, stats.Query{}).Clicks; clicks != 2 {
		t.Errorf("the imported link's statistics have %d clicks, want only the 2 that were counted", clicks)
	}
}
