package link

import (
	"net/url"
	"strings"

	"linkfold/internal/domain"
)

// maxLocationBytes bounds a destination with a visitor's path in it, which many placeholders would multiply.
const maxLocationBytes = 2 * domain.MaxURLBytes

// RestOf returns what follows the code's own segments in the escaped path of a visit to t, or "". It stays escaped,
// and starts with no slash.
func (t *Target) RestOf(escapedPath string) string {
	rest := escapedPath
	for own := range strings.SplitSeq(t.Code, "/") {
		var typed string
		for typed == "" && rest != "" {
			typed, rest = cutSegment(rest)
		}
		if rest == "" || !spells(typed, own) {
			return ""
		}
	}
	return strings.TrimLeft(rest, "/")
}

// spells reports whether an escaped segment is a code's own in some spelling, and not text that ran into the code.
func spells(escaped, own string) bool {
	if strings.EqualFold(escaped, own) {
		return true
	}
	folded := func(segment string) string { return anyHyphens.form(strings.TrimRightFunc(segment, isTrailing)) }
	typed, err := url.PathUnescape(escaped)
	return err == nil && folded(typed) == folded(own)
}

// cutSegment also cuts at an escaped slash, since a link is looked up by the unescaped path.
func cutSegment(path string) (segment, rest string) {
	for i := range len(path) {
		switch {
		case path[i] == '/':
			return path[:i], path[i+1:]
		case path[i] == '%' && strings.EqualFold(path[i:min(i+3, len(path))], "%2F"):
			return path[:i], path[i+3:]
		}
	}
	return path, ""
}

// DestinationFor returns where ForwardPath sends a visitor who adds escapedRest to the short link, if no rule takes
// them. It is empty for a path that is refused.
func (s *Settings) DestinationFor(escapedRest string) string {
	return withPath(s.URL, strings.TrimLeft(escapedRest, "/"))
}

// withPath puts the rest of a visitor's path in a destination's placeholders, or else appends it to its path.
// It returns "" for a rest that would climb out of its place, or make the address too long.
func withPath(destination, rest string) string {
	origin, template := cutOrigin(destination)
	var buffer [256]byte
	filled := buffer[:0]
	switch {
	case hasPlaceholder(template):
		filled = appendFilled(filled, template, rest)
	case rest == "" || !takesPath(origin):
		return destination
	default:
		path, tail := cutPath(template)
		filled = append(append(filled, strings.TrimRight(path, "/")...), '/')
		filled = append(appendEscaped(filled, rest, inPath), tail...)
	}
	if len(origin)+len(filled) > maxLocationBytes {
		return ""
	}
	location := origin + string(filled)
	// Placeholders can join with each other and with the text around them, so only the result tells.
	if found := countDotSegments(location[len(origin):]); found > 0 && found > countDotSegments(template) {
		return ""
	}
	return location
}

// appendFilled appends template with its placeholders filled. It stops once the result is too long.
func appendFilled(filled []byte, template, rest string) []byte {
	where, isInFragment := inPath, false
	for template != "" && len(filled) <= maxLocationBytes {
		var literal, placeholder string
		literal, placeholder, template = cutPlaceholder(template)
		for _, c := range []byte(literal) {
			// Applications keep a path of their own in the fragment, or parameters, or both.
			switch {
			case c == '#' && !isInFragment:
				where, isInFragment = inPath, true
			case c == '?' || (c == '=' && isInFragment):
				where = inParameter
			}
		}
		filled = append(filled, literal...)
		if placeholder != "" {
			filled = appendValue(filled, placeholder, rest, where)
		}
	}
	return filled
}

// cutOrigin cuts a destination after the part that no visitor may change: the scheme and host. In an address with no
// host, such as mailto:team@example.com, that is all before the query.
func cutOrigin(destination string) (origin, rest string) {
	address, _ := cutPath(destination)
	if takesPath(address) {
		host := strings.Index(address, "//") + len("//")
		if slash := strings.IndexByte(address[host:], '/'); slash >= 0 {
			address = address[:host+slash]
		}
	}
	return address, destination[len(address):]
}

// takesPath reports whether an address starts with a scheme and a host, after which a path can stand.
func takesPath(address string) bool {
	_, rest, _ := strings.Cut(address, ":")
	host, hasSlashes := strings.CutPrefix(rest, "//")
	return hasSlashes && host != "" && host[0] != '/' && host[0] != '\\'
}

// cutPath cuts an address before its query and fragment.
func cutPath(address string) (path, tail string) {
	for i := range len(address) {
		if address[i] == '?' || address[i] == '#' {
			return address[:i], address[i:]
		}
	}
	return address, ""
}

// countDotSegments counts the segments that could be read as . or .. in what follows an origin: in the path, and in
// a fragment that is an application's path.
func countDotSegments(address string) int {
	if !strings.Contains(address, ".") && !strings.Contains(address, "%") {
		return 0
	}
	path, tail := cutPath(address)
	_, fragment, _ := strings.Cut(tail, "#")
	route, _ := cutPath(fragment)
	return countDotsIn(path) + countDotsIn(route)
}

// countDotsIn reads a path as the most careless server would: it unescapes it again and again, takes a backslash for
// a slash, and drops what follows a semicolon, a space or a control character in a segment.
func countDotsIn(path string) int {
	const noDotSegment = 3
	count, dots := 0, 0
	for {
		c := byte('/')
		isEnd := path == ""
		if !isEnd {
			c, path = path[0], path[1:]
		}
		for c == '%' && startsWithHexByte(path) {
			c, path = byte(hexDigit(path[0])<<4|hexDigit(path[1])), path[2:]
		}
		isSlash := c == '/' || c == '\\'
		if (dots == 1 || dots == 2) && (isSlash || c == ';' || c == '?' || c == '#' || c <= ' ') {
			count++
		}
		switch {
		case isEnd:
			return count
		case isSlash:
			dots = 0
		case c == '.':
			dots++
		default:
			dots = noDotSegment
		}
	}
}
