package store

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	"linkfold/internal/link"
)

// Ended implements link.Store.
func (s *Store) Ended(ctx context.Context, now time.Time, limit int) ([]link.Key, error) {
	return s.reader.linkKeys(ctx, "SELECT code, domain_id FROM links"+s.dialect.useIndex("links_ends")+
		" WHERE ends_at > 0 AND ends_at <= ? ORDER BY ends_at LIMIT ?", micros(now), limit)
}

// Sweep implements link.Tx.
func (tx *Tx) Sweep(ctx context.Context, keys []link.Key, now time.Time) ([]link.Key, error) {
	var ended, tagged []link.Key
	for condition, args := range keyConditions(keys) {
		err := tx.each(ctx, func(rows *sql.Rows) error {
			var (
				key     link.Key
				endsAt  int64
				hasTags bool
			)
			err := rows.Scan(&key.Code, &key.DomainID, &endsAt, &hasTags)
			if endsAt > 0 && endsAt <= micros(now) {
				if ended = append(ended, key); hasTags {
					tagged = append(tagged, key)
				}
			}
			return err
		}, "SELECT code, domain_id, ends_at, tags <> '' FROM links WHERE "+condition+tx.store.dialect.forUpdate(), args...)
		if err != nil {
			return nil, err
		}
	}
	const same = "words, " + plainColumns + ", " + optionColumns
	move := tx.store.dialect.insertVerb() + fmt.Sprintf(" INTO links_archive (%[1]s, %[2]s) SELECT %[1]s, version + 1, %[3]d, TRUE FROM links WHERE",
		same, archiveColumns, micros(now))
	if err := tx.execByKeys(ctx, move, ended); err != nil {
		return nil, err
	}
	if err := tx.execByKeys(ctx, "DELETE FROM links WHERE", ended); err != nil {
		return nil, err
	}
	return ended, tx.execByKeys(ctx, "UPDATE link_tags SET archived = TRUE WHERE", tagged)
}

// linkKeys reads a query's code and domain_id.
func (c conn) linkKeys(ctx context.Context, query string, args ...any) (keys []link.Key, err error) {
	err = c.each(ctx, func(rows *sql.Rows) error {
		var key link.Key
		err := rows.Scan(&key.Code, &key.DomainID)
		keys = append(keys, key)
		return err
	}, query, args...)
	return keys, err
}
