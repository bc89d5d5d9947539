package bot

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"hash/crc32"
	"maps"

	"linkfold/bot/grammar"
	"linkfold/bot/view"
	"linkfold/internal/digest"
	"linkfold/internal/fault"
	"linkfold/internal/link"
)

// formState travels in an open form, so that any node can take its submission.
type formState struct {
	// ID tells this form from any other that the same modal has held.
	ID string `json:"opening"`
	// Link, ShortURL and HasPassword describe the link under edit.
	Link        string `json:"link,omitempty"`
	ShortURL    string `json:"short,omitempty"`
	HasPassword bool   `json:"locked,omitempty"`
	// Colleague, DestinationHidden and Giving decide which inputs the form has, as in view.Form.
	Colleague         bool `json:"colleague,omitempty"`
	DestinationHidden bool `json:"hidden,omitempty"`
	Giving            bool `json:"giving,omitempty"`
	// Digest makes it the form for a digest, which asks for the links unless it has a Subject.
	Digest  bool            `json:"digest,omitempty"`
	Subject *digest.Subject `json:"of,omitempty"`
	// Checksums has one for each value as the form opened. An edit sends only what was changed
	// in the form, and so does not undo what somebody else changed meanwhile.
	Checksums map[link.Field]uint32 `json:"was,omitempty"`

	// The rest leads back to the conversation, if the form was opened from one.
	Command     string `json:"command"`
	ResponseURL string `json:"respond,omitempty"`
	ThreadTS    string `json:"thread,omitempty"`
	Replace     bool   `json:"replace,omitempty"`
}

// checksum is 0 for a blank text, as is a missing entry of Checksums.
func checksum(text string) uint32 { return crc32.ChecksumIEEE([]byte(grammar.Comparable(text))) }

func (r *request) newFormState() formState {
	return formState{
		ID: rand.Text(), Checksums: map[link.Field]uint32{},
		Command: r.render.Command, ResponseURL: r.responseURL, ThreadTS: r.threadTS, Replace: r.replace,
	}
}

// openNewForm returns the form to make a link, which starts with values.
func (r *request) openNewForm(ctx context.Context, values view.Values) (view.Page, error) {
	return r.drawForm(ctx, r.newFormState(), values, nil)
}

// openEditForm returns the form to edit as much of l as the sender may.
func (r *request) openEditForm(ctx context.Context, l *link.Link) (view.Page, error) {
	if !l.CanEdit {
		return view.Page{}, onlyOwner(l, "change it")
	}
	if !r.HasToken {
		return view.Page{}, fault.Invalid("", "Forms are off until an admin sets a bot token, so type the change: "+
			"`%s edit %s NEW-URL title \"…\" expires 7d`. Each part is optional.", r.render.Command, l.ShortURL)
	}
	state := r.newFormState()
	state.Link, state.ShortURL, state.HasPassword = l.ID(), l.ShortURL, l.HasPassword()
	state.Colleague, state.DestinationHidden = !l.CanManage, l.DestinationHidden
	values := r.render.FormValues(l.Settings)
	maps.DeleteFunc(values, func(field link.Field, _ string) bool { return !l.MayChange(field) })
	for field, value := range values {
		state.Checksums[field] = checksum(value)
	}
	return r.drawForm(ctx, state, values, nil)
}

// openGiveForm returns the form that asks to whom l is given.
func (r *request) openGiveForm(ctx context.Context, l *link.Link) (view.Page, error) {
	if !l.MayChange(link.FieldOwner) {
		return view.Page{}, onlyOwner(l, "give it away")
	}
	state := r.newFormState()
	state.Link, state.ShortURL, state.Giving = l.ID(), l.ShortURL, true
	return r.drawForm(ctx, state, nil, nil)
}

func (r *request) drawForm(
	ctx context.Context, state formState, values view.Values, problems []string,
) (view.Page, error) {
	if state.Digest {
		return r.drawDigestForm(ctx, state, values, problems)
	}
	domains, err := r.Domains.List(ctx, r.actor)
	if err != nil {
		return view.Page{}, err
	}
	encoded, err := json.Marshal(state)
	form := view.Form{
		Editing: state.ShortURL, HasPassword: state.HasPassword, Domains: domains,
		Colleague: state.Colleague, DestinationHidden: state.DestinationHidden, Giving: state.Giving,
		Values: values, Problems: problems, State: string(encoded),
	}
	return r.render.Form(form), err
}
