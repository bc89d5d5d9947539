package link

import (
	"context"
	"errors"
	"slices"

	"linkfold/internal/account"
	"linkfold/internal/domain"
	"linkfold/internal/fault"
)

// maxRounds bounds how often a batch starts over, because it holds the same link twice or another node took a code
// or URL first.
const maxRounds = 60

// newLink is one input of a create or an import, on its way into the Store.
type newLink struct {
	// link is what was asked for, and result the answer.
	link   *Link
	result Result
	actor  account.Actor
	// existingKey is the key of the link that an earlier call with the same idempotency key made. While it is set, it
	// stands in for result, which loadExisting fills in.
	existingKey *Key

	// hasOwnCode is set for a code that the caller gave, which cannot be swapped for another.
	hasOwnCode bool
	// asksToReclaim is Draft.ReclaimAlias.
	asksToReclaim bool
	// isPlain is set when nothing but a link to the URL was asked for.
	isPlain bool
	// reusableDigest finds a plain link to the same URL. It is zero if this input must get a link of its own.
	reusableDigest Digest
	// idempotencyDigest finds the link that the same idempotency key has made. It is zero if the input has no such key.
	idempotencyDigest Digest
	// errIfNew refuses the input unless its idempotency key has made a link already. For example, a retry still
	// succeeds although the expiry that it asks for has passed since the first call.
	errIfNew error
	// hasID is set while the link has an ID and a code to try.
	hasID bool
	// attempt counts how often its code was taken.
	attempt int
}

func (n *newLink) key() Key { return n.link.Key }

func (n *newLink) isAnswered() bool { return n.result != Result{} || n.existingKey != nil }

func (n *newLink) fail(err error) { n.result = Result{Err: err} }

// found answers with a link that exists. Several inputs may find the same one, so each gets a copy.
func (n *newLink) found(l Link) { n.result = Result{Link: &l} }

func unanswered(batch []*newLink) []*newLink {
	return slices.DeleteFunc(slices.Clone(batch), (*newLink).isAnswered)
}

// commit writes a batch of creates in one transaction. It reads first and then only inserts, so primary keys alone
// decide races with other nodes: the loser reads again.
func (s *Service) commit(ctx context.Context, batch []*newLink) error {
	open, hadConflict := batch, false
	for round := 0; len(open) > 0; round++ {
		err := s.commitRound(ctx, open, round, hadConflict)
		open = unanswered(open)
		if errors.Is(err, ErrConflict) {
			hadConflict, err = true, nil
		}
		if err == nil && round == maxRounds {
			err = fault.New(fault.Unavailable, "",
				"Too many other inputs asked for this link's alias or idempotency key. Send it again.")
		}
		switch {
		case err != nil && len(open) == len(batch):
			return err
		case err != nil:
			// Those that are answered may be on disk, and their callers must hear so.
			for _, n := range open {
				n.fail(err)
			}
			return nil
		}
	}
	return nil
}

// commitRound answers as many inputs as one transaction can.
func (s *Service) commitRound(ctx context.Context, open []*newLink, round int, hadConflict bool) error {
	plan, err := s.planRound(ctx, open, round)
	if err != nil {
		return err
	}
	fresh, err := s.assignCodes(ctx, plan.fresh, hadConflict)
	if err != nil || len(fresh)+len(plan.repeats) == 0 {
		return err
	}
	write := Write{Action: Created, RemoveDigests: plan.stale}
	for _, n := range fresh {
		write.create(n)
	}
	for n, l := range plan.repeats {
		write.AddDigests = append(write.AddDigests, DigestEntry{Digest: n.idempotencyDigest, Key: l.Key})
	}

	fillCache := s.config.Cache.BeginFill()
	err = s.config.Store.Transact(ctx, func(tx Tx) error {
		if err := useDomains(ctx, tx, fresh); err != nil {
			return err
		}
		return tx.Write(ctx, write)
	})
	if errors.Is(err, errDomainRemoved) {
		return nil // The next round writes the links on other domains.
	}
	if err != nil {
		return err
	}
	fillCache(convert(write.Add, createdTarget))
	if added, _ := write.NestChanges(); len(added) > 0 {
		s.config.Cache.Invalidate(NestKeysOf(added))
	}
	for _, n := range fresh {
		n.result = Result{Link: n.link, Created: true}
	}
	for n, l := range plan.repeats {
		n.found(*l)
	}
	return nil
}

// create adds a new link to the Write.
func (w *Write) create(n *newLink) {
	l := n.link
	l.Digest = n.reusableDigest
	if l.Digest.isZero() {
		l.Digest = ownDigest(l)
	}
	w.Add = append(w.Add, l)
	w.Announce = append(w.Announce, l.Key)
	w.AddClaims = append(w.AddClaims, l.Claims(l.DomainID)...)
	w.AddDigests = append(w.AddDigests, l.digestEntry())
	if !n.idempotencyDigest.isZero() {
		w.AddDigests = append(w.AddDigests, DigestEntry{Digest: n.idempotencyDigest, Key: l.Key})
	}
}

// errDomainRemoved ends a transaction that would have put links on a domain that is gone.
var errDomainRemoved = fault.Invalid("domain", "The short domain has just been removed.")

// useDomains keeps the domains of new links from being removed. If one has been, it refuses the links on that domain.
func useDomains(ctx context.Context, tx Tx, fresh []*newLink) error {
	var failure error
	exists := map[int32]bool{}
	for _, n := range fresh {
		id := n.link.DomainID
		if _, checked := exists[id]; !checked {
			var err error
			exists[id], err = domain.Use(ctx, tx, id)
			if err != nil {
				return err
			}
		}
		if !exists[id] {
			n.fail(errDomainRemoved)
			failure = errDomainRemoved
		}
	}
	return failure
}
