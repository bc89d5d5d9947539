package store

import (
	"context"

	"linkfold/internal/click"
)

// Coverage says how far back the dated statistics can be believed.
func (s *Store) Coverage(ctx context.Context) (click.Coverage, error) {
	return click.ReadCoverage(ctx, s)
}
