package store

import (
	"context"
	"strings"
	"time"

	"linkfold/internal/webhook"
)

type webhookRow struct {
	ID          string    `db:"id"`
	CreatedAt   time.Time `db:"created_at"`
	LeasedUntil int64     `db:"leased_until"`
	Dropped     int64     `db:"dropped"`
	webhookChanges
}

// webhookChanges is the columns that an edit or the end of a delivery round writes back.
type webhookChanges struct {
	URL          string    `db:"url"`
	Events       string    `db:"events"` // separated by spaces
	Paused       bool      `db:"paused"`
	Secret       string    `db:"secret"`
	FormerSecret string    `db:"former_secret"`
	RotatedAt    time.Time `db:"rotated_at"`
	RestUntil    time.Time `db:"rest_until"`
	webhook.Health
}

func newWebhookChanges(hook *webhook.Stored) webhookChanges {
	events := convert(hook.Events, func(event webhook.Event) string { return string(event) })
	return webhookChanges{
		URL: hook.URL, Events: strings.Join(events, " "), Paused: hook.Paused, Health: hook.Health,
		Secret: hook.Secret, FormerSecret: hook.FormerSecret, RotatedAt: hook.RotatedAt, RestUntil: hook.RestUntil,
	}
}

func (r webhookRow) toWebhook() webhook.Stored {
	return webhook.Stored{
		Webhook: webhook.Webhook{
			ID: r.ID, URL: r.URL, Paused: r.Paused, CreatedAt: r.CreatedAt, Dropped: r.Dropped, Health: r.Health,
			Events: convert(strings.Fields(r.Events), func(name string) webhook.Event { return webhook.Event(name) }),
		},
		Secret: r.Secret, FormerSecret: r.FormerSecret, RotatedAt: r.RotatedAt, RestUntil: r.RestUntil,
	}
}

func (c conn) webhooks(ctx context.Context, condition string, args ...any) ([]webhook.Stored, error) {
	rows, err := selectRows[webhookRow](ctx, c, "webhooks "+condition, args...)
	return convert(rows, webhookRow.toWebhook), err
}

// Webhooks implements webhook.Store.
func (s *Store) Webhooks(ctx context.Context) ([]webhook.Stored, error) {
	return s.webhooks(ctx, "ORDER BY created_at, id")
}

// AddWebhook implements webhook.Store.
func (s *Store) AddWebhook(ctx context.Context, hook webhook.Stored, most int) (added bool, err error) {
	err = s.transact(ctx, func(tx *Tx) error {
		added = false
		if err := tx.LockAdministration(ctx); err != nil {
			return err
		}
		others, err := selectAll[string](ctx, tx.conn, "SELECT id FROM webhooks")
		if err != nil || len(others) >= most {
			return err
		}
		added = true
		row := webhookRow{ID: hook.ID, CreatedAt: hook.CreatedAt, webhookChanges: newWebhookChanges(&hook)}
		return insertRow(ctx, tx.conn, "webhooks", row, "")
	})
	return added, err
}

// ChangeWebhook implements webhook.Store.
func (s *Store) ChangeWebhook(
	ctx context.Context, id string, change func(*webhook.Stored) error,
) (hook *webhook.Stored, err error) {
	err = s.transact(ctx, func(tx *Tx) (err error) {
		hook, err = first(tx.webhooks(ctx, "WHERE id = ?"+s.dialect.forUpdate(), id))
		if hook == nil {
			return err
		}
		if err := change(hook); err != nil {
			return err
		}
		hook.RestUntil = time.Time{}
		if err := updateRow(ctx, tx.conn, "webhooks", id, newWebhookChanges(hook)); err != nil {
			return err
		}
		_, err = tx.exec(ctx, "UPDATE webhook_messages SET due_at = 0 WHERE webhook_id = ? AND due_at > 0", id)
		return err
	})
	return hook, err
}

// RemoveWebhook implements webhook.Store. A message that is being queued meanwhile stays until it is trimmed.
func (s *Store) RemoveWebhook(ctx context.Context, id string) (removed bool, err error) {
	err = s.transact(ctx, func(tx *Tx) error {
		matched, err := tx.exec(ctx, "DELETE FROM webhooks WHERE id = ?", id)
		if err != nil {
			return err
		}
		removed = matched > 0
		_, err = tx.exec(ctx, "DELETE FROM webhook_messages WHERE webhook_id = ?", id)
		return err
	})
	return removed, err
}
