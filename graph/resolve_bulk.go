package graph

import (
	"context"

	"github.com/99designs/gqlgen/graphql"

	"linkfold/graph/model"
	"linkfold/internal/link"
)

func (m mutation) UpdateLinks(ctx context.Context, updates []model.LinkUpdate) ([]model.LinkPayload, error) {
	asJSON := graphql.CoerceList(argumentsOf(ctx).value("updates"))
	edits := make([]link.Edit, len(updates))
	for i, update := range updates {
		given, _ := asJSON[i].(map[string]any)
		edits[i] = link.Edit{Key: keyOf(update.ID), Patch: patchOf(update.Input, given["input"])}
	}
	results, err := m.Core.UpdateMany(ctx, actorOf(ctx), edits)
	return batchPayloads(ctx, results), err
}

func (m mutation) ArchiveLinks(ctx context.Context, ids []string) ([]model.LinkPayload, error) {
	results, err := m.Core.ArchiveMany(ctx, actorOf(ctx), mapSlice(ids, keyOf))
	return batchPayloads(ctx, results), err
}

func (m mutation) RestoreLinks(ctx context.Context, ids []string) ([]model.LinkPayload, error) {
	results, err := m.Core.RestoreMany(ctx, actorOf(ctx), mapSlice(ids, keyOf), link.Patch{})
	return batchPayloads(ctx, results), err
}

func (m mutation) DeleteLinks(ctx context.Context, ids []string) ([]model.DeleteLinkPayload, error) {
	results, err := m.Core.DeleteMany(ctx, actorOf(ctx), mapSlice(ids, keyOf))
	payloads := make([]model.DeleteLinkPayload, len(results))
	for i, result := range results {
		payload, err := deletePayload(ids[i], result.Err)
		addItemError(ctx, i, err)
		payloads[i] = model.DeleteLinkPayload(payload)
	}
	return payloads, err
}

func (m mutation) RenameTag(ctx context.Context, from, to string, after *string) (model.TagPayload, error) {
	return tagPayload(m.Core.RenameTag(ctx, actorOf(ctx), from, to, orZero(after)))
}

func (m mutation) DeleteTag(ctx context.Context, name string, after *string) (model.TagPayload, error) {
	return tagPayload(m.Core.DeleteTag(ctx, actorOf(ctx), name, orZero(after)))
}

func tagPayload(progress link.Progress, err error) (model.TagPayload, error) {
	userErrors, err := mistakes(err)
	return model.TagPayload{LinkCount: int64(progress.Changed), Next: progress.Next, UserErrors: userErrors}, err
}
