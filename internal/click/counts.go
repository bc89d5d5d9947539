package click

import (
	"cmp"
	"slices"
)

// Dimension is one way to break clicks down. The numbers are stored: add new ones at the end.
type Dimension uint8

// The dimensions.
const (
	ByReferrer Dimension = iota
	ByBrowser
	BySystem
	ByDevice
	ByCountry
	ByDestination
	ByQuarter // within a day; the name is one byte, the quarter hour's number
	dimensions
)

// Other is the name that takes the clicks of surplus names.
const Other = "other"

// limit is how many names stored counts keep, which is what bounds a row under a flood of made-up ones.
func (d Dimension) limit() int {
	switch d {
	case ByReferrer:
		return 100
	case ByDestination:
		return 50
	default:
		return 250
	}
}

// NamedCount is the number of clicks that had one name in one dimension.
type NamedCount struct {
	Dimension Dimension
	Name      string
	Clicks    int64
}

func compareNamed(a, b NamedCount) int {
	if a.Dimension != b.Dimension {
		return cmp.Compare(a.Dimension, b.Dimension)
	}
	return cmp.Compare(a.Name, b.Name)
}

// counts are the visits of some period, and the breakdown of the clicks by people. Clicks with no name in a dimension
// are not listed: they are what remains of the total, so a breakdown cannot disagree with it.
type counts struct {
	clicks, bots, scans int64
	visitors            Visitors
	named               []NamedCount // in any order and with repeats, until normalize is called
}

func (c *counts) isEmpty() bool { return c.clicks == 0 && c.bots == 0 && c.visitors.isEmpty() }

func (c *counts) add(o counts) {
	c.addFigures(o)
	c.reserve(len(o.named))
	c.named = append(c.named, o.named...)
}

// addFigures adds all but the breakdown.
func (c *counts) addFigures(o counts) {
	c.clicks += o.clicks
	c.bots += o.bots
	c.scans += o.scans
	c.visitors.add(o.visitors)
}

// reserve joins repeats before it grows, so that memory follows the number of names and not that of additions.
func (c *counts) reserve(n int) {
	if len(c.named)+n <= cap(c.named) {
		return
	}
	if len(c.named) >= 64 {
		c.merge()
	}
	c.named = slices.Grow(c.named, len(c.named)+n)
}

func (c *counts) addNamed(d Dimension, name string, clicks int64) {
	if name != "" && clicks > 0 {
		c.named = append(c.named, NamedCount{d, name, clicks})
	}
}

// merge sorts the named counts and joins repeats.
func (c *counts) merge() {
	slices.SortFunc(c.named, compareNamed)
	merged := c.named[:0]
	for _, named := range c.named {
		if last := len(merged) - 1; last >= 0 && compareNamed(merged[last], named) == 0 {
			merged[last].Clicks += named.Clicks
		} else if named.Clicks > 0 {
			merged = append(merged, named)
		}
	}
	c.named = merged
}

// normalize merges the named counts, and folds the smallest past each dimension's limit into Other.
func (c *counts) normalize() {
	c.merge()
	folded := false
	for rest := c.named; len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n].Dimension == rest[0].Dimension {
			n++
		}
		folded = fold(rest[:n], rest[0].Dimension.limit()) || folded
		rest = rest[n:]
	}
	if folded {
		c.merge()
	}
}

// fold renames all but the largest limit-1 counts to Other, if there are more than limit.
func fold(named []NamedCount, limit int) bool {
	if len(named) <= limit {
		return false
	}
	slices.SortStableFunc(named, func(a, b NamedCount) int { return cmp.Compare(b.Clicks, a.Clicks) })
	for i := limit - 1; i < len(named); i++ {
		named[i].Name = Other
	}
	return true
}

// subtract takes out clicks that were added before. The two may have folded different names, so what c lacks
// under a name comes out of Other, and then out of whichever names are left.
func (c *counts) subtract(o counts) {
	c.merge()
	c.clicks = max(c.clicks-o.clicks, 0)
	c.bots = max(c.bots-o.bots, 0)
	c.scans = max(c.scans-o.scans, 0)
	c.visitors.subtract(o.visitors)
	var owed [dimensions]int64
	take := func(named NamedCount) int64 {
		i, ok := slices.BinarySearchFunc(c.named, named, compareNamed)
		if !ok {
			return 0
		}
		n := min(c.named[i].Clicks, named.Clicks)
		c.named[i].Clicks -= n
		return n
	}
	for _, named := range o.named {
		owed[named.Dimension] += named.Clicks - take(named)
	}
	for d := range dimensions {
		owed[d] -= take(NamedCount{d, Other, owed[d]})
	}
	for i, named := range c.named {
		n := min(named.Clicks, owed[named.Dimension])
		c.named[i].Clicks -= n
		owed[named.Dimension] -= n
	}
}

// encode returns the tally that tally.go describes. Empty counts have no bytes.
func (c *counts) encode() []byte {
	if c.isEmpty() {
		return nil
	}
	c.normalize()
	head := Tally{Clicks: c.clicks, Bots: c.bots, Scans: c.scans, Visitors: c.visitors.encode()}
	b := head.appendTo(make([]byte, 0, 16+len(head.Visitors)+12*len(c.named)))
	for _, named := range c.named {
		b = appendNamed(b, named.Dimension, named.Name, named.Clicks)
	}
	return b
}

// addEncoded adds stored counts.
func (c *counts) addEncoded(stored []byte) error {
	head, err := decodeNamed(stored, func(named NamedCount) { c.named = append(c.named, named) })
	c.clicks += head.Clicks
	c.bots += head.Bots
	c.scans += head.Scans
	c.visitors.Add(head.Visitors)
	return err
}
