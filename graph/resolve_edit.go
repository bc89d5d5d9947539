package graph

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/99designs/gqlgen/graphql"

	"linkfold/graph/model"
	"linkfold/internal/account"
	"linkfold/internal/link"
)

func (m mutation) CreateLink(ctx context.Context, input link.Draft) (model.LinkPayload, error) {
	made, created, err := m.Core.Create(ctx, actorOf(ctx), input)
	return linkPayload(model.NewLinks(made)[0], created, err)
}

func (m mutation) CreateLinks(ctx context.Context, inputs []link.Draft) ([]model.LinkPayload, error) {
	results, err := m.Core.CreateMany(ctx, actorOf(ctx), inputs)
	return batchPayloads(ctx, results), err
}

func batchPayloads(ctx context.Context, results []link.Result) []model.LinkPayload {
	// A link that the caller has just given away stays out of the list, whose history and statistics it would fail.
	links := model.NewLinks(mapSlice(results, func(result link.Result) *link.Link {
		if result.Link == nil || !result.Link.VisibleTo(actorOf(ctx)) {
			return nil
		}
		return result.Link
	})...)
	payloads := make([]model.LinkPayload, len(results))
	for i, result := range results {
		if links[i] == nil {
			links[i] = model.NewLinks(result.Link)[0]
		}
		payload, err := linkPayload(links[i], result.Created, result.Err)
		addItemError(ctx, i, err)
		payloads[i] = payload
	}
	return payloads
}

// addItemError reports the error, if any, of one input of a batch. Returning it would hide what the others have done.
func addItemError(ctx context.Context, index int, err error) {
	if err != nil {
		graphql.AddError(graphql.WithFieldContext(ctx, &graphql.FieldContext{Index: &index}), err)
	}
}

func linkPayload(l *model.Link, created bool, err error) (model.LinkPayload, error) {
	if err == nil {
		return model.LinkPayload{Link: l, Created: created}, nil
	}
	userErrors, err := mistakes(err)
	return model.LinkPayload{UserErrors: userErrors}, err
}

func (m mutation) UpdateLink(ctx context.Context, id string, input link.Draft) (model.LinkPayload, error) {
	patch := patchOf(input, argumentsOf(ctx).value("input"))
	return changeLink(ctx, id, func(ctx context.Context, actor account.Actor, key link.Key) (*link.Link, error) {
		return m.Core.Update(ctx, actor, key, patch)
	})
}

// argumentsOf returns the arguments of the field that is being resolved.
func argumentsOf(ctx context.Context) arguments {
	return arguments{graphql.GetFieldContext(ctx).Field.Field, graphql.GetOperationContext(ctx).Variables}
}

// patchOf changes the options that the client has named in the JSON of an UpdateLinkInput, since a null and an
// omission are both zero in input.
func patchOf(input link.Draft, asJSON any) link.Patch {
	given, _ := asJSON.(map[string]any)
	patch := link.Patch{Values: input}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		patch.Fields = append(patch.Fields, link.Field(name))
	}
	return patch
}

func (m mutation) PutBackDestination(ctx context.Context, id string, version int) (model.LinkPayload, error) {
	return changeLink(ctx, id, func(ctx context.Context, actor account.Actor, key link.Key) (*link.Link, error) {
		return m.Core.PutBackDestination(ctx, actor, key, version)
	})
}

func (m mutation) ArchiveLink(ctx context.Context, id string) (model.LinkPayload, error) {
	return changeLink(ctx, id, m.Core.Archive)
}

func (m mutation) TakeDownLink(ctx context.Context, id string) (model.LinkPayload, error) {
	return changeLink(ctx, id, m.Core.TakeDown)
}

func (m mutation) RestoreLink(
	ctx context.Context, id string, expiresAt *time.Time, maxClicks *int,
) (model.LinkPayload, error) {
	return changeLink(ctx, id, func(ctx context.Context, actor account.Actor, key link.Key) (*link.Link, error) {
		return m.Core.Restore(ctx, actor, key, link.PatchOf(link.Draft{ExpiresAt: expiresAt, MaxClicks: maxClicks}))
	})
}

func changeLink(
	ctx context.Context, id string, change func(context.Context, account.Actor, link.Key) (*link.Link, error),
) (model.LinkPayload, error) {
	key, err := link.ParseID(id)
	if err != nil {
		return linkPayload(nil, false, err)
	}
	changed, err := change(ctx, actorOf(ctx), key)
	return linkPayload(model.NewLinks(changed)[0], false, err)
}

func (m mutation) DeleteLink(ctx context.Context, id string) (model.DeleteLinkPayload, error) {
	key, err := link.ParseID(id)
	if err == nil {
		err = m.Core.Delete(ctx, actorOf(ctx), key)
	}
	payload, err := deletePayload(id, err)
	return model.DeleteLinkPayload(payload), err
}

func (q query) HandOver(ctx context.Context, from string) (*link.HandOverProgress, error) {
	return q.Core.HandOverFrom(ctx, actorOf(ctx), userID(from))
}

func (m mutation) HandOverLinks(ctx context.Context, from, to string) (model.HandOverPayload, error) {
	moved, err := m.Core.HandOver(ctx, actorOf(ctx), userID(from), userID(to))
	if err != nil {
		userErrors, err := mistakes(err)
		return model.HandOverPayload{UserErrors: userErrors}, err
	}
	progress, err := m.Core.HandOverFrom(ctx, actorOf(ctx), userID(from))
	if progress == nil {
		return model.HandOverPayload{Moved: int64(moved)}, err
	}
	return model.HandOverPayload{Moved: int64(progress.Moved), Remaining: int64(progress.Remaining)}, nil
}
