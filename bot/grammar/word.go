package grammar

import (
	"cmp"
	"net/netip"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/publicsuffix"
)

// word is one unit of a command, with Slack's markup taken off.
type word struct {
	// text is the word itself, or the target of a link.
	text string
	// label is what the person saw where Slack sent a link.
	label string
	// userID and channelID are the Slack ID of the person or the channel that the word mentions.
	userID, channelID string
	// quoted words are values whatever they spell.
	quoted bool
	// unclosed marks the word that follows a quotation mark without a partner.
	unclosed bool
	// unwrapped marks a word that lost marks around it, which were taken for formatting.
	unwrapped bool
}

const (
	dashes = "-—–"
	// invisible characters ride along with pasted text.
	invisible = "\u200b\u200e\u200f\u2060\ufeff\u202a\u202c"
	// doubleQuotes and singleQuotes close one another freely: keyboards and
	// languages disagree on which way they curl.
	doubleQuotes = `"“”„«»`
	singleQuotes = `'‘’‚`
	// emphasis is the formatting that wraps a paste.
	emphasis = "`*_~"
)

// assignment matches the "title=" of title="Q3 plan", and "expires:" alike.
var assignment = regexp.MustCompile(`^[-—–]{0,2}[A-Za-z]{2,12}[=:]`)

// split cuts text into words, in time linear in its length.
func split(text string) []word {
	var words []word
	rest := strings.ToValidUTF8(text, "\ufffd")
	// unpaired holds the quotation marks that have no closing partner further on.
	unpaired := ""
	for {
		rest = strings.TrimLeftFunc(rest, isBlank)
		if rest == "" {
			return words
		}
		if name := assignment.FindString(rest); name != "" && optionOf(word{text: name[:len(name)-1]}) != "" {
			words, rest = append(words, word{text: name[:len(name)-1]}), rest[len(name):]
			continue
		}
		first, size := utf8.DecodeRuneInString(rest)
		quotes := quotesLike(first)
		raw, afterWord := cutWord(rest)
		if w, ok := quotedURL(raw, quotes); ok {
			words, rest = append(words, w), afterWord
			continue
		}
		if quotes != "" && !strings.ContainsRune(unpaired, first) {
			if inner, after, ok := cutQuoted(rest[size:], quotes); ok {
				words, rest = append(words, quotedWord(inner)), after
				continue
			}
			unpaired += quotes
		}
		rest = afterWord
		if w := plainWord(raw); w.text != "" {
			w.unclosed = quotes == doubleQuotes
			w.unwrapped = w.displayed() != plainText(raw)
			words = append(words, w)
		}
	}
}

func isBlank(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(invisible, r) }

func quotesLike(r rune) string {
	for _, quotes := range []string{doubleQuotes, singleQuotes} {
		if strings.ContainsRune(quotes, r) {
			return quotes
		}
	}
	return ""
}

// cutQuoted cuts s at the first of quotes that ends a word, so that the
// apostrophe of ‘Q3’s plan’ stays inside.
func cutQuoted(s, quotes string) (inner, after string, ok bool) {
	for i, r := range s {
		if !strings.ContainsRune(quotes, r) {
			continue
		}
		after = s[i+utf8.RuneLen(r):]
		if next, _ := utf8.DecodeRuneInString(after); after == "" || unicode.IsSpace(next) {
			return s[:i], after, true
		}
	}
	return "", "", false
}

// cutWord cuts s at the first space outside Slack's <target|label>.
func cutWord(s string) (raw, rest string) {
	linked := false
	for i := 0; i < len(s); {
		r, size := utf8.DecodeRuneInString(s[i:])
		// Two links with only a comma between them are two words.
		if unicode.IsSpace(r) || r == '<' && linked {
			return s[:i], s[i:]
		}
		if r == '<' {
			end := strings.IndexAny(s[i+1:], "<>")
			if end > 0 && s[i+1+end] == '>' && !strings.HasPrefix(s[i+1:], " ") {
				size, linked = end+2, true
			}
		}
		i += size
	}
	return s, ""
}

