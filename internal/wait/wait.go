// Package wait pauses a goroutine for no longer than its context lasts.
package wait

import (
	"context"
	"time"
)

// A Signal wakes one waiting goroutine. With a capacity of one it remembers a send that nobody was waiting for.
type Signal chan struct{}

// Send never blocks.
func (s Signal) Send() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// Wait returns after a send or the timeout, and reports whether ctx is still alive.
func (s Signal) Wait(ctx context.Context, timeout time.Duration) bool {
	select {
	case <-s:
	case <-time.After(timeout):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

// Sleep reports whether ctx is still alive after d.
func Sleep(ctx context.Context, d time.Duration) bool { return Signal(nil).Wait(ctx, d) }

// Repeat calls do after each interval, until ctx ends.
func Repeat(ctx context.Context, interval time.Duration, do func()) {
	for Sleep(ctx, interval) {
		do()
	}
}
