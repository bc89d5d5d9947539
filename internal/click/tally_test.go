package click

import (
	"strconv"
	"testing"

	"pgregory.net/rapid"
)

func (t *tally) sumOf(d dimension) (clicks int64, names int) {
	for _, s := range t.shares {
		if s.dimension == d {
			clicks += s.clicks
			names++
		}
	}
	return clicks, names
}

func TestFoldingAndSubtractingKeepTheSums(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		stored := func(u tally) (v tally) {
			if err := v.addEncoded(u.encode()); err != nil {
				t.Fatal(err)
			}
			return v
		}
		draw := func() (u tally) {
			first := rapid.IntRange(0, 200).Draw(t, "first name")
			weight := rapid.Int64Range(1, 7).Draw(t, "weight")
			for i := range rapid.IntRange(0, 200).Draw(t, "names") {
				clicks := int64(i)*weight%11 + 1
				u.clicks += clicks
				u.addShare(byReferrer, strconv.Itoa(first+i), clicks)
			}
			return u
		}
		a, b := draw(), draw()
		var both tally
		both.add(a)
		both.add(b)
		both = stored(both)
		if clicks, names := both.sumOf(byReferrer); clicks != a.clicks+b.clicks || names > byReferrer.limit() {
			t.Fatalf("%d clicks under %d names, want %d", clicks, names, a.clicks+b.clicks)
		}
		both.subtract(stored(b))
		both = stored(both)
		if clicks, _ := both.sumOf(byReferrer); clicks != a.clicks || both.clicks != a.clicks {
			t.Fatalf("%d clicks and %d with names are left, want %d", both.clicks, clicks, a.clicks)
		}
	})
}

func TestABreakdownKeepsItsLargestNamesThroughAFlood(t *testing.T) {
	var b breakdown
	for i := range 50_000 {
		b.add("spam"+strconv.Itoa(i), 1)
		if i%100 == 0 {
			b.add("example.com", 2)
		}
	}
	list := b.list(51_007, "direct")
	want := []NameCount{{other, 50_000 - MaxNames + 3}, {"example.com", 1000}, {"direct", 7}}
	if len(b.clicks) > 80*MaxNames || len(list) != MaxNames || [3]NameCount(list) != [3]NameCount(want) {
		t.Errorf("%d names in memory, %d listed, starting with %v; want %v", len(b.clicks), len(list), list[:3], want)
	}
}

func TestMarksOfLongGoneNodesAreDropped(t *testing.T) {
	var ms marks
	for day := range int64(1000) {
		ms = ms.with(mark{writer: day, batch: 1, day: day})
	}
	if len(ms) > markDays+1 || !ms.cover(mark{writer: 999 - markDays, batch: 1}, 0) {
		t.Errorf("kept %v", ms)
	}
	few := marks{{writer: 1, batch: 1}}.with(mark{writer: 2, batch: 1, day: 10_000})
	if !few.cover(mark{writer: 1, batch: 1}, 0) {
		t.Error("a row with few marks dropped one")
	}
}
