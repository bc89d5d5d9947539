package bot_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"linkfold/internal/account"
	"linkfold/internal/link"
	"linkfold/test/expect"
	"linkfold/test/fakeslack"
	"linkfold/test/harness"
)

const general = "<#" + fakeslack.Channel + ">"

// at sets the clock to a time in UTC in 2091. 19 March is a Monday, and Berlin's clocks go forward on the 25th.
func (w workspace) at(text string) {
	w.Clock.Set(expect.Value(time.Parse("2006 2 Jan 15:04", "2091 "+text)))
}

func (w workspace) click(code string, times int) {
	for range times {
		w.Visit(code)
	}
	w.FlushClicks()
}

// waitForDigests returns once none is due. A digest that was sent twice then fails the test as it ends.
func (w workspace) waitForDigests(t *testing.T) {
	t.Helper()
	expect.Eventually(t, "no digest to be due", func() bool {
		return len(expect.Value(w.Store.DueDigests(t.Context(), w.Clock.Now(), 1))) == 0
	})
}

func TestADigestCoversTheWeekOnceInItsZone(t *testing.T) {
	w := start(t)
	w.Peer(w.slack.Flags()...)
	w.member.Zone = "Europe/Berlin"
	w.at("18 Mar 22:50")
	w.member.Say(page + " as sale")
	w.click("sale", 1)
	w.at("18 Mar 23:00")
	w.click("sale", 2)
	w.at("20 Mar 12:00")
	shows(t, w.member.Say("digest weekly"), "is set up", "To you, every Monday at 09:00 (Europe/Berlin)",
		"comes on Mon 26 Mar 2091, 09:00, and covers Mon 19 Mar 2091 to Sun 25 Mar 2091")
	shows(t, w.member.Say("send me a weekly digest"), "You have this digest already")
	w.at("25 Mar 21:50")
	w.click("sale", 4)
	w.at("25 Mar 22:00")
	w.click("sale", 8)

	w.at("26 Mar 07:00")
	const week = "*6 clicks* last week (Mon 19 Mar 2091 to Sun 25 Mar 2091)"
	shows(t, w.member.Next(fakeslack.Direct), week, "▲ 500% from 1", "example.com/page")
	shows(t, w.member.Say("digest now"), week, "Only you see it")

	// Three Mondays are missed.
	w.at("18 Apr 12:00")
	shows(t, w.member.Next(fakeslack.Direct), "*0 clicks* last week (Mon 9 Apr 2091 to Sun 15 Apr 2091)")
	shows(t, w.member.Say("digests"), "Next on Mon 23 Apr 2091, 09:00")
	shows(t, w.member.Say("digest stop"), "Stopped 1 digest.")
	shows(t, w.member.Say("digest stop"), "no such digest")
}

func TestADigestIsSentAgainOnlyIfSlackSurelyDidNotGetIt(t *testing.T) {
	w := start(t)
	logged := func(text string) {
		expect.Eventually(t, text, func() bool { return strings.Contains(w.Logs.String(), text) })
	}
	w.Logs.Expect("a digest was not sent")
	w.Logs.Expect("a digest may not have arrived")
	w.at("20 Mar 12:00")
	w.member.Say("digest monthly")
	w.slack.Fail("chat.postMessage", fakeslack.Unavailable, fakeslack.RateLimited)
	w.at("1 Apr 09:00")
	logged("a digest was not sent")
	w.Clock.Advance(time.Minute)
	shows(t, w.member.Next(fakeslack.Direct), "in March (Thu 1 Mar 2091 to Sat 31 Mar 2091)")

	w.slack.Fail("chat.postMessage", fakeslack.Broken)
	w.at("1 May 09:00")
	logged("a digest may not have arrived")
	shows(t, w.member.Say("digests"), "Next on Fri 1 Jun")
}

