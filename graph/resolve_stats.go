package graph

import (
	"context"
	"slices"
	"time"

	"github.com/99designs/gqlgen/graphql"

	"linkfold/graph/model"
	"linkfold/internal/budget"
	"linkfold/internal/link"
	"linkfold/internal/stats"
)

func (f linkFields) Stats(
	ctx context.Context, l *model.Link, from, to *time.Time, interval *stats.Interval, timeZone *string,
) (stats.Report, error) {
	request := statsRequest(ctx, from, to, interval, timeZone)
	return model.Load(l, request, func(links []*link.Link) ([]stats.Report, error) {
		if err := chargeSeries(ctx, len(links), request, f.Now()); err != nil {
			return nil, err
		}
		reports, err := f.Clicks.OfLinks(ctx, actorOf(ctx), links, request)
		if err != nil {
			return nil, err
		}
		return reports, chargeBreakdowns(ctx, reports...)
	})
}

func (q query) Stats(
	ctx context.Context, tag, ownerID *string, from, to *time.Time, interval *stats.Interval, timeZone *string,
) (stats.Report, error) {
	request := statsRequest(ctx, from, to, interval, timeZone)
	if err := chargeSeries(ctx, 1, request, q.Now()); err != nil {
		return stats.Report{}, err
	}
	filter := stats.Filter{OwnerID: optionalUserID(ownerID), Tag: orZero(tag)}
	report, err := q.Clicks.OfScope(ctx, actorOf(ctx), filter, request)
	if err != nil {
		return stats.Report{}, err
	}
	return report, chargeBreakdowns(ctx, report)
}

// chargeSeries comes before the read, which builds every series whether or not it is selected.
func chargeSeries(ctx context.Context, count int, request stats.Query, now time.Time) error {
	return budget.Charge(ctx, int64(count*(statsBytes+seriesLength(request, now)*pointBytes)))
}

// chargeBreakdowns comes after the read, since only that tells how many names there are.
func chargeBreakdowns(ctx context.Context, all ...stats.Report) error {
	bytes := 0
	for _, s := range all {
		for _, line := range slices.Concat(s.Referrers, s.Browsers, s.Systems, s.Devices, s.Countries, s.Destinations) {
			bytes += nameBytes + len(line.Name)
		}
	}
	return budget.Charge(ctx, int64(bytes))
}

func statsRequest(ctx context.Context, from, to *time.Time, interval *stats.Interval, timeZone *string) stats.Query {
	breakdowns := []string{"referrers", "browsers", "systems", "devices", "countries", "destinations"}
	return stats.Query{
		From: orZero(from), To: orZero(to), Interval: orZero(interval), TimeZone: orZero(timeZone),
		SeriesOnly: !graphql.AnyFieldRequested(ctx, breakdowns...),
	}
}
