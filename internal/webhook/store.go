package webhook

import (
	"context"
	"time"
)

// Store keeps webhooks and their queues.
type Store interface {
	// Webhooks returns them all, oldest first, without Pending.
	Webhooks(ctx context.Context) ([]Stored, error)
	AddWebhook(ctx context.Context, hook Stored) error
	// ChangeWebhook stores the settings and secrets as change leaves them, and makes the whole queue due.
	// It does not call change for an unknown ID.
	ChangeWebhook(ctx context.Context, id string, change func(*Stored) error) error
	// RemoveWebhook removes its queue too.
	RemoveWebhook(ctx context.Context, id string) error
	// Backlogs counts the queued messages by webhook.
	Backlogs(ctx context.Context) (map[string]int64, error)

	// DueWebhooks returns the IDs of those with a due message that are not paused, resting or leased.
	DueWebhooks(ctx context.Context, now time.Time) ([]string, error)
	// LeaseWebhook gives one caller the right to send until a time, and the others nil.
	LeaseWebhook(ctx context.Context, id string, now, until time.Time) (*Stored, error)
	// DueMessages returns the oldest messages that are due.
	DueMessages(ctx context.Context, webhookID string, now time.Time, limit int) ([]Message, error)
	// EndRound records a round and gives its lease back.
	EndRound(ctx context.Context, round Round) error
	// TrimMessages drops all but a webhook's newest keep messages, and those made before a time. It returns how many.
	TrimMessages(ctx context.Context, webhookID string, keep int, before time.Time) (int64, error)
}

// Round is what a node did while it held a webhook's lease.
type Round struct {
	WebhookID   string
	LeasedUntil time.Time
	// Sent leave the queue. Failed stay, with their new Attempts and DueAt.
	Sent, Failed []Message
	Health
	// RestUntil holds back the whole queue.
	RestUntil time.Time
	// Gone pauses the webhook, because its receiver has asked for no more.
	Gone bool
}
