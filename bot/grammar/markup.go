package grammar

import (
	"regexp"
	"strings"
)

var (
	// markup matches Slack's <target> and <target|label>.
	markup = regexp.MustCompile(`<[^<>\s][^<>]*>`)
	scheme = regexp.MustCompile(`^(?i)([a-z][a-z0-9+.-]*://|(https?|mailto|tel|sms|javascript|data|file):)`)
)

// URLsIn returns the distinct web links in the text of a Slack message, in order.
func URLsIn(message string) []string {
	var urls []string
	seen := map[string]bool{}
	for _, found := range markup.FindAllString(message, -1) {
		target, _ := linkOf(found)
		if strings.HasPrefix(strings.ToLower(target), "http") && !seen[target] {
			seen[target] = true
			urls = append(urls, target)
		}
	}
	return urls
}

// linkOf reads <target|label>. The target is empty for a person, a channel or
// a special mention.
func linkOf(s string) (target, label string) {
	target, label, _ = strings.Cut(s[1:len(s)-1], "|")
	target, label = decode(target), decode(label)
	switch {
	case target == "":
		return "", label
	case strings.ContainsAny(target[:1], "@#!"):
		if label == "" {
			label = target[1:]
		}
		return "", strings.Replace(target[:1], "!", "@", 1) + strings.TrimLeft(label, "@#")
	case label == "":
		return target, target
	case target == "http://"+label:
		// Slack guesses http for a bare domain; the person did not ask for it.
		return "https://" + label, label
	}
	return target, label
}

// readable returns text as the person saw it while typing.
func readable(text string) string {
	var out strings.Builder
	done := 0
	for _, at := range markup.FindAllStringIndex(text, -1) {
		shown := text[at[0]:at[1]]
		// Angle brackets around anything else were typed, in a workspace that does not escape them.
		if target, label := linkOf(shown); target == "" || scheme.MatchString(target) {
			shown = label
		}
		out.WriteString(decode(text[done:at[0]]) + shown)
		done = at[1]
	}
	return out.String() + decode(text[done:])
}

// decode undoes Slack's three entities, once. HTML's rules would also turn the
// "&copy" of a query string into "©".
func decode(s string) string {
	if !strings.Contains(s, "&") {
		return s
	}
	return strings.NewReplacer("&amp;", "&", "&lt;", "<", "&gt;", ">").Replace(s)
}