func TestAChannelsDigestKeepsSecrets(t *testing.T) {
	w := start(t)
	w.at("20 Mar 12:00")
	w.slack.Invite(fakeslack.Channel)
	for alias, options := range map[string]string{
		"open": "team", "own": "", "locked": "team", "staff": "team", "ticket": "team", "ended": "team",
	} {
		w.member.Say(fmt.Sprintf(`https://%[1]s.example.com as %[1]s %s title "<!here> *%[1]s*" tag x`, alias, options))
		w.click(alias, 1)
	}
	for _, change := range []string{
		"edit locked password x", "edit staff staff-only", "edit ticket max 9", "archive ended",
	} {
		w.member.Say(change)
	}
	shows(t, w.member.Say("digest tag x here"), "To "+general)
	shows(t, w.slack.Next(fakeslack.InChannel), "<@U0MEMBER> set up a weekly digest")

	w.at("26 Mar 09:00")
	issue := shows(t, w.slack.Next(fakeslack.InChannel), "*6 clicks*", "A link with a click limit", "/locked>")
	reads(t, issue, "*open* → open.example.com", "*own*")
	hides(t, issue, "own.example", "locked.example", "*locked*", "staff.example", "*staff*", "ticket", "ended.example")

	guest, elsewhere := w.slack.Person("guest"), w.slack.Person("elsewhere")
	guest.Guest, elsewhere.Channel = true, "C0OTHER"
	shows(t, elsewhere.Say("digest stop "+general), "no such digest")
	guest.Press(issue, "Stop this digest")
	shows(t, guest.Next(fakeslack.Ephemeral), "Stopped 1 digest.")
	shows(t, w.member.Next(fakeslack.Direct), "<@U0GUEST> stopped a digest of yours")
	shows(t, w.member.Say("digests"), "No digests")
}

func TestTheMakerHearsThatTheAppIsNotInTheChannel(t *testing.T) {
	w := start(t)
	w.at("20 Mar 12:00")
	shows(t, w.member.Say("digest to "+general), "I cannot post in "+general, "/invite @Linkfold")
	w.slack.Invite(fakeslack.Channel)
	w.at("26 Mar 09:00")
	shows(t, w.slack.Next(fakeslack.InChannel), "Weekly digest")
	w.slack.Kick(fakeslack.Channel)
	w.at("2 Apr 09:00")
	shows(t, w.member.Next(fakeslack.Direct), "was not sent", "/invite @Linkfold")

	admin := w.slack.Person("boss")
	admin.Channel = "C0OTHER"
	w.changeOwner(t, admin.Say(page).Code(), account.UserPatch{Role: new(account.Admin)})
	shows(t, admin.Say("digests all"), "Everyone's digests", "Set up by <@U0MEMBER>")
	shows(t, admin.Say("digest stop all"), "no such digest")
	shows(t, admin.Say("digest stop "+general), "Stopped 1 digest.")
	shows(t, w.member.Next(fakeslack.Direct), "<@U0BOSS> stopped")
}

func TestADigestHasTheRightsThatItsMakerHasNow(t *testing.T) {
	w := start(t)
	w.at("20 Mar 12:00")
	colleague := w.slack.Person("colleague")
	colleague.Say(page + " as theirs")
	w.member.Say(page + " as ours")
	w.click("theirs", 2)
	w.click("ours", 1)
	w.changeOwner(t, "ours", account.UserPatch{Role: new(account.Editor)})
	w.member.Say("digest all")
	w.member.Say("digest theirs tuesday")
	shows(t, w.member.Say("digest now all"), "Everyone's links", "*0 clicks*")
	shows(t, w.member.Say("digest stop"), "Several digests fit")

	w.changeOwner(t, "ours", account.UserPatch{Role: new(account.Member)})
	w.at("26 Mar 09:00")
	hides(t, shows(t, w.member.Next(fakeslack.Direct), "All your links", "*1 click*"), "theirs")
	w.at("27 Mar 09:00")
	shows(t, w.member.Next(fakeslack.Direct), "I stopped a digest of yours")

	w.changeOwner(t, "ours", account.UserPatch{Disabled: new(true)})
	w.at("2 Apr 09:00")
	w.waitForDigests(t)
}

