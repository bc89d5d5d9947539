package link

import (
	"context"
	"slices"
	"strings"

	"linkfold/internal/domain"
	"linkfold/internal/fault"
	"linkfold/internal/webaddr"
)

const (
	maxSearchWords     = 16
	maxSearchWordBytes = 2048
)

// Search is what someone typed to find links. The links that the whole text names come first, and then the others
// that hold all its words. The zero Search matches every link.
type Search struct {
	// Keys are the links whose code or short link the text is.
	Keys []Key
	// URL is the text as a destination would be stored, if it reads as one.
	URL string
	// Words are in the form that SearchForm gives. There are none when the text is too long to be anything but a URL.
	Words []string
}

// HasNames reports whether the text may name a link.
func (s Search) HasNames() bool { return len(s.Keys) > 0 || s.URL != "" }

func (s Search) names(l *Link) bool {
	return (l.URL == s.URL && !l.DestinationHidden) || slices.Contains(s.Keys, l.Key)
}

func (s *Service) parseSearch(ctx context.Context, text string) (Search, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return Search{}, nil
	}
	var search Search
	words := strings.Fields(text)
	// A destination is only looked up, so one that is blocked today is still found.
	if len(text) <= 2*domain.MaxURLBytes {
		u, err := webaddr.Parse(text)
		// A sentence that starts with "Note:" has the form of a URL too.
		if err == nil && (u.IsWeb() || len(words) == 1) {
			search.URL = u.String()
		}
	}
	isLong := func(word string) bool { return len(word) > maxSearchWordBytes }
	if len(words) > maxSearchWords || slices.ContainsFunc(words, isLong) {
		if search.URL == "" {
			return Search{}, fault.Invalid("search", "Search for one destination, or for at most %d words of %d bytes each.",
				maxSearchWords, maxSearchWordBytes)
		}
		return search, nil
	}
	for _, word := range words {
		// A pasted short link means its code.
		_, path, isShortLink := s.parseShortLink(word)
		if isShortLink {
			word = withoutEnding(path)
		}
		search.Words = append(search.Words, SearchForm(word))
	}
	var err error
	search.Keys, err = s.keysNamed(ctx, text)
	return search, err
}

// parseShortLink is ParseShortURL for a link with a code, which may lack its scheme even on a domain such as "go".
func (s *Service) parseShortLink(text string) (home domain.Domain, path string, ok bool) {
	if !strings.Contains(text, "://") && !strings.HasPrefix(text, "/") {
		text = "https://" + text
	}
	home, path, ok = s.config.Domains.ParseShortURL(text)
	return home, path, ok && withoutEnding(path) != ""
}

// withoutEnding drops the + of a preview, and the punctuation that a sentence leaves after a link.
func withoutEnding(path string) string {
	return strings.TrimRightFunc(path, func(r rune) bool { return r == '+' || isTrailing(r) })
}

// keysNamed returns the link that a short link leads to, or the link that a bare code has on each domain.
func (s *Service) keysNamed(ctx context.Context, text string) ([]Key, error) {
	bare := strings.TrimPrefix(text, "/")
	domains, codes := s.config.Domains.All(), []string{bare, withoutEnding(bare)}
	home, path, isShortLink := s.parseShortLink(text)
	if isShortLink {
		domains, codes = []domain.Domain{home}, append(possibleCodes(path), withoutEnding(path))
	}
	// A domain's spellings are in the order that a visit tries them.
	var spellings []Key
	for _, d := range domains {
		for _, code := range codes {
			key := Key{DomainID: d.ID, Code: code}
			if isCode(code) {
				spellings = append(spellings, key)
			}
		}
	}
	linkKeys, err := s.findLinkKeys(ctx, spellings)
	if err != nil {
		return nil, err
	}
	var keys []Key
	hasMatch := map[int32]bool{}
	for _, key := range spellings {
		linkKey, held := linkKeys[key]
		if !held || hasMatch[key.DomainID] {
			continue
		}
		hasMatch[key.DomainID] = true
		if !slices.Contains(keys, linkKey) {
			keys = append(keys, linkKey)
		}
	}
	return keys, nil
}
