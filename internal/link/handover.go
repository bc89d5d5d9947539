package link

import (
	"context"
	"time"

	"linkfold/internal/account"
	"linkfold/internal/fault"
)

// handOverBatch keeps each transaction short.
const handOverBatch = 500

// HandOver gives all of one user's links, archived ones too, to another, and returns how many moved.
// If it is cut off, calling it again moves the rest. Admins only.
func (s *Service) HandOver(ctx context.Context, actor account.Actor, fromUserID, toUserID int64) (moved int, err error) {
	if err := actor.MayAdminister(); err != nil {
		return 0, err
	}
	if _, err := s.accounts.User(ctx, actor, fromUserID); err != nil {
		return 0, err
	}
	heir, err := s.accounts.User(ctx, actor, toUserID)
	switch {
	case err != nil:
		return 0, err
	case fromUserID == toUserID:
		return 0, invalid("to", "Choose another user than the one who has the links.")
	case heir.Disabled:
		return 0, invalid("to", "%s is disabled.", fault.Quote(heir.Name))
	}
	for _, status := range []Status{"", Archived} {
		for {
			links, err := s.store.ListLinks(ctx, Selection{OwnerID: fromUserID, Status: status}, Oldest, nil, handOverBatch)
			if err != nil {
				return moved, err
			}
			if len(links) == 0 {
				break
			}
			changed, err := s.change(ctx, actor, keysOf(links), HandedOver, func(l *Link, _ time.Time) error {
				if l.Owner.ID == fromUserID {
					l.Owner = heir
				}
				return nil
			})
			if err != nil && !fault.Is(err, fault.NotFound) {
				return moved, err
			}
			moved += len(changed)
		}
	}
	return moved, nil
}

// JoinIdentity makes a Slack or single sign-on identity act as an existing user. If that leaves the user it acted
// as before with no way to sign in, their links come along. Admins only.
func (s *Service) JoinIdentity(ctx context.Context, actor account.Actor, identity account.Identity, userID int64) (moved int, err error) {
	stranded, err := s.accounts.MoveIdentity(ctx, actor, identity, userID)
	if err != nil || stranded == nil {
		return 0, err
	}
	return s.HandOver(ctx, actor, stranded.ID, userID)
}
