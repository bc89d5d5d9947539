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
	// Workers is how many batches may run at once.
	Workers int
	// Timeout bounds a batch from when its first item arrives, so that a backlog cannot outlive its callers.
	Timeout time.Duration

	mu      sync.Mutex
	waiting []*group[T]
	running int
}

type group[T any] struct {
	items    []T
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
	g.items = append(g.items, items...)
	if q.running < q.Workers {
		q.running++
		go q.work() //nolint:contextcheck,gosec // A batch serves many callers, so no caller's context may end it.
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
		q.run(g)
	}
}

// next takes the oldest batch, or retires the worker when there is none.
func (q *Queue[T]) next() *group[T] {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.waiting) == 0 {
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
	defer close(g.done)
	defer func() {
		// The callers' own recovery cannot reach this goroutine.
		if cause := recover(); cause != nil {
			g.err = fmt.Errorf("batch panicked: %v\n%s", cause, debug.Stack())
		}
	}()
	g.err = q.Run(ctx, g.items)
}
