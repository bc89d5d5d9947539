package link

import (
	"context"
	"strings"

	"linkfold/internal/domain"
	"linkfold/internal/webaddr"
)

// maxChain is how many further short links a visitor may be sent through. A longer chain is taken for a circle.
const maxChain = 8

// checkedLocation returns the address to send a visitor to for location, or "" if they may not go there. via is the
// Host of their visit. A visitor who is sent to a short link opens it themselves, so that its own conditions hold
// and it counts the visit.
func (s *Service) checkedLocation(ctx context.Context, location, via string) string {
	switch s.config.Domains.Check(location, via) {
	case domain.NoProblem:
		return location
	case domain.OwnShortLink:
	default:
		return ""
	}
	ctx, cancel := context.WithTimeout(ctx, VisitTimeout)
	defer cancel()
	if !s.chainEnds(ctx, location, via) {
		return ""
	}
	return s.AtBaseURL(location, via)
}

// AtBaseURL moves an address on a former base URL, which may no longer lead here, to the present one. It returns any
// other as it is. via is the Host of a visit, or empty.
func (s *Service) AtBaseURL(address, via string) string {
	home, _ := s.config.Domains.Arrival(address, via)
	if home == nil || !home.IsDefault() {
		return address
	}
	u := webaddr.Split(address)
	if u.Host == home.Name || strings.EqualFold(u.Host, via) {
		return address
	}
	return home.URL + u.Rest
}

// chainEnds reports whether every way on from a short link leaves the short links within maxChain lookups.
func (s *Service) chainEnds(ctx context.Context, shortURL, via string) bool {
	ahead := []string{shortURL}
	for i := 0; i < len(ahead); i++ {
		if i == maxChain {
			return false
		}
		for _, onward := range s.locationsAfter(ctx, ahead[i], via) {
			if s.config.Domains.Check(onward, via) == domain.OwnShortLink {
				ahead = append(ahead, onward)
			}
		}
	}
	return true
}

// locationsAfter lists where the link at shortURL may send a visitor.
func (s *Service) locationsAfter(ctx context.Context, shortURL, via string) []string {
	home, path := s.config.Domains.Arrival(shortURL, via)
	if home == nil { // The domain has just been removed.
		return nil
	}
	// A link that cannot be read ends the chain, and the visit to that link reports the failure.
	next, _ := s.Resolve(ctx, home.Name, path[1:])
	if next == nil {
		return nil
	}
	if !next.ForwardPath {
		return next.destinations()
	}
	rest := next.RestOf(webaddr.Split(shortURL).Path())
	return convert(next.destinations(), func(destination string) string { return withPath(destination, rest) })
}
