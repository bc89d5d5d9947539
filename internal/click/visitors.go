package click

import (
	"encoding/binary"
	"slices"

	"github.com/axiomhq/hyperloglog"
	"github.com/klauspost/compress/huff0"
)

// A visitorID stands for one person on one UTC day. It is the start of a keyed hash: see visitor_keys.go.
type visitorID uint64

// visitorBytes makes two of MaxExactVisitors people share an ID on one day in two million.
const visitorBytes = 5

// MaxExactVisitors is how many people a day can have before their number is estimated.
const MaxExactVisitors = 1000

// A sighting has a visitorID in its high bits, and the visitor's clicks in the rest. Sightings therefore sort by
// visitor as plain numbers, and each is also a hash that a sketch can take.
type sighting uint64

const (
	sightingClickBits = 64 - 8*visitorBytes
	maxSightingClicks = 1<<sightingClickBits - 1
)

func newSighting(id visitorID, clicks int64) sighting {
	return sighting(id)<<sightingClickBits | sighting(min(max(clicks, 0), maxSightingClicks))
}

func (s sighting) visitor() visitorID { return visitorID(s >> sightingClickBits) }

func (s sighting) clicks() int64 { return int64(s & maxSightingClicks) }

// Stored visitors start with one of these.
const (
	listedVisitors   = iota // each visitor's ID and clicks follow
	sketchedVisitors        // the clicks of all follow, and then the sketch in Huffman code
)

// sketchBytes is the size of a marshalled HyperLogLog of 2^14 registers, whose standard error is 0.8%.
const sketchBytes = 8 + 1<<14

const (
	// roomForMore spares a stored list a copy when a batch adds a few visitors to it.
	roomForMore = 32
	// maxUnsettled is how long a list may grow before its repeats are joined.
	maxUnsettled = 2 * MaxExactVisitors
)

// Visitors is the distinct people of one UTC day, on one link or on many. The zero value has none.
//
// Up to MaxExactVisitors are listed, each with their clicks, so that a deleted link's can be taken out again. More are
// kept in a sketch, from which nobody can be taken out.
type Visitors struct {
	clicks int64
	listed []sighting // in any order and with repeats, until settle is called
	sketch *hyperloglog.Sketch
}

// Add merges in the Visitors of a Tally. What is damaged in them is left out.
func (v *Visitors) Add(stored []byte) {
	d := decoder[[]byte]{rest: stored}
	if d.skip(sketchedVisitors) {
		if clicks, sketch := d.number(), decodeSketch(d.rest); sketch != nil {
			v.addSketch(sketch, clicks)
		}
		return
	}
	if !d.skip(listedVisitors) {
		return
	}
	v.reserve(len(d.rest)/(visitorBytes+1) + roomForMore)
	for rest := d.rest; len(rest) > visitorBytes; {
		clicks, size := binary.Uvarint(rest[visitorBytes:])
		if size <= 0 {
			return
		}
		v.addSighting(newSighting(readVisitor(rest), int64(clicks)))
		rest = rest[visitorBytes+size:]
	}
}

// Count is exact up to MaxExactVisitors, and never more than their clicks.
func (v *Visitors) Count() int64 {
	v.settle()
	if v.sketch == nil {
		return int64(len(v.listed))
	}
	return min(int64(v.sketch.Estimate()), v.clicks)
}

// Bytes is the memory that v holds, which stays under 100 KiB.
func (v *Visitors) Bytes() int {
	if v.sketch == nil {
		return 8 * cap(v.listed)
	}
	return 8*cap(v.listed) + sketchBytes
}

func (v *Visitors) isEmpty() bool { return v.clicks == 0 }

// exceeds reports whether there are more than limit, which is at most MaxExactVisitors.
func (v *Visitors) exceeds(limit int) bool {
	if len(v.listed) > limit {
		v.settle()
	}
	return v.sketch != nil || len(v.listed) > limit
}

// reserve makes room for n more sightings in one step.
func (v *Visitors) reserve(n int) {
	if v.sketch == nil && len(v.listed)+n > cap(v.listed) {
		v.listed = slices.Grow(v.listed, min(len(v.listed)+n, maxUnsettled))
	}
}

func (v *Visitors) addSighting(s sighting) {
	v.clicks += s.clicks()
	if v.sketch != nil {
		v.sketch.InsertHash(uint64(s | maxSightingClicks))
		return
	}
	v.listed = append(v.listed, s)
	if len(v.listed) > maxUnsettled {
		v.settle()
	}
}

