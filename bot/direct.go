package bot

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/slack-go/slack"

	"linkfold/bot/transport"
	"linkfold/bot/view"
)

// directMessage is a message that an owner did not ask for, and that at most one node may send.
type directMessage struct {
	// kind names the message in the log.
	kind    string
	ownerID int64
	// draw runs as a request of the owner's. Its page is zero if there is nothing to say.
	draw func(context.Context, *request) (view.Page, error)
	// claim reports whether this node is the one to send it, and release undoes that.
	claim   func(context.Context) (bool, error)
	release func(context.Context) error
}

// sendDirect sends a message, or drops it if its owner cannot be reached in Slack. After an error it is still due.
func (b *Bot) sendDirect(ctx context.Context, message directMessage) error {
	// Whatever can fail comes before the claim, so that the next run tries again.
	to, page, err := b.drawDirect(ctx, message)
	if err != nil {
		return err
	}
	if claimed, err := message.claim(ctx); !claimed || page.IsZero() {
		return err
	}
	_, _, err = b.Slack.PostMessageContext(ctx, to, page.Post())
	switch {
	case err == nil:
		return nil
	case undelivered(err):
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
		defer cancel()
		return errors.Join(fmt.Errorf("sending a %s with --slack-bot-token: %w", message.kind, err), message.release(ctx))
	}
	b.Log.WarnContext(ctx, "a "+message.kind+" may not have reached its owner, and is not sent again",
		"slack_user", to, "error", err)
	return nil
}

// drawDirect returns the owner's Slack ID and message. The page is zero for an owner who is not on Slack, or is no
// longer admitted.
func (b *Bot) drawDirect(ctx context.Context, message directMessage) (string, view.Page, error) {
	identities, err := b.Store.IdentitiesOf(ctx, message.ownerID)
	for _, identity := range identities {
		user, ok := identity.SlackUser()
		if !ok {
			continue
		}
		r := b.newRequest(sender{SlackUser: user})
		page, err := r.run(ctx, func(ctx context.Context) (view.Page, error) { return message.draw(ctx, r) })
		if !isShutOut(err) {
			return user.ID, page, err
		}
	}
	return "", view.Page{}, err
}

// undelivered reports whether a message surely did not arrive, for a reason that may pass.
func undelivered(err error) bool {
	_, limited := errors.AsType[*slack.RateLimitedError](err)
	status, _ := errors.AsType[slack.StatusCodeError](err)
	network, _ := errors.AsType[*net.OpError](err)
	switch transport.RefusalCode(err) {
	case "invalid_auth", "not_authed", "token_revoked", "token_expired", "account_inactive", "missing_scope":
		return true
	}
	return limited || status.Code == http.StatusServiceUnavailable || network != nil && network.Op == "dial"
}
