package store

import (
	"context"
	"encoding/json"

	"linkfold/internal/link"
	"linkfold/internal/webhook"
)

// Announce implements link.Tx.
func (tx *Tx) Announce(ctx context.Context, action link.Action, keys []link.Key) error {
	return tx.announce(ctx, webhook.EventOf(action), len(keys), func(i int) webhook.Subject {
		return webhook.Subject{DomainID: keys[i].DomainID, Code: keys[i].Code}
	})
}

// announce queues an event about n links for the webhooks that want it. With none it costs one read of an empty
// table, and never calls subject.
func (tx *Tx) announce(ctx context.Context, event webhook.Event, n int, subject func(i int) webhook.Subject) error {
	if n == 0 {
		return nil
	}
	hooks, err := selectAll[string](ctx, tx.conn, "SELECT id FROM webhooks WHERE events LIKE ?", "%"+string(event)+"%")
	if len(hooks) == 0 {
		return err
	}
	subjects := make([]webhook.Subject, n)
	for i := range subjects {
		subjects[i] = subject(i)
	}
	var values []any
	for _, hook := range hooks {
		for _, m := range webhook.NewMessages(hook, event, subjects, tx.store.now()) {
			encoded, err := json.Marshal(m.Subjects)
			if err != nil {
				return err
			}
			values = append(values, m.WebhookID, m.ID, string(m.Event), string(encoded), micros(m.CreatedAt), 0, 0)
		}
	}
	return tx.insert(ctx, "webhook_messages", []string{"webhook_id", "id", "event", "subjects", "created_at", "attempts", "due_at"}, values, "")
}
