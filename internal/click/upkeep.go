package click

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/robfig/cron/v3"

	"linkfold/internal/job"
	"linkfold/internal/link"
	"linkfold/internal/wait"
)

// RowHead is the numbers of a Row.
type RowHead struct {
	link.Key
	Clicks, BotClicks, Quarter, Earlier int64
}

// UpkeepStore is the storage that an Upkeep works on.
type UpkeepStore interface {
	Settings
	// UpdateClicks runs update in a transaction, and may run it again after a conflict.
	UpdateClicks(ctx context.Context, update func(Tx) error) error
	// RowHeads returns the first limit rows after a key, in key order.
	RowHeads(ctx context.Context, after link.Key, limit int) ([]RowHead, error)
	// SumsBefore finds up to limit of the links' sums that start before a quarter hour.
	SumsBefore(ctx context.Context, keys []link.Key, before int64, limit int) ([]SumKey, error)
	// DropLatestBefore empties the latest quarter hour of those rows in which it is before a quarter hour.
	DropLatestBefore(ctx context.Context, keys []link.Key, before int64) error
}

const (
	rowsPerUpkeep = 500
	sumsPerDrop   = 200
	// A link with fewer visits than this has too few rows to be worth packing.
	minPackedVisits = 1000
	// packer is the writer of the checkpoint that packing leaves. It lies between the numbers of nodes and of erasers.
	packer = 1 << 60
)

// beforeAllRows is lower than the key of any Row.
func beforeAllRows() link.Key { return link.Key{DomainID: math.MinInt32} }

// Upkeep keeps the statistics small. It packs the quarter hours of past days, and drops what is past the Retention.
type Upkeep struct {
	Store     UpkeepStore
	Retention Retention
	Now       func() time.Time
}

// Job looks now and then whether a pass is due. With a Retention it looks often, since an operator who has just set one
// is waiting to see it work.
func (u Upkeep) Job() job.Job {
	interval := 5 * time.Second
	if u.Retention.isForever() {
		interval = 5 * time.Minute
	}
	return job.Job{Name: "statistics", Schedule: cron.Every(interval), Run: u.Run, HasWork: u.isDue}
}

func (u Upkeep) isDue(ctx context.Context) (bool, error) {
	now := u.Now()
	packed, err := quarterSetting(ctx, u.Store, packedBeforeSetting)
	if err != nil || packed != packBefore(now) {
		return err == nil, err
	}
	dropped, err := quarterSetting(ctx, u.Store, droppedBeforeSetting)
	return err == nil && dropped < u.Retention.keptFrom(now), err
}

// packBefore leaves yesterday as it is, since late clicks and the ends of most ranges fall there.
func packBefore(now time.Time) int64 { return StartOfDay(QuarterOf(now)) - QuartersInDay }

// Run makes one pass over all rows for each UTC day, in short transactions, and does nothing if that pass is done. It
// is harmless when it is cut short, or when two nodes run it at once.
func (u Upkeep) Run(ctx context.Context) error {
	now := u.Now()
	if err := u.drop(ctx, u.Retention.keptFrom(now)); err != nil {
		return err
	}
	return u.pack(ctx, packBefore(now))
}

// drop tells readers first what is about to go. It also finishes a pass that began under another Retention.
func (u Upkeep) drop(ctx context.Context, wanted int64) error {
	keptFrom, err := quarterSetting(ctx, u.Store, keptFromSetting)
	if err != nil {
		return err
	}
	if wanted > keptFrom {
		keptFrom = wanted
		if err := setQuarterSetting(ctx, u.Store, keptFromSetting, keptFrom); err != nil {
			return err
		}
	}
	dropped, err := quarterSetting(ctx, u.Store, droppedBeforeSetting)
	if err != nil || dropped >= keptFrom {
		return err
	}
	err = u.eachPage(ctx, func(rows []RowHead) error { return u.dropFrom(ctx, rows, keptFrom) })
	if err != nil {
		return err
	}
	return setQuarterSetting(ctx, u.Store, droppedBeforeSetting, keptFrom)
}

// dropFrom needs no locks: a sum that a writer puts back meanwhile is ignored by readers, and goes in the next pass.
func (u Upkeep) dropFrom(ctx context.Context, rows []RowHead, before int64) error {
	var withSums, withOldLatest []link.Key
	for _, row := range rows {
		if row.Earlier > 0 {
			withSums = append(withSums, row.Key)
		}
		if row.Quarter > 0 && row.Quarter < before {
			withOldLatest = append(withOldLatest, row.Key)
		}
	}
	if err := u.Store.DropLatestBefore(ctx, withOldLatest, before); err != nil {
		return err
	}
	for {
		keys, err := u.Store.SumsBefore(ctx, withSums, before, sumsPerDrop)
		if err != nil || len(keys) == 0 {
			return err
		}
		emptied := make([]Sum, len(keys))
		for i, key := range keys {
			emptied[i].SumKey = key
		}
		if err := u.update(ctx, func(tx Tx) error { return tx.PutSums(ctx, emptied) }); err != nil {
			return err
		}
	}
}

