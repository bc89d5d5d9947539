package grammar

import (
	"cmp"
	"regexp"
	"strings"
)

var (
	// markup matches Slack's <target> and <target|label>.
	markup         = regexp.MustCompile(`<[^<>\s][^<>]*>`)
	markupOrEntity = regexp.MustCompile(markup.String() + `|&(amp|lt|gt);`)
	mention        = regexp.MustCompile(`^<@([UW][A-Z0-9]+)(\|[^<>]*)?>(['’]s)?[.,!?]?$`)
	channelMention = regexp.MustCompile(`^<#([CG][A-Z0-9]{1,40})(\|[^<>]*)?>[.,!]?$`)
	scheme         = regexp.MustCompile(`^(?i)([a-z][a-z0-9+.-]*://|(https?|mailto|tel|sms|javascript|data|file):)`)
	// entities undoes Slack's three entities. HTML's rules would also turn the "&copy" of a query string into "©".
	entities = strings.NewReplacer("&amp;", "&", "&lt;", "<", "&gt;", ">")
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
	target, label = entities.Replace(target), entities.Replace(label)
	switch {
	case target == "":
		return "", label
	case strings.ContainsAny(target[:1], "@#!"):
		return "", strings.Replace(target[:1], "!", "@", 1) + strings.TrimLeft(cmp.Or(label, target[1:]), "@#")
	case label != "" && target == "http://"+label:
		// Slack guesses http for a bare domain; the person did not ask for it.
		return "https://" + label, label
	}
	return target, cmp.Or(label, target)
}

// plainText returns text as the person saw it while typing.
func plainText(text string) string {
	return markupOrEntity.ReplaceAllStringFunc(text, func(found string) string {
		if found[0] == '&' {
			return entities.Replace(found)
		}
		if target, label := linkOf(found); target == "" || scheme.MatchString(target) {
			return label
		}
		// Angle brackets around anything else were typed, in a workspace that does not escape them.
		return found
	})
}
