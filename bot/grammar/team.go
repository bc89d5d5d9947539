package grammar

import (
	"slices"
	"strings"

	"linkfold/internal/sharing"
)

// MaxNameBytes bounds a name that is looked up, with any path after it, so that a button can carry it.
const MaxNameBytes = 300

// lookup reads a command that has no verb and starts with the name of a link: "wiki", or "wiki team".
func (p Parser) lookup(words []word) (Command, bool) {
	name := words[0]
	name.text = strings.TrimRight(name.text, "?!,")
	isName := name.text != "" && len(name.text) <= MaxNameBytes && !strings.Contains(name.text, " ") &&
		!name.isURL() && !name.unclosed && name.userID == ""
	if !isName {
		return Command{}, false
	}
	options, err := p.options(Lookup, words[1:])
	if err != nil {
		return Command{}, false
	}
	command := Command{Verb: Lookup, Link: Emoji(name.text), Options: options}
	if options.Changes() {
		command.Verb = Edit
	} else if hint := p.unknownVerb(name); hint != nil {
		command.Hint = hint.Error()
	}
	return command, true
}

// teamCommand reads the commands that start with a word which is also an option of a new link. With a URL among
// the words, they are left to be read as that.
func (p Parser) teamCommand(words []word) (c Command, ok bool, err error) {
	first, rest := words[0].keyword(), words[1:]
	if slices.ContainsFunc(rest, word.isURL) {
		// "share go.example.com/wiki with the team" cannot be told from a new link.
		return Command{}, false, nil
	}
	switch {
	case first == "team":
		return Command{Verb: Directory, Search: Emoji(searchWords(rest))}, true, nil
	case len(rest) == 0:
		return Command{}, false, nil
	case first == "private" || first == "unshare":
		c, err = p.commandOnLink(Edit, rest)
		c.Sharing = new(sharing.Private)
		return c, true, err
	case first == "share":
		c, err = p.commandOnLink(Edit, rest)
		if err != nil || c.Sharing == nil {
			err = mistake("To let the team find a link, type `%[1]s edit CODE team`. "+
				"To post it in this conversation, type `%[1]s info CODE share`.", p.Name)
		}
		return c, true, err
	}
	return Command{}, false, nil
}

// give reads "give LINK [to] @PERSON", in either order.
func (p Parser) give(words []word) (Command, error) {
	isPerson := func(w word) bool { return w.userID != "" }
	at := slices.IndexFunc(words, isPerson)
	if at < 0 || slices.ContainsFunc(words[at+1:], isPerson) {
		return Command{}, mistake("Name one colleague, and pick them from the list that Slack shows after @: `%s`.",
			p.usage(Give))
	}
	before := words[:at]
	if at > 1 && words[at-1].keyword() == "to" {
		before = words[:at-1]
	}
	command, err := p.commandOnLink(Give, slices.Concat(before, words[at+1:]))
	command.Recipient = words[at].userID
	return command, err
}
