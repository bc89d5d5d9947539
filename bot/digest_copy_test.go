package bot_test

import (
	"cmp"
	"log/slog"
	"path/filepath"
	"testing"
	"time"

	"linkfold/internal/store"
	"linkfold/test/dbtest"
	"linkfold/test/expect"
	"linkfold/test/fakeslack"
	"linkfold/test/harness"
)

// The copy goes from SQLite to the tests' MySQL server, when there is one.
func TestACopyOfTheDatabaseSendsTheDigests(t *testing.T) {
	t.Parallel()
	newSQLite := func() string { return "sqlite:" + filepath.Join(t.TempDir(), "linkfold.db") }
	from := harness.Site{DataDir: t.TempDir(), Database: newSQLite()}
	to := harness.Site{DataDir: t.TempDir(), Database: cmp.Or(dbtest.URL(t), newSQLite())}
	optionsOf := func(site harness.Site) store.Options {
		return store.Options{URL: site.Database, DataDir: site.DataDir, Log: slog.New(slog.DiscardHandler)}
	}
	fake := fakeslack.New(t)
	app := harness.StartOn(t, from, fake.Flags()...)
	fake.UseHTTP(app.URL)
	member := fake.Person("member")
	member.Say("digest weekly tag Été")
	app.Stop()

	source := expect.Value(store.Open(t.Context(), optionsOf(from)))
	progress := store.CopyProgress{Planned: func(int64, []string) {}, Copied: func(int) {}}
	expect.Value(source.CopyTo(t.Context(), optionsOf(to), progress))
	expect.NoError(t, source.Close())

	harness.StartAt(t, to, time.Now().Add(8*24*time.Hour), fake.Flags()...)
	shows(t, member.Next(fakeslack.Direct), "Weekly digest", "Your links tagged `Été`")
}
