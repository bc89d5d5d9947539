package click

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"encoding/binary"
	"log/slog"
	"maps"
	"sync"
	"time"

	"linkfold/internal/fault"
	"linkfold/internal/wait"
)

// VisitorKey is the secret under which one UTC day's visitors are hashed. Whoever holds it can test whether an address
// was among them, so it is forgotten when its day is over. It is a key for AES-192.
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
	address   [aes.BlockSize]byte
	userAgent uint64 // a hash of the header
}

// An identifier hashes people under one key. The hash is CBC-MAC, which is sound because every message is two blocks
// long. It is used because it takes a fraction of the time of HMAC, and every redirect pays for it.
type identifier struct {
	cipher cipher.Block
	block  [aes.BlockSize]byte
}

func newIdentifier(key VisitorKey) *identifier {
	keyed, _ := aes.NewCipher(key[:]) // it fails only for a key of another length
	return &identifier{cipher: keyed}
}

func (i *identifier) identify(p *person) visitorID {
	block := i.block[:]
	i.cipher.Encrypt(block, p.address[:])
	binary.LittleEndian.PutUint64(block, binary.LittleEndian.Uint64(block)^p.userAgent)
	i.cipher.Encrypt(block, block)
	return readVisitor(block)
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
