package store_test

import (
	"cmp"
	"fmt"
	"log/slog"
	"maps"
	"math/rand/v2"
	"net/netip"
	"slices"
	"testing"
	"time"

	"linkfold/internal/account"
	"linkfold/internal/click"
	"linkfold/internal/domain"
	"linkfold/internal/link"
	"linkfold/internal/stats"
	"linkfold/internal/store"
	"linkfold/test/expect"
	"linkfold/test/harness"
)

const day = 24 * time.Hour

// A campaign is links of two owners on two domains, and every visit that they have had.
type campaign struct {
	*harness.App
	member account.Actor
	links  []*link.Link
	visits []click.Visit
	random *rand.Rand
}

func newCampaign(t *testing.T) *campaign {
	c := &campaign{random: rand.New(rand.NewPCG(7, 8))}
	c.App = harness.StartAt(t, harness.NewSite(t), time.Date(2024, 3, 10, 0, 5, 0, 0, time.UTC))
	c.member = c.NewActor("member", account.Member)
	expect.Value(c.Domains.Add(t.Context(), c.Admin, "second.example", domain.Patch{}))
	for i := range 40 {
		owner := []account.Actor{c.member, c.member, c.Admin, c.member}[i%4]
		c.links = append(c.links, c.Create(owner, link.Draft{
			URL: "https://example.com/", Alias: fmt.Sprint("link", i/2), Tags: [][]string{nil, {"a"}, {"a", "b"}}[i%3],
			Domain: []string{"", "second.example"}[i%2],
		}))
	}
	for range 12 {
		c.Clock.Set(c.Clock.Now().Add(9*time.Hour + 20*time.Minute))
		for range 250 {
			c.visit(c.random.IntN(1 + c.random.IntN(len(c.links))))
		}
		c.FlushClicks()
	}
	return c
}

// visit has link 0 get enough visits to be packed, and gives every seventh link only bots. The last links get so few
// that their sums lie close together.
func (c *campaign) visit(i int) {
	if i >= 25 && c.random.IntN(8) > 0 {
		i = 0
	}
	if c.random.IntN(3) == 0 {
		i = 0
	}
	now := c.Clock.Now()
	v := click.Visit{
		Link: c.links[i].Key, At: now.Add(-time.Duration(c.random.Int64N(int64(now.Sub(now.Truncate(day)))))),
		Bot: i%7 == 6 || c.random.IntN(10) == 0, Scan: c.random.IntN(4) == 0,
		Address: netip.AddrFrom4([4]byte{192, 0, 2, byte(c.random.IntN(200))}),
		Referer: fmt.Sprintf("site%d.example", c.random.IntN(4)),
	}
	c.Counter.Record(v)
	c.visits = append(c.visits, v)
}

// figures are what the test compares of a report.
type figures struct {
	Clicks, Bots, Scans, Visitors int64
	Series, Referrers             map[string]int64
	Top                           []click.Total
}

func figuresOf(r stats.Report) figures {
	f := figures{r.Clicks, r.BotClicks, r.Scans, r.Visitors, map[string]int64{}, map[string]int64{}, nil}
	for _, point := range r.Series {
		if point.Clicks > 0 {
			f.Series[point.Start.Format(time.DateOnly)] = point.Clicks
		}
	}
	for _, line := range r.Referrers {
		f.Referrers[line.Name] = line.Clicks
	}
	for _, top := range r.TopLinks {
		f.Top = append(f.Top, click.Total{Link: top.Link.Key, Clicks: top.Clicks})
	}
	return f
}

// count works out the figures of a report's range from the visits themselves.
func (c *campaign) count(filter stats.Filter, r stats.Report, topLinks int) figures {
	f := figures{Series: map[string]int64{}, Referrers: map[string]int64{}}
	byLink, byDay, people := map[link.Key]int64{}, map[time.Time]int64{}, map[time.Time]map[netip.Addr]bool{}
	for _, v := range c.visits {
		if !c.matches(filter, v.Link) {
			continue
		}
		utcDay := v.At.UTC().Truncate(day)
		if people[utcDay] == nil {
			people[utcDay] = map[netip.Addr]bool{}
		}
		if !v.Bot {
			people[utcDay][v.Address] = true
		}
		switch {
		case v.At.Before(r.From) || !v.At.Before(r.To):
		case v.Bot:
			f.Bots++
		default:
			f.add(v, r.From.Location())
			byLink[v.Link]++
			byDay[utcDay]++
		}
	}
	for utcDay, clicks := range byDay {
		f.Visitors += min(clicks, int64(len(people[utcDay])))
	}
	keys := slices.SortedFunc(maps.Keys(byLink), func(a, b link.Key) int {
		return cmp.Or(cmp.Compare(byLink[b], byLink[a]), click.CompareKeys(a, b))
	})
	for _, key := range keys[:min(len(keys), topLinks)] {
		f.Top = append(f.Top, click.Total{Link: key, Clicks: byLink[key]})
	}
	return f
}

