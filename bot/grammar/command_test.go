package grammar_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"linkfold/bot/grammar"
)

// parser stands at noon on Wednesday 15 January 2031 in zone.
func parser(t testing.TB, zone string) grammar.Parser {
	t.Helper()
	location, err := time.LoadLocation(zone)
	if err != nil {
		t.Fatal(err)
	}
	return grammar.Parser{Name: "/go", Now: time.Date(2031, 1, 15, 12, 0, 0, 0, location)}
}

type textCase struct {
	Why, Text, Alias string
	Title            *string
	URLs             []string
	ExpiresInSeconds int
}

func textCases(t testing.TB) []textCase {
	t.Helper()
	data, err := os.ReadFile("testdata/slack-text.json")
	if err != nil {
		t.Fatal(err)
	}
	var cases []textCase
	if err := json.Unmarshal(data, &cases); err != nil {
		t.Fatal(err)
	}
	return cases
}

func TestTextAsSlackSendsIt(t *testing.T) {
	p := parser(t, "UTC")
	for _, c := range textCases(t) {
		got, err := p.Parse(c.Text)
		if len(c.URLs) == 0 {
			if err == nil {
				t.Errorf("%s: got %+v, want a mistake", c.Why, got)
			}
			continue
		}
		want := grammar.Command{Verb: grammar.Shorten, Options: grammar.Options{URLs: c.URLs, Alias: c.Alias, Title: c.Title}}
		if c.ExpiresInSeconds > 0 {
			want.Expires = new(p.Now.Add(time.Duration(c.ExpiresInSeconds) * time.Second))
		}
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", c.Why, err, diff)
		}
	}
}

func TestDestinations(t *testing.T) {
	const a, b = "https://example.com/a", "https://example.com/b"
	for text, want := range map[string][]string{
		"*<" + a + ">*":                   {a},
		"_" + a + "_":                     {a},
		"```" + a + "```":                 {a},
		"```\n" + a + "\n```":             {a},
		"(" + a + ")":                     {a},
		"“" + a + "”":                     {a},
		`"<` + a + `>"`:                   {a},
		"&lt;" + a + "&gt;":               {a},
		"&lt;<" + a + ">&gt;":             {a},
		"\u200b" + a + "\ufeff":           {a},
		"<" + a + ">.":                    {a},
		"<" + a + "|new title as x>":      {a},
		"shorten " + a:                    {a},
		a + ", " + b:                      {a, b},
		a + " and " + b:                   {a, b},
		"<" + a + ">,<" + b + ">":         {a, b},
		"• <" + a + ">\n• <" + b + ">":    {a, b},
		"- <" + a + ">\n- <" + b + ">":    {a, b},
		a + "_(b)":                        {a + "_(b)"},
		a + "_":                           {a + "_"},
		a + "/Inc.":                       {a + "/Inc."},
		a + "?q=a|b&r=<c>":                {a + "?q=a|b&r=<c>"},
		a + "?x=&amp;amp;":                {a + "?x=&amp;"},
		a + "—b":                          {a + "—b"},
		"<http://example.com/a>":          {"http://example.com/a"},
		"example.com":                     {"example.com"},
		"wiki.corp/page":                  {"wiki.corp/page"},
		"10.0.0.1:8443/a":                 {"10.0.0.1:8443/a"},
		"<mailto:a@example.com|write us>": {"mailto:a@example.com"},
	} {
		got, err := parser(t, "UTC").Parse(text)
		if diff := cmp.Diff(want, got.URLs); err != nil || diff != "" {
			t.Errorf("%q: %v\n%s", text, err, diff)
		}
	}
}

