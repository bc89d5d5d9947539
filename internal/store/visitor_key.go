package store

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"linkfold/internal/click"
)

// visitorKeysTable holds the keys on MySQL. On SQLite each is a file in a folder beside the database, so that no free
// page, log or backup of the database ever has one.
const visitorKeysTable = "visitor_keys"

// ShareVisitorKey implements click.KeyStore.
func (s *Store) ShareVisitorKey(ctx context.Context, day int64, proposed click.VisitorKey) (click.VisitorKey, error) {
	stored, err := s.readVisitorKey(ctx, day)
	if err == nil && len(stored) != len(proposed) {
		// On SQLite the transaction is what makes two processes take turns.
		err = s.transact(ctx, func(tx *Tx) error { return tx.addVisitorKey(ctx, day, proposed) })
		if err == nil {
			stored, err = s.readVisitorKey(ctx, day)
		}
	}
	copy(proposed[:], stored)
	return proposed, err
}

func (s *Store) readVisitorKey(ctx context.Context, day int64) ([]byte, error) {
	dir := s.dialect.visitorKeysDir()
	if dir == "" {
		key, err := selectOne[string](ctx, s.reader, "SELECT secret FROM "+visitorKeysTable+" WHERE day = ?", day)
		return []byte(key), err
	}
	key, err := os.ReadFile(visitorKeyFile(dir, day))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return key, err
}

// addVisitorKey leaves alone a key that is there.
func (tx *Tx) addVisitorKey(ctx context.Context, day int64, key click.VisitorKey) error {
	dir := tx.store.dialect.visitorKeysDir()
	if dir == "" {
		const insert = "INSERT INTO " + visitorKeysTable + " (day, secret) VALUES (?, ?)"
		_, err := tx.exec(ctx, insert+tx.store.dialect.upsert([]string{"day"}), day, key[:])
		return err
	}
	if stored, err := tx.store.readVisitorKey(ctx, day); err != nil || len(stored) == len(key) {
		return err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return os.WriteFile(visitorKeyFile(dir, day), key[:], 0o600)
}

// ForgetVisitorKeys implements click.KeyStore.
func (s *Store) ForgetVisitorKeys(ctx context.Context, before int64) error {
	dir := s.dialect.visitorKeysDir()
	if dir == "" {
		_, err := s.writer.exec(ctx, "DELETE FROM "+visitorKeysTable+" WHERE day < ?", before)
		return err
	}
	files, err := os.ReadDir(dir)
	for _, file := range files {
		if day, notADay := strconv.ParseInt(file.Name(), 10, 64); notADay == nil && day < before {
			err = errors.Join(err, shred(visitorKeyFile(dir, day)))
		}
	}
	if errors.Is(err, fs.ErrNotExist) { // there has been no key yet, or another process was quicker
		return nil
	}
	return err
}

func visitorKeyFile(dir string, day int64) string {
	return filepath.Join(dir, strconv.FormatInt(day, 10))
}

// shred overwrites a key's file before it removes it, since a file system keeps the bytes of a removed file.
func shred(path string) error {
	file, err := os.OpenFile(filepath.Clean(path), os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	_, err = file.Write(make([]byte, len(click.VisitorKey{})))
	return errors.Join(err, file.Sync(), file.Close(), os.Remove(path))
}
