package transfer_test

import (
	"strings"
	"testing"
	"time"

	"linkfold/internal/account"
	"linkfold/internal/link"
	"linkfold/internal/sharing"
	"linkfold/internal/transfer"
	"linkfold/test/coretest"
	"linkfold/test/expect"
)

func TestUpdateKeepsLaterEdits(t *testing.T) {
	t.Parallel()
	app := coretest.Start(t)
	ops, dev := app.NewActor("ops", account.Member), app.NewActor("dev", account.Member)
	keys := map[string]link.Key{}
	for _, alias := range []string{"merged", "clash", "archived"} {
		keys[alias] = app.Create(ops, link.Draft{URL: coretest.Example, Alias: alias, Sharing: new(sharing.TeamEdit)}).Key
	}
	rows := exportTable(t, app, ops, link.Filter{})
	for _, alias := range []string{"merged", "clash"} {
		expect.Value(app.Links.Update(t.Context(), dev, keys[alias], link.PatchOf(link.Draft{Title: "Dev's"})))
	}
	expect.Value(app.Links.Archive(t.Context(), app.Admin, keys["archived"]))
	rows.set("merged", "url", coretest.Example+"second")
	rows.set("clash", "title", "Ops's")
	report := update(t, app, ops, rows.save(','), transfer.ImportOptions{})
	wantUpdated(t, report, 1, 0, 1, 1)
	wantSaid(t, report, `line 2: "dev" changed the title on`)
	wantSaid(t, report, "and the row changes it too")
	merged := find(t, app, "merged", "")
	expect.Equal(t, "merged", merged.URL+merged.Title, coretest.Example+"secondDev's")
	expect.Equal(t, "archived", find(t, app, "archived", "").IsArchived(), true)

	rows.set("merged", "url", coretest.Example+"third")
	rows.set("clash", "version", "")
	wantUpdated(t, update(t, app, ops, rows.save(','), transfer.ImportOptions{}), 2, 0, 1, 0)
	rows.set("merged", "url", coretest.Example)
	wantUpdated(t, update(t, app, ops, rows.save(','), transfer.ImportOptions{}), 0, 0, 3, 0)
}

func TestAnUntouchedExportChangesNothingInAnyFormat(t *testing.T) {
	t.Parallel()
	app := coretest.Start(t)
	berlin := expect.Value(time.LoadLocation("Europe/Berlin"))
	l := app.Import(app.Admin, link.Record{Code: "007", Draft: link.Draft{
		URL: coretest.Example + "ü?q=a b", Title: "'=1+1", Tags: []string{"a, b", "-c"}, Password: "open sesame",
		ActiveFrom: at("2080-01-02T03:04:05.678901Z"), ExpiresAt: at("2090-07-02T00:00:00Z"), MaxClicks: new(3),
		Rules: []link.Rule{{Country: "DE", URL: coretest.Example + "?a=1&b=2"}},
	}})
	var files []string
	for _, format := range []transfer.Format{transfer.CSV, transfer.JSONLines, transfer.XLSX} {
		var file strings.Builder
		expect.Value(transfer.Export(t.Context(), app.Links, app.Admin, &file, transfer.ExportOptions{Format: format}))
		files = append(files, file.String())
		report := update(t, app, app.Admin, file.String(), transfer.ImportOptions{Zone: berlin})
		wantUpdated(t, report, 0, 0, 1, 0)
		expect.Equal(t, "remarks", len(report.Problems)+len(report.Losses)+report.ConvertedCells, 0)
	}

	later := link.PatchOf(link.Draft{URL: coretest.Example, Title: "Later"}, link.FieldExpiresAt, link.FieldRules)
	expect.Value(app.Links.Update(t.Context(), app.Admin, l.Key, later))
	for _, file := range files {
		wantUpdated(t, update(t, app, app.Admin, file, transfer.ImportOptions{Zone: berlin}), 0, 0, 1, 0)
	}

	tagging := transfer.ImportOptions{Update: true, Tags: []string{"added"}}
	wantUpdated(t, update(t, app, app.Admin, files[0], tagging), 1, 0, 0, 0)
	expect.Equal(t, "notes on the later edit alone", len(importAs(t, app, app.Admin, files[0], tagging).Problems), 4)
}
