package web

import (
	"cmp"
	"maps"
	"net/url"
	"time"

	"linkfold/internal/stats"
	"linkfold/server/web/chart"
)

// shownTopLinks is how many top links a page lists. Its CSV has stats.MaxTopLinks.
const shownTopLinks = 10

// statsView is a report on one link or on many, as parts/charts.html shows it.
type statsView struct {
	stats.Report
	Page  *request
	Chart chart.Line
	// OfMany is set unless the report is on one link.
	OfMany bool
	// Scope holds the parameters that choose the links, and period those that chose the range that is shown.
	Scope, period url.Values
	// path is that of the page, beneath which its CSV files are.
	path string
	// ShareAddress is the form that publishes the report, or empty if the viewer may not.
	ShareAddress string
}

// datedReport is a report, with when the oldest of its links was made. That is zero if there are none.
type datedReport struct {
	stats.Report
	since time.Time
}

// readStats calls read for the period in r.Form and the one before it. If that period is at fault, the form says why
// and the default period shows.
func readStats(r *request, path string, read func(stats.Query) (datedReport, error)) (statsView, error) {
	var report datedReport
	period := r.Form.only("period", "from", "to")
	query, err := chart.ParsePeriod(period, r.Now.In(r.Zone))
	query.Compare = true
	if err == nil {
		report, err = read(query)
	}
	if r.Form.addMistakes(err) {
		r.Form.moveMistakesToTop()
		period = nil
		query = stats.Query{TimeZone: query.TimeZone, Interval: stats.Day, Compare: true}
		report, err = read(query)
	}
	if err != nil {
		return statsView{}, err
	}
	line := chart.NewLine(report.Report, query.Interval, report.since)
	return statsView{Report: report.Report, Page: r, Chart: line, period: period, path: path}, nil
}

// only returns those of the named fields that hold something.
func (f *form) only(names ...string) url.Values {
	values := url.Values{}
	for _, name := range names {
		if f.text(name) != "" {
			values.Set(name, f.text(name))
		}
	}
	return values
}

func addressOf(path string, parameters ...url.Values) string {
	query := url.Values{}
	for _, values := range parameters {
		maps.Copy(query, values)
	}
	return (&url.URL{Path: path, RawQuery: query.Encode()}).String()
}

// ShowsPeriod reports whether the period of this name is the one that is shown.
func (v statsView) ShowsPeriod(name string) bool {
	return cmp.Or(v.period.Get("period"), chart.DefaultPeriod) == name && !v.period.Has("from") && !v.period.Has("to")
}

// Period returns the parameters that chose the range.
func (v statsView) Period() url.Values { return v.period }

// PastPeriods lists the latest whole week and month.
func (v statsView) PastPeriods() []chart.Days { return chart.PastPeriods(v.Page.Now.In(v.Page.Zone)) }

// Days writes the first and the last day of the range.
func (v statsView) Days() string { return v.daysOf(&v.Report) }

func (v statsView) daysOf(report *stats.Report) string {
	first, last := v.Page.Date(report.From), v.Page.Date(report.To.Add(-time.Second))
	if first == last {
		return first
	}
	return first + " – " + last
}

// RangeBefore writes the range that the figures are compared with. It has times of day unless it is whole days.
func (v statsView) RangeBefore() string {
	before := v.Previous
	if chart.StartsDay(before.From) && chart.StartsDay(before.To) {
		return v.daysOf(before)
	}
	return v.dayAndTime(before.From) + " – " + v.dayAndTime(before.To)
}

// Moment writes a day, and the time unless the day starts then.
func (v statsView) Moment(t time.Time) string {
	if chart.StartsDay(t.In(v.Page.Zone)) {
		return v.Page.Date(t)
	}
	return v.dayAndTime(t)
}

func (v statsView) dayAndTime(t time.Time) string {
	return v.Page.Date(t) + t.In(v.Page.Zone).Format(", 15:04")
}

// figure is one of the large numbers above the chart.
type figure struct {
	Label, Hint string
	Value       int64
	stats.Coverage
	Change chart.Change
}

// Figures lists the totals of the range, each beside that of the range before.
func (v statsView) Figures() []figure {
	before := v.Previous
	detail := func(label, hint string, value, earlier int64) figure {
		return figure{label, hint, value, v.DetailCoverage, chart.NewChange(value, earlier, before.DetailCoverage)}
	}
	bots := detail("Bots", "Crawlers, previews and scripts, which count nowhere else", v.BotClicks, before.BotClicks)
	bots.Change.Direction = "" // More bots are neither good nor bad.
	return []figure{
		{"Clicks", "Visits by people", v.Clicks, v.ClickCoverage, v.ChangeOf(v.Clicks, before.Clicks)},
		detail("Visitors", "The distinct people of each day, added up", v.Visitors, before.Visitors),
		detail("QR scans", "The clicks that came through a QR code", v.Scans, before.Scans),
		bots,
	}
}

// ChangeOf compares clicks with those of the range before.
func (v statsView) ChangeOf(clicks, earlier int64) chart.Change {
	return chart.NewChange(clicks, earlier, v.Previous.ClickCoverage)
}

// LinkAddress is the page of one of the top links, for the same range. It is empty for a reader with no account.
func (v statsView) LinkAddress(top stats.LinkCount) string {
	if !v.Page.signedIn() {
		return ""
	}
	return addressOf(linksPath+top.Link.ID(), v.period)
}
