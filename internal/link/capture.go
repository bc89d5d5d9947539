package link

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"linkfold/internal/account"
	"linkfold/internal/domain"
	"linkfold/internal/fault"
)

// forwarders leads from the key of a Nest to the links that forward paths under its code.
type forwarders map[Key][]*Link

// refuseCaptures fails the new links that would take visits from a forwarding link which their actor may not edit.
func (s *Service) refuseCaptures(ctx context.Context, fresh []*newLink) error {
	above, err := s.linksAbove(ctx, nestedLinks(fresh))
	if err != nil {
		return err
	}
	for _, n := range fresh {
		s.admit(n, above)
	}
	return nil
}

// admit is refuseCaptures for one link, and reports whether it passed. One that forwards is then added to above, to
// guard its paths from the links that come after it in the batch.
func (s *Service) admit(n *newLink, above forwarders) bool {
	if err := s.checkCapture(n.actor, n.link, above, "alias"); err != nil {
		n.fail(err)
		return false
	}
	if n.link.ForwardPath {
		nestKey := n.link.NestKey()
		above[nestKey] = append(above[nestKey], n.link)
	}
	return true
}

// nestedLinks returns the links of a batch whose codes have more than one segment.
func nestedLinks(batch []*newLink) []*Link {
	var nested []*Link
	for _, n := range batch {
		if n.hasOwnCode && len(n.link.NestedEntries()) > 0 {
			nested = append(nested, n.link)
		}
	}
	return nested
}

// checkStartForwarding returns the refusal that a patch gets if it turns out to switch ForwardPath on.
func (s *Service) checkStartForwarding(ctx context.Context, actor account.Actor, key Key, patch *Patch) error {
	if !patch.Values.ForwardPath || !slices.Contains(patch.Fields, FieldForwardPath) || len(key.NestedEntries()) == 0 {
		return nil
	}
	l, err := s.Get(ctx, actor, key)
	if err != nil {
		return err
	}
	above, err := s.linksAbove(ctx, []*Link{l})
	if err != nil {
		return err
	}
	return s.checkCapture(actor, l, above, string(FieldForwardPath))
}

// checkCapture refuses l unless the actor may change the destination of each link that would lose visits to it. The
// refusal names no more than the actor typed, unless the actor can see that link.
func (s *Service) checkCapture(actor account.Actor, l *Link, above forwarders, field string) error {
	for _, entry := range slices.Backward(l.NestedEntries()) {
		isCovered := false
		for _, forwarder := range above[entry.Key] {
			looser := max(l.matching(), forwarder.matching())
			if !strings.HasPrefix(looser.form(l.Code), looser.form(forwarder.Code)+"/") {
				continue
			}
			if !forwarder.rightsOf(actor, s.config.Now()).MayChange(FieldURL) {
				return captureRefused(actor, l, forwarder, field)
			}
			isCovered = isCovered || forwarder.matching() == looser
		}
		// A link that has every spelling of these paths has left none to the links above it.
		if isCovered {
			break
		}
	}
	return nil
}

func captureRefused(actor account.Actor, l, forwarder *Link, field string) error {
	if !forwarder.VisibleTo(actor) {
		return fault.New(fault.AliasTaken, field, "%s would take visits from somebody else's link, "+
			"which forwards the paths beneath it. Choose an alias that starts differently.", fault.Quote(l.Code))
	}
	return fault.New(fault.AliasTaken, field, "%s would take visits from %s, which forwards the paths beneath it. "+
		"Ask its owner, %s, or choose an alias that starts differently.",
		fault.Quote(l.Code), fault.Quote(forwarder.Code), fault.Quote(forwarder.Owner.Name))
}

// linksAbove reads the links that forwardersAbove finds, archived ones too. A deleted link has nobody to ask.
func (s *Service) linksAbove(ctx context.Context, nested []*Link) (forwarders, error) {
	linkKeys, err := s.forwardersAbove(ctx, nested)
	if len(linkKeys) == 0 || err != nil {
		return forwarders{}, err
	}
	links, err := s.config.Store.Links(ctx, slices.Collect(maps.Values(linkKeys)))
	above := forwarders{}
	for address, linkKey := range linkKeys {
		if l := links[linkKey]; l != nil && l.ForwardPath {
			above[address.NestKey()] = append(above[address.NestKey()], l)
		}
	}
	return above, err
}

// forwardersAbove finds the forwarding links whose codes, in any spelling, lie above those of nested. It leads from
// the address of each to its key, which differ for the old address of an imported link.
func (s *Service) forwardersAbove(ctx context.Context, nested []*Link) (map[Key]Key, error) {
	if len(nested) == 0 {
		return nil, nil
	}
	// askers leads from each Nest to the domains on which its links may answer.
	askers := map[Key][]int32{}
	for _, l := range nested {
		for _, entry := range l.NestedEntries() {
			for _, nestKey := range []Key{entry.Key, {DomainID: domain.DefaultID, Code: entry.Code}} {
				if !slices.Contains(askers[nestKey], l.DomainID) {
					askers[nestKey] = append(askers[nestKey], l.DomainID)
				}
			}
		}
	}
	entries, entriesErr := s.config.Store.ForwarderEntries(ctx, slices.Collect(maps.Keys(askers)))
	linkKeys := map[Key]Key{}
	var mayBeOld []Key
	for _, entry := range entries {
		for _, domainID := range askers[entry.Key] {
			if address := (Key{DomainID: domainID, Code: entry.LinkCode}); domainID == entry.DomainID {
				linkKeys[address] = address
			} else {
				mayBeOld = append(mayBeOld, address)
			}
		}
	}
	claims, err := s.config.Store.Claims(ctx, mayBeOld)
	for address, claim := range claims {
		if claim.Spelling != "" {
			linkKeys[address] = Key{DomainID: domain.DefaultID, Code: claim.Spelling}
		}
	}
	return linkKeys, cmp.Or(entriesErr, err)
}
