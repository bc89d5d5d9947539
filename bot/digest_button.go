package bot

import (
	"context"
	"encoding/json"

	"linkfold/bot/view"
	"linkfold/internal/digest"
	"linkfold/internal/fault"
)

// runDigestButton answers a button for which view.Button.IsAboutDigests holds.
func (r *request) runDigestButton(ctx context.Context, button view.Button) (view.Page, error) {
	if button.Action == view.ActionStopDigest {
		d, err := r.stopDigest(ctx, button.Digest)
		if err != nil {
			return view.Page{}, err
		}
		return r.render.Stopped(r.nameDigests(ctx, []digest.Digest{d}), 1), nil
	}
	if err := r.requireToken(); err != nil {
		return view.Page{}, err
	}
	switch button.Action {
	case view.ActionDigests:
		return r.listDigests(ctx, view.DigestList{Everyone: button.Subject().Everyone, Skipped: button.Skip})
	case view.ActionNewDigest:
		state := r.newFormState()
		state.Digest, state.Subject = true, button.Of
		return r.drawDigestForm(ctx, state, nil, nil)
	default:
		d, err := r.digests.Get(ctx, digest.Asker{Address: r.sender.ID}, button.Digest)
		if err != nil {
			return view.Page{}, err
		}
		return r.previewDigest(ctx, d)
	}
}

func (r *request) drawDigestForm(
	ctx context.Context, state formState, values view.Values, problems []string,
) (view.Page, error) {
	encoded, err := json.Marshal(state)
	if err != nil {
		return view.Page{}, err
	}
	form := view.Form{Values: values, Problems: problems, State: string(encoded)}
	if state.Subject == nil {
		return r.render.DigestForm(form, nil), nil
	}
	scope, err := r.scopeOf(ctx, *state.Subject)
	return r.render.DigestForm(form, &scope), err
}

func (r *request) saveDigestForm(ctx context.Context, form *submission) (view.Page, error) {
	subject, err := r.subjectOfForm(ctx, form)
	if mistake := fault.From(err); mistake != nil {
		err = fault.New(mistake.Code, string(view.FieldLinks), "%s", mistake.Message)
	}
	if err != nil {
		return view.Page{}, err
	}
	recipient := r.addressOf(form.values[view.FieldConversation])
	return r.subscribe(ctx, r.newDigest(ctx, subject, form.values.Schedule(), recipient))
}

func (r *request) subjectOfForm(ctx context.Context, form *submission) (digest.Subject, error) {
	if form.state.Subject != nil {
		return *form.state.Subject, nil
	}
	c, err := r.parser().Links(form.values[view.FieldLinks])
	if err != nil {
		return digest.Subject{}, err
	}
	return r.subjectOf(ctx, c)
}