// addSketch may keep the sketch.
func (v *Visitors) addSketch(sketch *hyperloglog.Sketch, clicks int64) {
	v.clicks += max(clicks, 0)
	if v.sketch == nil {
		v.useSketch(sketch)
		return
	}
	_ = v.sketch.Merge(sketch) // it fails only for sketches of different sizes
}

// useSketch moves the listed visitors into a sketch.
func (v *Visitors) useSketch(sketch *hyperloglog.Sketch) {
	for _, s := range v.listed {
		sketch.InsertHash(uint64(s | maxSightingClicks))
	}
	v.listed, v.sketch = nil, sketch
}

// add lets a list grow without sorting it, since what a transaction adds up often goes into a sketch in the end.
func (v *Visitors) add(o Visitors) {
	if o.sketch != nil {
		v.addSketch(o.sketch.Clone(), o.clicks)
		return
	}
	if v.sketch == nil {
		v.clicks += o.clicks
		v.listed = append(v.listed, o.listed...)
		return
	}
	for _, s := range o.listed {
		v.addSighting(s)
	}
}

// subtract takes out clicks that were added before, and with them the listed visitors who have no others.
func (v *Visitors) subtract(o Visitors) {
	v.settle()
	if v.sketch != nil {
		v.clicks = max(v.clicks-o.clicks, 0)
		return
	}
	for _, s := range o.listed {
		i, _ := slices.BinarySearch(v.listed, newSighting(s.visitor(), 0))
		if i < len(v.listed) && v.listed[i].visitor() == s.visitor() {
			taken := min(s.clicks(), v.listed[i].clicks())
			v.listed[i] -= sighting(taken)
			v.clicks -= taken
		}
	}
	v.listed = slices.DeleteFunc(v.listed, func(s sighting) bool { return s.clicks() == 0 })
}

// settle lists each visitor once, or moves them to a sketch if there are too many.
func (v *Visitors) settle() {
	sortAppended(v.listed)
	merged := v.listed[:0]
	for _, s := range v.listed {
		if last := len(merged) - 1; last >= 0 && merged[last].visitor() == s.visitor() {
			merged[last] = newSighting(s.visitor(), merged[last].clicks()+s.clicks())
		} else {
			merged = append(merged, s)
		}
	}
	v.listed = merged
	if len(v.listed) > MaxExactVisitors {
		v.useSketch(hyperloglog.NewNoSparse())
	}
}

// sortAppended sorts a list that is usually a stored one, which is in order, and a few more. It sorts only those few.
func sortAppended(list []sighting) {
	sorted := min(1, len(list))
	for sorted < len(list) && list[sorted-1] <= list[sorted] {
		sorted++
	}
	var room [roomForMore]sighting
	rest := append(room[:0], list[sorted:]...)
	slices.Sort(rest)
	for i, next := range slices.Backward(rest) {
		place, _ := slices.BinarySearch(list[:sorted], next)
		copy(list[place+i+1:], list[place:sorted])
		list[place+i], sorted = next, place
	}
}

// encode returns what Add reads, which is nothing for no visitors.
func (v *Visitors) encode() []byte {
	if v.isEmpty() {
		return nil
	}
	v.settle()
	if v.sketch != nil {
		return append(appendNumber([]byte{sketchedVisitors}, v.clicks), encodeSketch(v.sketch)...)
	}
	b := append(make([]byte, 0, 8+(visitorBytes+1)*len(v.listed)), listedVisitors)
	for _, s := range v.listed {
		b = appendNumber(appendVisitor(b, s.visitor()), s.clicks())
	}
	return b
}

// encodeSketch takes at most 6 KB, since a register holds under three bits' worth.
func encodeSketch(sketch *hyperloglog.Sketch) []byte {
	plain, _ := sketch.MarshalBinary() // it fails only for the zero Sketch
	// This fails only for bytes that are all alike or evenly spread, which a header and registers below 64 are not.
	coded, _, _ := huff0.Compress4X(plain, &huff0.Scratch{Out: make([]byte, 0, sketchBytes*3/8)})
	return coded
}

// decodeSketch returns nil for a damaged sketch.
func decodeSketch(coded []byte) *hyperloglog.Sketch {
	table, coded, err := huff0.ReadTable(coded, nil)
	if err != nil {
		return nil
	}
	plain, err := table.Decoder().Decompress4X(make([]byte, 0, sketchBytes), coded)
	sketch := new(hyperloglog.Sketch)
	if err != nil || sketch.UnmarshalBinary(plain) != nil {
		return nil
	}
	return sketch
}
