package store

import (
	"context"
	"math/rand/v2"
	"slices"

	"linkfold/internal/code"
)

// ReserveIDs implements code.Counter. It reads the tickets back, since a cluster's counter steps by more than one.
func (s *Store) ReserveIDs(ctx context.Context, n int) (ids []uint64, err error) {
	err = s.transact(ctx, func(tx *Tx) error {
		batch := rand.Int64() //nolint:gosec // It only tells reservations apart.
		if err := tx.insert(ctx, "id_tickets", []string{"batch"}, slices.Repeat([]any{batch}, code.Tickets(n)), ""); err != nil {
			return err
		}
		tickets, err := selectAll[uint64](ctx, tx.conn, "SELECT id FROM id_tickets WHERE batch = ? ORDER BY id", batch)
		ids = ids[:0]
		for _, ticket := range tickets {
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
