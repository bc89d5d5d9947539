package store

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"linkfold/internal/code"
	"linkfold/internal/link"
)

// ReserveIDs implements code.Counter. It reads the tickets back, since a cluster's counter steps by more than one.
func (s *Store) ReserveIDs(ctx context.Context, n int) (ids []uint64, err error) {
	err = s.transact(ctx, func(tx *Tx) error {
		batch := rand.Int64() //nolint:gosec // It only tells reservations apart.
		if err := tx.insert(ctx, "id_tickets", []string{"batch"}, slices.Repeat([]any{batch}, code.Tickets(n)), ""); errors.Is(err, link.ErrConflict) {
			return fmt.Errorf("SkipIDs took a ticket first: %w", errLostRace)
		} else if err != nil {
			return err
		}
		// From the top, where they are, so that the read needs no index and no scan of the table.
		tickets, err := selectAll[uint64](ctx, tx.conn, "SELECT id FROM id_tickets WHERE batch = ? ORDER BY id DESC LIMIT ?", batch, code.Tickets(n))
		ids = make([]uint64, 0, len(tickets)*code.TicketIDs)
		for _, ticket := range slices.Backward(tickets) {
			for i := range uint64(code.TicketIDs) {
				ids = append(ids, (ticket-1)*code.TicketIDs+1+i)
			}
		}
		return err
	})
	return ids, err
}

// HighestID implements code.Counter.
func (s *Store) HighestID(ctx context.Context) (uint64, error) {
	ticket, err := selectOne[uint64](ctx, s.reader, "SELECT id FROM id_tickets ORDER BY id DESC LIMIT 1")
	if ticket == nil {
		return 0, err
	}
	return *ticket * code.TicketIDs, nil
}

// SkipIDs implements code.Counter.
func (s *Store) SkipIDs(ctx context.Context, id uint64) error {
	_, err := s.write(ctx, "INSERT INTO id_tickets (id, batch) VALUES (?, 0)"+s.dialect.upsert([]string{"id"}), code.Tickets(id))
	return err
}

// PruneIDs drops all tickets but the newest, which shows where the counter stands, also to a dump or a copy.
func (s *Store) PruneIDs(ctx context.Context) error {
	newest, err := selectAll[int64](ctx, s.reader, "SELECT id FROM id_tickets ORDER BY id DESC LIMIT 2")
	if len(newest) < 2 {
		return err
	}
	_, err = s.write(ctx, "DELETE FROM id_tickets WHERE id < ?", newest[0])
	return err
}

// LeaseNode implements code.Lessor.
func (s *Store) LeaseNode(ctx context.Context, from time.Time, term time.Duration) (lease code.Lease, err error) {
	err = retry(ctx, func() (err error) {
		var won bool
		if lease, won, err = s.tryLease(ctx, from, term); errors.Is(err, link.ErrConflict) || err == nil && !won {
			return fmt.Errorf("leasing node %d: %w", lease.Node, errLostRace)
		}
		return err
	})
	return lease, err
}

// tryLease takes the number that has been free longest, or else a new one. When all are in use it takes the times
// that follow the lease that ends first: IDs then run ahead of the clock, and nobody waits.
func (s *Store) tryLease(ctx context.Context, from time.Time, term time.Duration) (lease code.Lease, won bool, err error) {
	type row struct {
		Node      int   `db:"node"`
		ExpiresAt int64 `db:"expires_at"`
	}
	rows, err := selectAll[row](ctx, s.reader, "SELECT node, expires_at FROM id_nodes ORDER BY expires_at")
	if err != nil {
		return lease, false, err
	}
	if len(rows) == 0 || len(rows) < code.SnowflakeNodes && rows[0].ExpiresAt > micros(from) {
		lease = code.Lease{Node: len(rows), From: from, Until: from.Add(term)}
		_, err = s.write(ctx, "INSERT INTO id_nodes (node, expires_at) VALUES (?, ?)", lease.Node, micros(lease.Until))
		return lease, true, err
	}
	from = fromMicros(max(micros(from), rows[0].ExpiresAt))
	lease = code.Lease{Node: rows[0].Node, From: from, Until: from.Add(term)}
	matched, err := s.write(ctx, "UPDATE id_nodes SET expires_at = ? WHERE node = ? AND expires_at = ?",
		micros(lease.Until), lease.Node, rows[0].ExpiresAt)
	return lease, matched == 1, err
}

// RestartChanges replaces the change log with one new entry. No node finds its place in it, so each empties its
// cache and trusts nothing that Redis holds: after a restore, both may know links that the database has lost.
func (s *Store) RestartChanges(ctx context.Context) error {
	return s.transact(ctx, func(tx *Tx) error {
		if err := tx.LogChanges(ctx, []link.Key{{}}); err != nil {
			return err
		}
		_, err := tx.exec(ctx, "DELETE FROM change_log WHERE position < (SELECT position FROM change_head WHERE id = 0)")
		return err
	})
}