func (f *figures) add(v click.Visit, zone *time.Location) {
	f.Clicks++
	if v.Scan {
		f.Scans++
	}
	f.Series[v.At.In(zone).Format(time.DateOnly)]++
	f.Referrers[v.Referer]++
}

func (c *campaign) matches(filter stats.Filter, key link.Key) bool {
	return slices.ContainsFunc(c.links, func(l *link.Link) bool {
		return l.Key == key && cmp.Or(filter.OwnerID, l.Owner.ID) == l.Owner.ID &&
			cmp.Or(filter.Domain, l.Domain) == l.Domain && (filter.Tag == "" || slices.Contains(l.Tags, filter.Tag))
	})
}

// check compares every mix of filters, in each way that a scope can be read.
func (c *campaign) check(t *testing.T, when string) {
	t.Helper()
	services := map[string]*stats.Service{"looking up": c.Stats}
	// The member owns 30 links, and the admin 10.
	for how, few := range map[string]int{"sweeping for members": 0, "sweeping without others": 12} {
		services[how] = stats.NewService(store.Sweeping{Store: c.Store, Few: few}, c.Links, c.Clock.Now, slog.Default())
	}
	for mix := range 8 {
		filter := stats.Filter{
			OwnerID: []int64{0, c.member.User.ID}[mix&1], Tag: []string{"", "a"}[mix>>1&1],
			Domain: []string{"", "second.example"}[mix>>2],
		}
		from := c.Clock.Now().Add(-time.Duration(1+c.random.IntN(300)) * 15 * time.Minute)
		to := []time.Time{{}, from.Add(3 * time.Hour), from.Add(40 * time.Hour)}[mix%3]
		q := stats.Query{From: from, To: to, TimeZone: "Asia/Kolkata", TopLinks: 5, Compare: true}
		for how, service := range services {
			r := expect.Value(service.OfScope(t.Context(), c.Admin, filter, q))
			c.compare(t, fmt.Sprintf("%s: %+v from %v to %v, %s", when, filter, from, to, how), filter, r)
		}
	}
}

func (c *campaign) compare(t *testing.T, what string, filter stats.Filter, r stats.Report) {
	t.Helper()
	expect.Equal(t, what, figuresOf(r), c.count(filter, r, 5))
	before := c.count(filter, *r.Previous, len(c.links))
	for _, top := range r.TopLinks {
		var want int64
		if i := slices.IndexFunc(before.Top, func(total click.Total) bool { return total.Link == top.Link.Key }); i >= 0 {
			want = before.Top[i].Clicks
		}
		expect.Equal(t, what+", a top link before", top.PreviousClicks, want)
	}
	before.Top, before.Referrers = nil, map[string]int64{}
	expect.Equal(t, what+", before", figuresOf(*r.Previous), before)
}

func TestEveryScopeMatchesItsVisits(t *testing.T) {
	t.Parallel()
	c := newCampaign(t)
	c.check(t, "at first")

	expect.Value(c.Store.RankLinks(t.Context(), link.Key{}, len(c.links)))
	expect.NoError(t, click.Upkeep{Store: c.Store, Now: c.Clock.Now}.Run(t.Context()))
	var packs int
	expect.NoError(t, c.Site.DB(t).QueryRowContext(t.Context(),
		"SELECT COUNT(*) FROM click_sums WHERE code <> '' AND span = ?", click.PackedSpan).Scan(&packs))
	expect.Equal(t, "a link has packs", packs > 0, true)
	c.check(t, "ranked and packed")

	c.links[1] = expect.Value(c.Links.Archive(t.Context(), c.Admin, c.links[1].Key))
	for i, patch := range map[int]link.Patch{
		0: {Fields: []link.Field{link.FieldTags}, Values: link.Draft{Tags: []string{"a"}}},
		5: {Fields: []link.Field{link.FieldTags}},
		2: {Fields: []link.Field{link.FieldOwner}, Values: link.Draft{OwnerID: c.member.User.ID}},
	} {
		c.links[i] = expect.Value(c.Links.Update(t.Context(), c.Admin, c.links[i].Key, patch))
	}
	expect.NoError(t, c.Links.Delete(t.Context(), c.Admin, c.links[11].Key))
	c.links = slices.Delete(c.links, 11, 12)
	c.check(t, "after changes")
}
