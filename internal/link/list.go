package link

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"time"

	"linkfold/internal/account"
	"linkfold/internal/fault"
	"linkfold/internal/text"
	"linkfold/internal/webaddr"
)

// MaxPage bounds a page of links.
const MaxPage = 100

// Order is an order of links.
type Order string

// The orders. MostClicked lags behind the counts, and moves while it is paged.
const (
	Newest      Order = "NEWEST"
	Oldest      Order = "OLDEST"
	MostClicked Order = "MOST_CLICKED"
)

// Current is for a Filter only. It selects the links outside the archive, even in a Walk.
const Current Status = "CURRENT"

// Filter narrows a list. The zero Filter is every link that the actor manages, outside the archive.
type Filter struct {
	// Search holds words that must all occur in the code, title, tags or destination, in any letter case and with or
	// without accents. If it is a link's code, short link or destination, that link comes first in every order.
	Search string
	// URL is a destination, in any spelling that would be stored the same.
	URL string
	// A link must have Tag and all of Tags.
	Tag  string
	Tags []string
	// CreatedFrom and CreatedTo bound when a link was made. CreatedTo is not included.
	CreatedFrom, CreatedTo *time.Time
	// Status Expired also finds the archived links that have expired or are used up.
	Status Status
	// IncludeArchived makes a Filter with no status cover live and archived links, in one order.
	IncludeArchived bool
	// Domain is a domain's name.
	Domain string
	// OwnerID narrows the list to one user's links.
	OwnerID int64
	// Team selects the links that are shared with the team, whoever owns them.
	Team bool
}

// Selection is a Filter that has been checked, normalised and narrowed to what the actor reaches.
type Selection struct {
	// OwnerID is 0 for everyone.
	OwnerID  int64
	DomainID *int32
	Search   Search
	// Tag and MoreTags are folded and distinct. There are MoreTags only with a Tag.
	Tag      string
	MoreTags []string
	// CreatedFrom and CreatedTo are nil for no bound.
	CreatedFrom, CreatedTo *time.Time
	URL                    string
	Status                 Status
	// IncludeArchived applies the selection to the archive as well as to the live links.
	IncludeArchived bool
	// Team keeps to the links that are shared.
	Team bool
	// ColleagueID is set when the selection reaches beyond the links that this user manages. A destination that is
	// hidden from them must then not decide what matches.
	ColleagueID int64
	Now         time.Time
	// Nothing is set when no link can match.
	Nothing bool

	actor account.Actor
}

// Position is a place in an order. It stays valid while links come and go.
type Position struct {
	// Named is set among the links that a search names, which come before all others.
	Named      bool
	Popularity int64
	CreatedAt  time.Time
	Key
}

func (s Selection) positionOf(l *Link) *Position {
	return &Position{Named: s.Search.names(l), Popularity: l.Popularity, CreatedAt: l.CreatedAt, Key: l.Key}
}

// Query asks for a page of links.
type Query struct {
	Filter
	// Order is Newest when empty.
	Order Order
	// First is the size of the page, up to MaxPage.
	First int
	// After is a cursor from an earlier page in the same order, or empty.
	After string
}

// Page is part of a list.
type Page struct {
	Links     []*Link
	HasNext   bool
	order     Order
	selection Selection
}

// namedSuffix ends the cursor of a Position that is Named. No code holds a #.
const namedSuffix = " #named"

// Cursor returns the cursor that continues after the page's link i.
func (p Page) Cursor(i int) string { return p.selection.positionOf(p.Links[i]).cursor(p.order) }

func (at *Position) cursor(order Order) string {
	raw := fmt.Sprintf("%s %d %d %d %s", order, at.Popularity, at.CreatedAt.UnixMicro(), at.DomainID, at.Code)
	if at.Named {
		raw += namedSuffix
	}
	return base64.RawURLEncoding.EncodeToString([]byte(raw))
}

func parseCursor(cursor string, order Order) (*Position, error) {
	if cursor == "" {
		return nil, nil
	}
	var (
		at      Position
		madeFor string
		micros  int64
	)
	raw, err := base64.RawURLEncoding.DecodeString(cursor)
	if err == nil {
		_, err = fmt.Sscanf(string(raw), "%s %d %d %d %s", &madeFor, &at.Popularity, &micros, &at.DomainID, &at.Code)
	}
	if err != nil || Order(madeFor) != order || !isCode(at.Code) {
		return nil, fault.Invalid("after", "This is not a cursor from a list of links in the order %s.", order)
	}
	at.CreatedAt = time.UnixMicro(micros)
	at.Named = strings.HasSuffix(string(raw), namedSuffix)
	return &at, nil
}

