package click

import (
	"context"
	"log/slog"
	"time"

	"linkfold/internal/account"
	"linkfold/internal/fault"
	"linkfold/internal/link"
)

// Store is the storage that a Service reads.
type Store interface {
	// LinkSums passes to yield the sums that cover a range for each of keys, as of one moment.
	// The latest quarter hour of a link's Row comes as a Sum too. A Tally is valid only during the call.
	LinkSums(ctx context.Context, keys []link.Key, r Range, yield func(Sum) error) error
	// ScopeSums is LinkSums for all links in a scope, archived ones included. Each link is read as of one moment.
	ScopeSums(ctx context.Context, scope Scope, r Range, yield func(Sum) error) error
	// ClickTotals returns the counted visits of those of keys that have any.
	ClickTotals(ctx context.Context, keys []link.Key) (map[link.Key]Total, error)
}

// Scope is the links of an owner, or with a folded tag, or both.
type Scope struct {
	OwnerID int64
	Tag     string
}

// Service answers statistics and follows counts. It is safe for concurrent use.
type Service struct {
	store   Store
	links   *link.Service
	now     func() time.Time
	memo    memo
	watcher watcher
}

// NewService returns a Service that asks links what an actor reaches.
func NewService(store Store, links *link.Service, now func() time.Time, log *slog.Logger) *Service {
	return &Service{store: store, links: links, now: now, watcher: watcher{store: store, log: log}}
}

// OfLinks returns the statistics of each of links, in order. A page of links takes one statement.
func (s *Service) OfLinks(ctx context.Context, actor account.Actor, links []*link.Link, q Query) ([]Stats, error) {
	if err := s.mayRead(ctx, actor, links); err != nil {
		return nil, err
	}
	calendar, err := newCalendar(q, s.now())
	if err != nil {
		return nil, err
	}
	var keys []link.Key
	reports := make(map[link.Key]*report, len(links))
	for _, l := range links {
		if reports[l.Key] == nil {
			reports[l.Key], keys = newReport(calendar, q.SeriesOnly), append(keys, l.Key)
		}
	}
	err = s.store.LinkSums(ctx, keys, calendar.span(), func(sum Sum) error { return reports[sum.Link].add(sum) })
	if err != nil {
		return nil, err
	}
	stats := make([]Stats, len(links))
	for i, l := range links {
		stats[i] = reports[l.Key].stats()
	}
	return stats, nil
}

// Overall returns the statistics of all links that the actor reaches, or of those among them that have a tag.
// Archived links are included, and Destinations is empty. Callers may share the result and must not change it.
//
// All links together cost as much as one. A member's links or a tag cost in step with their number, so an answer
// that was slow is given again for a while.
func (s *Service) Overall(ctx context.Context, actor account.Actor, tag string, q Query) (Stats, error) {
	return s.OfOwner(ctx, actor, 0, tag, q)
}

// OfOwner is Overall, narrowed to one user's links unless ownerID is 0.
func (s *Service) OfOwner(ctx context.Context, actor account.Actor, ownerID int64, tag string, q Query) (Stats, error) {
	selection, err := s.links.Select(ctx, actor, link.Filter{OwnerID: ownerID, Tag: tag})
	if err != nil {
		return Stats{}, err
	}
	calendar, err := newCalendar(q, s.now())
	if err != nil {
		return Stats{}, err
	}
	if selection.Nothing {
		return newReport(calendar, q.SeriesOnly).stats(), nil
	}
	scope, span := Scope{OwnerID: selection.OwnerID, Tag: selection.Tag}, calendar.span()
	question := question{scope, span, calendar.interval, calendar.zone.String(), q.SeriesOnly}
	return s.memo.answer(ctx, question, func(ctx context.Context) (Stats, error) {
		r := newReport(calendar, q.SeriesOnly)
		var err error
		if scope == (Scope{}) {
			err = s.store.LinkSums(ctx, []link.Key{{}}, span, r.add)
		} else {
			err = s.store.ScopeSums(ctx, scope, span, r.add)
		}
		stats := r.stats()
		stats.Destinations = nil
		return stats, err
	})
}

// mayRead asks the core whose links the actor reaches. The links came from the core too, but perhaps for another actor.
func (s *Service) mayRead(ctx context.Context, actor account.Actor, links []*link.Link) error {
	selection, err := s.links.Select(ctx, actor, link.Filter{})
	if err != nil {
		return err
	}
	for _, l := range links {
		if l == nil || l.Code == "" || selection.OwnerID != 0 && l.Owner.ID != selection.OwnerID {
			return fault.New(fault.NotFound, "", "There is no such link.")
		}
	}
	return nil
}
