package transfer_test

import (
	"archive/zip"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/xuri/excelize/v2"

	"linkfold/internal/budget"
	"linkfold/internal/fault"
	"linkfold/internal/link"
	"linkfold/internal/transfer"
	"linkfold/test/coretest"
	"linkfold/test/expect"
)

// zipOf takes each part's name and then its content.
func zipOf(t *testing.T, parts ...string) string {
	t.Helper()
	var out strings.Builder
	archive := zip.NewWriter(&out)
	for i := 0; i < len(parts); i += 2 {
		part, err := archive.Create(parts[i])
		expect.NoError(t, err)
		_, err = io.WriteString(part, parts[i+1])
		expect.NoError(t, err)
	}
	expect.NoError(t, archive.Close())
	return out.String()
}

// workbookOf makes a workbook from the XML inside its one sheet, and that of its shared texts.
func workbookOf(t *testing.T, sheet, texts string) string {
	t.Helper()
	return zipOf(t,
		"_rels/.rels", `<Relationships><Relationship Type="x/officeDocument" Target="/xl/workbook.xml"/></Relationships>`,
		"xl/workbook.xml", `<workbook><sheets><sheet name="One" r:id="a"/></sheets></workbook>`,
		"xl/_rels/workbook.xml.rels", `<Relationships><Relationship Id="a" Type="x/worksheet" Target="one.xml"/>`+
			`<Relationship Id="b" Type="x/sharedStrings" Target="texts.xml"/></Relationships>`,
		"xl/_rels/one.xml.rels",
		`<Relationships><Relationship Id="h" Type="x/hyperlink" Target="https://example.com/linked"/></Relationships>`,
		"xl/one.xml", "<worksheet>"+sheet+"</worksheet>",
		"xl/texts.xml", "<sst>"+texts+"</sst>")
}

// rowOf takes a cell as text, unless it is XML already.
func rowOf(cells ...string) string {
	for i, cell := range cells {
		if !strings.HasPrefix(cell, "<") {
			cells[i] = `<c t="inlineStr"><is><t>` + cell + `</t></is></c>`
		}
	}
	return "<row>" + strings.Join(cells, "") + "</row>"
}

func openWorkbook(t *testing.T, content string) *excelize.File {
	t.Helper()
	book, err := excelize.OpenReader(strings.NewReader(content))
	expect.NoError(t, err)
	t.Cleanup(func() { expect.NoError(t, book.Close()) })
	return book
}

func wantEmptyDir(t *testing.T, dir string) {
	t.Helper()
	expect.Equal(t, "temporary files left", len(expect.Value(os.ReadDir(dir))), 0)
}

func TestAWorkbookImportsAsItsCSVDoes(t *testing.T) {
	t.Parallel()
	options := transfer.ImportOptions{Zone: expect.Value(time.LoadLocation("Europe/Berlin")), TempDir: t.TempDir()}
	fromCSV, fromWorkbook := startWithDomain(t), startWithDomain(t)
	wantCounts(t, importAs(t, fromCSV, fromCSV.Admin, sample(t, "campaign.csv"), options), 3, 0, 1)
	report := importAs(t, fromWorkbook, fromWorkbook.Admin, sample(t, "campaign.xlsx"), options)
	wantCounts(t, report, 3, 0, 1)
	ignored := cmpopts.IgnoreFields(link.Link{}, "Internal", "Owner", "CreatedAt")
	if diff := cmp.Diff(everyLink(t, fromCSV), everyLink(t, fromWorkbook), ignored); diff != "" {
		t.Error(diff)
	}
	expiry := find(t, fromWorkbook, "007", "").ExpiresAt
	expect.Equal(t, "expiry", expiry.UTC().Format(time.DateTime), "2090-03-04 22:59:59")
	said := fmt.Sprint(report.Summary(), report.Losses, report.Problems)
	for _, want := range []string{
		`4 rows from the sheet "Autumn"`, `left out: "Winter".`, "hidden or filtered out are read too. That concerns 1 row",
		`row 8: The cell B8 holds the error "#N/A".`, `not used: "Discount".`,
	} {
		if !strings.Contains(said, want) {
			t.Errorf("%s lacks %s", said, want)
		}
	}
	wantEmptyDir(t, options.TempDir)
}

