// Package once makes a request safe to send twice, to any node: the first does the work, and a repeat gets its result.
package once

import (
	"context"
	"errors"
	"log/slog"
	"net/netip"
	"time"

	"linkfold/internal/budget"
	"linkfold/internal/fault"
	"linkfold/internal/throttle"
	"linkfold/internal/wait"
)

const (
	// Window is how long a repeat gets the first call's result.
	Window = 10 * time.Minute

	// maxWait is how long a repeat waits for a first call that is still at work, or whose node has died.
	maxWait      = 20 * time.Second
	pollInterval = 50 * time.Millisecond
	storeTimeout = 10 * time.Second

	// How many claims strangers can make a node store in a minute.
	claimsPerAddress  = 600
	claimsOfStrangers = 3000
)

// Store keeps entries by the hash of their token.
type Store interface {
	// AddOnce stores an entry, and reports false if its hash has one already.
	AddOnce(ctx context.Context, entry Entry) (bool, error)
	// PutOnce stores an entry in place of any other with its hash.
	PutOnce(ctx context.Context, entry Entry) error
	// OnceByHash returns nil when there is no such entry.
	OnceByHash(ctx context.Context, hash []byte) (*Entry, error)
	// RemoveOnce removes an entry, unless another with a different expiry has taken its place.
	RemoveOnce(ctx context.Context, entry Entry) error
	RemoveExpiredOnce(ctx context.Context, now time.Time) error
}

// Entry is what is stored under a token. Neither the token nor the result can be read from it.
type Entry struct {
	Hash []byte
	// Sealed is the encrypted result. It is empty while the first call is at work.
	Sealed    []byte
	ExpiresAt time.Time
}

// Guard runs work once for each token. A token must hold a secret of at least 128 random bits, since whoever knows
// it gets the result. It should also name all that the work depends on, such as the user and the fields of a form.
type Guard struct {
	store Store
	now   func() time.Time
	log   *slog.Logger

	byAddress   *throttle.Throttle[netip.Addr]
	byStrangers *throttle.Throttle[struct{}]
}

// NewGuard returns a Guard over store.
func NewGuard(store Store, now func() time.Time, log *slog.Logger) *Guard {
	return &Guard{
		store: store, now: now, log: log,
		byAddress:   throttle.New[netip.Addr](claimsPerAddress, now),
		byStrangers: throttle.New[struct{}](claimsOfStrangers, now),
	}
}

// Do runs work and returns its result, unless an earlier call had the same token: then it waits for that call's
// result. work reports keep as false when it changed nothing, so that a repeat runs it again. After an error, this
// call has not run work.
//
// A browser drops its first request when it sends the second, so work must not stop when its caller leaves.
//
// Past their allowance, the work of strangers still runs but nothing is stored, so that its repeat would run too.
func (g *Guard) Do(ctx context.Context, token string, work func() (result []byte, keep bool)) ([]byte, error) {
	giveUp := time.Now().Add(maxWait)
	mayClaim := g.mayClaim(budget.CallerOf(ctx))
	for {
		claim := Entry{Hash: hashOf(token), ExpiresAt: g.now().Add(Window)}
		if mayClaim {
			first, err := g.claim(ctx, claim)
			if err != nil {
				return nil, err
			}
			if first {
				return g.run(ctx, token, claim, work), nil
			}
		}
		earlier, err := g.awaitResult(ctx, claim.Hash, giveUp)
		switch {
		case err != nil:
			return nil, err
		case earlier != nil:
			return cipherFor(token).Open(nil, nil, earlier.Sealed, nil)
		case !mayClaim:
			result, _ := work()
			return result, nil
		}
	}
}

func (g *Guard) mayClaim(caller budget.Caller) bool {
	if !caller.Address.IsValid() {
		return true
	}
	return g.byAddress.Take(caller.Address, 1) && g.byStrangers.Take(struct{}{}, 1)
}

// claim outlasts a caller who leaves, since a claim that was stored but not heard of would block the repeat.
func (g *Guard) claim(ctx context.Context, claim Entry) (first bool, err error) {
	ctx, cancel := uncancelled(ctx)
	defer cancel()
	return g.store.AddOnce(ctx, claim)
}

// run does the work and settles its claim. The caller gets the result even if a repeat will not.
func (g *Guard) run(ctx context.Context, token string, claim Entry, work func() ([]byte, bool)) []byte {
	result, keep := work()
	ctx, cancel := uncancelled(ctx)
	defer cancel()
	var err error
	if keep {
		err = g.Keep(ctx, token, result, Window)
	} else {
		err = g.store.RemoveOnce(ctx, claim)
	}
	if err != nil {
		g.log.WarnContext(ctx, "cannot store the outcome of a request for its repeat", "error", err)
	}
	return result
}

// awaitResult returns the entry once it has a result, or nil once the token is free again.
func (g *Guard) awaitResult(ctx context.Context, hash []byte, giveUp time.Time) (*Entry, error) {
	for {
		entry, err := g.store.OnceByHash(ctx, hash)
		switch {
		case entry == nil:
			return nil, err
		case !g.now().Before(entry.ExpiresAt):
			return nil, g.store.RemoveOnce(ctx, *entry)
		case len(entry.Sealed) > 0:
			return entry, nil
		case time.Now().After(giveUp):
			return nil, unfinishedError(errors.New("the first request has not finished"))
		}
		if !wait.Sleep(ctx, pollInterval) {
			return nil, unfinishedError(ctx.Err())
		}
	}
}

func unfinishedError(cause error) error {
	const message = "This was sent before, and has not finished. Check whether it went through before you send it anew."
	return &fault.Error{Code: fault.Unavailable, Message: message, Cause: cause}
}

func uncancelled(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), storeTimeout)
}

// Keep stores a value for whoever comes back with the token within life.
func (g *Guard) Keep(ctx context.Context, token string, value []byte, life time.Duration) error {
	sealed := cipherFor(token).Seal(nil, nil, value, nil)
	return g.store.PutOnce(ctx, Entry{Hash: hashOf(token), Sealed: sealed, ExpiresAt: g.now().Add(life)})
}

// Recall returns what was kept under a token, or nil.
func (g *Guard) Recall(ctx context.Context, token string) ([]byte, error) {
	entry, err := g.store.OnceByHash(ctx, hashOf(token))
	if entry == nil || len(entry.Sealed) == 0 || !g.now().Before(entry.ExpiresAt) {
		return nil, err
	}
	return cipherFor(token).Open(nil, nil, entry.Sealed, nil)
}

// Prune removes the entries that have expired.
func (g *Guard) Prune(ctx context.Context) error { return g.store.RemoveExpiredOnce(ctx, g.now()) }
