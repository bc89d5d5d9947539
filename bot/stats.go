package bot

import (
	"context"
	"time"

	"linkfold/bot/grammar"
	"linkfold/bot/view"
	"linkfold/internal/link"
	"linkfold/internal/stats"
)

const day = 24 * time.Hour

// statsPage covers l, or all the sender's own links if it is nil.
func (r *request) statsPage(ctx context.Context, l *link.Link, period grammar.Period) (view.Page, error) {
	if period == (grammar.Period{}) {
		period.Length = 7 * day
	}
	query := statsQuery(r.render.Now, period)
	if l == nil {
		report, err := r.Stats.OfScope(ctx, r.actor, stats.Filter{OwnerID: r.actor.User.ID}, query)
		return r.render.Stats(nil, period, query.Interval, report), err
	}
	reports, err := r.Stats.OfLinks(ctx, r.actor, []*link.Link{l}, query)
	if err != nil {
		return view.Page{}, err
	}
	return r.render.Stats(l, period, query.Interval, reports[0]), nil
}

// statsQuery covers period in whole intervals, up to the present one at most.
func statsQuery(now time.Time, period grammar.Period) stats.Query {
	query := stats.Query{TimeZone: now.Location().String()}
	if period.Name != "" {
		query.From, query.Interval = period.From, intervalFor(period.To.Sub(period.From))
		if period.To.Before(now) {
			query.To = period.To
		}
		return query
	}
	year, month, today := now.Date()
	days := int((period.Length + day - 1) / day)
	query.Interval = intervalFor(period.Length)
	query.From = time.Date(year, month, today+1-days, 0, 0, 0, 0, now.Location())
	if query.Interval == stats.Hour {
		query.From = time.Date(year, month, today, now.Hour()+1, 0, 0, 0, now.Location()).Add(-period.Length)
	}
	return query
}

// intervalFor cuts a length of time into few enough parts for a small chart.
func intervalFor(length time.Duration) stats.Interval {
	switch {
	case length <= 36*time.Hour:
		return stats.Hour
	case length <= 45*day:
		return stats.Day
	case length <= 180*day:
		return stats.Week
	}
	return stats.Month
}
