package transfer_test

import (
	"encoding/csv"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"linkfold/internal/account"
	"linkfold/internal/link"
	"linkfold/internal/sharing"
	"linkfold/internal/transfer"
	"linkfold/test/coretest"
	"linkfold/test/expect"
)

// table is an export in a spreadsheet. Its first row is the header.
type table [][]string

func exportTable(t *testing.T, app *coretest.Core, actor account.Actor, filter link.Filter) table {
	t.Helper()
	var file strings.Builder
	options := transfer.ExportOptions{Format: transfer.CSV, Filter: filter}
	expect.Value(transfer.Export(t.Context(), app.Links, actor, &file, options))
	return expect.Value(csv.NewReader(strings.NewReader(file.String())).ReadAll())
}

// set writes pairs of a column's name and a value to the row of a link.
func (rows table) set(code string, pairs ...string) {
	row := slices.IndexFunc(rows, func(cells []string) bool { return strings.HasSuffix(cells[0], "/"+code) })
	for pair := range slices.Chunk(pairs, 2) {
		rows[row][slices.Index(rows[0], pair[0])] = pair[1]
	}
}

func (rows table) save(separator rune) string {
	var file strings.Builder
	out := csv.NewWriter(&file)
	out.Comma = separator
	_ = out.WriteAll(rows) // a Builder takes everything
	return file.String()
}

// update checks that the dry run changes nothing and agrees with the real run, and that a second run changes nothing.
func update(
	t *testing.T, app *coretest.Core, actor account.Actor, file string, options transfer.ImportOptions,
) transfer.Report {
	t.Helper()
	options.Update, options.DryRun, options.Owners = true, true, app.Accounts
	before := exportTable(t, app, app.Admin, link.Filter{})
	dry := importAs(t, app, actor, file, options)
	if diff := cmp.Diff(before, exportTable(t, app, app.Admin, link.Filter{})); diff != "" {
		t.Errorf("the dry run changed links: %s", diff)
	}
	options.DryRun, dry.DryRun = false, false
	report := importAs(t, app, actor, file, options)
	if diff := cmp.Diff(dry, report); diff != "" {
		t.Errorf("the dry run differs from the real one: %s", diff)
	}
	if again := importAs(t, app, actor, file, options); again.Updated+again.Created > 0 || again.Failed != report.Failed {
		t.Errorf("the second run: %+v", again)
	}
	return report
}

func wantUpdated(t *testing.T, report transfer.Report, updated, created, unchanged, failed int) {
	t.Helper()
	got := []int{report.Updated, report.Created, report.Existing, report.Failed}
	if want := []int{updated, created, unchanged, failed}; !slices.Equal(got, want) {
		t.Errorf("got %v updated, created, unchanged and failed, want %v: %+v", got, want, report)
	}
}

func at(text string) *time.Time { return new(expect.Value(time.Parse(time.RFC3339Nano, text))) }

func TestUpdateEditsWhatWasCorrected(t *testing.T) {
	t.Parallel()
	app := coretest.Start(t)
	ops := app.NewActor("ops", account.Member)
	draft := link.Draft{URL: coretest.Example, Title: "Old", Tags: []string{"a"}, ExpiresAt: at("2090-01-01T00:00:00Z")}
	for _, code := range []string{"one", "two", "three", "four"} {
		app.Import(ops, link.Record{Draft: draft, Code: code, Clicks: 7})
	}
	rows := exportTable(t, app, ops, link.Filter{})
	rows.set("one", "url", coretest.Example+"new", "title", "", "tags", "b, c", "expiresAt", "", "clicks", "0")
	rows.set("two", "status", "archived", "maxClicks", "50", "forwardQuery", "TRUE")
	rows.set("three", "url", "javascript:alert(1)", "title", "Lost with its row")
	file := rows.save(',') + ",https://example.com/five,,five\n"

	plain := importAs(t, app, ops, file, transfer.ImportOptions{DryRun: true})
	expect.Equal(t, "rows that differ", plain.Differing, 2)
	expect.Equal(t, "points to the flag", strings.Contains(fmt.Sprint(plain.Summary()), "--update"), true)

	report := update(t, app, ops, file, transfer.ImportOptions{})
	wantUpdated(t, report, 2, 1, 1, 1)
	one := find(t, app, "one", "")
	expect.Equal(t, "change", report.Changes[0].String(), "line 2: "+one.ShortURL+`
  Destination: "https://example.com/" → "https://example.com/new"
  Title: "Old" → none
  Tags: "a" → "b, c"
  Expiry: "2090-01-01T00:00:00Z" → none`)
	expect.Equal(t, "clicks", one.Clicks, 7)
	expect.Equal(t, "title of the refused row", find(t, app, "three", "").Title, "Old")
	two := find(t, app, "two", "")
	expect.Equal(t, "two", fmt.Sprint(two.Status, two.MaxClicks, two.ForwardQuery), "ARCHIVED50 true")
	history := expect.Value(app.Links.History(t.Context(), ops, []*link.Link{one}, 10))[0]
	expect.Equal(t, "history", fmt.Sprint(len(history), history[0].Door, history[0].User.Name), "2importops")

	wantUpdated(t, update(t, app, ops, "code;status\ntwo;active\nnone;active\n", transfer.ImportOptions{}), 1, 0, 0, 1)
	two = find(t, app, "two", "")
	expect.Equal(t, "restored", fmt.Sprint(two.Status, two.Title, two.MaxClicks), "ACTIVEOld50")
}

