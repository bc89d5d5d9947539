package store

import (
	"context"
	"slices"

	"linkfold/internal/fault"
	"linkfold/internal/link"
)

// Targets implements link.Store. A live link costs one read of one shard, and another if it forwards paths.
func (s *Store) Targets(ctx context.Context, keys []link.Key) (map[link.Key]*link.Target, error) {
	targets := make(map[link.Key]*link.Target, len(keys))
	damaged, err := s.readTargets(ctx, slices.DeleteFunc(slices.Clone(keys), link.Key.IsFolded), targets)
	if err != nil {
		return nil, err
	}
	if len(targets) < len(keys) {
		isRead := func(key link.Key) bool {
			return targets[key] != nil || key.IsNestKey() || slices.Contains(damaged, key)
		}
		alsoDamaged, err := s.readClaimedTargets(ctx, slices.DeleteFunc(slices.Clone(keys), isRead), targets)
		if err != nil {
			return nil, err
		}
		damaged = append(damaged, alsoDamaged...)
	}
	if err := s.visitReader.readNests(ctx, nestKeysFor(keys, targets), targets); err != nil {
		return nil, err
	}
	if len(damaged) > 0 {
		return targets, fault.Outage(&link.DamagedError{Keys: damaged})
	}
	return targets, nil
}

// nestKeysFor lists the Nests that were asked for, and those of the links that forward paths, so that these are in
// memory if the database fails. A link with a click limit is read at every visit, and so comes without.
func nestKeysFor(keys []link.Key, targets map[link.Key]*link.Target) []link.Key {
	var nestKeys []link.Key
	for _, key := range keys {
		switch target := targets[key]; {
		case key.IsNestKey():
			nestKeys = append(nestKeys, key)
		case target != nil && target.ForwardPath && (target.Conditions == nil || target.Conditions.MaxClicks == 0):
			nestKeys = append(nestKeys, key.NestKey())
		}
	}
	return nestKeys
}

// readClaimedTargets is readTargets for keys that had no live link: spellings, old addresses and links that are gone.
func (s *Store) readClaimedTargets(
	ctx context.Context, keys []link.Key, targets map[link.Key]*link.Target,
) (damaged []link.Key, err error) {
	claims, err := s.visitReader.Claims(ctx, keys)
	if err != nil {
		return nil, err
	}
	var gone []link.Key
	for key, claim := range claims {
		targets[key] = &link.Target{Key: key, Spelling: claim.Spelling, Gone: claim.Spelling == ""}
		if claim.Spelling == "" {
			gone = append(gone, key)
		}
	}
	forwarders, err := s.visitReader.ForwarderEntries(ctx, convert(gone, link.Key.NestKey))
	if err != nil {
		return nil, err
	}
	for _, entry := range forwarders {
		if target := targets[link.Key{DomainID: entry.DomainID, Code: entry.LinkCode}]; target != nil && target.Gone {
			target.ForwardPath = true
		}
	}
	// A link that was created between the two reads has a code and only seems gone.
	return s.readTargets(ctx, gone, targets)
}

// readTargets adds the live links among keys to targets, but for the damaged ones, which it returns.
func (s *Store) readTargets(
	ctx context.Context, keys []link.Key, targets map[link.Key]*link.Target,
) (damaged []link.Key, err error) {
	var l link.Link
	err = eachRowByKeys(ctx, s.visitReader, liveTable, keys, "", func(row *targetRow) error {
		err := row.toLink(&l)
		if err == nil {
			targets[l.Key] = link.NewTarget(&l)
			return nil
		}
		s.damageLog.Do(func() {
			s.log.ErrorContext(ctx, "a link's stored rules are damaged: its visits fail",
				"code", l.Code, "domain_id", l.DomainID, "error", err)
		})
		delete(targets, l.Key)
		damaged = append(damaged, l.Key)
		return nil
	})
	return damaged, err
}
