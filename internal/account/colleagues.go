package account

import (
	"context"

	"linkfold/internal/fault"
	"linkfold/internal/text"
)

// MaxColleagues bounds what Colleagues returns.
const MaxColleagues = 1000

// Colleagues lists the enabled users whose name holds search in any letter case, for any member. An exact match comes
// first, and the others follow by name.
func (s *Service) Colleagues(ctx context.Context, actor Actor, search string, limit int) ([]User, error) {
	if err := actor.MayRead(); err != nil {
		return nil, err
	}
	if limit < 0 || limit > MaxColleagues {
		return nil, fault.Invalid("first", "Ask for 0 to %d colleagues.", MaxColleagues)
	}
	return s.store.EnabledUsers(ctx, text.Fold(search), limit)
}
