package web_test

import (
	"archive/zip"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"linkfold/internal/account"
	"linkfold/internal/link"
	"linkfold/internal/sharing"
	"linkfold/test/expect"
	"linkfold/test/harness"
)

// selecting returns what the list's bar sends with these rows selected, or with no codes all that match.
func (p page) selecting(codes ...string) url.Values {
	p.t.Helper()
	fields := fieldsOf(p.first("id", "selection"))
	if len(codes) == 0 {
		fields.Set("all", "1")
	}
	for _, code := range codes {
		id, _ := attribute(p.first("value", link.Key{Code: code}.ID()), "value")
		fields.Add("id", id)
	}
	return fields
}

// ask presses one of the bar's buttons.
func (p page) ask(action string, codes ...string) page {
	p.t.Helper()
	p.first("formaction", "/-/bulk/"+action)
	return p.get("/-/bulk/" + action + "?" + p.selecting(codes...).Encode())
}

// agree sends the form of a page that asks before a change.
func (p page) agree(fields ...string) page {
	p.t.Helper()
	form := p.first("data-busy", "")
	action, _ := attribute(form, "action")
	return p.send(action, changed(fieldsOf(form), fields))
}

func countLinks(t *testing.T, app *harness.App, filter link.Filter) int {
	t.Helper()
	return int(expect.Value(app.Links.Count(t.Context(), app.Admin, filter)))
}

func TestEachActionChangesTheSelectedRowsAlone(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	createTagged(app, "red", 3)
	ops := app.NewActor("Ops", account.Member).User
	b := signedIn(t, app, app.AdminKey)
	b.setZone("Asia/Tokyo")
	list := b.get("/-/?tag=red&order=OLDEST")
	untouched := find(t, app, "red2")
	do := func(action, result string, fields ...string) *link.Link {
		t.Helper()
		done := list.ask(action, "red0", "red1").want(http.StatusOK, "2 links").agree(fields...)
		expect.Equal(t, "the list", strings.HasSuffix(done.Location(), "&order=OLDEST&tag=red"), true)
		done.follow().want(http.StatusOK, result)
		return find(t, app, "red1")
	}

	tagged := do("add-tags", "Added tags to 2 links.", "tags", `Spring, "a, b",`)
	expect.Equal(t, "added", tagged.Tags, []string{"red", "Spring", "a, b"})
	do("add-tags", "Added tags to 0 links. 2 were so already.", "tags", "spring")
	expect.Equal(t, "removed", len(do("remove-tags", "Removed tags from 2 links.", "tags", "SPRING").Tags), 2)
	expiring := do("set-expiry", "Set the expiry of 2 links.", "expiresAt", "2099-03-04T09:30")
	expect.Equal(t, "expiry", expiring.ExpiresAt.UTC().Format(time.RFC3339), "2099-03-04T00:30:00Z")
	expect.Equal(t, "no expiry", do("clear-expiry", "Cleared the expiry of 2 links.").ExpiresAt.IsZero(), true)
	expect.Equal(t, "sharing", do("share", "sharing of 2 links.", "sharing", "TEAM_EDIT").Sharing, sharing.TeamEdit)
	expect.Equal(t, "archived", do("archive", "Archived 2 links.").Status, link.Archived)
	expect.Equal(t, "restored", do("restore", "Restored 2 links.").Status, link.Active)
	expect.Equal(t, "owner", do("give", "Gave 2 links to Ops.", "ownerId", fmt.Sprint(ops.ID)).Owner.ID, ops.ID)
	left := list.ask("delete", "red0", "red1").want(http.StatusOK, "Delete 2 links?").agree().follow()
	expect.Equal(t, "left", left.want(http.StatusOK, "Deleted 2 links.").codes(), "red2")
	expect.Equal(t, "the other row", find(t, app, "red2").Version, untouched.Version)
}

func TestAMistakeInABulkFormChangesNothing(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	createTagged(app, "red", 2)
	list := signedIn(t, app, app.AdminKey).get("/-/")
	before := find(t, app, "red0").Version
	for _, c := range []struct{ action, field, typed, cause string }{
		{"add-tags", "tags", " , ", "at least one"},
		{"add-tags", "tags", strings.Repeat("x", 65), "64"},
		{"remove-tags", "tags", `5" disk`, "quotation mark"},
		{"set-expiry", "expiresAt", "", "Enter a date"},
		{"set-expiry", "expiresAt", "2001-01-01T00:00", ""},
		{"share", "sharing", "", "Choose one"},
	} {
		again := list.ask(c.action).agree(c.field, c.typed).wantMistake(c.field, c.cause).want(422, "2 links")
		expect.Equal(t, "kept", again.fields("/-/bulk/"+c.action).Get(c.field), c.typed)
	}
	list.ask("give").agree("ownerId", "999").want(http.StatusUnprocessableEntity, "Choose the colleague")
	expect.Equal(t, "version", find(t, app, "red0").Version, before)
}

