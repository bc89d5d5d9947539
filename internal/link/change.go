package link

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"linkfold/internal/account"
	"linkfold/internal/fault"
)

// Update edits a link, archived or not. An edit that changes nothing leaves no trace.
func (s *Service) Update(ctx context.Context, actor account.Actor, key Key, patch Patch) (*Link, error) {
	// Hash before the transaction, which would hold its locks meanwhile. A bad password is reported from within.
	cleaner := s.newCleaner(ctx)
	if actor.MayWrite() == nil && slices.Contains(patch.Fields, FieldPassword) {
		_, _ = cleaner.hashPassword(patch.Values.Password)
	}
	recipient, recipientErr := s.recipientOf(ctx, &patch)
	captureErr := s.checkStartForwarding(ctx, actor, key, &patch)
	// An edit of nothing is still an edit, to which colleagues may have a right.
	request := changeRequest{key: key, action: Edited, fields: append([]Field{}, patch.Fields...)}
	if slices.Equal(patch.Fields, []Field{FieldOwner}) {
		request.action = HandedOver
	}
	return s.change(ctx, actor, request, func(l *Link, now time.Time) error {
		if captureErr != nil && !l.ForwardPath {
			return captureErr
		}
		mistakes := errors.Join(recipientErr, l.edit(&patch, cleaner, now))
		if recipient == nil || recipient.ID == l.Owner.ID {
			return mistakes
		}
		l.Owner = *recipient
		return errors.Join(mistakes, recipient.CheckEnabled(string(FieldOwner)))
	})
}

// recipientOf returns the user to whom a patch gives the link, or nil.
func (s *Service) recipientOf(ctx context.Context, patch *Patch) (*account.User, error) {
	if !slices.Contains(patch.Fields, FieldOwner) {
		return nil, nil
	}
	users, err := s.config.Store.UsersByID(ctx, []int64{patch.Values.OwnerID})
	if err != nil {
		return nil, err
	}
	recipient, exists := users[patch.Values.OwnerID]
	if !exists {
		return nil, fault.Invalid(string(FieldOwner), "There is no such user to give the link to.")
	}
	return &recipient, nil
}

// PutBackDestination gives a link the destination that it had before one of the events that History shows the actor.
// That is an edit like any other.
func (s *Service) PutBackDestination(ctx context.Context, actor account.Actor, key Key, version int) (*Link, error) {
	l, err := s.Get(ctx, actor, key)
	if err != nil {
		return nil, err
	}
	if err := l.checkChange(actor, []Field{FieldURL}, s.config.Now()); err != nil {
		return nil, err
	}
	histories, err := s.History(ctx, actor, []*Link{l}, MaxHistory)
	if err != nil {
		return nil, err
	}
	for _, event := range histories[0] {
		if earlier := event.EarlierDestination(); event.Version == version && earlier != "" {
			return s.Update(ctx, actor, key, Patch{Values: Draft{URL: earlier}, Fields: []Field{FieldURL}, putsBack: true})
		}
	}
	return nil, fault.Invalid("version", "The history holds no earlier destination for that change.")
}

// Archive takes a link out of service. Visitors get 410 until it is restored.
func (s *Service) Archive(ctx context.Context, actor account.Actor, key Key) (*Link, error) {
	return s.change(ctx, actor, changeRequest{key: key, action: ArchivedLink}, func(l *Link, now time.Time) error {
		l.ArchivedAt = cmp.Or(l.ArchivedAt, now)
		return nil
	})
}

// TakeDown archives a link so that only an admin can restore, edit or delete it. Admins only.
func (s *Service) TakeDown(ctx context.Context, actor account.Actor, key Key) (*Link, error) {
	if err := actor.MayAdminister(); err != nil {
		return nil, err
	}
	return s.change(ctx, actor, changeRequest{key: key, action: TakenDown}, func(l *Link, now time.Time) error {
		l.ArchivedAt, l.TakenDown = cmp.Or(l.ArchivedAt, now), true
		return nil
	})
}

