package link

import (
	"context"
	"net/url"
	"strings"
	"time"

	"linkfold/internal/account"
	"linkfold/internal/fault"
	"linkfold/internal/webaddr"
)

// Get returns a link, archived or not. One that is not the actor's to see is NOT_FOUND, like one that does not exist.
func (s *Service) Get(ctx context.Context, actor account.Actor, key Key) (*Link, error) {
	links, err := s.GetMany(ctx, actor, []Key{key})
	if err != nil {
		return nil, err
	}
	if links[0] == nil {
		return nil, notFound()
	}
	return links[0], nil
}

// GetMany is Get for many keys, in a fixed number of statements. It returns nil in the place of each link not found.
func (s *Service) GetMany(ctx context.Context, actor account.Actor, keys []Key) ([]*Link, error) {
	if err := actor.MayRead(); err != nil {
		return nil, err
	}
	found, err := s.config.Store.Links(ctx, keys)
	if err != nil {
		return nil, err
	}
	links, now := make([]*Link, len(keys)), s.config.Now()
	for i, key := range keys {
		if l := found[key]; l != nil && l.VisibleTo(actor) {
			s.fillDerived(l, actor, now)
			links[i] = l
		}
	}
	return links, nil
}

// Find is Get by what a person would type: a code or alias with an optional domain, or the whole short URL.
func (s *Service) Find(ctx context.Context, actor account.Actor, name, domainName string) (*Link, error) {
	if err := actor.MayRead(); err != nil {
		return nil, err
	}
	code := strings.TrimSpace(name)
	home, err := s.config.Domains.Find(ctx, domainName)
	if fault.Is(err, fault.InvalidInput) {
		return nil, notFound()
	}
	if err != nil {
		return nil, err
	}
	if named, path, ok := s.config.Domains.ParseShortURL(code); ok {
		home, code = named, strings.TrimSuffix(path, "+")
	}
	code = strings.Trim(code, "/")
	if !isCode(code) {
		return nil, notFound()
	}

	key := Key{DomainID: home.ID, Code: code}
	linkKeys, err := s.findLinkKeys(ctx, []Key{key})
	if err != nil {
		return nil, err
	}
	linkKey, isClaimed := linkKeys[key]
	if !isClaimed {
		return nil, notFound()
	}
	return s.Get(ctx, actor, linkKey)
}

// ShortURL is the address of a link.
func (s *Service) ShortURL(key Key) string {
	return s.config.Domains.ByID(key.DomainID).URL + "/" + webaddr.EscapePath(key.Code)
}

// fillDerived fills in the fields that depend on the actor, the moment and the domains. Every link passes through it
// on its way out of the core.
func (s *Service) fillDerived(l *Link, actor account.Actor, now time.Time) {
	l.limitTo(actor, now)
	home, path := s.config.Domains.ByID(l.DomainID), webaddr.EscapePath(l.Code)
	l.Status = l.statusAt(now)
	l.Domain = home.Name
	l.ShortURL = home.URL + "/" + path
	l.QRURL = s.config.Domains.BaseURL() + "/-/qr/" + path + ".png"
	if !home.IsDefault() {
		l.QRURL += "?domain=" + url.QueryEscape(home.Name)
	}
}