func TestCellsOfAWorkbook(t *testing.T) {
	t.Parallel()
	app := coretest.Start(t)
	const a, b = "https://example.com/a", "https://example.com/b"
	label := func(formula string) string { return `<c t="str">` + formula + `<v>Open</v></c>` }
	for name, c := range map[string]struct {
		file string
		// want is the start of each line of the results, and then a part of the report.
		want []string
	}{
		"no saved results": {sample(t, "uncalculated.xlsx"), []string{
			"Name,Page,Created", "r1,https://example.com/home,2024-02-01 08:00:00,", "r2,https://example.com/two,2024-02-01,",
			`r3,,,,"The cell B4 has a formula with no saved result`, "",
		}},
		"a bare list": {workbookOf(t, `<row r="3"><c r="C3" t="str"><v>`+a+`,1</v></c></row>`, ""), []string{
			"url,", `"` + a + `,1"`, "1 row",
		}},
		"a title that names a column": {
			workbookOf(t, rowOf("Links")+rowOf("Name", "Page")+rowOf("x", a), ""), []string{"Name,Page", "x," + a, ""},
		},
		"a repeated header": {
			workbookOf(t, rowOf("url")+rowOf(a)+rowOf("url")+rowOf(b), ""), []string{"url", a, b, "2 rows"},
		},
		"merged cells": {
			workbookOf(t, rowOf("url", "utm_source", "title")+rowOf(a, "mail", "1")+rowOf(b, "", "2")+rowOf(b, "hidden", "3")+
				rowOf(a, "", "4")+`<mergeCells><mergeCell ref="B2:B4"/></mergeCells>`, ""),
			[]string{"url", a + ",mail,1", b + ",mail,2", b + ",mail,3", a + ",,4", ""},
		},
		"a reading aid": {
			workbookOf(t, rowOf("url", "title")+rowOf(a, `<c t="s"><v>0</v></c>`), `<si><t>東京</t><rPh><t>ト</t></rPh></si>`),
			[]string{"url", a + ",東京,", ""},
		},
		"a formula that was filled down": {
			workbookOf(t, rowOf("Start", "example.com/")+rowOf("name", "url")+
				rowOf("x", label(`<f t="shared" si="0">HYPERLINK(CONCATENATE("https://",$B$1,A3),"Open")</f>`))+
				rowOf("y", label(`<f t="shared" si="0"/>`))+rowOf("z", label(`<f>HYPERLINK(LOWER(A5),"Open")</f>`)), ""),
			[]string{"name", "x,https://example.com/x,", "y,https://example.com/y,", "z,Open,,The cell B5 has a HYPERLINK", ""},
		},
		"a hyperlink over two cells": {
			workbookOf(t, rowOf("url")+rowOf("Open")+rowOf(b)+`<hyperlink ref="A2:A3" r:id="h"/>`, ""),
			[]string{"url", "https://example.com/linked,", b, "the one that it shows is used. That concerns 1 row, from row 3"},
		},
		"a title with a hyperlink": {
			workbookOf(t, rowOf("Name", "Page")+rowOf("x", a)+`<hyperlink ref="A2" r:id="h"/>`, ""),
			[]string{"Name", "x," + a, ""},
		},
		"labels above the first address": {
			workbookOf(t, rowOf("Name", "Page")+rowOf("x", "Open")+rowOf("y", b)+`<hyperlink ref="B2" r:id="h"/>`, ""),
			[]string{"Name,Page", "x,https://example.com/linked", "y," + b, "2 rows"},
		},
		"an error as a parameter": {
			workbookOf(t, rowOf("url", "utm_source")+rowOf(a, `<c t="e"><v>#REF!</v></c>`), ""),
			[]string{"url", a, "B2 holds the error"},
		},
		"a day number": {
			workbookOf(t, rowOf("url", "expires")+rowOf(a, "<c><v>60000</v></c>"), ""), []string{"url", a, "day number"},
		},
	} {
		var results strings.Builder
		report := importAs(t, app, app.Admin, c.file, transfer.ImportOptions{DryRun: true, Results: &results})
		lines := strings.Split(results.String(), "\n")
		said := fmt.Sprint(report.Summary(), report.Losses, report.Problems)
		isRight := len(lines) == len(c.want) && strings.Contains(said, c.want[len(c.want)-1])
		for i := 0; isRight && i < len(lines)-1; i++ {
			isRight = strings.HasPrefix(lines[i], c.want[i])
		}
		if !isRight {
			t.Errorf("%s: got %q and %s", name, lines, said)
		}
	}
}

