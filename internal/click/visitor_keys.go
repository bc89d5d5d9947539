package click

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"log/slog"
	"maps"
	"sync"
	"time"

	"linkfold/internal/fault"
	"linkfold/internal/wait"
)

// VisitorKey is the secret under which one UTC day's visitors are hashed. Whoever holds it can test whether an address
// was among them, so it is forgotten when its day is over. With an address and the hash of a user agent, it fits one
// block of SHA-256.
type VisitorKey [24]byte

// KeyStore keeps the keys that the nodes share. Days are counted from 1970.
type KeyStore interface {
	// ShareVisitorKey stores proposed unless the day has a key, and returns the stored key.
	ShareVisitorKey(ctx context.Context, day int64, proposed VisitorKey) (VisitorKey, error)
	// ForgetVisitorKeys destroys the keys of the days before a day.
	ForgetVisitorKeys(ctx context.Context, before int64) error
}

const (
	// keyGrace is how long a key outlasts its day, for visits that are under way and nodes whose clocks are behind.
	keyGrace = time.Minute
	// keyCheckInterval is how soon nodes agree again after a restored backup has taken their key from the store.
	keyCheckInterval = time.Minute
	// keyWait is how long visits stay out of the spool while the store is asked for a key that the node lacks.
	keyWait = time.Second
)

func dayOf(t time.Time) int64 { return QuarterOf(t) / QuartersInDay }

// A person is what tells visitors apart. It never leaves memory.
type person struct {
	address   [16]byte
	userAgent uint64 // a hash of the header
}

// identify hashes a key and a message of fixed length, which leaves nothing for a length extension to use.
func (k *VisitorKey) identify(p person) visitorID {
	var buffer [sha256.BlockSize]byte
	message := binary.BigEndian.AppendUint64(append(append(buffer[:0], k[:]...), p.address[:]...), p.userAgent)
	sum := sha256.Sum256(message)
	return visitorID(binary.BigEndian.Uint64(sum[:]) >> sightingClickBits)
}

// A keyring holds a node's keys in memory. It fetches each a day ahead, so that an outage across midnight changes
// nothing. In a longer one the node makes a key of its own, and proposes it to the others afterwards.
type keyring struct {
	store KeyStore
	now   func() time.Time
	log   *slog.Logger

	mu   sync.Mutex
	keys map[int64]*heldKey // by day
}

type heldKey struct {
	VisitorKey
	lastDay int64 // the key's own, unless it was made later than that
	asked   bool  // the store has been asked for the day's key, and has answered or failed
}

// held returns the node's key for a day, and makes one if there is none.
func (r *keyring) held(day int64) heldKey {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.keys[day] == nil {
		r.keys[day] = &heldKey{lastDay: max(day, dayOf(r.now()))}
		_, _ = rand.Read(r.keys[day].VisitorKey[:]) // it never fails
	}
	return *r.keys[day]
}

// keyOf returns a day's key, within keyWait whatever the store does. A day that is over never gets a stored key again.
func (r *keyring) keyOf(ctx context.Context, day int64) VisitorKey {
	if held := r.held(day); held.asked || day < dayOf(r.now()) {
		return held.VisitorKey
	}
	ctx, cancel := context.WithTimeout(ctx, keyWait)
	defer cancel()
	_ = r.share(ctx, day) // keepFresh tries again, and reports the failure
	return r.held(day).VisitorKey
}

// share makes the node's key for a day the same as the store's.
func (r *keyring) share(ctx context.Context, day int64) error {
	stored, err := r.store.ShareVisitorKey(ctx, day, r.held(day).VisitorKey)
	r.mu.Lock()
	defer r.mu.Unlock()
	if held := r.keys[day]; held != nil {
		held.asked = true
		if err == nil {
			held.VisitorKey = stored
		}
	}
	return err
}

// forget wipes from memory the keys that were no longer needed at a time.
func (r *keyring) forget(now time.Time) {
	oldest := dayOf(now.Add(-keyGrace))
	r.mu.Lock()
	defer r.mu.Unlock()
	maps.DeleteFunc(r.keys, func(_ int64, held *heldKey) bool {
		isOld := held.lastDay < oldest
		if isOld {
			clear(held.VisitorKey[:])
		}
		return isOld
	})
}

// refresh has the store forget old keys, and shares today's and tomorrow's.
func (r *keyring) refresh(ctx context.Context, now time.Time) error {
	ctx, cancel := context.WithTimeout(ctx, transactionTimeout)
	defer cancel()
	if err := r.store.ForgetVisitorKeys(ctx, dayOf(now.Add(-keyGrace))); err != nil {
		return err
	}
	if err := r.share(ctx, dayOf(now)); err != nil {
		return err
	}
	return r.share(ctx, dayOf(now)+1)
}

// keepFresh refreshes the keys when a day's grace ends, and at each keyCheckInterval, until ctx ends.
func (r *keyring) keepFresh(ctx context.Context) {
	refreshed, oldest := time.Now(), int64(0)
	warned := false
	wait.Repeat(ctx, tick, func() {
		now := r.now()
		if dayOf(now.Add(-keyGrace)) == oldest && time.Since(refreshed) < keyCheckInterval {
			return
		}
		err := r.refresh(ctx, now)
		if err == nil {
			refreshed, oldest, warned = time.Now(), dayOf(now.Add(-keyGrace)), false
			return
		}
		if !warned && ctx.Err() == nil && !fault.Is(err, fault.Unavailable) { // others report an outage
			r.log.Warn("cannot replace the key with which visitors are counted", "error", err)
			warned = true
		}
		wait.Sleep(ctx, time.Second)
	})
}
