package harness

import (
	"sync/atomic"
	"testing"
	"time"
)

// Clock runs with the real one, at a distance that a test moves.
type Clock struct{ offset atomic.Int64 }

// Now is the clock's time.
func (c *Clock) Now() time.Time { return time.Now().Round(0).Add(time.Duration(c.offset.Load())) }

// Advance moves the clock on.
func (c *Clock) Advance(d time.Duration) { c.offset.Add(int64(d)) }

// Set moves the clock to t, from where it runs on.
func (c *Clock) Set(t time.Time) { c.offset.Store(int64(time.Until(t))) }

// patience is long enough for a busy machine under the race detector.
const patience = time.Minute

// Eventually waits for something that another goroutine or process brings about.
func Eventually(t testing.TB, what string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !happened(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("still waiting after %v: %s", patience, what)
		}
	}
}
