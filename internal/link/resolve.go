package link

import (
	"cmp"
	"context"
	"errors"
	"time"

	"linkfold/internal/domain"
	"linkfold/internal/fault"
)

// recheckTimeout is how long a visit waits for the database to confirm what a Nest says after its lease has run out.
const recheckTimeout = 200 * time.Millisecond

// Cache is the read path of visits.
type Cache interface {
	// Peek returns what is in memory, or nil.
	Peek(key Key) *Target
	// Get reads through to the Store. It returns nil, and remembers nothing, when there is no such code.
	Get(ctx context.Context, key Key) (*Target, error)
	// Load is Get for keys that are not in memory, in one read. It returns what it found along with any error.
	Load(ctx context.Context, keys []Key) (map[Key]*Target, error)
	// IsBehind reports whether the database may be up, and yet the change log has not been read within NestLease.
	IsBehind() bool
	// BeginFill comes before a write. The function that it returns keeps the written links, unless a change may have
	// overtaken them.
	BeginFill() (keep func([]*Target))
	// Invalidate makes a change that this node committed, or may have, hold here at once.
	Invalidate(keys []Key)
}

// Recent returns the link at path if this node has served it lately, or nil. It reads only memory, and tells
// a stranger nothing about links that nobody is visiting.
func (s *Service) Recent(host, path string, now time.Time) *Target {
	key := Key{DomainID: s.config.Domains.OfHost(host).ID, Code: path}
	target := s.config.Cache.Peek(key)
	if target == nil {
		target, _ = s.peekBeneathForwarder(key)
		if target != nil && s.config.Cache.IsBehind() {
			return nil
		}
	}
	// Only a visit to a link is noted, so a key that merely leads to one never passes.
	if target == nil || !target.visitedRecently(now) {
		return nil
	}
	return target
}

// Resolve finds the link that a visitor means by path, or nil: the first of the path's candidates that a link has,
// in any of its spellings. It waits at most VisitTimeout for the database.
func (s *Service) Resolve(ctx context.Context, host, path string) (*Target, error) {
	home := s.config.Domains.OfHost(host)
	key := Key{DomainID: home.ID, Code: path}
	search := pathSearch{cache: s.config.Cache, deadline: time.Now().Add(VisitTimeout)}
	switch remembered, _ := s.peekBeneathForwarder(key); {
	case remembered != nil && !s.config.Cache.IsBehind():
		return remembered, nil
	case remembered != nil:
		search.deadline = time.Now().Add(recheckTimeout)
	case isCode(path):
		// Nearly every lookup ends with its first read, which has its own time limit and so is spared a timer.
		exact, err := s.config.Cache.Get(ctx, key)
		if exact != nil && exact.Spelling == "" {
			return exact, nil
		}
		search.known, search.failure = map[Key]*Target{key: exact}, err
	}
	target := s.searchHost(ctx, &search, host, key)
	switch {
	case target != nil:
		return target, nil
	case errors.Is(search.failure, context.DeadlineExceeded):
		return nil, fault.Outage(search.failure)
	}
	return nil, search.failure
}

// searchHost finds the link for the path in key, on the key's domain or on one that host has just become.
func (s *Service) searchHost(ctx context.Context, search *pathSearch, host string, key Key) *Target {
	ctx, cancel := context.WithDeadline(ctx, search.deadline)
	defer cancel()
	target := search.find(ctx, key)
	if search.failure != nil {
		// A shorter link must not stand in for one that is known to exist.
		if _, lacksLink := s.peekBeneathForwarder(key); lacksLink {
			return nil
		}
		return target
	}
	if target == nil && key.DomainID == domain.DefaultID {
		var added *domain.Domain
		added, search.failure = s.config.Domains.Lookup(ctx, host)
		if added != nil && !added.IsDefault() {
			key.DomainID = added.ID
			target = search.find(ctx, key)
		}
	}
	if target != nil && target.ForwardPath {
		// The Nest only spares later visits their lookups, so this visit does not depend on it.
		_, _ = s.config.Cache.Get(ctx, Key{DomainID: key.DomainID, Code: target.Code}.NestKey())
	}
	return target
}

