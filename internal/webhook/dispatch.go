package webhook

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"time"

	"linkfold/internal/wait"
)

const (
	pollInterval = 500 * time.Millisecond
	// roundSize is how many messages go to one receiver at a time.
	roundSize = 8
	// leaseTime outlasts any round, so only a node that died loses its lease.
	leaseTime    = time.Minute
	storeTimeout = 10 * time.Second
	// stopGrace is how long a stopping node waits for answers, since an abandoned request is sent again.
	stopGrace = 2 * time.Second

	// A failed message waits longer each time, up to maxRetryDelay. If a receiver takes nothing, its whole queue
	// waits too, up to maxQueueDelay, so that it is not sent its whole backlog.
	firstDelay    = 5 * time.Second
	maxRetryDelay = 4 * time.Hour
	maxQueueDelay = 5 * time.Minute

	// Past these bounds the oldest messages are dropped.
	maxAge       = 72 * time.Hour
	maxBacklog   = 50_000
	trimInterval = time.Minute
)

// Run sends queued messages until ctx ends. Any number of nodes may run it at once.
func (s *Service) Run(ctx context.Context) {
	defer s.sender.client.CloseIdleConnections()
	var (
		workers   sync.WaitGroup
		busy      sync.Map // by webhook ID, so that a slow receiver holds up no other
		trimmedAt time.Time
	)
	defer workers.Wait()
	for wait.Sleep(ctx, pollInterval) {
		pollCtx, cancel := context.WithTimeout(ctx, storeTimeout)
		if now := s.now(); now.Sub(trimmedAt).Abs() >= trimInterval {
			trimmedAt = now
			s.warn(ctx, s.trim(pollCtx))
		}
		// A database that is down fails this twice a second, and trim reports it once a minute.
		due, _ := s.store.DueWebhooks(pollCtx, s.now())
		cancel()
		for _, id := range due {
			if _, taken := busy.LoadOrStore(id, true); !taken {
				workers.Go(func() {
					defer busy.Delete(id)
					s.warn(ctx, s.sendWhileAccepted(ctx, id))
				})
			}
		}
	}
}

func (s *Service) warn(ctx context.Context, err error) {
	if err != nil && ctx.Err() == nil {
		s.log.WarnContext(ctx, "cannot work on the webhook queue", "error", err)
	}
}

// sendWhileAccepted sends a webhook's due messages, round by round, while they are accepted.
func (s *Service) sendWhileAccepted(ctx context.Context, id string) error {
	// The round in hand is finished even when ctx ends, or what it has sent would be sent again.
	roundCtx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(stopGrace, cancel) })()
	for ctx.Err() == nil {
		if more, err := s.runRound(roundCtx, id); err != nil || !more {
			return err
		}
	}
	return nil
}

func (s *Service) runRound(ctx context.Context, id string) (more bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, storeTimeout+sendTimeout)
	defer cancel()
	now := s.now()
	round := Round{WebhookID: id, LeasedUntil: now.Add(leaseTime)}
	hook, err := s.store.LeaseWebhook(ctx, id, now, round.LeasedUntil)
	if hook == nil || err != nil {
		return false, err
	}
	round.URL = hook.URL
	sendErr := s.sendDue(ctx, hook, &round)
	if len(round.Failed) > 0 {
		s.log.WarnContext(ctx, "a webhook failed", "webhook", id, "reason", round.failure)
	}

	endTimeout := storeTimeout
	if errors.Is(ctx.Err(), context.Canceled) {
		endTimeout = stopGrace
	}
	endCtx, cancelEnd := context.WithTimeout(context.WithoutCancel(ctx), endTimeout)
	defer cancelEnd()
	return len(round.Sent) > 0, errors.Join(sendErr, s.store.EndRound(endCtx, round))
}

// sendDue enters the outcomes in round. Its error is the Store's.
func (s *Service) sendDue(ctx context.Context, hook *Stored, round *Round) error {
	size := roundSize
	if hook.Failures > 0 {
		size = 1
	}
	messages, err := s.store.DueMessages(ctx, hook.ID, s.now(), size)
	if err != nil {
		return err
	}
	bodies, outcomes := make([][]byte, len(messages)), make([]error, len(messages))
	for i, message := range messages {
		bodies[i], err = s.body(ctx, message)
		if err != nil {
			return err
		}
	}
	var sending sync.WaitGroup
	for i, message := range messages {
		sending.Go(func() { outcomes[i] = s.sender.send(ctx, hook, message.ID, bodies[i]) })
	}
	sending.Wait()
	round.record(messages, outcomes, s.now())
	return nil
}

// retryDelay triples with each failure, less up to a fifth at random so that retries spread out.
func retryDelay(failures int, most time.Duration) time.Duration {
	delay := firstDelay
	for ; failures > 1 && delay < most; failures-- {
		delay *= 3
	}
	delay = min(delay, most)
	return delay - rand.N(delay/5) //nolint:gosec // Jitter needs no secrecy.
}

func (s *Service) trim(ctx context.Context) error {
	backlogs, err := s.store.Backlogs(ctx)
	if err != nil {
		return err
	}
	for id := range backlogs {
		dropped, err := s.store.TrimMessages(ctx, id, maxBacklog, s.now().Add(-maxAge))
		if err != nil {
			return err
		}
		if dropped > 0 {
			s.log.WarnContext(ctx, "dropped webhook messages that were too old or too many", "webhook", id, "messages", dropped)
		}
	}
	return nil
}
