package store

import (
	"context"
	"time"

	"linkfold/internal/account"
)

type sessionRow struct {
	Hash []byte `db:"hash"`
	account.Session
}

// AddSession implements account.Store. It returns account.ErrDisabled unless the user is enabled. It takes the lock
// of administrative changes, so that one which disables the user misses no session.
func (s *Store) AddSession(ctx context.Context, hash account.Hash, session account.Session) error {
	return s.transact(ctx, func(tx *Tx) error {
		if err := tx.LockAdministration(ctx); err != nil {
			return err
		}
		user, err := tx.UserByID(ctx, session.UserID)
		if err != nil {
			return err
		}
		if user == nil || user.Disabled {
			return account.ErrDisabled
		}
		return insertRow(ctx, tx.conn, "sessions", sessionRow{Hash: hash[:], Session: session}, "")
	})
}

// SessionByHash implements account.Store.
func (s *Store) SessionByHash(ctx context.Context, hash account.Hash) (*account.Session, error) {
	return first(selectRows[account.Session](ctx, s.reader, "sessions WHERE hash = ?", hash[:]))
}

// RemoveSession implements account.Store.
func (s *Store) RemoveSession(ctx context.Context, hash account.Hash) (bool, error) {
	removed, err := s.writer.exec(ctx, "DELETE FROM sessions WHERE hash = ?", hash[:])
	return removed > 0, err
}

// RemoveExpiredSessions implements account.Store.
func (s *Store) RemoveExpiredSessions(ctx context.Context, now time.Time) error {
	_, err := s.writer.exec(ctx, "DELETE FROM sessions WHERE expires_at <= ?", micros(now))
	return err
}

// RemoveSessionsOf implements account.Tx.
func (tx *Tx) RemoveSessionsOf(ctx context.Context, userID int64) error {
	_, err := tx.exec(ctx, "DELETE FROM sessions WHERE user_id = ?", userID)
	return err
}
