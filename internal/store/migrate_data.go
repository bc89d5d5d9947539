package store

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync/atomic"

	"linkfold/internal/link"
	schema "linkfold/sql"
)

// dataMigrations lists the migrations that are written in Go.
func dataMigrations() []migration {
	return []migration{
		dataMigration(9, "search_words", inLinkBatches(rewriteSearchWords)),
		dataMigration(16, "nest_imported_codes", nestImportedCodes),
	}
}

// dataMigration makes a migration that is written in Go. It takes its place among the scripts by its version.
func dataMigration(version int, name string, batch batchFunc) migration {
	return migration{Script: schema.Script{Version: version, Name: fmt.Sprintf("%03d_%s", version, name)}, batch: batch}
}

// batchFunc does the work that starts at position, which is empty at first. It returns the next position, or ""
// when all is done. After a crash the latest batch runs again, so that must do no harm.
type batchFunc func(ctx context.Context, tx *Tx, position string) (next string, err error)

// runBatches saves each position after its batch and not with it, because shards do not commit together with the head.
func (s *Store) runBatches(ctx context.Context, m migration, lease *migrationLease) error {
	var batches atomic.Int64
	what := func() string {
		return fmt.Sprintf("the migration %s, which has done %d batches", m.Name, batches.Load())
	}
	defer s.logWait(ctx, what)()
	position, _ := lease.resume(m.Version)
	for {
		if err := lease.save(ctx, m.Version, position, true); err != nil {
			return err
		}
		var next string
		err := s.transact(ctx, func(tx *Tx) (err error) {
			next, err = m.batch(ctx, tx, position)
			return err
		})
		if err != nil {
			return err
		}
		batches.Add(1)
		s.log.DebugContext(ctx, "migration batch done", "migration", m.Name, "next", next)
		if next == "" {
			return s.transact(ctx, func(tx *Tx) error { return lease.finish(ctx, tx, m.Version) })
		}
		position = next
	}
}

// linksPerBatch keeps a batch's locks short for the nodes that are serving meanwhile.
const linksPerBatch = 500

// rewriteLinksFunc changes the rows of one table that have these keys. Nodes may be serving, so it reads the rows
// with the dialect's forUpdate, and expects some to be gone.
type rewriteLinksFunc func(ctx context.Context, tx *Tx, table string, keys []link.Key) error

// inLinkBatches makes the batches of a migration that goes over every link, live or archived. It goes through both
// tables together, so that a link that moves from one to the other meanwhile is not missed.
func inLinkBatches(rewrite rewriteLinksFunc) batchFunc {
	return func(ctx context.Context, tx *Tx, position string) (string, error) {
		after, err := keyAt(position)
		if err != nil {
			return "", err
		}
		keys, err := tx.linkKeysAfter(ctx, after)
		if err != nil || len(keys) == 0 {
			return "", err
		}
		for _, table := range []string{liveTable, archiveTable} {
			if err := rewrite(ctx, tx, table, keys); err != nil {
				return "", err
			}
		}
		next, err := json.Marshal(keys[len(keys)-1])
		return string(next), err
	}
}

// keyAt reads a position that is a key in JSON. The empty one lies before every key.
func keyAt(position string) (key link.Key, err error) {
	if position == "" {
		return key, nil
	}
	if err := json.Unmarshal([]byte(position), &key); err != nil {
		return key, fmt.Errorf("reading %s: %w", stateTable, err)
	}
	return key, nil
}

// linkKeysAfter returns the next keys of both tables, in order.
func (tx *Tx) linkKeysAfter(ctx context.Context, after link.Key) ([]link.Key, error) {
	condition, args := keysAfter(after)
	order := fmt.Sprint(" ORDER BY code, domain_id LIMIT ", linksPerBatch)
	page := func(table string) string {
		return "SELECT code, domain_id FROM (SELECT code, domain_id FROM " + table + " WHERE " + condition + order +
			") AS " + table + "_page"
	}
	query := page(liveTable) + " UNION " + page(archiveTable) + order
	return selectAll[link.Key](ctx, tx.conn, query, append(args, args...)...)
}

// rewriteSearchWords brings the column words in line with link.Link.SearchWords. It writes only the rows whose words
// differ, which those of most plain links do not.
func rewriteSearchWords(ctx context.Context, tx *Tx, table string, keys []link.Key) error {
	// The columns are named here, because those that later migrations add to linkRow do not exist yet.
	type wordsRow struct {
		link.Key
		URL   string `db:"url"`
		Title string `db:"title"`
		Tags  string `db:"tags"`
		Words string `db:"words"`
	}
	var stale []*link.Link
	err := eachRowByKeys(ctx, tx.conn, table, keys, tx.store.dialect.forUpdate(), func(row *wordsRow) error {
		l := &link.Link{Key: row.Key}
		l.URL, l.Title, l.Tags = row.URL, row.Title, splitTags(row.Tags)
		if l.SearchWords() != row.Words {
			stale = append(stale, l)
		}
		return nil
	})
	if err != nil {
		return err
	}
	update := "UPDATE " + table + " SET words = ? WHERE code = ? AND domain_id = ?"
	for _, l := range stale {
		if _, err := tx.exec(ctx, update, l.SearchWords(), l.Code, l.DomainID); err != nil {
			return err
		}
	}
	return nil
}

// codesPerBatch can be large, since its batch locks nothing and writes for few of the codes.
const codesPerBatch = 5000

// nestImportedCodes lists in their Nests the codes with a slash that imports have made. It goes over the claims, which
// include deleted links and old addresses.
func nestImportedCodes(ctx context.Context, tx *Tx, position string) (string, error) {
	after, err := keyAt(position)
	if err != nil {
		return "", err
	}
	condition, args := keysAfter(after)
	page := fmt.Sprint("codes WHERE ", condition, " ORDER BY code, domain_id LIMIT ", codesPerBatch)
	keys, err := selectRows[link.Key](ctx, tx.conn, page, args...)
	if err != nil || len(keys) == 0 {
		return "", err
	}
	if err := tx.addNestEntries(ctx, slices.Concat(convert(keys, link.Key.NestedEntries)...)); err != nil {
		return "", err
	}
	next, err := json.Marshal(keys[len(keys)-1])
	return string(next), err
}
