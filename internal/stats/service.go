// Package stats reads what package click has counted: reports over a range of time, and totals as they rise.
package stats

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"github.com/maypok86/otter/v2"

	"linkfold/internal/account"
	"linkfold/internal/budget"
	"linkfold/internal/click"
	"linkfold/internal/fault"
	"linkfold/internal/link"
	"linkfold/internal/memory"
)

// Store is the storage that a Service reads.
type Store interface {
	// LinkSums passes to yield the sums that cover a range for each of keys, as of one moment.
	// The latest quarter hour of a link's row comes as a sum too. Counts are valid only during the call.
	LinkSums(ctx context.Context, keys []link.Key, r Range, yield func(click.Sum) error) error
	// ScopeSums is LinkSums for all links in a scope, archived ones included. Each link is read as of one moment.
	ScopeSums(ctx context.Context, scope Scope, r Range, yield func(click.Sum) error) error
	// ClickTotals returns the counted visits of those of keys that have any.
	ClickTotals(ctx context.Context, keys []link.Key) (map[link.Key]click.Total, error)
}

// Scope is the links of an owner, or with a folded tag, or both. The zero Scope is all links.
type Scope struct {
	OwnerID int64
	Tag     string
}

// A report of many links that took longer than slowReport is kept for ten times as long as it took, so a dashboard that
// polls takes about a tenth of the database's time at most. Quick reports are always fresh.
const (
	slowReport       = time.Second
	cacheFactor      = 10
	maxCacheTime     = time.Minute
	maxCachedReports = 100
	reportTimeout    = 2 * time.Minute
)

type reportKey struct {
	scope      Scope
	quarters   Range
	interval   Interval
	zone       string
	seriesOnly bool
}

type cachedReport struct {
	Report
	until time.Time
}

// Service reads reports and follows totals. It is safe for concurrent use.
type Service struct {
	store       Store
	links       *link.Service
	now         func() time.Time
	slowReports memory.Cache[reportKey, cachedReport]
	poller      totalsPoller
}

// NewService returns a Service that asks links what an actor reaches. It is not inlined for the reason given at
// memory.Cache.
//
//go:noinline
func NewService(store Store, links *link.Service, now func() time.Time, log *slog.Logger) *Service {
	return &Service{
		store: store, links: links, now: now, poller: totalsPoller{store: store, log: log},
		slowReports: otter.Must(&otter.Options[reportKey, cachedReport]{MaximumSize: maxCachedReports}),
	}
}

// OfLinks returns a report on each of links, in order. A page of links takes one statement.
func (s *Service) OfLinks(ctx context.Context, actor account.Actor, links []*link.Link, q Query) ([]Report, error) {
	if err := mayRead(actor, links); err != nil {
		return nil, err
	}
	c, err := newCalendar(q, s.now())
	if err != nil {
		return nil, err
	}
	keys := make([]link.Key, len(links))
	for i, l := range links {
		keys[i] = l.Key
	}
	distinct := slices.Compact(slices.SortedFunc(slices.Values(keys), click.CompareKeys))
	reports, err := buildReports(ctx, keys, c, q.dimensionsBefore(click.ByQuarter), func(add func(click.Sum) error) error {
		return s.store.LinkSums(ctx, distinct, c.quarters(), add)
	})
	for i := range reports {
		// These may be from a time when the link was private or protected.
		if !links[i].ManagedBy(actor) {
			reports[i].Destinations = nil
		}
	}
	return reports, err
}

// OfOwner returns one report on all links that the actor reaches, narrowed to one user's unless owner is 0, and to
// those with a tag unless it is empty. Archived links are included, and Destinations is empty. Callers may share the
// result and must not change it.
//
// All links together cost as much as one. A member's links or a tag cost in step with their number, so a report
// that was slow is given again for a while.
func (s *Service) OfOwner(ctx context.Context, actor account.Actor, owner int64, tag string, q Query) (Report, error) {
	selection, err := s.links.Select(ctx, actor, link.Filter{OwnerID: owner, Tag: tag})
	if err != nil {
		return Report{}, err
	}
	c, err := newCalendar(q, s.now())
	if err != nil {
		return Report{}, err
	}
	dimensions := q.dimensionsBefore(click.ByDestination)
	if selection.Nothing {
		return newReportBuilder(c, dimensions).report(), nil
	}
	scope := Scope{OwnerID: selection.OwnerID, Tag: selection.Tag}
	key := reportKey{scope, c.quarters(), c.interval, c.zone.String(), q.SeriesOnly}
	start := time.Now()
	if cached, _ := s.slowReports.GetIfPresent(key); start.Before(cached.until) {
		return cached.Report, nil
	}
	ctx, cancel := context.WithTimeout(ctx, reportTimeout)
	defer cancel()
	reports, err := buildReports(ctx, []link.Key{{}}, c, dimensions, func(add func(click.Sum) error) error {
		return s.store.ScopeSums(ctx, scope, c.quarters(), func(sum click.Sum) error {
			sum.Key = link.Key{} // all links go into the one report
			return add(sum)
		})
	})
	if err != nil {
		return Report{}, err
	}
	if took := time.Since(start); took > slowReport {
		s.slowReports.Set(key, cachedReport{reports[0], time.Now().Add(min(cacheFactor*took, maxCacheTime))})
	}
	return reports[0], nil
}

// buildReports returns a report for each key, of the sums that read passes on. The caller's memory budget is charged
// as the breakdowns grow, until the reports are made. If it has to be waited for, read is called again.
func buildReports(
	ctx context.Context, keys []link.Key, c *calendar, end click.Dimension, read func(add func(click.Sum) error) error,
) ([]Report, error) {
	builders := make(map[link.Key]*reportBuilder, len(keys))
	var charged int
	err := budget.Gather(ctx, func(charge func(bytes int) error) error {
		charged = 0
		for _, key := range keys {
			builders[key] = newReportBuilder(c, end)
		}
		return read(func(sum click.Sum) error {
			grown, err := builders[sum.Key].add(sum)
			if err != nil || grown == 0 {
				return err
			}
			charged += grown
			return charge(grown)
		})
	})
	if err != nil {
		return nil, err
	}
	defer budget.Refund(ctx, int64(charged))
	reports := make([]Report, len(keys))
	for i, key := range keys {
		reports[i] = builders[key].report()
	}
	return reports, nil
}

// mayRead checks that the actor can see the links. They came from the core, but perhaps for another actor.
func mayRead(actor account.Actor, links []*link.Link) error {
	if err := actor.MayRead(); err != nil {
		return err
	}
	for _, l := range links {
		if l == nil || l.Code == "" || !l.VisibleTo(actor) {
			return fault.New(fault.NotFound, "", "There is no such link.")
		}
	}
	return nil
}
