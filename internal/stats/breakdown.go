package stats

import (
	"cmp"
	"slices"

	"linkfold/internal/click"
)

// WithoutRules names, among the destinations, the clicks from when a link had no routing rules.
const WithoutRules = "without rules"

// MaxNames is the length of the longest breakdown. Surplus names are summed under "other".
const MaxNames = 250

const (
	// A breakdown that has gathered more than maxGatheredNames keeps only the largest quarter of them.
	maxGatheredNames = 80 * MaxNames
	// bytesPerName is what a name takes besides its text: its place in the map, its count, and its line while sorting.
	bytesPerName = 96
)

// A breakdown sums clicks by name, in bounded memory.
type breakdown struct {
	clicks           map[string]*int64
	total            int64
	bytes, peakBytes int
}

// add returns by how many bytes the breakdown has outgrown its largest size so far.
func (b *breakdown) add(name []byte, clicks int64) (grown int) {
	b.total += clicks
	if sum := b.clicks[string(name)]; sum != nil {
		*sum += clicks
		return 0
	}
	if b.clicks == nil {
		b.clicks = make(map[string]*int64)
	}
	b.clicks[string(name)] = new(clicks)
	b.bytes += bytesPerName + len(name)
	grown = max(b.bytes-b.peakBytes, 0)
	b.peakBytes += grown
	if len(b.clicks) > maxGatheredNames {
		kept := b.largest(maxGatheredNames / 4)
		clear(b.clicks)
		b.bytes = 0
		for _, line := range kept {
			b.clicks[line.Name] = new(line.Clicks)
			b.bytes += bytesPerName + len(line.Name)
		}
	}
	return grown
}

// list returns the breakdown of all clicks, with those that had no name under rest.
func (b *breakdown) list(all int64, rest string) []NameCount {
	if all > b.total {
		b.add([]byte(rest), all-b.total)
	}
	return b.largest(MaxNames)
}

// largest returns at most limit names, with the surplus summed under click.Other.
func (b *breakdown) largest(limit int) []NameCount {
	list := make([]NameCount, 0, len(b.clicks))
	surplus := b.total
	for name, clicks := range b.clicks {
		if name != click.Other {
			list = append(list, NameCount{name, *clicks})
		}
	}
	byClicks := func(x, y NameCount) int { return cmp.Or(cmp.Compare(y.Clicks, x.Clicks), cmp.Compare(x.Name, y.Name)) }
	slices.SortFunc(list, byClicks)
	list = list[:min(len(list), limit-1)]
	for _, line := range list {
		surplus -= line.Clicks
	}
	if surplus > 0 {
		list = append(list, NameCount{click.Other, surplus})
		slices.SortFunc(list, byClicks)
	}
	return slices.Clone(list) // lets go of the names that were cut off
}
