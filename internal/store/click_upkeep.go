package store

import (
	"context"

	"linkfold/internal/click"
	"linkfold/internal/link"
)

// Coverage says how far back the dated statistics can be believed.
func (s *Store) Coverage(ctx context.Context) (click.Coverage, error) {
	return click.ReadCoverage(ctx, s)
}

// RowHeads implements click.UpkeepStore and click.CounterStore.
func (s *Store) RowHeads(ctx context.Context, after link.Key, limit int) ([]click.RowHead, error) {
	condition, args := keysAfter(after)
	from := "click_totals WHERE " + condition + " ORDER BY code, domain_id LIMIT ?"
	return selectRows[click.RowHead](ctx, s.reader, from, append(args, limit)...)
}

// SumsBefore implements click.UpkeepStore.
func (s *Store) SumsBefore(ctx context.Context, keys []link.Key, before int64, limit int) ([]click.SumKey, error) {
	for condition, args := range keyConditions(keys) {
		from := "click_sums WHERE " + condition + " AND " + everySpan + " AND quarter < ? LIMIT ?"
		found, err := selectRows[click.SumKey](ctx, s.reader, from, append(args, before, limit)...)
		if err != nil || len(found) > 0 {
			return found, err
		}
	}
	return nil, nil
}

// DropLatestBefore implements click.UpkeepStore.
func (s *Store) DropLatestBefore(ctx context.Context, keys []link.Key, before int64) error {
	for condition, args := range keyConditions(keys) {
		update := "UPDATE click_totals SET tally = X'' WHERE " + condition + " AND quarter < ? AND LENGTH(tally) > 0"
		if _, err := s.writer.exec(ctx, update, append(args, before)...); err != nil {
			return err
		}
	}
	return nil
}
