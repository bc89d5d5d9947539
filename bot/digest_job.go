package bot

import (
	"context"
	"errors"
	"time"

	"linkfold/bot/transport"
	"linkfold/bot/view"
	"linkfold/internal/account"
	"linkfold/internal/digest"
	"linkfold/internal/fault"
	"linkfold/internal/wait"
)

const (
	// DigestInterval is how often a node looks for due digests. When there are none, that is one read of an index.
	DigestInterval = 2 * time.Second
	// digestBatch bounds the digests that one run holds in memory.
	digestBatch = 200
	// digestPause keeps to the 100 calls of users.info that Slack allows in a minute, and recipientPause to its one
	// message a second in each conversation.
	digestPause    = 600 * time.Millisecond
	recipientPause = time.Second
	// sendingGrace is how long a node that is stopping goes on with a digest that it has begun to send.
	sendingGrace = 3 * time.Second
)

// HasDueDigests reports whether SendDigests has anything to do.
func (b *Bot) HasDueDigests(ctx context.Context) (bool, error) {
	due, err := b.digests.Due(ctx, 1)
	return len(due) > 0, err
}

// SendDigests sends the digests that are due, one at a time. After each it rests for at least as long as that one took,
// so that however many fall due at once, they keep one connection to the database busy for half of the time at most.
func (b *Bot) SendDigests(ctx context.Context) error {
	due, err := b.digests.Due(ctx, digestBatch)
	for i, d := range due {
		began := time.Now()
		if err := b.sendDigest(ctx, d); err != nil {
			return err
		}
		pause := digestPause
		if i+1 == len(due) || due[i+1].Recipient == d.Recipient {
			pause = recipientPause
		}
		if !wait.Sleep(ctx, max(pause, time.Since(began))) {
			return ctx.Err()
		}
	}
	return err
}

// sendDigest deals with one digest that is due. Its error is the database's, and the digest is then due as before.
func (b *Bot) sendDigest(ctx context.Context, d digest.Digest) error {
	if d.FollowsRecipient {
		if zone := b.profileOf(ctx, d.Recipient).zone; zone != nil && zone.String() != d.Zone {
			_, _, err := b.digests.Update(ctx, d.MovedTo(zone))
			return err
		}
	}
	// Whatever can fail comes before the claim, so that it is tried again.
	now := b.Now()
	page, admitted, err := b.drawDigest(ctx, d, now)
	switch {
	case err == nil:
		return b.postDigest(ctx, d, now, page)
	case !admitted && isShutOut(err):
		skipped := d.Advanced(now)
		skipped.Problem = view.ProblemNotAdmitted
		_, _, err = b.digests.Update(ctx, skipped)
		return err
	case fault.Is(err, fault.NotFound) || fault.Is(err, fault.Forbidden) || fault.Is(err, fault.InvalidInput):
		return b.abandonDigest(ctx, d, fault.From(err).Message)
	}
	return b.postponeDigest(ctx, d, err)
}

// drawDigest draws a digest with the rights that its maker has now. It reports whether the maker, and the colleague to
// whom it goes, may still use Linkfold.
func (b *Bot) drawDigest(
	ctx context.Context, d digest.Digest, now time.Time,
) (page view.Page, admitted bool, err error) {
	r := b.makerRequest(d)
	page, err = r.run(ctx, func(ctx context.Context) (view.Page, error) {
		if d.IsForOthers() && !view.IsChannel(d.Recipient) {
			reader := b.newRequest(sender{SlackUser: account.SlackUser{ID: d.Recipient, TeamID: d.MakerTeam}})
			if _, err := reader.admit(ctx, b.profileOf(ctx, d.Recipient)); err != nil {
				return view.Page{}, err
			}
		}
		admitted = true
		report, err := r.readDigest(ctx, d, d.DuePeriod(now))
		if err != nil {
			return view.Page{}, err
		}
		return r.render.Issue(d, report), nil
	})
	return page, admitted, err
}

// postDigest claims a digest and sends it, so that no two nodes do. If Slack surely did not get it, it is due again.
func (b *Bot) postDigest(ctx context.Context, d digest.Digest, now time.Time, page view.Page) error {
	sending, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(sendingGrace, cancel) })()

	claimed, won, err := b.digests.Update(sending, d.Advanced(now))
	if !won {
		return err
	}
	d.Revision = claimed.Revision
	_, _, err = b.Slack.PostMessageContext(sending, d.Recipient, page.Post())
	claimed.Problem = transport.RefusalCode(err)
	if claimed.Problem != "" && !undelivered(err) && d.IsForOthers() {
		err = b.tellMaker(sending, claimed, view.Renderer.Undeliverable)
	}
	switch {
	case undelivered(err):
		return b.postponeDigest(sending, d, err)
	case err != nil:
		b.Log.WarnContext(ctx, "a digest may not have arrived, and is not sent again", "to", d.Recipient, "error", err)
	}
	if claimed.Problem == "" {
		return nil
	}
	_, _, err = b.digests.Update(sending, claimed)
	return err
}

func (b *Bot) postponeDigest(ctx context.Context, d digest.Digest, cause error) error {
	if _, _, err := b.digests.Update(ctx, d.Postponed(b.Now())); err != nil {
		return errors.Join(cause, err)
	}
	b.Log.WarnContext(ctx, "a digest was not sent, and is tried again", "to", d.Recipient, "error", cause)
	return nil
}

// abandonDigest stops a digest whose link, domain or owner is gone or out of its maker's reach, and tells the maker.
func (b *Bot) abandonDigest(ctx context.Context, d digest.Digest, cause string) error {
	_, err := b.digests.Stop(ctx, digest.Asker{Address: d.Maker}, d.ID)
	if fault.Is(err, fault.NotFound) {
		return nil
	}
	if err == nil {
		b.logUndelivered(ctx, b.tellMaker(ctx, d, func(render view.Renderer, named view.Digest) view.Page {
			return render.Abandoned(named, cause)
		}))
	}
	return err
}
