package click

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// MaxNames is the length of the longest breakdown. Surplus names are summed under "other".
const MaxNames = 250

// Stats describes the clicks by people in a range of time. The series and each breakdown sum to Clicks.
type Stats struct {
	From, To time.Time // the range after widening, in the zone asked for
	Clicks   int64
	Series   []TimeCount
	// Breakdowns have the largest first. Clicks with no referrer are "direct", and other gaps "unknown".
	Referrers, Browsers, Systems, Devices, Countries []NameCount
	// Destinations is empty unless a link's routing rules chose one in the range. Clicks from when it had no rules
	// are "without rules".
	Destinations []NameCount
}

// TimeCount is one point of a series.
type TimeCount struct {
	Start  time.Time // in the zone asked for
	Clicks int64
}

// NameCount is one line of a breakdown.
type NameCount struct {
	Name   string
	Clicks int64
}

// A report adds up sums into Stats.
type report struct {
	calendar   *calendar
	seriesOnly bool
	clicks     int64
	series     []int64
	names      [byQuarter]breakdown
}

func newReport(c *calendar, seriesOnly bool) *report {
	return &report{calendar: c, seriesOnly: seriesOnly, series: make([]int64, len(c.starts))}
}

// add takes a sum that lies within the calendar's range.
func (r *report) add(sum Sum) error {
	if len(sum.Tally) == 0 {
		return nil
	}
	d := decoder{rest: string(sum.Tally)}
	clicks := d.number()
	r.clicks += clicks
	if sum.Span == QuarterSpan {
		r.series[r.calendar.point(sum.Quarter)] += clicks
	}
	for d.more() {
		switch s := d.share(); {
		case s.dimension == byQuarter:
			r.series[r.calendar.point(sum.Quarter+int64(s.name[0]))] += s.clicks
		case !r.seriesOnly:
			r.names[s.dimension].add(s.name, s.clicks)
		}
	}
	return d.err
}

func (r *report) stats() Stats {
	local := func(quarter int64) time.Time { return startOfQuarter(quarter).In(r.calendar.zone) }
	stats := Stats{From: local(r.calendar.from), To: local(r.calendar.to), Clicks: r.clicks}
	stats.Series = make([]TimeCount, len(r.series))
	for i, clicks := range r.series {
		stats.Series[i] = TimeCount{local(r.calendar.starts[i]), clicks}
	}
	if r.seriesOnly {
		return stats
	}
	stats.Referrers = r.names[byReferrer].list(r.clicks, "direct")
	stats.Browsers = r.names[byBrowser].list(r.clicks, "unknown")
	stats.Systems = r.names[bySystem].list(r.clicks, "unknown")
	stats.Devices = r.names[byDevice].list(r.clicks, "unknown")
	stats.Countries = r.names[byCountry].list(r.clicks, "unknown")
	if r.names[byDestination].total > 0 {
		stats.Destinations = r.names[byDestination].list(r.clicks, "without rules")
	}
	return stats
}

// A breakdown sums clicks by name, in bounded memory.
type breakdown struct {
	clicks map[string]*int64
	total  int64
}

func (b *breakdown) add(name string, clicks int64) {
	b.total += clicks
	if sum := b.clicks[name]; sum != nil {
		*sum += clicks
		return
	}
	if b.clicks == nil {
		b.clicks = make(map[string]*int64)
	}
	b.clicks[strings.Clone(name)] = new(clicks)
	if len(b.clicks) > 80*MaxNames {
		kept := b.largest(20 * MaxNames)
		clear(b.clicks)
		for i := range kept {
			b.clicks[kept[i].Name] = &kept[i].Clicks
		}
	}
}

// list returns the breakdown of all clicks, with those that had no name under rest.
func (b *breakdown) list(all int64, rest string) []NameCount {
	if all > b.total {
		b.add(rest, all-b.total)
	}
	return b.largest(MaxNames)
}

// largest returns at most limit names, with the surplus summed under other.
func (b *breakdown) largest(limit int) []NameCount {
	list := make([]NameCount, 0, len(b.clicks))
	surplus := b.total
	for name, clicks := range b.clicks {
		if name != other {
			list = append(list, NameCount{name, *clicks})
		}
	}
	byClicks := func(x, y NameCount) int { return cmp.Or(cmp.Compare(y.Clicks, x.Clicks), cmp.Compare(x.Name, y.Name)) }
	slices.SortFunc(list, byClicks)
	list = list[:min(len(list), limit-1)]
	for _, line := range list {
		surplus -= line.Clicks
	}
	if surplus > 0 {
		list = append(list, NameCount{other, surplus})
		slices.SortFunc(list, byClicks)
	}
	return list
}
