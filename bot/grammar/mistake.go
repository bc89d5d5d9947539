package grammar

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"linkfold/internal/fault"
)

// mistake is an error for the person who typed the command. Its message marks
// what to type with backticks.
func mistake(format string, args ...any) error {
	return fault.Invalid("", format, args...)
}

// quote repeats the person's own words, briefly, inside a message.
func quote(text string) string {
	const most = 40
	runes := []rune(strings.ReplaceAll(text, "`", "'"))
	if len(runes) > most {
		runes = append(runes[:most], '…')
	}
	return "“" + string(runes) + "”"
}

// noURL explains a command that has neither a verb nor a destination.
func (p Parser) noURL() error {
	return mistake("I found no URL in that. If you pasted linked text, Slack passed on only its words: "+
		"paste the address itself, as in `%[1]s https://example.com/page`. `%[1]s list WORDS` searches, "+
		"and `%[1]s help` lists all I can do.", p.Name)
}

// unknownVerb returns advice when w looks like an attempt at a verb.
func (p Parser) unknownVerb(w word) error {
	if startsOption([]word{w}) {
		return nil
	}
	name := w.keyword()
	if slices.Contains([]string{"delete", "remove", "rm", "disable"}, name) {
		return mistake("To switch a link off, use `%s`. You can restore it later.", p.usage(Archive))
	}
	verbs := []Verb{
		Help, List, Info, Stats, Edit, Expire, Archive, Restore, Login, Directory, Give, Digest, Verb(optTeam),
	}
	if near := nearest(name, verbs); near != "" {
		return mistake("%s is neither a URL nor a command. Did you mean `%s %s`?", quote(w.text), p.Name, near)
	}
	return nil
}

// unknownWord explains a word that is neither a URL nor an option.
func (p Parser) unknownWord(verb Verb, w word, after []word) error {
	allowed := optionsFor(verb)
	unknown := "I don't know what to do with " + quote(w.displayed()) + "."
	if advice := adviceFor(w); advice != "" && (verb == Shorten || verb == Edit) {
		return mistake("%s", advice)
	}
	if near := nearest(w.keyword(), allowed); near != "" && near != optURL && near != optFor {
		return mistake("%s Did you mean `%s`?", unknown, near)
	}
	if verb != Shorten {
		return mistake("%s Use `%s`.", unknown, p.usage(verb))
	}
	var guesses []string
	text := join(append([]word{w}, after[:valueLength(after)]...))
	if _, err := p.Expiry(text); err == nil {
		guesses = append(guesses, "`expires "+text+"` to end the link then")
	}
	// A word with another after it is an attempt at an option, and would make a poor name.
	unfit := func(r rune) bool { return !isAlphanumeric(r) && !strings.ContainsRune("-_/.", r) }
	if startsOption(after) && len(w.text) <= 64 && !strings.ContainsFunc(w.text, unfit) {
		guesses = append(guesses, "`as "+w.text+"` to give the link that name")
	}
	if len(guesses) == 0 {
		return mistake("%s `%s help` lists the options. Write a space inside a URL as `%%20`.", unknown, p.Name)
	}
	if strings.ContainsAny(w.text, "/.") {
		guesses = append(guesses, "`%20` for a space inside the URL")
	}
	return mistake("%s Write %s.", unknown, strings.Join(guesses, ", or "))
}

// adviceFor returns advice for a word that asks for something which is typed another way, or "".
func adviceFor(w word) string {
	switch w.keyword() {
	case "privately", "secret", "hidden", "protect", "protected", "locked", "password-protected":
		return "Anyone who has a short link can open it. To keep others out, write `staff-only` or `password WORD`. " +
			"My reply is private in any case, unless you add `share`."
	case "pass", "passcode", "passphrase", "pin":
		return "To ask visitors for a password, write `password WORD`."
	case "public", "publicly":
		return "Anyone who has a short link can open it. To post it in this conversation, write `share` instead."
	case "shared", "sharing", "everyone":
		return "To let the team find the link, write `team`, or `team-edit` to let them change it too. " +
			"To post it in this conversation, write `share`."
	case "once", "one-time", "onetime", "single-use":
		return "For a link that can be opened once, write `max 1`."
	case "forever":
		return "For a link that lasts for ever, write `expires never`."
	case "permanent", "301", "forward":
		return "Permanent redirects and query forwarding cannot be typed. Tick them under Edit, or in the dashboard. " +
			"To forward what follows the name, write `paths`."
	}
	return ""
}

// misplacedOption explains an option that verb does not take.
func (p Parser) misplacedOption(verb Verb, name option) error {
	if name == optAlias {
		return mistake("A link keeps its code for ever, so that copies of it go on working. "+
			"For another name, make another link: `%s URL as ALIAS`.", p.Name)
	}
	return mistake("`%s` does not go with `%s`. Use `%s`.", name, verb, p.usage(verb))
}

// missingValue explains an option without its value.
func missingValue(name option) error {
	example := map[option]string{
		optAlias:    "a name, as in `as launch`",
		optExpires:  "a time: " + expiryExamples,
		optFor:      "a length of time, as in `for 7 days`",
		optPassword: "the password itself, as in `password WORD` or `password \"two words\"`",
		optStarts:   "a time, as in `starts monday 9:00`",
		optMax:      "a number of clicks, as in `max 100`",
		optTitle:    "some text, as in `title \"Q3 plan\"`",
		optTag:      "a name, as in `tag launch`",
		optDomain:   "one of your short domains, as in `domain go.example.com`",
	}
	return mistake("`%s` needs %s.", name, example[name])
}

// nearest returns the candidate that typed is a typing error for, or "".
func nearest[T ~string](typed string, candidates []T) T {
	if len(typed) < 3 || len(typed) > 12 {
		return ""
	}
	for _, candidate := range candidates {
		name := string(candidate)
		distance := levenshtein.ComputeDistance(typed, name)
		allowsTwo := len(name) > 5 || sortedLetters(typed) == sortedLetters(name)
		if len(name) > 2 && (distance <= 1 || distance == 2 && allowsTwo) {
			return candidate
		}
	}
	return ""
}

// sortedLetters makes words with swapped letters equal.
func sortedLetters(s string) string { return string(slices.Sorted(slices.Values([]rune(s)))) }
