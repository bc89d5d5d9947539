package transfer_test

import (
	"encoding/csv"
	"io"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"linkfold/internal/account"
	"linkfold/internal/budget"
	"linkfold/internal/domain"
	"linkfold/internal/fault"
	"linkfold/internal/link"
	"linkfold/internal/sharing"
	"linkfold/internal/transfer"
	"linkfold/test/coretest"
	"linkfold/test/expect"
)

func export(t *testing.T, app *coretest.Core, actor account.Actor, format transfer.Format) string {
	t.Helper()
	var out strings.Builder
	_, err := transfer.Export(t.Context(), app.Links, actor, &out, transfer.ExportOptions{Format: format, ForExcel: true})
	expect.NoError(t, err)
	return out.String()
}

func everyLink(t *testing.T, app *coretest.Core) map[string]*link.Link {
	t.Helper()
	links := map[string]*link.Link{}
	for l, err := range app.Links.Walk(t.Context(), app.Admin, link.Filter{}) {
		expect.NoError(t, err)
		links[l.ShortURL] = l
	}
	return links
}

func startWithDomain(t *testing.T) *coretest.Core {
	t.Helper()
	app := coretest.StartWith(t, coretest.Options{BaseURL: "https://go.example"})
	_, err := app.Domains.Add(t.Context(), app.Admin, "other.example", domain.Patch{})
	expect.NoError(t, err)
	return app
}

// startFilled has links that between them use every setting.
func startFilled(t *testing.T) *coretest.Core {
	t.Helper()
	app := startWithDomain(t)
	owner, soon := app.NewActor("=member", account.Member).User, app.Clock.Now().Add(time.Hour)
	var switches link.Switches
	for _, sw := range link.AllSwitches() {
		sw.Set(&switches, link.On)
	}
	// A link for staff only cannot be permanent.
	switches.Permanent = false
	results, err := app.Links.Import(t.Context(), app.Admin, []link.Record{
		{Draft: link.Draft{URL: "https://example.com/?a=1&b=\"2\",3", Switches: switches, Title: "n/a"}},
		{
			Draft: link.Draft{URL: example, Switches: link.Switches{Permanent: true}, Sharing: new(sharing.TeamEdit)},
			Code:  "on-call", IgnoresHyphens: true,
		},
		{Draft: link.Draft{
			URL: "https://example.com/a", Alias: "Café", Title: "=HYPERLINK(\"x\")", Tags: []string{"-a,b", "@c"},
		}, Owner: &owner},
		{
			Draft: link.Draft{URL: "https://example.com/b", Domain: "other.example", Title: "'=quoted", Tags: []string{"+1"}},
			Code:  "=a/007",
		},
		{Draft: link.Draft{
			URL: "https://example.com/c", ActiveFrom: &soon, ExpiresAt: new(soon.Add(time.Hour)), MaxClicks: new(5),
		}, Spent: 2},
		{Draft: link.Draft{
			URL: "https://example.com/d", Rules: []link.Rule{{URL: "https://example.com/e", System: "iOS", Weight: 50}},
		}},
		{
			Draft: link.Draft{URL: "https://example.com/f", ExpiresAt: new(soon.AddDate(-1, 0, 0))}, Clicks: 1 << 40,
			BotClicks: 7,
		},
		{Draft: link.Draft{URL: "https://example.com/g"}, TakenDown: true},
		{Draft: link.Draft{URL: "https://example.com/h"}, Code: "locked", PasswordHash: quickHash("secret")},
	})
	expect.NoError(t, err)
	for _, result := range results {
		expect.NoError(t, result.Err)
	}
	return app
}