func TestCommands(t *testing.T) {
	type (
		command = grammar.Command
		options = grammar.Options
	)
	p := parser(t, "UTC")
	const u = "https://example.com/a"
	week, never := new(p.Now.AddDate(0, 0, 7)), new(time.Time{})
	shorten := func(o options) command {
		o.URLs = []string{u}
		return command{Verb: grammar.Shorten, Options: o}
	}
	for text, want := range map[string]command{
		" \u00a0": {Verb: grammar.Form},
		"--help":  {Verb: grammar.Help},
		"LOGIN":   {Verb: grammar.Login},
		u + ` as q3 expires 7d max 1,000 title "Q3 plan" tag a tag b domain go.example.com new share`: shorten(options{
			Alias: "q3", Expires: week, Max: new(1000), Title: new("Q3 plan"), Tags: &[]string{"a", "b"},
			Domain: "go.example.com", New: true, Share: true,
		}),
		"as q3 expires in a week " + u:            shorten(options{Alias: "q3", Expires: week}),
		u + ` --alias=q3 –title="A b" expires:7d`: shorten(options{Alias: "q3", Title: new("A b"), Expires: week}),
		u + " as new":                        shorten(options{Alias: "new"}),
		u + " as _draft_":                    shorten(options{Alias: "_draft_"}),
		u + " as <http://promo.io|promo.io>": shorten(options{Alias: "promo.io"}),
		u + " domain <http://go.example.com|go.example.com>": shorten(options{Domain: "go.example.com"}),
		u + " max 5k clicks": shorten(options{Max: new(5000)}),
		u + " tags a, <#C1|launch>,c share": shorten(options{
			Tags: &[]string{"a", "launch", "c"}, Share: true,
		}),
		u + " title The Q3 plan":                              shorten(options{Title: new("The Q3 plan")}),
		u + " title Plan tag a":                               shorten(options{Title: new("Plan"), Tags: &[]string{"a"}}),
		u + " title Market --share":                           shorten(options{Title: new("Market"), Share: true}),
		u + " title ‘Q3’s new plan’":                          shorten(options{Title: new("Q3’s new plan")}),
		u + " title „Plan für Q3“":                            shorten(options{Title: new("Plan für Q3")}),
		u + ` title "<@U1|lead> on <http://a.io|a.io> a<b>c"`: shorten(options{Title: new("@lead on a.io a<b>c")}),
		"list q3 <http://example.com|example.com>":            {Verb: grammar.List, Search: "q3 example.com"},
		"info new":         {Verb: grammar.Info, Link: "new"},
		"info `abc` share": {Verb: grammar.Info, Link: "abc", Options: options{Share: true}},
		"qr <http://go.example.com/abc|go.example.com/abc>": {Verb: grammar.QR, Link: "https://go.example.com/abc"},
		"stats":        {Verb: grammar.Stats},
		"stats 30d":    {Verb: grammar.Stats, Period: grammar.Period{Length: 30 * 24 * time.Hour}},
		"stats 3d5h2s": {Verb: grammar.Stats, Link: "3d5h2s"},
		"stats abc past week domain b.example": {
			Verb: grammar.Stats, Link: "abc", Period: grammar.Period{Length: 7 * 24 * time.Hour},
			Options: options{Domain: "b.example"},
		},
		"edit abc":         {Verb: grammar.Edit, Link: "abc"},
		"edit abc to " + u: {Verb: grammar.Edit, Link: "abc", Options: options{URLs: []string{u}}},
		`edit abc title "" tag none max none expires never`: {
			Verb: grammar.Edit, Link: "abc",
			Options: options{Title: new(""), Tags: &[]string{}, Max: new(0), Expires: never},
		},
		"expire abc in 7 days":         {Verb: grammar.Expire, Link: "abc", Options: options{Expires: week}},
		"expire abc never":             {Verb: grammar.Expire, Link: "abc", Options: options{Expires: never}},
		"restore abc expires 1w max 3": {Verb: grammar.Restore, Link: "abc", Options: options{Expires: week, Max: new(3)}},
	} {
		got, err := p.Parse(text)
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%q: %v\n%s", text, err, diff)
		}
	}
}

