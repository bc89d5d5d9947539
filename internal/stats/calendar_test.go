package stats

import (
	"slices"
	"testing"
	"time"

	"linkfold/internal/click"
	"linkfold/internal/fault"
)

func moment(t *testing.T, text string) time.Time {
	t.Helper()
	parsed, err := time.Parse(time.RFC3339, text)
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

func TestSeriesFollowsTheLocalCalendar(t *testing.T) {
	for name, c := range map[string]struct {
		zone     string
		interval Interval
		from, to string
		want     []string
	}{
		"a day of 23 hours": {"America/New_York", Day, "2024-03-10T12:00:00Z", "2024-03-11T12:00:00Z",
			[]string{"2024-03-10T00:00:00-05:00", "2024-03-11T00:00:00-04:00"}},
		"an hour that comes twice": {"America/New_York", Hour, "2024-11-03T05:00:00Z", "2024-11-03T08:00:00Z",
			[]string{"2024-11-03T01:00:00-04:00", "2024-11-03T01:00:00-05:00", "2024-11-03T02:00:00-05:00"}},
		"a day with no midnight": {"America/Santiago", Day, "2024-09-07T12:00:00Z", "2024-09-08T12:00:00Z",
			[]string{"2024-09-07T00:00:00-04:00", "2024-09-08T01:00:00-03:00"}},
		"a day with two midnights": {"America/Havana", Day, "2024-11-03T12:00:00Z", "2024-11-04T12:00:00Z",
			[]string{"2024-11-03T00:00:00-04:00", "2024-11-04T00:00:00-05:00"}},
		"a day that never was": {"Pacific/Apia", Day, "2011-12-30T00:00:00Z", "2011-12-31T00:00:00Z",
			[]string{"2011-12-29T00:00:00-10:00", "2011-12-31T00:00:00+14:00"}},
		"a three-quarter zone": {"Asia/Kathmandu", Hour, "2024-01-01T00:00:00Z", "2024-01-01T01:00:00Z",
			[]string{"2024-01-01T05:00:00+05:45", "2024-01-01T06:00:00+05:45"}},
		"half an hour of summer time": {"Australia/Lord_Howe", Hour, "2024-10-05T14:30:00Z", "2024-10-05T17:00:00Z",
			[]string{"2024-10-06T01:00:00+10:30", "2024-10-06T02:30:00+11:00", "2024-10-06T03:00:00+11:00"}},
		"weeks": {"Asia/Kolkata", Week, "2024-03-03T18:00:00Z", "2024-03-03T19:00:00Z",
			[]string{"2024-02-26T00:00:00+05:30", "2024-03-04T00:00:00+05:30"}},
		"months": {"Europe/Berlin", Month, "2024-02-10T00:00:00Z", "2024-03-31T22:00:01Z",
			[]string{"2024-02-01T00:00:00+01:00", "2024-03-01T00:00:00+01:00", "2024-04-01T00:00:00+02:00"}},
		"the start of time": {"America/New_York", Week, "1900-01-01T00:00:00Z", "1970-01-02T00:00:00Z",
			[]string{"1969-12-29T00:00:00-05:00"}},
	} {
		cal, err := newCalendar(Query{From: moment(t, c.from), To: moment(t, c.to), Interval: c.interval, TimeZone: c.zone},
			time.Time{})
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		var got []string
		for _, point := range newReportBuilder(&plan{calendar: cal}, 0).report(time.Time{}).Series {
			got = append(got, point.Start.Format(time.RFC3339))
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestDefaultRangeEndsWithNow(t *testing.T) {
	now := moment(t, "2024-03-21T02:00:00Z")
	for interval, want := range map[Interval]int{"": 30, Hour: 24, Day: 30, Week: 12, Month: 12} {
		c, err := newCalendar(Query{Interval: interval, TimeZone: "America/New_York"}, now)
		if err != nil {
			t.Fatal(err)
		}
		if len(c.starts) != want || c.starts[0] != c.from || c.to != click.QuarterOf(now)+1 {
			t.Errorf("%q: %d points over [%d, %d), want %d whole ones that include now",
				interval, len(c.starts), c.from, c.to, want)
		}
	}
}

func TestBadQueriesNameTheirField(t *testing.T) {
	now := moment(t, "2024-03-21T02:05:00Z")
	for _, c := range []struct {
		field string
		query Query
	}{
		{"timeZone", Query{TimeZone: "Mars/Olympus"}},
		{"timeZone", Query{TimeZone: "Local"}},
		{"timeZone", Query{TimeZone: "../../etc/passwd"}},
		{"interval", Query{Interval: "YEAR"}},
		{"interval", Query{Interval: Hour, From: now.AddDate(-1, 0, 0)}},
		{"interval", Query{Interval: Month, From: now, To: now.AddDate(7000, 0, 0)}},
		{"from", Query{From: now, To: now.Add(-time.Minute)}},
		{"from", Query{From: now.Add(time.Hour)}},
	} {
		_, err := newCalendar(c.query, now)
		if f := fault.From(err); f == nil || f.Field != c.field {
			t.Errorf("%+v gave %v, want a mistake in %s", c.query, err, c.field)
		}
	}
}
