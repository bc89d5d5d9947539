package store

import (
	"context"

	"linkfold/internal/click"
	"linkfold/internal/stats"
)

// Sweeping is a Store that takes every scope for a large one, and sweeps in short pages.
type Sweeping struct{ *Store }

// ScopeSums implements stats.Store.
func (s Sweeping) ScopeSums(
	ctx context.Context, scope stats.Scope, r stats.Range, yield func(click.Sum) error, settle func(),
) error {
	return s.scopeSums(ctx, sweepLimits{pageRows: 7}, scope, r, yield, settle)
}
