package click

import (
	"context"
	"time"

	"linkfold/internal/link"
	"linkfold/internal/wait"
)

// The order by clicks follows the counts at these rates, more slowly, because a link's popularity is in many indexes.
const (
	ranksPerTransaction = 100
	heavyRankPause      = time.Second
	// rankInterval picks up what a stopped node left undone.
	rankInterval = 15 * time.Second
)

// keepRanking keeps the popularity of links up to date until ctx ends.
func (c *Counter) keepRanking(ctx context.Context) {
	for failed := false; ctx.Err() == nil; c.written.Wait(ctx, rankInterval) {
		resumed := time.Now()
		err := c.rankAll(ctx, func() {
			// Even on an idle node this takes only half of the database's time.
			wait.Sleep(ctx, time.Since(resumed))
			if c.heavy() {
				wait.Sleep(ctx, heavyRankPause)
			}
			resumed = time.Now()
		})
		if err != nil && !failed && ctx.Err() == nil {
			c.log.Warn("cannot refresh the order by clicks", "error", err)
		}
		failed = err != nil
		wait.Sleep(ctx, time.Second)
	}
}

// rankAll makes one pass in key order, so that links which are clicked all the time cannot starve the rest.
func (c *Counter) rankAll(ctx context.Context, pause func()) error {
	for after := (link.Key{}); ; pause() {
		step, cancel := context.WithTimeout(ctx, transactionTimeout)
		keys, err := c.store.RankLinks(step, after, ranksPerTransaction)
		cancel()
		if err != nil || len(keys) < ranksPerTransaction {
			return err
		}
		after = keys[len(keys)-1]
	}
}
