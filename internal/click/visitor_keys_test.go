package click_test

import (
	"bytes"
	"context"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"linkfold/internal/click"
	"linkfold/internal/store"
	"linkfold/test/expect"
	"linkfold/test/harness"
)

func TestAPersonCountsOnceADayAcrossNodesRestartsAndLinks(t *testing.T) {
	t.Parallel()
	app := startAtNoon(t)
	peer := app.Peer()
	a, b := createAlias(app, "a"), createAlias(app, "b")
	recordPeople(app, a, 0, 300)
	recordPeople(peer, a, 200, 350)
	app.Clock.Advance(time.Hour)
	app = app.Restart()
	recordPeople(app, a, 340, 360)
	recordPeople(peer, b, 350, 400)
	app.Clock.Advance(24 * time.Hour)
	recordPeople(peer, a, 0, 5)
	recordPeople(app, a, 0, 7)

	tomorrow := app.Clock.Now()
	for code, want := range map[string][2]int64{"a": {360, 7}, "b": {50, 0}, "": {400, 7}} {
		d := datedOf(t, app, code)
		expect.Equal(t, "visitors of "+code, [2]int64{d.visitorsOn(noon()), d.visitorsOn(tomorrow)}, want)
	}
	expect.NoError(t, app.Links.Delete(t.Context(), app.Admin, a.Key))
	expect.Equal(t, "all links without one", datedOf(t, app, ""), datedOf(t, app, "b"))
}

func TestACrowdIsEstimatedAndNeverOutnumbersItsClicks(t *testing.T) {
	t.Parallel()
	app := startAtNoon(t)
	peer := app.Peer()
	crowded, quiet := createAlias(app, "crowded"), createAlias(app, "quiet")
	recordPeople(app, crowded, 0, 20_000)
	app.Clock.Advance(time.Hour)
	recordPeople(peer, crowded, 10_000, 30_000)
	recordPeople(peer, quiet, 0, 10)
	for _, code := range []string{"crowded", ""} {
		if got := datedOf(t, app, code).visitorsOn(noon()); got < 28_800 || got > 31_200 {
			t.Errorf("%q has %d visitors, want about 30,000", code, got) // keys are random, so this allows 4%
		}
	}
	expect.NoError(t, app.Links.Delete(t.Context(), app.Admin, crowded.Key))
	expect.Equal(t, "visitors left", datedOf(t, app, "").visitorsOn(noon()), 10)
}

func TestVisitorsAreToldApartByAddressAndUserAgentAndAreNoBots(t *testing.T) {
	t.Parallel()
	app := startAtNoon(t)
	createAlias(app, "a")
	for range 2 {
		app.Visit("a", "X-Forwarded-For", "203.0.113.7")
		app.Visit("a", "X-Forwarded-For", "::ffff:203.0.113.7")
		app.Visit("a", "X-Forwarded-For", "2001:db8::1")
		app.Visit("a", "X-Forwarded-For", "203.0.113.7", "User-Agent", harness.Browser+" Edg/120.0")
		visit := app.Visit("a", "X-Forwarded-For", "203.0.113.9", "User-Agent", "curl/8.5.0")
		expect.Equal(t, "cookie", visit.Header.Get("Set-Cookie"), "")
	}
	app.FlushClicks()
	d := datedOf(t, app, "a")
	expect.Equal(t, "clicks, bots and visitors",
		[3]int64{d.total("clicks"), d.total("bots"), d.visitorsOn(noon())}, [3]int64{8, 2, 3})
}

func dayNumber(t time.Time) int64 { return click.QuarterOf(t) / click.QuartersInDay }

// filesWith returns the files under dir that hold a secret.
func filesWith(t *testing.T, dir string, secret []byte) (found []string) {
	t.Helper()
	expect.NoError(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(filepath.Join(dir, name))
		if bytes.Contains(content, secret) {
			found = append(found, name)
		}
		return err
	}))
	return found
}

