package click

import (
	"math/rand/v2"
	"testing"
)

func TestAUnionCountsAsVisitorsDo(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for _, people := range []int{1, 509, MaxExactVisitors, MaxExactVisitors + 1, 20_000} {
		ids := make([]visitorID, people) // the first stays 0
		for i := 1; i < people; i++ {
			ids[i] = visitorID(random.Uint64() >> sightingClickBits)
		}
		var (
			union VisitorUnion
			plain Visitors
		)
		for range 6000 {
			var one Visitors
			for range random.IntN(20) {
				one.addSighting(newSighting(ids[random.IntN(people)], 1+random.Int64N(300)))
			}
			union.Add(one.encode())
			plain.Add(one.encode())
		}
		got := union.Count()
		if got != plain.Count() || people <= MaxExactVisitors && got != int64(people) {
			t.Errorf("of %d people, the union has %d and Visitors %d", people, got, plain.Count())
		}
	}
}
