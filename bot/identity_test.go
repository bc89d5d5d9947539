package bot_test

import (
	"strings"
	"testing"
	"time"

	"linkfold/internal/account"
	"linkfold/internal/link"
	"linkfold/test/expect"
	"linkfold/test/fakeslack"
	"linkfold/test/harness"
)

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
	fake.UseHTTP(w.URL)
	card := w.member.Say(page + "/secret")
	for _, enterprise := range []string{"", "E0HOME"} {
		// Even with the ID of one of our own.
		stranger := fake.Person("member")
		stranger.Team, stranger.Enterprise, stranger.Stranger = "T0ELSEWHERE", enterprise, true
		stranger.Press(card, "Archive")
		hides(t, shows(t, stranger.Next(fakeslack.Ephemeral), "other organisations"), "secret")
	}
	users := expect.Value(w.Accounts.Users(t.Context(), w.Admin))
	if len(users) != 2 || w.find(t, card.Code()).Status != link.Active {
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
	expect.Value(w.Links.JoinIdentity(t.Context(), w.Admin, identity, existing.User.ID))
	shows(t, w.member.Say("list"), earlier.ShortURL, card.ShortURL())
}

func TestWrongTokensAreReportedAndAdmitNobodyNew(t *testing.T) {
	t.Parallel()
	fake := fakeslack.New(t)
	app := harness.Start(t, append(fake.SigningFlags(), "--slack-bot-token=xoxb-wrong", "--slack-app-token=xapp-wrong")...)
	fake.UseHTTP(app.URL)
	for _, report := range []string{"Slack refused --slack-bot-token", "Slack refused --slack-app-token"} {
		app.Logs.Expect(report)
		expect.Eventually(t, report, func() bool { return strings.Contains(app.Logs.String(), report) })
	}
	// Without the token a newcomer might be a guest. People who are known carry on.
	member := fake.Person("member")
	shows(t, member.Say(page), "Slack refuses Linkfold's bot token")
	identity := account.Identity{Provider: account.Slack, Subject: fakeslack.Team + ":" + member.ID}
	expect.Value(app.Accounts.Identify(t.Context(), identity, member.Name, account.DoorSlack))
	redirects(t, app.Client, member.Say(page).Code(), page)
	shows(t, member.Say(""), "would not open the form (invalid_auth)")
	if strings.Contains(app.Logs.String(), "-wrong") {
		t.Errorf("a token is in the log: %s", app.Logs)
	}
}

func TestOnlyAConfirmedAddressFindsTheUserWhoWaitsForIt(t *testing.T) {
	w := start(t)
	waiting := expect.Value(w.Accounts.EnsureUserByAddress(t.Context(), w.Admin, "member@example.com"))
	imported := w.Import(w.Admin, link.Record{Draft: link.Draft{URL: page}, Owner: &waiting})
	other := w.slack.Person("other")
	other.Change(func(p *fakeslack.Person) { p.Email = waiting.Name })
	hides(t, other.Say("list"), imported.ShortURL)
	w.member.Change(func(p *fakeslack.Person) { p.Email, p.EmailConfirmed = waiting.Name, true })
	shows(t, w.member.Say("list"), imported.ShortURL)
}