func TestExportsImportAgain(t *testing.T) {
	t.Parallel()
	source := startFilled(t)
	want := everyLink(t, source)
	// A setting that no link above uses could be lost unnoticed.
	for field := range reflect.TypeFor[link.Settings]().Fields() {
		used := false
		for _, l := range want {
			used = used || !reflect.ValueOf(l.Settings).FieldByIndex(field.Index).IsZero()
		}
		if !used {
			t.Errorf("no link has %s", field.Name)
		}
	}

	for _, format := range []transfer.Format{transfer.JSONLines, transfer.CSV, transfer.XLSX} {
		target := startWithDomain(t)
		report := importAs(t, target, target.Admin, export(t, source, source.Admin, format),
			transfer.ImportOptions{Owners: target.Accounts})
		if wantCounts(t, report, len(want), 0, 0); report.Product != "Linkfold" || len(report.Losses) > 0 {
			t.Errorf("%s: %+v", format, report)
		}
		got := everyLink(t, target)
		if format != transfer.JSONLines {
			const locked = "https://go.example/locked"
			if l := got[locked]; !l.IsArchived() {
				t.Errorf("a link whose password is not in the file arrived as %+v", l)
			}
			got[locked] = want[locked]
		}
		sameName := cmp.Comparer(func(a, b account.User) bool { return a.Name == b.Name })
		if diff := cmp.Diff(want, got, sameName, cmpopts.IgnoreTypes(link.Internal{})); diff != "" {
			t.Errorf("%s: %s", format, diff)
		}
	}
}

func TestCSVHoldsNoFormula(t *testing.T) {
	t.Parallel()
	app := startFilled(t)
	text, marked := strings.CutPrefix(export(t, app, app.Admin, transfer.CSV), "\ufeff")
	table, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	if err != nil || !marked || len(table) != 10 || strings.Contains(text, "$2a$") {
		t.Fatalf("%v: %s", err, text)
	}
	for _, row := range table {
		for _, cell := range row {
			if strings.IndexAny(cell, "=+-@\t\r") == 0 {
				t.Errorf("a spreadsheet would run %q", cell)
			}
		}
	}
}

func TestExportAndImportKeepToTheActorsReach(t *testing.T) {
	t.Parallel()
	app := startFilled(t)
	member, editor := app.NewActor("=member", account.Member), app.NewActor("editor", account.Editor)
	if got := export(t, app, member, transfer.JSONLines); strings.Count(got, "\n") != 1 {
		t.Errorf("a member got %s", got)
	}
	if got := export(t, app, editor, transfer.JSONLines); strings.Count(got, "\n") != 9 ||
		strings.Contains(got, "passwordHash") {
		t.Errorf("an editor got %s", got)
	}
	var out strings.Builder
	_, err := transfer.Export(t.Context(), app.Links, account.Actor{}, &out, transfer.ExportOptions{Format: transfer.CSV})
	if !fault.Is(err, fault.Unauthenticated) || out.Len() > 0 {
		t.Errorf("nobody got %v and %q", err, out.String())
	}

	file := `{"shortUrl":"https://go.example/mine","url":"https://example.com/","isAlias":false,"owner":"admin"}`
	importAs(t, app, member, file, transfer.ImportOptions{Owners: app.Accounts})
	if owner := find(t, app, "mine", "").Owner.Name; owner != "=member" {
		t.Errorf("a member imported a link for %s", owner)
	}
}

func TestAnExportOfLongLinksFitsASmallBudget(t *testing.T) {
	t.Parallel()
	app := coretest.Start(t)
	drafts := make([]link.Draft, 300)
	for i := range drafts {
		drafts[i] = link.Draft{URL: "https://example.com/" + strings.Repeat("x", 32_000), ForceNew: true}
	}
	_, err := app.Links.CreateMany(t.Context(), app.Admin, drafts)
	expect.NoError(t, err)

	// One caller's share is 6 MiB, and the links are over 9.
	memory := budget.NewMemory(16 << 20)
	ctx, work, err := memory.Begin(t.Context(), app.Admin.Caller(), 0)
	expect.NoError(t, err)
	count, err := transfer.Export(ctx, app.Links, app.Admin, io.Discard, transfer.ExportOptions{Format: transfer.CSV})
	expect.NoError(t, err)
	expect.Equal(t, "links", count, len(drafts))
	work.End()
	expect.Equal(t, "bytes still held", memory.Stats().Held, 0)
}
