package store

import (
	"context"
	"encoding/json"
	"math"
	"slices"
	"time"

	"linkfold/internal/link"
	"linkfold/internal/webhook"
)

// webhookIsFree takes the time twice.
const webhookIsFree = "paused = 0 AND leased_until <= ? AND rest_until <= ?"

type messageRow struct {
	WebhookID string        `db:"webhook_id"`
	ID        string        `db:"id"`
	Event     webhook.Event `db:"event"`
	Subjects  string        `db:"subjects"` // JSON
	CreatedAt time.Time     `db:"created_at"`
	Attempts  int           `db:"attempts"`
	DueAt     int64         `db:"due_at"`
}

func (tx *Tx) announceLinks(ctx context.Context, action link.Action, keys []link.Key) error {
	return tx.queueMessages(ctx, webhook.EventOf(action), convert(keys, func(key link.Key) webhook.Subject {
		return webhook.Subject{DomainID: key.DomainID, Code: key.Code}
	}))
}

// queueMessages queues an event for the webhooks that want it. With none it costs one read of an empty table.
func (tx *Tx) queueMessages(ctx context.Context, event webhook.Event, subjects []webhook.Subject) error {
	if len(subjects) == 0 {
		return nil
	}
	hooks, err := selectAll[string](ctx, tx.conn, "SELECT id FROM webhooks WHERE events LIKE ?", "%"+string(event)+"%")
	if err != nil {
		return err
	}
	var rows []messageRow
	for _, hook := range hooks {
		for _, m := range webhook.NewMessages(hook, event, subjects, tx.store.now()) {
			encoded, err := json.Marshal(m.Subjects)
			if err != nil {
				return err
			}
			rows = append(rows, messageRow{
				WebhookID: hook, ID: m.ID, Event: event, Subjects: string(encoded), CreatedAt: m.CreatedAt,
			})
		}
	}
	return insertRows(ctx, tx.conn, "webhook_messages", rows, "")
}

// Backlogs implements webhook.Store.
func (s *Store) Backlogs(ctx context.Context) (map[string]webhook.Backlog, error) {
	type backlogRow struct {
		WebhookID string `db:"webhook_id"`
		webhook.Backlog
	}
	backlogs := map[string]webhook.Backlog{}
	return backlogs, eachRow(ctx, s.reader, func(r *backlogRow) error {
		backlogs[r.WebhookID] = r.Backlog
		return nil
	}, "SELECT webhook_id, COUNT(*) AS messages, MIN(due_at) AS due_at FROM webhook_messages GROUP BY webhook_id")
}

// DueWebhooks implements webhook.Store. Unlike EXISTS, which MySQL may turn into a join, the subquery is sure to
// stop at its first row.
func (s *Store) DueWebhooks(ctx context.Context, now time.Time) ([]string, error) {
	return selectAll[string](ctx, s.reader, "SELECT id FROM webhooks WHERE "+webhookIsFree+
		" AND (SELECT 1 FROM webhook_messages WHERE webhook_id = webhooks.id AND due_at <= ? LIMIT 1) = 1",
		micros(now), micros(now), micros(now))
}

// LeaseWebhook implements webhook.Store.
func (s *Store) LeaseWebhook(ctx context.Context, id string, now, until time.Time) (hook *webhook.Stored, err error) {
	err = s.transact(ctx, func(tx *Tx) error {
		hook = nil
		matched, err := tx.exec(ctx, "UPDATE webhooks SET leased_until = ? WHERE id = ? AND "+webhookIsFree,
			micros(until), id, micros(now), micros(now))
		if matched == 1 {
			hook, err = first(tx.webhooks(ctx, "WHERE id = ?", id))
		}
		return err
	})
	return hook, err
}

// DueMessages implements webhook.Store.
func (s *Store) DueMessages(ctx context.Context, hookID string, now time.Time, limit int) ([]webhook.Message, error) {
	const due = "webhook_messages WHERE webhook_id = ? AND due_at <= ? ORDER BY id LIMIT ?"
	rows, err := selectRows[messageRow](ctx, s.reader, due, hookID, micros(now), limit)
	messages := make([]webhook.Message, len(rows))
	for i, r := range rows {
		messages[i] = webhook.Message{
			WebhookID: hookID, ID: r.ID, Event: r.Event, CreatedAt: r.CreatedAt, Attempts: r.Attempts,
		}
		if err := json.Unmarshal([]byte(r.Subjects), &messages[i].Subjects); err != nil {
			return nil, err
		}
	}
	return messages, err
}

// EndRound implements webhook.Store.
func (s *Store) EndRound(ctx context.Context, round webhook.Round) error {
	return s.transact(ctx, func(tx *Tx) error {
		hook, err := first(tx.webhooks(ctx, "WHERE id = ?"+s.dialect.forUpdate(), round.WebhookID))
		if hook == nil {
			return err
		}
		// A lease that ran out belongs to another node, but what was sent has still been sent.
		held, err := tx.exec(ctx, "UPDATE webhooks SET leased_until = 0 WHERE id = ? AND leased_until = ?",
			round.WebhookID, micros(round.LeasedUntil))
		if err != nil {
			return err
		}
		sent := convert(round.Sent, func(m webhook.Message) string { return m.ID })
		_, err = execIn(ctx, tx.conn, "DELETE FROM webhook_messages WHERE webhook_id = ? AND id IN (?)", sent, hook.ID)
		if err != nil || held == 0 || hook.URL != round.URL {
			return err
		}
		for _, m := range round.Failed {
			_, err := tx.exec(ctx, "UPDATE webhook_messages SET attempts = ?, due_at = ? WHERE webhook_id = ? AND id = ?",
				m.Attempts, micros(m.DueAt), m.WebhookID, m.ID)
			if err != nil {
				return err
			}
		}
		round.ApplyTo(hook)
		return updateRow(ctx, tx.conn, "webhooks", hook.ID, newWebhookChanges(hook))
	})
}

// TrimMessages implements webhook.Store. It reads first, so that with nothing to drop it holds up no writer.
func (s *Store) TrimMessages(ctx context.Context, hookID string, keep int, before time.Time) (int64, error) {
	const newestFirst = "SELECT id FROM webhook_messages WHERE webhook_id = ? AND created_at < ? " +
		"ORDER BY id DESC LIMIT 1 OFFSET ?"
	tooOld, err := selectAll[string](ctx, s.reader, newestFirst, hookID, micros(before), 0)
	if err != nil {
		return 0, err
	}
	tooMany, err := selectAll[string](ctx, s.reader, newestFirst, hookID, int64(math.MaxInt64), keep)
	if err != nil || len(tooOld)+len(tooMany) == 0 {
		return 0, err
	}
	last := slices.Max(append(tooOld, tooMany...))
	var dropped int64
	err = s.transact(ctx, func(tx *Tx) error {
		dropped, err = tx.exec(ctx, "DELETE FROM webhook_messages WHERE webhook_id = ? AND id <= ?", hookID, last)
		if err != nil {
			return err
		}
		_, err := tx.exec(ctx, "UPDATE webhooks SET dropped = dropped + ? WHERE id = ?", dropped, hookID)
		return err
	})
	return dropped, err
}
