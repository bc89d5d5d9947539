package graph

import (
	"context"
	"maps"
	"slices"
	"time"

	"linkfold/graph/engine"
	"linkfold/graph/model"
	"linkfold/internal/click"
	"linkfold/internal/fault"
	"linkfold/internal/link"
)

const (
	// gathering lets links whose counts moved together be read together.
	gathering = 10 * time.Millisecond
	rereading = time.Second
)

func (s subscription) LinkClicked(ctx context.Context, ids []string) (<-chan model.Link, error) {
	if len(ids) > click.MaxWatched {
		return nil, fault.New(fault.InvalidInput, "ids", "Watch at most %d links at a time.", click.MaxWatched)
	}
	links, err := s.linksByID(ctx, ids)
	if err != nil {
		return nil, err
	}
	if missing := slices.Index(links, nil); missing >= 0 {
		return nil, fault.New(fault.NotFound, "ids", "There is no link with the ID %s.", fault.Quote(ids[missing]))
	}
	moved, err := s.Clicks.Watch(ctx, engine.Actor(ctx), links)
	if err != nil {
		return nil, err
	}
	events := make(chan model.Link)
	go s.relay(ctx, moved, events)
	return events, nil
}

// relay reads each link afresh when its count has moved, so an event shows the link as it is now,
// and a link that has left the caller's reach sends no more.
func (s subscription) relay(ctx context.Context, moved <-chan click.Total, events chan<- model.Link) {
	defer close(events)
	pending := map[link.Key]bool{}
	var due <-chan time.Time
	for {
		select {
		case total, open := <-moved:
			if !open {
				return
			}
			if pending[total.Link] = true; due == nil {
				due = time.After(gathering)
			}
		case <-due:
			links, err := s.Core.GetMany(ctx, engine.Actor(ctx), slices.Collect(maps.Keys(pending)))
			if err != nil {
				if fault.From(err) == nil && ctx.Err() == nil {
					s.Log.WarnContext(ctx, "a live count is held back", "error", err)
				}
				due = time.After(rereading)
				continue
			}
			clear(pending)
			due = nil
			for _, event := range showLinks(found(links)) {
				select {
				case events <- event:
				case <-ctx.Done():
					return
				}
			}
		}
	}
}
