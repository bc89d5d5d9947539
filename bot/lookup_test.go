package bot_test

import (
	"fmt"
	"strings"
	"testing"

	"linkfold/internal/domain"
	"linkfold/internal/link"
	"linkfold/internal/sharing"
	"linkfold/test/expect"
	"linkfold/test/fakeslack"
)

func TestANameFindsItsLink(t *testing.T) {
	w := start(t)
	expect.Value(w.Domains.Add(t.Context(), w.Admin, "go", domain.Patch{}))
	owner := w.slack.Person("owner")
	owner.Say(page + "/wiki as wiki domain go team")
	owner.Say(page + "/status as status team")
	release := owner.Say(page + "/release as v1.2 team")
	owner.Say(page + "/promo as <http://promo.io|promo.io> team")
	for text, want := range map[string]string{
		"wiki": "wiki", "Wiki": "wiki", "go/wiki": "wiki", "<http://go/wiki>": "wiki", "/wiki": "wiki", "info wiki": "wiki",
		"v1.2": "release", "wiki?": "wiki", "<" + release.ShortURL() + ">": "release", "status": "status",
		"info <http://promo.io|promo.io>": "promo",
	} {
		hides(t, shows(t, w.member.Say(text), page+"/"+want, "Owned by owner"), "Did you mean")
	}
	w.wantLinks(t, 4)
	shows(t, w.member.Say("example.com"), "Here is your short link")

	w.member.Say(page + "/mine as wiki")
	shows(t, w.member.Say("wiki"), "page/mine", "On other domains", "page/wiki")
	shows(t, owner.Say("archive wiki"), "Archived", "page/wiki")
}

func TestAMissingNameGetsNearOnesAndAnOffer(t *testing.T) {
	w := start(t)
	owner := w.slack.Person("owner")
	owner.Say(page + " as handbook team")
	owner.Say(page + "/secret as handbooks")
	shows(t, w.member.Say("lsit"), "Did you mean `/shorten list`?")
	hides(t, w.member.Say(strings.Repeat("&lt;", 300)), "Make this link")
	shows(t, w.member.Say("edit handbuok team"), "You have no link", "/handbook")

	miss := shows(t, w.member.Say("handbuok"), "/handbook", "`/shorten URL as handbuok`")
	hides(t, miss, "secret", "handbooks")
	w.member.Press(miss, "Make this link")
	w.member.Submit(w.member.Next(fakeslack.Modal), typed{"url": page + "/made"})
	w.member.Next(fakeslack.Ephemeral)
	redirects(t, w.Client, "handbuok", page+"/made")
}

func TestAMissingNameIsOfferedOnTheTeamsDomain(t *testing.T) {
	w := start(t)
	expect.Value(w.Domains.Add(t.Context(), w.Admin, "go", domain.Patch{}))
	shows(t, w.member.Say("wiki"), "`/shorten URL as wiki`")
	expect.Value(w.Domains.Update(t.Context(), w.Admin, "go", domain.Patch{DefaultSharing: new(sharing.TeamEdit)}))
	w.member.Press(shows(t, w.member.Say("wiki"), "`/shorten URL as wiki domain go`"), "Make this link")
	w.member.Submit(w.member.Next(fakeslack.Modal), typed{"url": page})
	w.member.Next(fakeslack.Ephemeral)
	expect.Equal(t, "sharing", w.find(t, "http://go/wiki").Sharing, sharing.TeamEdit)
}

func TestTheDirectoryHasTheMostUsedFirst(t *testing.T) {
	w := start(t)
	shows(t, w.member.Say("team"), "Nobody has shared")
	for i := range 25 {
		w.Create(w.Admin, link.Draft{URL: page, Alias: fmt.Sprintf("doc%02d", i), Sharing: new(sharing.TeamView)})
	}
	w.Create(w.Admin, link.Draft{URL: page, Alias: "doc-private"})
	w.member.Say(page + " as doc-mine")
	w.Visit("doc03")
	w.FlushClicks()
	expect.Eventually(t, "the order by clicks", func() bool { return w.find(t, "doc03").Popularity > 0 })

	directory := press(w.member, w.member.Say("list"), "Team directory")
	expect.Equal(t, "the first", directory.Code(), "doc03")
	hides(t, shows(t, press(w.member, directory, "More"), "doc15"), "doc03")
	found := shows(t, w.member.Say("list doc"), "doc-mine", "Colleagues' links", "doc03")
	hides(t, found, "doc-private")
	hides(t, shows(t, press(w.member, found, "All of the team's that match"), "doc03"), "doc-mine")

	w.member.OpenHome()
	w.member.Press(shows(t, w.member.Next(fakeslack.Home), "doc-mine", "Most used by the team", "doc03"), "Team directory")
	home := shows(t, w.member.Next(fakeslack.Home), "doc03", "doc24", "Owned by")
	hides(t, home, "doc00", "doc-")
	w.member.Press(home, "More")
	shows(t, w.member.Next(fakeslack.Home), "doc00")
	w.member.Enter(home, "doc07")
	hides(t, shows(t, w.member.Next(fakeslack.Home), "/doc07"), "doc03")
	w.member.Enter(home, "<!channel>")
	shows(t, w.member.Next(fakeslack.Home), "No link of the team's")
	w.member.Enter(home, "")
	shows(t, w.member.Next(fakeslack.Home), "doc03")
}
