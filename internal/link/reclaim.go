package link

import (
	"context"
	"errors"
	"slices"

	"linkfold/internal/account"
	"linkfold/internal/fault"
	"linkfold/internal/job"
)

// ErrReclaimable is the cause of an ALIAS_TAKEN that the same draft would get past with ReclaimAlias.
var ErrReclaimable = errors.New("the alias can be taken up again")

// eraseStepsInReclaim covers a deleted link that was visited in every quarter hour for five years.
const eraseStepsInReclaim = 1000

// CodePast is what a code's claim keeps about the links that have had the code. It has only its Key while
// the first link exists, and also if a release before 0.3 deleted that link.
type CodePast struct {
	Key
	// WasChosen is set if the deleted link's code was an alias, or came with an import.
	WasChosen bool
	// LastOwnerID is the user who may reclaim the code beside admins, or 0.
	LastOwnerID int64
	// LastVersion is the deleted link's last Version, or the FirstVersion of the link that has reclaimed the code.
	LastVersion int
	// ReclaimDigest is the Digest of the idempotency key with which the code was last reclaimed.
	ReclaimDigest []byte
}

// ReclaimTx is the part of a Tx that passes a code from one link to the next.
type ReclaimTx interface {
	// PutCodePast replaces what a claimed code has.
	PutCodePast(ctx context.Context, past CodePast) error
	// Reclaim is PutCodePast, and has the clicks of the link with past.LastVersion as its FirstVersion counted. It
	// returns ErrConflict unless the stored LastVersion is the one before, so of two that race only one succeeds.
	Reclaim(ctx context.Context, past CodePast) error
}

// pastAfterDelete is what the link leaves behind. One that was taken down does not go back to its owner.
func (l *Link) pastAfterDelete() CodePast {
	past := CodePast{Key: l.Key, LastVersion: l.Version, WasChosen: l.hasChosenCode()}
	if past.WasChosen && !l.TakenDown {
		past.LastOwnerID = l.Owner.ID
	}
	return past
}

func (l *Link) hasChosenCode() bool {
	return l.IsAlias || l.FirstVersion > 0 || (l.Door == account.DoorImport && !l.ImportedWithoutCode)
}

// takeDeletedCode answers an input whose code is a deleted link's, unless it may reclaim that code and asks to. Its
// link then becomes the code's next one. It keeps the code's spelling and claims, so every old address leads to it.
func (n *newLink) takeDeletedCode(past CodePast, claims map[Key]Claim) {
	l := n.link
	spellings := past.Spellings()
	wasAlias := claims[spellings[anyCase]].Spelling == past.Code
	mayReclaim := (wasAlias || past.WasChosen) && (n.actor.IsAdmin() || n.actor.User.ID == past.LastOwnerID)
	switch {
	case !mayReclaim:
		n.fail(fault.New(fault.AliasTaken, "alias", "%s belonged to a link that was deleted. "+
			"It stays taken, so that the old address never leads somewhere new.", fault.Quote(l.Code)))
	case !n.asksToReclaim:
		refusal := fault.New(fault.AliasTaken, "alias", "%s belonged to a link that was deleted. "+
			"You can reclaim it%s, and the old address will then lead to the new link.",
			fault.Quote(l.Code), textIf(l.Door == account.DoorAPI, " with reclaimAlias"))
		refusal.Cause = ErrReclaimable
		n.fail(refusal)
	default:
		l.Key, l.IsAlias = past.Key, wasAlias
		l.IgnoresHyphens = claims[spellings[anyHyphens]].Spelling == past.Code
		l.Version, l.FirstVersion = past.LastVersion+1, past.LastVersion+1
	}
}

// reclaim stores a link that takeDeletedCode has let through. After ErrConflict, the code must be read again.
func (s *Service) reclaim(ctx context.Context, n *newLink) error {
	l := n.link
	// The two links share their rows of history and statistics, so the old one's must be gone first.
	job.Advance(ctx, s.Step, eraseTaskOf(l.Key), eraseStepsInReclaim)

	write := Write{Action: Created, LogChanges: []Key{l.Key}}
	write.create(n)
	write.AddClaims = nil
	nestEntries, _ := write.NestChanges()
	// Also after an error, since a commit that was cut off may have gone through.
	defer s.config.Cache.Invalidate(append(NestKeysOf(nestEntries), l.Key))
	return s.config.Store.Transact(ctx, func(tx Tx) error {
		if err := checkVacant(ctx, tx, l.Key); err != nil {
			return err
		}
		past := CodePast{Key: l.Key, LastVersion: l.FirstVersion, ReclaimDigest: n.idempotencyDigest[:]}
		if err := tx.Reclaim(ctx, past); err != nil {
			return err
		}
		return tx.Write(ctx, write)
	})
}

// checkVacant makes sure that a code has no link, and no rows of a deleted one.
func checkVacant(ctx context.Context, tx Tx, key Key) error {
	links, err := tx.Lock(ctx, []Key{key})
	if err != nil {
		return err
	}
	if len(links) > 0 {
		return ErrConflict
	}
	task, err := tx.LockTask(ctx, eraseTaskOf(key))
	if task != nil {
		return fault.New(fault.Unavailable, "", "The deleted link is still being erased. Try again shortly.")
	}
	return err
}

// isFromEarlierLink reports whether an idempotency key that leads to l was used for a deleted link with l's code.
func isFromEarlierLink(digest Digest, l *Link, pasts map[Key]CodePast) bool {
	return l.FirstVersion > 0 && !slices.Equal(pasts[l.Key].ReclaimDigest, digest[:])
}
