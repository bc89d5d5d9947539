package grammar

import (
	"slices"
	"strings"
)

// option is the keyword that introduces a setting.
type option string

const (
	optAlias    option = "as"
	optExpires  option = "expires"
	optStarts   option = "starts"
	optMax      option = "max"
	optTitle    option = "title"
	optTag      option = "tag"
	optDomain   option = "domain"
	optNew      option = "new"
	optShare    option = "share"
	optPassword option = "password"
	// optURL is the optional word before a destination, as in "edit CODE to URL".
	optURL option = "url"
	// optFor is an expiry that counts from the link's start.
	optFor option = "for"
	optQR  option = "qr"

	// These are read as phrases.
	optTeam      option = "team"
	optTeamEdit  option = "team-edit"
	optPrivate   option = "private"
	optPaths     option = "paths"
	optStaffOnly option = "staff-only"
	optReclaim   option = "reclaim"
)

// optionOf returns the option that w spells, or "".
func optionOf(w word) option {
	switch name := w.keyword(); name {
	case "as", "expires", "starts", "max", "title", "tag", "domain", "new", "share", "password", "url":
		return option(name)
	case "alias", "slug":
		return optAlias
	case "expire", "expiry", "expiring", "until":
		return optExpires
	case "start", "starting":
		return optStarts
	case "limit", "max-clicks":
		return optMax
	case "tags", "tagged":
		return optTag
	case "pw", "pwd", "passwd":
		return optPassword
	}
	return ""
}

// optionAt is optionOf for a place where an option is expected. It also knows the everyday words that, in a title
// or a list of tags, are only words.
func optionAt(words []word) option {
	if said := phraseAt(words); said.name != "" {
		return said.name
	}
	switch words[0].keyword() {
	case "for":
		if len(words) > 2 && isClicks(words[2]) {
			return optMax
		}
		return optFor
	case "till", "til", "through":
		return optExpires
	case "qr", "qrcode", "qr-code":
		return optQR
	}
	return optionOf(words[0])
}

// isConnective reports whether the first word only leads to a URL or an option, as "with" does in "with password x".
func isConnective(words []word) bool {
	if len(words) < 2 || words[0].quoted {
		return false
	}
	name := strings.ToLower(words[0].text)
	if words[1].isURL() {
		return optionOf(words[0]) == optURL || slices.Contains([]string{"to", "and", ",", "&", "•", "*", "-"}, name)
	}
	return slices.Contains([]string{"with", "and", "valid"}, name) && optionAt(words[1:]) != ""
}

// startsOption reports whether a value that comes before words ends there.
func startsOption(words []word) bool {
	return len(words) == 0 || words[0].isURL() || optionAt(words) != "" || isConnective(words) || adviceFor(words[0]) != ""
}

// valueLength counts the words of a value that can have several, such as a time.
func valueLength(words []word) int {
	n := 0
	for !startsOption(words[n:]) {
		n++
	}
	return n
}

// optionsFor lists what may follow verb.
func optionsFor(verb Verb) []option {
	forTeams := []option{optTeam, optTeamEdit, optPrivate, optPaths, optStaffOnly}
	switch verb {
	case Shorten:
		return append([]option{
			optURL, optAlias, optExpires, optFor, optStarts, optMax, optTitle, optTag, optPassword, optDomain,
			optNew, optShare, optQR, optReclaim,
		}, forTeams...)
	case Edit:
		return append([]option{
			optURL, optExpires, optFor, optStarts, optMax, optTitle, optTag, optPassword, optDomain,
		}, forTeams...)
	case Lookup:
		return append(forTeams, optDomain, optShare, optQR)
	case Expire:
		return []option{optExpires, optDomain}
	case Restore:
		return []option{optExpires, optFor, optMax, optDomain}
	case Info:
		return []option{optDomain, optShare}
	default:
		return []option{optDomain}
	}
}

// options reads destinations and settings, in any order. Every word must be
// accounted for: a guess would make a permanent link that nobody asked for.
func (p Parser) options(verb Verb, words []word) (Options, error) {
	var o Options
	allowed := optionsFor(verb)
	seen := map[option]bool{}
	var lifetime []word
	for len(words) > 0 {
		w, name, said := words[0], optionAt(words), phraseAt(words)
		connective := said.name == "" && isConnective(words)
		words = words[max(1, said.length):]
		switch {
		case connective:
			continue
		case w.isURL() && slices.Contains(allowed, optURL):
			if len(words) > 0 && words[0].isURL() {
				// The comma of a list is dropped, and nothing else of a URL.
				w.text = strings.TrimRight(w.text, ",;")
			}
			o.URLs = append(o.URLs, w.text)
			continue
		case name == "" || name == optURL:
			return Options{}, p.unknownWord(verb, w, words)
		case !slices.Contains(allowed, name):
			return Options{}, p.misplacedOption(verb, name)
		case name != optTag && seen[name]:
			return Options{}, mistake("`%s` appears twice. Keep the one you mean.", name)
		}
		seen[name] = true
		if said.name != "" {
			if err := said.applyTo(&o); err != nil {
				return Options{}, err
			}
			continue
		}
		if name == optFor {
			// It is read last, since the start may follow it.
			n := valueLength(words)
			lifetime, words = words[:n], words[n:]
			continue
		}
		used, err := p.readOption(&o, name, words)
		if err != nil {
			return Options{}, err
		}
		words = words[used:]
	}
	switch {
	case !seen[optFor]:
		return o, nil
	case o.Expires != nil:
		return Options{}, mistake("`for` and `expires` both say when the link ends. Keep the one you mean.")
	case o.Starts != nil && !o.Starts.IsZero():
		p.Now = *o.Starts
	}
	_, err := readTime(&o.Expires, optFor, lifetime, p.Expiry)
	return o, err
}

// readOption stores the value of name, which starts words, and returns how many words it took.
func (p Parser) readOption(o *Options, name option, words []word) (used int, err error) {
	switch {
	case name == optNew:
		o.New = true
		return 0, nil
	case name == optShare:
		o.Share = true
		return 0, nil
	case name == optQR:
		o.QR = true
		if len(words) > 0 && words[0].keyword() == "code" {
			return 1, nil
		}
		return 0, nil
	case len(words) == 0:
		return 0, missingValue(name)
	case name == optPassword:
		return 1, readPassword(o, words)
	case words[0].unclosed:
		return 0, mistake("The quotation mark in %s is never closed.", quote(words[0].text))
	}
	switch name {
	case optExpires:
		return readTime(&o.Expires, name, words, p.Expiry)
	case optStarts:
		return readTime(&o.Starts, name, words, p.Start)
	case optMax:
		return readMaxClicks(o, words)
	case optTitle:
		return readTitle(o, words)
	case optTag:
		return readTags(o, words), nil
	case optDomain:
		o.Domain = strings.TrimSuffix(searchWords(words[:1]), "/")
	default:
		// In "as expires 7d" the alias was forgotten; in "as new" it is "new".
		if words[0].text == "" || optionOf(words[0]) != "" && len(words) > 1 && optionOf(words[1]) == "" {
			return 0, missingValue(name)
		}
		o.Alias = Emoji(strings.TrimPrefix(words[0].displayed(), "/"))
	}
	return 1, nil
}
