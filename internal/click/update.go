package click

import (
	"cmp"
	"context"
	"maps"
	"slices"
)

// An update collects what one transaction writes.
type update struct {
	combine func(stored *counts, amount counts)
	rows    []Row
	sums    map[SumKey]*counts // amounts to combine with the stored sums
	reads   []SumKey           // those of the sums that may exist
}

// addOnce adds delta to row, unless the row's checkpoints say that this has been done. A link takes a batch in one
// piece, so its checkpoint needs no position.
func (u *update) addOnce(row Row, id checkpoint, delta linkDelta) error {
	checkpoints, err := decodeCheckpoints(row.Checkpoints)
	if err != nil || checkpoints.cover(id, 0) {
		return err
	}
	row.Key, row.Checkpoints = delta.key, checkpoints.with(id).encode()
	row.Clicks += delta.clicks()
	row.BotClicks += delta.bots
	err = u.apply(&row, delta.periods)
	u.rows = append(u.rows, row)
	return err
}

// apply combines periods with the row's latest quarter hour, or with its sums. A later period replaces the latest.
func (u *update) apply(row *Row, periods []period) error {
	var latest counts
	if err := latest.addEncoded(row.Counts); err != nil {
		return err
	}
	stored := row.Earlier
	for _, p := range periods {
		if p.quarter < row.Quarter {
			u.addToSums(row, p, stored)
			continue
		}
		if p.quarter > row.Quarter {
			u.addToSums(row, period{row.Quarter, latest}, stored)
			row.Quarter, latest = p.quarter, counts{}
		}
		u.combine(&latest, p.counts)
	}
	row.Counts = latest.encode()
	return nil
}

// addToSums adds p to the sums of its quarter hour and its day. No stored sum starts after the quarter hour stored.
func (u *update) addToSums(row *Row, p period, stored int64) {
	if p.counts.clicks == 0 {
		return
	}
	row.Earlier = max(row.Earlier, p.quarter)
	u.sum(SumKey{row.Key, QuarterSpan, p.quarter}, stored).add(p.counts)
	day := u.sum(SumKey{row.Key, DaySpan, StartOfDay(p.quarter)}, stored)
	day.add(p.counts)
	day.addNamed(ByQuarter, string([]byte{byte(p.quarter % QuartersInDay)}), p.counts.clicks)
}

func (u *update) sum(key SumKey, stored int64) *counts {
	if u.sums == nil {
		u.sums = make(map[SumKey]*counts)
	}
	if u.sums[key] == nil {
		u.sums[key] = new(counts)
		if key.Quarter <= stored {
			u.reads = append(u.reads, key)
		}
	}
	return u.sums[key]
}

// write stores the update, each table in key order.
func (u *update) write(ctx context.Context, tx Tx) error {
	slices.SortFunc(u.rows, func(a, b Row) int { return CompareKeys(a.Key, b.Key) })
	if err := tx.PutRows(ctx, u.rows); err != nil {
		return err
	}
	keys := slices.SortedFunc(maps.Keys(u.sums), func(a, b SumKey) int {
		return cmp.Or(CompareKeys(a.Key, b.Key), cmp.Compare(a.Span, b.Span), cmp.Compare(a.Quarter, b.Quarter))
	})
	stored, err := tx.Sums(ctx, u.reads)
	if err != nil {
		return err
	}
	sums := make([]Sum, len(keys))
	for i, key := range keys {
		var sum counts
		if err := sum.addEncoded(stored[key]); err != nil {
			return err
		}
		u.combine(&sum, *u.sums[key])
		sums[i] = Sum{key, sum.encode()}
	}
	return tx.PutSums(ctx, sums)
}
