package web_test

import (
	"net/http"
	"strings"
	"testing"

	"linkfold/internal/account"
	"linkfold/test/expect"
	"linkfold/test/harness"
)

func TestAnUpdateShowsItsChangesFirst(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	b := signedIn(t, app, app.NewKey("member", account.Member))
	b.upload("/-/transfer", "code,url\none,https://example.com/a\n").want(http.StatusOK, "1 link created")
	const file = "code,url,title\none,https://example.com/b,<b>Sale\n"
	plain := b.upload("/-/transfer?dry=1", file).want(http.StatusOK, "update existing links")

	held := b.upload("/-/transfer", file, "update", "on", "seen", plain.seen()).
		want(http.StatusOK, "Make these changes", "https://example.com/b")
	expect.Equal(t, "markup in the page", strings.Contains(held.Body, "<b>Sale"), false)
	expect.Equal(t, "before consent", find(t, app, "one").URL, "https://example.com/a")
	done := b.upload("/-/transfer", file, "update", "on", "seen", held.seen()).
		want(http.StatusOK, "1 link updated")
	expect.Equal(t, "title", find(t, app, "one").Title, "<b>Sale")
	b.upload("/-/transfer/results", file, done.uploadFields("/-/transfer/results")...).want(http.StatusOK, "/one,")
}

func TestResultsOfALinkForEachRow(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	b := signedIn(t, app, app.NewKey("member", account.Member))
	const file = "url\nhttps://example.com/a\nhttps://example.com/a\n"
	b.upload("/-/transfer", file).want(http.StatusOK, "Nothing is imported yet", "a link for each row")
	b.upload("/-/transfer", file, "tags", `5" disk`).want(http.StatusUnprocessableEntity, "quotation mark")

	done := b.upload("/-/transfer", file, "eachRow", "on", "tags", "autumn, mail").want(http.StatusOK, "2 links created")
	results := b.upload("/-/transfer/results", file, done.uploadFields("/-/transfer/results")...).want(http.StatusOK)
	rows := strings.Fields(results.Body)
	expect.Equal(t, "two rows with different links", len(rows) == 3 && rows[1] != rows[2], true)
	expect.Equal(t, "tagged", strings.Count(b.get("/-/transfer/export?format=jsonl&tag=mail").Body, "\n"), 2)
}