// compoundFile is the start of an old Office file whose directory has one name.
func compoundFile(name string) string {
	header := make([]byte, 512)
	copy(header, "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1")
	binary.LittleEndian.PutUint16(header[30:], 9)
	return string(header) + strings.Join(strings.Split(name, ""), "\x00")
}

func declaringSize(t *testing.T, size uint64) string {
	t.Helper()
	var out strings.Builder
	archive := zip.NewWriter(&out)
	_, err := archive.CreateRaw(&zip.FileHeader{Name: "xl/one.xml", Method: zip.Deflate, UncompressedSize64: size})
	expect.NoError(t, err)
	expect.NoError(t, archive.Close())
	return out.String()
}

func TestWorkbooksThatAreRefused(t *testing.T) {
	t.Parallel()
	app := coretest.Start(t)
	table := rowOf("url") + rowOf(example)
	whole := sample(t, "campaign.xlsx")
	longText := "<si><t>" + strings.Repeat("x", 30_000) + "</t></si>"
	for name, c := range map[string][2]string{
		"xls":          {compoundFile("Workbook"), "old .xls format"},
		"encrypted":    {compoundFile("EncryptedPackage"), "is encrypted"},
		"ods":          {zipOf(t, "mimetype", "", "content.xml", ""), ".ods"},
		"numbers":      {zipOf(t, "Index/Document.iwa", ""), "Numbers"},
		"xlsb":         {zipOf(t, "xl/workbook.bin", ""), ".xlsb"},
		"zip":          {zipOf(t, "links.csv", "url"), "Unpack it"},
		"cut off":      {whole[:len(whole)/2], "damaged or incomplete"},
		"open tag":     {workbookOf(t, table+"<row>", ""), "damaged or incomplete"},
		"missing text": {workbookOf(t, table+rowOf(`<c t="s"><v>5</v></c>`), ""), "damaged or incomplete"},
		"empty":        {workbookOf(t, "", ""), "is empty"},
		"no links":     {workbookOf(t, rowOf("name")+rowOf("x"), ""), "No sheet has a column of destinations"},
		"too large":    {declaringSize(t, 1<<30+1), "more than 1 GiB"},
		"dimension":    {workbookOf(t, `<dimension ref="A1:ZZZZ99999999"/>`+table, ""), "outside any sheet"},
		"row number":   {workbookOf(t, table+`<row r="2000000000"/>`, ""), "outside any sheet"},
		"row order":    {workbookOf(t, table+`<row r="1"/>`, ""), "out of order"},
		"column":       {workbookOf(t, table+rowOf(`<c r="XFE3"/>`), ""), "outside any sheet"},
		"long text":    {workbookOf(t, table+rowOf(strings.Repeat("x", 1<<20)), ""), "far longer than a cell"},
		"long row":     {workbookOf(t, table+rowOf(strings.Repeat(`<c t="s"><v>0</v></c>`, 200)), longText), "4 MiB"},
		"wide table": {
			workbookOf(t, table+strings.Repeat(rowOf(`<c r="XFD1"><v>1</v></c>`), 7000), ""), "reaches column XFD",
		},
		"wide hyperlink": {
			workbookOf(t, table+`<row r="9999"><c r="XFD9999"><v>1</v></c></row><hyperlink ref="A1:XFD9999" id="h"/>`, ""),
			"cover too many cells",
		},
	} {
		options := transfer.ImportOptions{TempDir: t.TempDir()}
		importer := transfer.Importer{Links: app.Links, Domains: app.Domains}
		_, err := importer.Import(t.Context(), app.Admin, strings.NewReader(c[0]), options)
		if !fault.Is(err, fault.InvalidInput) || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%s: got %v", name, err)
		}
		wantEmptyDir(t, options.TempDir)
	}
	expect.Equal(t, "links", len(everyLink(t, app)), 0)
}

