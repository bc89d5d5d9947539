package bot

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/slack-go/slack"

	"linkfold/bot/transport"
	"linkfold/bot/view"
	"linkfold/internal/link"
)

// placeholderDelay is how much of a trigger's three seconds the work may use before a placeholder is opened.
const placeholderDelay = 800 * time.Millisecond

// openModalIfSlow opens a placeholder if work is about to outlast the trigger. Call its result when the work is done.
func (r *request) openModalIfSlow(ctx context.Context) (done func()) {
	if !r.wantsModal || !r.HasToken || r.modalID != "" {
		return func() {}
	}
	opened := make(chan string, 1)
	timer := time.AfterFunc(placeholderDelay, func() {
		id, err := r.openModal(ctx, view.Working())
		r.logUndelivered(ctx, err)
		opened <- id
	})
	return func() {
		if !timer.Stop() {
			r.modalID = <-opened
		}
	}
}

func (r *request) openModal(ctx context.Context, page view.Page) (id string, err error) {
	opened, err := r.Slack.OpenViewContext(ctx, r.triggerID, *page.Modal())
	if err != nil {
		return "", err
	}
	return opened.ID, nil
}

// show puts a page where the sender is looking.
func (r *request) show(ctx context.Context, page view.Page) {
	if page.IsZero() {
		return
	}
	err := r.deliver(ctx, page)
	if transport.RefusalCode(err) == "exchanged_trigger_id" {
		// The request was delivered before, and its modal is open.
		return
	}
	if err != nil && page.HasImage() {
		// An image that Slack cannot download fails the whole message.
		err = r.deliver(ctx, page.WithoutImage())
	}
	r.logUndelivered(ctx, err)
	if err != nil && page.IsForm() && r.responseURL != "" {
		r.replace = false
		problem := fmt.Sprintf("Slack would not open the form (%s). Try again, or type it: `%s help` shows how.",
			cmp.Or(transport.RefusalCode(err), "no answer"), r.render.Command)
		r.logUndelivered(ctx, r.sendMessage(ctx, view.Problem(problem)))
	}
}

func (r *request) deliver(ctx context.Context, page view.Page) (err error) {
	switch {
	case r.modalID != "":
		_, err = r.Slack.UpdateViewContext(ctx, *page.Modal(), "", "", r.modalID)
	case page.IsForm() || r.responseURL == "" && r.ack == nil:
		_, err = r.openModal(ctx, page)
	default:
		err = r.sendMessage(ctx, page)
	}
	return err
}

// sendMessage replies in the conversation, to the sender alone.
func (r *request) sendMessage(ctx context.Context, page view.Page) error {
	message := page.Message()
	switch {
	case r.ack == nil:
	case page.HasImage():
		// Slack would not tell us that it turned an acknowledgement down for its image.
		r.ack.SendEmpty()
	case r.ack.Send(message):
		return nil
	}
	message.ReplaceOriginal = r.replace
	if !r.replace {
		message.ThreadTimestamp = r.threadTS
	}
	return r.Slack.Respond(ctx, r.responseURL, message)
}

// refreshHome brings the Home tab up to date after a change that was made from it.
func (r *request) refreshHome(ctx context.Context) {
	if r.changed && r.responseURL == "" && r.HasToken {
		r.logUndelivered(ctx, r.updateHome(ctx, r.homeAfter))
	}
}

func (b *Bot) logUndelivered(ctx context.Context, err error) {
	if err != nil {
		b.Log.WarnContext(ctx, "a reply did not reach Slack", "error", err)
	}
}

// share posts the links of toShare, and returns what to tell the sender if it did not. It posts a new message,
// because an acknowledgement in the channel would also show everyone the command as it was typed.
func (r *request) share(ctx context.Context, responseURL string) (problem view.Page) {
	links := r.toShare
	if len(links) == 0 {
		return view.Page{}
	}
	failed := view.Problem("I could not post that in the conversation. Paste the short link there yourself.")
	previews := make([]view.Preview, len(links))
	for i, l := range links {
		preview, err := r.preview(ctx, l.ShortURL)
		if err != nil {
			r.logUndelivered(ctx, err)
			return failed
		}
		if preview.Outcome == link.Gone || preview.Outcome == link.Blocked {
			return view.Problem("That link no longer works, so I did not post it.")
		}
		previews[i] = preview
	}
	message := view.Shared(r.sender.ID, previews).Message()
	message.ResponseType, message.ThreadTimestamp = slack.ResponseTypeInChannel, r.threadTS
	if err := r.Slack.Respond(ctx, responseURL, message); err != nil {
		r.logUndelivered(ctx, err)
		return failed
	}
	return view.Page{}
}