func TestMistakesSayHowToMendThem(t *testing.T) {
	const u = "https://example.com/a"
	for text, want := range map[string]string{
		"the Q3 plan":              "no URL",
		"my report.pdf":            "`/go https://example.com/page`",
		"lsit q3":                  "`/go list`",
		"delete abc":               "`/go archive CODE`",
		"archve <" + u + ">":       "`/go archive`",
		u + " 7d":                  "`expires 7d` to end the link then, or `as 7d`",
		u + " launch":              "`as launch`",
		u + " my/file.txt":         "`%20`",
		u + " expirs 7d":           "Did you mean `expires`?",
		u + " titel x":             "Did you mean `title`?",
		u + " expires":             "`expires` needs a time",
		u + " expires share":       "`expires` needs a time",
		u + " expires 7":           "`7d` for days",
		u + " expires 7d launch":   "could not read “7d launch”",
		u + " expires 6M":          "minutes or months",
		u + " expires 03/04/2031":  "`2031-03-04` for 4 March, or `2031-04-03` for 3 April",
		u + " expires 3/4":         "ambiguous",
		u + " expires 2031-02-30":  "no “2031-02-30”",
		u + " expires 2020-01-01":  "already passed",
		u + " expires 1d until 2d": "`expires` appears twice",
		u + " max 0":               "whole number from 1",
		u + " max 1.5":             "whole number from 1",
		u + " as":                  "`as` needs a name",
		u + " as expires 7d":       "`as` needs a name",
		u + " title Market share":  "in quotes",
		u + " title Also known as": "in quotes",
		u + ` title "Q3 plan`:      "never closed",
		u + " " + u + "b as x":     "An alias names one link",
		strings.Repeat(u+" ", 21):  "one command takes 20",
		"archive":                  "`/go archive CODE`",
		"archive a b":              "`/go archive CODE`",
		"archive a max 3":          "`max` does not go with `archive`",
		"expire abc":               "needs a time",
		"expire abc now":           "`/go archive CODE`",
		"edit abc as other":        "keeps its code",
		"stats abc soon":           "as a period",
	} {
		if got, err := parser(t, "UTC").Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %+v, %v; want a mistake with %q", text, got, err, want)
		}
	}
}

func TestURLsInAMessage(t *testing.T) {
	got := grammar.URLsIn("<@U1> see <https://example.com/a?x=1&amp;y=2|the plan>, <mailto:a@example.com>, " +
		"<http://example.org|example.org> and again <https://example.com/a?x=1&amp;y=2> in <#C1|general>")
	if diff := cmp.Diff([]string{"https://example.com/a?x=1&y=2", "https://example.org"}, got); diff != "" {
		t.Error(diff)
	}
}

func FuzzParse(f *testing.F) {
	for _, c := range textCases(f) {
		f.Add(c.Text)
	}
	for _, text := range []string{
		"edit a title='b' tags c, d max 1k", "expire a fri 17 jan 5:30pm utc", "stats a 1y 2mo",
		"a.co starts 2031-03-04T05:06:07+05:30",
	} {
		f.Add(text)
	}
	p := parser(f, "America/Santiago")
	f.Fuzz(func(t *testing.T, text string) {
		got, err := p.Parse(text)
		if err != nil {
			if message := err.Error(); len(message) > 1000 || !utf8.ValidString(message) {
				t.Fatalf("unfit advice: %q", message)
			}
			return
		}
		if n := len(got.URLs); n > grammar.MaxURLs || got.Verb == grammar.Shorten && n == 0 || n > 1 && got.Alias != "" {
			t.Fatalf("impossible command: %+v", got)
		}
		for _, at := range []*time.Time{got.Starts, got.Expires} {
			if at != nil && !at.IsZero() && !at.After(p.Now) {
				t.Fatalf("%v is not in the future", at)
			}
		}
		if got.Share && !strings.Contains(strings.ToLower(text), "share") {
			t.Fatal("shares without being asked to")
		}
	})
}

const page = "https://example.com/a"
