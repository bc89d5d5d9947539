package graph

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/99designs/gqlgen/graphql"

	"linkfold/graph/generated"
	"linkfold/graph/model"
	"linkfold/internal/budget"
	"linkfold/internal/link"
	"linkfold/internal/stats"
)

// defaultTopLinks is the default of first on topLinks, as in the schema.
const defaultTopLinks = 10

type (
	statsFields     resolver
	linkCountFields resolver
)

func (r resolver) LinkStats() generated.LinkStatsResolver { return statsFields(r) }
func (r resolver) LinkCount() generated.LinkCountResolver { return linkCountFields(r) }

func (f linkFields) Stats(
	ctx context.Context, l *model.Link, from, to *time.Time, interval *stats.Interval, timeZone *string,
) (model.LinkStats, error) {
	request := stats.Query{From: orZero(from), To: orZero(to), Interval: orZero(interval), TimeZone: orZero(timeZone)}
	return f.readStats(ctx, model.StatsSubject{Link: l}, forSelection(ctx, request))
}

func (q query) Stats(
	ctx context.Context, tag, ownerID, domain *string, from, to *time.Time, interval *stats.Interval, timeZone *string,
) (model.LinkStats, error) {
	filter := stats.Filter{OwnerID: optionalUserID(ownerID), Tag: orZero(tag), Domain: orZero(domain)}
	request := stats.Query{From: orZero(from), To: orZero(to), Interval: orZero(interval), TimeZone: orZero(timeZone)}
	return q.readStats(ctx, model.StatsSubject{Filter: filter}, forSelection(ctx, request))
}

func (f statsFields) Previous(ctx context.Context, s *model.LinkStats) (model.LinkStats, error) {
	return f.readStats(ctx, s.Of, forSelection(ctx, s.Query.Before(s.Report)))
}

// TopLinks reads nothing, since forSelection has asked for the longest list.
func (f statsFields) TopLinks(_ context.Context, s *model.LinkStats, first *int) ([]model.LinkCount, error) {
	top := s.TopLinks[:min(orDefault(first, defaultTopLinks), len(s.TopLinks))]
	// A link that is its own top link stays in its list, and so shares the statements of that list.
	links := []*model.Link{s.Of.Link}
	if s.Of.Link == nil {
		links = model.NewLinks(mapSlice(top, func(count stats.LinkCount) *link.Link { return count.Link })...)
	}
	counts := make([]model.LinkCount, len(top))
	for i := range top {
		counts[i] = model.LinkCount{Link: links[i], Clicks: top[i].Clicks, Before: s.Query.Before(s.Report)}
	}
	return counts, nil
}

func (f statsFields) CSV(ctx context.Context, s *model.LinkStats, table stats.Table) (string, error) {
	whole, err := f.readStats(ctx, s.Of, s.Query.ForTable(table))
	if err != nil {
		return "", err
	}
	var text strings.Builder
	if err := whole.WriteCSV(&text, table); err != nil {
		return "", err
	}
	return text.String(), budget.Charge(ctx, int64(text.Cap()))
}

func (f linkCountFields) PreviousClicks(ctx context.Context, count *model.LinkCount) (*int64, error) {
	before, err := f.readStats(ctx, model.StatsSubject{Link: count.Link}, count.Before.ForTable(stats.SeriesTable))
	if err != nil || before.ClickCoverage.IsUnknown() {
		return nil, err
	}
	return &before.Clicks, nil
}

func (s *Services) readStats(ctx context.Context, of model.StatsSubject, request stats.Query) (model.LinkStats, error) {
	result := model.LinkStats{Query: request, Of: of}
	var err error
	if of.Link == nil {
		result.Report, err = s.scopeReport(ctx, of.Filter, request)
	} else {
		result.Report, err = model.Load(of.Link, request, func(links []*link.Link) ([]stats.Report, error) {
			return s.linkReports(ctx, links, request)
		})
	}
	return result, err
}

func (s *Services) linkReports(ctx context.Context, links []*link.Link, request stats.Query) ([]stats.Report, error) {
	if err := chargeSeries(ctx, len(links), request, s.Now()); err != nil {
		return nil, err
	}
	reports, err := s.Clicks.OfLinks(ctx, actorOf(ctx), links, request)
	if err != nil {
		return nil, err
	}
	return reports, chargeBreakdowns(ctx, reports...)
}

func (s *Services) scopeReport(ctx context.Context, filter stats.Filter, request stats.Query) (stats.Report, error) {
	if err := chargeSeries(ctx, 1, request, s.Now()); err != nil {
		return stats.Report{}, err
	}
	report, err := s.Clicks.OfScope(ctx, actorOf(ctx), filter, request)
	if err != nil {
		return stats.Report{}, err
	}
	return report, chargeBreakdowns(ctx, report)
}

// chargeSeries comes before the read, which builds every series whether or not it is selected.
func chargeSeries(ctx context.Context, count int, request stats.Query, now time.Time) error {
	if request.Compare {
		count *= 2
	}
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

// forSelection returns the request for the same range that reads only what is selected of the LinkStats in ctx.
func forSelection(ctx context.Context, request stats.Query) stats.Query {
	request.SeriesOnly, request.SkipVisitors, request.TopLinks = true, true, 0
	for _, field := range graphql.CollectFieldsCtx(ctx, nil) {
		switch field.Name {
		case "referrers", "browsers", "systems", "devices", "countries", "destinations":
			request.SeriesOnly = false
		case "visitors":
			request.SkipVisitors = false
		case "topLinks":
			size := defaultTopLinks
			if value := (arguments{field.Field, graphql.GetOperationContext(ctx).Variables}).value("first"); value != nil {
				size, _ = graphql.UnmarshalInt(value) // Validation has checked it.
			}
			if size < 0 {
				request.TopLinks = size // which the core refuses
				return request
			}
			request.TopLinks = max(request.TopLinks, size)
		}
	}
	return request
}
