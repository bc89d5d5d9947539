package web_test

import (
	"fmt"
	"net/http"
	"testing"

	"linkfold/internal/account"
	"linkfold/internal/domain"
	"linkfold/internal/link"
	"linkfold/internal/webhook"
	"linkfold/test/expect"
	"linkfold/test/harness"
)

func TestTwoEditsOfOneLinkBothHold(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	b := signedIn(t, app, app.AdminKey)
	destination, source := []string{"url", "https://example.com/new"}, []string{"utm_source", "poster"}
	for _, edits := range [][2][]string{{destination, source}, {source, destination}} {
		l := app.Create(app.Admin, link.Draft{URL: "https://example.com/old?utm_source=mail&utm_medium=a%20b",
			ForceNew: true})
		edit := "/-/links/" + l.ID() + "/edit"
		one, two := b.get(edit), b.get(edit)
		one.submit(edit, edits[0]...).follow()
		two.submit(edit, edits[1]...).follow()
		expect.Equal(t, "destination", find(t, app, l.Code).URL,
			"https://example.com/new?utm_source=poster&utm_medium=a%20b")
	}
}

func TestTheSecondEditOfOneFieldIsTold(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	l := app.Create(app.Admin, link.Draft{URL: "https://example.com/"})
	b, edit := signedIn(t, app, app.AdminKey), "/-/links/"+l.ID()+"/edit"
	one, two := b.get(edit), b.get(edit)
	one.submit(edit, "title", "First", "maxClicks", "50").follow()
	told := two.submit(edit, "title", "Second", "tags", "mine").wantMistake("title", `Someone changed this to "First"`)
	expect.Equal(t, "tags after the refusal", len(find(t, app, l.Code).Tags), 0)

	told.submit(edit).follow()
	got := find(t, app, l.Code)
	expect.Equal(t, "settings", fmt.Sprint(got.Title, got.Tags, got.MaxClicks), "Second[mine] 50")
}

func TestTheSecondPasswordOrPastedParameterIsTold(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	l := app.Create(app.Admin, link.Draft{URL: "https://example.com/"})
	b, edit := signedIn(t, app, app.AdminKey), "/-/links/"+l.ID()+"/edit"
	one, two, three := b.get(edit), b.get(edit), b.get(edit)
	one.submit(edit, "password", "first", "utm_source", "first").follow()
	first := find(t, app, l.Code)

	two.submit(edit, "password", "second").wantMistake("password", "Someone changed the password")
	told := three.submit(edit, "url", "https://example.com/?utm_source=second").wantMistake("utm_source", `"first"`)
	expect.Equal(t, "changes after the refusals", find(t, app, l.Code).Version, first.Version)

	told.submit(edit).follow()
	expect.Equal(t, "destination", find(t, app, l.Code).URL, "https://example.com/?utm_source=second")
	expect.Equal(t, "password", find(t, app, l.Code).PasswordHash, first.PasswordHash)
}

func TestAnEditFromAnOlderVersionIsRefused(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	l := app.Create(app.Admin, link.Draft{URL: "https://example.com/"})
	for i, title := range []string{"First", "Second"} {
		patch := link.PatchOf(link.Draft{Title: title})
		patch.IfVersion = &l.Version
		_, err := app.Links.Update(t.Context(), app.Admin, l.Key, patch)
		expect.Equal(t, title+" is saved", err == nil, i == 0)
	}
	expect.Equal(t, "title", find(t, app, l.Code).Title, "First")
}

func TestTheSecondEditOfTheRulesIsTold(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	l := app.Create(app.Admin, link.Draft{URL: "https://example.com/"})
	b, path := signedIn(t, app, app.AdminKey), "/-/links/"+l.ID()+"/rules"
	saved := func() string { return fmt.Sprint(find(t, app, l.Code).Rules) }
	untouched, one, two := b.get(path), b.get(path).submit(path, "add", "1"), b.get(path).submit(path, "add", "1")

	one.submit(path, "url1", "https://example.com/ios", "system1", "iOS").wantRedirect(path)
	untouched.submit(path).wantRedirect(path)
	told := two.submit(path, "url1", "https://example.com/de", "language1", "de").
		want(http.StatusUnprocessableEntity, "Someone changed the rules", "iOS → https://example.com/ios")
	expect.Equal(t, "after the refusal", saved(), "[iOS → https://example.com/ios]")
	told.submit(path).wantRedirect(path)
	expect.Equal(t, "after saving again", saved(), "[de → https://example.com/de]")
}

