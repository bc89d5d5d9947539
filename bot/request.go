package bot

import (
	"cmp"
	"context"
	"errors"
	"time"

	"linkfold/bot/transport"
	"linkfold/bot/view"
	"linkfold/internal/account"
	"linkfold/internal/budget"
	"linkfold/internal/fault"
	"linkfold/internal/link"
)

const (
	// workTime is how long a person waits for a database that hangs before being told.
	workTime = 30 * time.Second
	// requestBytes is what a request and its reply take before the links that they read.
	requestBytes = 128 << 10
	// textCopies is how many times the text of a request is in memory at most.
	textCopies = 8
)

// request is one request from Slack: who sent it, and where its reply goes.
type request struct {
	*Bot
	sender sender
	// actor is set, and render is completed, when run has admitted the sender.
	actor  account.Actor
	render view.Renderer

	// ack is set while a reply can still be the acknowledgement of a slash command.
	ack                              *transport.Ack
	responseURL, threadTS, triggerID string
	// channelID is the conversation that the request came from, if any.
	channelID string
	// openToAnyone lets the work run for somebody who is not admitted, such as a guest. The actor is then zero.
	openToAnyone bool
	// modalID names the open modal that the reply replaces.
	modalID string
	// wantsModal is set when the reply belongs in a new modal.
	wantsModal bool
	// replace makes the reply take the place of the message whose button was pressed.
	replace bool

	// toShare holds the links to post in the conversation after the reply.
	toShare []*link.Link
	// changed is set once a link has been made or changed.
	changed bool
	// homeAfter is the page of the Home tab on which that link is.
	homeAfter view.Listing
	// confidential is set when the reply must not be given again to a repeat of the request.
	confidential bool
}

// pageFunc does what an admitted sender asked for, and returns the reply.
type pageFunc func(ctx context.Context) (view.Page, error)

func (b *Bot) newRequest(from sender) *request {
	render := view.Renderer{
		Command: b.DefaultCommand, SlackID: from.ID, BaseURL: b.Domains.BaseURL(),
		HasForms: b.HasToken, IsBlocked: b.Domains.Blocks,
	}
	return &request{Bot: b, sender: from, render: render}
}

// withinBudget runs work on the sender's share of the memory budget, for a request that brings text.
func (r *request) withinBudget(ctx context.Context, text string, work func(context.Context) error) error {
	ctx, charged, err := r.Memory.Begin(ctx, transport.Caller(r.sender.ID), int64(requestBytes+textCopies*len(text)))
	if err != nil {
		return err
	}
	defer charged.End()
	return work(ctx)
}

// serve runs work and shows what came of it. It reports whether all that was asked for was done.
func (r *request) serve(ctx context.Context, work pageFunc) bool {
	workDone := r.openModalIfSlow(ctx)
	page, err := r.run(ctx, work)
	workDone()
	if err != nil {
		page = r.errorPage(ctx, err)
		r.replace = false
	}
	r.show(ctx, page)
	shareProblem := r.share(ctx, r.responseURL)
	r.replace = false
	r.show(ctx, shareProblem)
	r.refreshHome(ctx)
	return err == nil && shareProblem.IsZero()
}

// run admits the sender and runs work.
func (r *request) run(ctx context.Context, work pageFunc) (page view.Page, err error) {
	profile := r.profileOf(ctx, r.sender.ID)
	r.render.CanShare = r.responseURL != ""
	r.render.Now = r.Now().In(cmp.Or(profile.zone, time.UTC))
	ctx, cancel := context.WithTimeout(ctx, workTime)
	defer cancel()
	r.actor, err = r.admit(ctx, profile)
	if r.openToAnyone && isShutOut(err) {
		r.actor, err = account.Actor{}, nil
	}
	if err != nil {
		return view.Page{}, err
	}
	r.render.UserID, r.render.ReachesAllLinks = r.actor.User.ID, r.actor.ReachesAllLinks()
	return work(ctx)
}

func (r *request) errorPage(ctx context.Context, err error) view.Page {
	return view.Problem(r.explain(ctx, err)...)
}

// explain returns what the sender may know of err, one message for each of fault.All, and logs the rest.
func (r *request) explain(ctx context.Context, err error) []string {
	var messages []string
	for _, known := range fault.All(err) {
		messages = append(messages, known.Message)
	}
	if fault.Is(err, fault.Unavailable) && !errors.Is(err, budget.ErrNoRoom) {
		r.Log.WarnContext(ctx, "a Slack request could not be served", "error", err)
	}
	if len(messages) > 0 {
		return messages
	}
	if ctx.Err() == nil {
		r.Log.ErrorContext(ctx, "a Slack request failed", "error", err)
	}
	return []string{"Something went wrong on our side. Try again, and tell an admin if it goes on."}
}
