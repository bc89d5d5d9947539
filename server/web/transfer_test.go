package web_test

import (
	"io"
	"mime/multipart"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"linkfold/internal/account"
	"linkfold/test/harness"
)

func (b *browser) upload(path, content string, fields ...string) page {
	var body strings.Builder
	form := multipart.NewWriter(&body)
	for pair := range slices.Chunk(fields, 2) {
		must(b.t, form.WriteField(pair[0], pair[1]))
	}
	file, err := form.CreateFormFile("file", "links.csv")
	must(b.t, err)
	_, err = io.WriteString(file, content)
	must(b.t, err)
	must(b.t, form.Close())
	return b.do(http.MethodPost, path, body.String(), "Content-Type", form.FormDataContentType())
}

func TestImportAndExport(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	b := signedIn(t, app, app.NewKey("member", account.Member))
	const file = "url,code,expires\nhttps://example.com/a,one,03/04/2091\n<b>,two,\nhttps://example.com/c,three,\n"

	b.upload("/-/transfer?dry=1", file, "dateOrder", "day-first").want(http.StatusOK, "2 links would be created", "Line 3")
	equal(t, "after the dry run", app.Visit("one").Status, http.StatusNotFound)
	b.upload("/-/transfer", file, "dateOrder", "day-first").want(http.StatusOK, "2 links created")
	equal(t, "expiry", find(t, app, "one").ExpiresAt.Month().String(), "April")

	results := b.upload("/-/transfer/results", file, "dateOrder", "day-first").want(http.StatusOK, app.URL+"/one", app.URL+"/three")
	equal(t, "results", results.Header.Get("Content-Disposition"), `attachment; filename="short-links.csv"`)
	harness.Eventually(t, "the results leave the disk", func() bool {
		left, err := filepath.Glob(filepath.Join(app.Site.DataDir, "import-*"))
		return err == nil && len(left) == 0
	})

	b.get("/-/?search=three").click("class", "button small").want(http.StatusOK, "\ufeffshortUrl", "example.com/c").wantNo("example.com/a")
	equal(t, "lines", strings.Count(b.get("/-/transfer/export?format=jsonl").Body, "\n"), 2)
	if empty := b.get("/-/transfer/export?format=jsonl&tag=none"); !strings.HasSuffix(empty.Header.Get("Content-Disposition"), `.jsonl"`) {
		t.Errorf("an empty export is no file: %v", empty.Header)
	}
	b.get("/-/transfer/export?format=pdf").want(http.StatusUnprocessableEntity, "csv or jsonl")
}

func TestAFileThatCannotBeRead(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	b := signedIn(t, app, app.AdminKey)
	b.upload("/-/transfer", "name,age\n"+strings.Repeat("a,1\n", 1<<20)).want(http.StatusUnprocessableEntity).first("role", "alert")
	b.post("/-/transfer").want(http.StatusUnprocessableEntity, "Choose a file")
}
