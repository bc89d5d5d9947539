package graph

import (
	"context"

	"linkfold/graph/engine"
	"linkfold/graph/model"
	"linkfold/internal/link"
)

type historyRequest struct{ first int }

func (f linkFields) History(ctx context.Context, l *model.Link, first *int) ([]model.LinkEvent, error) {
	request := historyRequest{or(first, defaultHistory)}
	events, err := model.Load(l.Siblings, request, func(links []*link.Link) ([][]link.Event, error) {
		return f.Core.History(ctx, engine.Actor(ctx), links, request.first)
	})
	return each(events, showEvent), err
}

func showEvent(event link.Event) model.LinkEvent {
	shown := model.LinkEvent{
		At: event.At, Door: toEnum[model.Door](event.Door), Action: toEnum[model.LinkAction](event.Action),
		Changes: each(event.Changes, func(change link.Change) model.LinkChange {
			return model.LinkChange{Field: change.Field, From: optional(change.From), To: optional(change.To)}
		}),
	}
	if event.User.ID != 0 {
		shown.User = new(showUser(event.User))
	}
	return shown
}