// quotedURL reads a URL in quotation marks whose closing mark does not end the word: punctuation follows it, or Slack
// took it for a part of the link.
func quotedURL(raw, quotes string) (word, bool) {
	if quotes == "" || strings.TrimRight(raw, quotes) != raw {
		return word{}, false
	}
	inner := strings.TrimRight(strings.TrimLeft(raw, quotes), ",.;!?")
	unquoted := strings.TrimRight(inner, quotes)
	w := plainWord(unquoted)
	closed := unquoted != inner
	if !closed {
		target := strings.TrimRight(w.text, quotes)
		closed = target != w.text
		w.text, w.label = target, strings.TrimRight(w.label, quotes)
	}
	w.quoted, w.unwrapped = true, true
	return w, closed && w.isURL()
}

func quotedWord(inner string) word {
	inner = strings.TrimSpace(inner)
	if inner != "" && markup.FindString(inner) == inner {
		w := plainWord(inner)
		w.quoted = true
		return w
	}
	return word{text: plainText(inner), quoted: true}
}

func plainWord(raw string) word {
	raw = unwrap(strings.TrimRight(raw, invisible))
	at := markup.FindStringIndex(raw)
	if at != nil && at[0] == 0 {
		target, label := linkOf(raw[:at[1]])
		if typed, ok := withPlaceholders(target, label, plainText(raw[at[1]:])); ok && scheme.MatchString(target) {
			return word{text: typed, label: label}
		}
	}
	if at != nil && !strings.ContainsFunc(entities.Replace(raw[:at[0]]+raw[at[1]:]), isAlphanumeric) {
		if target, label := linkOf(raw[at[0]:at[1]]); target != "" {
			return word{text: target, label: label}
		}
	}
	if scheme.MatchString(raw) {
		return word{text: entities.Replace(raw)}
	}
	text := plainText(raw)
	// Mail programs write <https://example.com>, which arrives with the brackets escaped.
	inner := strings.TrimSuffix(strings.TrimPrefix(text, "<"), ">")
	if len(inner) == len(text)-2 && scheme.MatchString(inner) {
		text = inner
	}
	if person := mention.FindStringSubmatch(raw); person != nil {
		return word{text: text, userID: person[1]}
	}
	if channel := channelMention.FindStringSubmatch(raw); channel != nil {
		return word{text: text, channelID: channel[1]}
	}
	return word{text: text}
}

// unwrap strips the pairs of emphasis marks or parentheses around a word. An
// alias may begin and end with "_", so that pair comes off only a URL.
func unwrap(s string) string {
	for len(s) > 2 {
		first, last, inner := s[0], s[len(s)-1], s[1:len(s)-1]
		paired := first == last && strings.IndexByte(emphasis, first) >= 0 || first == '(' && last == ')'
		if !paired || first == '_' && !strings.Contains(inner, ".") {
			break
		}
		s = inner
	}
	return strings.Trim(s, "`")
}

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// displayed is the word as the person saw it.
func (w word) displayed() string { return cmp.Or(w.label, w.text) }

// keyword is the word as a verb or an option: in lower case, without a flag's dashes.
func (w word) keyword() string {
	if w.quoted || w.label != "" {
		return ""
	}
	return strings.ToLower(strings.TrimLeft(w.text, dashes))
}

func (w word) isFlag() bool { return strings.TrimLeft(w.text, dashes) != w.text }

// isURL reports whether the word is meant as a destination: it has a scheme,
// or starts with an address or a name under a real top-level domain.
func (w word) isURL() bool {
	if w.label != "" || scheme.MatchString(w.text) {
		return true
	}
	host, _, hasPath := strings.Cut(w.text, "/")
	if end := strings.IndexAny(host, ":?#,;"); end >= 0 {
		host, hasPath = host[:end], hasPath || host[end] == ':'
	}
	dot := strings.LastIndexByte(host, '.')
	if dot < 1 || dot == len(host)-1 || strings.ContainsAny(host, "@ ") || w.unclosed {
		return false
	}
	if _, err := netip.ParseAddr(host); err == nil {
		return true
	}
	tld := strings.ToLower(host[dot+1:])
	_, known := publicsuffix.PublicSuffix("a." + tld)
	first, _ := utf8.DecodeRuneInString(tld)
	return known || unicode.IsLetter(first) && (hasPath || first > unicode.MaxASCII)
}

func join(words []word) string {
	parts := make([]string, len(words))
	for i, w := range words {
		parts[i] = w.displayed()
	}
	return strings.Join(parts, " ")
}
