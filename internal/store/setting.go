package store

import "context"

// Setting returns a named value, or "" when it was never set.
func (s *Store) Setting(ctx context.Context, name string) (string, error) {
	value, err := selectOne[string](ctx, s.reader, "SELECT value FROM settings WHERE name = ?", name)
	if value == nil {
		return "", err
	}
	return *value, nil
}

// SetSetting stores a named value of up to 255 bytes.
func (s *Store) SetSetting(ctx context.Context, name, value string) error {
	_, err := s.write(ctx, "INSERT INTO settings (name, value) VALUES (?, ?)"+s.dialect.upsert([]string{"name"}, "value"), name, value)
	return err
}

// InitSetting stores value unless the name has one, and returns the one that stands.
func (s *Store) InitSetting(ctx context.Context, name, value string) (string, error) {
	if standing, err := s.Setting(ctx, name); err != nil || standing != "" {
		return standing, err
	}
	if _, err := s.write(ctx, "INSERT INTO settings (name, value) VALUES (?, ?)"+s.dialect.upsert([]string{"name"}), name, value); err != nil {
		return "", err
	}
	return s.Setting(ctx, name)
}
