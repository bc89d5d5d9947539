package account

import (
	"context"
	"crypto/rand"
	"strings"
	"time"

	"linkfold/internal/fault"
)

// How long the dashboard's tokens last.
const (
	SessionLifetime    = 14 * 24 * time.Hour
	LoginTokenLifetime = 10 * time.Minute
)

// Session is what a dashboard token stands for.
type Session struct {
	UserID int64
	// KeyID names the key that opened the session, if one did. The session ends with it.
	KeyID string
	// Login marks a one-time token that can only be exchanged for a session.
	Login     bool
	ExpiresAt time.Time
}

// SignIn opens a session with an API key, and returns the token for its cookie.
func (s *Service) SignIn(ctx context.Context, secret string) (string, error) {
	key, err := s.store.KeyByHash(ctx, hashOf(strings.TrimSpace(secret)))
	if err != nil {
		return "", err
	}
	actor, err := s.keyActor(key, DoorDashboard)
	if err != nil {
		return "", err
	}
	return s.OpenSession(ctx, actor)
}

// OpenSession opens a session for an actor whom the caller has authenticated.
func (s *Service) OpenSession(ctx context.Context, actor Actor) (string, error) {
	return s.issue(ctx, actor, false, SessionLifetime)
}

// NewLoginToken returns a token that RedeemLoginToken accepts once.
func (s *Service) NewLoginToken(ctx context.Context, actor Actor) (string, error) {
	return s.issue(ctx, actor, true, LoginTokenLifetime)
}

// LoginTokenActor tells whom a one-time token would sign in, without using it up.
func (s *Service) LoginTokenActor(ctx context.Context, token string) (Actor, error) {
	return s.resume(ctx, token, true)
}

// RedeemLoginToken uses up a one-time token and returns a session's token.
func (s *Service) RedeemLoginToken(ctx context.Context, token string) (string, error) {
	actor, err := s.resume(ctx, token, true)
	if err != nil {
		return "", err
	}
	switch first, err := s.store.RemoveSession(ctx, hashOf(token)); {
	case err != nil:
		return "", err
	case !first:
		return "", ended(true)
	}
	return s.OpenSession(ctx, actor)
}

// Resume returns the actor behind a session's token, as they stand now.
func (s *Service) Resume(ctx context.Context, token string) (Actor, error) {
	return s.resume(ctx, token, false)
}

// SignOut ends a session.
func (s *Service) SignOut(ctx context.Context, token string) error {
	_, err := s.store.RemoveSession(ctx, hashOf(token))
	return err
}

// PruneSessions removes the tokens that have expired.
func (s *Service) PruneSessions(ctx context.Context) error {
	return s.store.RemoveExpiredSessions(ctx, s.now())
}

func (s *Service) issue(ctx context.Context, actor Actor, login bool, lifetime time.Duration) (string, error) {
	if err := actor.MayRead(); err != nil {
		return "", err
	}
	session := Session{UserID: actor.User.ID, Login: login, ExpiresAt: s.timestamp().Add(lifetime)}
	if actor.Key != nil {
		session.KeyID = actor.Key.ID
	}
	token := rand.Text()
	return token, s.store.AddSession(ctx, hashOf(token), session)
}

func (s *Service) resume(ctx context.Context, token string, login bool) (Actor, error) {
	session, err := s.store.SessionByHash(ctx, hashOf(token))
	if err != nil {
		return Actor{}, err
	}
	if session == nil || session.Login != login || !s.now().Before(session.ExpiresAt) {
		return Actor{}, ended(login)
	}
	if session.KeyID != "" {
		key, err := s.store.KeyByID(ctx, session.KeyID)
		if err != nil {
			return Actor{}, err
		}
		return s.keyActor(key, DoorDashboard)
	}
	switch user, err := s.store.UserByID(ctx, session.UserID); {
	case err != nil:
		return Actor{}, err
	case user == nil:
		return Actor{}, ended(login)
	default:
		return admit(Actor{User: *user, Door: DoorDashboard})
	}
}

func ended(login bool) error {
	if login {
		return fault.New(fault.Unauthenticated, "", "This sign-in link has been used or has expired. Ask for a new one.")
	}
	return fault.New(fault.Unauthenticated, "", "Your session has ended. Sign in again.")
}
