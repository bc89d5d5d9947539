package click

import (
	"context"

	"linkfold/internal/link"
)

// Row is a link's totals and its latest quarter hour. Earlier quarter hours are in its Sums, and none is in both.
// The row whose key is the zero Key stands for all links together.
type Row struct {
	Link              link.Key
	Clicks, BotClicks int64
	Quarter           int64
	Earlier           int64 // no Sum starts after this quarter hour
	Tally, Marks      []byte
	Erased            bool
}

// The spans of a Sum, in quarter hours.
const (
	QuarterSpan = 1
	DaySpan     = quartersInDay
)

// SumKey names Span quarter hours of a link, the first of which is Quarter.
type SumKey struct {
	Link          link.Key
	Span, Quarter int64
}

// Sum is the encoded tally of a link over a span.
type Sum struct {
	SumKey
	Tally []byte
}

// Total is a number of visits to a link.
type Total struct {
	Link              link.Key
	Clicks, BotClicks int64
}

// Tx is the click tables within one transaction. Reads leave out what does not exist. Locking a Row locks its Sums too.
type Tx interface {
	// LockAll returns the row of all links, which it creates if need be. Every change starts here,
	// so that changes take turns and none needs a lock on a row that does not exist yet.
	LockAll(ctx context.Context) (Row, error)
	Rows(ctx context.Context, keys []link.Key) (map[link.Key]Row, error)
	PutRows(ctx context.Context, rows []Row) error
	Sums(ctx context.Context, keys []SumKey) (map[SumKey][]byte, error)
	// PutSums deletes the sums that have no Tally.
	PutSums(ctx context.Context, sums []Sum) error
	// Quarters returns a link's first limit sums of QuarterSpan after a quarter hour.
	Quarters(ctx context.Context, key link.Key, after int64, limit int) ([]Sum, error)
	DeleteSums(ctx context.Context, key link.Key) error
	// Announce is told of each click once, for webhooks.
	Announce(ctx context.Context, added []Total) error
}

// addEntries adds part of a batch to the tables. Rows that have it already are left alone.
func addEntries(ctx context.Context, tx Tx, id mark, entries []entry) error {
	allRow, err := tx.LockAll(ctx)
	if err != nil {
		return err
	}
	allMarks, err := decodeMarks(allRow.Marks)
	if err != nil {
		return err
	}
	keys := make([]link.Key, len(entries))
	for i, e := range entries {
		keys[i] = e.key
	}
	rows, err := tx.Rows(ctx, keys)
	if err != nil {
		return err
	}

	var all entry
	c := change{combine: (*tally).add, rows: make([]Row, 0, len(entries)+1)}
	added := make([]Total, 0, len(entries))
	for _, e := range entries {
		row := rows[e.key]
		if row.Erased {
			continue
		}
		if !allMarks.cover(id, e.position) {
			all.include(e)
			all.position = e.position
			added = append(added, Total{e.key, e.clicks(), e.bots})
		}
		e.position = 0 // a link takes a batch in one piece
		if err := c.addOnce(row, id, e); err != nil {
			return err
		}
	}
	if len(added) > 0 {
		if err := c.addOnce(allRow, id, all); err != nil {
			return err
		}
	}
	if err := c.write(ctx, tx); err != nil {
		return err
	}
	return tx.Announce(ctx, added)
}

// Erase removes a link's statistics, takes them out of those of all links, and leaves a tombstone that discards
// the clicks still in a spool. It belongs in the transaction that deletes the link.
func Erase(ctx context.Context, tx Tx, key link.Key) error {
	allRow, err := tx.LockAll(ctx)
	if err != nil {
		return err
	}
	rows, err := tx.Rows(ctx, []link.Key{key})
	if err != nil {
		return err
	}
	row := rows[key]
	allRow.Clicks = max(allRow.Clicks-row.Clicks, 0)
	allRow.BotClicks = max(allRow.BotClicks-row.BotClicks, 0)

	const page = 500
	sums := []Sum{{SumKey{key, QuarterSpan, row.Quarter}, row.Tally}}
	for after := int64(-1); row.Clicks > 0 && len(sums) > 0; {
		if err := subtractSums(ctx, tx, &allRow, sums); err != nil {
			return err
		}
		if sums, err = tx.Quarters(ctx, key, after, page); err != nil {
			return err
		} else if len(sums) > 0 {
			after = sums[len(sums)-1].Quarter
		}
	}
	if err := tx.DeleteSums(ctx, key); err != nil {
		return err
	}
	return tx.PutRows(ctx, []Row{allRow, {Link: key, Erased: true}})
}

func subtractSums(ctx context.Context, tx Tx, allRow *Row, sums []Sum) error {
	var one, all entry
	for _, sum := range sums {
		if err := one.at(sum.Quarter).addEncoded(sum.Tally); err != nil {
			return err
		}
	}
	all.include(one)
	c := change{combine: (*tally).subtract}
	if err := c.apply(allRow, all.periods); err != nil {
		return err
	}
	return c.write(ctx, tx)
}
