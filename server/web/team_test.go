package web_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"linkfold/internal/account"
	"linkfold/internal/link"
	"linkfold/internal/sharing"
	"linkfold/test/expect"
	"linkfold/test/harness"
)

const directory = "/-/team"

// team is a server with two members, who are both signed in.
type team struct {
	*harness.App
	owner                account.Actor
	asOwner, asColleague *browser
}

func newTeam(t *testing.T) team {
	t.Helper()
	app := harness.Start(t)
	ownerKey := app.NewKey("owner", account.Member)
	return team{
		App: app, owner: app.Actor(ownerKey), asOwner: signedIn(t, app, ownerKey),
		asColleague: signedIn(t, app, app.NewKey("colleague", account.Member)),
	}
}

// share makes a link of the owner's, and returns the path of its page.
func (s team) share(level sharing.Level, draft link.Draft) string {
	draft.Sharing = &level
	return "/-/links/" + s.Create(s.owner, draft).ID()
}

// press sends the form of the button with this text, as a browser would.
func (p page) press(text string) page {
	p.t.Helper()
	for n := range p.root.Descendants() {
		if n.Data != "button" || textOf(n) != text {
			continue
		}
		form := n
		if id, ok := attribute(n, "form"); ok {
			form = p.first("id", id)
		}
		for form.Data != "form" {
			form = form.Parent
		}
		action, ok := attribute(n, "formaction")
		if !ok {
			action, _ = attribute(form, "action")
		}
		values := fieldsOf(form)
		if name, ok := attribute(n, "name"); ok {
			value, _ := attribute(n, "value")
			values.Set(name, value)
		}
		return p.send(action, values)
	}
	p.t.Fatalf("no button says %q in: %d %s", text, p.Status, textOf(p.root))
	return p
}

func TestTheDirectory(t *testing.T) {
	t.Parallel()
	s := newTeam(t)
	s.share(sharing.Private, link.Draft{Alias: "diary", URL: "https://example.com/diary", Tags: []string{"own"}})
	s.asColleague.get(directory).want(http.StatusOK, "Nothing is shared yet", "go wiki", "/-/find?q=%s")

	s.share(sharing.TeamEdit, link.Draft{Alias: "wiki", URL: "https://wiki.example.com/", Tags: []string{"Docs"}})
	s.share(sharing.TeamView, link.Draft{Alias: "menu", URL: "https://example.com/lunch"})
	s.Create(s.Admin, link.Draft{Alias: "status", URL: "https://example.com/up", Sharing: new(sharing.TeamView)})
	for _, code := range []string{"wiki", "menu", "wiki"} {
		s.Visit(code)
	}
	s.FlushClicks()

	all := s.asColleague.get(directory).want(http.StatusOK, "wiki.example.com", "owner", "2 clicks", "Team can edit")
	expect.Equal(t, "most used first", all.codes(), "wiki menu status")
	expect.Equal(t, "newest first", s.asColleague.get(directory+"?order=NEWEST").codes(), "status menu wiki")
	expect.Equal(t, "a search", s.asColleague.get(directory+"?search=lunch").codes(), "menu")
	expect.Equal(t, "a tag", all.click("class", "badge tag").codes(), "wiki")
	expect.Equal(t, "an owner", all.click("title", "Links that owner shares").codes(), "wiki menu")
	expect.Equal(t, "suggested tags", s.asColleague.get("/-/live/team-tags?prefix=").Body, `["docs"]`+"\n")
	expect.Equal(t, "the owner's directory", s.asOwner.get(directory).codes(), "wiki menu status")
	expect.Equal(t, "the colleague's own", s.asColleague.get("/-/?team=1").codes(), "")
	s.asColleague.get(directory+"?search=diary").want(http.StatusOK, "Nothing matches")
	s.asColleague.get(directory+"?order=BEST").want(http.StatusUnprocessableEntity, "not an order")

	exported := all.click("class", "button small")
	expect.Equal(t, "exported rows", strings.Count(exported.Body, "example.com/"), 3)
	exported.wantNo("diary")
}

func TestALinkLeadsBackToTheDirectory(t *testing.T) {
	t.Parallel()
	s := newTeam(t)
	var path string
	for i := range 26 {
		path = s.share(sharing.TeamView, link.Draft{Alias: fmt.Sprint("page", i), URL: "https://example.com/"})
	}
	last := s.asOwner.get(directory+"?order=OLDEST").click("rel", "next")
	opened := last.click("class", "name clip")
	expect.Equal(t, "section", textOf(opened.first("aria-current", "page")), "Team directory")
	expect.Equal(t, "the page come back to", opened.click("class", "back").codes(), "page25")
	expect.Equal(t, "the owner's way back", textOf(s.asOwner.get(path).first("class", "back")), "Links")
	expect.Equal(t, "a colleague's", textOf(s.asColleague.get(path).first("class", "back")), "Team directory")
}

func TestAnImportedOwnerIsShownAsAwaited(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	_, err := app.Accounts.EnsureUserByAddress(t.Context(), app.Admin, "owner@example.com")
	expect.NoError(t, err)
	signedIn(t, app, app.AdminKey).get("/-/users").want(http.StatusOK, "Slack (not used yet)")
}
