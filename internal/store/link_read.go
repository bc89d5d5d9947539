package store

import (
	"context"
	"database/sql"
	"maps"
	"slices"

	"linkfold/internal/link"
)

// Links implements link.Store.
func (s *Store) Links(ctx context.Context, keys []link.Key) (map[link.Key]*link.Link, error) {
	return s.reader.links(ctx, keys, "")
}

// Lock implements link.Tx.
func (tx *Tx) Lock(ctx context.Context, keys []link.Key) ([]*link.Link, error) {
	links, err := tx.links(ctx, keys, tx.store.dialect.forUpdate())
	return slices.Collect(maps.Values(links)), err
}

func (c conn) links(ctx context.Context, keys []link.Key, lock string) (map[link.Key]*link.Link, error) {
	found := make(map[link.Key]*link.Link, len(keys))
	missing := slices.Clone(keys)
	// The live table is read again, for a link that was restored between the first two reads.
	for _, table := range [...]string{liveTable, archiveTable, liveTable} {
		for condition, args := range keyConditions(missing) {
			links, err := c.scanLinks(ctx, "SELECT "+linkColumns+" FROM "+table+" WHERE "+condition+lock, args...)
			if err != nil {
				return nil, err
			}
			for _, l := range links {
				found[l.Key] = l
			}
		}
		missing = slices.DeleteFunc(missing, func(key link.Key) bool { return found[key] != nil })
	}
	return found, c.complete(ctx, found)
}

func (c conn) scanLinks(ctx context.Context, query string, args ...any) (links []*link.Link, err error) {
	err = c.each(ctx, func(rows *sql.Rows) error {
		l, err := scanLink(rows)
		links = append(links, l)
		return err
	}, query, args...)
	return links, err
}

// complete adds owners and counted clicks, in one statement for each.
func (c conn) complete(ctx context.Context, links map[link.Key]*link.Link) error {
	ownerIDs := make([]int64, 0, len(links))
	for _, l := range links {
		ownerIDs = append(ownerIDs, l.Owner.ID)
	}
	owners, err := c.usersByID(ctx, ownerIDs)
	if err != nil {
		return err
	}
	for _, l := range links {
		l.Owner = owners[l.Owner.ID]
	}
	return c.eachByKeys(ctx, "SELECT code, domain_id, clicks, bot_clicks FROM click_totals WHERE", slices.Collect(maps.Keys(links)),
		func(rows *sql.Rows) error {
			var (
				key          link.Key
				people, bots int64
			)
			if err := rows.Scan(&key.Code, &key.DomainID, &people, &bots); err != nil {
				return err
			}
			links[key].Clicks += people
			links[key].BotClicks += bots
			return nil
		})
}