func TestUpdateIgnoresWhatASpreadsheetDid(t *testing.T) {
	t.Parallel()
	app := coretest.Start(t)
	expiry := at("2090-03-04T23:30:45.678Z")
	for code, title := range map[string]string{
		"00123": "007", "123": "=SUM(A1)", "1E5": "3/4", "MAR1": "true", "a": "'quoted", "b": "+1 more", "c": "1E5",
	} {
		app.Import(app.Admin, link.Record{Code: code, Draft: link.Draft{
			URL: coretest.Example + code, Title: title, Tags: []string{"2024-03"}, ExpiresAt: expiry, MaxClicks: new(1200),
		}})
	}
	berlin := expect.Value(time.LoadLocation("Europe/Berlin"))
	for _, written := range []string{
		"2090-03-04T23:30:45.678Z", "2090-03-04 23:30:45", "2090-03-04 23:30:46", "3/4/2090 23:30", "04.03.90 23:31",
		"3/4/2090", "05.03.2090 00:30", "2090-03-05T00:30+01:00",
	} {
		rows := exportTable(t, app, app.Admin, link.Filter{})
		for _, code := range []string{"00123", "123", "1E5", "MAR1", "a", "b", "c"} {
			rows.set(code, "expiresAt", written, "createdAt", "1/2/27 9:00", "permanent", "FALSE", "maxClicks", "1.200",
				"tags", "Mar-24", "clicks", "#####")
		}
		rows.set("00123", "code", "123", "title", "7")
		rows.set("123", "title", "=SUM(A1)")
		rows.set("1E5", "code", "1,00E+05", "title", "4-Mar")
		rows.set("MAR1", "code", "1-Mar", "title", "TRUE")
		rows.set("a", "title", "'quoted")
		rows.set("b", "title", "#NAME?")
		rows.set("c", "title", "100000")
		report := update(t, app, app.Admin, rows.save(';'), transfer.ImportOptions{Zone: berlin})
		wantUpdated(t, report, 0, 0, 7, 0)
		expect.Equal(t, "told", strings.Contains(fmt.Sprint(report.Summary()), "a spreadsheet may have altered"), true)
		wantSaid(t, report, `"#NAME?" in the column "title" is a spreadsheet's error`)
	}

	report := update(t, app, app.Admin, "code,url\n123,https://example.com/x\n100000,https://example.com/x\n"+
		"1.00E+05,https://example.com/x\n1-Mar,https://example.com/x\n", transfer.ImportOptions{})
	wantUpdated(t, report, 0, 0, 0, 4)
	wantSaid(t, report, `A spreadsheet may have made "123" of the code "00123".`)

	const meant = "code,title,tags,expires\n00123,'7,2024-04,2090-03-05 09:00\n"
	wantUpdated(t, update(t, app, app.Admin, meant, transfer.ImportOptions{Zone: berlin}), 1, 0, 0, 0)
	l := find(t, app, "00123", "")
	expect.Equal(t, "edited", fmt.Sprint(l.Title, l.Tags, l.ExpiresAt.Hour()), "7[2024-04] 8")
}

