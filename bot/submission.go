package bot

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/slack-go/slack"

	"linkfold/bot/grammar"
	"linkfold/bot/transport"
	"linkfold/bot/view"
	"linkfold/internal/fault"
	"linkfold/internal/link"
	"linkfold/internal/sharing"
)

// submission is a form as it came back.
type submission struct {
	state  formState
	values view.Values
	// shareURL is the response URL through which a new link is shared, or empty if there is none.
	shareURL string
	// changed and mistakes are filled in as the inputs are read.
	changed  []link.Field
	mistakes error
}

// submit answers a submitted form, once however often it is sent.
func (r *request) submit(ctx context.Context, in transport.Interaction, ack *transport.Ack) {
	var state formState
	if json.Unmarshal([]byte(in.View.PrivateMetadata), &state) != nil {
		return
	}
	r.render.Command = state.Command
	r.responseURL, r.threadTS, r.replace = state.ResponseURL, state.ThreadTS, state.Replace
	ack.SetInterim(slack.NewUpdateViewSubmissionResponse(view.Working().Modal()))

	form := &submission{state: state, values: view.ReadForm(in.View.State), shareURL: state.ResponseURL}
	if len(in.ResponseURLs) > 0 {
		form.shareURL = in.ResponseURLs[0].ResponseURL
	}
	// The key is the same for every submission of one form with the same input, whatever its trigger.
	key := fmt.Sprintf("form %q %q", []string{in.User.ID, in.View.ID, in.View.PrivateMetadata}, form.values)
	err := r.withinBudget(ctx, key, func(ctx context.Context) error {
		_, err := r.runOnce(ctx, key, ack, func() bool {
			page, err := r.run(ctx, func(ctx context.Context) (view.Page, error) { return r.saveForm(ctx, form) })
			if err != nil {
				r.showFormErrors(ctx, form, err, ack)
				return false
			}
			r.showFormResult(ctx, page.Append(r.share(ctx, form.shareURL)), ack)
			return true
		})
		return err
	})
	if err != nil {
		r.showFormErrors(ctx, form, err, ack)
	}
}

// showFormResult shows a page in the conversation that the form came from, or else in the form's place.
func (r *request) showFormResult(ctx context.Context, page view.Page, ack *transport.Ack) {
	closed := r.responseURL != "" && r.sendMessage(ctx, page) == nil && ack.SendEmpty()
	if !closed && !ack.Send(slack.NewUpdateViewSubmissionResponse(page.WithoutSharing().Modal())) {
		r.show(ctx, page.WithoutSharing())
	}
	r.refreshHome(ctx)
}

// showFormErrors shows each mistake of err beside its input.
func (r *request) showFormErrors(ctx context.Context, form *submission, err error, ack *transport.Ack) {
	messages, mistakes := r.explain(ctx, err), fault.All(err)
	byInput := map[string]string{}
	for i, message := range messages {
		input := string(form.values.InputFor(link.FieldURL))
		if i < len(mistakes) {
			input = string(form.values.InputFor(link.Field(mistakes[i].Field)))
		}
		byInput[input] = strings.TrimSpace(byInput[input] + " " + view.InputError(message))
	}
	if ack.Send(slack.NewErrorsViewSubmissionResponse(byInput)) {
		return
	}
	// The interim answer has replaced the form, so it is drawn again with what was typed.
	page, err := r.drawForm(ctx, form.state, form.values, messages)
	if err != nil {
		page = view.Problem(messages...)
	}
	r.show(ctx, page)
}

