package bot

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"time"

	"github.com/slack-go/slack"

	"linkfold/bot/view"
	"linkfold/bot/wire"
	"linkfold/internal/fault"
	"linkfold/internal/link"
)

// reminderBatch bounds the reminders that are in memory at once.
const reminderBatch = 10_000

// Remind sends each owner one direct message about their links that are about
// to expire. A reminder is claimed before it is sent, so no two nodes send it.
func (b *Bot) Remind(ctx context.Context) error {
	for {
		due, err := b.opts.Store.DueReminders(ctx, link.DueAt(b.opts.Now()), reminderBatch)
		more := len(due) == reminderBatch
		for err == nil && len(due) > 0 {
			n := 1
			for n < len(due) && due[n].OwnerID == due[0].OwnerID {
				n++
			}
			err, due = b.remindOwner(ctx, due[:n]), due[n:]
		}
		if err != nil || !more {
			return err
		}
	}
}

func (b *Bot) remindOwner(ctx context.Context, due []link.Reminder) error {
	// Whatever can fail comes before the claim, so that the next run tries again.
	to, page, err := b.reminder(ctx, due)
	if err != nil {
		return err
	}
	if claimed, err := b.opts.Store.ClaimReminders(ctx, due); !claimed || page.IsZero() {
		return err
	}
	_, _, err = b.opts.Slack.PostMessageContext(ctx, to, page.Post())
	switch {
	case err == nil:
		return nil
	case undelivered(err):
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
		defer cancel()
		return errors.Join(fmt.Errorf("sending a reminder with --slack-bot-token: %w", err), b.opts.Store.ReleaseReminders(ctx, due))
	}
	b.opts.Log.WarnContext(ctx, "a reminder may not have reached its owner, and is not sent again", "slack_user", to, "error", err)
	return nil
}

// reminder draws the message for one owner. It is zero for an owner whom Slack or we no longer admit.
func (b *Bot) reminder(ctx context.Context, due []link.Reminder) (slackUserID string, page view.Page, err error) {
	identities, err := b.opts.Store.IdentitiesOf(ctx, due[0].OwnerID)
	for _, identity := range identities {
		c, ok := callerOf(identity)
		if !ok {
			continue
		}
		s := b.session(c)
		page, err = s.run(ctx, func(ctx context.Context) (view.Page, error) {
			keys := make([]link.Key, min(len(due), view.ListSize))
			for i := range keys {
				keys[i] = due[i].Key
			}
			links, err := s.Links.GetMany(ctx, s.actor, keys)
			return s.reader.Reminder(slices.DeleteFunc(links, func(l *link.Link) bool { return l == nil }), len(due)), err
		})
		if !fault.Is(err, fault.Forbidden) && !fault.Is(err, fault.Unauthenticated) {
			return c.userID, page, err
		}
		err = nil
	}
	return "", view.Page{}, err
}

// undelivered reports whether a message surely did not arrive, for a reason that may pass.
func undelivered(err error) bool {
	_, limited := errors.AsType[*slack.RateLimitedError](err)
	status, _ := errors.AsType[slack.StatusCodeError](err)
	network, _ := errors.AsType[*net.OpError](err)
	return limited || status.Code == http.StatusServiceUnavailable || network != nil && network.Op == "dial" ||
		slices.Contains([]string{"invalid_auth", "not_authed", "token_revoked", "token_expired", "account_inactive", "missing_scope"}, wire.Refusal(err))
}
