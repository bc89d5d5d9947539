package bot

import (
	"context"
	"crypto/rand"
	"errors"

	"linkfold/bot/grammar"
	"linkfold/bot/view"
	"linkfold/internal/fault"
	"linkfold/internal/link"
)

// answerTaken answers a command whose alias is taken with what the sender can do about that.
func (r *request) answerTaken(
	ctx context.Context, o grammar.Options, draft link.Draft, refusal error,
) (view.Page, error) {
	if errors.Is(refusal, link.ErrReclaimable) {
		id := rand.Text()
		err := r.keepPending(ctx, link.Key{}, id, pendingEdit{Options: o})
		return view.Reclaimable(fault.From(refusal).Message, id), err
	}
	l := r.linkWithAlias(ctx, draft, refusal)
	switch {
	case l == nil:
		return view.Page{}, refusal
	case l.Owner.ID == r.actor.User.ID:
		return r.askToEdit(ctx, l, o, false)
	case !l.Sharing.IsShared():
		return view.Page{}, refusal
	case !l.MayChange(link.FieldURL):
		return r.errorPage(ctx, refusal).Append(r.render.Card(view.Shown, l)), nil
	}
	// The other options were meant for a link of the sender's own.
	question, err := r.askToEdit(ctx, l, grammar.Options{URLs: o.URLs}, false)
	return r.errorPage(ctx, refusal).Append(question), err
}

// linkWithAlias returns the link whose alias is why a create was refused. It returns nil if the sender cannot see
// that link, or if an admin took it down.
func (r *request) linkWithAlias(ctx context.Context, draft link.Draft, refusal error) *link.Link {
	if !fault.Is(refusal, fault.AliasTaken) {
		return nil
	}
	l, err := r.Links.Find(ctx, r.actor, draft.Alias, draft.Domain)
	if err != nil || l.TakenDown {
		return nil
	}
	return l
}

// reclaim runs a command that waits to take up the alias of a deleted link.
func (r *request) reclaim(ctx context.Context, id string) (view.Page, error) {
	pending, err := r.recallPending(ctx, link.Key{}, id)
	if err != nil {
		return view.Page{}, err
	}
	pending.Options.Reclaim = true
	return r.runShorten(ctx, pending.Options)
}
