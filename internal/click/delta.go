package click

import (
	"cmp"
	"slices"

	"linkfold/internal/link"
)

// A linkDelta is what a batch adds to one link, or to all links together.
type linkDelta struct {
	key          link.Key
	firstVersion int32
	position     int64 // in the batch
	bots         int64
	periods      []period // in order of time
}

// A period is one quarter hour with its counts.
type period struct {
	quarter int64
	counts  counts
}

// at returns the counts of a quarter hour, which are valid until the next call.
func (d *linkDelta) at(quarter int64) *counts {
	compare := func(p period, quarter int64) int { return cmp.Compare(p.quarter, quarter) }
	i, ok := slices.BinarySearchFunc(d.periods, quarter, compare)
	if !ok {
		d.periods = slices.Insert(d.periods, i, period{quarter: quarter})
	}
	return &d.periods[i].counts
}

func (d *linkDelta) clicks() int64 {
	var clicks int64
	for _, p := range d.periods {
		clicks += p.counts.clicks
	}
	return clicks
}

// isEmpty reports whether no period has a visit.
func (d *linkDelta) isEmpty() bool {
	return !slices.ContainsFunc(d.periods, func(p period) bool { return !p.counts.isEmpty() })
}

// include adds one link's delta to that of all links, where destinations mean nothing.
func (d *linkDelta) include(one linkDelta) {
	d.bots += one.bots
	for _, p := range one.periods {
		sum := d.at(p.quarter)
		sum.addFigures(p.counts)
		sum.reserve(len(p.counts.named))
		for _, s := range p.counts.named {
			if s.Dimension != ByDestination {
				sum.named = append(sum.named, s)
			}
		}
	}
}