func TestAllThatMatchIsWhatTheListShowed(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	app.CreateTagged(app.Admin, "red", 30)
	app.CreateTagged(app.Admin, "blue", 2)
	expect.Value(app.Links.Archive(t.Context(), app.Admin, link.Key{Code: "red0"}))
	b := signedIn(t, app, app.AdminKey)
	list := b.get("/-/?tags=red").click("rel", "next").want(http.StatusOK, "Select all that match")
	app.Create(app.Admin, link.Draft{URL: "https://example.com/", Alias: "later", Tags: []string{"red"}})

	expect.Equal(t, "the bar's count", b.get("/-/live/count?"+list.selecting().Encode()).Body, "[\"29\"]\n")
	done := list.ask("delete").want(http.StatusOK, "Delete 29 links?").agree().follow()
	expect.Equal(t, "the list's first page", done.want(http.StatusOK, "Deleted 29 links.").codes(), "later")
	expect.Equal(t, "others", countLinks(t, app, link.Filter{IncludeArchived: true}), 4)
}

func TestADamagedSelectionNeverWidens(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	createTagged(app, "red", 2)
	b := signedIn(t, app, app.AdminKey)
	whole := b.get("/-/?tag=red").selecting()
	for _, damage := range [][]string{
		{"list", ""}, {"list", "/-/users"}, {"list", "//example.com/-/"}, {"list", "/-/?tag=%zz"},
		{"list", "/-/?owner=x"}, {"list", "/-/?status=LOST"}, {"list", "/-/?createdTo=soon"}, {"shown", ""},
		{"listZone", ""}, {"listZone", "Mars/Olympus"}, {"all", "", "id", "*"},
	} {
		b.send("/-/bulk/archive", changed(maps.Clone(whole), damage)).want(http.StatusUnprocessableEntity)
	}
	b.send("/-/bulk/archive", changed(whole, []string{"all", ""})).follow().want(http.StatusOK, "Select some links")
	expect.Equal(t, "current links", countLinks(t, app, link.Filter{}), 2)
}

func TestADeleteRunsOnlyOnTheNumberThatWasAgreedTo(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	createTagged(app, "red", 2)
	createTagged(app, "blue", 1)
	b := signedIn(t, app, app.AdminKey)
	list := b.get("/-/?tag=red")
	b.send("/-/bulk/delete", list.selecting()).want(http.StatusConflict, "Delete 2 links?")
	question, otherTab := list.ask("delete"), list.ask("delete")
	red := link.PatchOf(link.Draft{Tags: []string{"red"}})
	expect.Value(app.Links.Update(t.Context(), app.Admin, link.Key{Code: "blue0"}, red))

	question = question.agree().want(http.StatusConflict, "nothing was done", "Delete 3 links?")
	first, doubleClick := question.agree(), question.agree()
	expect.Equal(t, "a double click", doubleClick.Location(), first.Location())
	for range 2 {
		first.follow().want(http.StatusOK, "Deleted 3 links.")
	}
	otherTab.agree().want(http.StatusConflict, "Nothing to do")
	list.ask("delete").want(http.StatusOK, "Nothing to do")
}

func TestAColleaguesLinkFailsAloneWithItsReason(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	key := app.NewKey("member", account.Member)
	share := func(actor account.Actor, alias string, level sharing.Level, password string) {
		app.Create(actor, link.Draft{
			URL: "https://example.com/" + alias + "-page", Alias: alias, Sharing: &level, Password: password,
		})
	}
	share(app.Actor(key), "mine", sharing.TeamView, "")
	share(app.Admin, "edited", sharing.TeamEdit, "open sesame")
	share(app.Admin, "viewed", sharing.TeamView, "")
	b := signedIn(t, app, key)
	team := b.get("/-/team")

	question := team.ask("add-tags", "mine", "edited", "viewed").want(http.StatusOK, "to 2 links", "also selected 1 link")
	question.wantNo("edited-page")
	question.agree("tags", "ads").follow().
		want(http.StatusOK, "Team directory", "Added tags to 2 links. 1 failed.", "but not change it", "/viewed")
	team.ask("archive", "viewed").want(http.StatusOK, "Nothing to do", "belong to colleagues")
	team.ask("delete").want(http.StatusOK, "Delete 1 link?", "also selected 2 links").agree().follow().
		want(http.StatusOK, "Deleted 1 link. 2 failed.")
	expect.Equal(t, "left", countLinks(t, app, link.Filter{}), 2)
}

