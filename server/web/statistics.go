package web

import (
	"cmp"
	"slices"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/language/display"

	"linkfold/internal/link"
	"linkfold/internal/stats"
	"linkfold/server/web/chart"
)

const (
	topLinks = 5
	// visibleBars is how much of a breakdown shows before it is unfolded.
	visibleBars = 6
)

type statisticsPage struct {
	*request
	Stats statsView
	Top   []*link.Link
}

func (d *dashboard) showStatistics(r *request) error {
	r.Form = newForm(r.URL.Query())
	filter := link.Filter{Tag: r.Form.text("tag"), IncludeArchived: true}
	oldest, err := d.Links.List(r.Context(), r.Actor, link.Query{Filter: filter, Order: link.Oldest, First: 1})
	if err != nil {
		return err
	}
	var since time.Time
	if len(oldest.Links) > 0 {
		since = oldest.Links[0].CreatedAt
	}
	p := &statisticsPage{request: r}
	p.Stats, err = readStats(r, since, func(query stats.Query) (stats.Report, error) {
		return d.Stats.OfScope(r.Context(), r.Actor, stats.Filter{Tag: filter.Tag}, query)
	})
	if err != nil {
		return err
	}
	top, err := d.Links.List(r.Context(), r.Actor, link.Query{Filter: filter, Order: link.MostClicked, First: topLinks})
	if err != nil {
		return err
	}
	p.Top = slices.DeleteFunc(top.Links, func(l *link.Link) bool { return l.Clicks == 0 })
	sortByClicks(p.Top)
	return d.render(r, "statistics", "Statistics", p)
}

// statsView is the statistics of one link or of many, as parts/charts.html shows them.
type statsView struct {
	stats.Report
	Chart chart.Line
}

// LastDay is a moment of the last day in the range.
func (v statsView) LastDay() time.Time { return v.To.Add(-time.Second) }

// readStats calls read for the period in r.Form. If that period is at fault, the form says why and the default period
// shows. since is when the oldest of the links was made, or zero if there are none.
func readStats(r *request, since time.Time, read func(stats.Query) (stats.Report, error)) (statsView, error) {
	var report stats.Report
	query, err := chart.ParsePeriod(r.Form.values, r.Now.In(r.Zone))
	if err == nil {
		report, err = read(query)
	}
	if r.Form.addMistakes(err) {
		r.Form.moveMistakesToTop()
		query = stats.Query{TimeZone: query.TimeZone, Interval: stats.Day}
		report, err = read(query)
	}
	if err != nil {
		return statsView{}, err
	}
	return statsView{Report: report, Chart: chart.NewLine(report, query.Interval, since)}, nil
}

// ShowsPeriod reports whether a page of statistics shows the period of this name.
func (r *request) ShowsPeriod(name string) bool {
	return cmp.Or(r.Form.Get("period"), chart.DefaultPeriod) == name && !r.Form.Any("from", "to")
}

// breakdown is a card that shows clicks by one property, such as the country.
type breakdown struct {
	Title, Icon string
	// Width is a class of charts.css.
	Width           string
	Visible, Folded []chart.Bar
}

// Breakdowns lists the cards below the chart.
func (v statsView) Breakdowns() []breakdown {
	if v.Clicks == 0 {
		return nil
	}
	var list []breakdown
	add := func(title, icon, width string, counts []stats.NameCount, label func(string) string) {
		bars := chart.Bars(counts, v.Clicks, label)
		visible := min(len(bars), visibleBars)
		list = append(list, breakdown{title, icon, width, bars[:visible], bars[visible:]})
	}
	if len(v.Destinations) > 0 {
		label := func(name string) string { return barLabel(displayURL(name)) }
		add("Destinations", "split", "whole", v.Destinations, label)
	}
	add("Referrers", "leads", "", v.Referrers, barLabel)
	add("Countries", "globe", "", v.Countries, countryLabel)
	add("Devices", "phone", "third", v.Devices, capitalize)
	add("Browsers", "window", "third", v.Browsers, barLabel)
	add("Systems", "screen", "third", v.Systems, barLabel)
	return list
}

// barLabel capitalizes the words that stand in for a name, and leaves real names such as hosts and "iOS" alone.
func barLabel(name string) string {
	switch name {
	case "direct", "unknown", "other", "without rules":
		return capitalize(name)
	}
	return name
}

func countryLabel(code string) string {
	region, err := language.ParseRegion(code)
	if err != nil {
		return barLabel(code)
	}
	return cmp.Or(display.English.Regions().Name(region), code)
}
