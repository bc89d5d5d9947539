package web_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"linkfold/internal/account"
	"linkfold/test/expect"
	"linkfold/test/harness"
)

// cellOf checks that a page is the download of a workbook, and returns one of its cells.
func cellOf(t *testing.T, download page, cell string) string {
	t.Helper()
	if !strings.HasSuffix(download.Header.Get("Content-Disposition"), `.xlsx"`) {
		t.Fatalf("no workbook: %v", download.Header)
	}
	book, err := excelize.OpenReader(strings.NewReader(download.Body))
	expect.NoError(t, err)
	defer book.Close()
	return expect.Value(book.GetCellValue("Links", cell))
}

func TestWorkbooksComeAndGo(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	b := signedIn(t, app, app.NewKey("member", account.Member))
	book := excelize.NewFile()
	expect.NoError(t, book.SetSheetRow("Sheet1", "A1", &[]string{"url", "code"}))
	expect.NoError(t, book.SetSheetRow("Sheet1", "A2", &[]string{"https://example.com/a", "007"}))
	expect.NoError(t, book.SetSheetRow("Sheet1", "A5", &[]string{"<b>", "bad"}))
	file := expect.Value(book.WriteToBuffer()).String()

	held := b.upload("/-/transfer", file).want(http.StatusOK, "from the sheet", "Row 5")
	done := b.upload("/-/transfer", file, "seen", held.seen()).want(http.StatusOK, "1 link created")
	results := b.upload("/-/transfer/results", file, done.uploadFields("/-/transfer/results")...)
	expect.Equal(t, "short link", cellOf(t, results, "C2"), find(t, app, "007").ShortURL)
	expect.Equal(t, "code", cellOf(t, b.get(b.get("/-/").labelled("Excel")), "D2"), "007")
	b.upload("/-/transfer", file[:len(file)/2]).want(http.StatusUnprocessableEntity, "damaged or incomplete")
}
