package store

import (
	"context"
	"time"

	"linkfold/internal/once"
)

// AddOnce implements once.Store.
func (s *Store) AddOnce(ctx context.Context, entry once.Entry) (bool, error) {
	return wasFirst(insertRow(ctx, s.writer, "once_results", entry, ""))
}

// PutOnce implements once.Store.
func (s *Store) PutOnce(ctx context.Context, entry once.Entry) error {
	return insertRow(ctx, s.writer, "once_results", entry, s.dialect.upsert([]string{"hash"}, "sealed", "expires_at"))
}

// OnceByHash implements once.Store.
func (s *Store) OnceByHash(ctx context.Context, hash []byte) (*once.Entry, error) {
	return first(selectRows[once.Entry](ctx, s.reader, "once_results WHERE hash = ?", hash))
}

// RemoveOnce implements once.Store.
func (s *Store) RemoveOnce(ctx context.Context, entry once.Entry) error {
	_, err := s.writer.exec(ctx, "DELETE FROM once_results WHERE hash = ? AND expires_at = ?",
		entry.Hash, micros(entry.ExpiresAt))
	return err
}

// RemoveExpiredOnce implements once.Store.
func (s *Store) RemoveExpiredOnce(ctx context.Context, now time.Time) error {
	_, err := s.writer.exec(ctx, "DELETE FROM once_results WHERE expires_at <= ?", micros(now))
	return err
}
