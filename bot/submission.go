package bot

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strings"

	"github.com/slack-go/slack"

	"linkfold/bot/grammar"
	"linkfold/bot/view"
	"linkfold/bot/wire"
	"linkfold/internal/fault"
	"linkfold/internal/link"
)

// submit answers a submitted form. The result goes to the conversation that the
// form came from, and where that is not possible it takes the form's place.
func (s *session) submit(ctx context.Context, in wire.Interaction, ack *wire.Ack) {
	var state formState
	if json.Unmarshal([]byte(in.View.PrivateMetadata), &state) != nil {
		return
	}
	s.Command, s.responseURL, s.threadTS, s.replace = state.Command, state.ResponseURL, state.ThreadTS, state.Replace
	ack.Meanwhile(slack.NewUpdateViewSubmissionResponse(view.Working().Modal()))

	values := view.ReadForm(in.View.State)
	mistakes := map[string]string{}
	page, err := s.run(ctx, func(ctx context.Context) (view.Page, error) { return s.save(ctx, state, values, mistakes) })
	switch {
	case err != nil:
		message := s.explain(ctx, err)
		if len(mistakes) == 0 {
			mistakes[string(fieldOf(err, values))] = message
		}
		if ack.With(slack.NewErrorsViewSubmissionResponse(mistakes)) {
			return
		}
		// The form has made way for the interim answer, so it is drawn again with what was typed.
		if page, err = s.drawForm(ctx, state, values, message); err != nil {
			page = view.Problem(message)
		}
		s.show(ctx, page)
	case s.responseURL != "" && s.say(ctx, page) == nil && ack.Empty():
	case !ack.With(slack.NewUpdateViewSubmissionResponse(page.WithoutSharing().Modal())):
		s.show(ctx, page.WithoutSharing())
	}
	s.followUp(ctx)
}

// fieldOf picks the input beside which err is shown. Slack drops an error for an input that the form lacks.
func fieldOf(err error, values view.Values) view.Field {
	var field view.Field
	if mistake := fault.From(err); mistake != nil {
		field = view.Field(mistake.Field)
	}
	if field == view.FieldPermanent {
		return view.FieldOptions
	}
	if _, shown := values[field]; shown {
		return field
	}
	return view.FieldURL
}

// save makes or edits the link. It notes in mistakes every input that cannot be read.
func (s *session) save(ctx context.Context, state formState, values view.Values, mistakes map[string]string) (view.Page, error) {
	f := formReader{values: values, was: state.Was, mistakes: mistakes}
	verbatim := func(text string) (string, error) { return text, nil }
	ticked := func(string) (bool, error) { return true, nil }
	patch := link.Patch{
		Title:        read(&f, view.FieldTitle, verbatim),
		Tags:         read(&f, view.FieldTags, link.SplitTags),
		ExpiresAt:    read(&f, view.FieldExpires, nilIfNone(s.parser().Expiry)),
		ActiveFrom:   read(&f, view.FieldStarts, nilIfNone(s.parser().Start)),
		MaxClicks:    read(&f, view.FieldMax, nilIfNone(grammar.Limit)),
		Password:     read(&f, view.FieldPassword, verbatim),
		ForwardQuery: read(&f, view.FieldForward, ticked),
		Permanent:    read(&f, view.FieldPermanent, ticked),
	}
	if f.err != nil {
		return view.Page{}, f.err
	}
	if state.Link == "" {
		draft := draftOf(patch)
		draft.Alias, draft.Domain = strings.TrimSpace(values[view.FieldAlias]), values[view.FieldDomain]
		draft.ForceNew = values[view.FieldNew] == view.Ticked
		return s.shorten(ctx, []string{values[view.FieldURL]}, draft, values[view.FieldShare] == view.Ticked)
	}
	if url := read(&f, view.FieldURL, verbatim); url.Value != "" {
		patch.URL = url
	}
	// A password of spaces is no wish to remove the present one.
	patch.Password.Given = patch.Password.Value != "" || values[view.FieldUnlock] == view.Ticked
	key, err := link.ParseID(state.Link)
	if err != nil {
		return view.Page{}, err
	}
	return s.update(ctx, key, patch)
}

type formReader struct {
	values   view.Values
	was      map[view.Field]uint32
	mistakes map[string]string
	err      error
}

// read returns a field that was changed in the form. One that was emptied is cleared.
func read[T any](f *formReader, field view.Field, parse func(string) (T, error)) (changed link.Optional[T]) {
	text := f.values[field]
	if changed.Given = checksum(text) != f.was[field]; !changed.Given || strings.TrimSpace(text) == "" {
		return changed
	}
	value, err := parse(text)
	if mistake, ok := errors.AsType[*fault.Error](err); ok {
		// Slack shows these as plain text.
		f.mistakes[string(field)], f.err = strings.ReplaceAll(mistake.Message, "`", ""), cmp.Or(f.err, err)
	}
	return link.To(value)
}

func nilIfNone[T comparable](parse func(string) (T, error)) func(string) (*T, error) {
	return func(text string) (*T, error) {
		value, err := parse(text)
		return orNil(value), err
	}
}
