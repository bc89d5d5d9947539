// Package batch lets calls that arrive together share one trip to the database.
package batch

import (
	"context"
	"fmt"
	"runtime/debug"
	"sync"
	"time"
)

// Queue gathers items while its workers are busy and hands them over a batch at a time. An idle queue adds
// no delay. An item only joins a batch that has not started, so it sees everything committed before it came.
type Queue[T any] struct {
	// Run does the work of one batch and leaves each result in its item. Its error fails every call in the batch.
	Run func(ctx context.Context, items []T) error
	// Size is the number of items at which a batch closes. One call's items are never split.
	Size int
	// Workers is how many batches may run at once. All but the first wait for a batch of at least Worth items.
	Workers, Worth int
	// Linger is for a Run with a high fixed cost, such as a disk sync. Callers who send one call after another
	// would fall into two groups that take turns, so a worker waits up to this long for those it just answered.
	Linger time.Duration
	// Timeout bounds a batch from when its first item arrives, so that a backlog cannot outlive its callers.
	Timeout time.Duration

	mu      sync.Mutex
	waiting []*group[T]
	running int
	// full is closed when the oldest waiting batch has awaited items. It is nil unless a worker lingers.
	full    chan struct{}
	awaited int
}

type group[T any] struct {
	items    []T
	calls    int
	deadline time.Time
	done     chan struct{}
	err      error
}

// Do returns when items have been run. If ctx ends first they may still run, and must not be touched again.
func (q *Queue[T]) Do(ctx context.Context, items ...T) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	q.mu.Lock()
	if len(q.waiting) == 0 || len(q.waiting[len(q.waiting)-1].items) >= q.Size {
		q.waiting = append(q.waiting, &group[T]{deadline: time.Now().Add(q.Timeout), done: make(chan struct{})})
	}
	g := q.waiting[len(q.waiting)-1]
	g.items, g.calls = append(g.items, items...), g.calls+1
	if q.full != nil && len(g.items) >= q.awaited {
		close(q.full)
		q.full = nil
	}
	if q.running == 0 || (q.running < q.Workers && len(g.items) >= q.Worth) {
		q.running++
		go q.work() //nolint:contextcheck // A batch serves many callers, so no caller's context may end it.
	}
	q.mu.Unlock()

	select {
	case <-g.done:
		return g.err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (q *Queue[T]) work() {
	for g := q.next(); g != nil; g = q.next() {
		began := time.Now()
		q.run(g)
		q.linger(g, min(q.Linger, time.Since(began)))
	}
}

// linger answers a batch's callers, and gives them a moment to join the next one.
func (q *Queue[T]) linger(answered *group[T], most time.Duration) {
	var full chan struct{}
	q.mu.Lock()
	q.awaited = len(answered.items)
	if len(q.waiting) > 0 {
		q.awaited += len(q.waiting[0].items)
	}
	// One caller alone never waits.
	if most > 0 && q.running == 1 && answered.calls > 1 && q.awaited < q.Worth {
		full = make(chan struct{})
		q.full = full
	}
	q.mu.Unlock()
	close(answered.done)
	if full != nil {
		select {
		case <-full:
		case <-time.After(most):
		}
	}
}

// next takes the oldest batch, or retires the worker when there is none for it.
func (q *Queue[T]) next() *group[T] {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.waiting) == 0 || (q.running > 1 && len(q.waiting[0].items) < q.Worth) {
		q.running--
		return nil
	}
	g := q.waiting[0]
	q.waiting[0] = nil
	q.waiting = q.waiting[1:]
	return g
}

func (q *Queue[T]) run(g *group[T]) {
	ctx, cancel := context.WithDeadline(context.Background(), g.deadline)
	defer cancel()
	defer func() {
		// The callers' own recovery cannot reach this goroutine.
		if cause := recover(); cause != nil {
			g.err = fmt.Errorf("batch panicked: %v\n%s", cause, debug.Stack())
		}
	}()
	g.err = q.Run(ctx, g.items)
}
