package store

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"linkfold/internal/account"
	"linkfold/internal/link"
)

// RenameIdentity gives an identity a new subject, and reports whether there was one to rename.
func (s *Store) RenameIdentity(ctx context.Context, identity account.Identity, subject string) (bool, error) {
	matched, err := s.write(ctx, "UPDATE identities SET subject = ? WHERE provider = ? AND subject = ?",
		subject, identity.Provider, identity.Subject)
	return matched > 0, err
}

// ClaimSlackEvent reports whether this is the first call for an event, on any node.
func (s *Store) ClaimSlackEvent(ctx context.Context, id string, now time.Time) (bool, error) {
	_, err := s.write(ctx, "INSERT INTO slack_events (id, seen_at) VALUES (?, ?)", id, micros(now))
	return claimed(err)
}

// DueReminders returns the unclaimed reminders of enabled users who are on Slack, by owner and then by expiry.
// "ends_at > 0" is the condition of SQLite's partial index.
func (s *Store) DueReminders(ctx context.Context, window link.ReminderWindow, limit int) (due []link.Reminder, err error) {
	err = s.reader.each(ctx, func(rows *sql.Rows) error {
		var (
			r         link.Reminder
			expiresAt int64
		)
		err := rows.Scan(&r.Code, &r.DomainID, &r.OwnerID, &expiresAt)
		r.ExpiresAt = fromMicros(expiresAt)
		due = append(due, r)
		return err
	}, "SELECT code, domain_id, owner_id, expires_at FROM links"+s.dialect.useIndex("links_ends")+`
		WHERE ends_at > 0 AND ends_at > ? AND ends_at <= ? AND expires_at = ends_at AND expires_at - created_at >= ?
		AND owner_id IN (SELECT user_id FROM identities JOIN users ON users.id = user_id WHERE provider = ? AND NOT disabled)
		AND NOT EXISTS (SELECT 1 FROM slack_reminders r
			WHERE r.code = links.code AND r.domain_id = links.domain_id AND r.expires_at = links.expires_at)
		ORDER BY owner_id, expires_at, code LIMIT ?`,
		micros(window.From), micros(window.To), window.Lifetime.Microseconds(), account.Slack, limit)
	return due, err
}

// ClaimReminders takes all of reminders for the caller to send, or none if another node has any.
func (s *Store) ClaimReminders(ctx context.Context, reminders []link.Reminder) (bool, error) {
	values := make([]any, 0, 3*len(reminders))
	for _, r := range reminders {
		values = append(values, r.Code, r.DomainID, micros(r.ExpiresAt))
	}
	return claimed(s.transact(ctx, func(tx *Tx) error {
		return tx.insert(ctx, "slack_reminders", []string{"code", "domain_id", "expires_at"}, values, "")
	}))
}

// ReleaseReminders gives up the claim on reminders that were not sent.
func (s *Store) ReleaseReminders(ctx context.Context, reminders []link.Reminder) error {
	keys := make([]link.Key, len(reminders))
	for i, r := range reminders {
		keys[i] = r.Key
	}
	return s.transact(ctx, func(tx *Tx) error { return tx.execByKeys(ctx, "DELETE FROM slack_reminders WHERE", keys) })
}

// PruneSlack forgets the events seen, and the reminders of links that expired, before a time.
func (s *Store) PruneSlack(ctx context.Context, before time.Time) error {
	_, events := s.write(ctx, "DELETE FROM slack_events WHERE seen_at < ?", micros(before))
	_, reminders := s.write(ctx, "DELETE FROM slack_reminders WHERE expires_at < ?", micros(before))
	return errors.Join(events, reminders)
}

func claimed(err error) (bool, error) {
	if errors.Is(err, link.ErrConflict) {
		return false, nil
	}
	return err == nil, err
}
