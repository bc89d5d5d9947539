package store

import (
	"context"
	"maps"
	"slices"

	"linkfold/internal/budget"
	"linkfold/internal/link"
)

// searchOrder lists the tables in which to look for a link. The live one comes again, for a link that was restored
// between the first two reads.
func searchOrder() []string { return []string{liveTable, archiveTable, liveTable} }

// Links implements link.Store.
func (s *Store) Links(ctx context.Context, keys []link.Key) (map[link.Key]*link.Link, error) {
	return s.links(ctx, keys, "")
}

// Lock implements link.Tx.
func (tx *Tx) Lock(ctx context.Context, keys []link.Key) ([]*link.Link, error) {
	// A transaction must not wait for memory while it holds locks. The pool of connections bounds how many run.
	links, err := tx.links(budget.Prepaid(ctx), keys, tx.store.dialect.forUpdate())
	return slices.Collect(maps.Values(links)), err
}

func (c conn) links(ctx context.Context, keys []link.Key, lock string) (map[link.Key]*link.Link, error) {
	found := make(map[link.Key]*link.Link, len(keys))
	missing := slices.Clone(keys)
	for _, table := range searchOrder() {
		for condition, args := range keyConditions(missing) {
			query := "SELECT " + columnsOf[linkRow]() + " FROM " + table + " WHERE " + condition + lock
			links, err := c.scanLinks(ctx, query, args...)
			if err != nil {
				return nil, err
			}
			for _, l := range links {
				found[l.Key] = l
			}
		}
		missing = slices.DeleteFunc(missing, func(key link.Key) bool { return found[key] != nil })
	}
	return found, c.addOwnersAndClicks(ctx, found)
}

// scanLinks charges the links that it reads to the work in ctx.
func (c conn) scanLinks(ctx context.Context, query string, args ...any) (links []*link.Link, err error) {
	err = budget.Gather(ctx, func(charge func(int) error) error {
		links = nil
		return eachRow(ctx, c, func(row *linkRow) error {
			l := new(link.Link)
			if err := row.toLink(l); err != nil {
				return err
			}
			links = append(links, l)
			return charge(l.Size())
		}, query, args...)
	})
	return links, err
}

// addOwnersAndClicks completes links that were just scanned, in one statement for each of the two.
func (c conn) addOwnersAndClicks(ctx context.Context, links map[link.Key]*link.Link) error {
	ownerIDs := make([]int64, 0, len(links))
	for _, l := range links {
		ownerIDs = append(ownerIDs, l.Owner.ID)
	}
	owners, err := c.UsersByID(ctx, ownerIDs)
	if err != nil {
		return err
	}
	for _, l := range links {
		l.Owner = owners[l.Owner.ID]
	}
	type totalsRow struct {
		link.Key
		Clicks    int64 `db:"clicks"`
		BotClicks int64 `db:"bot_clicks"`
	}
	return eachRowByKeys(ctx, c, "click_totals", slices.Collect(maps.Keys(links)), "", func(row *totalsRow) error {
		links[row.Key].Clicks += row.Clicks
		links[row.Key].BotClicks += row.BotClicks
		return nil
	})
}

// OwnerIDs implements link.Store.
func (s *Store) OwnerIDs(ctx context.Context, keys []link.Key) (map[link.Key]int64, error) {
	type ownerRow struct {
		link.Key
		OwnerID int64 `db:"owner_id"`
	}
	owners := make(map[link.Key]int64, len(keys))
	missing := slices.Clone(keys)
	for _, table := range searchOrder() {
		err := eachRowByKeys(ctx, s.reader, table, missing, "", func(row *ownerRow) error {
			owners[row.Key] = row.OwnerID
			return nil
		})
		if err != nil {
			return nil, err
		}
		missing = slices.DeleteFunc(missing, func(key link.Key) bool {
			_, found := owners[key]
			return found
		})
	}
	return owners, nil
}

// OwnedBy implements link.Tx.
func (tx *Tx) OwnedBy(ctx context.Context, userID int64, limit int) ([]link.Key, error) {
	var owned []link.Key
	for _, table := range searchOrder() {
		keys, err := selectRows[link.Key](ctx, tx.conn, table+" WHERE owner_id = ? LIMIT ?", userID, limit)
		if err != nil {
			return nil, err
		}
		keys = slices.DeleteFunc(keys, func(key link.Key) bool { return slices.Contains(owned, key) })
		owned = append(owned, keys...)
		if len(owned) >= limit {
			return owned[:limit], nil
		}
	}
	return owned, nil
}

// CountOwned implements link.Store.
func (s *Store) CountOwned(ctx context.Context, userID int64) (int, error) {
	total := 0
	for _, table := range [...]string{liveTable, archiveTable} {
		count, err := selectOne[int](ctx, s.reader, "SELECT COUNT(*) FROM "+table+" WHERE owner_id = ?", userID)
		if err != nil {
			return 0, err
		}
		total += count
	}
	return total, nil
}
