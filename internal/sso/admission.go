package sso

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"linkfold/internal/fault"
)

const googleIssuer = "https://accounts.google.com"

// person is someone who may come in.
type person struct {
	subject, name string
}

// claims is what the provider says of a person.
type claims map[string]json.RawMessage

// admit applies the configured domains and groups. Many providers leave the address and the groups out of
// their tokens, so before refusing such a token it asks their UserInfo endpoint with accessToken.
func (s *Service) admit(ctx context.Context, p *provider, token *oidc.IDToken, accessToken string) (person, error) {
	var said claims
	if err := token.Claims(&said); err != nil {
		return person{}, refusal(err, "This token is not valid here.")
	}
	silent := len(s.config.Domains) > 0 && said["email_verified"] == nil || len(s.config.Groups) > 0 && said[s.config.GroupsClaim] == nil
	if silent && s.config.admits(said) != nil && p.UserInfoEndpoint() != "" {
		info, err := p.UserInfo(oidc.ClientContext(ctx, s.client), oauth2.StaticTokenSource(&oauth2.Token{AccessToken: accessToken}))
		if isOutage(err) {
			return person{}, s.unavailable(ctx, err)
		}
		// The two sets are not mixed: one's "verified" must not vouch for the other's address.
		var more claims
		if err == nil && info.Subject == token.Subject && info.Claims(&more) == nil && s.config.admits(more) == nil {
			said = more
		}
	}
	if err := s.config.admits(said); err != nil {
		return person{}, err
	}
	return person{token.Subject, cmp.Or(said.text("email"), said.text("preferred_username"), said.text("name"))}, nil
}

func (c Config) admits(said claims) error {
	if slices.ContainsFunc(said.list(c.GroupsClaim), func(group string) bool { return slices.Contains(c.Groups, group) }) {
		return nil
	}
	email := said.text("email")
	at := strings.LastIndexByte(email, '@')
	// Equal lengths rule out letters such as the Kelvin sign, which fold to ASCII.
	isDomain := func(domain string) bool {
		return len(domain) == len(email[at+1:]) && strings.EqualFold(domain, email[at+1:])
	}
	switch {
	case at < 1 || !slices.ContainsFunc(c.Domains, isDomain):
		return fault.New(fault.Forbidden, "", "Your account is in no domain or group that may use Linkfold. Ask an admin.")
	case !said.flag("email_verified"):
		return fault.New(fault.Forbidden, "", "The sign-in provider has not verified the address %s.", fault.Quote(email))
	case c.Issuer == googleIssuer && said.text("hd") == "":
		// A private Google account can carry a work address, and keeps it after its owner has left.
		return fault.New(fault.Forbidden, "", "This is a private Google account. Sign in with your organisation's.")
	}
	return nil
}

func (c claims) text(name string) string {
	var text string
	_ = json.Unmarshal(c[name], &text) // absent or of another type means empty
	return text
}

// flag also takes "true" as text, which is how Amazon Cognito writes it.
func (c claims) flag(name string) bool {
	return string(c[name]) == "true" || c.text(name) == "true"
}

// list also takes a single text, which is how some providers write a list of one.
func (c claims) list(name string) []string {
	var texts []string
	if json.Unmarshal(c[name], &texts) != nil {
		return []string{c.text(name)}
	}
	return texts
}
