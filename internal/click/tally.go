package click

import (
	"cmp"
	"slices"
)

// A dimension is one way to break clicks down. The numbers are stored: add new ones at the end.
type dimension uint8

const (
	byReferrer dimension = iota
	byBrowser
	bySystem
	byDevice
	byCountry
	byDestination
	byQuarter // within a day; the name is one byte, the quarter hour's number
	dimensions
)

// other is the name that takes the clicks of surplus names.
const other = "other"

// limit is how many names a stored tally keeps, which is what bounds a row under a flood of made-up ones.
func (d dimension) limit() int {
	switch d {
	case byReferrer:
		return 100
	case byDestination:
		return 50
	default:
		return MaxNames
	}
}

// A share is the number of clicks that had one name in one dimension.
type share struct {
	dimension dimension
	name      string
	clicks    int64
}

func compareShares(a, b share) int {
	if a.dimension != b.dimension {
		return cmp.Compare(a.dimension, b.dimension)
	}
	return cmp.Compare(a.name, b.name)
}

// A tally is the clicks by people in some period, and their breakdown. Clicks with no name in a dimension have no
// share: they are what remains of the total, so a breakdown cannot disagree with it.
type tally struct {
	clicks int64
	shares []share // in any order and with repeats, until tidy is called
}

func (t *tally) add(u tally) {
	t.clicks += u.clicks
	t.makeRoom(len(u.shares))
	t.shares = append(t.shares, u.shares...)
}

// makeRoom joins repeats before it grows, so that a tally's memory follows its names and not its additions.
func (t *tally) makeRoom(n int) {
	if len(t.shares)+n <= cap(t.shares) {
		return
	}
	if len(t.shares) >= 64 {
		t.merge()
	}
	t.shares = slices.Grow(t.shares, len(t.shares)+n)
}

func (t *tally) addShare(d dimension, name string, clicks int64) {
	if name != "" {
		t.shares = append(t.shares, share{d, name, clicks})
	}
}

// merge sorts the shares and joins repeats.
func (t *tally) merge() {
	slices.SortFunc(t.shares, compareShares)
	merged := t.shares[:0]
	for _, s := range t.shares {
		if last := len(merged) - 1; last >= 0 && compareShares(merged[last], s) == 0 {
			merged[last].clicks += s.clicks
		} else if s.clicks > 0 {
			merged = append(merged, s)
		}
	}
	t.shares = merged
}

// tidy merges the shares, and folds the smallest ones past each dimension's limit into other.
func (t *tally) tidy() {
	t.merge()
	folded := false
	for rest := t.shares; len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n].dimension == rest[0].dimension {
			n++
		}
		folded = fold(rest[:n], rest[0].dimension.limit()) || folded
		rest = rest[n:]
	}
	if folded {
		t.merge()
	}
}

// fold renames all but the largest limit-1 shares to other, if there are more than limit.
func fold(shares []share, limit int) bool {
	if len(shares) <= limit {
		return false
	}
	slices.SortStableFunc(shares, func(a, b share) int { return cmp.Compare(b.clicks, a.clicks) })
	for i := limit - 1; i < len(shares); i++ {
		shares[i].name = other
	}
	return true
}

// subtract takes out clicks that were added before. The two tallies may have folded different names, so what t lacks
// under a name comes out of other, and then out of whichever names are left.
func (t *tally) subtract(u tally) {
	t.merge()
	t.clicks = max(t.clicks-u.clicks, 0)
	var owed [dimensions]int64
	take := func(s share) int64 {
		i, ok := slices.BinarySearchFunc(t.shares, s, compareShares)
		if !ok {
			return 0
		}
		n := min(t.shares[i].clicks, s.clicks)
		t.shares[i].clicks -= n
		return n
	}
	for _, s := range u.shares {
		owed[s.dimension] += s.clicks - take(s)
	}
	for d := range dimensions {
		owed[d] -= take(share{d, other, owed[d]})
	}
	for i, s := range t.shares {
		n := min(s.clicks, owed[s.dimension])
		t.shares[i].clicks -= n
		owed[s.dimension] -= n
	}
}

// encode tidies t and returns its stored form: the total, then each share's dimension, name and clicks.
// An empty tally has no bytes.
func (t *tally) encode() []byte {
	if t.clicks == 0 {
		return nil
	}
	t.tidy()
	b := appendNumber(make([]byte, 0, 8+12*len(t.shares)), t.clicks)
	for _, s := range t.shares {
		b = appendString(append(b, byte(s.dimension)), s.name)
		b = appendNumber(b, s.clicks)
	}
	return b
}

// addEncoded adds a stored tally.
func (t *tally) addEncoded(stored []byte) error {
	if len(stored) == 0 {
		return nil
	}
	d := decoder{rest: string(stored)}
	t.clicks += d.number()
	for d.more() {
		t.shares = append(t.shares, d.share())
	}
	return d.err
}
