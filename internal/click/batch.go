package click

import (
	"cmp"
	"slices"
	"strings"

	"linkfold/internal/link"
)

// maxBatchAttributes bounds a batch under a flood of made-up referrers: past it, visits that are unlike all earlier
// ones count under the referrer Other.
const maxBatchAttributes = 50_000

// typicalVisitBytes is what a person's visit takes in the spool.
const typicalVisitBytes = 30

// A batch is the visits of one segment, summed for each link. It holds few pointers, as it may have 150,000 links
// and live through many garbage collections.
type batch struct {
	id         checkpoint  // its doneUpTo is not set
	links      []batchLink // in key order, once read
	groups     []group     // the first is unused, so that 0 can end a list
	attributes []attributes
	visitors   []batchVisitor // the first is unused too
}

// A linkID tells a link from the others that have had its key.
type linkID struct {
	link.Key
	firstVersion int32
}

type batchLink struct {
	id   linkID
	bots int32 // also those without a date
	head int32 // the link's newest group
}

// A group is visits to one link, alike in quarter hour and attributes.
type group struct {
	quarter, attributes int32
	visits              int32
	next                int32
	visitors            int32 // the group's newest visitor
}

// byBots stands for the attributes of a group of bots' visits.
const byBots = -1

// A batchVisitor is one click in a group's list of visitors. It is a sighting with the place of the next one instead
// of the clicks, which fits because a segment has fewer than 2^24 visits.
type batchVisitor sighting

func (v batchVisitor) next() int32 { return int32(sighting(v).clicks()) }

// readBatch sums the visits that read passes on. After an error it also returns the batch up to there.
// The pause between blocks lets a caller spread the work.
func readBatch(read func(yield func([]byte) error) error, pause func()) (*batch, error) {
	b := &batch{groups: make([]group, 1), visitors: make([]batchVisitor, 1)}
	linkIndex := make(map[linkID]int32)
	attributesIndex := make(map[attributes]int32)
	err := read(func(visits []byte) error {
		if len(b.links) > 0 {
			pause()
		}
		b.visitors = slices.Grow(b.visitors, len(visits)/typicalVisitBytes)
		return readVisits(visits, func(v *spooledVisit) {
			l := b.link(v.link, linkIndex)
			if v.kind&kindBot != 0 {
				b.addBot(l, v)
			} else {
				b.addVisitor(b.addVisit(l, int32(v.quarter), b.intern(v.attributes, attributesIndex)), v)
			}
		})
	})
	slices.SortFunc(b.links, func(x, y batchLink) int {
		return cmp.Or(CompareKeys(x.id.Key, y.id.Key), cmp.Compare(x.id.firstVersion, y.id.firstVersion))
	})
	return b, err
}

// CompareKeys orders keys as the tables' primary keys do.
func CompareKeys(a, b link.Key) int {
	return cmp.Or(strings.Compare(a.Code, b.Code), cmp.Compare(a.DomainID, b.DomainID))
}

func (b *batch) link(id linkID, index map[linkID]int32) *batchLink {
	i, ok := index[id]
	if !ok {
		id.Code = strings.Clone(id.Code) // or it would keep its whole block alive
		i = int32(len(b.links))
		index[id] = i
		b.links = append(b.links, batchLink{id: id})
	}
	return &b.links[i]
}

func (b *batch) intern(t attributes, index map[attributes]int32) int32 {
	i, ok := index[t]
	if !ok && len(b.attributes) >= maxBatchAttributes && t.referrer != "" {
		t.referrer = Other
		i, ok = index[t]
	}
	if !ok {
		t.referrer, t.destination = strings.Clone(t.referrer), strings.Clone(t.destination)
		i = int32(len(b.attributes))
		index[t] = i
		b.attributes = append(b.attributes, t)
	}
	return i
}

// addVisit returns the visit's group. It looks for a like one among the link's last few only: a missed one costs
// 20 bytes, not correctness.
func (b *batch) addVisit(l *batchLink, quarter, attributes int32) *group {
	for i, tries := l.head, 0; i != 0 && tries < 4; i, tries = b.groups[i].next, tries+1 {
		if g := &b.groups[i]; g.quarter == quarter && g.attributes == attributes {
			g.visits++
			return g
		}
	}
	b.groups = append(b.groups, group{quarter: quarter, attributes: attributes, visits: 1, next: l.head})
	l.head = int32(len(b.groups) - 1)
	return &b.groups[l.head]
}

func (b *batch) addBot(l *batchLink, v *spooledVisit) {
	l.bots++
	if v.kind&kindDatedBot != 0 {
		b.addVisit(l, int32(v.quarter), byBots)
	}
}

func (b *batch) addVisitor(g *group, v *spooledVisit) {
	if v.kind&kindIdentified != 0 {
		b.visitors = append(b.visitors, batchVisitor(newSighting(v.visitor, int64(g.visitors))))
		g.visitors = int32(len(b.visitors) - 1)
	}
}

// deltas returns what the batch adds to the links from a position on, up to about size rows' worth.
func (b *batch) deltas(position, size int) []linkDelta {
	deltas := make([]linkDelta, 0, min(size, len(b.links)-position))
	for ; position < len(b.links) && size > 0; position++ {
		l := b.links[position]
		delta := linkDelta{key: l.id.Key, firstVersion: l.id.firstVersion, position: int64(position), bots: int64(l.bots)}
		for g := l.head; g != 0; g = b.groups[g].next {
			b.addGroup(delta.at(int64(b.groups[g].quarter)), b.groups[g])
		}
		deltas = append(deltas, delta)
		size -= max(len(delta.periods), 1)
	}
	return deltas
}

func (b *batch) addGroup(t *counts, g group) {
	if g.attributes == byBots {
		t.bots += int64(g.visits)
		return
	}
	attributes, clicks := &b.attributes[g.attributes], int64(g.visits)
	t.clicks += clicks
	if attributes.scan {
		t.scans += clicks
	}
	t.visitors.reserve(int(g.visits))
	for i := g.visitors; i != 0; i = b.visitors[i].next() {
		t.visitors.addSighting(newSighting(sighting(b.visitors[i]).visitor(), 1))
	}
	t.reserve(int(ByQuarter))
	t.addNamed(ByReferrer, attributes.referrer, clicks)
	t.addNamed(ByBrowser, attributes.browser.String(), clicks)
	t.addNamed(BySystem, attributes.system.String(), clicks)
	t.addNamed(ByDevice, attributes.device.String(), clicks)
	t.addNamed(ByCountry, attributes.country.String(), clicks)
	t.addNamed(ByDestination, attributes.destination, clicks)
}
