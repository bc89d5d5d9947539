package click

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"linkfold/internal/link"
	"linkfold/internal/spool"
	"linkfold/internal/wait"
)

// CounterStore is the storage that a Counter writes to.
type CounterStore interface {
	KeyStore
	UpkeepStore
	// RankLinks refreshes the popularity of at most limit links whose counts have moved, taking them in key order
	// after a key. It returns their keys.
	RankLinks(ctx context.Context, after link.Key, limit int) ([]link.Key, error)
}

// CounterOptions are all required, but for Now.
type CounterOptions struct {
	Dir   string // of the spool
	Limit int64  // bytes that the spool may take on disk
	Store CounterStore
	Log   *slog.Logger
	// Now says which day's key to use for visitors, and which to forget. It is time.Now when nil.
	Now func() time.Time
}

const (
	// tick is how long a visit stays in memory alone, and so what a killed process can lose.
	tick = 250 * time.Millisecond
	// heavyVisits in one tick is heavy load, during which database work is held back in favour of redirects.
	heavyVisits = 1000
	// stopTimeout is how long a stopping Counter keeps writing to the database. The rest stays in the spool.
	stopTimeout = 5 * time.Second
)

// Counter counts visits. Its own timing follows the real clock; only Visit.At dates a click.
type Counter struct {
	store  CounterStore
	log    *slog.Logger
	buffer *buffer
	spool  *spool.Spool
	keys   *keyring

	spooling sync.Mutex // guards the next three, and keeps visits in order
	spare    encodedVisits
	diskFull bool
	dropping bool

	spooled wait.Signal // visits have reached the spool
	written wait.Signal // a batch has reached the database

	heavyUntil      atomic.Int64 // nanoseconds after started
	started         time.Time
	draining        atomic.Int32 // callers of drain, during which nothing is held back
	stored, dropped atomic.Int64
	failures        atomic.Int64
}

// OpenCounter takes the spool directory for this process, until Run returns.
func OpenCounter(options CounterOptions) (*Counter, error) {
	queue, err := spool.Open(options.Dir, options.Limit)
	if err != nil {
		return nil, err
	}
	keys := &keyring{store: options.Store, now: options.Now, log: options.Log, keys: make(map[int64]*heldKey)}
	if keys.now == nil {
		keys.now = time.Now
	}
	return &Counter{
		store: options.Store, log: options.Log, buffer: newBuffer(), spool: queue, keys: keys,
		spooled: make(wait.Signal, 1), written: make(wait.Signal, 1), started: time.Now(),
	}, nil
}

// Record counts a visit. It touches only memory and is safe for concurrent use.
func (c *Counter) Record(v Visit) {
	if !c.buffer.add(&v) {
		c.dropped.Add(1)
	}
}

// Run moves visits to the spool and the database until ctx ends, which should be after the last Record.
// It then writes what it can to the database, leaves the rest in the spool, and releases the spool.
func (c *Counter) Run(ctx context.Context) {
	// The writer outlives ctx, so that a stop does not cut a commit short.
	writing, stopWriting := context.WithCancel(context.WithoutCancel(ctx))
	defer stopWriting()
	var loops sync.WaitGroup
	loops.Go(func() { c.storeSegments(writing) })
	loops.Go(func() { c.keepRanking(ctx) })
	loops.Go(func() { c.keys.keepFresh(ctx) })
	loops.Go(func() { wait.Repeat(ctx, time.Second, c.spool.Sync) })
	wait.Repeat(ctx, tick, func() { c.spoolBuffer(writing) })

	deadline, cancel := context.WithTimeout(writing, stopTimeout)
	defer cancel()
	failures := c.failures.Load()
	// What is on disk is safe, so one failure ends the wait for it. What is only in memory gets all the time.
	_ = c.drain(deadline, func(s spool.State) bool { return s.RecordsInMemory == 0 && c.failures.Load() > failures })
	stopWriting()
	loops.Wait()

	if state := c.spool.State(); state.RecordsInMemory > 0 {
		c.log.Error("clicks are lost: neither the spool nor the database would take them", "clicks", state.RecordsInMemory)
	} else if state.Records > 0 {
		c.log.Info("clicks stay in the spool until the next start", "clicks", state.Records)
	}
	if err := c.spool.Close(); err != nil {
		c.log.Warn("cannot release the click spool", "error", err)
	}
}

// Flush returns once every visit recorded before the call is in the database and in the order by clicks.
// Run must be running.
func (c *Counter) Flush(ctx context.Context) error {
	if err := c.drain(ctx, func(spool.State) bool { return false }); err != nil {
		return err
	}
	return c.rankAll(ctx, func() {})
}

// drain waits until the writer has stored all that was recorded so far, or giveUp says so.
func (c *Counter) drain(ctx context.Context, giveUp func(spool.State) bool) error {
	c.draining.Add(1)
	defer c.draining.Add(-1)
	c.spoolBuffer(ctx)
	target := c.spool.State().Newest
	for state := c.spool.State(); state.Oldest <= target && !giveUp(state); state = c.spool.State() {
		if !wait.Sleep(ctx, 2*time.Millisecond) {
			return ctx.Err()
		}
	}
	return nil
}

// spoolBuffer moves the visits in memory to the spool.
func (c *Counter) spoolBuffer(ctx context.Context) {
	c.spooling.Lock()
	defer c.spooling.Unlock()
	now := c.keys.now() // read first, so that no visit which is left in the buffer loses its key
	c.spare = c.buffer.swap(c.spare)
	c.spare.identify(func(day int64) VisitorKey { return c.keys.keyOf(ctx, day) })
	c.keys.forget(now)
	visits := int64(len(c.spare.codeHashes))
	if visits == 0 {
		c.spare = encodedVisits{} // an idle node gives back the memory of its last peak
		return
	}
	if visits >= heavyVisits {
		c.heavyUntil.Store(int64(time.Since(c.started) + 2*tick))
	}
	kept, diskErr := c.spool.Append(c.spare.data, c.spare.codeHashes)
	if diskErr != nil && !c.diskFull {
		c.log.Warn("the click spool is full; clicks wait in memory for the database", "error", diskErr)
	} else if diskErr == nil && c.diskFull {
		c.log.Info("the click spool has room again")
	}
	if !kept {
		c.dropped.Add(visits)
		if !c.dropping {
			c.log.Error("clicks are being dropped: the spool is full and the database is not taking them")
		}
	}
	c.diskFull, c.dropping = diskErr != nil, !kept
	c.spooled.Send()
}

// heavy reports whether database work should be held back.
func (c *Counter) heavy() bool {
	return c.draining.Load() == 0 && int64(time.Since(c.started)) < c.heavyUntil.Load()
}

// Status is a Counter's state, for metrics.
type Status struct {
	Stored, Dropped int64         // visits, since the start
	Failures        int64         // attempts to write a batch that failed, since the start
	Backlog         int64         // visits in the spool
	BacklogAge      time.Duration // of the oldest of them
	SpoolBytes      int64
}

// Status needs neither the database nor the disk.
func (c *Counter) Status() Status {
	state := c.spool.State()
	status := Status{
		Stored: c.stored.Load(), Dropped: c.dropped.Load(), Failures: c.failures.Load(),
		Backlog: state.Records, SpoolBytes: state.DiskBytes,
	}
	if !state.Since.IsZero() {
		status.BacklogAge = max(time.Since(state.Since), 0)
	}
	return status
}
