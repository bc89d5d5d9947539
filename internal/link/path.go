package link

import (
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// These bound the keys that one request can have looked up.
const (
	maxEnds     = 3
	maxSegments = MaxCodeLength / 2
)

// candidate is a code that a path may mean.
type candidate struct {
	code string
	// mustForward is set if the path goes on beneath the code, so that only a link with ForwardPath takes it.
	mustForward bool
}

func (c candidate) fits(target *Target) bool { return target.ForwardPath || !c.mustForward }

// candidates lists what a visitor may mean by path, best first: the whole path, with or without the punctuation after
// it, then the codes above it from the longest down, and last a code that other text ran into. So a space or a bracket
// in a forwarded path stays a part of that path.
func candidates(path string) []candidate {
	codes := possibleCodes(path)
	list := convert(codes, func(code string) candidate { return candidate{code: code} })
	bare, whole := barePath(path), 0
	for whole < len(codes) && len(codes[whole]) >= len(bare) {
		whole++
	}
	for code := range codesAbove(path) {
		list = slices.Insert(list, whole, candidate{code: code, mustForward: true})
	}
	return list
}

// barePath is path without the slashes before it and the punctuation after it.
func barePath(path string) string {
	return strings.TrimRightFunc(strings.TrimLeft(path, "/"), isTrailing)
}

// codesAbove yields the codes that path lies beneath, shortest first.
func codesAbove(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		bare, start := barePath(path), 0
		for range maxSegments {
			length := strings.IndexByte(bare[start:], '/')
			if length <= 0 || !isCode(bare[:start+length]) || !yield(bare[:start+length]) {
				return
			}
			start += length + 1
		}
	}
}

// possibleCodes lists the codes that a visitor may mean by path: the path itself, and then the path without the
// slashes before it, the punctuation after it, and text that ran into it. An imported code can hold any of those
// characters, so the longest comes first, and no link takes the visits of one whose code begins with its own.
func possibleCodes(path string) []string {
	var codes []string
	add := func(code string) {
		if isCode(code) && !slices.Contains(codes, code) {
			codes = append(codes, code)
		}
	}
	add(path)
	path = strings.TrimLeft(path, "/")
	for _, end := range append(possibleEnds(path), len(path)) {
		add(path[:end])
		add(strings.TrimRightFunc(path[:end], isTrailing))
	}
	slices.SortFunc(codes, func(a, b string) int { return len(b) - len(a) })
	return codes
}

// possibleEnds returns the first places in path at which a code may have ended and other text begun.
func possibleEnds(path string) []int {
	var places []int
	for i, r := range path {
		if len(places) < maxEnds && endsCode(r, path[i:]) {
			places = append(places, i)
		}
	}
	return places
}

// endsCode reports whether a code can end before r, the first character of rest. A slash or a dot joins the parts of
// one name, so docs/v3 and v1.2 do not mean docs and v1, unless the dot ends a sentence. A plus asks for a preview,
// which must not become a visit.
func endsCode(r rune, rest string) bool {
	switch r {
	case '/', '+':
		return false
	case '.':
		next, _ := utf8.DecodeRuneInString(rest[1:])
		return rest == "." || unicode.IsUpper(next)
	}
	return !isAliasLetter(r) && !isJoiner(r)
}

func isTrailing(r rune) bool {
	return r != '-' && r != '_' && (unicode.IsPunct(r) || unicode.IsSpace(r) || r == '>' || r == '`' || r == '\u200b')
}
