package store

import (
	"context"

	"linkfold/internal/link"
)

// noticeRow is a row of notices.
type noticeRow struct {
	link.Key
	Version int   `db:"version"`
	OwnerID int64 `db:"owner_id"`
	MadeAt  int64 `db:"made_at"`
}

// addNotices replaces any notice that a deleted link with the same code has left.
func (tx *Tx) addNotices(ctx context.Context, notices []link.Notice) error {
	rows := convert(notices, func(n link.Notice) noticeRow {
		return noticeRow{Key: n.Key, Version: n.Version, OwnerID: n.OwnerID, MadeAt: micros(n.At)}
	})
	if len(rows) == 0 {
		return nil
	}
	replace := tx.store.dialect.upsert([]string{"code", "domain_id", "version"}, "owner_id", "made_at")
	return insertRows(ctx, tx.conn, "notices", rows, replace)
}
