package sso

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"
	"golang.org/x/time/rate"

	"linkfold/internal/fault"
)

// provider is what discovery has told us.
type provider struct {
	*oidc.Provider
	oauth    oauth2.Config
	keys     oidc.KeySet
	verifier *oidc.IDTokenVerifier
}

// Reach fetches the provider's description, unless that has already succeeded.
func (s *Service) Reach(ctx context.Context) error {
	_, err := s.provider(ctx)
	return err
}

func (s *Service) provider(ctx context.Context) (*provider, error) {
	if p := s.discovered.Load(); p != nil {
		return p, nil
	}
	done := s.discovering.DoChan("", func() (any, error) { return nil, s.discover(context.WithoutCancel(ctx)) })
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case result := <-done:
		return s.discovered.Load(), result.Err
	}
}

func (s *Service) discover(ctx context.Context) error {
	ctx = oidc.ClientContext(ctx, s.pacedClient)
	found, err := oidc.NewProvider(ctx, s.config.Issuer)
	if err != nil {
		return s.unavailable(ctx, err)
	}
	var details struct {
		KeysURL    string   `json:"jwks_uri"`
		Scopes     []string `json:"scopes_supported"`
		Algorithms []string `json:"id_token_signing_alg_values_supported"`
	}
	if err := found.Claims(&details); err != nil {
		return s.unavailable(ctx, err)
	}
	p := &provider{Provider: found, keys: oidc.NewRemoteKeySet(ctx, details.KeysURL)}
	p.verifier = oidc.NewVerifier(s.config.Issuer, p.keys, &oidc.Config{
		SkipClientIDCheck:    true, // verify checks it, since there can be several audiences
		SupportedSigningAlgs: details.Algorithms,
		Now:                  s.now,
	})
	p.oauth = oauth2.Config{
		ClientID: s.config.ClientID, ClientSecret: s.config.ClientSecret, Endpoint: found.Endpoint(),
		RedirectURL: s.baseURL + CallbackPath, Scopes: []string{oidc.ScopeOpenID, "email", "profile"},
	}
	// Some providers send groups only when asked, and others refuse a scope that they do not know.
	if len(s.config.Groups) > 0 && slices.Contains(details.Scopes, "groups") {
		p.oauth.Scopes = append(p.oauth.Scopes, "groups")
	}
	s.discovered.Store(p)
	return nil
}

// verify checks a token's signature, issuer, lifetime and audience.
func (s *Service) verify(ctx context.Context, p *provider, raw string, audiences []string) (*oidc.IDToken, error) {
	// The verifier flattens its key set's errors to text, so ask that first to tell an outage from a forgery.
	if _, err := p.keys.VerifySignature(ctx, raw); isOutage(err) {
		return nil, s.unavailable(ctx, err)
	} else if err != nil {
		return nil, refusal(err, "This token was not signed by the sign-in provider.")
	}
	token, err := p.verifier.Verify(ctx, raw)
	if _, expired := errors.AsType[*oidc.TokenExpiredError](err); expired {
		return nil, errExpired()
	}
	if err != nil || token.Subject == "" {
		return nil, refusal(err, "This token is not valid here.")
	}
	if !slices.ContainsFunc(token.Audience, func(audience string) bool { return slices.Contains(audiences, audience) }) {
		return nil, refusal(nil, "This token was issued for another audience.")
	}
	return token, nil
}

func (s *Service) unavailable(ctx context.Context, cause error) error {
	s.log.WarnContext(ctx, "cannot use the sign-in provider", "issuer", s.config.Issuer, "error", cause)
	return &fault.Error{Code: fault.Unavailable, Message: "The sign-in provider is not answering. Try again shortly.", Cause: cause}
}

func refusal(cause error, message string) error {
	return &fault.Error{Code: fault.Unauthenticated, Message: message, Cause: cause}
}

func errExpired() error { return refusal(nil, "This token has expired.") }

func isOutage(err error) bool {
	_, failed := errors.AsType[*url.Error](err)
	return failed
}

func newClients(connections http.RoundTripper) (client, paced *http.Client) {
	const timeout = 10 * time.Second
	return &http.Client{Timeout: timeout, Transport: transport{connections, rate.NewLimiter(rate.Inf, 0)}},
		&http.Client{Timeout: timeout, Transport: transport{connections, rate.NewLimiter(1, 10)}}
}

// transport paces requests, and fails those that the provider was in no state to judge.
type transport struct {
	connections http.RoundTripper
	pace        *rate.Limiter
}

func (t transport) RoundTrip(request *http.Request) (*http.Response, error) {
	if err := t.pace.Wait(request.Context()); err != nil {
		return nil, err
	}
	response, err := t.connections.RoundTrip(request)
	if err == nil && (response.StatusCode >= http.StatusInternalServerError || response.StatusCode == http.StatusTooManyRequests) {
		return nil, errors.Join(fmt.Errorf("status %d", response.StatusCode), response.Body.Close())
	}
	return response, err
}
