package bot

import (
	"cmp"
	"context"
	"slices"
	"time"

	"linkfold/bot/grammar"
	"linkfold/bot/transport"
	"linkfold/bot/view"
	"linkfold/internal/account"
	"linkfold/internal/digest"
	"linkfold/internal/fault"
)

func (r *request) asker() digest.Asker {
	return digest.Asker{Actor: r.actor, Address: r.sender.ID, Place: r.channelID}
}

func (r *request) requireToken() error {
	if r.HasToken {
		return nil
	}
	return fault.Invalid("", "Digests are off, because Linkfold has no bot token with which to send them. "+
		"Ask an admin to set `--slack-bot-token`. Reports such as `%s top last week` work without it.", r.render.Command)
}

// runDigestCommand answers all that can be typed about digests.
func (r *request) runDigestCommand(ctx context.Context, c grammar.Command) (view.Page, error) {
	if err := r.requireToken(); err != nil {
		return view.Page{}, err
	}
	switch c.Digest.Action {
	case grammar.ListDigests:
		return r.listDigests(ctx, view.DigestList{Everyone: c.Scope.Everyone && r.actor.IsAdmin()})
	case grammar.StopDigests:
		return r.stopMatching(ctx, c)
	case grammar.PreviewDigest:
		return r.previewMatching(ctx, c)
	default:
		wanted, err := r.digestOf(ctx, c)
		if err != nil {
			return view.Page{}, err
		}
		return r.subscribe(ctx, wanted)
	}
}

// digestOf returns the digest that a command describes, with the defaults for what it leaves out.
func (r *request) digestOf(ctx context.Context, c grammar.Command) (digest.Digest, error) {
	subject, err := r.subjectOf(ctx, c)
	o := c.Digest
	schedule := digest.Schedule{
		Cadence: cmp.Or(o.Cadence, digest.Weekly), Day: max(o.Day, 1), Minute: digest.DefaultMinute,
	}
	if o.Minute != nil {
		schedule.Minute = *o.Minute
	}
	d := r.newDigest(ctx, subject, schedule, r.addressOf(o.To))
	if o.Zone != "" {
		d.Zone, d.FollowsRecipient = o.Zone, false
	}
	return d, err
}

// newDigest returns a digest of the sender's. A person gets it in their own zone, and a channel in the sender's.
func (r *request) newDigest(
	ctx context.Context, subject digest.Subject, schedule digest.Schedule, recipient string,
) digest.Digest {
	d := digest.Digest{
		Maker: r.sender.ID, MakerTeam: cmp.Or(r.sender.TeamID, r.sender.EnterpriseID), Recipient: recipient,
		Subject: subject, Schedule: schedule,
		Zone: r.render.Now.Location().String(), FollowsRecipient: !view.IsChannel(recipient),
	}
	if d.FollowsRecipient {
		d.Zone = cmp.Or(r.profileOf(ctx, recipient).zone, r.render.Now.Location()).String()
	}
	return d
}

// addressOf returns the Slack ID of a typed recipient. An app cannot post in a conversation between people, so "here"
// in one means the sender.
func (r *request) addressOf(typed string) string {
	switch {
	case typed == grammar.Here && view.IsChannel(r.channelID):
		return r.channelID
	case typed == "" || typed == grammar.Here || typed == grammar.Me:
		return r.sender.ID
	}
	return typed
}

// subscribe sets up a digest. It is kept even if Slack refuses its announcement, so that an invitation alone mends it.
func (r *request) subscribe(ctx context.Context, wanted digest.Digest) (view.Page, error) {
	scope, err := r.scopeOf(ctx, wanted.Subject)
	if err != nil {
		return view.Page{}, err
	}
	if unknown := r.profileOf(ctx, r.sender.ID); unknown.zone == nil && unknown.joinError != nil {
		// The digest would be kept in UTC, and not in the sender's zone.
		return view.Page{}, unknown.joinError
	}
	if wanted.IsForOthers() && !view.IsChannel(wanted.Recipient) {
		if _, err := r.recipient(ctx, wanted.Recipient, "a digest"); err != nil {
			return view.Page{}, err
		}
	}
	d, outcome, err := r.digests.Subscribe(ctx, r.actor, wanted)
	if err != nil {
		return view.Page{}, err
	}
	named := view.Digest{Digest: d, Scope: &scope}
	if d.IsForOthers() && (outcome != digest.Unchanged || d.Problem != "") {
		named.Problem, err = r.announce(ctx, named)
	}
	return r.render.Subscribed(named, outcome), err
}

