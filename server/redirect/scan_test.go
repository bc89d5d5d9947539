package redirect_test

import (
	"net/http"
	"testing"

	"linkfold/internal/click"
	"linkfold/internal/link"
	"linkfold/test/expect"
	"linkfold/test/harness"
)

// scansOf counts the scans among all clicks on a link.
func scansOf(t *testing.T, app *harness.App, l *link.Link) (scans int64) {
	t.Helper()
	app.FlushClicks()
	rows := expect.Value(app.Site.DB(t).QueryContext(t.Context(), `SELECT tally FROM click_totals WHERE code = ?
		UNION ALL SELECT tally FROM click_sums WHERE code = ? AND span = 1`, l.Code, l.Code))
	defer rows.Close()
	for rows.Next() {
		var stored []byte
		expect.NoError(t, rows.Scan(&stored))
		scans += expect.Value(click.DecodeTally(stored, nil)).Scans
	}
	expect.NoError(t, rows.Err())
	return scans
}

func TestTheScanMarkerIsCountedAndNeverForwarded(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	const page = "https://example.com/page"
	l := app.Create(app.Admin, link.Draft{URL: page, Switches: link.Switches{ForwardQuery: true}})
	var scans int64
	for query, want := range map[string]struct {
		forwarded string
		scans     int64
	}{
		"qr": {"", 1}, "qr=": {"", 1}, "qr&qr": {"", 1}, "qr&a=%20b": {"?a=%20b", 1}, "a=1&qr&b": {"?a=1&b", 1},
		"qr=7&qr": {"?qr=7", 1}, "qr=7": {"?qr=7", 0}, "qrs&a=qr": {"?qrs&a=qr", 0}, "a=1": {"?a=1", 0},
	} {
		redirects(t, app.Visit(l.Code+"?"+query), page+want.forwarded)
		scans += want.scans
		expect.Equal(t, "scans after "+query, scansOf(t, app, l), scans)
	}
	redirects(t, app.Visit(l.Code+"?qr", "User-Agent", slackbot), page)
	expect.Equal(t, "scans after a bot's", scansOf(t, app, l), scans)

	own := app.Create(app.Admin, link.Draft{URL: page + "?qr"})
	redirects(t, app.Visit(own.Code+"?qr"), page+"?qr")
}

func TestAScanLastsThroughThePagesBeforeALink(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	protected := app.Create(app.Admin, link.Draft{URL: secret, Password: "open sesame", MaxClicks: new(5)})
	form := openForm(t, app, protected.Code+"?qr", "open sesame")
	for range 2 {
		sent := app.Do(http.MethodPost, "/"+protected.Code+"?qr", form, "Content-Type", "application/x-www-form-urlencoded")
		expect.Equal(t, "after the password", sent.Location(), secret)
	}
	expect.Equal(t, "scans with a password", scansOf(t, app, protected), 1)

	staff := app.Create(app.Admin, link.Draft{URL: secret, Switches: staffOnly})
	signIn := app.Visit(staff.Code + "?qr").Location()
	end := follow(t, app, http.MethodGet, signIn[len(app.URL):], "Cookie", cookieOf(t, app, app.Admin))
	expect.Equal(t, "after signing in", end.Location(), secret)
	expect.Equal(t, "scans with a sign-in", scansOf(t, app, staff), 1)
}
