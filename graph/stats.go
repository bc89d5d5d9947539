package graph

import (
	"context"
	"time"

	"github.com/99designs/gqlgen/graphql"

	"linkfold/graph/engine"
	"linkfold/graph/model"
	"linkfold/internal/click"
	"linkfold/internal/link"
)

func (f linkFields) Stats(ctx context.Context, l *model.Link, from, to *time.Time, interval *click.Interval, timeZone *string) (model.LinkStats, error) {
	request := statsRequest(ctx, from, to, interval, timeZone)
	stats, err := model.Load(l.Siblings, request, func(links []*link.Link) ([]click.Stats, error) {
		return f.Clicks.OfLinks(ctx, engine.Actor(ctx), links, request)
	})
	return showStats(stats), err
}

func (q query) Stats(ctx context.Context, tag, ownerID *string, from, to *time.Time, interval *click.Interval, timeZone *string) (model.LinkStats, error) {
	request := statsRequest(ctx, from, to, interval, timeZone)
	stats, err := q.Clicks.OfOwner(ctx, engine.Actor(ctx), optionalUserID(ownerID), orZero(tag), request)
	return showStats(stats), err
}

func statsRequest(ctx context.Context, from, to *time.Time, interval *click.Interval, timeZone *string) click.Query {
	return click.Query{
		From: orZero(from), To: orZero(to), Interval: orZero(interval), TimeZone: orZero(timeZone),
		SeriesOnly: !graphql.AnyFieldRequested(ctx, "referrers", "browsers", "systems", "devices", "countries", "destinations"),
	}
}

func showStats(stats click.Stats) model.LinkStats {
	point := func(count click.TimeCount) model.TimeCount { return model.TimeCount(count) }
	row := func(count click.NameCount) model.NameCount { return model.NameCount(count) }
	return model.LinkStats{
		From: stats.From, To: stats.To, Clicks: stats.Clicks, Series: each(stats.Series, point),
		Referrers: each(stats.Referrers, row), Browsers: each(stats.Browsers, row), Systems: each(stats.Systems, row),
		Devices: each(stats.Devices, row), Countries: each(stats.Countries, row), Destinations: each(stats.Destinations, row),
	}
}
