package click

import (
	"cmp"
	"slices"

	"linkfold/internal/link"
)

// An entry is what a batch adds to one link.
type entry struct {
	key      link.Key
	position int64 // in the batch
	bots     int64
	periods  []period // in order of time
}

// A period is the tally of one quarter hour.
type period struct {
	quarter int64
	tally   tally
}

// at returns the tally of a quarter hour, which is valid until the next call.
func (e *entry) at(quarter int64) *tally {
	i, ok := slices.BinarySearchFunc(e.periods, quarter, func(p period, q int64) int { return cmp.Compare(p.quarter, q) })
	if !ok {
		e.periods = slices.Insert(e.periods, i, period{quarter: quarter})
	}
	return &e.periods[i].tally
}

func (e *entry) clicks() int64 {
	var clicks int64
	for _, p := range e.periods {
		clicks += p.tally.clicks
	}
	return clicks
}

// include adds one link's entry to that of all links, where destinations mean nothing.
func (e *entry) include(one entry) {
	e.bots += one.bots
	for _, p := range one.periods {
		sum := e.at(p.quarter)
		sum.clicks += p.tally.clicks
		sum.makeRoom(len(p.tally.shares))
		for _, s := range p.tally.shares {
			if s.dimension != byDestination {
				sum.shares = append(sum.shares, s)
			}
		}
	}
}
