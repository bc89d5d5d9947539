package chart

import (
	"cmp"
	"net/url"
	"time"

	"linkfold/internal/fault"
	"linkfold/internal/stats"
)

// DefaultPeriod is the name of the period that a page shows unless its address asks for another.
const DefaultPeriod = "30d"

// Period is a range of time that ends now, and that an address can ask for by its name.
type Period struct{ Name, Label string }

// Periods lists the periods that ParsePeriod knows.
func Periods() []Period {
	return []Period{{"24h", "24 hours"}, {"7d", "7 days"}, {"30d", "30 days"}, {"90d", "90 days"}, {"12m", "Year"}}
}

// Days is a run of whole days, written as the parameters "from" and "to" take them.
type Days struct{ Label, From, To string }

// PastPeriods lists the latest week and month that are over. A week starts on Monday.
func PastPeriods(today time.Time) []Days {
	const week = 7
	date := StartOfDay(today, 0, time.UTC)
	monday := date.AddDate(0, 0, -(int(date.Weekday())+week-1)%week)
	firstOfMonth := date.AddDate(0, 0, 1-date.Day())
	days := func(label string, from, end time.Time) Days {
		return Days{Label: label, From: from.Format(time.DateOnly), To: end.AddDate(0, 0, -1).Format(time.DateOnly)}
	}
	return []Days{
		days("Last week", monday.AddDate(0, 0, -week), monday),
		days("Last month", firstOfMonth.AddDate(0, -1, 0), firstOfMonth),
	}
}

// StartsDay reports whether t is the first moment of a day in its zone.
func StartsDay(t time.Time) bool { return t.Equal(StartOfDay(t, 0, t.Location())) }

// ParsePeriod reads the range of a statistics page: the days "from" and "to", both included, or else a named "period".
// now must be in the viewer's time zone.
func ParsePeriod(params url.Values, now time.Time) (stats.Query, error) {
	query := stats.Query{TimeZone: now.Location().String(), Interval: stats.Day}
	if params.Get("from") != "" || params.Get("to") != "" {
		return parseDays(params, now, query)
	}
	switch params.Get("period") {
	case "24h":
		query.Interval = stats.Hour
	case "7d":
		query.From = StartOfDay(now, -6, now.Location())
	case "90d":
		query.From = StartOfDay(now, -89, now.Location())
	case "12m":
		query.Interval = stats.Month
	}
	return query, nil
}

// parseDays ends a range at the present, so that days to come are neither drawn nor averaged.
func parseDays(params url.Values, today time.Time, query stats.Query) (stats.Query, error) {
	from, fromErr := time.Parse(time.DateOnly, params.Get("from"))
	to, toErr := time.Parse(time.DateOnly, cmp.Or(params.Get("to"), today.Format(time.DateOnly)))
	daysSoFar := countDays(from, today)
	if fromErr == nil && daysSoFar < 1 {
		const inFuture = "These days are still to come. Start the range today or earlier."
		return query, fault.Invalid("", inFuture)
	}
	if fromErr != nil || toErr != nil || to.Before(from) {
		return query, fault.Invalid("", "Choose a first day, and a last day that is not before it.")
	}
	daysChosen := countDays(from, to)
	query.From = StartOfDay(from, 0, today.Location())
	if daysChosen < daysSoFar {
		query.To = StartOfDay(to, 1, today.Location())
	}
	switch daysShown := min(daysChosen, daysSoFar); {
	case daysChosen <= 3:
		query.Interval = stats.Hour
	case daysShown > 731:
		query.Interval = stats.Month
	case daysShown > 181:
		query.Interval = stats.Week
	}
	return query, nil
}

// countDays counts the dates from first to last, both included, however many hours each has.
func countDays(first, last time.Time) int {
	seconds := StartOfDay(last, 1, time.UTC).Unix() - StartOfDay(first, 0, time.UTC).Unix()
	return int(seconds / (24 * 60 * 60))
}

// StartOfDay is when the day that lies offset days from date begins in zone, even where the clocks skip midnight.
func StartOfDay(date time.Time, offset int, zone *time.Location) time.Time {
	start := time.Date(date.Year(), date.Month(), date.Day()+offset, 0, 0, 0, 0, zone)
	// Where the clocks skip midnight, Date may answer with the evening before.
	if start.Hour() > 12 {
		_, start = start.ZoneBounds()
	}
	return start
}
