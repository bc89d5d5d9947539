package graph

import (
	"context"

	"github.com/99designs/gqlgen/graphql"

	"linkfold/graph/model"
	"linkfold/internal/domain"
	"linkfold/internal/sharing"
)

func (q query) Domains(ctx context.Context) ([]model.Domain, error) {
	domains, err := q.Services.Domains.List(ctx, actorOf(ctx))
	return mapSlice(domains, q.showDomain), err
}

func (m mutation) AddDomain(
	ctx context.Context, name string, fallbacks model.FallbacksInput, defaultSharing *sharing.Level,
) (model.DomainPayload, error) {
	return m.domainPayload(m.Domains.Add(ctx, actorOf(ctx), name, toDomainPatch(fallbacks, defaultSharing)))
}

func (m mutation) UpdateDomain(
	ctx context.Context, name string, fallbacks model.FallbacksInput, defaultSharing *sharing.Level,
) (model.DomainPayload, error) {
	return m.domainPayload(m.Domains.Update(ctx, actorOf(ctx), name, toDomainPatch(fallbacks, defaultSharing)))
}

func (m mutation) RemoveDomain(ctx context.Context, name string) (model.DeletePayload, error) {
	return deletePayload(name, m.Domains.Remove(ctx, actorOf(ctx), name))
}

func (q query) BlockedHosts(ctx context.Context) ([]domain.BlockedHost, error) {
	return q.Services.Domains.BlockedHosts(ctx, actorOf(ctx))
}

func (m mutation) BlockHost(ctx context.Context, host string, reason *string) (model.BlockedHostPayload, error) {
	shown, userErrors, err := valueOrMistakes(m.Domains.BlockHost(ctx, actorOf(ctx), host, orZero(reason)))
	return model.BlockedHostPayload{BlockedHost: shown, UserErrors: userErrors}, err
}

func (m mutation) UnblockHost(ctx context.Context, host string) (model.DeletePayload, error) {
	return deletePayload(host, m.Domains.UnblockHost(ctx, actorOf(ctx), host))
}

func toDomainPatch(input model.FallbacksInput, defaultSharing *sharing.Level) domain.Patch {
	given := func(url graphql.Omittable[*string]) *string {
		if !url.IsSet() {
			return nil
		}
		return new(orZero(url.Value()))
	}
	return domain.Patch{
		RootURL: given(input.RootURL), NotFoundURL: given(input.NotFoundURL), ExpiredURL: given(input.ExpiredURL),
		DefaultSharing: defaultSharing,
	}
}

func (m mutation) domainPayload(d domain.Domain, err error) (model.DomainPayload, error) {
	shown, userErrors, err := valueOrMistakes(m.showDomain(d), err)
	return model.DomainPayload{Domain: shown, UserErrors: userErrors}, err
}

func (s *Services) showDomain(d domain.Domain) model.Domain {
	return model.Domain{
		Name: d.Name, URL: d.URL, IsDefault: d.IsDefault(), DefaultSharing: d.DefaultSharing,
		RootURL: d.RootURL, RootURLBlocked: s.Domains.Blocks(d.RootURL),
		NotFoundURL: d.NotFoundURL, NotFoundURLBlocked: s.Domains.Blocks(d.NotFoundURL),
		ExpiredURL: d.ExpiredURL, ExpiredURLBlocked: s.Domains.Blocks(d.ExpiredURL),
	}
}
