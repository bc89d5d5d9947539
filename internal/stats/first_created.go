package stats

import (
	"context"
	"time"

	"linkfold/internal/account"
	"linkfold/internal/link"
)

// FirstCreated returns when the oldest link of OfScope's report was made, or zero if there is none. A chart and an
// average begin there.
func (s *Service) FirstCreated(ctx context.Context, actor account.Actor, filter Filter) (time.Time, error) {
	oldest, err := s.links.List(ctx, actor, link.Query{
		Filter: link.Filter{OwnerID: filter.OwnerID, Tag: filter.Tag, Domain: filter.Domain, IncludeArchived: true},
		Order:  link.Oldest, First: 1,
	})
	if err != nil || len(oldest.Links) == 0 {
		return time.Time{}, err
	}
	return oldest.Links[0].CreatedAt, nil
}
