// Package throttle limits how often each of many clients may do something.
package throttle

import (
	"context"
	"hash/maphash"
	"time"

	"github.com/maypok86/otter/v2"
	"golang.org/x/time/rate"

	"linkfold/internal/memory"
	"linkfold/internal/wait"
)

// maxClients bounds memory. Beyond it the least active clients are forgotten.
const maxClients = 100_000

// Throttle gives each key an allowance that refills evenly over a minute.
type Throttle[K comparable] struct {
	perMinute int
	now       func() time.Time
	// buckets is keyed by a hash, so that it holds no address and one cache type serves every K.
	buckets memory.Cache[uint64, *rate.Limiter]
	seed    maphash.Seed
}

// New returns a Throttle. A perMinute of 0 allows everything.
func New[K comparable](perMinute int, now func() time.Time) *Throttle[K] {
	return &Throttle[K]{perMinute: perMinute, now: now, buckets: newBuckets(), seed: maphash.MakeSeed()}
}

// newBuckets is not inlined for the reason given at memory.Cache.
//
//go:noinline
func newBuckets() memory.Cache[uint64, *rate.Limiter] {
	return otter.Must(&otter.Options[uint64, *rate.Limiter]{MaximumSize: maxClients})
}

// PerMinute is the allowance of each key.
func (t *Throttle[K]) PerMinute() int { return t.perMinute }

// Take spends n of key's allowance, or nothing when less is left.
func (t *Throttle[K]) Take(key K, n int) bool {
	return t.perMinute == 0 || t.bucket(key).AllowN(t.now(), n)
}

// Exhausted reports whether key has nothing left, without remembering a key that has spent nothing.
func (t *Throttle[K]) Exhausted(key K) bool {
	bucket, ok := t.buckets.GetIfPresent(maphash.Comparable(t.seed, key))
	return ok && bucket.TokensAt(t.now()) < 1
}

// Pace spends n of key's allowance, waiting for it to refill as needed.
func (t *Throttle[K]) Pace(ctx context.Context, key K, n int) error {
	for n > 0 && t.perMinute > 0 {
		step, now := min(n, t.perMinute), t.now()
		reservation := t.bucket(key).ReserveN(now, step)
		if !wait.Sleep(ctx, reservation.DelayFrom(now)) {
			reservation.CancelAt(t.now())
			return ctx.Err()
		}
		n -= step
	}
	return nil
}

func (t *Throttle[K]) bucket(key K) *rate.Limiter {
	bucket, _ := t.buckets.ComputeIfAbsent(maphash.Comparable(t.seed, key), func() (*rate.Limiter, bool) {
		return rate.NewLimiter(rate.Limit(t.perMinute)/60, t.perMinute), false
	})
	return bucket
}
