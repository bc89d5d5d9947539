package bot_test

import (
	"testing"

	"linkfold/internal/account"
	"linkfold/test/expect"
	"linkfold/test/fakeslack"
	"linkfold/test/harness"
)

func TestALinkIsGivenByAMentionOrAPicker(t *testing.T) {
	w := start(t)
	newcomer := w.slack.Person("newcomer")
	w.member.Say(page + " as wiki")
	shows(t, w.member.Say("give wiki to "+newcomer.Mention()), "now belongs to newcomer")
	notice := shows(t, newcomer.Next(fakeslack.Direct), "You were given 1 link", "member (slack) gave you", page)
	shows(t, w.member.Say("info wiki"), "You have no link")

	newcomer.Press(press(newcomer, notice, "Open"), "Give away")
	form := newcomer.Next(fakeslack.Modal)
	refused(t, newcomer.Submit(form, typed{"ownerId": newcomer.ID}), typed{"ownerId": "already belongs"})
	newcomer.Submit(form, typed{"ownerId": w.member.ID})
	shows(t, newcomer.Next(fakeslack.Ephemeral), "now belongs to member")
	shows(t, w.member.Next(fakeslack.Direct), "/wiki")
}

func TestOnlyAFullMemberIsGivenALink(t *testing.T) {
	w := start(t)
	w.member.Say(page + " as wiki team-edit")
	for name, change := range map[string]func(*fakeslack.Person){
		"guest":    func(p *fakeslack.Person) { p.Guest = true },
		"app":      func(p *fakeslack.Person) { p.Bot = true },
		"outsider": func(p *fakeslack.Person) { p.Team = "T0OTHER" },
	} {
		person := w.slack.Person(name)
		person.Change(change)
		shows(t, w.member.Say("give wiki "+person.Mention()), "only to a full member")
	}
	shows(t, w.member.Say("give wiki <@U0NOBODY>"), "only to a full member")

	newcomer, leaver := w.slack.Person("newcomer"), w.slack.Person("leaver")
	shows(t, leaver.Say("give wiki "+newcomer.Mention()), "belongs to", "member")
	w.changeOwner(t, leaver.Say(page).Code(), account.UserPatch{Disabled: new(true)})
	shows(t, w.member.Say("give wiki "+leaver.Mention()), "disabled")
	expect.Equal(t, "Slack users", len(expect.Value(w.Accounts.Identities(t.Context(), w.Admin))), 2)
	expect.Equal(t, "the owner", w.find(t, "wiki").Owner.Name, "member (slack)")
}

func TestWithoutATokenOnlyAKnownUserIsGivenALink(t *testing.T) {
	t.Parallel()
	fake := fakeslack.New(t)
	fake.UseHTTP(harness.Start(t, fake.SigningFlags()...).URL)
	member, colleague := fake.Person("member"), fake.Person("colleague")
	hides(t, member.Say(page+" as wiki"), "Give away")
	hides(t, shows(t, member.Say("other"), "`/shorten URL as other`"), "Make this link")
	shows(t, member.Say("give wiki "+colleague.Mention()), "`/shorten whoami`")
	colleague.Say("whoami")
	shows(t, member.Say("give wiki "+colleague.Mention()), "now belongs to colleague")
}

func TestAGiftReachesTheUserWhoWaitsForAnAddress(t *testing.T) {
	w := start(t)
	recipient := w.slack.Person("recipient")
	recipient.Email, recipient.EmailConfirmed = "recipient@example.com", true
	expect.Value(w.Accounts.EnsureUserByAddress(t.Context(), w.Admin, recipient.Email))
	w.member.Say(page + " as wiki")
	shows(t, w.member.Say("give wiki "+recipient.Mention()), "belongs to recipient@example.com")
	shows(t, recipient.Next(fakeslack.Direct), "/wiki")
}
