package store_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	"linkfold/internal/click"
	"linkfold/internal/domain"
	"linkfold/internal/link"
	"linkfold/test/expect"
	"linkfold/test/harness"
)

// Shards are read side by side, and a condition with several ranges can put their rows out of order.
func TestPagingMeetsEachRowOnceAmongEquals(t *testing.T) {
	t.Parallel()
	app, ctx := harness.Start(t), t.Context()
	expect.Value(app.Domains.Add(ctx, app.Admin, "other.example", domain.Patch{}))
	var records []link.Record
	for i := range 40 {
		for _, name := range []string{"", "other.example"} {
			made := time.Date(2020, 1, 1+i%2, 0, 0, 0, 0, time.UTC)
			draft := link.Draft{URL: "https://example.com/", Domain: name}
			records = append(records, link.Record{Draft: draft, Code: fmt.Sprint("c", i), CreatedAt: &made})
		}
	}
	want := map[link.Key]int{}
	for _, result := range expect.Value(app.Links.Import(ctx, app.Admin, records)) {
		want[result.Link.Key] = 1
		app.Counter.Record(click.Visit{Link: result.Link.Key, At: app.Clock.Now(), Bot: true})
	}
	app.FlushClicks()

	for _, order := range []link.Order{link.Newest, link.Oldest, link.MostClicked} {
		seen, query := map[link.Key]int{}, link.Query{Order: order, First: 7}
		for range records {
			page := expect.Value(app.Links.List(ctx, app.Admin, query))
			for i, l := range page.Links {
				seen[l.Key]++
				query.After = page.Cursor(i)
			}
		}
		expect.Equal(t, "links by "+string(order), seen, want)
	}

	seen, after := map[link.Key]int{}, link.Key{DomainID: math.MinInt32}
	for range records {
		for _, head := range expect.Value(app.Store.RowHeads(ctx, after, 7)) {
			after = head.Key
			if head.Code != "" {
				seen[head.Key]++
			}
		}
	}
	expect.Equal(t, "rows of clicks", seen, want)
}
