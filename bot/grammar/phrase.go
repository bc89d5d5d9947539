package grammar

import (
	"regexp"
	"strings"

	"linkfold/internal/sharing"
)

// maxPhraseWords is the length of the longest phrase, "share with the team can edit".
const maxPhraseWords = 6

// Parts of the phrases.
const (
	toTheTeam = `((shared? with|visible to|with|for|to|sharing[=:]?) )?((the|my|our) )?team`
	onOrOff   = `([=:]? (on|yes|true|(?P<off>off|no|false|none)))?`
	negation  = `(?P<off>not? )?`
)

// phrases are the options that people say in one word or in several. The first that matches counts.
var phrases = []struct {
	name    option
	pattern *regexp.Regexp
}{
	{optTeamEdit, phrasePattern(toTheTeam + ` (can )?edit(able|s)?|editable( by (the )?team)?`)},
	{optTeam, phrasePattern(toTheTeam + `( (can )?view(able| only)?| read only| visible)?`)},
	{optPrivate, phrasePattern(`(sharing[=:]? )?private`)},
	{optPaths, phrasePattern(negation + `(path forwarding|(forward )?paths?)` + onOrOff)},
	{optStaffOnly, phrasePattern(negation + `(staff( only)?|(require )?(sign|log) in( required| only)?)` + onOrOff)},
	{optReclaim, phrasePattern(`reclaim( alias)?`)},
}

// phrasePattern matches whole words at the start of a text in which a space follows each. Where expression has a
// space, people may type a hyphen, an underscore or nothing.
func phrasePattern(expression string) *regexp.Regexp {
	return regexp.MustCompile(`^(` + strings.ReplaceAll(expression, " ", `[ _-]?`) + `),? `)
}

// phrase is an option as it was said.
type phrase struct {
	name   option
	length int
	// off is set when the phrase turns a switch off.
	off bool
}

// phraseAt returns the phrase that starts words, or the zero phrase.
func phraseAt(words []word) phrase {
	var keywords strings.Builder
	for _, w := range words[:min(len(words), maxPhraseWords)] {
		keyword := w.keyword()
		if keyword == "" || strings.Contains(keyword, " ") {
			break
		}
		keywords.WriteString(keyword + " ")
	}
	text := keywords.String()
	for _, candidate := range phrases {
		match := candidate.pattern.FindStringSubmatch(text)
		if match == nil {
			continue
		}
		found := phrase{name: candidate.name, length: strings.Count(match[0], " ")}
		for i, group := range candidate.pattern.SubexpNames() {
			found.off = found.off || group == "off" && match[i] != ""
		}
		return found
	}
	return phrase{}
}

// applyTo stores what the phrase asks for.
func (p phrase) applyTo(o *Options) error {
	switch p.name {
	case optPaths:
		o.ForwardPath = new(!p.off)
	case optStaffOnly:
		o.SignInRequired = new(!p.off)
	case optReclaim:
		o.Reclaim = true
	default:
		if o.Sharing != nil {
			return mistake("A link is one of `private`, `team` and `team-edit`. Keep the one you mean.")
		}
		levels := map[option]sharing.Level{
			optPrivate: sharing.Private, optTeam: sharing.TeamView, optTeamEdit: sharing.TeamEdit,
		}
		o.Sharing = new(levels[p.name])
	}
	return nil
}
