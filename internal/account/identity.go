package account

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"linkfold/internal/fault"
)

// Provider is an outside service that vouches for people.
type Provider string

// The providers.
const (
	Slack Provider = "slack"
	SSO   Provider = "sso"
)

const maxSubjectBytes = 600

// Identity is a person as a provider knows them. Only the subject identifies: names never join anyone.
type Identity struct {
	Provider Provider
	// Subject is the provider's lasting ID for the person.
	Subject string
}

// Identify returns the actor behind an identity that the caller has verified. At first sight it makes a member,
// named after displayName and the provider so as not to be mistaken for a user made by an admin.
func (s *Service) Identify(ctx context.Context, identity Identity, displayName string, door Door) (Actor, error) {
	if err := identity.check(); err != nil {
		return Actor{}, err
	}
	for attempt := 0; ; attempt++ {
		known, err := s.store.UserByIdentity(ctx, identity)
		if err != nil {
			return Actor{}, err
		}
		if known != nil {
			return admit(Actor{User: *known, Door: door})
		}
		user := s.newUser()
		user.Name = outsideName(displayName, identity.Provider, attempt)
		switch err := s.store.AddUser(ctx, user, identity); {
		case err == nil:
			return Actor{User: user, Door: door}, nil
		case !errors.Is(err, ErrExists) || attempt == 5:
			return Actor{}, err
		}
	}
}

// Identities returns every user's outside identities, by user ID. Admins only.
func (s *Service) Identities(ctx context.Context, actor Actor) (map[int64][]Identity, error) {
	if err := actor.MayInspect(); err != nil {
		return nil, err
	}
	return s.store.Identities(ctx)
}

// MoveIdentity makes identity act as another user from now on. It returns the user that is left with no way
// to sign in, if there is one. Admins only. Front doors call the link service's JoinIdentity, which also moves the links.
func (s *Service) MoveIdentity(ctx context.Context, actor Actor, identity Identity, userID int64) (stranded *User, err error) {
	if err := errors.Join(actor.MayAdminister(), identity.check()); err != nil {
		return nil, err
	}
	if _, err := s.User(ctx, actor, userID); err != nil {
		return nil, err
	}
	former, err := s.store.UserByIdentity(ctx, identity)
	if err != nil {
		return nil, err
	}
	if err := s.store.SetIdentity(ctx, identity, userID); err != nil || former == nil || former.ID == userID {
		return nil, err
	}
	if err := s.store.RemoveSessionsOf(ctx, former.ID); err != nil {
		return nil, err
	}
	if left, err := s.store.IdentitiesOf(ctx, former.ID); err != nil || len(left) > 0 {
		return nil, err
	}
	signsIn := func(key Key) bool { return key.Live(s.now()) && !key.Publishable }
	if keys, err := s.store.Keys(ctx, former.ID); err != nil || slices.ContainsFunc(keys, signsIn) {
		return nil, err
	}
	return former, nil
}

func (i Identity) check() error {
	if i.Provider != Slack && i.Provider != SSO {
		return fault.New(fault.InvalidInput, "provider", "The provider must be slack or sso.")
	}
	if i.Subject == "" || len(i.Subject) > maxSubjectBytes || !utf8.ValidString(i.Subject) {
		return fault.New(fault.InvalidInput, "subject", "Give the person's ID at the provider, in at most %d bytes.", maxSubjectBytes)
	}
	return nil
}

func outsideName(displayName string, provider Provider, attempt int) string {
	name := strings.Join(strings.FieldsFunc(fmt.Sprintf("%.80s", strings.ToValidUTF8(displayName, "")), func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r)
	}), " ")
	if name == "" {
		name = "user"
	}
	if attempt == 0 {
		return fmt.Sprintf("%s (%s)", name, provider)
	}
	return fmt.Sprintf("%s (%s %s)", name, provider, strings.ToLower(rand.Text()[:4]))
}

// admit refuses a disabled user.
func admit(actor Actor) (Actor, error) {
	if actor.User.Disabled {
		return Actor{}, fault.New(fault.Unauthenticated, "", "This account is disabled. Ask an admin.")
	}
	return actor, nil
}
