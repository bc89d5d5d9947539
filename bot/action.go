package bot

import (
	"context"
	"time"

	"linkfold/bot/view"
	"linkfold/internal/fault"
	"linkfold/internal/link"
)

// The actions in this file are shared by commands, buttons, shortcuts and forms.

// shorten makes a link like draft for each of urls, and returns those that were not refused.
func (r *request) shorten(ctx context.Context, urls []string, draft link.Draft) (view.Page, []*link.Link, error) {
	drafts := make([]link.Draft, len(urls))
	for i, url := range urls {
		draft.URL = url
		drafts[i] = draft
	}
	results, err := r.Links.CreateMany(ctx, r.actor, drafts)
	if err != nil {
		return view.Page{}, nil, err
	}
	var made []*link.Link
	for _, result := range results {
		if result.Err == nil {
			made = append(made, result.Link)
		}
	}
	if len(made) == 0 {
		return view.Page{}, nil, results[0].Err
	}
	r.changed = true
	return r.render.Shortened(urls, results), made, nil
}

func (r *request) update(ctx context.Context, key link.Key, patch link.Patch) (view.Page, error) {
	l, err := r.Links.Update(ctx, r.actor, key, patch)
	return r.changedCard(view.Saved, l, err)
}

func (r *request) archive(ctx context.Context, l *link.Link) (view.Page, error) {
	l, err := r.Links.Archive(ctx, r.actor, l.Key)
	return r.changedCard(view.Archived, l, err)
}

// restore applies the expiry and the click limit of patch, if it has them.
func (r *request) restore(ctx context.Context, l *link.Link, patch link.Patch) (view.Page, error) {
	restored, err := r.Links.Restore(ctx, r.actor, l.Key, patch)
	if refusal := fault.From(err); refusal != nil && refusal.Field == string(link.FieldMaxClicks) {
		err = fault.New(refusal.Code, refusal.Field, "%s Try `%s restore %s max %d`.",
			refusal.Message, r.render.Command, l.ShortURL, l.Spent+10)
	}
	return r.changedCard(view.Restored, restored, err)
}

// extend never shortens a link's life: the button may be pressed twice, or long after another edit.
func (r *request) extend(ctx context.Context, l *link.Link, until time.Time) (view.Page, error) {
	lastsUntil := func(l *link.Link) bool { return l.ExpiresAt.IsZero() || !until.After(l.ExpiresAt) }
	if lastsUntil(l) {
		return r.render.Card(view.Shown, l), nil
	}
	patch := link.PatchOf(link.Draft{ExpiresAt: &until})
	if l.IsArchived() {
		restored, err := r.Links.Restore(ctx, r.actor, l.Key, patch)
		return r.changedCard(view.Extended, restored, err)
	}
	patch.IfVersion = &l.Version
	extended, err := r.Links.Update(ctx, r.actor, l.Key, patch)
	if fault.Is(err, fault.InvalidInput) {
		// The other half of a double click may have come between.
		latest, readErr := r.Links.Get(ctx, r.actor, l.Key)
		if readErr == nil && lastsUntil(latest) {
			return r.render.Card(view.Shown, latest), nil
		}
	}
	return r.changedCard(view.Extended, extended, err)
}

// changedCard returns the reply to a change of l, unless the change failed.
func (r *request) changedCard(heading view.Heading, l *link.Link, err error) (view.Page, error) {
	if err != nil {
		return view.Page{}, err
	}
	r.changed, r.homeAfter.Team = true, l.Owner.ID != r.actor.User.ID && l.Sharing.IsShared()
	return r.render.Card(heading, l), nil
}

func (r *request) qr(l *link.Link) view.Page { return view.QR(l, isPublic(r.Domains.BaseURL())) }
