package cache

import (
	"sync"

	"linkfold/internal/link"
)

// spellingOverhead is what spellings spends on each key of an alias, in bytes.
const spellingOverhead = 96

// spellings leads from a folded key to the alias in memory, for exactly as long as the alias is there. As an entry
// of its own, a spelling that nobody has used yet would be evicted first, and be missed when the database is down.
type spellings struct {
	mu      sync.RWMutex
	aliases map[link.Key]*link.Target
}

// add reports false if this very Target is there already.
func (s *spellings) add(alias *link.Target) (isNew bool) {
	keys := alias.SpellingKeys()
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, key := range keys {
		isNew = isNew || s.aliases[key] != alias
		s.aliases[key] = alias
	}
	return isNew
}

// remove leaves a newer Target of the same alias.
func (s *spellings) remove(target *link.Target) {
	if !target.IsAlias {
		return
	}
	keys := target.SpellingKeys()
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, key := range keys {
		if s.aliases[key] == target {
			delete(s.aliases, key)
		}
	}
}

// find returns what the Source would for a folded key, or nil.
func (s *spellings) find(key link.Key) *link.Target {
	if !key.IsFolded() {
		return nil
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	alias := s.aliases[key]
	if alias == nil {
		return nil
	}
	return &link.Target{Key: key, Spelling: alias.Code}
}
