package web_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"linkfold/internal/link"
	"linkfold/test/expect"
	"linkfold/test/harness"
)

const newLink = "/-/links/new"

func find(t *testing.T, app *harness.App, code string) *link.Link {
	t.Helper()
	l, err := app.Links.Find(t.Context(), app.Admin, code, "")
	expect.NoError(t, err)
	return l
}

func TestEveryOptionInTheViewersZone(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	b := signedIn(t, app, app.AdminKey)
	b.setZone("Asia/Kolkata")
	form := b.get(newLink)
	// The form keeps the zone that it was shown in.
	b.setZone("Europe/Berlin")
	form.submit(newLink, "url", "https://example.com/p?b=%7e&utm_source=old#top", "alias", "café", "title", "Sale",
		"tags", `one, "two, three",`, "utm_source", "a&b c", "activeFrom", "2090-01-01T09:00",
		"expiresAt", "2090-02-01T00:00", "maxClicks", " 5 ", "password", " secret", "forwardQuery", "on").follow()

	got := find(t, app, "café")
	want := link.Settings{
		URL: "https://example.com/p?b=%7e&utm_source=a%26b+c#top", Title: "Sale", Tags: []string{"one", "two, three"},
		ActiveFrom: time.Date(2090, 1, 1, 3, 30, 0, 0, time.UTC),
		ExpiresAt:  time.Date(2090, 1, 31, 18, 30, 0, 0, time.UTC),
		MaxClicks:  5, PasswordHash: got.PasswordHash, Switches: link.Switches{ForwardQuery: true},
	}
	expect.Equal(t, "settings", cmp.Diff(want, got.Settings), "")
	expect.Equal(t, "password", got.HasPassword(), true)
	overview := b.get("/-/links/"+got.ID()).want(http.StatusOK, "1 Jan 2090, 04:30", "Scheduled")
	expect.Equal(t, "QR code", overview.click("download", "café.svg").Header.Get("Content-Type"), "image/svg+xml")
}

func TestMistakesStandBesideTheirFields(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	app.Create(app.Admin, link.Draft{URL: "https://example.com/", Alias: "taken"})
	b := signedIn(t, app, app.AdminKey)
	b.setZone("America/New_York")
	form := b.get(newLink)
	for _, c := range []struct{ field, typed, message string }{
		{"url", "javascript:alert(1)", "must start with"},
		{"alias", "TAKEN", "taken"},
		{"tags", `5" disk`, "quotation marks"},
		{"expiresAt", "2001-01-01T00:00", "already passed"},
		{"expiresAt", "tomorrow", "such as"},
		{"activeFrom", "2090-03-12T02:30", "does not exist in America/New_York"},
		{"maxClicks", "1.000", "whole number"},
		{"maxClicks", "0", "whole number"},
		{"permanent", "on", "cannot have"},
	} {
		again := form.submit(newLink, "url", "https://example.com/", "title", "Kept", "maxClicks", "3", c.field, c.typed).
			wantMistake(c.field, c.message)
		expect.Equal(t, c.field, again.fields(newLink).Get(c.field), c.typed)
		expect.Equal(t, "title", again.fields(newLink).Get("title"), "Kept")
	}
	expect.Equal(t, "links", b.get("/-/").codes(), "taken")
}

func TestADoubleClickMakesOneLink(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	form := signedIn(t, app, app.AdminKey).get(newLink)
	create := func(title string) string {
		return form.submit(newLink, "url", "https://example.com/", "title", title).follow().codes()
	}
	first := create("One")
	expect.Equal(t, "after a repeat", create("One"), first)
	if create("Two") == first {
		t.Error("a changed form made no link")
	}
}

