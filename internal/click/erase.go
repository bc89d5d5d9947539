package click

import (
	"context"
	"hash/fnv"
	"math"
	"slices"

	"linkfold/internal/link"
)

// A deleted link's quarter hours are taken out of the statistics of all links a page at a time, oldest first. How far
// that has come is a checkpoint on the main row, so the two commit together. The link's own rows may be on another
// shard, and are dropped only as far as a checkpoint that is known to be committed.
const (
	quartersPerErase = 200
	packsPerErase    = 9
	// These are the doneUpTo of an eraser's checkpoint before the first page and after the last.
	nothingSubtracted = -1
	allSubtracted     = math.MaxInt32
)

// StartErasing turns a link's row into a tombstone, which discards the clicks that are still in a spool. It belongs in
// the transaction that deletes the link. Unless it reports that no statistics are left, EraseMore must follow.
func StartErasing(ctx context.Context, tx Tx, key link.Key) (done bool, err error) {
	row, err := lockRow(ctx, tx, key)
	if err != nil {
		return false, err
	}
	row.Erased, row.Checkpoints = true, nil
	if err := tx.PutRows(ctx, []Row{row}); err != nil {
		return false, err
	}
	if !row.hasVisits() {
		return true, nil
	}
	if tx.Sharded() {
		return false, nil // the delete may yet fail on the link's shard
	}
	return EraseMore(ctx, tx, key)
}

// EraseMore erases the next page of a deleted link's statistics, and reports whether none are left.
// Each call needs a transaction of its own.
func EraseMore(ctx context.Context, tx Tx, key link.Key) (done bool, err error) {
	row, err := lockRow(ctx, tx, key)
	if err != nil || !row.Erased {
		return err == nil, err
	}
	mainRow, err := lockRow(ctx, tx, link.Key{})
	if err != nil {
		return false, err
	}
	stored, err := decodeCheckpoints(mainRow.Checkpoints)
	if err != nil {
		return false, err
	}
	eraser := eraserOf(key)
	// committed is the last quarter hour that has been taken out of the statistics of all links.
	committed := int64(nothingSubtracted)
	if i := slices.IndexFunc(stored, func(c checkpoint) bool { return c.writer == eraser }); i >= 0 {
		committed = stored[i].doneUpTo
		stored = slices.Delete(stored, i, i+1)
	}
	page, err := nextPage(ctx, tx, row, committed)
	if err != nil {
		return false, err
	}
	if !tx.Sharded() {
		committed = page.lastQuarter
	}
	// Across shards, the checkpoint must outlast the link's rows, or they could be subtracted again.
	done = !row.hasVisits() || !tx.Sharded() && committed == allSubtracted
	if !done {
		stored = append(stored, checkpoint{writer: eraser, doneUpTo: page.lastQuarter})
	}
	mainRow.Checkpoints = stored.encode()
	if err := subtractPage(ctx, tx, mainRow, page); err != nil {
		return false, err
	}
	if err := tx.DeleteSums(ctx, key, committed); err != nil || committed != allSubtracted {
		return done, err
	}
	return done, tx.PutRows(ctx, []Row{{Key: key, Erased: true, Stored: true}})
}

// CountAgain replaces a tombstone with an empty row, for the link that has reclaimed its key. The deleted link's visits
// are still discarded. Its statistics must have been erased.
func CountAgain(ctx context.Context, tx Tx, key link.Key, firstVersion int32) error {
	row, err := lockRow(ctx, tx, key)
	if err != nil {
		return err
	}
	return tx.PutRows(ctx, []Row{{Key: key, FirstVersion: firstVersion, Stored: row.Stored}})
}

func (r Row) hasVisits() bool { return r.Clicks > 0 || r.BotClicks > 0 }

// eraserOf names a link's eraser in checkpoints. It lies above the number of any node.
func eraserOf(key link.Key) int64 {
	hash := fnv.New64a()
	_, _ = hash.Write(appendString(appendNumber(nil, int64(key.DomainID)), key.Code)) // it never fails
	return int64(hash.Sum64()>>3) | 1<<61
}

// An erasePage is what one transaction takes out of the statistics of all links.
type erasePage struct {
	periods []period
	// lastQuarter is the last quarter hour of the page, or allSubtracted on the last page.
	lastQuarter int64
	// The link's totals go with the last page.
	clicks, bots int64
}

func nextPage(ctx context.Context, tx Tx, row Row, after int64) (erasePage, error) {
	page := erasePage{lastQuarter: allSubtracted}
	if after == allSubtracted || !row.hasVisits() {
		return page, nil
	}
	sums, err := page.read(ctx, tx, row.Key, after)
	if err != nil {
		return page, err
	}
	if page.lastQuarter == allSubtracted {
		sums = append(sums, row.Latest())
		page.clicks, page.bots = row.Clicks, row.BotClicks
	}
	var one, all linkDelta
	for _, sum := range sums {
		if err := one.addSum(sum); err != nil {
			return page, err
		}
	}
	all.include(one)
	page.periods = all.periods
	return page, nil
}

// read decides where the page ends, and returns the sums of every span that start within it.
func (page *erasePage) read(ctx context.Context, tx Tx, key link.Key, after int64) ([]Sum, error) {
	var sums []Sum
	for _, part := range [...]struct {
		span  int64
		limit int
	}{{QuarterSpan, quartersPerErase}, {PackedSpan, packsPerErase}, {DaySpan, quartersPerErase}} {
		found, err := tx.SumsBetween(ctx, SumKey{key, part.span, after}, page.lastQuarter, part.limit)
		if err != nil {
			return nil, err
		}
		if len(found) == part.limit {
			page.lastQuarter = found[len(found)-1].Quarter
		}
		sums = append(sums, found...)
	}
	return slices.DeleteFunc(sums, func(sum Sum) bool { return sum.Quarter > page.lastQuarter }), nil
}

// addSum adds what no other of a link's sums holds. For a day that is only its visitors.
func (d *linkDelta) addSum(sum Sum) error {
	switch sum.Span {
	case PackedSpan:
		return Unpack(sum, 0, allSubtracted, d.addSum)
	case DaySpan:
		day, err := DecodeTally(sum.Counts, nil)
		if len(day.Visitors) > 0 {
			d.at(sum.Quarter).visitors.Add(day.Visitors)
		}
		return err
	default:
		return d.at(sum.Quarter).addEncoded(sum.Counts)
	}
}

// subtractPage takes a page out of the main row, and stores the row.
func subtractPage(ctx context.Context, tx Tx, row Row, page erasePage) error {
	if len(page.periods) > 0 {
		// A day's visitors may be in any of its quarter hours.
		first, last := StartOfDay(page.periods[0].quarter), StartOfDay(page.periods[len(page.periods)-1].quarter)
		if err := gatherNodeRows(ctx, tx, &row, first, last+QuartersInDay-1); err != nil {
			return err
		}
	}
	row.Clicks -= page.clicks
	row.BotClicks -= page.bots
	// The main row lacks a quarter hour of the link's if a damaged row has lost it.
	periods := slices.DeleteFunc(page.periods, func(p period) bool { return p.quarter > row.Quarter })
	return writeMainRow(ctx, tx, &row, (*counts).subtract, periods)
}