// pack looks only at the links that have had a visit since the days that the last pass packed.
func (u Upkeep) pack(ctx context.Context, before int64) error {
	packed, err := quarterSetting(ctx, u.Store, packedBeforeSetting)
	if err != nil || packed == before {
		return err
	}
	err = u.eachPage(ctx, func(rows []RowHead) error {
		for _, row := range rows {
			isBusy := row.Code != "" && row.Clicks+row.BotClicks >= minPackedVisits
			if row.Key == (link.Key{}) || isBusy && row.Quarter >= min(packed, before) {
				if err := u.packLink(ctx, row.Key, before); err != nil {
					return err
				}
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return setQuarterSetting(ctx, u.Store, packedBeforeSetting, before)
}

func (u Upkeep) packLink(ctx context.Context, key link.Key, before int64) (err error) {
	for done := false; !done && err == nil; {
		err = u.update(ctx, func(tx Tx) (err error) {
			done, err = packMore(ctx, tx, key, before)
			return err
		})
	}
	return err
}

// packMore moves a day's worth of a link's oldest quarter hours into packs, and reports whether none are left.
func packMore(ctx context.Context, tx Tx, key link.Key, before int64) (done bool, err error) {
	row, err := lockRow(ctx, tx, key)
	if err != nil || row.Erased {
		return true, err
	}
	last := min(before, StartOfDay(row.Quarter)) - 1
	quarters, err := tx.SumsBetween(ctx, SumKey{key, QuarterSpan, -1}, last, QuartersInDay)
	if err != nil || len(quarters) == 0 {
		return true, err
	}
	done = len(quarters) < QuartersInDay
	if !done {
		// A writer looks for a quarter hour in its pack if there is one, so a pack must not be filled by halves.
		last = packOf(quarters[len(quarters)-1].SumKey).Quarter - 1
	}
	packs, err := fillPacks(ctx, tx, quarters, last)
	if err != nil {
		return false, err
	}
	// The row is changed, so that on Galera this conflicts with whoever else writes the link's sums.
	stored, err := decodeCheckpoints(row.Checkpoints)
	if err != nil {
		return false, err
	}
	mark := checkpoint{writer: packer, batch: rand.Int64N(1 << 28)} //nolint:gosec // distinct, not secret
	row.Checkpoints = stored.with(mark).encode()
	if err := tx.PutRows(ctx, []Row{row}); err != nil {
		return false, err
	}
	if err := tx.DeleteQuarters(ctx, key, last); err != nil {
		return false, err
	}
	return done, putSums(ctx, tx, nil, packs)
}

// fillPacks adds the quarter hours up to last to their packs, which it returns.
func fillPacks(ctx context.Context, tx Tx, quarters []Sum, last int64) (map[SumKey]*pack, error) {
	quarters = slices.DeleteFunc(quarters, func(sum Sum) bool { return sum.Quarter > last })
	keys := make([]SumKey, len(quarters))
	for i, sum := range quarters {
		keys[i] = packOf(sum.SumKey)
	}
	stored, err := tx.Sums(ctx, slices.Compact(keys))
	if err != nil {
		return nil, err
	}
	packs, err := decodePacks(stored)
	if err != nil {
		return nil, err
	}
	for _, sum := range quarters {
		key, place := packOf(sum.SumKey), sum.Quarter%PackedSpan
		if packs[key] == nil {
			packs[key] = new(pack)
		}
		var amount counts
		if err := amount.addEncoded(sum.Counts); err != nil {
			return nil, err
		}
		packs[key][place], err = combineEncoded(packs[key][place], (*counts).add, amount)
		if err != nil {
			return nil, err
		}
	}
	return packs, nil
}

func (u Upkeep) eachPage(ctx context.Context, visit func([]RowHead) error) error {
	for after := beforeAllRows(); ; {
		rows, err := u.Store.RowHeads(ctx, after, rowsPerUpkeep)
		if err != nil || len(rows) == 0 {
			return err
		}
		if err := visit(rows); err != nil {
			return err
		}
		after = rows[len(rows)-1].Key
	}
}

// update runs a transaction, and then leaves the database to other writers for as long as that took.
func (u Upkeep) update(ctx context.Context, update func(Tx) error) error {
	started := time.Now()
	step, cancel := context.WithTimeout(ctx, transactionTimeout)
	defer cancel()
	err := u.Store.UpdateClicks(step, update)
	wait.Sleep(ctx, time.Since(started))
	return err
}
