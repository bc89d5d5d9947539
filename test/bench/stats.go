package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"math/rand/v2"
	"path/filepath"
	"time"

	"linkfold/internal/click"
	"linkfold/internal/link"
	"linkfold/internal/store"
	"linkfold/internal/useragent"
)

const (
	statsDays   = 90
	statsFields = `clicks series { start clicks } referrers { name clicks } browsers { name clicks }
		systems { name clicks } devices { name clicks } countries { name clicks }`
	// The half-hour zone makes sure that no day of the series is a stored day.
	statsArguments = `from: $from, timeZone: "Asia/Kolkata"`
)

type statsAnswer struct {
	Clicks                                                   int
	Series, Referrers, Browsers, Systems, Devices, Countries []struct{ Clicks int }
	TopLinks                                                 []struct{ Clicks int }
}

func (s statsAnswer) check(want int) error {
	for i, list := range [][]struct{ Clicks int }{
		{{s.Clicks}}, s.Series, s.Referrers, s.Browsers, s.Systems, s.Devices, s.Countries,
	} {
		sum := 0
		for _, line := range list {
			sum += line.Clicks
		}
		if sum != want {
			return fmt.Errorf("list %d of the statistics sums to %d, not %d", i, sum, want)
		}
	}
	return nil
}

func statsFrom() string {
	return time.Now().AddDate(0, 0, -statsDays).Add(-time.Hour).Format(time.RFC3339)
}

func (b *bench) stats(ctx context.Context) error {
	const query = `query($code: String!, $from: Time) { link(code: $code) { ` +
		`stats(` + statsArguments + `) {` + statsFields + `} } }`
	type answer struct{ Link struct{ Stats statsAnswer } }
	sizes := [2]int{b.scaled(10_000), b.scaled(1_000_000)}
	codes, err := b.createLinks(ctx, len(sizes), func(i int) linkInput {
		return linkInput{URL: fmt.Sprint("https://example.com/stats/", i)}
	})
	if err != nil {
		return err
	}
	b.others += len(codes)
	for i, code := range codes {
		if err := b.recordHistory(ctx, code, sizes[i]); err != nil {
			return err
		}
	}
	var times [2][]time.Duration
	for n := range 2 * 51 {
		i, start := n%2, time.Now()
		variables := map[string]string{"code": codes[i], "from": statsFrom()}
		data, err := ask[answer](ctx, b.server, b.server.key, query, variables)
		times[i] = append(times[i], time.Since(start))
		if err := errors.Join(err, data.Link.Stats.check(sizes[i])); err != nil {
			return err
		}
	}
	few, many := median(times[0]), median(times[1])
	b.report(fmt.Sprintf("statistics of a link over %d days", statsDays),
		fmt.Sprintf("%s at %s clicks; %s at %s", millis(many), count(sizes[1]), millis(few), count(sizes[0])),
		atMost(many.Seconds()/few.Seconds(), 5, "×"))
	return nil
}

// recordHistory spreads clicks over the past, which no request can do, through the server's own counter and store.
// They come from 1,000 referrers and 100 countries, a few of them common and most rare.
func (b *bench) recordHistory(ctx context.Context, code string, clicks int) error {
	s, err := store.Open(ctx, store.Options{URL: b.server.databaseURL, DataDir: b.server.dir, Log: slog.Default()})
	if err != nil {
		return err
	}
	defer s.Close()
	counter, err := click.OpenCounter(click.CounterOptions{
		Dir: filepath.Join(b.dir, "spool"), Limit: 1 << 30, Store: s, Log: slog.Default(),
	})
	if err != nil {
		return err
	}
	running, stop := context.WithCancel(ctx)
	stopped := make(chan struct{})
	go func() { counter.Run(running); close(stopped) }()
	defer func() { stop(); <-stopped }()

	random := rand.New(rand.NewPCG(3, 4))
	skewed := func(n int) int { return int(math.Pow(float64(n+1), random.Float64())) } // 1 to n
	start, step := time.Now().AddDate(0, 0, -statsDays), statsDays*24*time.Hour/time.Duration(clicks)
	for i := range clicks {
		country := skewed(100)
		counter.Record(click.Visit{
			Link: link.Key{Code: code}, At: start.Add(time.Duration(i) * step),
			Agent: useragent.Agent{
				Browser: useragent.Browser(skewed(12)), System: useragent.System(skewed(6)),
				Device: useragent.Device(skewed(3)),
			},
			Referer: fmt.Sprintf("https://site%d.example/", skewed(1000)),
			Country: useragent.Country{byte('A' + country/10), byte('A' + country%10)},
		})
		if i%20_000 == 0 || i == clicks-1 {
			if err := counter.Flush(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

// A scope is the links of a report: its argument in the API, and the same as a condition on click_totals.
type scope struct{ name, argument, condition string }

func (b *bench) scopes(ctx context.Context) ([]scope, error) {
	viewer, err := ask[struct{ Viewer struct{ ID string } }](ctx, b.server, b.server.key, "{ viewer { id } }", struct{}{})
	return []scope{
		{"one user who owns them all", fmt.Sprintf(", ownerId: %q", viewer.Viewer.ID), ""},
		{"all links", "", ""},
		{"a tag on a tenth", fmt.Sprintf(", tag: %q", tag), " AND code IN (SELECT code FROM link_tags)"},
	}, err
}

// timeScope checks each answer against the tables.
func (b *bench) timeScope(ctx context.Context, of scope, fields string) (r reportTime, err error) {
	r.scope = of.name
	r.clicks, err = b.server.number(ctx, storedClicks+of.condition)
	if err != nil {
		return r, err
	}
	r.links, err = b.server.number(ctx, "SELECT COUNT(*) FROM click_totals WHERE code <> ''"+of.condition)
	if err != nil {
		return r, err
	}
	most, err := b.server.number(ctx, "SELECT COALESCE(MAX(clicks), 0) FROM click_totals WHERE code <> ''"+of.condition)
	if err != nil {
		return r, err
	}
	query := "query($from: Time) { stats(" + statsArguments + of.argument + ") {" + fields + "} }"
	times := make([]time.Duration, 5)
	for i := range times {
		// No two ranges are the same, since the first release would repeat a slow answer.
		start := time.Now()
		from := start.AddDate(0, 0, -statsDays).Add(-time.Duration(i+1) * time.Hour)
		data, err := ask[struct{ Stats statsAnswer }](ctx, b.server, b.server.key, query, map[string]time.Time{"from": from})
		times[i] = time.Since(start)
		if err := errors.Join(err, data.Stats.check(r.clicks)); err != nil {
			return r, err
		}
		if top := data.Stats.TopLinks; len(top) > 0 && top[0].Clicks != most {
			return r, fmt.Errorf("the top link of %s has %d clicks, not %d", of.name, top[0].Clicks, most)
		}
	}
	r.took = median(times)
	return r, nil
}

// overall times the reports on many links, as the earlier rows have left them.
func (b *bench) overall(ctx context.Context) error {
	times, err := b.timeScopes(ctx, reportFields)
	for _, r := range times {
		b.report(fmt.Sprintf("a report on %s, at %s links", r.scope, count(len(b.codes))),
			fmt.Sprintf("%s for %s clicks on %s links", millis(r.took), count(r.clicks), count(r.links)), goal{})
	}
	return err
}
