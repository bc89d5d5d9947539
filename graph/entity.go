package graph

import (
	"context"
	"errors"
	"slices"

	"linkfold/graph/engine"
	"linkfold/graph/model"
	"linkfold/internal/link"
)

// FindManyLinkByIDs answers a federation router. A link beyond the caller's reach is null.
func (e entity) FindManyLinkByIDs(ctx context.Context, references []*model.LinkByIDsInput) ([]*model.Link, error) {
	ids := each(references, func(reference *model.LinkByIDsInput) string { return reference.ID })
	links, err := e.linksByID(ctx, ids)
	if err != nil {
		return nil, err
	}
	shown := showLinks(found(links))
	entities := make([]*model.Link, len(links))
	for i, l := range links {
		if l != nil {
			entities[i], shown = &shown[0], shown[1:]
		}
	}
	return entities, nil
}

// linksByID returns nil in the place of each link that is not found.
func (s *Services) linksByID(ctx context.Context, ids []string) ([]*link.Link, error) {
	return s.Core.GetMany(ctx, engine.Actor(ctx), each(ids, func(id string) link.Key {
		key, _ := link.ParseID(id) // The zero Key names no link.
		return key
	}))
}

func found(links []*link.Link) []*link.Link {
	return slices.DeleteFunc(slices.Clone(links), func(l *link.Link) bool { return l == nil })
}

// checkRepresentation checks a value of the scalar _Any, by which a router names an entity.
func checkRepresentation(value any) error {
	representation, _ := value.(map[string]any)
	if _, hasID := representation["id"].(string); !hasID || representation["__typename"] != "Link" {
		return errors.New(`expected {"__typename": "Link", "id": "…"}`)
	}
	return nil
}
