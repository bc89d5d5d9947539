package store

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"linkfold/internal/link"
)

const nestTable = "nest_entries"

// ForwarderEntries implements link.Store.
func (c conn) ForwarderEntries(ctx context.Context, nestKeys []link.Key) ([]link.NestEntry, error) {
	return c.nestEntries(ctx, nestKeys, " AND nested = FALSE")
}

// nestEntries reads the entries of these Nests. rest ends the query.
func (c conn) nestEntries(ctx context.Context, nestKeys []link.Key, rest string) ([]link.NestEntry, error) {
	var entries []link.NestEntry
	err := eachRowByKeys(ctx, c, nestTable, nestKeys, rest, func(entry *link.NestEntry) error {
		entries = append(entries, *entry)
		return nil
	})
	return entries, err
}

// readNests adds the Nests with these keys to targets. Most are all but empty, so it reads them together, and halves
// a group only if it has more entries than one Nest may.
func (c conn) readNests(ctx context.Context, nestKeys []link.Key, targets map[link.Key]*link.Target) error {
	entries, err := c.nestEntries(ctx, nestKeys, fmt.Sprint(" LIMIT ", link.MaxNestSize+1))
	if err != nil {
		return err
	}
	if half := len(nestKeys) / 2; len(entries) > link.MaxNestSize && half > 0 {
		if err := c.readNests(ctx, nestKeys[:half], targets); err != nil {
			return err
		}
		return c.readNests(ctx, nestKeys[half:], targets)
	}
	codes := map[link.Key][]string{}
	for _, entry := range entries {
		codes[entry.Key] = append(codes[entry.Key], entry.LinkCode)
	}
	for _, key := range nestKeys {
		targets[key] = &link.Target{Key: key, Nest: link.NewNest(codes[key])}
	}
	return nil
}

// changeNests stores what a Write changes in Nests, and returns the keys of those that have grown.
func (tx *Tx) changeNests(ctx context.Context, w *link.Write) (grown []link.Key, err error) {
	added, removed := w.NestChanges()
	for _, entry := range removed {
		const remove = "DELETE FROM " + nestTable + " WHERE code = ? AND domain_id = ? AND nested = ? AND link_code = ?"
		if _, err := tx.exec(ctx, remove, entry.Code, entry.DomainID, entry.Nested, entry.LinkCode); err != nil {
			return nil, err
		}
	}
	if err := tx.addNestEntries(ctx, added); err != nil {
		return nil, err
	}
	return link.NestKeysOf(added), nil
}

// addNestEntries sorts entries, to write them in key order as addClaims does. One that is stored already is no error.
func (tx *Tx) addNestEntries(ctx context.Context, entries []link.NestEntry) error {
	if len(entries) == 0 {
		return nil
	}
	slices.SortFunc(entries, func(a, b link.NestEntry) int {
		return cmp.Or(strings.Compare(a.Code, b.Code), cmp.Compare(a.DomainID, b.DomainID),
			strings.Compare(a.LinkCode, b.LinkCode))
	})
	return insertRows(ctx, tx.conn, nestTable, entries, tx.store.dialect.upsert([]string{"link_code"}))
}
