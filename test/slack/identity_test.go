package slack_test

import (
	"testing"
	"time"

	"linkfold/internal/account"
	"linkfold/internal/link"
	"linkfold/test/fakeslack"
	"linkfold/test/harness"
)

func (w workspace) changeOwner(t *testing.T, code string, patch account.UserPatch) {
	t.Helper()
	if _, err := w.Accounts.UpdateUser(t.Context(), w.Admin, w.find(t, code).Owner.ID, patch); err != nil {
		t.Fatal(err)
	}
}

func TestEveryPressIsAuthorisedAfresh(t *testing.T) {
	w := start(t)
	other := w.slack.Person("other")
	card, theirs := w.member.Say(page+"/secret"), other.Say(page)
	for _, label := range []string{"Share to channel", "Statistics", "Edit", "QR code", "Archive"} {
		other.Press(card, label)
		// A refusal that is slow to come fills the modal that was opened for the form.
		hides(t, shows(t, other.Next(fakeslack.Ephemeral, fakeslack.Modal), "no such link"), "secret")
	}
	hides(t, other.Say("list secret"), card.ShortURL())

	w.changeOwner(t, theirs.Code(), account.UserPatch{Role: new(account.Editor)})
	shows(t, other.Say("info "+card.Code()), "Owned by member (slack)")

	w.changeOwner(t, card.Code(), account.UserPatch{Disabled: new(true)})
	w.member.Press(card, "Archive")
	shows(t, w.member.Next(fakeslack.Ephemeral), "disabled")
	shows(t, w.member.Say("login"), "disabled")
	w.member.OpenHome()
	hides(t, shows(t, w.member.Next(fakeslack.Home), "disabled"), "secret")
	redirects(t, w.Client, card.Code(), page+"/secret")
}

func TestGuestsAreRefused(t *testing.T) {
	w := start(t)
	guest := w.slack.Person("guest")
	guest.Guest = true
	shows(t, guest.Say(page), "full members")

	w.slack.Fail("users.info", fakeslack.Unavailable)
	shows(t, w.member.Say(page), "Try again")
	w.wantLinks(t, 0)
	code := w.member.Say(page).Code()

	w.Clock.Advance(2 * time.Minute)
	w.slack.Fail("users.info", fakeslack.Unavailable)
	shows(t, w.member.Say("info "+code), page)
	w.member.Change(func(p *fakeslack.Person) { p.Guest = true })
	shows(t, w.member.Say("info "+code), "full members")
}

// With no token, only the request itself can tell.
func TestOtherOrganisationsSeeAndChangeNothing(t *testing.T) {
	t.Parallel()
	fake := fakeslack.New(t)
	w := workspace{harness.Start(t, fake.SigningFlags()...), fake, fake.Person("member")}
	fake.Connect(w.URL, w.Clock.Now)
	card := w.member.Say(page + "/secret")
	for _, enterprise := range []string{"", "E0HOME"} {
		// Even with the ID of one of our own.
		stranger := fake.Person("member")
		stranger.Team, stranger.Enterprise, stranger.Stranger = "T0ELSEWHERE", enterprise, true
		stranger.Press(card, "Archive")
		hides(t, shows(t, stranger.Next(fakeslack.Ephemeral), "other organisations"), "secret")
	}
	if users, _ := w.Accounts.Users(t.Context(), w.Admin); len(users) != 2 || w.find(t, card.Code()).Status != link.Active {
		t.Fatalf("a stranger left a trace: %v", users)
	}
}

func TestUsersOutliveAMoveToEnterpriseGrid(t *testing.T) {
	w := start(t)
	leaver := w.slack.Person("leaver")
	card := w.member.Say(page)
	w.changeOwner(t, leaver.Say(page).Code(), account.UserPatch{Disabled: new(true)})
	for _, p := range []*fakeslack.Person{w.member, leaver} {
		p.Change(func(p *fakeslack.Person) { p.Enterprise = "E0HOME" })
	}
	shows(t, leaver.Say(page), "disabled")
	shows(t, w.member.Say("whoami"), "E0HOME:U0MEMBER")

	w.member.Change(func(p *fakeslack.Person) { p.Team, p.OrgWide = "T0SIBLING", true })
	shows(t, w.member.Say("list"), card.ShortURL())
	w.member.Press(card, "Archive")
	shows(t, w.member.Next(fakeslack.Ephemeral), "*Archived*")
}

func TestOnlyAnAdminJoinsIdentities(t *testing.T) {
	w := start(t)
	existing := w.NewActor("member", account.Member)
	earlier := w.Create(existing, link.Draft{URL: page + "/earlier"})
	card := w.member.Say(page)
	hides(t, w.member.Say("list"), earlier.ShortURL)

	shows(t, w.member.Say("whoami"), "`T0HOME:U0MEMBER`")
	identity := account.Identity{Provider: account.Slack, Subject: "T0HOME:U0MEMBER"}
	if _, err := w.Links.JoinIdentity(t.Context(), w.Admin, identity, existing.User.ID); err != nil {
		t.Fatal(err)
	}
	shows(t, w.member.Say("list"), earlier.ShortURL, card.ShortURL())
}