func TestUTMFieldsAndPastedDestinations(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	b := signedIn(t, app, app.AdminKey)
	const stored = "https://example.com/a?utm_source=old&x=%7e&utm_campaign={{campaign.name}}#top"
	for _, c := range []struct {
		typed []string
		want  string
	}{
		{[]string{"url", "https://example.com/b?utm_source=new"},
			"https://example.com/b?utm_source=new&utm_campaign={{campaign.name}}"},
		{[]string{"url", "https://example.com/b?utm_source=new", "utm_source", ""},
			"https://example.com/b?utm_source=new&utm_campaign={{campaign.name}}"},
		{[]string{"url", "https://example.com/b#end"},
			"https://example.com/b?utm_source=old&utm_campaign={{campaign.name}}#end"},
		{[]string{"url", "“example.com/b”"}, "https://example.com/b?utm_source=old&utm_campaign={{campaign.name}}"},
		{[]string{"utm_source", "a&b"}, "https://example.com/a?utm_source=a%26b&x=%7e&utm_campaign={{campaign.name}}#top"},
		{[]string{"utm_source", "", "utm_term", "{keyword}"},
			"https://example.com/a?x=%7e&utm_campaign={{campaign.name}}&utm_term={keyword}#top"},
	} {
		l := app.Create(app.Admin, link.Draft{URL: stored, ForceNew: true})
		edit := "/-/links/" + l.ID() + "/edit"
		b.get(edit).submit(edit, c.typed...).follow()
		expect.Equal(t, fmt.Sprint(c.typed), find(t, app, l.Code).URL, c.want)
	}
}

func TestRulesOfferToCarryTheUTMFields(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	l := app.Create(app.Admin, link.Draft{URL: "https://example.com/?utm_source=mail&x=1&utm_content=a%20b"})
	b, path := signedIn(t, app, app.AdminKey), "/-/links/"+l.ID()+"/rules"
	b.get(path).submit(path, "add", "1").want(http.StatusOK, "Add the link’s UTM parameters").
		submit(path, "url1", "https://example.com/b?utm_content=own#top", "weight1", "50").wantRedirect(path)
	expect.Equal(t, "declined", find(t, app, l.Code).Rules[0].URL, "https://example.com/b?utm_content=own#top")

	b.get(path).submit(path, "carryCampaign", "on").follow().wantNo("carryCampaign")
	expect.Equal(t, "accepted", find(t, app, l.Code).Rules[0].URL,
		"https://example.com/b?utm_content=own&utm_source=mail#top")
}

func TestRulesSayWhichTakeNobody(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	l := app.Create(app.Admin, link.Draft{URL: "https://example.com/",
		Rules: []link.Rule{{URL: "https://bad.example/", Weight: 100}}})
	b, path := signedIn(t, app, app.AdminKey), "/-/links/"+l.ID()+"/rules"
	b.get(path).submit(path, "add", "1").submit(path, "url2", "https://example.com/ios", "system2", "iOS").
		wantMistake("rule2", "would take nobody")
	expect.Equal(t, "rules", len(find(t, app, l.Code).Rules), 1)

	_, err := app.Domains.BlockHost(t.Context(), app.Admin, "bad.example", "")
	expect.NoError(t, err)
	b.get(path).want(http.StatusOK, "This host is blocked")
}

func TestAllMistakesOfAFormShowAtOnce(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	signedIn(t, app, app.AdminKey).get(newLink).
		submit(newLink, "url", "nowhere", "alias", "a b", "expiresAt", "2001-01-01T00:00").
		wantMistake("url", "https://").wantMistake("alias", "cannot contain").wantMistake("expiresAt", "already passed")
}

func TestTheSecondEditOfAUserDomainOrWebhookIsTold(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	_, err := app.Domains.Add(t.Context(), app.Admin, "go.example", domain.Patch{})
	expect.NoError(t, err)
	hook, _, err := app.Webhooks.Create(t.Context(), app.Admin, webhook.Draft{URL: "https://hooks.example.com/"})
	expect.NoError(t, err)
	b := signedIn(t, app, app.AdminKey)
	for path, field := range map[string]string{
		fmt.Sprint("/-/users/", app.NewActor("colleague", account.Member).User.ID): "name",
		"/-/domains/go.example":  "rootUrl",
		"/-/webhooks/" + hook.ID: "url",
	} {
		one, two := b.get(path), b.get(path)
		one.submit(path, field, "https://first.example/").follow()
		told := two.submit(path, field, "https://second.example/").wantMistake(field, "first.example")
		expect.Equal(t, path+" after the refusal", b.get(path).fields(path).Get(field), "https://first.example/")
		told.submit(path).follow()
		expect.Equal(t, path+" after saving again", b.get(path).fields(path).Get(field), "https://second.example/")
	}
}