// pathSearch is what one Resolve has read.
type pathSearch struct {
	cache    Cache
	deadline time.Time
	// known has nil for a key that is free, or that could not be read.
	known map[Key]*Target
	// failure is the first read that failed. It does not end the search, since the Cache may hold a later candidate.
	failure error
}

// find is findByPath for the path in key. It reads together all the keys that come before the first link in memory,
// and reads again only to follow a spelling that it found.
func (p *pathSearch) find(ctx context.Context, key Key) *Target {
	if p.known == nil {
		p.known = map[Key]*Target{}
	}
	for {
		var unread []Key
		target := findByPath(key.DomainID, key.Code, func(key Key) *Target {
			if _, isKnown := p.known[key]; !isKnown {
				p.known[key] = p.cache.Peek(key)
				if p.known[key] == nil {
					unread = append(unread, key)
				}
			}
			return p.known[key]
		})
		if len(unread) == 0 {
			return target
		}
		loaded, err := p.cache.Load(ctx, unread)
		p.failure = cmp.Or(p.failure, err)
		for _, key := range unread {
			p.known[key] = loaded[key]
		}
	}
}

// findByPath returns the link that read has for the first of the path's candidates, or nil.
func findByPath(domainID int32, path string, read func(Key) *Target) *Target {
	for _, c := range candidates(path) {
		if target, isClaimed := c.find(domainID, read); isClaimed {
			return target
		}
	}
	return nil
}

// find returns the link with the closest spelling that fits the candidate. The target is nil for a claimed spelling
// whose link read does not have.
func (c candidate) find(domainID int32, read func(Key) *Target) (target *Target, isClaimed bool) {
	for m := range anyHyphens + 1 {
		target = read(m.key(Key{DomainID: domainID, Code: c.code}))
		if target == nil {
			continue
		}
		if m != exactly {
			target = read(Key{DomainID: domainID, Code: target.Spelling})
		}
		if target != nil && target.Spelling != "" {
			target = read(Key{DomainID: domain.DefaultID, Code: target.Spelling})
		}
		if target == nil || c.fits(target) {
			return target, true
		}
	}
	return nil, false
}

// peekBeneathForwarder is Resolve from memory alone, for a path beneath a forwarding link. The target is nil unless
// that link's Nest settles the matter. lacksLink is set if the Nest lists a link for the path that is not in memory.
func (s *Service) peekBeneathForwarder(key Key) (target *Target, lacksLink bool) {
	for code := range codesAbove(key.Code) {
		forwarder, _ := candidate{code: code, mustForward: true}.find(key.DomainID, s.config.Cache.Peek)
		if forwarder == nil {
			continue
		}
		holder := s.config.Cache.Peek(Key{DomainID: key.DomainID, Code: code}.NestKey())
		if holder == nil || holder.Nest.Crowded {
			continue
		}
		if holder.Nest.mayListLonger(key.Code, code) {
			if nested, isSettled, lacksLink := s.peekNested(key, code, holder.Nest); isSettled {
				return nested, lacksLink
			}
		}
		if forwarder.Code != code && holder.Nest.count(code) > 1 {
			return nil, false // Another link that forwards may be spelled more closely.
		}
		return forwarder, false
	}
	return nil, false
}

// peekNested goes through the candidates that come before above, the code of nest. isSettled is false if none of them
// takes the path. Otherwise the other results are those of peekBeneathForwarder.
func (s *Service) peekNested(key Key, above string, nest *Nest) (target *Target, isSettled, lacksLink bool) {
	for _, c := range candidates(key.Code) {
		if c.code == above {
			break
		}
		listed := nest.count(c.code)
		if listed == 0 {
			continue
		}
		switch closest, _ := (candidate{code: c.code}).find(key.DomainID, s.config.Cache.Peek); {
		case closest == nil:
			return nil, true, true
		case c.fits(closest) && (listed == 1 || closest.Code == c.code):
			return closest, true, false
		case listed > 1:
			return nil, true, false
		}
	}
	return nil, false, false
}
