package store

import (
	"context"
	"errors"
	"slices"

	"linkfold/internal/account"
	"linkfold/internal/link"
	"linkfold/internal/text"
)

type userRow struct {
	account.User
	FoldedName string `db:"folded_name"`
}

func (c conn) users(ctx context.Context, condition string, args ...any) ([]account.User, error) {
	return selectRows[account.User](ctx, c, "users "+condition, args...)
}

// UsersByID implements link.Store.
func (c conn) UsersByID(ctx context.Context, ids []int64) (map[int64]account.User, error) {
	users, err := selectIn[account.User](ctx, c, "users WHERE id IN (?)",
		slices.Compact(slices.Sorted(slices.Values(ids))))
	byID := make(map[int64]account.User, len(users))
	for _, user := range users {
		byID[user.ID] = user
	}
	return byID, err
}

// Users implements account.Store.
func (s *Store) Users(ctx context.Context) ([]account.User, error) {
	return s.users(ctx, "ORDER BY folded_name")
}

// EnabledUsers implements account.Store.
func (s *Store) EnabledUsers(ctx context.Context, part string, limit int) ([]account.User, error) {
	return s.users(ctx, "WHERE disabled = FALSE AND INSTR(folded_name, ?) > 0 "+
		"ORDER BY folded_name <> ?, folded_name LIMIT ?", part, part, limit)
}

// Admins implements account.Tx.
func (tx *Tx) Admins(ctx context.Context) ([]account.User, error) {
	return tx.users(ctx, "WHERE role = ? AND disabled = FALSE", account.Admin)
}

// UserByID implements account.Reader.
func (c conn) UserByID(ctx context.Context, id int64) (*account.User, error) {
	return first(c.users(ctx, "WHERE id = ?", id))
}

// UserByName implements account.Reader.
func (c conn) UserByName(ctx context.Context, name string) (*account.User, error) {
	return first(c.users(ctx, "WHERE folded_name = ?", text.Fold(name)))
}

// UserByIdentity implements account.Reader.
func (c conn) UserByIdentity(ctx context.Context, identity account.Identity) (*account.User, error) {
	return first(c.users(ctx, "WHERE id = (SELECT user_id FROM identities WHERE provider = ? AND subject = ?)",
		identity.Provider, identity.Subject))
}

// AddUser implements account.Tx.
func (tx *Tx) AddUser(ctx context.Context, user account.User) error {
	return explainTakenName(insertRow(ctx, tx.conn, "users", userRow{User: user, FoldedName: text.Fold(user.Name)}, ""))
}

// SaveUser implements account.Tx.
func (tx *Tx) SaveUser(ctx context.Context, user account.User) error {
	_, err := tx.exec(ctx, "UPDATE users SET name = ?, folded_name = ?, role = ?, disabled = ? WHERE id = ?",
		user.Name, text.Fold(user.Name), user.Role, user.Disabled, user.ID)
	return explainTakenName(err)
}

func explainTakenName(err error) error {
	if errors.Is(err, link.ErrConflict) {
		return account.ErrExists
	}
	return err
}

type identityRow struct {
	account.Identity
	UserID int64 `db:"user_id"`
}

// RenameIdentity gives an identity a new subject, and reports whether there was one to rename.
func (s *Store) RenameIdentity(ctx context.Context, identity account.Identity, subject string) (bool, error) {
	matched, err := s.writer.exec(ctx, "UPDATE identities SET subject = ? WHERE provider = ? AND subject = ?",
		subject, identity.Provider, identity.Subject)
	return matched > 0, err
}

// SetIdentity implements account.Tx.
func (tx *Tx) SetIdentity(ctx context.Context, identity account.Identity, userID int64) error {
	upsert := tx.store.dialect.upsert([]string{"provider", "subject"}, "user_id")
	return insertRow(ctx, tx.conn, "identities", identityRow{Identity: identity, UserID: userID}, upsert)
}

// IdentitiesOf implements account.Reader.
func (c conn) IdentitiesOf(ctx context.Context, userID int64) ([]account.Identity, error) {
	return selectRows[account.Identity](ctx, c, "identities WHERE user_id = ?", userID)
}

// Identities implements account.Store.
func (s *Store) Identities(ctx context.Context) (map[int64][]account.Identity, error) {
	rows, err := selectRows[identityRow](ctx, s.reader, "identities ORDER BY provider, subject")
	byUser := map[int64][]account.Identity{}
	for _, r := range rows {
		byUser[r.UserID] = append(byUser[r.UserID], r.Identity)
	}
	return byUser, err
}
