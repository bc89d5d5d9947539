package bot

import (
	"context"
	"slices"
	"time"

	"linkfold/bot/view"
	"linkfold/internal/link"
	"linkfold/internal/wait"
)

const (
	// NoticeInterval is how often a node looks for notices. When there are none, that is one read of an empty table.
	NoticeInterval = 2 * time.Second
	// NoticeLife is how long a notice is worth sending. After that only the link's history tells of the change.
	NoticeLife = time.Hour

	// An owner is told once their links have been left alone for noticeQuiet, or else after noticeDelay.
	noticeQuiet = 2 * time.Second
	noticeDelay = 10 * time.Second
	// noticeBatch bounds the notices that are in memory at once.
	noticeBatch = 10_000
	// maxNoticePause bounds the wait before a message that Slack did not take is tried again.
	maxNoticePause = time.Minute
)

// HasNotices reports whether Notify may have anything to do.
func (b *Bot) HasNotices(ctx context.Context) (bool, error) {
	notices, err := b.Store.Notices(ctx, b.Now().Add(-NoticeLife), 1)
	return len(notices) > 0, err
}

// Notify sends each owner one direct message about what colleagues have done to their links, and about the links
// that they were given. A notice is claimed before it is sent, so no two nodes send it.
func (b *Bot) Notify(ctx context.Context) error {
	now := b.Now()
	notices, err := b.Store.Notices(ctx, now.Add(-NoticeLife), noticeBatch)
	if err != nil {
		return err
	}
	byOwner := map[int64][]link.Notice{}
	for _, notice := range notices {
		byOwner[notice.OwnerID] = append(byOwner[notice.OwnerID], notice)
	}
	var pause time.Duration
	for _, waiting := range byOwner {
		age, quietFor := now.Sub(waiting[0].At), now.Sub(waiting[len(waiting)-1].At)
		if quietFor.Abs() < noticeQuiet && age < noticeDelay {
			continue
		}
		if err := b.notifyOwner(ctx, waiting); err != nil && ctx.Err() == nil {
			b.Log.WarnContext(ctx, "a notice was not sent, and is tried again", "error", err)
			pause = max(pause, min(age, maxNoticePause))
		}
	}
	// Waiting for as long as a notice has waited doubles the pause at each failure. The job's lease is held meanwhile,
	// so no other node tries either.
	wait.Sleep(ctx, pause)
	return nil
}

func (b *Bot) notifyOwner(ctx context.Context, notices []link.Notice) error {
	return b.sendDirect(ctx, directMessage{
		kind: "notice", ownerID: notices[0].OwnerID,
		draw:    func(ctx context.Context, r *request) (view.Page, error) { return r.drawNotice(ctx, notices) },
		claim:   func(ctx context.Context) (bool, error) { return b.Store.ClaimNotices(ctx, notices) },
		release: func(ctx context.Context) error { return b.Store.ReleaseNotices(ctx, notices) },
	})
}

// drawNotice leaves out the links that have been deleted or given on since.
func (r *request) drawNotice(ctx context.Context, notices []link.Notice) (view.Page, error) {
	var keys []link.Key
	versions := map[link.Key][]int{}
	for _, notice := range notices {
		if versions[notice.Key] == nil {
			keys = append(keys, notice.Key)
		}
		versions[notice.Key] = append(versions[notice.Key], notice.Version)
	}
	var news []view.News
	for ; len(keys) > 0 && len(news) < view.ListSize; keys = keys[1:] {
		item, err := r.newsOf(ctx, keys[0], versions[keys[0]])
		if err != nil {
			return view.Page{}, err
		}
		if len(item.Events) > 0 {
			news = append(news, item)
		}
	}
	return r.render.Notice(news, len(keys)), nil
}

// newsOf returns the events of a link that have one of versions. It has none unless the link is the sender's.
func (r *request) newsOf(ctx context.Context, key link.Key, versions []int) (view.News, error) {
	links, err := r.Links.GetMany(ctx, r.actor, []link.Key{key})
	if err != nil || links[0] == nil || links[0].Owner.ID != r.actor.User.ID {
		return view.News{}, err
	}
	since := links[0].Version - slices.Min(versions) + 1
	histories, err := r.Links.History(ctx, r.actor, links, min(max(since, 0), link.MaxHistory))
	if err != nil {
		return view.News{}, err
	}
	isOther := func(event link.Event) bool { return !slices.Contains(versions, event.Version) }
	events := slices.DeleteFunc(histories[0], isOther)
	slices.Reverse(events)
	return view.News{Link: links[0], Events: events}, nil
}

// putBack gives l the destination that it had before one of its events. A second press changes nothing.
func (r *request) putBack(ctx context.Context, l *link.Link, version int) (view.Page, error) {
	restored, err := r.Links.PutBackDestination(ctx, r.actor, l.Key, version)
	if err != nil {
		return view.Page{}, err
	}
	if restored.URL == l.URL {
		return r.render.Card(view.AlreadyBack, restored), nil
	}
	return r.render.PutBack(restored, l.URL), nil
}
