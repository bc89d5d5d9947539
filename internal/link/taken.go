package link

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"linkfold/internal/account"
	"linkfold/internal/fault"
	"linkfold/internal/wait"
)

// maxReclaimRounds bounds how often an input starts over because another took its deleted code first.
const maxReclaimRounds = 5

// MaxOutlineURLBytes bounds the destination that a refusal names.
const MaxOutlineURLBytes = 300

// errClaimed is a batch's answer to an input whose chosen code is claimed. settleTaken replaces it.
var errClaimed = errors.New("the code is claimed")

// TakenStore tells what holds a code.
type TakenStore interface {
	// Outlines is Links without clicks, titles, tags or rules, and with URLs cut to MaxOutlineURLBytes. So its memory is
	// small whatever the links hold.
	Outlines(ctx context.Context, keys []Key) (map[Key]*Link, error)
	CodePasts(ctx context.Context, keys []Key) (map[Key]CodePast, error)
}

// settleTaken refuses the inputs whose code a batch found claimed, or reclaims it for them. That can take long, so it
// runs for one caller and not in the batch that callers share. A failure is not the whole call's, since its other
// inputs may be on disk.
func (s *Service) settleTaken(ctx context.Context, batch []*newLink) {
	taken := slices.DeleteFunc(slices.Clone(batch), func(n *newLink) bool { return !errors.Is(n.result.Err, errClaimed) })
	for _, n := range taken {
		n.result = Result{}
	}
	hasReclaimed := false
	for round := 0; len(taken) > 0 && round < maxReclaimRounds; round++ {
		failure := s.failTaken(ctx, taken)
		for _, n := range unanswered(taken) {
			err := failure
			if err == nil {
				err = s.reclaim(ctx, n)
			}
			switch {
			case err == nil:
				n.result, hasReclaimed = Result{Link: n.link, Created: true}, true
			case !errors.Is(err, ErrConflict):
				n.fail(err)
			}
		}
		taken = unanswered(taken)
	}
	for _, n := range taken {
		n.fail(CodeInUse(n.link))
	}
	if hasReclaimed {
		// Other nodes answer 410 from their caches until they have read the change log, which they do within this time.
		wait.Sleep(ctx, NestLease)
	}
}

// failTaken refuses inputs whose chosen code is claimed, but for those that are to reclaim it. Any member may learn
// that a deleted link holds a code, since a visit already shows that it is gone.
func (s *Service) failTaken(ctx context.Context, taken []*newLink) error {
	if len(taken) == 0 {
		return nil
	}
	linkKeys, err := s.findLinkKeys(ctx, convert(taken, (*newLink).key))
	if err != nil {
		return err
	}
	keys := slices.Collect(maps.Values(linkKeys))
	claims, err := s.config.Store.Claims(ctx, slices.Concat(convert(keys, Key.Spellings)...))
	if err != nil {
		return err
	}
	pasts, err := s.config.Store.CodePasts(ctx, keys)
	if err != nil {
		return err
	}
	// The links are read after their codes, so one that is committed between the reads does not look deleted.
	holders, err := s.config.Store.Outlines(ctx, keys)
	if err != nil {
		return err
	}
	// An input's own first call may have reclaimed the code since its batch read the digests.
	hits, err := s.lookUpDigests(ctx, taken)
	if err != nil {
		return err
	}
	for _, n := range taken {
		hits.answerRetry(n)
		key := linkKeys[n.link.Key]
		past, isStored := pasts[key]
		switch holder := holders[key]; {
		case n.isAnswered():
		case holder != nil:
			n.fail(codeTaken(n.link, n.describeHolder(holder, s.config.Now())))
		case isStored:
			n.takeDeletedCode(past, claims)
		default:
			n.fail(CodeInUse(n.link))
		}
	}
	return s.refuseCaptures(ctx, unanswered(taken))
}

// describeHolder returns a sentence about the link that has an input's code, if that is the actor's own or is shared
// with the team. The sentence may be shown to others, so even the owner is not told a protected destination.
func (n *newLink) describeHolder(holder *Link, now time.Time) string {
	var whose string
	switch {
	case n.actor.MayRead() != nil:
		return ""
	case holder.Owner.ID == n.actor.User.ID:
		whose = "It is your own link"
	case holder.Sharing.IsShared():
		whose = fmt.Sprintf("%s shares it with the team", holder.Owner.Name)
	default:
		return ""
	}
	switch {
	case holder.TakenDown:
		return whose + ", and an admin took it down."
	case holder.IsArchived():
		return whose + ", and it is archived."
	case holder.hidesDestination(now):
		return whose + ", and its destination is protected."
	}
	return fmt.Sprintf("%s, and it leads to %q.", whose, holder.URL)
}

// CodeInUse is the refusal of a new link whose chosen code another link has. It tells nothing about that link.
func CodeInUse(l *Link) error { return codeTaken(l, "") }

// codeTaken is CodeInUse with a sentence about the other link, which may be empty.
func codeTaken(l *Link, sentence string) error {
	code, about := fault.Quote(l.Code), textIf(sentence != "", " "+sentence)
	if l.Door == account.DoorImport {
		return fault.New(fault.AliasTaken, "alias", "The code %s belongs to another link.%s", code, about)
	}
	return fault.New(fault.AliasTaken, "alias", "%s is taken.%s Choose another alias.", code, about)
}
