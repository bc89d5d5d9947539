package store

import (
	"bytes"
	"context"
	"database/sql"
	"slices"

	"linkfold/internal/link"
)

// Digests implements link.Store.
func (s *Store) Digests(ctx context.Context, digests []link.Digest) (map[link.Digest]link.Key, error) {
	hits := map[link.Digest]link.Key{}
	for list, args := range inLists(digests, func(digest link.Digest) any { return digest[:] }) {
		err := s.reader.each(ctx, func(rows *sql.Rows) error {
			var (
				digest []byte
				key    link.Key
			)
			if err := rows.Scan(&digest, &key.Code, &key.DomainID); err != nil {
				return err
			}
			hits[link.Digest(digest)] = key
			return nil
		}, "SELECT digest, code, domain_id FROM digests WHERE digest IN "+list, args...)
		if err != nil {
			return nil, err
		}
	}
	return hits, nil
}

// AddDigests implements link.Tx.
func (tx *Tx) AddDigests(ctx context.Context, entries []link.DigestEntry) error {
	entries = slices.SortedFunc(slices.Values(entries), func(a, b link.DigestEntry) int { return bytes.Compare(a.Digest[:], b.Digest[:]) })
	values := make([]any, 0, 3*len(entries))
	for i := range entries {
		values = append(values, entries[i].Digest[:], entries[i].Code, int64(entries[i].DomainID))
	}
	return tx.insert(ctx, "digests", []string{"digest", "code", "domain_id"}, values, "")
}

// RemoveDigests implements link.Tx.
func (tx *Tx) RemoveDigests(ctx context.Context, entries []link.DigestEntry) error {
	for _, entry := range entries {
		_, err := tx.exec(ctx, "DELETE FROM digests WHERE digest = ? AND code = ? AND domain_id = ?", entry.Digest[:], entry.Code, entry.DomainID)
		if err != nil {
			return err
		}
	}
	return nil
}
