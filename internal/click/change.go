package click

import (
	"cmp"
	"context"
	"maps"
	"slices"
)

// A change collects what one transaction writes.
type change struct {
	combine func(stored *tally, amount tally)
	rows    []Row
	sums    map[SumKey]*tally // amounts to combine with the stored sums
	reads   []SumKey          // those of the sums that may exist
}

// addOnce adds e to row, unless the row's marks say that this has been done.
func (c *change) addOnce(row Row, id mark, e entry) error {
	marks, err := decodeMarks(row.Marks)
	if err != nil || marks.cover(id, e.position) {
		return err
	}
	id.position = e.position
	row.Link, row.Marks = e.key, marks.with(id).encode()
	row.Clicks += e.clicks()
	row.BotClicks += e.bots
	err = c.apply(&row, e.periods)
	c.rows = append(c.rows, row)
	return err
}

// apply combines periods with the row's latest quarter hour, or with its sums. A later period replaces the latest.
func (c *change) apply(row *Row, periods []period) error {
	var latest tally
	if err := latest.addEncoded(row.Tally); err != nil {
		return err
	}
	stored := row.Earlier
	for _, p := range periods {
		if p.quarter < row.Quarter {
			c.addToSums(row, p, stored)
			continue
		}
		if p.quarter > row.Quarter {
			c.addToSums(row, period{row.Quarter, latest}, stored)
			row.Quarter, latest = p.quarter, tally{}
		}
		c.combine(&latest, p.tally)
	}
	row.Tally = latest.encode()
	return nil
}

// addToSums takes the last quarter hour at which a stored sum can start.
func (c *change) addToSums(row *Row, p period, stored int64) {
	if p.tally.clicks == 0 {
		return
	}
	row.Earlier = max(row.Earlier, p.quarter)
	c.sum(SumKey{row.Link, QuarterSpan, p.quarter}, stored).add(p.tally)
	day := c.sum(SumKey{row.Link, DaySpan, startOfDay(p.quarter)}, stored)
	day.add(p.tally)
	day.addShare(byQuarter, string([]byte{byte(p.quarter % quartersInDay)}), p.tally.clicks)
}

func (c *change) sum(key SumKey, stored int64) *tally {
	if c.sums == nil {
		c.sums = make(map[SumKey]*tally)
	}
	if c.sums[key] == nil {
		c.sums[key] = new(tally)
		if key.Quarter <= stored {
			c.reads = append(c.reads, key)
		}
	}
	return c.sums[key]
}

// write stores the change, each table in key order.
func (c *change) write(ctx context.Context, tx Tx) error {
	slices.SortFunc(c.rows, func(a, b Row) int { return compareKeys(a.Link, b.Link) })
	if err := tx.PutRows(ctx, c.rows); err != nil {
		return err
	}
	keys := slices.SortedFunc(maps.Keys(c.sums), func(a, b SumKey) int {
		return cmp.Or(compareKeys(a.Link, b.Link), cmp.Compare(a.Span, b.Span), cmp.Compare(a.Quarter, b.Quarter))
	})
	stored, err := tx.Sums(ctx, c.reads)
	if err != nil {
		return err
	}
	sums := make([]Sum, len(keys))
	for i, key := range keys {
		var t tally
		if err := t.addEncoded(stored[key]); err != nil {
			return err
		}
		c.combine(&t, *c.sums[key])
		sums[i] = Sum{key, t.encode()}
	}
	return tx.PutSums(ctx, sums)
}
