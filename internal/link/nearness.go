package link

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// nearness says how well a link answers a typed name. A lower one is better.
type nearness int

// The examples are for a link named eng/wiki, with the title "Team handbook".
const (
	sameName       nearness = iota // Eng/Wiki, eng-wiki, engwiki
	nameBeforePath                 // eng/wiki/Onboarding
	oneMistake                     // eng/wikki, eng/wkii
	startOfName                    // eng/wi
	partOfName                     // wiki
	wordOfTitle                    // handbook
	nameAmongWords                 // old-eng-wiki
	roughName                      // emg/wikki, wikki, eng/wikki/Onboarding
	roughTitle                     // handbuok, hand
	notNear
)

const (
	// maxTypedBytes bounds how much of a name is compared. It holds any code, and some of a path after it.
	maxTypedBytes = 2 * utf8.UTFMax * MaxCodeLength
	// A text must have this many characters for one mistake to be forgiven, and for two.
	oneMistakeLength, twoMistakesLength = 3, 8
	// A word must have this many characters to count as the start of another, or as a mistyped one. Titles hold so
	// many short words that one of them is near anything.
	wordStartLength, roughWordLength = 3, 4
)

// typedName is a name in the forms that are compared. All are in SearchForm.
type typedName struct {
	words []string
	// compact is the words with nothing between them.
	compact string
	// beforePaths holds the compact form of what stands before each slash or space.
	beforePaths []string
}

func parseTypedName(name string) typedName {
	if end := strings.IndexAny(name, "?#"); end > 0 {
		name = name[:end]
	}
	name = SearchForm(name[:min(len(name), maxTypedBytes)])
	segments := strings.FieldsFunc(name, func(r rune) bool { return r == '/' || unicode.IsSpace(r) })
	var typed typedName
	for _, segment := range segments[:min(len(segments), maxSearchWords)] {
		if typed.compact != "" {
			typed.beforePaths = append(typed.beforePaths, typed.compact)
		}
		typed.words = append(typed.words, wordsOf(segment)...)
		typed.compact = strings.Join(typed.words, "")
	}
	typed.words = typed.words[:min(len(typed.words), maxSearchWords)]
	return typed
}

// wordsOf splits text at spaces and punctuation.
func wordsOf(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool {
		return r == '+' || r == '|' || unicode.IsSpace(r) || unicode.IsPunct(r)
	})
}

func (t typedName) nearnessOf(c Candidate) nearness {
	parts := wordsOf(SearchForm(c.Code))
	name := strings.Join(parts, "")
	switch {
	case name == t.compact:
		return sameName
	case slices.Contains(t.beforePaths, name):
		return nameBeforePath
	}
	words := wordsOf(SearchForm(c.Title + " " + strings.Join(c.Tags, " ")))
	if !c.hasReadableCode() {
		return t.nearnessOfTitle(words)
	}
	return min(t.nearnessOfName(name, parts), t.nearnessOfTitle(append(words, parts...)))
}

// hasReadableCode reports whether the code is a name that people can misremember. Other products generate codes too,
// and those have capitals inside.
func (c Candidate) hasReadableCode() bool {
	return c.IsAlias || c.IsImported && strings.LastIndexFunc(c.Code, unicode.IsUpper) <= 0
}

// nearnessOfName takes a code in its compact form, and its words.
func (t typedName) nearnessOfName(name string, parts []string) nearness {
	mistakes, isNear := mistakesBetween(t.compact, name)
	switch {
	case isNear && mistakes == 1:
		return oneMistake
	case strings.HasPrefix(name, t.compact):
		return startOfName
	case holdsRun(parts, t.compact) || t.allWordsIn(parts, isSameWord):
		return partOfName
	case holdsRun(t.words, name):
		return nameAmongWords
	case isNear || t.allWordsIn(parts, isRoughly):
		return roughName
	case slices.ContainsFunc(t.beforePaths, func(start string) bool { return isMistyped(start, name) }):
		return roughName
	}
	return notNear
}

func (t typedName) nearnessOfTitle(words []string) nearness {
	switch {
	case holdsRun(words, t.compact) || t.allWordsIn(words, isSameWord):
		return wordOfTitle
	case t.allWordsIn(words, isRoughly):
		return roughTitle
	}
	return notNear
}

// allWordsIn reports whether each typed word matches one of words.
func (t typedName) allWordsIn(words []string, matches func(typed, word string) bool) bool {
	for _, typed := range t.words {
		if !slices.ContainsFunc(words, func(word string) bool { return matches(typed, word) }) {
			return false
		}
	}
	return true
}

// holdsRun reports whether one or more neighbouring words spell compact.
func holdsRun(words []string, compact string) bool {
	for first := range words {
		rest := compact
		for _, word := range words[first:] {
			var continues bool
			rest, continues = strings.CutPrefix(rest, word)
			if !continues {
				break
			}
			if rest == "" {
				return true
			}
		}
	}
	return false
}

func isSameWord(typed, word string) bool { return typed == word }

// isRoughly reports whether typed is word, its start, or a mistyped form of it. In scripts that put no space between
// words, it may stand anywhere within word.
func isRoughly(typed, word string) bool {
	first, _ := utf8.DecodeRuneInString(typed)
	if first > unicode.MaxASCII && unicode.In(first, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai) {
		return strings.Contains(word, typed)
	}
	isStart := strings.HasPrefix(word, typed) && utf8.RuneCountInString(typed) >= wordStartLength
	return typed == word || isStart || isMistyped(typed, word)
}

func isMistyped(typed, word string) bool {
	if utf8.RuneCountInString(typed) < roughWordLength {
		return false
	}
	_, isNear := mistakesBetween(typed, word)
	return isNear
}

// mistakesBetween counts the characters that were added, dropped, changed or swapped, if they are few enough for
// texts of this length.
func mistakesBetween(a, b string) (mistakes int, isNear bool) {
	lengthA, lengthB := utf8.RuneCountInString(a), utf8.RuneCountInString(b)
	longer, shorter := max(lengthA, lengthB), min(lengthA, lengthB)
	allowed := 1
	if longer >= twoMistakesLength {
		allowed = 2
	}
	if longer < oneMistakeLength || longer-shorter > allowed {
		return 0, false
	}
	mistakes = levenshtein.ComputeDistance(a, b)
	// The library counts a swap as two changes.
	if mistakes == 2 && slices.Equal(slices.Sorted(slices.Values([]rune(a))), slices.Sorted(slices.Values([]rune(b)))) {
		mistakes = 1
	}
	return mistakes, mistakes <= allowed
}