func TestAKeyIsForgottenAfterItsDayAndIsNeverCopied(t *testing.T) {
	t.Parallel()
	app := startAtNoon(t)
	recordPeople(app, createAlias(app, "a"), 0x020304, 0x020305)
	keyOf := func(day int64) click.VisitorKey {
		return expect.Value(app.Store.ShareVisitorKey(t.Context(), day, click.VisitorKey{}))
	}
	key := keyOf(dayNumber(noon()))
	if key == (click.VisitorKey{}) {
		t.Fatal("the day has no key")
	}
	app.Stop()
	source := expect.Value(store.Open(t.Context(), store.Options{
		URL: app.Site.Database, DataDir: app.Site.DataDir, Log: slog.New(slog.DiscardHandler),
	}))
	copied := store.Options{DataDir: t.TempDir(), Log: slog.New(slog.DiscardHandler)}
	expect.Value(source.CopyTo(t.Context(), copied, store.CopyProgress{
		Planned: func(_ int64, foreign []string) { expect.Equal(t, "foreign tables", foreign, nil) },
		Copied:  func(int) {},
	}))
	expect.NoError(t, source.Close())
	expect.Equal(t, "files of the copy with the key", filesWith(t, copied.DataDir, key[:]), nil)

	app = app.Restart()
	app.Clock.Advance(12*time.Hour + 2*time.Minute)
	expect.Eventually(t, "the key to go", func() bool { return keyOf(dayNumber(noon())) != key })
	app.Stop()
	address := addressOf(0x020304)
	for _, secret := range [][]byte{key[:], address.AsSlice(), []byte(address.String())} {
		expect.Equal(t, "files with the key or the address", filesWith(t, app.Site.DataDir, secret), nil)
	}
}

// severedStore is a database that a node can lose altogether.
type severedStore struct {
	*faultyStore
	severed atomic.Bool
	newest  atomic.Int64 // the latest day whose key the node has got
}

func (s *severedStore) sever(severed bool) {
	s.severed.Store(severed)
	s.mend()
	if severed {
		s.plant(outage)
	}
}

func (s *severedStore) ShareVisitorKey(ctx context.Context, day int64, key click.VisitorKey) (click.VisitorKey, error) {
	if s.severed.Load() {
		return key, errPlanted
	}
	key, err := s.faultyStore.ShareVisitorKey(ctx, day, key)
	s.newest.Store(day)
	return key, err
}

// startSevered adds a counter to the app's database and clock. It returns once that has tomorrow's key.
func startSevered(t *testing.T, app *harness.App, dir string) (node, *severedStore) {
	t.Helper()
	s := &severedStore{faultyStore: &faultyStore{Store: app.Store}}
	counter := expect.Value(click.OpenCounter(click.CounterOptions{
		Dir: dir, Limit: roomy, Store: s, Log: slog.New(slog.DiscardHandler), Now: app.Clock.Now,
	}))
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { counter.Run(ctx) })
	n := node{counter, t, func() { cancel(); running.Wait() }}
	t.Cleanup(n.stop)
	expect.Eventually(t, "tomorrow's key", func() bool { return s.newest.Load() > dayNumber(app.Clock.Now()) })
	return n, s
}

func TestVisitorsAreCountedThroughAnOutageAcrossMidnightAndARestart(t *testing.T) {
	t.Parallel()
	// Past the key that was fetched ahead, a node that is cut off cannot recognize the people whom another has seen.
	for days, want := range map[int]int64{1: 10, 2: 20} {
		app, dir := startAtNoon(t), t.TempDir()
		l := createAlias(app, "a")
		cutOff, s := startSevered(t, app, dir)
		s.sever(true)
		app.Clock.Advance(time.Duration(days) * 24 * time.Hour)
		for i := range 30 {
			cutOff.Record(click.Visit{Link: l.Key, At: app.Clock.Now(), Address: addressOf(i % 10), UserAgent: "a"})
		}
		cutOff.stop()
		expect.Equal(t, "spool files with an address", filesWith(t, dir, addressOf(7).AsSlice()), nil)

		restarted, _ := startSevered(t, app, dir)
		restarted.flush()
		recordPeople(app, l, 0, 10)
		d := datedOf(t, app, "a")
		expect.Equal(t, "clicks and visitors",
			[2]int64{d.total("clicks"), d.visitorsOn(app.Clock.Now())}, [2]int64{40, want})
	}
}

func TestCoverageSaysWhenVisitorsBegan(t *testing.T) {
	t.Parallel()
	app := startAtNoon(t)
	recordPeople(app, createAlias(app, "a"), 0, 1)
	app = app.Restart()
	expect.Equal(t, "a new installation", expect.Value(app.Store.Coverage(t.Context())), click.Coverage{})

	app.Site.Exec(t, "DELETE FROM settings WHERE name = 'stats_details_from'")
	for range 2 {
		app = app.Restart()
		expect.Equal(t, "an upgraded one", expect.Value(app.Store.Coverage(t.Context())), click.Coverage{DetailsFrom: noon()})
		app.Clock.Advance(time.Hour)
	}
}
