package link

import (
	"context"
	"time"

	"linkfold/internal/account"
	"linkfold/internal/fault"
	"linkfold/internal/webaddr"
)

// BlockedHost is a host, with its subdomains, that no link may lead to.
type BlockedHost struct {
	Host      string
	Reason    string
	CreatedAt time.Time
}

// BlockedHosts lists the blocked hosts by name. Admins only.
func (s *Service) BlockedHosts(ctx context.Context, actor account.Actor) ([]BlockedHost, error) {
	if err := actor.MayInspect(); err != nil {
		return nil, err
	}
	return s.store.BlockedHosts(ctx)
}

// BlockHost refuses new links to a host, and makes the existing ones answer 410 for as long as it is blocked. Admins only.
func (s *Service) BlockHost(ctx context.Context, actor account.Actor, host, reason string) (blocked BlockedHost, err error) {
	if blocked.Host, err = administeredHost(actor, host); err != nil {
		return BlockedHost{}, err
	}
	if blocked.Reason, err = cleanText("reason", reason, MaxTitleLength); err != nil {
		return BlockedHost{}, err
	}
	blocked.CreatedAt = s.timestamp()
	return blocked, s.changeDirectory(ctx, func(tx Tx) error { return tx.BlockHost(ctx, blocked) })
}

// UnblockHost undoes BlockHost. Admins only.
func (s *Service) UnblockHost(ctx context.Context, actor account.Actor, host string) error {
	host, err := administeredHost(actor, host)
	if err != nil {
		return err
	}
	if err := s.Reload(ctx); err != nil {
		return err
	}
	if !s.directory.Load().blocked[host] {
		return fault.New(fault.NotFound, "host", "%s is not on the list of blocked hosts.", host)
	}
	return s.changeDirectory(ctx, func(tx Tx) error { return tx.UnblockHost(ctx, host) })
}

func administeredHost(actor account.Actor, typed string) (string, error) {
	if err := actor.MayAdminister(); err != nil {
		return "", err
	}
	host, err := webaddr.Hostname(typed)
	if err != nil || host == "" {
		return "", invalid("host", "%s is not a host name such as example.com.", fault.Quote(typed))
	}
	return host, nil
}
