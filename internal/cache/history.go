package cache

import (
	"hash/maphash"
	"sync/atomic"

	"linkfold/internal/link"
)

const (
	// historyLength is how many changes may pass before an entry in Redis is too old to judge.
	historyLength = 1 << 14
	// Keys share slots, which bounds the memory. The price is a needless read of the database now and then.
	historySlots = 1 << 16
)

// history is what a node remembers of the change log, to judge entries in Redis by. Its methods that record
// something do nothing on nil.
type history struct {
	seed        maphash.Seed
	first, last int64
	// stamps is a ring, by position.
	stamps [historyLength]int64
	slots  [historySlots]slot
	// settled is an epoch whose local changes have all come back through the log.
	settled atomic.Uint64
}

type slot struct {
	// position is that of the latest logged change to a key of this slot.
	position int64
	// epoch is when this node last changed one.
	epoch uint64
}

func (h *history) slot(key link.Key) *slot {
	return &h.slots[maphash.Comparable(h.seed, key)%historySlots]
}

// restart forgets all that came before a change.
func (h *history) restart(from Change) {
	if h == nil {
		return
	}
	for i := range h.slots {
		h.slots[i].position = 0
	}
	h.first = from.Position
	h.add([]Change{from})
}

// add takes the changes that follow the last one added.
func (h *history) add(changes []Change) {
	if h == nil {
		return
	}
	for _, change := range changes {
		h.stamps[change.Position%historyLength] = change.Stamp
		h.slot(change.Key).position, h.last = change.Position, change.Position
	}
	h.first = max(h.first, h.last-historyLength+1)
}

// distrust covers the time from this node's own change until the log shows it.
func (h *history) distrust(keys []link.Key, epoch uint64) {
	if h == nil {
		return
	}
	for _, key := range keys {
		h.slot(key).epoch = epoch
	}
}

// caughtUp notes that the log was read to its end, in a read that began at epoch.
func (h *history) caughtUp(epoch uint64) {
	if h != nil {
		h.settled.Store(epoch)
	}
}

// vouches reports whether an entry for key was read at a point of this very log, and no change to key is known since.
func (h *history) vouches(key link.Key, e *entry) bool {
	s := h.slot(key)
	return h.first <= e.Position && e.Position <= h.last && h.stamps[e.Position%historyLength] == e.Stamp &&
		s.position <= e.Position && s.epoch <= h.settled.Load()
}
