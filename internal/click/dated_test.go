package click_test

import (
	"encoding/binary"
	"fmt"
	"net/netip"
	"testing"
	"time"

	"linkfold/internal/click"
	"linkfold/internal/link"
	"linkfold/test/expect"
	"linkfold/test/harness"
)

// noon is on a day of its own, so that no test meets a midnight by chance.
func noon() time.Time { return time.Date(2031, time.March, 31, 12, 0, 0, 0, time.UTC) }

func startAtNoon(t *testing.T) *harness.App {
	t.Helper()
	return harness.StartAt(t, harness.NewSite(t), noon())
}

func createAlias(app *harness.App, alias string) *link.Link {
	return app.Create(app.Admin, link.Draft{URL: "https://example.com/" + alias, Alias: alias})
}

// addressOf gives each number an address of its own.
func addressOf(person int) netip.Addr {
	return netip.AddrFrom4([4]byte(binary.BigEndian.AppendUint32(nil, uint32(11<<24+person))))
}

// recordPeople counts one click now by each person from first to end, and stores them.
func recordPeople(app *harness.App, l *link.Link, first, end int) {
	for person := first; person < end; person++ {
		app.Counter.Record(click.Visit{Link: l.Key, At: app.Clock.Now(), Address: addressOf(person), UserAgent: "a"})
	}
	app.FlushClicks()
}

// dated is all that the tables say about the past of a link, or of all links.
type dated struct {
	// Quarters and Days have each figure and named count by the quarter hour in which its period starts.
	Quarters, Days map[int64]map[string]int64
	Visitors       map[int64]int64
}

func (d dated) total(figure string) (sum int64) {
	for _, figures := range d.Quarters {
		sum += figures[figure]
	}
	return sum
}

func (d dated) visitorsOn(day time.Time) int64 {
	return d.Visitors[click.StartOfDay(click.QuarterOf(day))]
}

// datedOf reads the tables themselves. The empty code stands for all links.
func datedOf(t *testing.T, app *harness.App, code string) dated {
	t.Helper()
	d := dated{Quarters: map[int64]map[string]int64{}, Days: map[int64]map[string]int64{}, Visitors: map[int64]int64{}}
	visitors := map[int64]*click.Visitors{}
	add := func(periods map[int64]map[string]int64, start int64, stored []byte) error {
		count := func(name string, n int64) {
			if n > 0 && periods[start] == nil {
				periods[start] = map[string]int64{}
			}
			if n > 0 {
				periods[start][name] += n
			}
		}
		tally, err := click.DecodeTally(stored, func(dimension click.Dimension, name []byte, clicks int64) {
			if dimension != click.ByQuarter {
				count(fmt.Sprintf("%d %s", dimension, name), clicks)
			}
		})
		count("clicks", tally.Clicks)
		count("bots", tally.Bots)
		count("scans", tally.Scans)
		if day := click.StartOfDay(start); len(tally.Visitors) > 0 {
			if visitors[day] == nil {
				visitors[day] = new(click.Visitors)
			}
			visitors[day].Add(tally.Visitors)
		}
		return err
	}
	addQuarter := func(sum click.Sum) error { return add(d.Quarters, sum.Quarter, sum.Counts) }
	for _, sum := range storedSums(t, app, code) {
		switch sum.Span {
		case latestSpan:
			expect.NoError(t, addQuarter(sum))
			expect.NoError(t, add(d.Days, click.StartOfDay(sum.Quarter), sum.Counts))
		case click.QuarterSpan:
			expect.NoError(t, addQuarter(sum))
		case click.PackedSpan:
			expect.NoError(t, click.Unpack(sum, 0, 1<<30, addQuarter))
		default:
			expect.NoError(t, add(d.Days, sum.Quarter, sum.Counts))
		}
	}
	for day, v := range visitors {
		d.Visitors[day] = v.Count()
	}
	return d
}

// latestSpan marks the quarter hour that a row of click_totals holds.
const latestSpan = 0

func storedSums(t *testing.T, app *harness.App, code string) (sums []click.Sum) {
	t.Helper()
	const query = `SELECT span, quarter, tally FROM click_sums WHERE code = ?
		UNION ALL SELECT 0, quarter, tally FROM click_totals WHERE code = ?`
	rows := expect.Value(app.Site.DB(t).QueryContext(t.Context(), query, code, code))
	defer rows.Close()
	for rows.Next() {
		var sum click.Sum
		expect.NoError(t, rows.Scan(&sum.Span, &sum.Quarter, &sum.Counts))
		sums = append(sums, sum)
	}
	expect.NoError(t, rows.Err())
	return sums
}
