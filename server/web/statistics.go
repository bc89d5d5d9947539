package web

import (
	"cmp"
	"strings"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/language/display"

	"linkfold/internal/click"
	"linkfold/internal/link"
)

const (
	// leadingNames is how much of a breakdown shows before it is unfolded.
	leadingNames = 6
	topLinks     = 5
)

// report is statistics as parts/report.html shows them.
type report struct {
	click.Stats
	Periods    []navigation
	Chart      chart
	Breakdowns []breakdown
}

// Last is a moment of the last day in the range.
func (r report) Last() time.Time { return r.To.Add(-time.Second) }

// Average is the clicks of a mean point of the series.
func (r report) Average() string {
	return rounded(float64(r.Clicks) / float64(max(len(r.Series), 1)))
}

type breakdown struct {
	Title, Icon string
	// Width is a class of charts.css.
	Width         string
	Leading, Rest []bar
}

type bar struct {
	Name, Title string
	Clicks      int64
	// Length is a percentage of the longest bar, Share of all clicks.
	Length, Share float64
}

// readReport asks for the period in the address. If that is at fault, the form says why and the default period shows.
func readReport(r *request, f *form, read func(click.Query) (click.Stats, error)) (report, error) {
	var stats click.Stats
	query, err := periodOf(r)
	if err == nil {
		stats, err = read(query)
	}
	if err != nil {
		if err := f.absorb(err); err != nil {
			return report{}, err
		}
		f.gather()
		query = click.Query{TimeZone: query.TimeZone, Interval: click.Day}
		if stats, err = read(query); err != nil {
			return report{}, err
		}
	}
	return report{Stats: stats, Periods: periods(r), Chart: newChart(stats.Series, query.Interval), Breakdowns: breakdowns(stats)}, nil
}

func breakdowns(stats click.Stats) []breakdown {
	if stats.Clicks == 0 {
		return nil
	}
	var list []breakdown
	add := func(b breakdown, counts []click.NameCount, name func(string) string) {
		for i, count := range counts {
			row := bar{
				Name: name(count.Name), Title: count.Name, Clicks: count.Clicks,
				Length: percent(count.Clicks, counts[0].Clicks), Share: percent(count.Clicks, stats.Clicks),
			}
			if i < leadingNames {
				b.Leading = append(b.Leading, row)
			} else {
				b.Rest = append(b.Rest, row)
			}
		}
		list = append(list, b)
	}
	if len(stats.Destinations) > 0 {
		add(breakdown{Title: "Destinations", Icon: "split", Width: "whole"}, stats.Destinations, func(name string) string { return plainName(brief(name)) })
	}
	add(breakdown{Title: "Referrers", Icon: "leads"}, stats.Referrers, plainName)
	add(breakdown{Title: "Countries", Icon: "globe"}, stats.Countries, countryName)
	add(breakdown{Title: "Devices", Icon: "phone", Width: "third"}, stats.Devices, capital)
	add(breakdown{Title: "Browsers", Icon: "window", Width: "third"}, stats.Browsers, plainName)
	add(breakdown{Title: "Systems", Icon: "screen", Width: "third"}, stats.Systems, plainName)
	return list
}

// plainName gives a capital to the names that stand for no name, and leaves hosts and "iOS" alone.
func plainName(name string) string {
	switch name {
	case "direct", "unknown", "other", "without rules":
		return capital(name)
	}
	return name
}

func countryName(code string) string {
	region, err := language.ParseRegion(code)
	if err != nil {
		return plainName(code)
	}
	return cmp.Or(display.English.Regions().Name(region), code)
}

type overviewPage struct {
	linkPage
	Report report
	Live   string
}

func (d *dashboard) showLink(r *request, l *link.Link) (err error) {
	p := &overviewPage{Live: liveLinks(l)}
	p.open(l, "", newForm(r.URL.Query()))
	p.Report, err = readReport(r, p.Form, func(query click.Query) (click.Stats, error) {
		stats, err := d.Clicks.OfLinks(r.Context(), r.actor, []*link.Link{l}, query)
		if err != nil {
			return click.Stats{}, err
		}
		return stats[0], nil
	})
	if err != nil {
		return err
	}
	return d.render(r, "link", p)
}

type statisticsPage struct {
	page
	Report report
	Top    []shownLink
	Live   string
}

func (d *dashboard) showStatistics(r *request) (err error) {
	p := &statisticsPage{page: page{Title: "Statistics", Section: "statistics", Form: newForm(r.URL.Query())}}
	tag := p.Form.text("tag")
	p.Report, err = readReport(r, p.Form, func(query click.Query) (click.Stats, error) {
		return d.Clicks.Overall(r.Context(), r.actor, tag, query)
	})
	if err != nil {
		return err
	}
	top, err := d.Links.List(r.Context(), r.actor, link.Query{Filter: link.Filter{Tag: tag}, Order: link.MostClicked, First: topLinks})
	if err != nil {
		return err
	}
	p.Top, p.Live = showLinks(&p.page, top.Links), "/-/live/overall"+strings.TrimPrefix(r.varied(), r.URL.Path)
	return d.render(r, "statistics", p)
}
