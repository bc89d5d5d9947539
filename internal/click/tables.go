package click

import (
	"context"

	"linkfold/internal/link"
)

// Row is a link's totals and its latest quarter hour. Earlier quarter hours are in its Sums, and none is in both.
// The rows with an empty code stand for all links together, as all_links.go describes.
type Row struct {
	link.Key
	Clicks, BotClicks, Quarter int64
	Earlier                    int64  // no Sum starts after this quarter hour
	Counts                     []byte `db:"tally"`
	Checkpoints                []byte `db:"marks"`
	Erased                     bool
	// FirstVersion is that of the link whose visits the row takes.
	FirstVersion int32 `db:"first_version"`
	// Stored is set on a row that was read from the table.
	Stored bool `db:"-"`
}

// Latest returns the row's own quarter hour.
func (r Row) Latest() Sum { return Sum{SumKey{r.Key, QuarterSpan, r.Quarter}, r.Counts} }

// HasDamagedCheckpoints reports whether the row's checkpoints cannot be decoded.
func (r Row) HasDamagedCheckpoints() bool {
	_, err := decodeCheckpoints(r.Checkpoints)
	return err != nil
}

// The spans of a Sum, in quarter hours.
const (
	QuarterSpan = 1
	PackedSpan  = 24 // see pack.go
	DaySpan     = QuartersInDay
)

// SumKey names Span quarter hours of a link, the first of which is Quarter.
type SumKey struct {
	link.Key
	Span, Quarter int64
}

// Sum is the encoded counts of a link over a span.
type Sum struct {
	SumKey
	Counts []byte `db:"tally"`
}

// Total is a number of visits to a link.
type Total struct {
	Link              link.Key
	Clicks, BotClicks int64
}

// Tx is the click tables within one transaction. Reads leave out what does not exist. Locking a Row locks its Sums.
type Tx interface {
	// Sharded reports whether the commit can hold for some codes and fail for others.
	Sharded() bool
	// Rows locks the rows that it finds.
	Rows(ctx context.Context, keys []link.Key) (map[link.Key]Row, error)
	// PeekMainRow reads the row with the zero Key without locking it.
	PeekMainRow(ctx context.Context) (Row, error)
	// NodeRows finds the node rows that hold a quarter hour from first to last, without locking them.
	NodeRows(ctx context.Context, first, last int64) ([]link.Key, error)
	// PutRows adds the rows that are not Stored, and replaces the others. A row that does not exist cannot be locked,
	// so if another transaction has added one of them meanwhile, this one loses the race and runs again.
	PutRows(ctx context.Context, rows []Row) error
	Sums(ctx context.Context, keys []SumKey) (map[SumKey][]byte, error)
	// PutSums deletes the sums that have no Counts.
	PutSums(ctx context.Context, sums []Sum) error
	// SumsBetween returns the first limit sums of a link and span that start after a key, and no later than last.
	SumsBetween(ctx context.Context, after SumKey, last int64, limit int) ([]Sum, error)
	// DeleteQuarters drops a link's sums of QuarterSpan up to and including a quarter hour.
	DeleteQuarters(ctx context.Context, key link.Key, last int64) error
	// DeleteSums drops a link's sums that start no later than a quarter hour.
	DeleteSums(ctx context.Context, key link.Key, last int64) error
	// Announce is told of each click once, for webhooks.
	Announce(ctx context.Context, added []Total) error
}

// addDeltas adds part of a batch to the tables. Rows that have it already are left alone.
func addDeltas(ctx context.Context, tx Tx, id checkpoint, deltas []linkDelta) error {
	keys := make([]link.Key, len(deltas))
	for i, delta := range deltas {
		keys[i] = delta.key
	}
	rows, err := tx.Rows(ctx, keys)
	if err != nil {
		return err
	}
	u := update{combine: (*counts).add, rows: make([]Row, 0, len(deltas))}
	counted := make([]linkDelta, 0, len(deltas))
	for _, delta := range deltas {
		row := rows[delta.key]
		if row.Erased || row.FirstVersion != delta.firstVersion {
			continue
		}
		counted = append(counted, delta)
		if err := u.addOnce(row, id, delta); err != nil {
			return err
		}
	}
	if err := u.write(ctx, tx); err != nil {
		return err
	}
	added, err := addToAllLinks(ctx, tx, id, counted)
	if err != nil {
		return err
	}
	return tx.Announce(ctx, added)
}
