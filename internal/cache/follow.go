package cache

import (
	"context"
	"errors"
	"slices"
	"time"

	"linkfold/internal/link"
)

const (
	pollInterval = 250 * time.Millisecond
	pollTimeout  = 5 * time.Second
	pollBatch    = 2000
)

// Change is an entry of the change log.
type Change struct {
	Position int64
	// Stamp is random. It tells apart two entries that a restored backup has given one position.
	Stamp int64
	// Key is zero for a change to the domains or blocked hosts.
	Key link.Key
}

// Follow applies the change log until ctx ends. It calls reload when the domains or blocked hosts may have changed.
func (c *Cache) Follow(ctx context.Context, reload func(context.Context) error) {
	ticker := time.NewTicker(pollInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		var err error
		for more := true; more && err == nil; {
			more, err = c.poll(ctx, reload)
		}
		if ctx.Err() == nil {
			c.noteHealth(ctx, err)
		}
	}
}

func (c *Cache) poll(ctx context.Context, reload func(context.Context) error) (more bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, pollTimeout)
	defer cancel()
	changes, err := c.source.Changes(ctx, c.last.Position, pollBatch)
	if err != nil {
		return false, err
	}
	if len(changes) == 0 || changes[0] != c.last {
		return false, c.startOver(ctx, reload)
	}
	if changes = changes[1:]; len(changes) == 0 {
		return false, nil
	}
	keys := make([]link.Key, len(changes))
	for i, change := range changes {
		keys[i] = change.Key
	}
	c.Forget(ctx, keys)
	if slices.Contains(keys, link.Key{}) {
		if err := reload(ctx); err != nil {
			return false, err
		}
	}
	c.last = changes[len(changes)-1]
	return len(changes) == pollBatch-1, nil
}

// startOver empties the cache when the log no longer holds this node's place: it was pruned, or a backup was restored.
func (c *Cache) startOver(ctx context.Context, reload func(context.Context) error) error {
	last, err := c.source.LastChange(ctx)
	if err != nil {
		return err
	}
	c.invalidate(c.entries.InvalidateAll)
	if err := reload(ctx); err != nil {
		return err
	}
	c.last = last
	c.log.WarnContext(ctx, "cache emptied: the change log has moved on without this node")
	return nil
}

func (c *Cache) noteHealth(ctx context.Context, err error) {
	// A database that refuses is quick to say so. One that hangs would make every miss wait out its time limit.
	c.frozen.Store(errors.Is(err, context.DeadlineExceeded))
	switch wasDown := c.down.Swap(err != nil); {
	case err != nil && !wasDown:
		c.log.WarnContext(ctx, "database unreachable: serving cached links", "error", err)
	case err == nil && wasDown:
		c.log.InfoContext(ctx, "database is back")
	}
}
