package stats

import (
	"strconv"
	"testing"

	"linkfold/internal/click"
)

func TestABreakdownKeepsItsLargestNamesThroughAFlood(t *testing.T) {
	var b breakdown
	for i := range 50_000 {
		b.add([]byte("spam"+strconv.Itoa(i)), 1)
		if i%100 == 0 {
			b.add([]byte("example.com"), 2)
		}
	}
	list := b.list(51_007, "direct")
	want := []NameCount{{click.Other, 50_000 - MaxNames + 3}, {"example.com", 1000}, {"direct", 7}}
	if len(b.clicks) > maxGatheredNames || len(list) != MaxNames || [3]NameCount(list) != [3]NameCount(want) {
		t.Errorf("%d names in memory, %d listed, starting with %v; want %v", len(b.clicks), len(list), list[:3], want)
	}
}