func TestAColleagueGetsADigestInTheirOwnZone(t *testing.T) {
	w := start(t)
	w.at("20 Mar 12:00")
	colleague, guest := w.slack.Person("colleague"), w.slack.Person("guest")
	colleague.Zone, guest.Guest = "Asia/Tokyo", true
	shows(t, w.member.Say("digest to "+guest.Mention()), "only to a full member")
	shows(t, w.member.Say("digest to "+colleague.Mention()), "09:00 (Asia/Tokyo)")
	colleague.Next(fakeslack.Direct)

	colleague.Change(func(p *fakeslack.Person) { p.Zone = "America/New_York" })
	w.at("26 Mar 00:00")
	w.waitForDigests(t)
	shows(t, colleague.Say("digests"), "Next on Mon 26 Mar 2091, 09:00", "America/New_York")
	w.at("26 Mar 13:00")
	shows(t, colleague.Next(fakeslack.Direct), "Mon 19 Mar 2091 to Sun 25 Mar 2091", "Times in America/New_York")
}

func TestDigestsNeedNoTyping(t *testing.T) {
	overBothTransports(t, func(t *testing.T, w workspace, _ func()) {
		w.slack.Invite(fakeslack.Channel)
		w.member.Press(w.member.Say("top tag spring"), "Get this as a digest")
		w.member.Submit(w.member.Next(fakeslack.Modal), typed{"day": "monthly 15", "conversation": fakeslack.Channel})
		shows(t, w.member.Next(fakeslack.Ephemeral), "tagged `spring`", general+", on the 15th of each month at 09:00")
		w.slack.Next(fakeslack.InChannel)

		w.member.OpenHome()
		home := w.member.Next(fakeslack.Home)
		w.member.Press(home, "Digests")
		w.member.Press(shows(t, w.member.Next(fakeslack.Modal), "tagged `spring`"), "Set up a digest")
		form := w.member.Next(fakeslack.Modal)
		refused(t, w.member.Submit(form, typed{"links": "nothing"}), typed{"links": "no link"})
		done := shows(t, w.member.Submit(form, typed{"minute": "960"}), "All your links", "every Monday at 16:00")
		w.member.Press(done, "See it now")
		shows(t, w.member.Next(fakeslack.Modal), "Weekly digest", "preview")
		w.member.Press(done, "Stop")
		shows(t, w.member.Next(fakeslack.Modal), "Stopped 1 digest.")
	})
}

func TestTheLongestReportsAndListsFitAMessage(t *testing.T) {
	w := start(t)
	owner := account.Actor{User: w.find(t, w.member.Say(page).Code()).Owner}
	for i := range 21 {
		long := fmt.Sprint(i, strings.Repeat("&", 45))
		w.click(w.Create(owner, link.Draft{URL: page + "?" + strings.Repeat(long, 60), Title: long}).Code, 1)
		w.member.Say("digest tag " + strings.ReplaceAll(long, "&", "&amp;"))
	}
	shows(t, w.member.Say("top 20"), "20. ")
	shows(t, w.member.Say("digest weekly"), "You have 20 digests")
	expect.Equal(t, "buttons", len(w.member.Say("digests").Buttons()), 41)
	shows(t, w.member.Say("digest stop all"), "Stopped 20 digests.")
}

func TestDigestsSayThatTheyNeedABotToken(t *testing.T) {
	t.Parallel()
	fake := fakeslack.New(t)
	fake.UseHTTP(harness.Start(t, fake.SigningFlags()...).URL)
	member := fake.Person("member")
	shows(t, member.Say("digest weekly"), "no bot token", "--slack-bot-token")
	hides(t, shows(t, member.Say("top"), "*0 clicks*"), "digest")
}