// List returns a page of the links that the actor reaches.
func (s *Service) List(ctx context.Context, actor account.Actor, query Query) (Page, error) {
	selection, err := s.Select(ctx, actor, query.Filter)
	if err != nil {
		return Page{}, err
	}
	page := Page{order: cmp.Or(query.Order, Newest), selection: selection}
	switch {
	case query.First < 0 || query.First > MaxPage:
		return Page{}, fault.Invalid("first", "Ask for 0 to %d links a page.", MaxPage)
	case page.order != Newest && page.order != Oldest && page.order != MostClicked:
		return Page{}, fault.Invalid("orderBy", "%s is not an order.", fault.Quote(string(page.order)))
	}
	after, err := parseCursor(query.After, page.order)
	if err != nil {
		return Page{}, err
	}
	links, err := s.list(ctx, selection, page.order, after, query.First+1)
	page.Links, page.HasNext = links[:min(len(links), query.First)], len(links) > query.First
	return page, err
}

// Count returns how many links a filter matches. It takes time in step with that number.
func (s *Service) Count(ctx context.Context, actor account.Actor, filter Filter) (int64, error) {
	selection, err := s.Select(ctx, actor, filter)
	if err != nil {
		return 0, err
	}
	return s.config.Store.CountLinks(ctx, selection)
}

func (s *Service) list(ctx context.Context, of Selection, order Order, after *Position, limit int) ([]*Link, error) {
	links, err := s.config.Store.ListLinks(ctx, of, order, after, limit)
	for _, l := range links {
		s.fillDerived(l, of.actor, of.Now)
	}
	return links, err
}

// Select decides which links a filter means for an actor. Statistics over many links start from it too.
func (s *Service) Select(ctx context.Context, actor account.Actor, filter Filter) (Selection, error) {
	if err := actor.MayRead(); err != nil {
		return Selection{}, err
	}
	selection := Selection{
		OwnerID: filter.OwnerID, Status: filter.Status, Team: filter.Team,
		CreatedFrom: filter.CreatedFrom, CreatedTo: filter.CreatedTo, Now: s.timestamp(), actor: actor,
	}
	if from, to := filter.CreatedFrom, filter.CreatedTo; from != nil && to != nil && to.Before(*from) {
		return Selection{}, fault.Invalid("createdTo", "The range of dates ends before it starts.")
	}
	if len(filter.Tags) > MaxTags {
		return Selection{}, fault.Invalid("tags", "A link has at most %d tags, so ask for no more.", MaxTags)
	}
	selection.requireTags(append([]string{filter.Tag}, filter.Tags...))
	switch {
	case actor.ReachesAllLinks():
	case filter.Team:
		selection.ColleagueID = actor.User.ID
	default:
		selection.Nothing = filter.OwnerID != 0 && filter.OwnerID != actor.User.ID
		selection.OwnerID = actor.User.ID
	}
	switch filter.Status {
	case "":
		selection.IncludeArchived = filter.IncludeArchived
	case Expired:
		selection.IncludeArchived = true
	case Current, Scheduled, Active, Archived:
	default:
		return Selection{}, fault.Invalid("status", "%s is not a status.", fault.Quote(string(filter.Status)))
	}
	if filter.Domain != "" {
		home, err := s.config.Domains.Find(ctx, filter.Domain)
		if err != nil {
			return Selection{}, err
		}
		selection.DomainID = &home.ID
	}
	if filter.URL != "" {
		u, err := webaddr.Parse(filter.URL)
		selection.URL, selection.Nothing = u.String(), selection.Nothing || err != nil
	}
	var err error
	selection.Search, err = s.parseSearch(ctx, filter.Search)
	return selection, err
}

func (s *Selection) requireTags(typed []string) {
	for _, tag := range convert(typed, text.Fold) {
		switch {
		case s.Tag == "":
			s.Tag = tag
		case tag != "" && tag != s.Tag && !slices.Contains(s.MoreTags, tag):
			s.MoreTags = append(s.MoreTags, tag)
		}
	}
}
