package sso

import (
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"linkfold/internal/account"
	"linkfold/internal/fault"
)

// CallbackPath is where the provider sends the browser back to. Serve GET there with Finish.
const CallbackPath = "/-/sso/callback"

// attemptLifetime is how long someone may take at the provider.
const attemptLifetime = 15 * time.Minute

// Begin sends the browser to the provider, or returns an error and writes nothing. The attempt's secrets stay
// in a cookie, so any node can finish it. next comes back from Finish.
func (s *Service) Begin(w http.ResponseWriter, r *http.Request, next string) error {
	p, err := s.provider(r.Context())
	if err != nil {
		return err
	}
	state, nonce, verifier := rand.Text(), rand.Text(), oauth2.GenerateVerifier()
	attempt := url.Values{"state": {state}, "nonce": {nonce}, "verifier": {verifier}}
	if len(next) <= 1000 { // a cookie holds 4 KiB, and escaping can triple this
		attempt.Set("next", next)
	}
	http.SetCookie(w, s.cookie(attempt.Encode(), int(attemptLifetime.Seconds())))
	w.Header().Set("Cache-Control", "no-store")
	http.Redirect(w, r, p.oauth.AuthCodeURL(state, oidc.Nonce(nonce), oauth2.S256ChallengeOption(verifier)), http.StatusSeeOther)
	return nil
}

// Finish checks the provider's answer and returns who has signed in. It writes only a header that ends the attempt.
// next has been in the browser's hands: check it before redirecting there.
func (s *Service) Finish(w http.ResponseWriter, r *http.Request) (actor account.Actor, next string, err error) {
	var attempt url.Values
	if cookie, err := r.Cookie(s.cookie("", 0).Name); err == nil {
		attempt, _ = url.ParseQuery(cookie.Value) // what is damaged fails the check below
	}
	if !matches(attempt.Get("state"), r.URL.Query().Get("state")) {
		return account.Actor{}, "", refusal(nil, "This sign-in took too long or was begun in another browser. Start again.")
	}
	http.SetCookie(w, s.cookie("", -1))
	who, err := s.redeem(r, attempt)
	if err != nil {
		return account.Actor{}, "", err
	}
	actor, err = s.identify(r.Context(), who, account.DoorDashboard)
	return actor, attempt.Get("next"), err
}

func (s *Service) redeem(r *http.Request, attempt url.Values) (person, error) {
	ctx, answer := r.Context(), r.URL.Query()
	if reason := answer.Get("error"); reason != "" {
		return person{}, refusal(nil, "The sign-in provider declined: "+fault.Quote(reason)+".")
	}
	p, err := s.provider(ctx)
	if err != nil {
		return person{}, err
	}
	tokens, err := p.oauth.Exchange(oidc.ClientContext(ctx, s.client), answer.Get("code"), oauth2.VerifierOption(attempt.Get("verifier")))
	if declined, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		// Only the code is logged, since some providers repeat the client secret in their description.
		s.log.WarnContext(ctx, "the sign-in provider refused a code", "reason", declined.ErrorCode)
		return person{}, refusal(nil, "The sign-in provider refused the sign-in: "+fault.Quote(declined.ErrorCode)+
			". Start again; if it recurs, ask an admin to check the client ID and secret.")
	}
	if err != nil {
		return person{}, s.unavailable(ctx, err)
	}
	raw, _ := tokens.Extra("id_token").(string)
	token, err := s.verify(ctx, p, raw, []string{s.config.ClientID})
	if err != nil {
		return person{}, err
	}
	if !matches(attempt.Get("nonce"), token.Nonce) {
		return person{}, refusal(nil, "The provider's answer belongs to another sign-in. Start again.")
	}
	return s.admit(ctx, p, token, tokens.AccessToken)
}

// cookie has the __Host- prefix over HTTPS, which stops a sibling subdomain from planting an attempt of its own.
func (s *Service) cookie(value string, maxAge int) *http.Cookie {
	cookie := &http.Cookie{
		Name: "linkfold_sso", Value: value, Path: "/", MaxAge: maxAge, HttpOnly: true, SameSite: http.SameSiteLaxMode,
	}
	if strings.HasPrefix(s.baseURL, "https:") {
		cookie.Name, cookie.Secure = "__Host-"+cookie.Name, true
	}
	return cookie
}

func matches(expected, got string) bool {
	return expected != "" && subtle.ConstantTimeCompare([]byte(expected), []byte(got)) == 1
}
