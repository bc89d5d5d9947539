package store

import (
	"context"

	"linkfold/internal/stats"
)

// Sweeping is a Store that sweeps in short pages.
type Sweeping struct {
	*Store
	// Few is the most links that it looks up, or lists to leave them out. Unless it is 0, sums are swept too.
	Few int
}

// ScopeSums implements stats.Store.
func (s Sweeping) ScopeSums(ctx context.Context, scope stats.Scope, r stats.Range, to stats.ScopeReceiver) error {
	return s.scopeSums(ctx, sweepLimits{few: []int{s.Few}, pageRows: 15, passedSums: 1000 * s.Few}, scope, r, to)
}
