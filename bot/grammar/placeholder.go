package grammar

import (
	"regexp"
	"strings"
)

var (
	// placeholder matches the place in a destination where a visitor's path goes.
	placeholder = regexp.MustCompile(`%s|\{[*1-9]\}`)
	// placeholderEscapes undoes what Slack may do to a placeholder when it makes a link of a URL.
	placeholderEscapes = strings.NewReplacer("%7B", "{", "%7b", "{", "%7D", "}", "%7d", "}", "%2A", "*", "%25s", "%s")
)

// HasPlaceholder reports whether a destination holds %s, {*} or one of {1} to {9}.
func HasPlaceholder(destination string) bool { return placeholder.MatchString(destination) }

// withPlaceholders returns a URL with placeholders as it was typed, from the link that Slack made of it and the text
// that follows that link. Slack may end its link before or inside a placeholder, or escape one in the target alone.
func withPlaceholders(target, label, after string) (typed string, ok bool) {
	unescaped := placeholderEscapes.Replace(label)
	if HasPlaceholder(label) && strings.Contains(label, "/") {
		switch placeholderEscapes.Replace(target) {
		case unescaped:
			target, ok = label, true
		case "http://" + unescaped, "https://" + unescaped:
			target, ok = "https://"+label, true
		}
	}
	if len(placeholder.FindAllString(target+after, -1)) > len(placeholder.FindAllString(target, -1)) {
		return target + after, true
	}
	return target, ok
}
