package bot

import (
	"context"
	"slices"

	"linkfold/bot/view"
	"linkfold/internal/link"
)

// reminderBatch bounds the reminders that are in memory at once.
const reminderBatch = 10_000

// Remind sends each owner one direct message about their links that are about to expire. A reminder is claimed
// before it is sent, so no two nodes send it.
func (b *Bot) Remind(ctx context.Context) error {
	for {
		due, err := b.Store.DueReminders(ctx, link.ReminderWindowAt(b.Now()), reminderBatch)
		more := len(due) == reminderBatch
		for err == nil && len(due) > 0 {
			n := 1
			for n < len(due) && due[n].OwnerID == due[0].OwnerID {
				n++
			}
			err = b.remindOwner(ctx, due[:n])
			due = due[n:]
		}
		if err != nil || !more {
			return err
		}
	}
}

func (b *Bot) remindOwner(ctx context.Context, due []link.Reminder) error {
	return b.sendDirect(ctx, directMessage{
		kind: "reminder", ownerID: due[0].OwnerID,
		draw:    func(ctx context.Context, r *request) (view.Page, error) { return r.drawReminder(ctx, due) },
		claim:   func(ctx context.Context) (bool, error) { return b.Store.ClaimReminders(ctx, due) },
		release: func(ctx context.Context) error { return b.Store.ReleaseReminders(ctx, due) },
	})
}

func (r *request) drawReminder(ctx context.Context, due []link.Reminder) (view.Page, error) {
	keys := make([]link.Key, min(len(due), view.ListSize))
	for i := range keys {
		keys[i] = due[i].Key
	}
	links, err := r.Links.GetMany(ctx, r.actor, keys)
	links = slices.DeleteFunc(links, func(l *link.Link) bool { return l == nil })
	return r.render.Reminder(links, len(due)), err
}
