package store

import (
	"context"
	"errors"
	"time"

	"linkfold/internal/account"
	"linkfold/internal/link"
)

// ClaimSlackEvent reports whether this is the first call for an event, on any node.
func (s *Store) ClaimSlackEvent(ctx context.Context, id string, now time.Time) (bool, error) {
	_, err := s.writer.exec(ctx, "INSERT INTO slack_events (id, seen_at) VALUES (?, ?)", id, micros(now))
	return wasFirst(err)
}

// DueReminders returns the unclaimed reminders of enabled users who are on Slack, by owner and then by expiry.
// "ends_at > 0" is the condition of SQLite's partial index.
func (s *Store) DueReminders(ctx context.Context, window link.ReminderWindow, limit int) ([]link.Reminder, error) {
	return selectRows[link.Reminder](ctx, s.reader, liveTable+s.dialect.useIndex("links_ends")+`
		WHERE ends_at > 0 AND ends_at > ? AND ends_at <= ? AND expires_at = ends_at AND expires_at - created_at >= ?
		AND owner_id IN (SELECT user_id FROM identities JOIN users ON users.id = user_id
			WHERE provider = ? AND NOT disabled)
		AND NOT EXISTS (SELECT 1 FROM slack_reminders r
			WHERE r.code = links.code AND r.domain_id = links.domain_id AND r.expires_at = links.expires_at)
		ORDER BY owner_id, expires_at, code LIMIT ?`,
		micros(window.From), micros(window.To), window.Lifetime.Microseconds(), account.Slack, limit)
}

// ClaimReminders takes all of reminders for the caller to send, or none if another node has any.
func (s *Store) ClaimReminders(ctx context.Context, reminders []link.Reminder) (bool, error) {
	type reminderRow struct {
		link.Key
		ExpiresAt time.Time `db:"expires_at"`
	}
	rows := convert(reminders, func(r link.Reminder) reminderRow { return reminderRow{r.Key, r.ExpiresAt} })
	return wasFirst(s.transact(ctx, func(tx *Tx) error { return insertRows(ctx, tx.conn, "slack_reminders", rows, "") }))
}

// ReleaseReminders gives up the claim on reminders that were not sent.
func (s *Store) ReleaseReminders(ctx context.Context, reminders []link.Reminder) error {
	keys := convert(reminders, func(r link.Reminder) link.Key { return r.Key })
	return s.transact(ctx, func(tx *Tx) error { return tx.execByKeys(ctx, "DELETE FROM slack_reminders WHERE", keys) })
}

// PruneSlack forgets the events seen, and the reminders of links that expired, before a time.
func (s *Store) PruneSlack(ctx context.Context, before time.Time) error {
	_, events := s.writer.exec(ctx, "DELETE FROM slack_events WHERE seen_at < ?", micros(before))
	_, reminders := s.writer.exec(ctx, "DELETE FROM slack_reminders WHERE expires_at < ?", micros(before))
	return errors.Join(events, reminders)
}
