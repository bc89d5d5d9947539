package click

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"linkfold/internal/link"
)

// maxBatchTraits bounds a batch under a flood of made-up referrers: past it, visits that are unlike all earlier
// ones count under the referrer other.
const maxBatchTraits = 50_000

// A batch is the visits of one segment, summed for each link. It holds few pointers, as it may have 150,000 links
// and live through many garbage collections.
type batch struct {
	id     mark        // without a position
	links  []batchLink // in key order, once read
	groups []group     // the first is unused, so that 0 can end a list
	traits []traits
}

type batchLink struct {
	key  link.Key
	bots int32
	head int32 // the link's newest group
}

// A group is visits by people to one link, alike in quarter hour and traits.
type group struct {
	quarter, traits int32
	clicks          int32
	next            int32
}

// readBatch sums the frames in r. With errCorrupt it also returns the batch up to the damage.
// The pause between frames lets a caller spread the work.
func readBatch(r io.Reader, pause func()) (*batch, error) {
	b := &batch{groups: make([]group, 1)}
	linkIndex := make(map[link.Key]int32)
	traitsIndex := make(map[traits]int32)
	err := readFrames(r, func(_ frameHeader, body []byte) error {
		pause()
		return readVisits(body, func(v *spooledVisit) {
			l := b.link(v.link, linkIndex)
			if v.bot {
				l.bots++
			} else {
				b.addClick(l, int32(v.quarter), b.intern(v.traits, traitsIndex))
			}
		})
	})
	slices.SortFunc(b.links, func(x, y batchLink) int { return compareKeys(x.key, y.key) })
	return b, err
}

// compareKeys orders keys as the tables' primary keys do.
func compareKeys(a, b link.Key) int {
	return cmp.Or(strings.Compare(a.Code, b.Code), cmp.Compare(a.DomainID, b.DomainID))
}

func (b *batch) link(key link.Key, index map[link.Key]int32) *batchLink {
	i, ok := index[key]
	if !ok {
		key.Code = strings.Clone(key.Code) // or it would keep its whole frame alive
		i = int32(len(b.links))
		index[key] = i
		b.links = append(b.links, batchLink{key: key})
	}
	return &b.links[i]
}

func (b *batch) intern(t traits, index map[traits]int32) int32 {
	i, ok := index[t]
	if !ok && len(b.traits) >= maxBatchTraits && t.referrer != "" {
		t.referrer = other
		i, ok = index[t]
	}
	if !ok {
		t.referrer, t.destination = strings.Clone(t.referrer), strings.Clone(t.destination)
		i = int32(len(b.traits))
		index[t] = i
		b.traits = append(b.traits, t)
	}
	return i
}

// addClick looks for a like group among the link's last few only. A missed one costs 16 bytes, not correctness.
func (b *batch) addClick(l *batchLink, quarter, traits int32) {
	for i, tries := l.head, 0; i != 0 && tries < 4; i, tries = b.groups[i].next, tries+1 {
		if g := &b.groups[i]; g.quarter == quarter && g.traits == traits {
			g.clicks++
			return
		}
	}
	b.groups = append(b.groups, group{quarter: quarter, traits: traits, clicks: 1, next: l.head})
	l.head = int32(len(b.groups) - 1)
}

// entries returns what the batch adds to the links from a position on, up to about size rows' worth.
func (b *batch) entries(position, size int) []entry {
	entries := make([]entry, 0, min(size, len(b.links)-position))
	for ; position < len(b.links) && size > 0; position++ {
		l := b.links[position]
		e := entry{key: l.key, position: int64(position), bots: int64(l.bots)}
		for g := l.head; g != 0; g = b.groups[g].next {
			b.addGroup(e.at(int64(b.groups[g].quarter)), b.groups[g])
		}
		entries = append(entries, e)
		size -= max(len(e.periods), 1)
	}
	return entries
}

func (b *batch) addGroup(t *tally, g group) {
	traits, clicks := &b.traits[g.traits], int64(g.clicks)
	t.clicks += clicks
	t.makeRoom(int(byQuarter))
	t.addShare(byReferrer, traits.referrer, clicks)
	t.addShare(byBrowser, traits.browser.String(), clicks)
	t.addShare(bySystem, traits.system.String(), clicks)
	t.addShare(byDevice, traits.device.String(), clicks)
	t.addShare(byCountry, traits.country.String(), clicks)
	t.addShare(byDestination, traits.destination, clicks)
}
