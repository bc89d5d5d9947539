package bot_test

import (
	"strings"
	"testing"
	"time"

	"linkfold/internal/account"
	"linkfold/internal/click"
	"linkfold/test/expect"
	"linkfold/test/fakeslack"
)

func TestStatisticsAreChartedInTheUsersZone(t *testing.T) {
	w := start(t)
	w.member.Zone = "America/New_York"
	w.Clock.Set(time.Date(2091, 3, 21, 1, 55, 0, 0, time.UTC))
	card := w.member.Say(page)
	for range 4 {
		w.Visit(card.Code(), "Referer", "https://news.example/")
	}
	w.Clock.Advance(24 * time.Hour)
	w.Visit(card.Code())
	w.FlushClicks()

	w.member.Press(card, "Statistics")
	week := shows(t, w.member.Next(fakeslack.Ephemeral), "*5 clicks* in the last 7 days",
		"Mon 19 Mar  0\nTue 20 Mar  4 ████████████████\nWed 21 Mar  1 ████\n", "`news.example`  4 (80%)")
	w.member.Press(week, "30 days")
	shows(t, w.member.Next(fakeslack.Ephemeral), strings.Repeat("▁", 28)+"█▃\n", "Peak: 4 (Tue 20 Mar)")
	shows(t, w.member.Say("stats 1y"), "All your links", "Mar 2091  5")
	shows(t, w.member.Say("stats "+card.Code()+" 24h"), "*1 click* in the last 24 hours")
}

func TestStatisticsForDaysOfTheCalendar(t *testing.T) {
	w := start(t)
	w.member.Zone = "America/New_York"
	code := w.member.Say(page).Code()
	// In New York these fall on Wednesday 28 February, Monday 19 March and Tuesday 20 March.
	for clicks, at := range []string{"2091-03-01T04:00:00Z", "2091-03-20T03:00:00Z", "2091-03-20T05:00:00Z"} {
		moment, err := time.Parse(time.RFC3339, at)
		expect.NoError(t, err)
		w.Clock.Set(moment)
		for range 1 << clicks {
			w.Visit(code)
		}
		w.FlushClicks()
	}
	for period, want := range map[string]string{
		"today":      "*4 clicks* today (Tue 20 Mar 2091)",
		"yesterday":  "*2 clicks* yesterday (Mon 19 Mar 2091)",
		"this week":  "*6 clicks* this week (Mon 19 Mar 2091 to Sun 25 Mar 2091)",
		"last week":  "*0 clicks* last week",
		"last month": "*1 click* last month (Thu 1 Feb 2091 to Wed 28 Feb 2091)",
		"this year":  "*7 clicks* this year",
	} {
		shows(t, w.member.Say("stats "+code+" "+period), want)
		shows(t, w.member.Say("stats "+period), "All your links", want)
	}
	w.member.Say(page + " as today")
	shows(t, w.member.Say("stats today"), "/today>", "in the last 7 days")
}

func TestTopLinksStandBesideTheTimeBefore(t *testing.T) {
	w := start(t)
	colleague := w.slack.Person("colleague")
	w.at("12 Mar 12:00")
	w.member.Say(page + " as old tag spring")
	w.member.Say(page + " as fresh")
	colleague.Say(page + " as theirs tag spring")
	w.click("old", 4)
	w.at("20 Mar 12:00")
	w.click("old", 1)
	w.click("fresh?qr", 2)
	w.click("theirs", 5)
	w.Visit("old", "User-Agent", "curl/8")
	w.FlushClicks()

	top := w.member.Say("top")

	reads(t, top, "Clicks\n3  ·  ▼ 25% from 4", "Visitors\n1  ·  no change", "QR scans\n2  ·  ▲ from 0", "Bots\n1  ·",
		"1. "+w.URL+"/fresh  ·  2 clicks  ·  ▲ from 0", "2. "+w.URL+"/old  ·  1 click  ·  ▼ 75% from 4")
	hides(t, shows(t, w.member.Say("top all tag spring"), "Your links tagged `spring`", "*1 click*"), "theirs")
	shows(t, w.member.Say("stats "+colleague.Mention()), "Only editors and admins")

	w.changeOwner(t, "old", account.UserPatch{Role: new(account.Editor)})
	shows(t, w.member.Say("stats "+colleague.Mention()), "The links of `colleague", "*5 clicks*")
	shows(t, w.member.Say("stats tag SPRING today"), "Everyone's links tagged", "*6 clicks*")
	shows(t, w.member.Say("top domain "+w.Domains.All()[0].Name), "*8 clicks*")
	w.member.Press(w.member.Say("top this week"), "Everyone's links")
	shows(t, w.member.Next(fakeslack.Ephemeral), "*8 clicks* this week", "1. *<"+w.URL+"/theirs>*")
}

func TestDaysThatAreNotKeptAreNotShownAsZero(t *testing.T) {
	w := start(t)
	w.at("1 Mar 12:00")
	w.click(w.member.Say(page+" as sale").Code(), 1)
	w.at("20 Mar 12:00")
	w.click("sale", 2)
	upkeep := click.Upkeep{Store: w.Store, Now: w.Clock.Now}
	expect.NoError(t, upkeep.Retention.UnmarshalText([]byte("3d")))
	expect.NoError(t, upkeep.Run(t.Context()))

	reads(t, w.member.Say("stats"), "Clicks\n2 since 17 Mar 2091  ·  before: not known", "Fri 16 Mar  not known",
		"Sat 17 Mar  0", "from before Sat 17 Mar 2091, 00:00 are no longer kept")
	reads(t, w.member.Say("stats sale last month"), "0 clicks last month")
	reads(t, w.member.Say("top last month"), "Clicks are not known last month", "Visitors\nnot known")
}
