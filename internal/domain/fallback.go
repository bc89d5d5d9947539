package domain

import (
	"errors"
	"maps"
	"strings"

	"linkfold/internal/fault"
)

// Fallbacks are where a domain sends the visitors who find no live link. Each may be empty, for Linkfold's own page.
type Fallbacks struct {
	RootURL, NotFoundURL, ExpiredURL string
}

// FallbackProblems says of each of a domain's Fallbacks why visitors are not sent there now.
type FallbackProblems struct {
	RootURL, NotFoundURL, ExpiredURL Problem
}

// FallbackProblems repeats the checks by which a domain's fallbacks were saved. via is as for Check.
func (s *Service) FallbackProblems(domain Domain, via string) FallbackProblems {
	d := s.directory.Load()
	check := func(url string) Problem {
		if url == "" {
			return NoProblem
		}
		return d.check(url, via)
	}
	problems := FallbackProblems{check(domain.RootURL), check(domain.NotFoundURL), check(domain.ExpiredURL)}
	if problems.RootURL == NoProblem && d.leadsToRoot(domain.RootURL, domain.ID, via) {
		problems.RootURL = Circle
	}
	return problems
}

// FallbacksOf returns the fallbacks that a visitor to host may be sent to. One that has a Problem is left empty.
func (s *Service) FallbacksOf(host string) Fallbacks {
	domain := s.OfHost(host)
	problems := s.FallbackProblems(*domain, host)
	usable := func(url string, problem Problem) string {
		if problem != NoProblem {
			return ""
		}
		return url
	}
	return Fallbacks{
		RootURL:     usable(domain.RootURL, problems.RootURL),
		NotFoundURL: usable(domain.NotFoundURL, problems.NotFoundURL),
		ExpiredURL:  usable(domain.ExpiredURL, problems.ExpiredURL),
	}
}

// applyFallbacks checks each given URL and writes it to domain, which may be one that is about to be added.
func (d *directory) applyFallbacks(domain *Domain, patch Patch) error {
	d = d.including(domain)
	set := func(field string, fallback, typed *string) error {
		if typed == nil {
			return nil
		}
		if strings.TrimSpace(*typed) == "" {
			*fallback = ""
			return nil
		}
		url, err := d.cleanDestination(field, *typed)
		if err != nil {
			return err
		}
		if fallback == &domain.RootURL && d.leadsToRoot(url, domain.ID, "") {
			const circles = "The URL leads back to %s, so visitors would go round in circles."
			return fault.New(fault.InvalidURL, field, circles, domain.Name)
		}
		*fallback = url
		return nil
	}
	return errors.Join(
		set("rootUrl", &domain.RootURL, patch.RootURL),
		set("notFoundUrl", &domain.NotFoundURL, patch.NotFoundURL),
		set("expiredUrl", &domain.ExpiredURL, patch.ExpiredURL),
	)
}

// leadsToRoot reports whether url is the root of a domain, or gets there by the root URLs of others. No fallback is
// a short link, so roots are all that a circle of fallbacks can be made of.
func (d *directory) leadsToRoot(url string, domainID int32, via string) bool {
	for range len(d.byHost) {
		next, path := d.arrival(url, via)
		if next == nil || path != "/" {
			return false
		}
		if next.ID == domainID {
			return true
		}
		url = next.RootURL
	}
	return false
}

// including returns the directory by which domain's fallbacks are checked. Its name leads to it there, and every port
// counts as ours, since a fallback that came back would catch each visitor who finds no link.
func (d *directory) including(domain *Domain) *directory {
	next := *d
	next.anyPort = true
	next.byHost = maps.Clone(d.byHost)
	next.byHost[domain.Name] = domain
	return &next
}