// Restore brings an archived or expired link back. An expiry that has passed is cleared unless renewal gives a
// new one. A used-up link needs a limit above what it has spent, or none. Of renewal, only those two options count.
func (s *Service) Restore(ctx context.Context, actor account.Actor, key Key, renewal Patch) (*Link, error) {
	return s.change(ctx, actor, changeRequest{key: key, action: Restored}, func(l *Link, now time.Time) error {
		if passed(l.ExpiresAt, now) {
			l.ExpiresAt = time.Time{}
		}
		// The destinations pass their checks again, since a host may have been blocked meanwhile.
		patch := Patch{Values: renewal.Values, Fields: []Field{FieldURL, FieldRules}}
		patch.Values.URL, patch.Values.Rules = l.URL, l.Rules
		for _, field := range renewal.Fields {
			if field == FieldExpiresAt || field == FieldMaxClicks {
				patch.Fields = append(patch.Fields, field)
			}
		}
		if err := l.edit(&patch, s.newCleaner(ctx), now); err != nil {
			return err
		}
		if l.UsedUp() {
			return l.limitSpent()
		}
		l.ArchivedAt, l.TakenDown = time.Time{}, false
		return nil
	})
}

func (l *Link) edit(patch *Patch, cleaner *cleaner, now time.Time) error {
	before := l.Settings
	if patch.IfVersion != nil && *patch.IfVersion != l.Version {
		return fault.Invalid("", "The link was changed a moment ago, so nothing was saved. Check it, and save again.")
	}
	cleaner.allowsShortLinks = patch.putsBack
	mistakes := cleaner.apply(&l.Settings, &patch.Values, patch.Fields)
	// A limit is on the link's whole life, so one that is added later starts from the clicks so far.
	if before.MaxClicks == 0 && l.MaxClicks > 0 {
		l.Spent = int(min(max(l.Clicks, int64(l.Spent)), math.MaxInt32))
	}
	return errors.Join(mistakes, l.checkUsable(&before, now))
}

// changeRequest is what an actor asks to do to a link.
type changeRequest struct {
	key    Key
	action Action
	// fields are those that an edit names. They are nil for a change that only those who manage the link may make.
	fields []Field
}

// change is the one way in which an actor alters a link, apart from Delete and a hand-over. mutate changes a copy of
// the link, and may run more than once.
func (s *Service) change(
	ctx context.Context, actor account.Actor, request changeRequest, mutate func(l *Link, now time.Time) error,
) (*Link, error) {
	var after Link
	err := s.withLocked(ctx, actor, request.key, request.fields, func(tx Tx, before *Link) error {
		after = *before
		now := s.timestamp()
		if err := mutate(&after, now); err != nil {
			return err
		}
		var write Write
		write.replace(before, &after, Event{At: now, User: actor.User, Door: actor.Door, Action: request.action})
		write.notify(before, &after)
		return tx.Write(ctx, write)
	})
	if err != nil {
		return nil, err
	}
	s.fillDerived(&after, actor, s.config.Now())
	return &after, nil
}

// withLocked runs write in a transaction that has locked a link, if the actor may change that link. fields are as in a
// changeRequest.
func (s *Service) withLocked(
	ctx context.Context, actor account.Actor, key Key, fields []Field, write func(Tx, *Link) error,
) error {
	if err := actor.MayWrite(); err != nil {
		return err
	}
	// Also after an error, since a commit that was cut off may have gone through.
	defer s.config.Cache.Invalidate([]Key{key})
	return s.config.Store.Transact(ctx, func(tx Tx) error {
		links, err := tx.Lock(ctx, []Key{key})
		if err != nil {
			return err
		}
		if len(links) == 0 {
			return notFound()
		}
		if err := links[0].checkChange(actor, fields, s.config.Now()); err != nil {
			return err
		}
		return write(tx, links[0])
	})
}

// replace adds a changed link to the Write, with the event for its history. One that is the same adds nothing.
func (w *Write) replace(before, after *Link, event Event) {
	event.Changes = differences(before, after)
	if len(event.Changes) == 0 && before.IsArchived() == after.IsArchived() && before.TakenDown == after.TakenDown {
		return
	}
	if before.ArchivedByJob {
		w.AddHistory = append(w.AddHistory, before.archiveJobEvent())
	}
	after.Version++
	after.ArchivedByJob = false
	after.updateEndsAt(event.At)
	// Any change ends "one URL, one link" for this link.
	after.Digest = ownDigest(after)
	if after.Digest != before.Digest {
		w.RemoveDigests = append(w.RemoveDigests, before.digestEntry())
		w.AddDigests = append(w.AddDigests, after.digestEntry())
	}
	event.Key, event.Version = after.Key, after.Version
	w.Remove = append(w.Remove, before)
	w.Add = append(w.Add, after)
	w.AddHistory = append(w.AddHistory, event)
	w.Action = event.Action
	w.Announce = append(w.Announce, after.Key)
	w.LogChanges = append(w.LogChanges, after.Key)
}