// announce tells a digest's readers of it, which also shows whether Slack lets the app post there. It returns the
// digest's Problem.
func (r *request) announce(ctx context.Context, d view.Digest) (string, error) {
	_, _, err := r.Slack.PostMessageContext(ctx, d.Recipient, r.render.Announcement(d).Post())
	problem := transport.RefusalCode(err)
	if err != nil && problem == "" {
		r.logUndelivered(ctx, err)
		return d.Problem, nil
	}
	d.Problem = problem
	_, _, err = r.digests.Update(ctx, d.Digest)
	return problem, err
}

func (r *request) listDigests(ctx context.Context, list view.DigestList) (view.Page, error) {
	all, err := r.readDigests(ctx, list.Everyone)
	if err != nil {
		return view.Page{}, err
	}
	rest := all[min(max(list.Skipped, 0), len(all)):]
	list.HasNext = len(rest) > view.DigestsPerPage
	return r.render.Digests(list, r.nameDigests(ctx, rest)), nil
}

func (r *request) readDigests(ctx context.Context, everyone bool) ([]digest.Digest, error) {
	if everyone {
		return r.digests.ListAll(ctx, r.actor)
	}
	return r.digests.List(ctx, r.asker())
}

// nameDigests finds the names for the first page of digests, as far as the sender may know them.
func (r *request) nameDigests(ctx context.Context, digests []digest.Digest) []view.Digest {
	digests = digests[:min(len(digests), view.DigestsPerPage)]
	named := make([]view.Digest, len(digests))
	for i, d := range digests {
		named[i].Digest = d
		// Another person's subject means other links to the sender, unless it names one link or owner.
		if d.Maker != r.sender.ID && d.Link == "" && d.OwnerID == 0 {
			continue
		}
		if scope, err := r.scopeOf(ctx, d.Subject); err == nil {
			named[i].Scope = &scope
		}
	}
	return named
}

// matchingDigests returns the digests that fit all that a command says. An admin reaches a channel's by naming it.
func (r *request) matchingDigests(ctx context.Context, c grammar.Command) ([]digest.Digest, error) {
	subject, err := r.subjectOf(ctx, c)
	if err != nil {
		return nil, err
	}
	o, asker := c.Digest, r.asker()
	if r.actor.IsAdmin() && o.To != "" {
		asker.Place = r.addressOf(o.To)
	}
	all, err := r.digests.List(ctx, asker)
	return slices.DeleteFunc(all, func(d digest.Digest) bool {
		if !c.Scope.Everyone && !c.Scope.Mine {
			subject.Everyone = d.Everyone
		}
		return c.NamesLinks() && !d.Same(subject) ||
			o.To != "" && d.Recipient != r.addressOf(o.To) ||
			o.Cadence != "" && d.Cadence != o.Cadence ||
			o.Day != 0 && d.Day != o.Day
	}), err
}

