package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"slices"
	"strings"

	"github.com/jmoiron/sqlx"
	"golang.org/x/sync/errgroup"
)

// unfinishedCopy is a table that exists in a copy's target until all has been verified. Half a copy lacks codes
// that were handed out, and would issue them again, so only another copy may open it.
const unfinishedCopy = "unfinished_copy"

// CopyProgress hears of a copy as it goes, on one goroutine at a time.
type CopyProgress struct {
	// Planned gets the number of rows to copy, and the source's tables that are not Linkfold's and stay behind.
	Planned func(rows int64, foreign []string)
	Copied  func(rows int)
}

// CopyTo copies every row into an empty database, which it creates if need be, then reads both again and compares
// them. It finds tables and columns by asking, so a new one cannot be forgotten. Nothing else may be writing.
func (s *Store) CopyTo(ctx context.Context, to Options, progress CopyProgress) (target string, err error) {
	to.Migrate, to.copying = true, true
	t, err := Open(ctx, to)
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, t.Close()) }()
	tables, err := s.planCopy(ctx, t, progress)
	if err != nil {
		return "", err
	}
	if err := s.markUnfinished(ctx, t); err != nil {
		return "", err
	}
	for _, table := range tables {
		if err := s.copyTable(ctx, t, table, progress.Copied); err != nil {
			return "", fmt.Errorf("copying the table %s: %w", table.name, err)
		}
	}
	for _, table := range tables {
		if err := s.verifyTable(ctx, t, table); err != nil {
			return "", err
		}
	}
	_, err = t.writer.exec(ctx, "DROP TABLE "+unfinishedCopy)
	return t.String(), err
}

// planCopy returns the tables to copy, once it is sure that the target holds nothing of value.
func (s *Store) planCopy(ctx context.Context, target *Store, progress CopyProgress) ([]copiedTable, error) {
	names, err := selectAll[string](ctx, s.reader, s.dialect.tablesQuery())
	if err != nil {
		return nil, err
	}
	theirs, err := selectAll[string](ctx, target.reader, target.dialect.tablesQuery())
	if err != nil {
		return nil, err
	}
	var (
		tables  []copiedTable
		foreign []string
		total   int64
	)
	for _, name := range names {
		switch {
		case name == stateTable || strings.HasPrefix(name, "goose_"): // each database keeps its own record of migrations
			continue
		case name == visitorKeysTable: // a key must not outlive its day in a copy
			continue
		case !slices.Contains(theirs, name):
			foreign = append(foreign, name)
			continue
		}
		if !slices.Contains(theirs, unfinishedCopy) {
			if err := target.checkEmpty(ctx, name); err != nil {
				return nil, err
			}
		}
		table, err := s.matchColumns(ctx, target, name)
		if err != nil {
			return nil, err
		}
		rows, err := selectOne[int64](ctx, s.reader, "SELECT COUNT(*) FROM "+quoteName(name))
		if err != nil {
			return nil, err
		}
		tables = append(tables, table)
		total += rows
	}
	progress.Planned(total, foreign)
	return tables, nil
}

// markUnfinished also shows whether the two are one database under two names, which passes for empty if it is unused.
func (s *Store) markUnfinished(ctx context.Context, target *Store) error {
	const create = "CREATE TABLE IF NOT EXISTS " + unfinishedCopy + " (id INT NOT NULL PRIMARY KEY)"
	if _, err := target.writer.exec(ctx, create); err != nil {
		return err
	}
	ours, err := selectAll[string](ctx, s.reader, s.dialect.tablesQuery())
	if slices.Contains(ours, unfinishedCopy) {
		_, err = target.writer.exec(ctx, "DROP TABLE "+unfinishedCopy)
		return errors.Join(errors.New("the source and the target are one database"), err)
	}
	return err
}

// checkEmpty allows the one row that a migration puts in some tables.
func (s *Store) checkEmpty(ctx context.Context, table string) error {
	seeded := 0
	if slices.Contains([]string{"settings", "domains", "change_log", "change_head"}, table) {
		seeded = 1
	}
	rows, err := selectAll[int](ctx, s.reader, "SELECT 1 FROM "+quoteName(table)+" LIMIT 2")
	if len(rows) > seeded {
		return fmt.Errorf("%s is not empty (its table %s has rows), and a copy never overwrites: "+
			"name a new database", s, table)
	}
	return err
}

