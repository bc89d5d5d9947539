package link

import (
	"context"
	"time"

	"linkfold/internal/once"
)

// ConfirmVisit is Visit for a visitor who pressed Continue on a page that held token. When the same page is sent again,
// to any node, the visitor is sent to the same place, no further click is spent, and the Answer is marked Repeated.
// Nothing is written for a wrong password, or for a link that shows no form.
func (s *Service) ConfirmVisit(
	ctx context.Context, guard *once.Guard, token string, cached *Target, visitor *Visitor, now time.Time,
) (Answer, error) {
	target, outcome, err := s.currentOutcome(ctx, cached, now)
	if target == nil {
		return Answer{}, err
	}
	if target.Gone {
		return s.repeatIfJustArchived(ctx, guard, token, cached.Key, visitor)
	}
	if target.SignInRequired && !visitor.SignedIn {
		return s.Visit(ctx, cached, visitor, now)
	}
	// The first press may be what used the link up.
	if (outcome != Redirect && !target.usedUp()) || !target.AsksVisitor() {
		return s.Visit(ctx, cached, visitor, now)
	}
	right, err := s.checkPassword(ctx, cached, target.Conditions.PasswordHash, visitor)
	if !right && target.usedUp() {
		return Answer{Outcome: Gone}, nil
	}
	if !right {
		return Answer{Outcome: WrongPassword}, err
	}

	// A browser drops its first request when it sends the second, which then depends on the first to finish.
	ctx = context.WithoutCancel(ctx)
	if target.Conditions.MaxClicks > 0 {
		return s.visitOnce(ctx, guard, token, cached, *visitor, now)
	}
	return s.visitOnceIfPossible(ctx, guard, token, target, *visitor, now)
}

// visitOnceIfPossible is for a link with no limit. Only its count is at stake, so a database that fails or hangs
// must not keep the visitor out.
func (s *Service) visitOnceIfPossible(
	ctx context.Context, guard *once.Guard, token string, target *Target, visitor Visitor, now time.Time,
) (Answer, error) {
	answered := make(chan Answer, 1)
	go func(visitor Visitor) {
		defer close(answered)
		answer, err := s.visitOnce(ctx, guard, token, target, visitor, now)
		if err == nil {
			answered <- answer
		}
	}(visitor)
	select {
	case answer, ok := <-answered:
		if ok {
			return answer, nil
		}
	case <-time.After(VisitTimeout):
	}
	return s.Visit(ctx, target, &visitor, now)
}

// visitOnce makes the visit, unless an earlier one with the same token was sent on.
func (s *Service) visitOnce(
	ctx context.Context, guard *once.Guard, token string, target *Target, visitor Visitor, now time.Time,
) (Answer, error) {
	var first *Answer
	var failure error
	destination, err := guard.Do(ctx, visitToken(target.Key, token), func() ([]byte, bool) {
		answer, err := s.Visit(ctx, target, &visitor, now)
		first, failure = &answer, err
		return []byte(answer.Destination), answer.Outcome == Redirect
	})
	switch {
	case err != nil:
		return Answer{}, err
	case first != nil:
		return *first, failure
	}
	return s.repeatedAnswer(ctx, target, string(destination), &visitor), nil
}

// repeatIfJustArchived answers for a link that is Gone. The archive job may have moved it between two presses, since
// the first used it up. A link that a person archived or deleted stays gone.
func (s *Service) repeatIfJustArchived(
	ctx context.Context, guard *once.Guard, token string, key Key, visitor *Visitor,
) (Answer, error) {
	ctx, cancel := context.WithTimeout(ctx, VisitTimeout)
	defer cancel()
	// Without the database the link is still known to be gone, which is the answer for all but a repeat.
	destination, _ := guard.Recall(ctx, visitToken(key, token))
	if destination == nil {
		return Answer{Outcome: Gone}, nil
	}
	links, err := s.config.Store.Links(ctx, []Key{key})
	l := links[key]
	if l == nil || !l.ArchivedByJob || !l.UsedUp() {
		return Answer{Outcome: Gone}, err
	}
	return s.repeatedAnswer(ctx, &Target{Key: key, Switches: l.Switches}, string(destination), visitor), nil
}

func (s *Service) repeatedAnswer(ctx context.Context, target *Target, destination string, visitor *Visitor) Answer {
	answer := s.redirectAnswer(ctx, target, destination, visitor)
	answer.Repeated = true
	return answer
}

// visitToken keeps a page's token from being of use for any other link.
func visitToken(key Key, token string) string { return "visit " + key.ID() + " " + token }