// stopMatching stops the one digest that a command describes, or with "all" each that fits. "All" and "my" leave the
// digests that colleagues send to a channel alone, unless the channel is named.
func (r *request) stopMatching(ctx context.Context, c grammar.Command) (view.Page, error) {
	all, mine := c.Scope.Everyone, c.Scope.Mine
	c.Scope.Everyone, c.Scope.Mine = false, false
	matches, err := r.matchingDigests(ctx, c)
	if mine || all && c.Digest.To == "" {
		matches = slices.DeleteFunc(matches, func(d digest.Digest) bool {
			return d.Maker != r.sender.ID && d.Recipient != r.sender.ID
		})
	}
	switch {
	case err != nil:
		return view.Page{}, err
	case len(matches) == 0:
		return view.Page{}, fault.New(fault.NotFound, "", "I found no such digest to stop. `%s digests` lists yours. "+
			"To stop a colleague's digest to a channel, type this in that channel.", r.render.Command)
	case len(matches) > 1 && !all:
		return r.render.WhichDigest(r.nameDigests(ctx, matches)), nil
	}
	for _, d := range matches {
		if _, err := r.stopDigest(ctx, d.ID); err != nil {
			return view.Page{}, err
		}
	}
	return r.render.Stopped(r.nameDigests(ctx, matches), len(matches)), nil
}

// stopDigest stops a digest, and tells its maker if that is somebody else.
func (r *request) stopDigest(ctx context.Context, id string) (digest.Digest, error) {
	d, err := r.digests.Stop(ctx, r.asker(), id)
	if err == nil && d.Maker != r.sender.ID && r.HasToken {
		r.logUndelivered(ctx, r.tellMaker(ctx, d, func(render view.Renderer, named view.Digest) view.Page {
			return render.StoppedBy(named, r.sender.ID)
		}))
	}
	return d, err
}

// makerRequest returns a request in the name of a digest's maker. It makes nobody a member.
func (b *Bot) makerRequest(d digest.Digest) *request {
	return b.newRequest(sender{SlackUser: account.SlackUser{ID: d.Maker, TeamID: d.MakerTeam}})
}

// tellMaker sends the maker of a digest a message about it, unless they are no longer admitted.
func (b *Bot) tellMaker(ctx context.Context, d digest.Digest, draw func(view.Renderer, view.Digest) view.Page) error {
	r := b.makerRequest(d)
	page, err := r.run(ctx, func(ctx context.Context) (view.Page, error) {
		return draw(r.render, r.nameDigests(ctx, []digest.Digest{d})[0]), nil
	})
	if isShutOut(err) {
		return nil
	}
	if err == nil {
		_, _, err = b.Slack.PostMessageContext(ctx, d.Maker, page.Post())
	}
	return err
}

// previewMatching shows the sender's digest that a command describes, or else what such a digest would be.
func (r *request) previewMatching(ctx context.Context, c grammar.Command) (view.Page, error) {
	matches, err := r.matchingDigests(ctx, c)
	matches = slices.DeleteFunc(matches, func(d digest.Digest) bool { return d.Maker != r.sender.ID })
	switch {
	case err != nil:
		return view.Page{}, err
	case len(matches) == 1:
		return r.previewDigest(ctx, matches[0])
	case len(matches) > 1:
		return r.render.WhichDigest(r.nameDigests(ctx, matches)), nil
	}
	d, err := r.digestOf(ctx, c)
	if err != nil {
		return view.Page{}, err
	}
	return r.previewDigest(ctx, d)
}

func (r *request) previewDigest(ctx context.Context, d digest.Digest) (view.Page, error) {
	report, err := r.readDigest(ctx, d, d.LastPeriod(r.Now().In(d.Location())))
	if err != nil {
		return view.Page{}, err
	}
	return r.render.IssuePreview(d, report), nil
}

// readDigest reads a digest's report as the sender may see it now.
func (r *request) readDigest(ctx context.Context, d digest.Digest, covered digest.Period) (view.Report, error) {
	period := grammar.Period{Name: "in " + covered.From.Format("January"), From: covered.From, To: covered.To}
	if d.Cadence == digest.Weekly {
		period.Name = "in the week"
	}
	if d.Cadence == digest.Weekly && r.Now().Sub(covered.To) < 7*24*time.Hour {
		period.Name = "last week"
	}
	query := statsQuery(r.Now().In(d.Location()), period)
	query.TopLinks, query.SeriesOnly = view.ListSize, true
	report, err := r.readReport(ctx, d.Subject, period, query)
	report.ForOthers = d.IsForOthers()
	return report, err
}
