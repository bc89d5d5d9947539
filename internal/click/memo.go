package click

import (
	"context"
	"sync"
	"time"
)

// An answer that took longer than slowAnswer is kept for ten times as long as it took, so a dashboard that polls
// takes about a tenth of the database's time at most. Quick answers are always fresh.
const (
	slowAnswer    = time.Second
	keepFactor    = 10
	longestKeep   = time.Minute
	answerTimeout = 2 * time.Minute
	maxAnswers    = 100
)

type question struct {
	scope      Scope
	span       Range
	interval   Interval
	zone       string
	seriesOnly bool
}

type keptAnswer struct {
	stats Stats
	until time.Time
}

// A memo keeps slow answers. The zero value is ready.
type memo struct {
	mu      sync.Mutex
	answers map[question]keptAnswer
}

func (m *memo) answer(ctx context.Context, q question, compute func(context.Context) (Stats, error)) (Stats, error) {
	start := time.Now()
	m.mu.Lock()
	kept := m.answers[q]
	m.mu.Unlock()
	if start.Before(kept.until) {
		return kept.stats, nil
	}
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	stats, err := compute(ctx)
	if took := time.Since(start); err == nil && took > slowAnswer {
		m.keep(q, keptAnswer{stats, time.Now().Add(min(keepFactor*took, longestKeep))})
	}
	return stats, err
}

func (m *memo) keep(q question, answer keptAnswer) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.answers == nil || len(m.answers) >= maxAnswers {
		m.answers = make(map[question]keptAnswer)
	}
	m.answers[q] = answer
}
