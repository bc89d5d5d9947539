package bot

import (
	"cmp"
	"context"

	"github.com/slack-go/slack"

	"linkfold/bot/transport"
	"linkfold/bot/view"
	"linkfold/internal/account"
	"linkfold/internal/fault"
	"linkfold/internal/link"
	"linkfold/internal/webaddr"
)

// maxUnfurls bounds the lookups that one message can cause.
const maxUnfurls = 10

// HandleEvent acts on an event once, however often and to whichever nodes Slack delivers it.
func (b *Bot) HandleEvent(ctx context.Context, event transport.Event) {
	opensHome := event.Inner.Type == "app_home_opened" && event.Inner.Tab == "home"
	if !b.HasToken || !opensHome && event.Inner.Type != "link_shared" {
		return
	}
	user := account.SlackUser{ID: event.Inner.User, TeamID: event.TeamID, EnterpriseID: event.EnterpriseID}
	r := b.newRequest(sender{SlackUser: user, mayJoin: true})
	err := r.withinBudget(ctx, "", func(ctx context.Context) error {
		claiming, cancel := context.WithTimeout(ctx, workTime)
		defer cancel()
		first, err := b.Store.ClaimSlackEvent(claiming, event.ID, b.Now())
		switch {
		case err != nil || !first:
		case opensHome:
			r.logUndelivered(ctx, r.openHome(ctx))
		default:
			r.logUndelivered(ctx, b.unfurl(ctx, event))
		}
		return err
	})
	if err != nil {
		// Nobody waits for the answer to an event, so this only logs.
		r.explain(ctx, err)
	}
}

func (r *request) openHome(ctx context.Context) error {
	page, err := r.run(ctx, func(ctx context.Context) (view.Page, error) { return r.home(ctx, view.Listing{}) })
	if err != nil {
		// This also wipes the links that somebody who is now refused saw last time.
		page = r.errorPage(ctx, err)
	}
	return r.publishHome(ctx, page)
}

func (r *request) updateHome(ctx context.Context, listing view.Listing) error {
	page, err := r.home(ctx, listing)
	if err != nil {
		return err
	}
	return r.publishHome(ctx, page)
}

func (r *request) publishHome(ctx context.Context, page view.Page) error {
	_, err := r.Slack.PublishViewContext(ctx, slack.PublishViewContextRequest{UserID: r.sender.ID, View: page.Home()})
	return err
}

func (b *Bot) unfurl(ctx context.Context, event transport.Event) error {
	unfurls := map[string]slack.Attachment{}
	for _, shared := range event.Inner.Links[:min(len(event.Inner.Links), maxUnfurls)] {
		preview, err := b.preview(ctx, shared.URL)
		if err != nil && !fault.Is(err, fault.Unavailable) {
			return err
		}
		if blocks := preview.Description(); len(blocks) > 0 {
			unfurls[shared.URL] = slack.Attachment{Blocks: slack.Blocks{BlockSet: blocks}}
		}
	}
	var err error
	switch in := event.Inner; {
	case len(unfurls) == 0:
	case in.UnfurlID != "" && in.Source != "":
		_, _, _, err = b.Slack.UnfurlMessageByIDContext(ctx, in.UnfurlID, in.Source, unfurls)
	default:
		_, _, _, err = b.Slack.UnfurlMessageContext(ctx, cmp.Or(in.Channel, in.ChannelID), in.MessageTS, unfurls)
	}
	return err
}

// preview is what a visitor who has not signed in could learn of a short link, with no visit counted.
func (b *Bot) preview(ctx context.Context, shortURL string) (view.Preview, error) {
	preview := view.Preview{ShortURL: shortURL}
	domain, path, ok := b.Domains.ParseShortURL(shortURL)
	if !ok {
		return preview, nil
	}
	target, err := b.Links.Resolve(ctx, domain.Name, path)
	if err == nil {
		address, _ := webaddr.Parse(shortURL) // ParseShortURL has read it.
		preview.Answer, err = b.Links.Preview(ctx, target, &link.Visitor{Host: domain.Name, Path: address.Path()})
	}
	return preview, err
}
