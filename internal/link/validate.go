package link

import (
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/crypto/bcrypt"

	"linkfold/internal/domain"
	"linkfold/internal/fault"
)

// cleaner checks the options of one call's links, and brings them into their stored form.
type cleaner struct {
	domains *domain.Service
	// hashes has the hash of each distinct password so far.
	hashes map[string]string
	// bcrypt makes a new hash.
	bcrypt func(password string) ([]byte, error)
	// settings are those that apply is writing to.
	settings *Settings
	// allowsShortLinks lets a new destination be a short link.
	allowsShortLinks bool
}

func (s *Service) newCleaner(ctx context.Context) *cleaner {
	return &cleaner{domains: s.config.Domains, bcrypt: func(password string) ([]byte, error) {
		// The bound on hashing leaves processors to the redirects.
		if err := s.hashing.Acquire(ctx, 1); err != nil {
			return nil, err
		}
		defer s.hashing.Release(1)
		return bcrypt.GenerateFromPassword([]byte(password), bcrypt.DefaultCost)
	}}
}

// apply writes the named options of values to settings. It leaves out those that are at fault, and joins their
// mistakes in the error.
func (c *cleaner) apply(settings *Settings, values *Draft, fields []Field) error {
	c.settings = settings
	var mistakes, passwordErr error
	for _, o := range options {
		if !slices.Contains(fields, o.field) {
			continue
		}
		before := *settings
		err := o.apply(c, settings, values)
		if err != nil {
			*settings = before
		}
		// Hashing can also fail because the call has ended, which must not hide a mistake in another option.
		if o.field == FieldPassword {
			passwordErr = err
		} else if err != nil {
			mistakes = errors.Join(mistakes, err)
		}
	}
	return errors.Join(mistakes, passwordErr, settings.checkTogether(), settings.checkPlaceholders())
}

// checkTogether refuses options that are right one by one, but rule each other out.
func (s *Settings) checkTogether() error {
	var mistakes []error
	expires := !s.ExpiresAt.IsZero()
	if expires && !s.ExpiresAt.After(s.ActiveFrom) {
		mistakes = append(mistakes, fault.Invalid("expiresAt", "The expiry must come after the start time."))
	}
	if s.Permanent && (expires || s.MaxClicks > 0 || s.HasPassword() || len(s.Rules) > 0) {
		mistakes = append(mistakes, fault.Invalid("permanent",
			"Browsers remember a permanent redirect, so it cannot have an expiry, a click limit, a password or rules."))
	}
	if s.Permanent && s.SignInRequired {
		mistakes = append(mistakes, fault.Invalid("permanent",
			"Browsers and proxies remember a permanent redirect, so it cannot be for staff only."))
	}
	return errors.Join(mistakes...)
}

// checkUsable refuses an expiry or limit that would end the link at once, and a rule that would take nobody. It lets
// stand what has not changed, so that an expired link can still be given a title.
func (l *Link) checkUsable(before *Settings, now time.Time) error {
	var mistakes []error
	if !l.ExpiresAt.Equal(before.ExpiresAt) && passed(l.ExpiresAt, now) {
		mistakes = append(mistakes, fault.Invalid("expiresAt", "The expiry has already passed."))
	}
	if l.MaxClicks != before.MaxClicks && l.UsedUp() {
		mistakes = append(mistakes, l.limitSpent())
	}
	if !slices.Equal(l.Rules, before.Rules) {
		mistakes = append(mistakes, checkReachable(l.Rules))
	}
	return errors.Join(mistakes...)
}

func (l *Link) limitSpent() error {
	return fault.Invalid("maxClicks", "The link has had %d of its clicks, so give it a higher limit than that.", l.Spent)
}