func TestTheTextsOfAWorkbookNeedNotFitTheBudget(t *testing.T) {
	t.Parallel()
	app := coretest.Start(t)
	// One caller's share is 12 MiB, and the texts are 15.
	const count = 500
	var texts strings.Builder
	for i := range count {
		fmt.Fprintf(&texts, "<si><t>https://example.com/%d/%s</t></si>", i, strings.Repeat("x", 30_000))
	}
	rowWithText := func(i int) string { return rowOf(fmt.Sprintf(`<c t="s"><v>%d</v></c>`, i), fmt.Sprint("c", i)) }
	sheet := rowOf("url", "code") + rowWithText(0) + rowWithText(count/2) + rowWithText(count-1)
	memory := budget.NewMemory(32 << 20)
	ctx, work, err := memory.Begin(t.Context(), app.Admin.Caller(), 0)
	expect.NoError(t, err)
	defer work.End()
	importer := transfer.Importer{Links: app.Links, Domains: app.Domains}
	file := strings.NewReader(workbookOf(t, sheet, texts.String()))
	_, err = importer.Import(ctx, app.Admin, file, transfer.ImportOptions{})
	expect.NoError(t, err)
	expect.Equal(t, "bytes still charged", budget.Charged(ctx), 0)
	for _, i := range []int{0, count / 2, count - 1} {
		want := fmt.Sprintf("https://example.com/%d/%s", i, strings.Repeat("x", 30_000))
		expect.Equal(t, "the destination is whole", find(t, app, fmt.Sprint("c", i), "").URL == want, true)
	}
}

func TestResultsAsAWorkbook(t *testing.T) {
	t.Parallel()
	app := startWithDomain(t)
	var results strings.Builder
	options := transfer.ImportOptions{Results: &results, ResultsFormat: transfer.XLSX, TempDir: t.TempDir()}
	importAs(t, app, app.Admin, sample(t, "campaign.xlsx"), options)
	book := openWorkbook(t, results.String())
	rows := expect.Value(book.GetRows("Links"))
	expect.Equal(t, "first row", strings.Join(rows[1][1:], "|"),
		"007|Big sale – café|4/3/90|1,200.00 clicks|TRUE|15%|https://go.example/007")
	expect.Equal(t, "raw", expect.Value(book.GetCellValue("Links", "G2", excelize.Options{RawCellValue: true})), "0.15")
	expect.Equal(t, "problem", rows[4][8], `The cell B8 holds the error "#N/A".`)

	results.Reset()
	importAs(t, app, app.Admin, "url,name,note\n"+example+",=1+1,"+strings.Repeat("x", 40_000), options)
	rows = expect.Value(openWorkbook(t, results.String()).GetRows("Links"))
	if rows[1][1] != "=1+1" || !strings.Contains(rows[1][4], "not whole") {
		t.Errorf("got %q and %q", rows[1][1], rows[1][4])
	}
	wantEmptyDir(t, options.TempDir)
}

