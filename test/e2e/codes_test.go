package e2e

import (
	"fmt"
	"strings"
	"testing"

	"linkfold/internal/fault"
	"linkfold/internal/link"
	"linkfold/test/coretest"
	"linkfold/test/dbserver"
	"linkfold/test/expect"
	"linkfold/test/harness"
)

func TestSchemesWidthsAndSourcesChangeOverWithEveryLinkIntact(t *testing.T) {
	t.Parallel()
	redis, err := dbserver.StartRedis(t.Context())
	dbserver.Check(t, err)
	t.Cleanup(func() { _ = redis.Close() })

	// The first node runs on throughout, as during a rolling restart.
	first, made := harness.Start(t), map[string]string{}
	for _, c := range []struct {
		scheme, source string
		width          int
	}{
		{"sequential", "database", 6}, {"sequential", "redis", 6}, {"sequential", "database", 6}, {"shuffled", "redis", 6},
		{"shuffled", "snowflake", 11}, {"random", "database", 4}, {"murmur", "database", 6}, {"murmur", "snowflake", 12},
		{"md5", "database", 6},
	} {
		node := first.Peer("--code-scheme="+c.scheme, "--id-source="+c.source, fmt.Sprint("--code-width=", c.width),
			"--redis="+redis.URL())
		for i := range 12 {
			// Six links to one URL take a hash past its first candidates.
			url := fmt.Sprint("https://example.com/", i%2)
			l := node.Create(node.Admin, link.Draft{URL: url, ForceNew: true})
			if len(l.Code) != c.width || made[l.Code] != "" {
				t.Errorf("%+v gave %q, which led to %q", c, l.Code, made[l.Code])
			}
			made[l.Code] = url
		}
		made[first.Create(first.Admin, link.Draft{URL: "https://example.org/", ForceNew: true}).Code] = "https://example.org/"
		for code, url := range made {
			if got := node.Visit(code).Location(); got != url {
				t.Fatalf("after %+v, /%s leads to %q, want %s", c, code, got, url)
			}
		}
		node.Stop()
	}
}

func TestALongRunOfTakenCodesDoesNotStopCreates(t *testing.T) {
	t.Parallel()
	app := harness.Start(t, "--code-scheme=sequential")
	const digits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
	var taken []string
	for id := range 62 * 62 {
		taken = append(taken, fmt.Sprintf("('0000%c%c', 0, '')", digits[id/62], digits[id%62]))
	}
	app.Site.Exec(t, "INSERT INTO codes (code, domain_id, spelling) VALUES "+strings.Join(taken, ","))
	before := app.Store.Statements()
	l := app.Create(app.Admin, link.Draft{URL: "https://example.com/"})
	if used := app.Store.Statements() - before; l.Code <= "0000zz" || used > 200 {
		t.Errorf("got %s after %d statements", l.Code, used)
	}
}

func TestAFullCodeSpaceNamesTheWidth(t *testing.T) {
	t.Parallel()
	app := harness.Start(t, "--code-width=4")
	if out := app.Site.Run(t, "rekey", "--skip=15000000"); out.ExitCode != 0 {
		t.Fatalf("rekey: %+v", out)
	}
	errs := app.GraphQL(app.AdminKey, `mutation { createLink(input: {url: "https://example.com/"}) { created } }`, nil,
		nil)
	if len(errs) != 1 || !strings.Contains(errs[0].Message, "--code-width") {
		t.Errorf("got %+v", errs)
	}
	app = app.Restart("--code-width=5")
	app.Create(app.Admin, link.Draft{URL: "https://example.com/"})
}

func TestRekeyReachesARunningNode(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	kept := app.Create(app.Admin, link.Draft{URL: "https://example.com/kept"})
	if out := app.Site.Run(t, "rekey"); out.ExitCode != 0 {
		t.Fatalf("rekey: %+v", out)
	}
	expect.Eventually(t, "the node to take up the key and empty its cache", func() bool {
		return strings.Contains(app.Logs.String(), "new code key") && strings.Contains(app.Logs.String(), "cache emptied")
	})
	if got := app.Visit(kept.Code).Location(); got != kept.URL {
		t.Errorf("the old link leads to %q", got)
	}
}

func TestBadCodeFlagsStopTheStart(t *testing.T) {
	t.Parallel()
	site := harness.NewSite(t)
	for flag, want := range map[string]string{
		"--id-source=snowflake":              "--code-width of at least 11",
		"--id-source=redis":                  "needs --redis",
		"--id-source=clock":                  "--id-source",
		"--redis=redis://:hunter2%@host:one": "--redis",
	} {
		out := site.Run(t, "serve", "--listen=127.0.0.1:0", flag)
		if out.ExitCode == 0 || !strings.Contains(out.Stderr, want) || strings.Contains(out.Stderr, "hunter2") {
			t.Errorf("%s: %+v", flag, out)
		}
	}
}

func TestACodeIsNeverFreed(t *testing.T) {
	t.Parallel()
	app, ctx := harness.Start(t), t.Context()
	deleted := app.Create(app.Admin, link.Draft{URL: "https://secret.example/", Alias: "deleted", Tags: []string{"t"}})
	archived := app.Create(app.Admin, link.Draft{URL: "https://secret.example/", Alias: "archived"})
	expect.Value(app.Links.Archive(ctx, app.Admin, archived.Key))
	expect.NoError(t, app.Links.Delete(ctx, app.Admin, deleted.Key))
	for _, app := range []*harness.App{app, app.Peer()} {
		for _, alias := range []string{"deleted", "DELETED", "archived"} {
			answers(t, app.Visit(alias), 410)
			answers(t, app.Visit(alias+"+"), 410)
			err := app.CreateErr(app.Admin, link.Draft{URL: example, Alias: alias})
			coretest.Refused(t, err, fault.AliasTaken, alias)
		}
	}
	coretest.Refused(t, expect.ErrorOf(app.Links.Get(ctx, app.Admin, deleted.Key)), fault.NotFound, "no such link")
	expect.Equal(t, "tags left", len(expect.Value(app.Links.Tags(ctx, app.Admin, "", 10))), 0)
}

func TestAnAliasOpensInEverySpelling(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	for alias, twin := range map[string]string{
		"SALE": "Sale", "caf\u00e9": "CAFE\u0301", "Straße": "STRASSE", "短链": "短链", "हिन्दी": "हिन्दी", "❤️": "❤",
		"👩‍👩‍👧": "👩👩👧", "a_b-9": "A_B-9", strings.Repeat("🎉", 64): strings.Repeat("🎉", 64),
	} {
		l := app.Create(app.Admin, link.Draft{URL: example + "x", Alias: alias})
		redirects(t, app.Visit(strings.TrimPrefix(l.ShortURL, app.URL+"/")), l.URL)
		redirects(t, app.Visit(twin), l.URL)
	}
}
