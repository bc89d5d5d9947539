package link

import (
	"cmp"
	"context"
	"time"

	"linkfold/internal/account"
)

// Archive takes a link out of service. Visitors get 410 until it is restored.
func (s *Service) Archive(ctx context.Context, actor account.Actor, key Key) (*Link, error) {
	return onlyResult(s.ArchiveMany(ctx, actor, []Key{key}))
}

// ArchiveMany is Archive for up to MaxBatch links, and answers as UpdateMany does.
func (s *Service) ArchiveMany(ctx context.Context, actor account.Actor, keys []Key) ([]Result, error) {
	return s.changeEach(ctx, actor, keys, ArchivedLink, func(l *Link, now time.Time) error {
		l.ArchivedAt = cmp.Or(l.ArchivedAt, now)
		return nil
	})
}

// TakeDown archives a link so that only an admin can restore, edit or delete it. Admins only.
func (s *Service) TakeDown(ctx context.Context, actor account.Actor, key Key) (*Link, error) {
	if err := actor.MayAdminister(); err != nil {
		return nil, err
	}
	return onlyResult(s.changeEach(ctx, actor, []Key{key}, TakenDown, func(l *Link, now time.Time) error {
		l.ArchivedAt, l.TakenDown = cmp.Or(l.ArchivedAt, now), true
		return nil
	}))
}

// Restore brings an archived or expired link back. An expiry that has passed is cleared unless renewal gives a
// new one. A used-up link needs a limit above what it has spent, or none. Of renewal, only those two options count.
func (s *Service) Restore(ctx context.Context, actor account.Actor, key Key, renewal Patch) (*Link, error) {
	return onlyResult(s.RestoreMany(ctx, actor, []Key{key}, renewal))
}

// RestoreMany is Restore for up to MaxBatch links, and answers as UpdateMany does.
func (s *Service) RestoreMany(ctx context.Context, actor account.Actor, keys []Key, renewal Patch) ([]Result, error) {
	cleaner := s.newCleaner(ctx)
	return s.changeEach(ctx, actor, keys, Restored, func(l *Link, now time.Time) error {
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
		if err := l.edit(&patch, cleaner, now); err != nil {
			return err
		}
		if l.UsedUp() {
			return l.limitSpent()
		}
		l.ArchivedAt, l.TakenDown = time.Time{}, false
		return nil
	})
}