func TestEmptyCellsExposeNothing(t *testing.T) {
	t.Parallel()
	app := coretest.Start(t)
	ops := app.NewActor("ops", account.Member)
	before := app.Create(ops, link.Draft{
		URL: coretest.Secret, Alias: "locked", Password: "open sesame", Sharing: new(sharing.TeamView),
		Switches: link.Switches{SignInRequired: true}, Rules: []link.Rule{{System: "iOS", URL: coretest.Secret + "ios"}},
	})
	rows := exportTable(t, app, ops, link.Filter{})
	rows.set("locked", "url", "", "hasPassword", "false", "sharing", "", "rules", "", "owner", "", "signInRequired", "")
	report := update(t, app, app.Admin, rows.save(','), transfer.ImportOptions{})
	wantUpdated(t, report, 0, 0, 1, 0)
	expect.Equal(t, "notes", len(report.Problems), 5)

	wantUpdated(t, update(t, app, ops, "alias,password\nlocked,\n", transfer.ImportOptions{}), 0, 0, 1, 0)
	wantUpdated(t, update(t, app, ops, "alias,password\nLOCKED,open sesame\n", transfer.ImportOptions{}), 0, 0, 1, 0)
	expect.Equal(t, "version", find(t, app, "locked", "").Version, before.Version)
	report = update(t, app, ops, "alias,password\nlocked,another\n", transfer.ImportOptions{})
	expect.Equal(t, "new password", fmt.Sprint(report.Changes[0].Fields), "[{Password set changed}]")

	const cleared = "alias,password,rules,sharing,sign in required\nlocked,none,none,private,no\n"
	wantUpdated(t, update(t, app, ops, cleared, transfer.ImportOptions{}), 1, 0, 0, 0)
	if diff := cmp.Diff(find(t, app, "locked", "").Settings, link.Settings{URL: coretest.Secret}); diff != "" {
		t.Error(diff)
	}
}

func TestUpdateKeepsToAColleaguesRights(t *testing.T) {
	t.Parallel()
	app := coretest.Start(t)
	ops, dev := app.NewActor("ops", account.Member), app.NewActor("dev", account.Member)
	app.Create(ops, link.Draft{URL: coretest.Secret, Alias: "hidden", MaxClicks: new(5), Sharing: new(sharing.TeamEdit)})
	app.Create(ops, link.Draft{URL: coretest.Example, Alias: "viewed", Sharing: new(sharing.TeamView)})
	app.Create(ops, link.Draft{URL: coretest.Secret, Alias: "private"})
	rows := exportTable(t, app, dev, link.Filter{Team: true})
	report := update(t, app, dev, rows.save(','), transfer.ImportOptions{})
	wantUpdated(t, report, 0, 0, 2, 0)
	expect.Equal(t, "problems", len(report.Problems), 0)

	rows.set("hidden", "title", "Dev's", "owner", "dev")
	rows.set("viewed", "title", "Dev's")
	report = update(t, app, dev, rows.save(',')+",https://example.com/,,private\n", transfer.ImportOptions{})
	wantUpdated(t, report, 1, 0, 0, 2)
	expect.Equal(t, "leak", strings.Contains(fmt.Sprint(report), coretest.Secret), false)
	hidden := find(t, app, "hidden", "")
	expect.Equal(t, "hidden", hidden.URL+hidden.Title+hidden.Owner.Name, coretest.Secret+"Dev'sops")

	right := update(t, app, dev, "alias,url\nhidden,"+coretest.Secret+"\n", transfer.ImportOptions{})
	wrong := update(t, app, dev, "alias,url\nhidden,"+coretest.Example+"\n", transfer.ImportOptions{})
	wantUpdated(t, right, 0, 0, 0, 1)
	expect.Equal(t, "the answer to a right guess", fmt.Sprint(right), fmt.Sprint(wrong))

	rows.set("viewed", "owner", "bbo")
	report = update(t, app, app.Admin, rows.save(','), transfer.ImportOptions{})
	wantUpdated(t, report, 1, 0, 0, 1)
	wantSaid(t, report, `There is no user named "bbo"`)
	expect.Equal(t, "owner", find(t, app, "hidden", "").Owner.Name, "dev")
}

