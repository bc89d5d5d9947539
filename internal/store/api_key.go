package store

import (
	"context"
	"strings"
	"time"

	"linkfold/internal/account"
)

type keyRow struct {
	ID          string    `db:"id"`
	Hash        []byte    `db:"hash"`
	UserID      int64     `db:"user_id"`
	Name        string    `db:"name"`
	ReadOnly    bool      `db:"read_only"`
	Publishable bool      `db:"publishable"`
	Origins     string    `db:"origins"`
	Hosts       string    `db:"hosts"`
	CreatedAt   time.Time `db:"created_at"`
	ExpiresAt   time.Time `db:"expires_at"`
	RevokedAt   time.Time `db:"revoked_at"`
}

func (c conn) keys(ctx context.Context, condition string, args ...any) ([]account.Key, error) {
	rows, err := selectRows[keyRow](ctx, c, "api_keys WHERE "+condition, args...)
	if err != nil {
		return nil, err
	}
	users, err := c.UsersByID(ctx, convert(rows, func(r keyRow) int64 { return r.UserID }))
	if err != nil {
		return nil, err
	}
	return convert(rows, func(r keyRow) account.Key {
		return account.Key{
			ID: r.ID, User: users[r.UserID], Name: r.Name, ReadOnly: r.ReadOnly, Publishable: r.Publishable,
			Origins: strings.Fields(r.Origins), Hosts: strings.Fields(r.Hosts),
			CreatedAt: r.CreatedAt, ExpiresAt: r.ExpiresAt, RevokedAt: r.RevokedAt,
		}
	}), nil
}

// Keys implements account.Reader.
func (c conn) Keys(ctx context.Context, userID int64) ([]account.Key, error) {
	return c.keys(ctx, "user_id = ? OR 0 = ? ORDER BY created_at DESC, id", userID, userID)
}

// KeyByHash implements account.Store.
func (s *Store) KeyByHash(ctx context.Context, hash account.Hash) (*account.Key, error) {
	return first(s.keys(ctx, "hash = ?", hash[:]))
}

// KeyByID implements account.Reader.
func (c conn) KeyByID(ctx context.Context, id string) (*account.Key, error) {
	return first(c.keys(ctx, "id = ?", id))
}

// AddKey implements account.Tx.
func (tx *Tx) AddKey(ctx context.Context, key account.Key, hash account.Hash) error {
	return insertRow(ctx, tx.conn, "api_keys", keyRow{
		ID: key.ID, Hash: hash[:], UserID: key.User.ID, Name: key.Name,
		ReadOnly: key.ReadOnly, Publishable: key.Publishable,
		Origins: strings.Join(key.Origins, " "), Hosts: strings.Join(key.Hosts, " "),
		CreatedAt: key.CreatedAt, ExpiresAt: key.ExpiresAt, RevokedAt: key.RevokedAt,
	}, "")
}

// RevokeKey implements account.Tx.
func (tx *Tx) RevokeKey(ctx context.Context, key account.Key) error {
	_, err := tx.exec(ctx, "UPDATE api_keys SET revoked_at = ? WHERE id = ?", micros(key.RevokedAt), key.ID)
	return err
}
