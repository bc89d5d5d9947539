package account

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strings"

	"linkfold/internal/fault"
)

// awaitedPrefix starts the subject of an identity that waits for the person with an e-mail address. No provider's
// subject starts so, since it is a URL or an ID.
const awaitedPrefix = "awaiting "

// emailAddress is ASCII alone, so that no two addresses become one in lower case.
var emailAddress = regexp.MustCompile(`^[\w.+'=-]+@[\w.-]+$`)

// IsAddress reports whether text has the form of an e-mail address, and is short enough to be a user's name.
func IsAddress(text string) bool { return len(text) <= MaxNameLength && emailAddress.MatchString(text) }

// UserByAddress finds the user for an e-mail address: the one named so, or else the one whom single sign-on named
// after it. Admins only.
func (s *Service) UserByAddress(ctx context.Context, actor Actor, address string) (User, error) {
	if err := actor.MayInspect(); err != nil {
		return User{}, err
	}
	return findUserByAddress(ctx, s.store, address)
}

func findUserByAddress(ctx context.Context, from Reader, address string) (User, error) {
	user, err := findUserByName(ctx, from, address)
	if !fault.Is(err, fault.NotFound) {
		return user, err
	}
	// A name from Slack does not count, since people choose their own there.
	found, err := from.UserByName(ctx, fmt.Sprintf("%s (%s)", address, SSO))
	return valueOrNotFound(found, err, "There is no user for "+fault.Quote(address)+".")
}

// EnsureUserByAddress is UserByAddress, but makes a member if there is none. Whoever has that address becomes this
// member when they first come through a provider that vouches for it. Admins only.
func (s *Service) EnsureUserByAddress(ctx context.Context, actor Actor, address string) (User, error) {
	user, err := s.UserByAddress(ctx, actor, address)
	if !fault.Is(err, fault.NotFound) {
		return user, err
	}
	return change(ctx, s, actor, Actor.MayAdminister, func(tx Tx, _ Actor) (User, error) {
		user, err := findUserByAddress(ctx, tx, address)
		if !fault.Is(err, fault.NotFound) {
			return user, err
		}
		if user, err = s.addUser(ctx, tx, address, Member); err != nil {
			return User{}, err
		}
		if err := tx.SetIdentity(ctx, awaitedIdentity(SSO, address), user.ID); err != nil {
			return User{}, err
		}
		return user, tx.SetIdentity(ctx, awaitedIdentity(Slack, address), user.ID)
	})
}

// IdentifyWithAddress is Identify for a person whose e-mail address the provider has verified, or else "". If the
// identity is new and a user waits for that address, the identity becomes that user's. That happens once for each
// provider, so nobody who is given the address there later inherits the user.
func (s *Service) IdentifyWithAddress(
	ctx context.Context, identity Identity, displayName, verifiedAddress string, door Door,
) (Actor, error) {
	if !IsAddress(verifiedAddress) || identity.check() != nil {
		return s.Identify(ctx, identity, displayName, door)
	}
	user, err := s.store.UserByIdentity(ctx, identity)
	if err == nil && user == nil {
		_, renameErr := s.store.RenameIdentity(ctx, awaitedIdentity(identity.Provider, verifiedAddress), identity.Subject)
		// Reading again also finds the identity when a request at the same time has renamed or made it.
		if user, err = s.store.UserByIdentity(ctx, identity); user == nil {
			err = cmp.Or(renameErr, err)
		}
	}
	switch {
	case err != nil:
		return Actor{}, err
	case user == nil:
		return s.Identify(ctx, identity, displayName, door)
	}
	return userActor(*user, door)
}

// IsAwaited reports whether the identity only holds a place for a person who has not yet come through its provider.
func (i Identity) IsAwaited() bool { return strings.HasPrefix(i.Subject, awaitedPrefix) }

func awaitedIdentity(provider Provider, address string) Identity {
	return Identity{Provider: provider, Subject: awaitedPrefix + strings.ToLower(address)}
}
