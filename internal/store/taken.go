package store

import (
	"context"
	"database/sql"
	"maps"
	"slices"
	"strings"

	"linkfold/internal/click"
	"linkfold/internal/link"
)

// Outlines implements link.TakenStore.
func (s *Store) Outlines(ctx context.Context, keys []link.Key) (map[link.Key]*link.Link, error) {
	found := make(map[link.Key]*link.Link, len(keys))
	missing := slices.Clone(keys)
	for _, table := range searchOrder() {
		err := eachRowByKeys(ctx, s.reader, table, missing, "", func(row *linkRow) error {
			row.Title, row.Tags, row.Rules = "", "", sql.NullString{}
			if len(row.URL) > link.MaxOutlineURLBytes {
				row.URL = strings.ToValidUTF8(row.URL[:link.MaxOutlineURLBytes], "") + "…"
			}
			found[row.Key] = new(link.Link)
			return row.toLink(found[row.Key])
		})
		if err != nil {
			return nil, err
		}
		missing = slices.DeleteFunc(missing, func(key link.Key) bool { return found[key] != nil })
	}
	links := slices.Collect(maps.Values(found))
	owners, err := s.UsersByID(ctx, convert(links, func(l *link.Link) int64 { return l.Owner.ID }))
	for _, l := range links {
		l.Owner = owners[l.Owner.ID]
	}
	return found, err
}

// CodePasts implements link.TakenStore.
func (s *Store) CodePasts(ctx context.Context, keys []link.Key) (map[link.Key]link.CodePast, error) {
	pasts := make(map[link.Key]link.CodePast, len(keys))
	return pasts, eachRowByKeys(ctx, s.reader, "codes", keys, "", func(past *link.CodePast) error {
		pasts[past.Key] = *past
		return nil
	})
}

// PutCodePast implements link.ReclaimTx.
func (tx *Tx) PutCodePast(ctx context.Context, past link.CodePast) error {
	_, err := tx.updateCodePast(ctx, past, "")
	return err
}

// Reclaim implements link.ReclaimTx.
func (tx *Tx) Reclaim(ctx context.Context, past link.CodePast) error {
	matched, err := tx.updateCodePast(ctx, past, " AND last_version = ?", past.LastVersion-1)
	if err != nil {
		return err
	}
	if matched == 0 {
		return link.ErrConflict
	}
	return click.CountAgain(ctx, clickTx{tx}, past.Key, int32(past.LastVersion))
}

func (tx *Tx) updateCodePast(ctx context.Context, past link.CodePast, condition string, args ...any) (int64, error) {
	const update = "UPDATE codes SET was_chosen = ?, last_owner_id = ?, last_version = ?, reclaim_digest = ?" +
		" WHERE code = ? AND domain_id = ?"
	digest := append([]byte{}, past.ReclaimDigest...) // A driver writes nil as NULL.
	values := []any{past.WasChosen, past.LastOwnerID, past.LastVersion, digest, past.Code, past.DomainID}
	return tx.exec(ctx, update+condition, append(values, args...)...)
}
