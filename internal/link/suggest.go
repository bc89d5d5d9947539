package link

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"linkfold/internal/account"
	"linkfold/internal/fault"
)

// MaxSuggestions bounds the links that Suggest returns.
const MaxSuggestions = 50

// These bound the links that one Suggest compares, however many are stored.
const (
	// sharedCandidates counts the team's most used links.
	sharedCandidates = 25_000
	// ownCandidates counts the actor's most used links, and again the newest.
	ownCandidates = 2_000
	// aliasCandidates counts the aliases, anyone's, among which the rest of the actor's own are sought.
	aliasCandidates = 50_000
)

// Candidate is as much of a live link as Suggest compares. It has no destination, so none can cause a match.
type Candidate struct {
	Key
	Title string
	Tags  []string
	// IsAlias and IsImported tell a code that someone may have chosen from one that was generated here.
	IsAlias, IsImported bool
	EndsAt              time.Time
	Popularity          int64
}

// SuggestionStore finds the links that Suggest compares. Its lists of keys come from an index alone.
type SuggestionStore interface {
	// SharedKeys returns the most used of the live links that are shared with the team.
	SharedKeys(ctx context.Context, limit int) ([]Key, error)
	// OwnKeys returns the first of a user's live links in an order.
	OwnKeys(ctx context.Context, ownerID int64, order Order, limit int) ([]Key, error)
	// AliasKeys returns aliases of any user, in no order. Their links may be archived or deleted.
	AliasKeys(ctx context.Context, limit int) ([]Key, error)
	// EachCandidate calls visit once for each live link among keys that the user owns or that is shared with the team.
	// visit must not use the Store.
	EachCandidate(ctx context.Context, userID int64, keys []Key, visit func(Candidate)) error
}

// Suggest returns up to limit links that someone who typed name may have meant: the nearest first, and of equally
// near ones the most used. It offers the actor's own links and those shared with the team, whatever the actor's role,
// and none that is archived or has ended. An empty domainName means every domain, unless name is a short link.
func (s *Service) Suggest(
	ctx context.Context, actor account.Actor, domainName, name string, limit int,
) ([]*Link, error) {
	if err := actor.MayRead(); err != nil {
		return nil, err
	}
	if limit < 0 || limit > MaxSuggestions {
		return nil, fault.Invalid("first", "Ask for 0 to %d suggestions.", MaxSuggestions)
	}
	name = strings.TrimSpace(name)
	if home, path, isShortLink := s.parseShortLink(name); isShortLink {
		domainName, name = home.Name, path
	}
	home, err := s.config.Domains.Find(ctx, domainName)
	typed := parseTypedName(name)
	if err != nil || typed.compact == "" {
		return nil, err
	}
	keys, err := s.candidateKeys(ctx, actor.User.ID, name)
	if err != nil {
		return nil, err
	}
	if domainName != "" {
		keys = slices.DeleteFunc(keys, func(key Key) bool { return key.DomainID != home.ID })
	}
	nearest, err := s.nearestKeys(ctx, actor.User.ID, keys, typed, limit)
	if err != nil {
		return nil, err
	}
	links, err := s.GetMany(ctx, actor, nearest)
	return slices.DeleteFunc(links, func(l *Link) bool { return l == nil }), err
}

// candidateKeys lists the links that are worth comparing with a name. It may list one twice.
func (s *Service) candidateKeys(ctx context.Context, userID int64, name string) ([]Key, error) {
	named, err := s.keysNamed(ctx, name)
	if err != nil {
		return nil, err
	}
	shared, err := s.config.Store.SharedKeys(ctx, sharedCandidates)
	if err != nil {
		return nil, err
	}
	mostUsed, err := s.config.Store.OwnKeys(ctx, userID, MostClicked, ownCandidates)
	if err != nil || len(mostUsed) < ownCandidates {
		return slices.Concat(named, shared, mostUsed), err
	}
	newest, err := s.config.Store.OwnKeys(ctx, userID, Newest, ownCandidates)
	if err != nil {
		return nil, err
	}
	// An index of each user's aliases would slow down every create, so an old and quiet one is sought among all.
	aliases, err := s.config.Store.AliasKeys(ctx, aliasCandidates)
	return slices.Concat(named, shared, mostUsed, newest, aliases), err
}

// match is a link that is near a typed name.
type match struct {
	Key
	nearness   nearness
	popularity int64
}

func compareMatches(a, b match) int {
	return cmp.Or(
		cmp.Compare(a.nearness, b.nearness), cmp.Compare(b.popularity, a.popularity),
		cmp.Compare(len(a.Code), len(b.Code)), cmp.Compare(a.Code, b.Code), cmp.Compare(a.DomainID, b.DomainID))
}

// nearestKeys returns the best matches among keys, in order. It holds no more than limit of them at a time.
func (s *Service) nearestKeys(
	ctx context.Context, userID int64, keys []Key, typed typedName, limit int,
) ([]Key, error) {
	var best []match
	now := s.config.Now()
	err := s.config.Store.EachCandidate(ctx, userID, keys, func(c Candidate) {
		m := match{Key: c.Key, nearness: typed.nearnessOf(c), popularity: c.Popularity}
		if m.nearness == notNear || passed(c.EndsAt, now) {
			return
		}
		at, _ := slices.BinarySearchFunc(best, m, compareMatches)
		best = slices.Insert(best, at, m)
		best = best[:min(len(best), limit)]
	})
	return convert(best, func(m match) Key { return m.Key }), err
}
