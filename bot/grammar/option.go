package grammar

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// option is the keyword that introduces a setting.
type option string

const (
	optAlias   option = "as"
	optExpires option = "expires"
	optStarts  option = "starts"
	optMax     option = "max"
	optTitle   option = "title"
	optTag     option = "tag"
	optDomain  option = "domain"
	optNew     option = "new"
	optShare   option = "share"
	// optURL is the optional word before a destination, as in "edit CODE to URL".
	optURL option = "url"
)

// optionOf returns the option that w spells, or "".
func optionOf(w word) option {
	switch name := w.bare(); name {
	case "as", "expires", "starts", "max", "title", "tag", "domain", "new", "share", "url":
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
	}
	return ""
}

// optionsFor lists what may follow verb.
func optionsFor(verb Verb) []option {
	switch verb {
	case Shorten:
		return []option{optURL, optAlias, optExpires, optStarts, optMax, optTitle, optTag, optDomain, optNew, optShare}
	case Edit:
		return []option{optURL, optExpires, optStarts, optMax, optTitle, optTag, optDomain}
	case Expire:
		return []option{optExpires, optDomain}
	case Restore:
		return []option{optExpires, optMax, optDomain}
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
	var seen []option
	for len(words) > 0 {
		w, name := words[0], optionOf(words[0])
		words = words[1:]
		beforeURL := len(words) > 0 && words[0].isURL()
		switch {
		case beforeURL && (name == optURL || slices.Contains([]string{"to", "and", ",", "&", "•", "*", "-"}, strings.ToLower(w.text))):
			continue
		case w.isURL() && slices.Contains(allowed, optURL):
			o.URLs = append(o.URLs, destination(w, beforeURL))
			continue
		case name == "" || name == optURL:
			return Options{}, p.stray(verb, w, words)
		case !slices.Contains(allowed, name):
			return Options{}, p.misplaced(verb, name)
		case name != optTag && slices.Contains(seen, name):
			return Options{}, mistake("`%s` appears twice. Keep the one you mean.", name)
		case !slices.Contains(seen, name):
			seen = append(seen, name)
		}
		used, err := p.setting(&o, name, words)
		if err != nil {
			return Options{}, err
		}
		words = words[used:]
	}
	return o, nil
}

// destination drops the comma of a list, and nothing else of a URL.
func destination(w word, inList bool) string {
	if inList {
		return strings.TrimRight(w.text, ",;")
	}
	return w.text
}

// setting stores the value of name, which starts words, and returns how many words it took.
func (p Parser) setting(o *Options, name option, words []word) (used int, err error) {
	switch {
	case name == optNew:
		o.New = true
		return 0, nil
	case name == optShare:
		o.Share = true
		return 0, nil
	case len(words) == 0:
		return 0, missing(name)
	case words[0].unclosed:
		return 0, mistake("The quotation mark in %s is never closed.", quote(words[0].text))
	}
	switch name {
	case optExpires:
		return moment(&o.Expires, name, words, p.Expiry)
	case optStarts:
		return moment(&o.Starts, name, words, p.Start)
	case optMax:
		return maxClicks(o, words)
	case optTitle:
		return title(o, words)
	case optTag:
		return tags(o, words), nil
	case optDomain:
		o.Domain = strings.TrimSuffix(searchWords(words[:1]), "/")
	default:
		// In "as expires 7d" the alias was forgotten; in "as new" it is "new".
		if next := optionOf(words[0]); words[0].text == "" || next != "" && len(words) > 1 && optionOf(words[1]) == "" {
			return 0, missing(name)
		}
		o.Alias = strings.TrimPrefix(words[0].shown(), "/")
	}
	return 1, nil
}

// phrase counts the words before the next option or URL.
func phrase(words []word) int {
	end := slices.IndexFunc(words, func(w word) bool { return optionOf(w) != "" || w.isURL() })
	if end < 0 {
		return len(words)
	}
	return end
}

func moment(field **time.Time, name option, words []word, read func(string) (time.Time, error)) (int, error) {
	n := phrase(words)
	if n == 0 {
		return 0, missing(name)
	}
	at, err := read(join(words[:n]))
	*field = &at
	return n, err
}

func maxClicks(o *Options, words []word) (int, error) {
	limit, err := Limit(words[0].text)
	o.Max = &limit
	if len(words) > 1 && slices.Contains([]string{"click", "clicks", "visit", "visits", "use", "uses"}, words[1].bare()) {
		return 2, err
	}
	return 1, err
}

var groupedDigits = regexp.MustCompile(`^\d{1,3}([,._ ]\d{3})+$`)

// Limit reads a number of clicks, such as 100, 1,000 or 5k. "none" gives 0.
func Limit(text string) (int, error) {
	digits := strings.ToLower(strings.TrimSpace(text))
	if isNone(digits) {
		return 0, nil
	}
	if groupedDigits.MatchString(digits) {
		digits = strings.NewReplacer(",", "", ".", "", "_", "", " ", "").Replace(digits)
	}
	if thousands, ok := strings.CutSuffix(digits, "k"); ok {
		digits = thousands + "000"
	}
	n, err := strconv.ParseInt(digits, 10, 32)
	if err != nil || n < 1 {
		return 0, mistake("A click limit is a whole number from 1 to 2,147,483,647, or `none`. I got %s.", quote(text))
	}
	return int(n), nil
}

func isNone(text string) bool {
	return slices.Contains([]string{"none", "never", "unlimited", "off"}, text)
}

// title takes a quoted title, or plain words when it is clear where they end.
// "title Market share" must not post to the channel.
func title(o *Options, words []word) (int, error) {
	n := 1
	if !words[0].quoted {
		n += phrase(words[1:])
	}
	if !words[0].quoted && n < len(words) {
		next := words[n]
		name := optionOf(next)
		isFlag := strings.TrimLeft(next.text, dashes) != next.text
		if !isFlag && (n > 1 || name == optNew || name == optShare) {
			return 0, mistake("I cannot tell whether %s belongs to the title. Put the title in quotes: `title \"Q3 plan\"`.", quote(next.shown()))
		}
	}
	text := join(words[:n])
	o.Title = &text
	return n, nil
}

// tags takes one tag, or several with commas between them.
func tags(o *Options, words []word) int {
	n := 1
	for n < len(words) && strings.HasSuffix(words[n-1].text, ",") && phrase(words[n:n+1]) == 1 {
		n++
	}
	if o.Tags == nil {
		o.Tags = &[]string{}
	}
	if n > 1 || words[0].bare() != "none" {
		*o.Tags = append(*o.Tags, tagList(join(words[:n]))...)
	}
	return n
}

// tagList reads a list with commas between its tags. A leading "#" is how people
// write a tag, and no part of its name.
func tagList(text string) []string {
	var list []string
	for tag := range strings.SplitSeq(text, ",") {
		if tag = strings.TrimPrefix(strings.TrimSpace(tag), "#"); tag != "" {
			list = append(list, tag)
		}
	}
	return list
}
