package link

import (
	"context"
	"errors"
	"maps"
	"slices"

	"linkfold/internal/account"
	"linkfold/internal/fault"
)

// ErrReclaimable is the cause of an ALIAS_TAKEN that the same draft would get past with ReclaimAlias.
var ErrReclaimable = errors.New("the alias can be taken up again")

// failTaken refuses links whose chosen code is claimed, and tells those that a deleted link holds from the others.
// Any member may learn that much, since a visit already shows that the code is gone. Whose link it was, and where it
// led, was erased with it.
func (s *Service) failTaken(ctx context.Context, taken []*newLink) error {
	if len(taken) == 0 {
		return nil
	}
	linkKeys, err := s.findLinkKeys(ctx, convert(taken, (*newLink).key))
	if err != nil {
		return err
	}
	// The claims were read first, so a link that is committed between the two reads does not look deleted.
	ownerIDs, err := s.config.Store.OwnerIDs(ctx, slices.Collect(maps.Values(linkKeys)))
	if err != nil {
		return err
	}
	for _, n := range taken {
		key, isStored := linkKeys[n.link.Key]
		if _, exists := ownerIDs[key]; exists || !isStored {
			n.fail(CodeInUse(n.link))
			continue
		}
		n.fail(fault.New(fault.AliasTaken, "alias", "%s belonged to a link that was deleted. "+
			"It stays taken, so that the old address never leads somewhere new.", fault.Quote(n.link.Code)))
	}
	return nil
}

// CodeInUse is the refusal of a new link whose chosen code another link has.
func CodeInUse(l *Link) error {
	if l.Door == account.DoorImport {
		return fault.New(fault.AliasTaken, "alias", "The code %s belongs to another link.", fault.Quote(l.Code))
	}
	return fault.New(fault.AliasTaken, "alias", "%s is taken. Choose another alias.", fault.Quote(l.Code))
}