func TestAnExportedWorkbookHasTypesAndImportsExactly(t *testing.T) {
	t.Parallel()
	source, target := startWithDomain(t), startWithDomain(t)
	created := time.Date(2024, 3, 5, 17, 20, 40, 123456000, time.UTC)
	var records []link.Record
	for i, text := range []string{"007", "1E5", "=1+1", "'=quoted", "_x0041_", "_x0041_x0042_", "<b>&amp;", "TRUE"} {
		expires := time.Date(2050+i*1000, 12, 31, 23, 59, 59, i%2*1000, time.UTC)
		records = append(records, link.Record{
			Draft: link.Draft{URL: example, Title: text, ExpiresAt: &expires}, Code: fmt.Sprint("00", i),
			CreatedAt: new(created.Add(time.Duration(i) * 1001 * time.Microsecond)), Clicks: 12,
		})
	}
	for _, result := range expect.Value(source.Links.Import(t.Context(), source.Admin, records)) {
		expect.NoError(t, result.Err)
	}
	exported := export(t, source, source.Admin, transfer.XLSX)
	book := openWorkbook(t, exported)
	expect.Equal(t, "frozen", expect.Value(book.GetPanes("Links")).Freeze, true)
	expect.Equal(t, "declared size", expect.Value(book.GetSheetDimension("Links")) != "A1", true)
	for cell, want := range map[string]string{"D2": "000", "F4": "=1+1", "J2": "2024-03-05 17:20:40", "P2": "12"} {
		expect.Equal(t, cell, expect.Value(book.GetCellValue("Links", cell)), want)
		isText := expect.Value(book.GetCellType("Links", cell)) == excelize.CellTypeInlineString
		expect.Equal(t, cell+" is text", isText, cell < "J")
	}

	elsewhere := transfer.ImportOptions{Zone: expect.Value(time.LoadLocation("Asia/Tokyo"))}
	wantCounts(t, importAs(t, target, target.Admin, exported, elsewhere), len(records), 0, 0)
	ignored := cmpopts.IgnoreFields(link.Link{}, "Internal", "Owner")
	if diff := cmp.Diff(everyLink(t, source), everyLink(t, target), ignored); diff != "" {
		t.Error(diff)
	}
}

func TestAnExportedWorkbookUpdatesOnlyWhatWasEdited(t *testing.T) {
	t.Parallel()
	app := startFilled(t)
	importAs(t, app, app.Admin, "url,code,title\n"+example+",bond,007", transfer.ImportOptions{})
	options := transfer.ImportOptions{Update: true, Zone: expect.Value(time.LoadLocation("Asia/Tokyo"))}
	exported, before := export(t, app, app.Admin, transfer.XLSX), everyLink(t, app)
	report := importAs(t, app, app.Admin, exported, options)
	if report.Existing != len(before) || len(report.Problems)+len(report.Losses) > 0 {
		t.Errorf("got %+v", report)
	}

	book := openWorkbook(t, exported)
	expect.NoError(t, book.SetCellStr("Links", expect.Value(book.SearchSheet("Links", "007"))[0], "7"))
	report = importAs(t, app, app.Admin, expect.Value(book.WriteToBuffer()).String(), options)
	expect.Equal(t, "updated", report.Updated, 1)
	expect.Equal(t, "title", find(t, app, "bond", "").Title, "7")
}

func TestAWorkbookIsNotWrittenIfACellWouldBeCut(t *testing.T) {
	t.Parallel()
	app := coretest.Start(t)
	long := "https://example.com/" + strings.Repeat("x", 16_360)
	draft := link.Draft{URL: example, Rules: []link.Rule{{URL: long, System: "iOS"}, {URL: long, System: "Android"}}}
	expect.NoError(t, expect.Value(app.Links.CreateMany(t.Context(), app.Admin, []link.Draft{draft}))[0].Err)
	var out strings.Builder
	options := transfer.ExportOptions{Format: transfer.XLSX, TempDir: t.TempDir()}
	_, err := transfer.Export(t.Context(), app.Links, app.Admin, &out, options)
	if !fault.Is(err, fault.InvalidInput) || !strings.Contains(err.Error(), "the rules of http") || out.Len() > 0 {
		t.Errorf("got %v and %d bytes", err, out.Len())
	}
	wantEmptyDir(t, options.TempDir)
}