// copyTable writes each batch while it reads the next.
func (s *Store) copyTable(ctx context.Context, target *Store, table copiedTable, copied func(int)) error {
	const batchRows, batchBytes = 5000, 4 << 20
	if _, err := target.writer.exec(ctx, "DELETE FROM "+quoteName(table.name)); err != nil {
		return err
	}
	writes, ctx := errgroup.WithContext(ctx)
	writes.SetLimit(1)
	write := func(values []any) {
		writes.Go(func() error {
			insert := func(tx *Tx) error { return tx.insert(ctx, quoteName(table.name), table.columns, values, "") }
			if err := target.transact(ctx, insert); err != nil {
				return err
			}
			copied(len(values) / len(table.columns))
			return nil
		})
	}
	var values []any
	size := 0
	err := s.scanTable(ctx, table, func(row []any) error {
		values = append(values, row...)
		size += sizeOf(row)
		if len(values) >= batchRows*len(row) || size >= batchBytes {
			write(values)
			values, size = make([]any, 0, len(values)), 0
		}
		return nil
	})
	if err == nil && len(values) > 0 {
		write(values)
	}
	// A write that fails also ends the scan, so its error comes first.
	return cmp.Or(writes.Wait(), err)
}

// fingerprint sums up a table's rows in whatever order they come.
type fingerprint struct {
	rows int64
	sum  uint64
}

// verifyTable reads the source again too, and so also notices what was written to it during the copy.
func (s *Store) verifyTable(ctx context.Context, target *Store, table copiedTable) error {
	var prints [2]fingerprint
	seed := maphash.MakeSeed()
	group, ctx := errgroup.WithContext(ctx)
	for i, side := range []*Store{s, target} {
		group.Go(func() error {
			var hash maphash.Hash
			hash.SetSeed(seed)
			return side.scanTable(ctx, table, func(row []any) error {
				hash.Reset()
				for _, value := range row {
					if binary, ok := value.([]byte); ok {
						value = string(binary)
					}
					maphash.WriteComparable(&hash, value)
				}
				prints[i] = fingerprint{prints[i].rows + 1, prints[i].sum + hash.Sum64()}
				return nil
			})
		})
	}
	if err := group.Wait(); err != nil {
		return fmt.Errorf("verifying the table %s: %w", table.name, err)
	}
	if prints[0] != prints[1] {
		return fmt.Errorf("the table %s differs between the source (%d rows) and the copy (%d rows): "+
			"stop every server that uses the source, and copy again", table.name, prints[0].rows, prints[1].rows)
	}
	return nil
}

// copiedTable is a table as both sides of a copy have it.
type copiedTable struct {
	name    string
	columns []string // quoted
	// binary marks the columns that the target holds as bytes. SQLite never finds bytes equal to text.
	binary []bool
}

// quoteName works in both dialects.
func quoteName(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

// matchColumns refuses a table whose two sides differ, as after a later release's migration.
func (s *Store) matchColumns(ctx context.Context, target *Store, name string) (copiedTable, error) {
	ours, err := s.describeTable(ctx, name)
	if err != nil {
		return copiedTable{}, err
	}
	theirs, err := target.describeTable(ctx, name)
	sorted := func(table copiedTable) []string { return slices.Sorted(slices.Values(table.columns)) }
	if err == nil && !slices.Equal(sorted(ours), sorted(theirs)) {
		err = fmt.Errorf("the table %s has other columns in %s than in %s: "+
			"copy with the release that last ran on the source", name, s, target)
	}
	return theirs, err
}

func (s *Store) describeTable(ctx context.Context, name string) (copiedTable, error) {
	rows, err := s.readPool.QueryContext(ctx, "SELECT * FROM "+quoteName(name)+" LIMIT 0")
	if err != nil {
		return copiedTable{}, s.explain(ctx, err)
	}
	defer rows.Close()
	types, err := rows.ColumnTypes()
	if err != nil {
		return copiedTable{}, err
	}
	table := copiedTable{name: name}
	for _, column := range types {
		kind := column.DatabaseTypeName()
		table.columns = append(table.columns, quoteName(column.Name()))
		table.binary = append(table.binary, strings.Contains(kind, "BLOB") || strings.Contains(kind, "BINARY"))
	}
	return table, rows.Err()
}

// scanTable streams a table's rows with the types that the target wants. visit may keep the values, but not the slice.
func (s *Store) scanTable(ctx context.Context, table copiedTable, visit func(row []any) error) error {
	row, cells := make([]any, len(table.columns)), make([]any, len(table.columns))
	for i := range row {
		cells[i] = &row[i]
	}
	return s.query(ctx, func(rows *sqlx.Rows) error {
		if err := rows.Scan(cells...); err != nil {
			return err
		}
		for i, value := range row {
			switch v := value.(type) {
			case string:
				if table.binary[i] {
					row[i] = []byte(v)
				}
			case []byte:
				if !table.binary[i] {
					row[i] = string(v)
				} else if v == nil { // how SQLite's driver gives an empty value, which would be written as NULL
					row[i] = []byte{}
				}
			}
		}
		return visit(row)
	}, "SELECT "+strings.Join(table.columns, ", ")+" FROM "+quoteName(table.name))
}
