package grammar_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"linkfold/bot/grammar"
	"linkfold/internal/sharing"
)

func TestWordsForATeam(t *testing.T) {
	view, edit, private := new(sharing.TeamView), new(sharing.TeamEdit), new(sharing.Private)
	for texts, want := range map[string]grammar.Options{
		"team|TEAM|--team|team-view|team view|for the team|share with team|with my team|sharing=team": {Sharing: view},
		"team-edit|team edit|team_edit|team-editable|editable|team can edit|sharing TEAM_EDIT":        {Sharing: edit},

		"private|—private|sharing private":                                   {Sharing: private},
		"paths|forward path|forward-paths|forwardPath|paths on":              {ForwardPath: new(true)},
		"paths off|no paths|forwardPath=false":                               {ForwardPath: new(false)},
		"staff-only|staff only|staff|signin|sign-in required|signInRequired": {SignInRequired: new(true)},
		"staff-only off|not staff only":                                      {SignInRequired: new(false)},
		"reclaim":                                                            {Reclaim: true},
		"team share|share team":                                              {Sharing: view, Share: true},

		"team, staff only and paths": {Sharing: view, SignInRequired: new(true), ForwardPath: new(true)},

		"as team":                             {Alias: "team"},
		"as team team":                        {Alias: "team", Sharing: view},
		"title Our team":                      {Title: new("Our team")},
		`title Wiki --team|title "Wiki" team`: {Title: new("Wiki"), Sharing: view},
		"tag team":                            {Tags: &[]string{"team"}},
		"password x team":                     {Password: new("x"), Sharing: view},
	} {
		want.URLs = []string{page}
		for text := range strings.SplitSeq(texts, "|") {
			got, err := parser(t, "UTC").Parse(page + " " + text)
			if diff := cmp.Diff(want, got.Options); err != nil || diff != "" {
				t.Errorf("%q: %v\n%s", text, err, diff)
			}
		}
	}
}

func TestCommandsForATeam(t *testing.T) {
	type command = grammar.Command
	setTo := func(level sharing.Level) command {
		return command{Verb: grammar.Edit, Link: "wiki", Options: grammar.Options{Sharing: &level}}
	}
	gift := command{Verb: grammar.Give, Link: "wiki", Recipient: "U1"}
	for text, want := range map[string]command{
		"Wiki":                          {Verb: grammar.Lookup, Link: "Wiki"},
		"v1.2":                          {Verb: grammar.Lookup, Link: "v1.2"},
		"jira/ABC-123":                  {Verb: grammar.Lookup, Link: "jira/ABC-123"},
		"docs/<http://a.md|a.md>":       {Verb: grammar.Lookup, Link: "docs/a.md"},
		`"help"`:                        {Verb: grammar.Lookup, Link: "help"},
		"wiki domain go":                {Verb: grammar.Lookup, Link: "wiki", Options: grammar.Options{Domain: "go"}},
		"team":                          {Verb: grammar.Directory},
		"team on call":                  {Verb: grammar.Directory, Search: "on call"},
		"directory example.com":         {Verb: grammar.Directory, Search: "example.com"},
		"list team":                     {Verb: grammar.List, Search: "team"},
		"edit wiki team":                setTo(sharing.TeamView),
		"wiki team edit":                setTo(sharing.TeamEdit),
		"share wiki with the team":      setTo(sharing.TeamView),
		"unshare wiki":                  setTo(sharing.Private),
		"give wiki <@U1|colleague>":     gift,
		"give wiki to <@U1>":            gift,
		"transfer <@U1|two words> wiki": gift,
		"team " + page: {
			Verb: grammar.Shorten, Options: grammar.Options{URLs: []string{page}, Sharing: new(sharing.TeamView)},
		},
	} {
		got, err := parser(t, "UTC").Parse(text)
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%q: %v\n%s", text, err, diff)
		}
	}
	for text, want := range map[string]string{
		page + " team private":  "Keep the one you mean",
		page + " tema":          "Did you mean `team`?",
		page + " shared":        "write `team`",
		page + " docs/api":      "`as docs/api`",
		"share wiki":            "`/go info CODE share`",
		"give wiki @colleague":  "pick them from the list",
		"give wiki <@U1> <@U2>": "one colleague",
		"give <@U1>":            "Which link?",
		"edit wiki reclaim":     "does not go with `edit`",
	} {
		if got, err := parser(t, "UTC").Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %+v, %v; want a mistake with %q", text, got, err, want)
		}
	}
}

func TestPlaceholdersSurviveSlacksLinking(t *testing.T) {
	const u = "https://example.com/"
	for text, want := range map[string]string{
		u + "{*}":                           u + "{*}",
		"<" + u + "{*}>":                    u + "{*}",
		"<" + u + ">{*}":                    u + "{*}",
		"<" + u + "{*>}":                    u + "{*}",
		"<" + u + "{1}/{2>}":                u + "{1}/{2}",
		"<" + u + ">{1}/a?b={2}&amp;c":      u + "{1}/a?b={2}&c",
		"<" + u + "%7B*%7D|" + u + "{*}>":   u + "{*}",
		"<" + u + "?q=>%s":                  u + "?q=%s",
		"<" + u + "?q=%25s|" + u + "?q=%s>": u + "?q=%s",
		"`" + u + "{*}`":                    u + "{*}",
		"<" + u + "{*}>.":                   u + "{*}",
		"<" + u + "?q=%25s>":                u + "?q=%25s",
		"<" + u + "a|see {*}>":              u + "a",

		"<http://example.com/|example.com/>{*}":        u + "{*}",
		"<http://example.com/%7B1%7D|example.com/{1}>": u + "{1}",
	} {
		got, err := parser(t, "UTC").Parse(text + " as x")
		if err != nil || len(got.URLs) != 1 || got.URLs[0] != want {
			t.Errorf("%q: got %q, %v; want %q", text, got.URLs, err, want)
		}
	}
}
