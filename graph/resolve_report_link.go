package graph

import (
	"context"

	"linkfold/graph/model"
	"linkfold/internal/reportlink"
)

func (q query) ReportLinks(ctx context.Context) ([]reportlink.ReportLink, error) {
	return q.Reports.List(ctx, actorOf(ctx))
}

func (m mutation) CreateReportLink(
	ctx context.Context, input *reportlink.Draft,
) (model.CreateReportLinkPayload, error) {
	made, url, err := m.Reports.Create(ctx, actorOf(ctx), orZero(input))
	shown, userErrors, err := valueOrMistakes(made, err)
	return model.CreateReportLinkPayload{ReportLink: shown, URL: url, UserErrors: userErrors}, err
}

func (m mutation) RevokeReportLink(ctx context.Context, id string) (model.DeletePayload, error) {
	return deletePayload(id, m.Reports.Revoke(ctx, actorOf(ctx), id))
}
