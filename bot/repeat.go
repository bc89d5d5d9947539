package bot

import (
	"context"
	"fmt"
	"slices"

	"linkfold/bot/transport"
	"linkfold/bot/view"
)

// runOnce runs work unless a request with the same key has run, on any node. It then gives that request's
// acknowledgement again, and reports true. work reports false to let a repeat run. After an error nothing has run.
func (r *request) runOnce(ctx context.Context, key string, ack *transport.Ack, work func() bool) (bool, error) {
	repeated := true
	answer, err := r.Once.Do(ctx, "slack "+key, func() ([]byte, bool) {
		repeated = false
		done := work()
		if r.confidential {
			return nil, done
		}
		return ack.Sent(), done
	})
	if err == nil && repeated {
		ack.SendJSON(answer)
	}
	return err == nil && repeated, err
}

// serveOnce calls serve for the first delivery of a request that asks for content. A request is known by its trigger
// and its response URL, which are new each time that a person types or presses.
func (r *request) serveOnce(ctx context.Context, content string, ack *transport.Ack, serve func(context.Context)) {
	err := r.withinBudget(ctx, content, func(ctx context.Context) error {
		if r.wantsModal && r.HasToken {
			// Opening a modal changes nothing and cannot wait for the database. Slack takes each trigger only once.
			serve(ctx)
			return nil
		}
		key := fmt.Sprintf("request %q",
			[]string{r.triggerID, r.responseURL, r.sender.TeamID, r.sender.ID, content})
		_, err := r.runOnce(ctx, key, ack, func() bool {
			serve(ctx)
			return true
		})
		return err
	})
	if err != nil {
		r.show(ctx, r.errorPage(ctx, err))
	}
}

// servePress serves a button. One that would do its work anew at a second press does it once for its message.
func (r *request) servePress(ctx context.Context, in transport.Interaction, button view.Button, ack *transport.Ack) {
	serve := func() bool {
		return r.serve(ctx, func(ctx context.Context) (view.Page, error) { return r.runButton(ctx, button) })
	}
	worksAnew := []view.Action{view.ActionShare, view.ActionSeparate, view.ActionConfirm, view.ActionReclaim}
	if !slices.Contains(worksAnew, button.Action) {
		serve()
		return
	}
	place := in.Container
	key := fmt.Sprintf("press %q",
		[]string{r.sender.TeamID, r.sender.ID, place.ChannelID, place.MessageTs, place.ViewID, in.Actions[0].Value})
	repeated, err := r.runOnce(ctx, key, ack, serve)
	switch {
	case err != nil:
		r.show(ctx, r.errorPage(ctx, err))
	case repeated && button.Action == view.ActionShare:
		// The other buttons have been replaced by their result.
		r.show(ctx, view.AlreadyShared())
	}
}
