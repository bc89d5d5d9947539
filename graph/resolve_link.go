package graph

import (
	"context"
	"errors"

	"github.com/99designs/gqlgen/graphql"

	"linkfold/graph/model"
	"linkfold/internal/fault"
	"linkfold/internal/link"
)

// The defaults of the arguments named first, as in the schema.
const (
	defaultPage    = 20
	defaultHistory = 20
	defaultTags    = 100
	defaultNear    = 5
)

func (q query) Link(ctx context.Context, code string, domain *string) (*model.Link, error) {
	l, err := q.Core.Find(ctx, actorOf(ctx), code, orZero(domain))
	if fault.Is(err, fault.NotFound) {
		return nil, nil
	}
	return model.NewLinks(l)[0], err
}

func (q query) Node(ctx context.Context, id string) (model.Node, error) {
	links, err := q.linksByID(ctx, []string{id})
	if err != nil || links[0] == nil {
		return nil, err
	}
	return model.NewLinks(links...)[0], nil
}

func (q query) Links(
	ctx context.Context, first *int, after *string, filter *link.Filter, orderBy *link.Order,
) (model.LinkConnection, error) {
	request := link.Query{
		Filter: orZero(filter), Order: orZero(orderBy), First: orDefault(first, defaultPage), After: orZero(after),
	}
	page, err := q.Core.List(ctx, actorOf(ctx), request)
	if err != nil {
		return model.LinkConnection{}, err
	}
	connection := model.LinkConnection{
		PageInfo: model.PageInfo{HasNextPage: page.HasNext, HasPreviousPage: request.After != ""},
		Filter:   request.Filter,
	}
	hasEdges := graphql.AnyFieldRequested(ctx, "edges")
	for i, node := range model.NewLinks(page.Links...) {
		connection.Nodes = append(connection.Nodes, *node)
		if hasEdges {
			connection.Edges = append(connection.Edges, model.LinkEdge{Cursor: page.Cursor(i), Node: *node})
		}
	}
	if n := len(page.Links); n > 0 {
		connection.PageInfo.StartCursor, connection.PageInfo.EndCursor = new(page.Cursor(0)), new(page.Cursor(n-1))
	}
	return connection, nil
}

func (q query) NearLinks(ctx context.Context, name string, domain *string, first *int) ([]model.Link, error) {
	links, err := q.Core.Suggest(ctx, actorOf(ctx), orZero(domain), name, orDefault(first, defaultNear))
	return mapSlice(model.NewLinks(links...), orZero), err
}

func (c connectionFields) TotalCount(ctx context.Context, connection *model.LinkConnection) (int64, error) {
	return c.Core.Count(ctx, actorOf(ctx), connection.Filter)
}

func (f linkFields) Blocked(_ context.Context, l *model.Link) (bool, error) {
	return f.Domains.Blocks(l.URL), nil
}

func (f ruleFields) Blocked(_ context.Context, rule *link.Rule) (bool, error) {
	return f.Domains.Blocks(rule.URL), nil
}

func (f linkFields) History(ctx context.Context, l *model.Link, first *int) ([]link.Event, error) {
	type historyRequest struct{ first int }
	request := historyRequest{orDefault(first, defaultHistory)}
	return model.Load(l, request, func(links []*link.Link) ([][]link.Event, error) {
		return f.Core.History(ctx, actorOf(ctx), links, request.first)
	})
}

func (q query) Tags(ctx context.Context, prefix *string, first *int) ([]link.TagCount, error) {
	return q.Core.Tags(ctx, actorOf(ctx), orZero(prefix), orDefault(first, defaultTags))
}

// FindManyLinkByIDs answers a federation router. A link beyond the caller's reach is null.
func (e entity) FindManyLinkByIDs(ctx context.Context, references []*model.LinkByIDsInput) ([]*model.Link, error) {
	ids := mapSlice(references, func(reference *model.LinkByIDsInput) string { return reference.ID })
	links, err := e.linksByID(ctx, ids)
	return model.NewLinks(links...), err
}

// linksByID returns nil in the place of each link that is not found.
func (s *Services) linksByID(ctx context.Context, ids []string) ([]*link.Link, error) {
	return s.Core.GetMany(ctx, actorOf(ctx), mapSlice(ids, keyOf))
}

// keyOf gives what is no ID the zero Key, which names no link.
func keyOf(id string) link.Key {
	key, _ := link.ParseID(id)
	return key
}

// checkRepresentation checks a value of the scalar _Any, by which a router names an entity.
func checkRepresentation(value any) error {
	representation, _ := value.(map[string]any)
	if _, hasID := representation["id"].(string); !hasID || representation["__typename"] != "Link" {
		return errors.New(`expected {"__typename": "Link", "id": "…"}`)
	}
	return nil
}
