package link

import (
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"linkfold/internal/account"
	"linkfold/internal/fault"
)

// Edit is a Patch for one link.
type Edit struct {
	Key Key
	Patch
}

// Update edits a link, archived or not. An edit that changes nothing leaves no trace.
func (s *Service) Update(ctx context.Context, actor account.Actor, key Key, patch Patch) (*Link, error) {
	return onlyResult(s.UpdateMany(ctx, actor, []Edit{{Key: key, Patch: patch}}))
}

// UpdateMany is Update for up to MaxBatch edits. It returns a Result for each, in order: a bad one fails alone.
// The error is for what concerns them all, and then nothing has changed.
func (s *Service) UpdateMany(ctx context.Context, actor account.Actor, edits []Edit) ([]Result, error) {
	if err := mayChangeMany(actor, "updates", len(edits)); err != nil {
		return nil, err
	}
	changes, err := s.prepareEdits(ctx, actor, edits, s.newCleaner(ctx))
	if err != nil {
		return nil, err
	}
	return s.changeAll(ctx, actor, changes, changesPerTransaction)
}

func (s *Service) prepareEdits(
	ctx context.Context, actor account.Actor, edits []Edit, cleaner *cleaner,
) ([]change, error) {
	var recipientIDs []int64
	for i := range edits {
		if slices.Contains(edits[i].Fields, FieldOwner) {
			recipientIDs = append(recipientIDs, edits[i].Values.OwnerID)
		}
	}
	recipients, err := s.config.Store.UsersByID(ctx, recipientIDs)
	if err != nil {
		return nil, err
	}
	changes := make([]change, len(edits))
	for i := range edits {
		changes[i] = s.prepareEdit(ctx, actor, &edits[i], cleaner, recipients)
	}
	return changes, nil
}

// prepareEdit does what is slow before the transaction, which would hold its locks meanwhile. Any mistake is reported
// from within, once the actor is known to see the link.
func (s *Service) prepareEdit(
	ctx context.Context, actor account.Actor, edit *Edit, cleaner *cleaner, recipients map[int64]account.User,
) change {
	if slices.Contains(edit.Fields, FieldPassword) {
		_, _ = cleaner.hashPassword(edit.Values.Password)
	}
	captureErr := s.checkStartForwarding(ctx, actor, edit.Key, &edit.Patch)
	// An edit of nothing is still an edit, to which colleagues may have a right.
	c := change{key: edit.Key, action: Edited, fields: append([]Field{}, edit.Fields...)}
	if slices.Equal(edit.Fields, []Field{FieldOwner}) {
		c.action = HandedOver
	}
	c.mutate = func(l *Link, now time.Time) error {
		if captureErr != nil && !l.ForwardPath {
			return captureErr
		}
		mistakes := l.edit(&edit.Patch, cleaner, now)
		if slices.Contains(edit.Fields, FieldOwner) {
			return errors.Join(mistakes, l.giveTo(recipients[edit.Values.OwnerID]))
		}
		return mistakes
	}
	return c
}

// giveTo takes the zero User for one that does not exist.
func (l *Link) giveTo(recipient account.User) error {
	switch recipient.ID {
	case 0:
		return fault.Invalid(string(FieldOwner), "There is no such user to give the link to.")
	case l.Owner.ID:
		return nil
	}
	l.Owner = recipient
	return recipient.CheckEnabled(string(FieldOwner))
}

func (l *Link) edit(patch *Patch, cleaner *cleaner, now time.Time) error {
	before := l.Settings
	if patch.IfVersion != nil && *patch.IfVersion != l.Version {
		return fault.Invalid("", "The link was changed a moment ago, so nothing was saved. Check it, and save again.")
	}
	cleaner.allowsShortLinks = patch.putsBack
	mistakes := cleaner.apply(&l.Settings, &patch.Values, patch.Fields)
	mistakes = errors.Join(mistakes, l.retag(patch))
	// A limit is on the link's whole life, so one that is added later starts from the clicks so far.
	if before.MaxClicks == 0 && l.MaxClicks > 0 {
		l.Spent = int(min(max(l.Clicks, int64(l.Spent)), math.MaxInt32))
	}
	return errors.Join(mistakes, l.checkUsable(&before, now))
}

// PutBackDestination gives a link the destination that it had before one of the events that History shows the actor.
// That is an edit like any other.
func (s *Service) PutBackDestination(ctx context.Context, actor account.Actor, key Key, version int) (*Link, error) {
	if err := actor.MayWrite(); err != nil {
		return nil, err
	}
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
