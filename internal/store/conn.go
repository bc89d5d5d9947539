package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/jmoiron/sqlx"
	"golang.org/x/sync/semaphore"

	"linkfold/internal/fault"
	"linkfold/internal/link"
)

// errLostRace marks an error after which the whole transaction can run again.
var errLostRace = errors.New("lost a race with another transaction")

// conn runs statements on a pool or in a transaction, and gives their errors a meaning: link.ErrConflict for a
// unique key that is taken, and fault.Unavailable for an outage.
type conn struct {
	db interface {
		sqlx.ExtContext
		sqlx.PreparerContext
	}
	store *Store
	// turns, if set, limits how many queries run at once.
	turns *semaphore.Weighted
}

// scanTimeout bounds a query that takes turns, its wait included.
const scanTimeout = 45 * time.Second

// query runs read when it has its turn.
func (c conn) query(ctx context.Context, read func(context.Context) error) error {
	c.store.statements.Add(1)
	if c.turns != nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, scanTimeout)
		defer cancel()
		if err := c.turns.Acquire(ctx, 1); err != nil {
			return c.store.explain(ctx, err)
		}
		defer c.turns.Release(1)
	}
	return c.store.explain(ctx, read(ctx))
}

// exec returns how many rows the statement matched.
func (c conn) exec(ctx context.Context, query string, args ...any) (int64, error) {
	c.store.statements.Add(1)
	result, err := c.db.ExecContext(ctx, query, args...)
	if err != nil {
		return 0, c.store.explain(ctx, err)
	}
	return result.RowsAffected()
}

// each calls scan for every row of a query. scan must not use the database.
func (c conn) each(ctx context.Context, scan func(*sql.Rows) error, query string, args ...any) error {
	return c.query(ctx, func(ctx context.Context) error {
		rows, err := c.db.QueryContext(ctx, query, args...)
		if err != nil {
			return err
		}
		defer rows.Close()
		for rows.Next() {
			if err := scan(rows); err != nil {
				return err
			}
		}
		return rows.Err()
	})
}

// selectAll scans rows into structs by their db tags, or single columns into plain values.
func selectAll[T any](ctx context.Context, c conn, query string, args ...any) ([]T, error) {
	var rows []T
	if err := c.query(ctx, func(ctx context.Context) error { return sqlx.SelectContext(ctx, c.db, &rows, query, args...) }); err != nil {
		return nil, err
	}
	return rows, nil
}

// selectOne is selectAll for a query with at most one row. It returns nil when there is none.
func selectOne[T any](ctx context.Context, c conn, query string, args ...any) (*T, error) {
	return first(selectAll[T](ctx, c, query, args...))
}

// first adapts a lookup that finds at most one row.
func first[T any](rows []T, err error) (*T, error) {
	if len(rows) == 0 {
		return nil, err
	}
	return &rows[0], err
}

func (s *Store) explain(ctx context.Context, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(ctx.Err(), context.Canceled):
		return ctx.Err()
	case ctx.Err() != nil:
		return fault.Outage(ctx.Err())
	}
	switch s.dialect.classify(err) {
	case failureDuplicate:
		// The driver's text quotes the key, which is no business of the log.
		return link.ErrConflict
	case failureConflict:
		return fault.Outage(fmt.Errorf("%w: %w", errLostRace, err))
	case failureOutage:
		return fault.Outage(err)
	default:
		return err
	}
}
