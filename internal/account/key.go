package account

import (
	"context"
	"crypto/rand"
	"strings"
	"time"

	"linkfold/internal/fault"
	"linkfold/internal/webaddr"
)

const (
	secretPrefix      = "lf_"
	publishablePrefix = "lfp_"
	maxKeyPlaces      = 50
)

// Key is an API key. Its secret is shown once, when it is made, and stored only as a hash.
type Key struct {
	// ID is also the middle part of the secret, so a leaked key can be found and revoked.
	ID       string
	User     User
	Name     string
	ReadOnly bool
	// A Publishable key may sit in a web page. It only creates plain links, from Origins, to Hosts and their subdomains.
	Publishable    bool
	Origins, Hosts []string
	CreatedAt      time.Time
	// ExpiresAt and RevokedAt are zero for never.
	ExpiresAt, RevokedAt time.Time
}

// KeyDraft asks for a key.
type KeyDraft struct {
	// UserID is 0 for the actor. Only admins make keys for others.
	UserID         int64
	Name           string
	ReadOnly       bool
	Publishable    bool
	Origins, Hosts []string
	ExpiresAt      *time.Time
}

// Live reports whether the key is neither revoked nor expired.
func (k *Key) Live(now time.Time) bool {
	return k.RevokedAt.IsZero() && (k.ExpiresAt.IsZero() || now.Before(k.ExpiresAt))
}

// CreateKey makes a key and returns it with its secret.
func (s *Service) CreateKey(ctx context.Context, actor Actor, draft KeyDraft) (key Key, secret string, err error) {
	if err := actor.MayWrite(); err != nil {
		return Key{}, "", err
	}
	key = Key{ID: strings.ToLower(rand.Text()[:10]), User: actor.User, CreatedAt: s.timestamp()}
	if draft.UserID != 0 && draft.UserID != actor.User.ID {
		if key.User, err = s.User(ctx, actor, draft.UserID); err != nil {
			return Key{}, "", err
		}
	}
	if err := key.apply(draft); err != nil {
		return Key{}, "", err
	}
	// Otherwise an expiring key could renew itself for ever.
	if own := actor.Key; own != nil && !own.ExpiresAt.IsZero() && key.Live(own.ExpiresAt) {
		key.ExpiresAt = own.ExpiresAt
	}
	prefix := secretPrefix
	if key.Publishable {
		prefix = publishablePrefix
	}
	secret = prefix + key.ID + "_" + rand.Text()
	defer s.forget()
	return key, secret, s.store.AddKey(ctx, key, hashOf(secret))
}

// Keys lists the actor's keys, and for an admin everyone's, newest first.
func (s *Service) Keys(ctx context.Context, actor Actor) ([]Key, error) {
	if err := actor.MayRead(); err != nil {
		return nil, err
	}
	if actor.IsAdmin() {
		return s.store.Keys(ctx, 0)
	}
	return s.store.Keys(ctx, actor.User.ID)
}

// RevokeKey ends a key, named by its ID or its whole secret, and the sessions that it opened.
func (s *Service) RevokeKey(ctx context.Context, actor Actor, id string) (Key, error) {
	if err := actor.MayWrite(); err != nil {
		return Key{}, err
	}
	if parts := strings.Split(id, "_"); len(parts) == 3 {
		id = parts[1]
	}
	stored, err := s.store.KeyByID(ctx, strings.ToValidUTF8(id, ""))
	if stored != nil && stored.User.ID != actor.User.ID && !actor.IsAdmin() {
		stored = nil
	}
	key, err := found(stored, err, "There is no such key.")
	if err != nil || !key.RevokedAt.IsZero() {
		return key, err
	}
	key.RevokedAt = s.timestamp()
	defer s.forget()
	return key, s.store.RevokeKey(ctx, key.ID, key.RevokedAt)
}

func (k *Key) apply(draft KeyDraft) (err error) {
	k.ReadOnly, k.Publishable = draft.ReadOnly, draft.Publishable
	if k.Name, err = cleanName(draft.Name); err != nil {
		return err
	}
	if draft.ExpiresAt != nil {
		if k.ExpiresAt = draft.ExpiresAt.UTC().Truncate(time.Microsecond); !k.ExpiresAt.After(k.CreatedAt) {
			return fault.New(fault.InvalidInput, "expiresAt", "The expiry has already passed.")
		}
	}
	switch {
	case k.User.Disabled:
		return fault.New(fault.InvalidInput, "userId", "%s is disabled.", fault.Quote(k.User.Name))
	case !k.Publishable && len(draft.Origins)+len(draft.Hosts) > 0:
		return fault.New(fault.InvalidInput, "publishable", "Only a publishable key takes origins and hosts.")
	case !k.Publishable:
		return nil
	case k.ReadOnly:
		return fault.New(fault.InvalidInput, "readOnly", "A publishable key only creates links, so it cannot be read-only.")
	}
	if k.Origins, err = cleanPlaces("origins", draft.Origins, webaddr.Origin); err != nil {
		return err
	}
	k.Hosts, err = cleanPlaces("hosts", draft.Hosts, webaddr.Hostname)
	return err
}

func cleanPlaces(field string, typed []string, clean func(string) (string, error)) ([]string, error) {
	if len(typed) == 0 || len(typed) > maxKeyPlaces {
		return nil, fault.New(fault.InvalidInput, field, "A publishable key needs 1 to %d %s.", maxKeyPlaces, field)
	}
	places := make([]string, len(typed))
	for i, place := range typed {
		var err error
		if places[i], err = clean(place); err != nil {
			return nil, fault.New(fault.InvalidInput, field, "%s %v.", fault.Quote(place), err)
		}
	}
	return places, nil
}

// Grant makes a key for the user with this name, who is made if new. A role that is not empty becomes theirs. Admins only.
func (s *Service) Grant(ctx context.Context, actor Actor, name string, role Role, draft KeyDraft) (key Key, secret string, err error) {
	user, err := s.EnsureUser(ctx, actor, name)
	if err == nil && role != "" && role != user.Role {
		_, err = s.UpdateUser(ctx, actor, user.ID, UserPatch{Role: &role})
	}
	if err != nil {
		return Key{}, "", err
	}
	draft.UserID = user.ID
	return s.CreateKey(ctx, actor, draft)
}