func TestAReadOnlyKeyGetsNoBulkControls(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	createTagged(app, "red", 1)
	_, key, err := app.Accounts.CreateKey(t.Context(), app.Admin, account.KeyDraft{ReadOnly: true})
	expect.NoError(t, err)
	reader := signedIn(t, app, key)
	reader.get("/-/").want(http.StatusOK, "red0").wantNo(`type="checkbox"`)
	reader.get("/-/tags").want(http.StatusOK, "red").wantNo("Rename")
	selected := signedIn(t, app, app.AdminKey).get("/-/").selecting()
	reader.send("/-/bulk/archive", selected).want(http.StatusForbidden, "read-only")
	reader.post("/-/tags/delete", "name", "red").want(http.StatusForbidden, "read-only")
}

func TestASelectionOutlastsASignIn(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	createTagged(app, "red", 2)
	question := signedIn(t, app, app.AdminKey).get("/-/").ask("add-tags")
	app.Clock.Advance(account.SessionLifetime)
	createTagged(app, "later", 1)
	back := question.agree("tags", "spring").follow().submit("/-/login", "key", app.AdminKey).follow()
	expect.Equal(t, "before it is sent again", countLinks(t, app, link.Filter{Tag: "spring"}), 0)
	back.want(http.StatusOK, "not saved yet").agree().follow().want(http.StatusOK, "Added tags to 2 links.")
}

func TestALongChangeGoesOnInSteps(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	app.CreateTagged(app.Admin, "red", 1200)
	b := signedIn(t, app, app.AdminKey)
	b.client = app.HurriedDashboard()
	started := b.get("/-/?tag=red").ask("archive").agree()
	run := started.Location()
	progress := started.follow().want(http.StatusOK, "Archive 1,200 links", "500 of 1,200 links")
	b.get(progress.labelled("Stop here")).want(http.StatusOK, "Archived 500 links.", "stopped before its end")
	signedIn(t, app, app.NewKey("editor", account.Editor)).post(run).want(http.StatusNotFound)

	progress.submit(run).follow().want(http.StatusOK, "1,000 of 1,200 links")
	progress.submit(run).follow().want(http.StatusOK, "1,000 of 1,200 links")
	var tabs sync.WaitGroup
	for range 3 {
		tabs.Go(func() { b.post(run) })
	}
	tabs.Wait()
	b.get(run).follow().want(http.StatusOK, "Archived 1,200 links.").wantNo("so already")
	expect.Equal(t, "current links", countLinks(t, app, link.Filter{}), 0)

	app.Clock.Advance(time.Hour)
	b.get(run).want(http.StatusNotFound, "more than an hour")
}

func TestOnlyTheFirstFailuresAreListed(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	app.CreateTagged(app.Admin, "red", 620)
	shared := app.Links.Patching(link.PatchOf(link.Draft{Sharing: new(sharing.TeamView)}))
	expect.Value(app.Links.ChangeMatching(t.Context(), app.Admin, link.Filter{}, "", shared))
	b := signedIn(t, app, app.NewKey("member", account.Member))
	b.client = app.HurriedDashboard()
	run := b.get("/-/team").ask("add-tags").agree("tags", "mine").Location()
	result := b.post(run).follow().want(http.StatusOK, "620 failed", "520 more failed")
	expect.Equal(t, "listed", len(strings.Fields(textOf(result.first("class", "refused")))), link.MaxFailures)
}

func TestTheQRCodesOfASelectionComeAsOneZIP(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	createTagged(app, "red", 3)
	expect.Value(app.Links.Archive(t.Context(), app.Admin, link.Key{Code: "red2"}))
	list := signedIn(t, app, app.AdminKey).get("/-/?tag=red")
	download := func(question page, fields ...string) page {
		const action = "/-/bulk/qr/download"
		return question.get(action + "?" + changed(question.fields(action), fields).Encode())
	}
	names := func(file page) (names []string) {
		for _, entry := range expect.Value(zip.NewReader(strings.NewReader(file.Body), int64(len(file.Body)))).File {
			names = append(names, entry.Name)
		}
		return slices.Sorted(slices.Values(names))
	}
	expect.Equal(t, "all", names(download(list.ask("qr"))), []string{"red0.png", "red1.png"})
	expect.Equal(t, "one row", names(download(list.ask("qr", "red1"), "format", "svg")), []string{"red1.svg"})
	download(list.ask("qr"), "color", "#fefefe").want(http.StatusUnprocessableEntity, "QR codes of 2 links")
}
