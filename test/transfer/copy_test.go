package transfer_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"linkfold/internal/account"
	"linkfold/internal/link"
	"linkfold/internal/reportlink"
	"linkfold/internal/store"
	"linkfold/test/dbtest"
	"linkfold/test/expect"
	"linkfold/test/harness"
)

func newSQLite(t *testing.T) string { return "sqlite:" + filepath.Join(t.TempDir(), "copy.db") }

// newDatabase is on the tests' MySQL server when there is one.
func newDatabase(t *testing.T) string { return cmp.Or(dbtest.URL(t), newSQLite(t)) }

func startOn(t *testing.T, database string) *harness.App {
	t.Helper()
	return harness.StartOn(t, harness.Site{DataDir: t.TempDir(), Database: database}, "--base-url=https://go.example")
}

// picture is what a user sees of an installation.
func picture(t *testing.T, app *harness.App, key string) string {
	t.Helper()
	var data json.RawMessage
	app.MustGraphQL(key, `{
		live: links { nodes { ...all } } archived: links(filter: {status: ARCHIVED}) { nodes { ...all } }
		tagged: links(filter: {tag: "é"}) { totalCount } found: links(filter: {search: "💙"}) { totalCount }
		link(code: "CAFÉ") { code } reportLinks { id name description status maker { name } timeZone createdAt }
	}
	fragment all on Link {
		shortUrl url title tags hasPassword createdAt clicks owner { name } stats { clicks browsers { name clicks } }
	}`,
		nil, &data)
	return string(data)
}

func TestCopyThereAndBack(t *testing.T) {
	app, ctx := startOn(t, newSQLite(t)), t.Context()
	key := app.NewKey("member", account.Member)
	member := app.Actor(key)
	plain := app.Create(member, link.Draft{URL: "https://example.com/plain"})
	app.Create(member, link.Draft{
		URL: "https://example.com/a", Alias: "Café", Title: `It's 💙 \ "so"`, Tags: []string{"É"}, Password: "secret",
	})
	_, err := app.Links.Archive(ctx, member, app.Create(member, link.Draft{URL: "https://example.com/archived"}).Key)
	expect.NoError(t, err)
	deleted := app.Create(member, link.Draft{URL: "https://example.com/deleted"})
	_, reportURL, err := app.Reports.Create(ctx, member, reportlink.Draft{Name: "For 💙", Tag: "É"})
	expect.NoError(t, err)
	app.Visit(plain.Code)
	app.Visit(deleted.Code)
	app.FlushClicks()
	expect.NoError(t, app.Links.Delete(ctx, member, deleted.Key))

	want(t, app.Site.Run(t, "copy", "--to", newSQLite(t)), 1, "a server is running")
	for hop, to := range []string{newDatabase(t), newSQLite(t)} {
		before := picture(t, app, key)
		highest, err := app.Store.HighestID(ctx)
		expect.NoError(t, err)
		app.Stop()
		out := app.Site.Run(t, "copy", "--to", to)
		if want(t, out, 0, "Copied and verified"); strings.Contains(out.Stderr, "stays behind") {
			t.Errorf("a table was left out: %s", out.Stderr)
		}
		want(t, app.Site.Run(t, "copy", "--to", to), 1, "is not empty")

		app = startOn(t, to)
		expect.NoError(t, expect.ErrorOf(app.Reports.Open(ctx, path.Base(reportURL))))
		if after := picture(t, app, key); after != before {
			t.Errorf("hop %d:\n got %s\nwant %s", hop, after, before)
		}
		if app.Visit(plain.Code, "User-Agent", "curl/8.0").Location() != plain.URL ||
			app.Visit(deleted.Code).Status != http.StatusGone {
			t.Errorf("hop %d: visits changed", hop)
		}
		if again := app.Create(member, link.Draft{URL: plain.URL}); again.Code != plain.Code {
			t.Errorf("hop %d: one URL has the codes %s and %s", hop, plain.Code, again.Code)
		}
		if fresh := app.Create(member, link.Draft{URL: fmt.Sprint("https://example.com/", hop)}); fresh.Serial <= highest {
			t.Errorf("hop %d: the ID counter fell from %d to %d", hop, highest, fresh.Serial)
		}
	}
}

func TestAChangeDuringTheCopyFailsItUntilItIsRunAgain(t *testing.T) {
	app := startOn(t, newSQLite(t))
	to := harness.Site{DataDir: t.TempDir(), Database: newDatabase(t)}
	expect.NoError(t, app.Store.SetSetting(t.Context(), "probe", "first"))
	// The number of rows stays the same, so only a comparison of their content can tell.
	writes := 0
	_, err := app.Store.CopyTo(t.Context(), store.Options{URL: to.Database, Log: slog.New(slog.DiscardHandler)},
		store.CopyProgress{
			Planned: func(int64, []string) {},
			Copied: func(int) {
				writes++
				if err := app.Store.SetSetting(t.Context(), "probe", fmt.Sprint(writes)); err != nil {
					t.Error(err)
				}
			},
		})
	if err == nil || !strings.Contains(err.Error(), "the table settings differs") {
		t.Fatalf("got %v", err)
	}
	want(t, to.Run(t, "migrate"), 1, "did not finish")
	app.Stop()
	want(t, app.Site.Run(t, "copy", "--to", to.Database), 0)
	want(t, to.Run(t, "key", "list"), 0, "admin")
}

func TestCopyOntoItselfIsRefused(t *testing.T) {
	site := harness.Site{DataDir: t.TempDir(), Database: newDatabase(t)}
	want(t, site.Run(t, "migrate"), 0)
	want(t, site.Run(t, "copy", "--to", site.Database), 1, "one database")
	want(t, site.Run(t, "migrate"), 0)
}
