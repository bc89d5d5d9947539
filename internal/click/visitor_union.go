package click

import "encoding/binary"

// seenSlots keeps the table of a VisitorUnion at most a quarter full.
const seenSlots = 4096

// A VisitorUnion counts the distinct people among the visitors of one UTC day on any number of links. It is for
// reports, which meet the same few people on a great many links: it passes over a repeat ten times as fast as Visitors.
type VisitorUnion struct {
	all Visitors
	// added is the size of all the lists so far.
	added int
	// seen is a hash table of listed visitors, each plus one. It is made once the lists have outgrown it.
	seen *[seenSlots]visitorID
	// seenCount is how many of its slots are taken.
	seenCount int
}

// Add merges in the Visitors of a Tally. What is damaged in them is left out.
func (u *VisitorUnion) Add(stored []byte) {
	u.added += len(stored)
	if u.added < 8*seenSlots || len(stored) == 0 || stored[0] != listedVisitors {
		u.all.Add(stored)
		return
	}
	if u.seen == nil {
		u.seen = new([seenSlots]visitorID)
	}
	for rest := stored[1:]; len(rest) > visitorBytes; {
		id := visitorID(rest[0])<<32 | visitorID(binary.BigEndian.Uint32(rest[1:]))
		clicks, size := binary.Uvarint(rest[visitorBytes:])
		if size <= 0 {
			return
		}
		rest = rest[visitorBytes+size:]
		if s := newSighting(id, int64(clicks)); u.all.sketch == nil && u.isRepeat(id) {
			u.all.clicks += s.clicks()
		} else {
			u.all.addSighting(s)
		}
	}
}

// isRepeat reports whether it has been asked about id before. It remembers the first MaxExactVisitors.
func (u *VisitorUnion) isRepeat(id visitorID) bool {
	slot := id % seenSlots
	for ; u.seen[slot] != 0; slot = (slot + 1) % seenSlots {
		if u.seen[slot] == id+1 {
			return true
		}
	}
	if u.seenCount < MaxExactVisitors {
		u.seen[slot] = id + 1
		u.seenCount++
	}
	return false
}

// Count is as for Visitors.
func (u *VisitorUnion) Count() int64 { return u.all.Count() }

// Bytes is the memory that u holds.
func (u *VisitorUnion) Bytes() int {
	if u.seen == nil {
		return u.all.Bytes()
	}
	return u.all.Bytes() + 8*seenSlots
}