func TestUpdateOfALinkThatIsUnclear(t *testing.T) {
	t.Parallel()
	app := coretest.Start(t)
	own := app.Create(app.Admin, link.Draft{URL: coretest.Example, Alias: "own"})
	for file, reason := range map[string]string{
		"short url,url\nbit.ly/own,https://example.com/other\n":          "seems to be another link",
		"short url,code,title\n" + own.ShortURL + ",renamed,New title\n": "address never changes",
	} {
		report := update(t, app, app.Admin, file, transfer.ImportOptions{})
		wantUpdated(t, report, 0, 0, 0, 1)
		wantSaid(t, report, reason)
	}
}

func TestOnlyTheFirstRowOfALinkCounts(t *testing.T) {
	t.Parallel()
	app := coretest.Start(t)
	app.Create(app.Admin, link.Draft{URL: coretest.Example, Alias: "old"})
	const first = "old,https://example.com/1\nnew,https://example.com/1\n"
	const second = "OLD,https://example.com/2\nnew,https://example.com/2\n"
	// The same rows follow in the same batch, and in a later one.
	file := "alias,url\n" + first + first + second + strings.Repeat("old,https://example.com/1\n", link.MaxBatch) +
		first + second
	report := update(t, app, app.Admin, file, transfer.ImportOptions{})
	wantUpdated(t, report, 1, 1, link.MaxBatch+4, 4)
	wantSaid(t, report, "line 6: The same link has other values in line 2")
	expect.Equal(t, "destinations", find(t, app, "old", "").URL, find(t, app, "new", "").URL)
}

func TestUpdateFromOtherProductsSettles(t *testing.T) {
	t.Parallel()
	app := coretest.Start(t)
	for _, file := range []string{"bitly.csv", "shlink.csv", "yourls-table.csv", "dub.csv", "kutt.json", "golink.jsonl"} {
		made := update(t, app, app.Admin, sample(t, file), transfer.ImportOptions{})
		tagged := update(t, app, app.Admin, sample(t, file), transfer.ImportOptions{Tags: []string{"moved"}})
		wantUpdated(t, tagged, made.Created, 0, 0, made.Failed)
		expect.Equal(t, file, fmt.Sprint(tagged.Fields), fmt.Sprintf("[{Tags %d}]", made.Created))
	}
}

func TestAnUpdateOverlooksNoCorrection(t *testing.T) {
	t.Parallel()
	app := coretest.Start(t)
	for i, c := range []struct {
		stored, cell string
		updated      int
	}{
		{"10%", "5%", 1}, {"$9.99", "$12.99", 1}, {"2024", "Jan 2025", 1},
		{"10%", "10.00%", 0}, {"9.5 €", "9,50 €", 0}, {"12.345%", "12.35%", 0}, {"1.5", "01. Mai", 0},
	} {
		l := app.Create(app.Admin, link.Draft{URL: coretest.Example, Alias: fmt.Sprint("offer", i), Title: c.stored})
		file := table{{"short url", "title"}, {l.ShortURL, c.cell}}.save(',')
		expect.Equal(t, c.stored+" to "+c.cell, update(t, app, app.Admin, file, transfer.ImportOptions{}).Updated, c.updated)
	}

	first, second := find(t, app, "offer0", "").ShortURL, find(t, app, "offer1", "").ShortURL
	report := update(t, app, app.Admin, "short url,status\n"+first+",archvied\n", transfer.ImportOptions{})
	wantSaid(t, report, `"archvied" in the column "status" is no status`)

	strayComma := "short url,title\n" + first + ",Hats, coats\n" + second + ",Hats\n"
	wantUpdated(t, update(t, app, app.Admin, strayComma, transfer.ImportOptions{}), 1, 0, 0, 1)
}

func TestAnUpdateAsksBeforeItMakesLinksForUnnamedRows(t *testing.T) {
	t.Parallel()
	app := coretest.Start(t)
	options := transfer.ImportOptions{EachRow: true}
	importAs(t, app, app.Admin, "url\nhttps://example.com/sael\n", options)
	expect.Equal(t, "the same file", update(t, app, app.Admin, "url\nhttps://example.com/sael\n", options).Unnamed, 0)
	report := update(t, app, app.Admin, "url\nhttps://example.com/sale\n", options)
	expect.Equal(t, "asks", report.NeedsConsent(), true)
	said := fmt.Sprint(report.Summary())
	expect.Equal(t, said, strings.Contains(said, "gets a new one. That concerns 1 row."), true)
}
