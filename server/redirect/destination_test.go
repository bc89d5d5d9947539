package redirect_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"linkfold/internal/domain"
	"linkfold/internal/fault"
	"linkfold/internal/link"
	"linkfold/test/coretest"
	"linkfold/test/expect"
	"linkfold/test/harness"
)

func TestDestinations(t *testing.T) {
	t.Parallel()
	type row struct {
		Why, Input, Location string
		Error                fault.Code
	}
	var rows []row
	expect.NoError(t, json.Unmarshal(expect.Value(os.ReadFile("testdata/destinations.json")), &rows))
	longest := example + strings.Repeat("a", domain.MaxURLBytes-len(example))
	rows = append(rows,
		row{Why: "the longest", Input: longest, Location: longest},
		row{Why: "too long", Input: longest + "a", Error: fault.InvalidURL},
		row{Why: "too long once escaped", Input: example + strings.Repeat("é", 6000), Error: fault.InvalidURL},
		row{Why: "capitals and the default port", Input: "HTTPS://Example.COM:443/A", Location: "https://example.com/A"},
		row{
			Why:   "a backslash ends the host",
			Input: `https://example.com\@other.example/`, Location: "https://example.com/@other.example/",
		},
		row{Why: "localhost with a port", Input: "localhost:3000/x", Location: "https://localhost:3000/x"},
		row{Why: "no scheme, but slashes", Input: "//example.com/x", Location: "https://example.com/x"},
		row{Why: "a telephone number is no port", Input: "tel:5551234", Error: fault.InvalidURL},
		row{Why: "an e-mail address", Input: "team@example.com", Error: fault.InvalidURL},
		row{Why: "a number", Input: "3.14", Error: fault.InvalidURL},
		row{Why: "a path", Input: "/docs/page.html", Error: fault.InvalidURL},
		row{Why: "not UTF-8", Input: example + "\xff", Error: fault.InvalidURL},
	)
	app := harness.Start(t)
	cold := app.Peer()
	for _, row := range rows {
		t.Run(row.Why, func(t *testing.T) {
			l, _, err := app.Links.Create(t.Context(), app.Admin, link.Draft{URL: row.Input})
			if row.Error != "" {
				coretest.Refused(t, err, row.Error, "URL")
				return
			}
			expect.NoError(t, err)
			redirects(t, app.Visit(l.Code), row.Location)
			redirects(t, cold.Visit(l.Code), row.Location)
		})
	}
}

func TestOwnShortLinksAreRefused(t *testing.T) {
	t.Parallel()
	app := harness.Start(t, "--base-url=https://go.example.com")
	expect.Value(app.Domains.Add(t.Context(), app.Admin, "short.example", domain.Patch{}))
	l := app.Create(app.Admin, link.Draft{URL: example})
	for _, own := range []string{
		l.ShortURL, "http://GO.example.com/later", "go.example.com./x",
		"https://go.example.com/-/../x", "https://short.example/x",
	} {
		for _, err := range []error{
			app.CreateErr(app.Admin, link.Draft{URL: own}),
			expect.ErrorOf(app.Links.Update(t.Context(), app.Admin, l.Key, link.PatchOf(link.Draft{URL: own}))),
			app.CreateErr(app.Admin, link.Draft{URL: example, Rules: []link.Rule{{URL: own, Weight: 5}}}),
		} {
			coretest.Refused(t, err, fault.InvalidURL, "short link")
		}
	}
	expect.NoError(t, app.CreateErr(app.Admin, link.Draft{URL: "https://go.example.com/-/links"}))
}

func TestFurtherSchemes(t *testing.T) {
	t.Parallel()
	app := harness.Start(t, "--allow-schemes=mailto,FTP:")
	l := app.Create(app.Admin, link.Draft{URL: "MAILTO:team@example.com?subject=a b"})
	redirects(t, app.Visit(l.Code), "mailto:team@example.com?subject=a%20b")
	err := app.CreateErr(app.Admin, link.Draft{URL: "ftp://user:pass@example.com/"})
	coretest.Refused(t, err, fault.InvalidURL, "password")
	coretest.Refused(t, app.CreateErr(app.Admin, link.Draft{URL: "ssh://example.com"}), fault.InvalidURL, "ssh:")
}

func TestForwardQuery(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	for _, c := range []struct{ url, query, want string }{
		{"?a=1#top", "?My%20Key=2&a=9", "?a=1&My%20Key=2#top"},
		{"?a=1", "?%61=9&b&b=2", "?a=1&b&b=2"},
		{"#/app?a=1", "?a=2", "?a=2#/app?a=1"},
		{"?", "?a=2", "?a=2"},
		{"?a=1", "", "?a=1"},
	} {
		l := app.Create(app.Admin, link.Draft{URL: example + c.url, Switches: forwardQuery})
		redirects(t, app.Visit(l.Code+c.query), example+c.want)
	}
	redirects(t, app.Visit(app.Create(app.Admin, link.Draft{URL: example}).Code+"?a=1"), example)
}
