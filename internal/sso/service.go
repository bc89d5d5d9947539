// Package sso signs people in by OpenID Connect: in a browser through the code flow, and at the API by the
// provider's own tokens. It decides who gets in; package account turns them into users.
package sso

import (
	"context"
	"crypto/sha256"
	"log/slog"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/maypok86/otter/v2"
	"golang.org/x/sync/singleflight"
	"golang.org/x/time/rate"

	"linkfold/internal/account"
	"linkfold/internal/memory"
)

// Accounts maps a verified identity to a user. *account.Service is one.
type Accounts interface {
	IdentifyWithAddress(
		ctx context.Context, identity account.Identity, displayName, verifiedAddress string, door account.Door,
	) (account.Actor, error)
}

// Service talks to one provider, and only once somebody needs it.
type Service struct {
	config   Config
	baseURL  string
	accounts Accounts
	now      func() time.Time
	log      *slog.Logger

	connections *http.Transport
	client      *http.Client
	// pacedClient fetches what an anonymous caller can make us fetch: the provider's description and keys.
	pacedClient *http.Client
	discovering singleflight.Group
	discovered  atomic.Pointer[provider]
	tokenChecks memory.Cache[[sha256.Size]byte, tokenCheck]
}

// New checks config without asking the provider. It returns nil when single sign-on is off.
func New(config Config, baseURL string, accounts Accounts, now func() time.Time, log *slog.Logger) (*Service, error) {
	config, err := config.checked()
	if err != nil || config.Issuer == "" {
		return nil, err
	}
	s := &Service{
		config: config, baseURL: strings.TrimSuffix(baseURL, "/"), accounts: accounts, now: now, log: log,
		connections: &http.Transport{Proxy: http.ProxyFromEnvironment, IdleConnTimeout: time.Minute},
		tokenChecks: otter.Must(&otter.Options[[sha256.Size]byte, tokenCheck]{
			MaximumSize:      10_000,
			ExpiryCalculator: otter.ExpiryWriting[[sha256.Size]byte, tokenCheck](tokenCheckLifetime),
		}),
	}
	s.client = newClient(s.connections, rate.Inf)
	s.pacedClient = newClient(s.connections, 1)
	return s, nil
}

// Close releases connections and the cache.
func (s *Service) Close() {
	s.connections.CloseIdleConnections()
	s.tokenChecks.StopAllGoroutines()
}

// identify includes the issuer in the subject, so that after a change of provider nobody inherits the
// account of someone who had the same ID at the old one.
func (s *Service) identify(ctx context.Context, who person, door account.Door) (account.Actor, error) {
	identity := account.Identity{Provider: account.SSO, Subject: s.config.Issuer + "#" + who.subject}
	return s.accounts.IdentifyWithAddress(ctx, identity, who.name, who.verifiedAddress, door)
}
