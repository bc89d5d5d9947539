package sso

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"linkfold/internal/fault"
)

const (
	googleIssuer = "https://accounts.google.com"
	// slackTeamClaim names the workspace in a token of Sign in with Slack.
	slackTeamClaim = "https://slack.com/team_id"
)

// person is someone who may come in.
type person struct {
	subject, name, verifiedAddress string
}

// admit applies the configured domains and groups to a token's claims. Many providers leave the address and the
// groups out of their tokens, so before refusing such a token it asks their UserInfo endpoint with accessToken.
func (s *Service) admit(
	ctx context.Context, p *provider, subject string, claimed claims, accessToken string,
) (person, error) {
	refused := s.config.checkAdmission(claimed)
	if refused != nil && s.config.lacksClaims(claimed) {
		info, err := s.userInfo(ctx, p, accessToken)
		if err != nil {
			return person{}, err
		}
		// The two sets are not mixed: one's "verified" must not vouch for the other's address.
		if info.text("sub") == subject {
			infoRefused := s.config.checkAdmission(info)
			// Groups that the token withholds explain a refusal better than their absence from UserInfo.
			if infoRefused == nil || !claimed.withholds(s.config.GroupsClaim) {
				claimed, refused = info, infoRefused
			}
		}
	}
	if refused != nil {
		return person{}, refused
	}
	name := cmp.Or(claimed.text("email"), claimed.text("preferred_username"), claimed.text("name"))
	return person{subject, name, s.config.verifiedAddress(claimed)}, nil
}

// lacksClaims reports whether a token leaves out something that could let its holder in.
func (c Config) lacksClaims(claimed claims) bool {
	if claimed.has(slackTeamClaim) {
		return false
	}
	return len(c.Domains) > 0 && !claimed.has("email_verified") || len(c.Groups) > 0 && !claimed.has(c.GroupsClaim)
}

// checkAdmission returns nil for someone who may come in, and otherwise the cause and what to do about it.
func (c Config) checkAdmission(claimed claims) error {
	if claimed.has(slackTeamClaim) {
		return c.checkSlackWorkspace(claimed)
	}
	isListed := func(group string) bool { return slices.Contains(c.Groups, group) }
	if slices.ContainsFunc(claimed.list(c.GroupsClaim), isListed) {
		return nil
	}
	refused := c.checkAddress(claimed)
	if refused == nil || len(c.Groups) == 0 || claimed.has(c.GroupsClaim) {
		return refused
	}
	if claimed.withholds(c.GroupsClaim) {
		return forbidden("The sign-in provider left out your groups, as Entra does for someone in over 200. " +
			"An admin can have it send only the groups assigned to the application, " +
			"or use app roles with --oidc-groups-claim roles.")
	}
	return forbidden("%s The provider sent no %q claim. If you are in a group that should get in, an admin can "+
		"add the claim there, or set --oidc-scopes or --oidc-groups-claim.", fault.From(refused).Message, c.GroupsClaim)
}

// checkSlackWorkspace needs the workspace, since all of Slack is one issuer, and a work address stays verified in other
// workspaces after its owner has left. Domains then narrow it, since Slack's claims do not tell guests from members.
func (c Config) checkSlackWorkspace(claimed claims) error {
	team := claimed.text(slackTeamClaim)
	if !slices.Contains(c.Groups, team) {
		return forbidden("You signed in to the Slack workspace %s, which may not use Linkfold. "+
			"Choose your organisation's, whose ID an admin must list in --oidc-groups.", fault.Quote(team))
	}
	if len(c.Domains) == 0 {
		return nil
	}
	return c.checkAddress(claimed)
}

func (c Config) checkAddress(claimed claims) error {
	email := claimed.text("email")
	at := strings.LastIndexByte(email, '@')
	// Equal lengths rule out letters such as the Kelvin sign, which fold to ASCII.
	isDomain := func(domain string) bool {
		return len(domain) == len(email[at+1:]) && strings.EqualFold(domain, email[at+1:])
	}
	switch {
	case email == "" && len(c.Domains) > 0:
		return forbidden("The sign-in provider sent no e-mail address. " +
			"An admin can have it grant the scope email, or let you in with --oidc-groups.")
	case at < 1 || !slices.ContainsFunc(c.Domains, isDomain):
		return forbidden("Your account is in no domain or group that may use Linkfold. Ask an admin.")
	case !claimed.has("email_verified"):
		return forbidden("The sign-in provider does not say whether the address %s is verified, "+
			"so its domain does not count. An admin can let you in with --oidc-groups.", fault.Quote(email))
	case !claimed.flag("email_verified"):
		return forbidden("The sign-in provider has not verified the address %s. Verify it there. If the provider "+
			"verifies none, as Authentik by default, an admin can let you in with --oidc-groups.", fault.Quote(email))
	case c.Issuer == googleIssuer && claimed.text("hd") == "":
		// A private Google account can carry a work address, and keeps it after its owner has left.
		return forbidden("This is a private Google account. Sign in with your organisation's.")
	}
	return nil
}

func forbidden(format string, args ...any) error {
	return fault.New(fault.Forbidden, "", format, args...)
}
