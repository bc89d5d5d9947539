package transfer_test

import (
	"encoding/csv"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"linkfold/internal/fault"
	"linkfold/internal/link"
	"linkfold/internal/transfer"
	"linkfold/test/coretest"
	"linkfold/test/expect"
)

// rowsByLink imports a file, and returns the row that each short link of the results stands in.
func rowsByLink(t *testing.T, app *coretest.Core, file string, created int) map[string]string {
	t.Helper()
	options := transfer.ImportOptions{EachRow: true, DryRun: true}
	expect.Equal(t, "to create", importAs(t, app, app.Admin, file, options).Created, created)
	var results strings.Builder
	options.DryRun, options.Results = false, &results
	expect.Equal(t, "created", importAs(t, app, app.Admin, file, options).Created, created)
	rows := map[string]string{}
	for _, cells := range expect.Value(csv.NewReader(strings.NewReader(results.String())).ReadAll())[1:] {
		rows[cells[3]] = cells[0] + cells[1]
	}
	return rows
}

func TestEachRowKeepsItsOwnLink(t *testing.T) {
	t.Parallel()
	app := coretest.Start(t)
	plain := app.Create(app.Admin, link.Draft{URL: coretest.Example})
	file := func(recipients ...string) string {
		return "id,group,url\n" + strings.Join(recipients, ","+coretest.Example+"\n") + "," + coretest.Example + "\n"
	}
	shared := importAs(t, app, app.Admin, file("1,2", "2,1", ","), transfer.ImportOptions{})
	wantCounts(t, shared, 0, 3, 0)
	wantSaid(t, shared, "(--each-row). That concerns 2 rows.")

	first := rowsByLink(t, app, file("1,2", "2,1", ",", "3,3"), 4)
	all := rowsByLink(t, app, file("4,4", "3,3", "3,3", ",", "2,1", "1,2"), 2)
	expect.Equal(t, "links", len(all), 6)
	for shortURL, row := range first {
		expect.Equal(t, "the row of "+shortURL, all[shortURL], row)
	}
	expect.Equal(t, "took the plain link", slices.Contains(slices.Collect(maps.Keys(all)), plain.ShortURL), false)
}

func TestResultsCanBeMendedAndImported(t *testing.T) {
	t.Parallel()
	app := coretest.Start(t)
	const file = "to,Landing page\na,https://example.com/sael\nb,nope\n"
	var first, second, third strings.Builder
	wantCounts(t, importAs(t, app, app.Admin, file, transfer.ImportOptions{EachRow: true, Results: &first}), 1, 0, 1)

	mend := strings.NewReplacer("nope", "https://example.com/sael").Replace
	report := importAs(t, app, app.Admin, mend(first.String()), transfer.ImportOptions{EachRow: true, Results: &second})
	wantCounts(t, report, 1, 1, 0)
	expect.Equal(t, "losses", fmt.Sprint(report.Losses), `[Columns not used: "to".]`)
	report = importAs(t, app, app.Admin, mend(file), transfer.ImportOptions{EachRow: true, Results: &third})
	wantCounts(t, report, 0, 2, 0)
	expect.Equal(t, "the results of either mended file", second.String(), third.String())

	corrected := strings.ReplaceAll(second.String(), "sael", "sale")
	wantUpdated(t, update(t, app, app.Admin, corrected, transfer.ImportOptions{}), 2, 0, 0, 0)

	var refused strings.Builder
	spoilt := strings.ReplaceAll(corrected, "b,https://example.com/sale", "b,nope")
	importAs(t, app, app.Admin, spoilt, transfer.ImportOptions{Update: true, Results: &refused})
	expect.Equal(t, "short links kept", strings.Count(refused.String(), app.Domains.BaseURL()), 2)
}

func TestTagsForEveryLink(t *testing.T) {
	t.Parallel()
	app := coretest.Start(t)
	const file = "url,tags\nhttps://example.com/,own\nhttps://example.com/,own\n"
	options := transfer.ImportOptions{EachRow: true, Tags: []string{"autumn", "a, b"}}
	wantCounts(t, importAs(t, app, app.Admin, file, options), 2, 0, 0)

	options.Tags = []string{"Autumn", "mail"}
	again := importAs(t, app, app.Admin, file, options)
	wantCounts(t, again, 0, 2, 0)
	expect.Equal(t, "rows that point to an update", again.Differing, 2)
	report := update(t, app, app.Admin, file, options)
	wantUpdated(t, report, 2, 0, 0, 0)
	expect.Equal(t, "tags", report.Changes[1].Fields[0].To, `own, autumn, "a, b", mail`)

	options.Tags = []string{strings.Repeat("x", link.MaxTagLength+1)}
	importer := transfer.Importer{Links: app.Links, Domains: app.Domains}
	_, err := importer.Import(t.Context(), app.Admin, strings.NewReader(file), options)
	coretest.Refused(t, err, fault.InvalidInput, "longer than")
}

func TestUTMColumnsGoIntoTheDestination(t *testing.T) {
	t.Parallel()
	app := coretest.Start(t)
	report := importAs(t, app, app.Admin, `code,url,UTM Source,utmCampaign,UTM_Region,utmost,utm_source
a,https://example.com/?x=%7e#top,news letter,Q&A #1 50% ü,eu,no,second
b,https://example.com/?utm_source=old&utm_campaign=a%20b&z=1,new,a b,,
c,https://example.com/?utm_source=kept,,,,
`, transfer.ImportOptions{})
	expect.Equal(t, "losses", fmt.Sprint(report.Losses), `[Columns not used: "utmost", "utm_source".]`)
	for code, want := range map[string]string{
		"a": "?x=%7e&utm_source=news+letter&utm_campaign=Q%26A+%231+50%25+%C3%BC&utm_region=eu#top",
		"b": "?utm_source=new&utm_campaign=a%20b&z=1",
		"c": "?utm_source=kept",
	} {
		expect.Equal(t, code, find(t, app, code, "").URL, coretest.Example+want)
	}
	wantUpdated(t, update(t, app, app.Admin, "code,utm_medium\nc,mail\nb,\n", transfer.ImportOptions{}), 1, 0, 1, 0)
	expect.Equal(t, "updated", find(t, app, "c", "").URL, coretest.Example+"?utm_source=kept&utm_medium=mail")
}
