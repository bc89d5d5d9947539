package link

import (
	"slices"
	"strings"
)

// The placeholders for all of a visitor's path. Beside them, %s is WholePath, and {1} to {9} are one segment each.
const (
	// WholePath is the path as it is.
	WholePath = "{*}"
	// SlashAndPath has a slash before it, unless there is no path.
	SlashAndPath = "{/*}"
	// PathAsSegment has its slashes escaped.
	PathAsSegment = "{*:segment}"
)

// OffersForwardPath reports whether a destination has a placeholder that stays unfilled, since ForwardPath is off.
func (s *Settings) OffersForwardPath() bool {
	return !s.ForwardPath && slices.ContainsFunc(s.allURLs(), hasPlaceholder)
}

func (s *Settings) allURLs() []string {
	return append(convert(s.Rules, func(rule Rule) string { return rule.URL }), s.URL)
}

// EscapePlaceholders writes a part of a destination so that ForwardPath takes nothing in it for a placeholder.
func EscapePlaceholders(text string) string {
	before, placeholder, after := cutPlaceholder(text)
	if placeholder == "" {
		return text
	}
	var escaped strings.Builder
	escaper := strings.NewReplacer("{", "%7B", "}", "%7D", "%", "%25")
	for placeholder != "" {
		escaped.WriteString(before)
		escaped.WriteString(escaper.Replace(placeholder))
		before, placeholder, after = cutPlaceholder(after)
	}
	return escaped.String() + before
}

func hasPlaceholder(text string) bool {
	_, placeholder, _ := cutPlaceholder(text)
	return placeholder != ""
}

// cutPlaceholder slices text around its first placeholder. If there is none, before is all of it.
func cutPlaceholder(text string) (before, placeholder, after string) {
	for i := range len(text) {
		if text[i] != '{' && text[i] != '%' {
			continue
		}
		if placeholder := leadingPlaceholder(text[i:]); placeholder != "" {
			return text[:i], placeholder, text[i+len(placeholder):]
		}
	}
	return text, "", ""
}

func leadingPlaceholder(text string) string {
	if len(text) >= 3 && text[0] == '{' && text[1] >= '1' && text[1] <= '9' && text[2] == '}' {
		return text[:3]
	}
	for _, placeholder := range [...]string{WholePath, "%s", SlashAndPath, PathAsSegment} {
		if strings.HasPrefix(text, placeholder) {
			return placeholder
		}
	}
	return ""
}

// appendValue appends what a placeholder stands for, escaped for its place. A segment that rest lacks is empty.
func appendValue(location []byte, placeholder, rest string, where place) []byte {
	switch placeholder {
	case WholePath, "%s":
	case SlashAndPath:
		if rest != "" {
			location = append(location, '/')
		}
	case PathAsSegment:
		where = max(where, inSegment)
	default:
		for range placeholder[1] - '1' {
			_, rest, _ = strings.Cut(rest, "/")
		}
		rest, _, _ = strings.Cut(rest, "/")
	}
	return appendEscaped(location, rest, where)
}

// place is where in an address a visitor's text lands. Each place escapes more than the one before it.
type place int

const (
	inPath place = iota
	inSegment
	inParameter
)

// allows reports whether c means here what it meant in the visitor's path.
func (p place) allows(c byte) bool {
	switch c {
	case '-', '.', '_', '~':
		return true
	case '/':
		return p == inPath
	case '!', '$', '&', '\'', '(', ')', '*', '+', ',', ';', '=', ':', '@':
		return p != inParameter
	}
	return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9')
}

// appendEscaped appends a part of an escaped path. The escapes that it has stay as they are.
func appendEscaped(location []byte, text string, where place) []byte {
	const hex = "0123456789ABCDEF"
	for i := range len(text) {
		c := text[i]
		if where.allows(c) || (c == '%' && startsWithHexByte(text[i+1:])) {
			location = append(location, c)
		} else {
			location = append(location, '%', hex[c>>4], hex[c&15])
		}
	}
	return location
}

func startsWithHexByte(text string) bool {
	return len(text) >= 2 && hexDigit(text[0]) >= 0 && hexDigit(text[1]) >= 0
}

// hexDigit returns the value of c, or -1 if it is no hexadecimal digit.
func hexDigit(c byte) int {
	switch {
	case c >= '0' && c <= '9':
		return int(c - '0')
	case c >= 'a' && c <= 'f':
		return int(c-'a') + 10
	case c >= 'A' && c <= 'F':
		return int(c-'A') + 10
	}
	return -1
}