func TestAnEditTouchesOnlyWhatWasChanged(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	l := app.Create(app.Admin, link.Draft{
		URL: "https://example.com/?utm_source=a%20b&x=1&utm_term=%ff", Tags: []string{`5" disk`, "a, b"},
		Password:  "secret",
		ExpiresAt: new(time.Date(2090, 1, 1, 0, 0, 59, 0, time.UTC)), Switches: link.Switches{ForwardQuery: true},
	})
	b, edit := signedIn(t, app, app.AdminKey), "/-/links/"+l.ID()+"/edit"
	form := b.get(edit)
	form.wantNo(l.PasswordHash)
	expect.Equal(t, "source", form.fields(edit).Get("utm_source"), "a b")

	meanwhile, err := app.Links.Update(t.Context(), app.Admin, l.Key, link.PatchOf(link.Draft{MaxClicks: new(7)}))
	expect.NoError(t, err)
	form.submit(edit, "title", "New").follow()
	want := meanwhile.Settings
	want.Title = "New"
	expect.Equal(t, "settings", cmp.Diff(want, find(t, app, l.Code).Settings), "")

	form = b.get(edit)
	form.submit(edit, "utm_source", "", "expiresAt", "", "removePassword", "on", "forwardQuery", "", "tags",
		form.fields(edit).Get("tags")+", c").follow()
	want = link.Settings{URL: "https://example.com/?x=1&utm_term=%ff", Title: "New",
		Tags: []string{`5" disk`, "a, b", "c"}, MaxClicks: 7}
	expect.Equal(t, "settings", cmp.Diff(want, find(t, app, l.Code).Settings), "")
	b.get("/-/links/"+l.ID()+"/history").want(http.StatusOK, "Expiry1 Jan 2090, 00:00None", "Forward queryonoff")
}

func TestRules(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	l := app.Create(app.Admin, link.Draft{URL: "https://example.com/"})
	b, path := signedIn(t, app, app.AdminKey), "/-/links/"+l.ID()+"/rules"
	saved := func() string { return fmt.Sprint(find(t, app, l.Code).Rules) }

	form := b.get(path).submit(path, "add", "1").
		submit(path, "url1", "example.com/b", "weight1", "50%", "add", "1").
		submit(path, "url2", "nowhere", "system2", "Linux", "country2", "Germany", "add", "1").
		submit(path, "raise", "2").want(http.StatusOK, "Not saved yet")
	expect.Equal(t, "before saving", saved(), "[]")
	form.submit(path).wantMistake("url1", "https://").
		submit(path, "url1", "example.com/linux").wantMistake("rule1", "country code").
		submit(path, "country1", "").wantRedirect(path)
	expect.Equal(t, "saved", saved(), "[Linux → https://example.com/linux 50% → https://example.com/b]")

	app.Visit(l.Code)
	app.FlushClicks()
	b.get("/-/links/"+l.ID()).want(http.StatusOK, "Destinations", "example.com/linux1100%")
	b.get(path).submit(path, "remove", "1").submit(path, "remove", "1").submit(path).wantRedirect(path)
	expect.Equal(t, "after removing", saved(), "[]")
}

func TestACountryRuleSaysWhatItNeeds(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	l := app.Create(app.Admin, link.Draft{URL: "https://example.com/",
		Rules: []link.Rule{{Country: "DE", URL: "https://example.com/de"}}})
	signedIn(t, app, app.AdminKey).get("/-/links/"+l.ID()+"/rules").want(http.StatusOK, "a country rule takes nobody")
}

func TestEverySwitchIsInTheFormsAndTheHistory(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	b := signedIn(t, app, app.AdminKey)
	for _, sw := range link.AllSwitches() {
		name, set, unset := string(sw.Field), "on", ""
		b.get(newLink).want(http.StatusOK, sw.FormLabel, sw.Help).
			submit(newLink, "url", "https://example.com/", "alias", name, name, set).follow()
		l := find(t, app, name)
		expect.Equal(t, name+" after the create", sw.IsSet(l.Switches), true)

		path := "/-/links/" + l.ID()
		b.get(path).want(http.StatusOK, sw.Detail.On)
		form := b.get(path + "/edit")
		expect.Equal(t, name+" in the edit form", form.fields(path+"/edit").Get(name), set)
		form.submit(path+"/edit", name, unset).follow().want(http.StatusOK, sw.Detail.Off)
		expect.Equal(t, name+" after the edit", find(t, app, name).Switches, link.Switches{})
		b.get(path+"/history").want(http.StatusOK, sw.Label+set)
	}
}
