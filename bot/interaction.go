package bot

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"
	"time"

	"github.com/slack-go/slack"

	"linkfold/bot/grammar"
	"linkfold/bot/transport"
	"linkfold/bot/view"
	"linkfold/internal/account"
	"linkfold/internal/fault"
	"linkfold/internal/link"
	"linkfold/internal/sharing"
)

// HandleInteraction answers a button, a form or the message shortcut.
func (b *Bot) HandleInteraction(ctx context.Context, in transport.Interaction, ack *transport.Ack) {
	user := account.SlackUser{ID: in.User.ID, TeamID: cmp.Or(in.User.TeamID, in.Team.ID), EnterpriseID: in.Enterprise.ID}
	r := b.newRequest(sender{
		SlackUser: user, name: in.User.Username, mayJoin: in.Type == slack.InteractionTypeMessageAction,
		external: user.EnterpriseID == "" && in.Team.ID != "" && user.TeamID != in.Team.ID,
	})
	r.responseURL, r.triggerID, r.channelID = in.ResponseURL, in.TriggerID, in.Container.ChannelID
	r.threadTS = cmp.Or(in.Container.ThreadTs, in.Message.ThreadTS)
	if in.View.Type == slack.VTModal {
		r.modalID = in.View.ID
	}
	switch {
	case in.Type == slack.InteractionTypeViewSubmission:
		r.submit(ctx, in, ack)
	case in.Type == slack.InteractionTypeMessageAction:
		ack.SendEmpty()
		work := func(ctx context.Context) (view.Page, error) { return r.shortenMessage(ctx, in.Message.Text) }
		r.serveOnce(ctx, in.Message.Text, ack, func(ctx context.Context) { r.serve(ctx, work) })
	case in.Type == slack.InteractionTypeBlockActions && len(in.Actions) > 0:
		ack.SendEmpty()
		button, ok := buttonOf(in.Actions[0])
		if !ok {
			return
		}
		r.wantsModal = button.OpensForm() || in.View.Type == slack.VTHomeTab && button.Action != view.ActionHome
		r.openToAnyone = button.Action == view.ActionStopDigest
		r.serveOnce(ctx, in.Actions[0].Value, ack, func(ctx context.Context) { r.servePress(ctx, in, button, ack) })
	}
}

// buttonOf reads a press. A search that is entered in the Home tab counts as a press of its page.
func buttonOf(action slack.BlockAction) (button view.Button, ok bool) {
	if action.ActionID == view.SearchInput {
		listing := view.Listing{Team: true, Search: grammar.Emoji(strings.TrimSpace(action.Value))}
		return view.Button{Action: view.ActionHome, Listing: listing}, true
	}
	err := json.Unmarshal([]byte(action.Value), &button)
	return button, err == nil
}

func (r *request) shortenMessage(ctx context.Context, text string) (view.Page, error) {
	urls := grammar.URLsIn(text)
	if len(urls) == 0 {
		return view.Page{}, fault.Invalid("", "The text of that message has no links to shorten.")
	}
	if len(urls) > grammar.MaxURLs {
		return view.Page{}, fault.Invalid("", "That message has %d links, and I take %d at a time. "+
			"Paste them in parts after `%s`.", len(urls), grammar.MaxURLs, r.render.Command)
	}
	page, _, err := r.shorten(ctx, urls, link.Draft{})
	return page, err
}

func (r *request) runButton(ctx context.Context, button view.Button) (view.Page, error) {
	r.replace = button.ReplacesMessage()
	switch {
	case button.Action == view.ActionCreate:
		return r.openNewForm(ctx, view.Values{view.FieldAlias: button.Alias, view.FieldDomain: button.Domain})
	case button.Action == view.ActionReclaim:
		return r.reclaim(ctx, button.EditID)
	case button.Action == view.ActionList:
		return r.list(ctx, button.Listing)
	case button.Action == view.ActionHome:
		return view.Page{}, r.updateHome(ctx, button.Listing)
	case button.Action == view.ActionStats || button.Action == view.ActionTop:
		return r.runReportButton(ctx, button)
	case button.IsAboutDigests():
		return r.runDigestButton(ctx, button)
	}
	key, err := link.ParseID(button.Link)
	if err != nil {
		return view.Page{}, err
	}
	l, err := r.Links.Get(ctx, r.actor, key)
	if err != nil {
		return view.Page{}, err
	}
	return r.runButtonOn(ctx, l, button)
}

func (r *request) runButtonOn(ctx context.Context, l *link.Link, button view.Button) (view.Page, error) {
	switch button.Action {
	case view.ActionShare:
		r.toShare = []*link.Link{withRest(l, button.Rest)}
		return view.Page{}, nil
	case view.ActionQR:
		return r.qr(l), nil
	case view.ActionEdit, view.ActionReschedule:
		return r.openEditForm(ctx, l)
	case view.ActionGive:
		return r.openGiveForm(ctx, l)
	case view.ActionSharing:
		level, _ := sharing.Parse(button.Sharing)
		return r.update(ctx, l.Key, link.PatchOf(link.Draft{Sharing: &level}))
	case view.ActionForwardPath:
		return r.update(ctx, l.Key, link.PatchOf(link.Draft{Switches: link.Switches{ForwardPath: true}}))
	case view.ActionPutBack:
		return r.putBack(ctx, l, button.Version)
	case view.ActionConfirm:
		return r.confirmEdit(ctx, l, button.EditID)
	case view.ActionArchive:
		return r.archive(ctx, l)
	case view.ActionRestore:
		return r.restore(ctx, l, link.Patch{})
	case view.ActionSeparate:
		page, _, err := r.shorten(ctx, []string{l.URL}, link.Draft{Domain: l.Domain, ForceNew: true})
		return page, err
	case view.ActionExtend:
		return r.extend(ctx, l, time.Unix(button.Until, 0))
	default:
		return r.render.Card(view.Shown, l), nil
	}
}
