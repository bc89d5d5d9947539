package stats

import (
	"cmp"
	"context"
	"slices"

	"linkfold/internal/account"
	"linkfold/internal/click"
	"linkfold/internal/link"
)

// MaxTopLinks is the length of the longest list of top links.
const MaxTopLinks = link.MaxPage

// A ranking finds the most clicked links, in memory that does not grow with their number.
type ranking struct {
	size int
	// top has the most clicked first, and ties in the order of their keys.
	top []click.Total
	// pending holds the clicks of links of which more may come.
	pending map[link.Key]int64
}

func newRanking(size int) ranking { return ranking{size: size, pending: make(map[link.Key]int64)} }

// addLink ranks a link by all its clicks.
func (r *ranking) addLink(key link.Key, clicks int64) {
	if r.size == 0 || clicks < r.floor() {
		return
	}
	total := click.Total{Link: key, Clicks: clicks}
	place, _ := slices.BinarySearchFunc(r.top, total, compareRanks)
	r.top = slices.Insert(r.top, place, total)
	r.top = r.top[:min(len(r.top), r.size)]
}

// addPart notes some of a link's clicks.
func (r *ranking) addPart(key link.Key, clicks int64) {
	if r.size > 0 {
		r.pending[key] += clicks
	}
}

// endParts ranks the links of addPart, none of which may be added again.
func (r *ranking) endParts() {
	for key, clicks := range r.pending {
		r.addLink(key, clicks)
	}
	clear(r.pending)
}

func compareRanks(a, b click.Total) int {
	return cmp.Or(cmp.Compare(b.Clicks, a.Clicks), click.CompareKeys(a.Link, b.Link))
}

// floor returns how many clicks a link needs at least to enter the ranking.
func (r *ranking) floor() int64 {
	if len(r.top) == 0 || len(r.top) < r.size {
		return 1
	}
	return r.top[len(r.top)-1].Clicks
}

// rankAllLinks finds the top links of the whole installation. It first ranks the most clicked of all time. A link that
// has fewer clicks in its whole life than the last of those has in the range need not be read.
func (s *Service) rankAllLinks(ctx context.Context, actor account.Actor, p plan) (ranking, error) {
	p.SeriesOnly, p.quarters.Visitors = true, false
	likely, err := s.links.List(ctx, actor, link.Query{
		Filter: link.Filter{IncludeArchived: true}, Order: link.MostClicked, First: link.MaxPage,
	})
	if err != nil {
		return ranking{}, err
	}
	reports, err := s.readLinks(ctx, &p, likely.Links)
	if err != nil {
		return ranking{}, err
	}
	first := newRanking(p.TopLinks)
	for i, l := range likely.Links {
		first.addLink(l.Key, reports[i].Clicks)
	}
	_, all, err := s.readScope(ctx, &p, Scope{MinClicks: first.floor()})
	return all, err
}

// loadTopLinks leaves out a link that was deleted or given away a moment ago.
func (s *Service) loadTopLinks(ctx context.Context, actor account.Actor, r ranking) ([]LinkCount, error) {
	if len(r.top) == 0 {
		return nil, nil
	}
	keys := make([]link.Key, len(r.top))
	for i, total := range r.top {
		keys[i] = total.Link
	}
	links, err := s.links.GetMany(ctx, actor, keys)
	var top []LinkCount
	for i, l := range links {
		if l != nil {
			top = append(top, LinkCount{Link: l, Clicks: r.top[i].Clicks})
		}
	}
	return top, err
}

// addPreviousClicks reads the clicks that the top links had in the range of before.
func (s *Service) addPreviousClicks(ctx context.Context, actor account.Actor, top []LinkCount, before Query) error {
	if len(top) == 0 {
		return nil
	}
	links := make([]*link.Link, len(top))
	for i := range top {
		links[i] = top[i].Link
	}
	before.SeriesOnly, before.SkipVisitors = true, true
	reports, err := s.OfLinks(ctx, actor, links, before)
	for i := range reports {
		top[i].PreviousClicks = reports[i].Clicks
	}
	return err
}