// saveForm makes or edits the link, or sets up the digest.
func (r *request) saveForm(ctx context.Context, form *submission) (view.Page, error) {
	if form.state.Digest {
		return r.saveDigestForm(ctx, form)
	}
	draft := form.readDraft(r.parser())
	if form.mistakes != nil && draft.URL != "" {
		// The form does not reach the core, so a mistake in its URL is looked for here.
		_, err := r.Domains.CleanDestination("url", draft.URL)
		return view.Page{}, errors.Join(err, form.mistakes)
	}
	if form.mistakes != nil {
		return view.Page{}, form.mistakes
	}
	if form.state.Link != "" {
		key, err := link.ParseID(form.state.Link)
		if err != nil {
			return view.Page{}, err
		}
		if form.state.Giving {
			return r.saveGift(ctx, key, form.values[view.FieldRecipient])
		}
		// An input that was emptied clears its option, except that an empty URL keeps the destination.
		cleared := slices.DeleteFunc(form.changed, func(field link.Field) bool { return field == link.FieldURL })
		return r.update(ctx, key, link.PatchOf(draft, cleared...))
	}
	r.placeAlias(&draft)
	page, made, err := r.shorten(ctx, []string{draft.URL}, draft)
	if errors.Is(err, link.ErrReclaimable) {
		return view.Page{}, fault.New(fault.AliasTaken, string(view.FieldAlias),
			"%s To do so, tick “%s” below.", fault.From(err).Message, view.ReclaimLabel)
	}
	if own := r.linkWithAlias(ctx, draft, err); own != nil && own.Owner.ID == r.actor.User.ID {
		return view.Page{}, fault.New(fault.AliasTaken, string(view.FieldAlias),
			"You already have a link with that name. Choose another, or change where it leads with `%s edit %s`.",
			r.render.Command, own.ShortURL)
	}
	if form.values[view.FieldShare] == link.On {
		r.toShare = made
	}
	return page, err
}

func (r *request) saveGift(ctx context.Context, key link.Key, slackUserID string) (view.Page, error) {
	l, err := r.Links.Get(ctx, r.actor, key)
	if err != nil {
		return view.Page{}, err
	}
	return r.give(ctx, l, slackUserID)
}

// readDraft reads the inputs that were changed in the form.
func (s *submission) readDraft(parser grammar.Parser) link.Draft {
	asTyped := func(typed string) (string, error) { return typed, nil }
	text := func(typed string) (string, error) { return grammar.Emoji(typed), nil }
	tags := func(typed string) ([]string, error) { return link.SplitTags(grammar.Emoji(typed)) }
	draft := link.Draft{
		URL:          readInput(s, link.FieldURL, asTyped),
		Title:        readInput(s, link.FieldTitle, text),
		Tags:         readInput(s, link.FieldTags, tags),
		ExpiresAt:    nilIfZero(readInput(s, link.FieldExpiresAt, parser.Expiry)),
		ActiveFrom:   nilIfZero(readInput(s, link.FieldActiveFrom, parser.Start)),
		MaxClicks:    nilIfZero(readInput(s, link.FieldMaxClicks, grammar.Limit)),
		Password:     readInput(s, link.FieldPassword, grammar.Password),
		Alias:        grammar.Emoji(strings.TrimSpace(s.values[view.FieldAlias])),
		Domain:       s.values[view.FieldDomain],
		ForceNew:     s.values[view.FieldNew] == link.On,
		ReclaimAlias: s.values[view.FieldReclaim] == link.On,
	}
	if level, ok := sharing.Parse(readInput(s, link.FieldSharing, asTyped)); ok {
		draft.Sharing = &level
	}
	for _, sw := range link.AllSwitches() {
		value := readInput(s, sw.Field, asTyped)
		if slices.Contains(s.changed, sw.Field) {
			sw.Set(&draft.Switches, cmp.Or(value, link.Off))
		}
	}
	if s.values[view.FieldUnlock] == link.On {
		if slices.Contains(s.changed, link.FieldPassword) {
			s.addMistake(link.FieldPassword, "Type a new password or tick “Remove the password”, but not both.")
		}
		s.changed = append(s.changed, link.FieldPassword)
	}
	if s.values[view.FieldShare] == link.On && s.shareURL == "" {
		s.addMistake(view.FieldConversation, "Choose where to share it, or untick “Share it”.")
	}
	return draft
}

func (s *submission) addMistake(field link.Field, message string) {
	s.mistakes = errors.Join(s.mistakes, fault.Invalid(string(field), "%s", message))
}

// readInput parses an input, and notes whether it was changed. One that is unchanged or empty gives the zero value.
func readInput[T any](s *submission, field link.Field, parse func(string) (T, error)) (value T) {
	text := s.values[field]
	if checksum(text) == s.state.Checksums[field] {
		return value
	}
	s.changed = append(s.changed, field)
	if strings.TrimSpace(text) == "" {
		return value
	}
	value, err := parse(text)
	if mistake := fault.From(err); mistake != nil {
		s.addMistake(field, mistake.Message)
	}
	return value
}
