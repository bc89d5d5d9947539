package click

import (
	"testing"

	"linkfold/internal/link"
)

// SumClicks adds up the stored sums of each link.
func SumClicks(t *testing.T, s Store, keys []link.Key, r Range) map[link.Key]int64 {
	t.Helper()
	clicks := make(map[link.Key]int64)
	err := s.LinkSums(t.Context(), keys, r, func(sum Sum) error {
		var stored tally
		err := stored.addEncoded(sum.Tally)
		clicks[sum.Link] += stored.clicks
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return clicks
}
