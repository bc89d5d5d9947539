package grammar_test

import (
	"strings"
	"testing"
	"time"

	"linkfold/bot/grammar"
	"linkfold/internal/digest"
	"linkfold/test/expect"
)

func TestReportsAsPeopleAskForThem(t *testing.T) {
	p := parser(t, "UTC")
	thisWeek, _ := p.Period("this week")
	today, _ := p.Period("today")
	month := grammar.Period{Length: 30 * 24 * time.Hour}
	type scope = grammar.Scope
	for text, want := range map[string]grammar.Command{
		"top":                             {Verb: grammar.Top},
		"top 5 links this week":           {Verb: grammar.Top, Count: 5, Period: thisWeek},
		"top 30 days":                     {Verb: grammar.Top, Period: month},
		"top 5 last 30 days":              {Verb: grammar.Top, Count: 5, Period: month},
		"which links did best this week?": {Verb: grammar.Top, Period: thisWeek},
		`top tag "spring sale" today`:     {Verb: grammar.Top, Period: today, Scope: scope{Tag: "spring sale"}},
		"stats today tag=spring":          {Verb: grammar.Stats, Period: today, Scope: scope{Tag: "spring"}},
		"stats all":                       {Verb: grammar.Stats, Scope: scope{Everyone: true}},
		`stats "all"`:                     {Verb: grammar.Stats, Link: "all"},
		"stats tag":                       {Verb: grammar.Stats, Link: "tag"},
		"stats for wiki this week":        {Verb: grammar.Stats, Link: "wiki", Period: thisWeek},
		"stats this week wiki":            {Verb: grammar.Stats, Link: "wiki", Period: thisWeek},
		"stats <@U1|ops>'s links 30d":     {Verb: grammar.Stats, Period: month, Scope: scope{OwnerSlackID: "U1"}},
		"report owner Ops":                {Verb: grammar.Stats, Scope: scope{OwnerName: "Ops"}},
		"report":                          {Verb: grammar.Lookup, Link: "report"},
		"top domain <http://b.io|b.io>":   {Verb: grammar.Top, Options: grammar.Options{Domain: "b.io"}},
	} {
		got, err := p.Parse(text)
		expect.NoError(t, err)
		expect.Equal(t, text, got, want)
	}
}

func TestDigestsAsPeopleAskForThem(t *testing.T) {
	type said = grammar.DigestOptions
	const weekly, monthly = digest.Weekly, digest.Monthly
	for text, want := range map[string]said{
		"digest":                                 {Action: grammar.ListDigests},
		"list digests":                           {Action: grammar.ListDigests},
		"Weekly digest":                          {Cadence: weekly},
		"send me a monthly digest":               {Cadence: monthly, To: grammar.Me},
		"digest every Monday morning":            {Cadence: weekly, Day: 1, Minute: new(540)},
		"digest on Tuesdays at 4 pm here":        {Cadence: weekly, Day: 2, Minute: new(960), To: grammar.Here},
		"digest sun 17:30 in america/new_york":   {Cadence: weekly, Day: 7, Minute: new(1050), Zone: "America/New_York"},
		"digest monthly on the 15th at 8 UTC":    {Cadence: monthly, Day: 15, Minute: new(480), Zone: "UTC"},
		"digest on the last day of the month":    {Cadence: monthly, Day: 31},
		"digest first of every month to <#C1|m>": {Cadence: monthly, Day: 1, To: "C1"},
		"digest to <@U1|ops>":                    {To: "U1"},
		"digest stop in this channel":            {Action: grammar.StopDigests, To: grammar.Here},
		"stop the weekly digest now":             {Action: grammar.StopDigests, Cadence: weekly},
		"digest now":                             {Action: grammar.PreviewDigest},
	} {
		got, err := parser(t, "UTC").Parse(text)
		expect.NoError(t, err)
		expect.Equal(t, text, got, grammar.Command{Verb: grammar.Digest, Digest: want})
	}
}

func TestMistakesInReportsAndDigests(t *testing.T) {
	for text, advice := range map[string]string{
		"top 50": "1 to 20", "top spring": "`tag NAME`", "top tag a tag b": "more than one tag", "top tag": "needs a name",
		"top all time": "five years", "digest daily": "`weekly` or `monthly`", "digest every day": "`weekly` or `monthly`",
		"digest every 2 weeks": "`weekly` or `monthly`", "digest monday friday": "one day",
		"digest monthly 32nd": "No month",
		"digest at 25:00":     "time of day", "digest to #sales": "Pick it", "digest Europe/Atlantis": "IANA",
		"digest tag spring sale": "in quotes", "digest here to me": "more than one recipient",
	} {
		if _, err := parser(t, "UTC").Parse(text); err == nil || !strings.Contains(err.Error(), advice) {
			t.Errorf("%q: got %v, want %q", text, err, advice)
		}
	}
}
