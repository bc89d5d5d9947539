package bot

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"time"

	"linkfold/bot/grammar"
	"linkfold/bot/view"
	"linkfold/internal/fault"
	"linkfold/internal/link"
	"linkfold/internal/webaddr"
)

// pendingEditLife is how long the button that confirms an edit works.
const pendingEditLife = 24 * time.Hour

// pendingEdit is a command that named an alias which is taken. It is kept, encrypted, until the sender confirms it.
type pendingEdit struct {
	Options grammar.Options
	// Version is that of the link as the question showed it.
	Version int
}

// editToken binds a pending edit to the user who was asked and to the link that they were asked about.
func (r *request) editToken(key link.Key, id string) string {
	return fmt.Sprintf("slack offer %d %s %s", r.actor.User.ID, key.ID(), id)
}

func (r *request) keepPending(ctx context.Context, key link.Key, id string, edit pendingEdit) error {
	kept, err := json.Marshal(edit)
	if err != nil {
		return err
	}
	return r.Once.Keep(ctx, r.editToken(key, id), kept, pendingEditLife)
}

func (r *request) recallPending(ctx context.Context, key link.Key, id string) (edit pendingEdit, err error) {
	kept, err := r.Once.Recall(ctx, r.editToken(key, id))
	if err != nil {
		return edit, err
	}
	if kept == nil {
		return edit, fault.New(fault.NotFound, "", "That offer has lapsed, so nothing was changed. Send the command again.")
	}
	err = json.Unmarshal(kept, &edit)
	return edit, err
}

// askToEdit asks whether options should be applied to l, unless they would change nothing.
func (r *request) askToEdit(ctx context.Context, l *link.Link, options grammar.Options, again bool) (view.Page, error) {
	destination, err := webaddr.Parse(options.URLs[0])
	if err != nil {
		return view.Page{}, err
	}
	settings := options
	settings.URLs = nil
	shown := view.PendingEdit{ID: rand.Text(), URL: destination.String(), AskedAgain: again}
	shown.WithSettings = settings.Changes()
	if shown.URL == l.URL && !shown.WithSettings {
		heading := view.Existing
		if l.Owner.ID != r.actor.User.ID {
			heading = view.AlreadyThere
		}
		return r.withShareAndQR(r.render.Card(heading, l), options, l), nil
	}
	err = r.keepPending(ctx, l.Key, shown.ID, pendingEdit{Options: options, Version: l.Version})
	return r.render.ConfirmEdit(l, shown), err
}

// confirmEdit applies a pending edit to the link as it was shown. If the link has changed since, it asks again.
func (r *request) confirmEdit(ctx context.Context, l *link.Link, id string) (view.Page, error) {
	edit, err := r.recallPending(ctx, l.Key, id)
	if err != nil {
		return view.Page{}, err
	}
	if l.Version != edit.Version {
		return r.askToEdit(ctx, l, edit.Options, true)
	}
	patch := patchOf(edit.Options)
	patch.IfVersion = &edit.Version
	page, err := r.update(ctx, l.Key, patch)
	if err != nil {
		return view.Page{}, err
	}
	return r.withShareAndQR(page, edit.Options, l), nil
}
