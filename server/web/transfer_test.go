package web_test

import (
	"io"
	"mime/multipart"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"linkfold/internal/account"
	"linkfold/test/expect"
	"linkfold/test/harness"
)

func (b *browser) upload(path, content string, fields ...string) page {
	var body strings.Builder
	form := multipart.NewWriter(&body)
	for pair := range slices.Chunk(fields, 2) {
		expect.NoError(b.t, form.WriteField(pair[0], pair[1]))
	}
	file, err := form.CreateFormFile("file", "links.csv")
	expect.NoError(b.t, err)
	_, err = io.WriteString(file, content)
	expect.NoError(b.t, err)
	expect.NoError(b.t, form.Close())
	return b.do(http.MethodPost, path, body.String(), "Content-Type", form.FormDataContentType())
}

// seen returns the token by which the page's form tells that its report has been seen.
func (p page) seen() string {
	p.t.Helper()
	value, _ := attribute(p.first("name", "seen"), "value")
	return value
}

// uploadFields lists what the form with this action would send beside its file.
func (p page) uploadFields(action string) []string {
	p.t.Helper()
	var fields []string
	for name, values := range p.fields(action) {
		fields = append(fields, name, values[0])
	}
	return fields
}

func TestImportAndExport(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	b := signedIn(t, app, app.NewKey("member", account.Member))
	const file = "url,code,expires\nhttps://example.com/a,one,03/04/2091\n<b>,two,\nhttps://example.com/c,three,\n"

	dry := b.upload("/-/transfer?dry=1", file, "dateOrder", "day-first").
		want(http.StatusOK, "2 links would be created", "Line 3")
	expect.Equal(t, "after the dry run", app.Visit("one").Status, http.StatusNotFound)
	b.upload("/-/transfer", file, "dateOrder", "day-first", "seen", dry.seen()).
		want(http.StatusOK, "2 links created")
	expect.Equal(t, "expiry", find(t, app, "one").ExpiresAt.Month().String(), "April")

	b.get("/-/?search=three").click("class", "button small").want(http.StatusOK, "\ufeffshortUrl", "example.com/c").
		wantNo("example.com/a")
	expect.Equal(t, "lines", strings.Count(b.get("/-/transfer/export?format=jsonl").Body, "\n"), 2)
	empty := b.get("/-/transfer/export?format=jsonl&tag=none")
	if !strings.HasSuffix(empty.Header.Get("Content-Disposition"), `.jsonl"`) {
		t.Errorf("an empty export is no file: %v", empty.Header)
	}
	b.get("/-/transfer/export?format=pdf").want(http.StatusUnprocessableEntity, "csv, xlsx or jsonl")
}

func TestAFileThatCannotBeRead(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	b := signedIn(t, app, app.AdminKey)
	b.upload("/-/transfer", "name,age\n"+strings.Repeat("a,1\n", 1<<20)).
		want(http.StatusUnprocessableEntity).first("role", "alert")
	b.post("/-/transfer").want(http.StatusUnprocessableEntity, "Choose a file")
}

func TestAnImportThatLosesSomethingAsksFirst(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	b := signedIn(t, app, app.AdminKey)
	const file = "shortCode,longUrl\none,https://example.com/a\n"
	held := b.upload("/-/transfer", file).
		want(http.StatusOK, "Nothing is imported yet", "arrive open", "/rest/v3/short-urls")
	seen := held.seen()
	b.upload("/-/transfer", file+"two,https://example.com/b\n", "seen", seen).want(http.StatusOK, "Import anyway")
	expect.Equal(t, "before agreeing", app.Visit("one").Status, http.StatusNotFound)
	b.upload("/-/transfer", file, "seen", seen).want(http.StatusOK, "1 link created")
	expect.Equal(t, "after agreeing", app.Visit("one").Location(), "https://example.com/a")
}

func TestImportPressedTwice(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	b := signedIn(t, app, app.AdminKey)
	fields := b.get("/-/transfer").uploadFields("/-/transfer")
	const file = "url\nhttps://example.com/a\nhttps://example.com/b\n"
	press := func() {
		b.upload("/-/transfer", file, fields...).want(http.StatusOK, "2 links created, 0 already there")
	}
	var presses sync.WaitGroup
	presses.Go(press)
	presses.Go(press)
	presses.Wait()
	press()
	b.upload("/-/transfer", file+"https://example.com/c\n", fields...).
		want(http.StatusOK, "1 link created, 2 already there")
}

func TestDownloadingResultsChangesNothing(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	key := app.NewKey("member", account.Member)
	b := signedIn(t, app, key)
	const fileA, fileB = "url,title\nhttps://example.com/a,Café\n", "url,code\nhttps://example.com/b,fromB\n"
	fields := b.upload("/-/transfer", fileA).want(http.StatusOK, "1 link created").uploadFields("/-/transfer/results")

	b.upload("/-/transfer/results", fileB, fields...).
		want(http.StatusUnprocessableEntity, "not the file that was imported")
	expect.Equal(t, "the other file's link", app.Visit("fromB").Status, http.StatusNotFound)

	peer := app.Peer()
	results := signedIn(t, peer, key).upload("/-/transfer/results", fileA, fields...).
		want(http.StatusOK, "\ufeffurl,title,short_url")
	expect.Equal(t, "results", results.Header.Get("Content-Disposition"), `attachment; filename="short-links.csv"`)
	_, code, _ := strings.Cut(results.Body, peer.Domains.BaseURL()+"/")
	expect.Equal(t, "the short link", app.Visit(strings.TrimSuffix(code, ",\n")).Location(), "https://example.com/a")

	other := signedIn(t, app, app.NewKey("other", account.Member))
	other.upload("/-/transfer/results", fileA, fields...).want(http.StatusOK, "Café,,The link has not been imported")
	expect.Equal(t, "links of the other member", other.get("/-/transfer/export?format=jsonl").Body, "")

	expect.Eventually(t, "the uploads leave the disk", func() bool {
		left, err := filepath.Glob(filepath.Join(app.Site.DataDir, "import-*"))
		return err == nil && len(left) == 0
	})
}

func TestAnImportReadsTimesInTheViewersZone(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	b := signedIn(t, app, app.AdminKey)
	b.setZone("Europe/Berlin")
	fields := b.get("/-/transfer").want(http.StatusOK, "are read in Europe/Berlin").uploadFields("/-/transfer")
	b.upload("/-/transfer", "url,alias,expires\nhttps://example.com/,one,3/31/2040 17:20\n", fields...).
		want(http.StatusOK)
	expect.Equal(t, "expiry", find(t, app, "one").ExpiresAt, time.Date(2040, 3, 31, 15, 20, 0, 0, time.UTC))
}
