package store

import (
	"context"
	"fmt"
	"io/fs"
	"slices"

	"github.com/pressly/goose/v3"
	"golang.org/x/mod/semver"

	schema "linkfold/sql"
)

// prepareSchema makes sure that this release and the database fit each other, migrating if it may.
func (s *Store) prepareSchema(ctx context.Context, migrate, copying bool) error {
	var options []goose.ProviderOption
	if migrate {
		lockOptions, unlock, err := s.dialect.lockMigrations(ctx)
		if err != nil {
			return fmt.Errorf("opening %s: %w", s, err)
		}
		defer unlock()
		options = lockOptions
	}
	tables, err := selectAll[string](ctx, s.reader, s.dialect.tablesQuery())
	switch {
	case err != nil:
		return fmt.Errorf("opening %s: %w", s, err)
	case slices.Contains(tables, unfinishedCopy) && !copying:
		return fmt.Errorf("%s holds a copy that did not finish: run linkfold copy again", s)
	case slices.Contains(tables, "settings"):
		if err := s.checkRelease(ctx); err != nil {
			return err
		}
	case !migrate:
		return fmt.Errorf("%w at %s", ErrNoDatabase, s)
	}

	provider, err := s.migrations(options)
	if err != nil {
		return err
	}
	if !migrate {
		pending, err := provider.HasPending(ctx)
		if err == nil && pending {
			err = fmt.Errorf("%s is from an earlier release: run linkfold migrate first", s)
		}
		return err
	}
	applied, err := provider.Up(ctx)
	if err != nil && s.startVersionTable(ctx) == nil {
		applied, err = provider.Up(ctx)
	}
	if err != nil {
		return fmt.Errorf("migrating %s: %w", s, err)
	}
	if len(applied) > 0 {
		s.log.InfoContext(ctx, "database migrated", "migrations", len(applied))
	}
	return s.checkRelease(ctx)
}

// startVersionTable gives goose's table its first row if it has none. goose writes the two outside its lock, and on
// MySQL not in one transaction, so a node that starts just then, or after a kill just then, finds the table empty.
func (s *Store) startVersionTable(ctx context.Context) error {
	rows, err := selectAll[int64](ctx, s.reader, "SELECT version_id FROM "+goose.DefaultTablename+" LIMIT 1")
	if err == nil && len(rows) == 0 {
		_, err = s.write(ctx, "INSERT INTO "+goose.DefaultTablename+" (version_id, is_applied) VALUES (0, TRUE)")
	}
	return err
}

func (s *Store) migrations(options []goose.ProviderOption) (*goose.Provider, error) {
	files, err := fs.Sub(schema.Migrations, s.dialect.name())
	if err != nil {
		return nil, err
	}
	gooseDialect := map[string]goose.Dialect{"mysql": goose.DialectMySQL, "sqlite": goose.DialectSQLite3}[s.dialect.name()]
	return goose.NewProvider(gooseDialect, s.writePool.DB, files, append(options, goose.WithDisableGlobalRegistry(true))...)
}

func (s *Store) checkRelease(ctx context.Context) error {
	oldest, err := s.Setting(ctx, "oldest_release")
	if err == nil && semver.Compare("v"+schema.Release, "v"+oldest) < 0 {
		err = fmt.Errorf("%s needs Linkfold %s or later, and this is %s: upgrade, or restore a backup from before the upgrade",
			s, oldest, schema.Release)
	}
	return err
}
