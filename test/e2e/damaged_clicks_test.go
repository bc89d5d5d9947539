package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"linkfold/internal/link"
	"linkfold/internal/stats"
	"linkfold/test/expect"
	"linkfold/test/harness"
)

func TestADamagedTallyCostsOnlyItsOwnPeriod(t *testing.T) {
	t.Parallel()
	for name, damage := range map[string]string{
		"cut short":                     "tally = X'0200FF'",
		"a quarter hour past the day's": "tally = X'010601FF01'",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			app := harness.Start(t)
			app.Logs.Expect("is damaged")
			app.Clock.Set(time.Now().UTC().Truncate(24 * time.Hour).Add(36 * time.Hour))
			hurt := app.Create(app.Admin, link.Draft{URL: example, Alias: "hurt", Tags: []string{"ads"}})
			whole := app.Create(app.Admin, link.Draft{URL: example, Alias: "whole", Tags: []string{"ads"}})
			visitBoth := func() {
				app.Clock.Advance(time.Hour)
				app.Visit(hurt.Code)
				app.Visit(whole.Code)
				app.FlushClicks()
			}
			clicksOf := func(tag string) int64 {
				return expect.Value(app.Stats.OfScope(t.Context(), app.Admin, stats.Filter{Tag: tag}, stats.Query{})).Clicks
			}
			visitBoth()
			visitBoth()
			app.Site.Exec(t,
				"UPDATE click_totals SET marks = X'FF', "+damage+" WHERE code = 'hurt'",
				"UPDATE click_sums SET "+damage+" WHERE code = 'hurt'")
			expect.Equal(t, "the tag's clicks", clicksOf("ads"), 2)

			visitBoth()
			links := []*link.Link{hurt, whole}
			reports := expect.Value(app.Stats.OfLinks(t.Context(), app.Admin, links, stats.Query{}))
			expect.Equal(t, "the clicks in the statistics", fmt.Sprint(reports[0].Clicks, reports[1].Clicks), "1 3")
			expect.Equal(t, "the damaged link's total", expect.Value(app.Links.Get(t.Context(), app.Admin, hurt.Key)).Clicks, 3)
			expect.Equal(t, "all links' clicks", clicksOf(""), 6)
			expect.Equal(t, "the log names the link", strings.Contains(app.Logs.String(), "code=hurt"), true)

			app.MustGraphQL(app.AdminKey, `mutation($id: ID!) { deleteLink(id: $id) { deletedId } }`,
				harness.Vars{"id": hurt.ID()}, nil)
			expect.Equal(t, "a visit to the deleted link", app.Visit(hurt.Code).Status, 410)
		})
	}
}
