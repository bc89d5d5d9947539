package click

import (
	"context"
	"errors"
	"os"
	"time"
)

// A link costs one row for each batch however often it was visited, so under heavy load longer batches are cheaper.
// A batch is written during the first half of its cycle, and the next one is sealed at the end. A click therefore waits
// at most one and a half cycles.
const (
	cyclePerLink = time.Second / 4000
	maxCycle     = 18 * time.Second

	// Short transactions keep creates waiting briefly, and leave the processor to redirects in between.
	linksPerTransaction = 200
	transactionTimeout  = 30 * time.Second
	retryDelay          = 500 * time.Millisecond
)

// A job is a batch on its way to the database.
type job struct {
	segment *segment
	batch   *batch
	next    int // the position of the first link not known to be written
	started time.Time
}

// write stores segments, oldest first, until ctx ends.
func (c *Counter) write(ctx context.Context) {
	for ctx.Err() == nil {
		seg := c.spool.oldest()
		if seg == nil {
			c.spooled.wait(ctx, time.Minute)
			continue
		}
		j := job{segment: seg, started: time.Now()}
		if !c.insist(ctx, &j) {
			return
		}
		c.stored.Add(seg.visits)
		c.written.send()
		cycle := j.cycle()
		j.batch = nil // free for the rest of the cycle
		c.paceUntil(ctx, j.started.Add(cycle))
	}
}

// insist attempts a job until it succeeds or ctx ends. An outage is logged once.
func (c *Counter) insist(ctx context.Context, j *job) bool {
	for failed := false; ; failed = true {
		err := c.attempt(ctx, j)
		if err == nil {
			if failed {
				c.log.Info("clicks are reaching the database again")
			}
			return true
		}
		c.failures.Add(1)
		if !failed && ctx.Err() == nil {
			c.log.Warn("cannot store clicks; they wait in the spool", "error", err)
		}
		if !sleep(ctx, retryDelay) {
			return false
		}
	}
}

func (c *Counter) attempt(ctx context.Context, j *job) (err error) {
	if j.batch == nil {
		if j.batch, err = c.load(ctx, j.segment); err != nil {
			return err
		}
	}
	for links := len(j.batch.links); j.next < links; {
		c.paceUntil(ctx, j.started.Add(j.cycle()/2*time.Duration(j.next)/time.Duration(links)))
		entries := j.batch.entries(j.next, linksPerTransaction)
		if err := c.storeEntries(ctx, j.batch.id, entries); err != nil {
			return err
		}
		j.next += len(entries)
	}
	return c.spool.finish(j.segment)
}

func (j *job) cycle() time.Duration {
	return min(time.Duration(len(j.batch.links))*cyclePerLink, maxCycle)
}

func (c *Counter) load(ctx context.Context, seg *segment) (*batch, error) {
	c.spool.sync() // a batch must still be the same batch after a power cut
	r, err := seg.open()
	if errors.Is(err, os.ErrNotExist) {
		c.log.Error("clicks are lost: their spool file was removed", "file", seg.path, "clicks", seg.visits)
		c.dropped.Add(seg.visits)
		c.stored.Add(-seg.visits)
		return new(batch), nil
	} else if err != nil {
		return nil, err
	}
	defer r.Close()
	frames := 0
	b, err := readBatch(r, func() {
		if frames++; frames > 1 {
			c.paceUntil(ctx, time.Now().Add(5*time.Millisecond))
		}
	})
	if errors.Is(err, errCorrupt) {
		c.log.Warn("a spool file is torn or damaged; the clicks before that point count", "file", seg.path)
	} else if err != nil {
		return nil, err
	}
	b.id = mark{writer: c.spool.writer, batch: seg.batch, day: quarterOf(seg.since) / quartersInDay}
	return b, nil
}

func (c *Counter) storeEntries(ctx context.Context, id mark, entries []entry) error {
	ctx, cancel := context.WithTimeout(ctx, transactionTimeout)
	defer cancel()
	return c.store.UpdateClicks(ctx, func(tx Tx) error { return addEntries(ctx, tx, id, entries) })
}

// paceUntil waits for a moment, but only while the load is heavy and the writer is not falling behind.
func (c *Counter) paceUntil(ctx context.Context, moment time.Time) {
	for time.Now().Before(moment) && c.heavy() && !c.spool.state().queued {
		if !sleep(ctx, min(time.Until(moment), 100*time.Millisecond)) {
			return
		}
	}
}
