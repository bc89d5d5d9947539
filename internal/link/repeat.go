package link

import (
	"context"
	"slices"
	"time"

	"linkfold/internal/fault"
)

// A commit across shards shows its digest a moment before its link, or for ever without it if it half-failed.
// A digest with no link is therefore waited on for a few rounds before it is replaced.
const (
	missingLinkRounds = 5
	missingLinkWait   = 40 * time.Millisecond
)

// digestHits is what the Store has under a batch's digests.
type digestHits struct {
	keys map[Digest]Key
	// claims and ownerIDs are for the links that idempotency keys point at. One with a claim and no owner was deleted.
	claims   map[Key]Claim
	ownerIDs map[Key]int64
	// links are those that reusable digests point at. Each is a plain link to the URL of an input, so the input's
	// memory has paid for it.
	links map[Key]*Link
}

func (s *Service) lookUpDigests(ctx context.Context, open []*newLink) (hits digestHits, err error) {
	digests := make([]Digest, 0, len(open))
	for _, n := range open {
		for _, digest := range [...]Digest{n.idempotencyDigest, n.reusableDigest} {
			if !digest.isZero() {
				digests = append(digests, digest)
			}
		}
	}
	hits.keys, err = s.config.Store.Digests(ctx, digests)
	if err != nil || len(hits.keys) == 0 {
		return hits, err
	}
	var requested, reusable []Key
	for _, n := range open {
		if key, ok := hits.keys[n.idempotencyDigest]; ok {
			requested = append(requested, key)
		}
		if key, ok := hits.keys[n.reusableDigest]; ok {
			reusable = append(reusable, key)
		}
	}
	// Claims first: a link that is committed between the two reads then does not look deleted.
	hits.claims, err = s.config.Store.Claims(ctx, requested)
	if err != nil {
		return hits, err
	}
	hits.ownerIDs, err = s.config.Store.OwnerIDs(ctx, requested)
	if err != nil {
		return hits, err
	}
	hits.links, err = s.config.Store.Links(ctx, reusable)
	return hits, err
}

// answerRetry answers an input whose idempotency key has been used, or which is valid only as such a retry.
func (hits digestHits) answerRetry(n *newLink) {
	key, isRetry := hits.keys[n.idempotencyDigest]
	ownerID, exists := hits.ownerIDs[key]
	switch {
	case isRetry && exists && ownerID == n.link.Owner.ID:
		n.existingKey = new(key)
	case isRetry && hits.claims[key].Code != "":
		n.fail(earlierLinkGone())
	case n.errIfNew != nil:
		n.fail(n.errIfNew)
	}
}

func earlierLinkGone() error {
	return fault.Invalid("idempotencyKey", "This link was made before, and has since been deleted or handed over.")
}

// sameLink returns the plain link that the input's owner has for its URL already, or nil.
func (hits digestHits) sameLink(n *newLink) *Link {
	l := hits.links[hits.keys[n.reusableDigest]]
	if l == nil || l.Digest != n.reusableDigest {
		return nil
	}
	return l
}

// roundPlan is what one transaction of a batch is to write.
type roundPlan struct {
	fresh []*newLink
	// repeats have found their link, but have an idempotency key to record.
	repeats map[*newLink]*Link
	// stale are the digests that no longer lead to their link.
	stale []DigestEntry
}

// planRound answers the inputs whose link exists, and plans the others. Of inputs that ask for the same link it
// plans only the first: the next round finds that link for the rest.
func (s *Service) planRound(ctx context.Context, open []*newLink, round int) (roundPlan, error) {
	hits, err := s.lookUpDigests(ctx, open)
	if err != nil {
		return roundPlan{}, err
	}
	plan := roundPlan{fresh: make([]*newLink, 0, len(open)), repeats: map[*newLink]*Link{}}
	planned := make(map[Digest]bool, len(open))
	addDigest := func(digest Digest) {
		planned[digest] = !digest.isZero()
		if key, isHeld := hits.keys[digest]; isHeld {
			plan.stale = append(plan.stale, DigestEntry{Digest: digest, Key: key})
		}
	}
	mustWait := false
	for _, n := range open {
		hits.answerRetry(n)
		requested, wasRequested := hits.keys[n.idempotencyDigest]
		_, hasOwner := hits.ownerIDs[requested]
		reused, wasReused := hits.keys[n.reusableDigest]
		lacksLink := (wasRequested && !hasOwner) || (wasReused && hits.links[reused] == nil)
		switch same := hits.sameLink(n); {
		case n.isAnswered() || planned[n.idempotencyDigest] || planned[n.reusableDigest]:
		case lacksLink && round < missingLinkRounds:
			mustWait = true
		case same != nil && n.idempotencyDigest.isZero():
			n.found(*same)
		case same != nil:
			addDigest(n.idempotencyDigest)
			plan.repeats[n] = same
		default:
			addDigest(n.idempotencyDigest)
			addDigest(n.reusableDigest)
			plan.fresh = append(plan.fresh, n)
		}
	}
	if mustWait {
		time.Sleep(missingLinkWait)
	}
	return plan, nil
}

// loadExisting reads the links that idempotency keys have found. A short input can find a large link, so this runs
// for one caller, whose memory the read is charged to, and not in the batch that callers share.
func (s *Service) loadExisting(ctx context.Context, batch []*newLink) {
	var keys []Key
	for _, n := range batch {
		if n.existingKey != nil {
			keys = append(keys, *n.existingKey)
		}
	}
	if len(keys) == 0 {
		return
	}
	links, err := s.config.Store.Links(ctx, keys)
	var pasts map[Key]CodePast
	if err == nil {
		isFirst := func(key Key) bool { return links[key] == nil || links[key].FirstVersion == 0 }
		pasts, err = s.config.Store.CodePasts(ctx, slices.DeleteFunc(keys, isFirst))
	}
	for _, n := range batch {
		if n.existingKey == nil {
			continue
		}
		switch l := links[*n.existingKey]; {
		case err != nil:
			n.fail(err) // The other inputs may be on disk, so the call does not fail as a whole.
		case l == nil || l.Owner.ID != n.link.Owner.ID || isFromEarlierLink(n.idempotencyDigest, l, pasts):
			n.fail(earlierLinkGone())
		default:
			n.found(*l)
		}
	}
}
