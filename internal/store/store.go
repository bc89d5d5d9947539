// Package store holds all of Linkfold's SQL. Each query is written once for MySQL and SQLite; a dialect holds the
// few differences. It implements the storage interfaces that the other packages declare, and applies no rules.
//
// A table's row struct and queries are in the file named after its subject, such as user.go or link_row.go. They are
// built on select.go and insert.go, which derive the columns from the struct.
package store

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/jmoiron/sqlx"
	"golang.org/x/time/rate"

	"linkfold/internal/budget"
)

// ErrNoDatabase means that there is no installation where Open looked, and that it was not asked to make one.
var ErrNoDatabase = errors.New("there is no Linkfold database")

// Options says which database to open.
type Options struct {
	// URL is a mysql:// URL, sqlite:PATH, or empty for SQLite in DataDir.
	URL     string
	DataDir string
	// Migrate allows creating the database and changing its schema.
	Migrate bool
	Log     *slog.Logger
	// Now stamps webhook messages. It is time.Now when nil.
	Now func() time.Time

	// copying allows a database that holds an unfinished copy.
	copying bool
}

type reader = conn

// Store is an open database. It is safe for concurrent use.
type Store struct {
	// reader runs queries. It is embedded, so a query that is a method of conn serves both a Store and a Tx.
	reader
	// writer runs a statement that commits by itself: use transact for several.
	writer conn
	// scanner is the reader for queries whose time grows with the tables.
	scanner conn
	// visitReader is the reader for visits, which wait in no user's line. logReader follows the change log, one query
	// at a time, and waits in no line at all.
	visitReader, logReader conn
	pools
	dialect dialect
	sharded bool
	// digestPool is nil unless the database is sharded. See commitDigests.
	digestPool *sqlx.DB
	log        *slog.Logger
	now        func() time.Time
	statements atomic.Int64
	// damageLog keeps a damaged row that is read again and again from filling the log.
	damageLog rate.Sometimes
}

// Open connects, and checks that this release can use what it finds.
func Open(ctx context.Context, options Options) (*Store, error) {
	d, err := dialectOf(options)
	if err != nil {
		return nil, err
	}
	s, err := connect(ctx, d, options)
	if err != nil {
		return nil, err
	}
	if err := s.prepareSchema(ctx, options); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// connect makes a Store without looking at its schema.
//
// It divides the connections between slow reads, quick reads and writes, and callers share each part by permits. What
// the parts leave over is kept for visits, creates and the node's own work. A budget.Pool never gives out its last
// unit, nor more than half to one caller. Of 16 connections, slow reads thus hold at most 2, quick reads 5 and
// writes 3, and one caller holds 1, 3 and 2 of those.
func connect(ctx context.Context, d dialect, options Options) (*Store, error) {
	opened, err := d.open(ctx, options)
	if err != nil {
		return nil, err
	}
	s := &Store{
		pools: opened, dialect: d, log: options.Log, now: options.Now,
		damageLog: rate.Sometimes{First: 20, Interval: time.Minute},
	}
	if s.now == nil {
		s.now = time.Now
	}
	size := int64(d.poolSize())
	slowReads := budget.NewPool(max(2, min(3, size*3/8), size/5))
	quickReads := budget.NewPool(max(2, size*3/8))
	writes := budget.NewPool(max(2, size/4))
	s.scanner = conn{db: s.readPool, store: s, permits: slowReads, timeout: scanTimeout}
	s.reader = conn{db: s.readPool, store: s, permits: quickReads}
	s.visitReader = conn{db: s.readPool, store: s, permits: quickReads, caller: budget.Caller{Name: "visits"}}
	s.logReader = conn{db: s.readPool, store: s}
	s.writer = conn{db: s.writePool, store: s, permits: writes, autocommit: true}
	return s, nil
}

// Close releases the connections.
func (s *Store) Close() error {
	var err error
	if s.digestPool != nil {
		err = s.digestPool.Close()
	}
	err = errors.Join(err, s.readPool.Close(), s.writePool.Close())
	if err != nil {
		return fmt.Errorf("closing the database: %w", err)
	}
	return nil
}

// String names the database, without its password.
func (s *Store) String() string { return s.dialect.String() }

// Statements counts the statements sent so far.
func (s *Store) Statements() int64 { return s.statements.Load() }
