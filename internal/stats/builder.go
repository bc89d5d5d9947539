package stats

import (
	"errors"
	"time"

	"linkfold/internal/click"
)

// ErrDamaged is what a reader of sums returns for one that it cannot decode, and of which it has counted nothing.
// The Store logs that and goes on.
var ErrDamaged = errors.New("a stored tally is damaged")

// A plan is a checked Query, with what is stored of its range.
type plan struct {
	Query
	calendar *calendar
	coverage click.Coverage
	quarters Range
}

// A reportBuilder adds up sums into a Report.
type reportBuilder struct {
	*plan
	clicks, bots, scans int64
	series              []int64
	breakdowns          []breakdown // by dimension
	visitors            dailyVisitors
	// named holds one sum's counts until all of them have been decoded.
	named []namedCount
	// grown is by how many bytes the builder has grown since takeGrowth.
	grown int
}

// A namedCount points into the sum that it came from.
type namedCount struct {
	dimension click.Dimension
	name      []byte
	clicks    int64
}

// newReportBuilder returns a builder that breaks clicks down by the dimensions before end, if the query wants any.
func newReportBuilder(p *plan, end click.Dimension) *reportBuilder {
	return &reportBuilder{
		plan: p, series: make([]int64, len(p.calendar.starts)), breakdowns: make([]breakdown, p.dimensionsBefore(end)),
	}
}

// add takes what lies within the range of a sum, and returns how many clicks that was.
func (b *reportBuilder) add(sum click.Sum) (clicks int64, err error) {
	before := b.clicks
	if sum.Span == click.PackedSpan {
		err = b.addPack(sum)
	} else {
		err = b.addPeriod(sum)
	}
	return b.clicks - before, err
}

// addPack takes the quarter hours of a pack that lie at either end of the range.
func (b *reportBuilder) addPack(pack click.Sum) error {
	if click.Unpack(pack, b.quarters.From, b.quarters.To, b.addPeriod) != nil {
		return ErrDamaged
	}
	return nil
}

func (b *reportBuilder) addPeriod(sum click.Sum) error {
	counts := b.quarters.holds(sum)
	tally, err := b.decode(sum, counts && (len(b.breakdowns) > 0 || sum.Span == click.DaySpan))
	if err != nil {
		return err
	}
	var clicks int64
	if counts {
		clicks = tally.Clicks
		b.count(sum, tally)
	}
	if b.quarters.Visitors {
		b.grown += b.visitors.add(click.StartOfDay(sum.Quarter), clicks, tally.Visitors)
	}
	return nil
}

// decode reads a sum, and with withNames puts its named counts in b.named.
func (b *reportBuilder) decode(sum click.Sum, withNames bool) (click.Tally, error) {
	b.named = b.named[:0]
	misplaced := false
	gather := func(d click.Dimension, name []byte, clicks int64) {
		if d == click.ByQuarter && (sum.Span != click.DaySpan || name[0] >= click.QuartersInDay) {
			misplaced = true
		}
		b.named = append(b.named, namedCount{d, name, clicks})
	}
	if !withNames {
		gather = nil
	}
	tally, err := click.DecodeTally(sum.Counts, gather)
	if err != nil || misplaced {
		return click.Tally{}, ErrDamaged
	}
	return tally, nil
}

// count adds a sum that has just been decoded.
func (b *reportBuilder) count(sum click.Sum, tally click.Tally) {
	b.clicks += tally.Clicks
	b.bots += tally.Bots
	b.scans += tally.Scans
	if sum.Span == click.QuarterSpan {
		b.series[b.calendar.point(sum.Quarter)] += tally.Clicks
	}
	for _, named := range b.named {
		if named.dimension == click.ByQuarter {
			b.series[b.calendar.point(sum.Quarter+int64(named.name[0]))] += named.clicks
		} else if int(named.dimension) < len(b.breakdowns) {
			b.grown += b.breakdowns[named.dimension].add(named.name, named.clicks)
		}
	}
}

// takeGrowth returns by how many bytes the builder has grown since the last call.
func (b *reportBuilder) takeGrowth() int {
	grown := b.grown
	b.grown = 0
	return grown
}

// report describes links that were made no earlier than createdAt.
func (b *reportBuilder) report(createdAt time.Time) Report {
	c := b.calendar
	r := Report{
		From: c.startTime(c.from), To: c.startTime(c.to),
		Clicks: b.clicks, BotClicks: b.bots, Scans: b.scans, Visitors: b.visitors.sum(),
	}
	detailsFrom := b.coverage.DetailsFrom
	if b.coverage.KeptFrom.After(detailsFrom) {
		detailsFrom = b.coverage.KeptFrom
	}
	r.ClickCoverage = coverageOf(&r, b.coverage.KeptFrom, createdAt)
	r.DetailCoverage = coverageOf(&r, detailsFrom, createdAt)
	r.Series = make([]TimeCount, len(b.series))
	for i, clicks := range b.series {
		r.Series[i] = TimeCount{c.startTime(c.starts[i]), clicks}
	}
	if len(b.breakdowns) == 0 {
		return r
	}
	r.Referrers = b.breakdowns[click.ByReferrer].list(b.clicks, "direct")
	r.Browsers = b.breakdowns[click.ByBrowser].list(b.clicks, "unknown")
	r.Systems = b.breakdowns[click.BySystem].list(b.clicks, "unknown")
	r.Devices = b.breakdowns[click.ByDevice].list(b.clicks, "unknown")
	r.Countries = b.breakdowns[click.ByCountry].list(b.clicks, "unknown")
	if len(b.breakdowns) > int(click.ByDestination) && b.breakdowns[click.ByDestination].total > 0 {
		r.Destinations = b.breakdowns[click.ByDestination].list(b.clicks, WithoutRules)
	}
	return r
}
