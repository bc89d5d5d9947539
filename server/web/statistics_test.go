package web_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"linkfold/internal/link"
	"linkfold/test/harness"
)

// series returns the number of the chart's points, and those that have clicks.
func (p page) series() string {
	var points []struct{ Label, Clicks string }
	data, _ := attribute(p.first("class", "chart"), "data-points")
	must(p.t, json.Unmarshal([]byte(data), &points))
	parts := []string{fmt.Sprint(len(points), " points")}
	for _, point := range points {
		if point.Clicks != "0 clicks" {
			parts = append(parts, point.Label+": "+point.Clicks)
		}
	}
	return strings.Join(parts, "; ")
}

func TestStatisticsInTheViewersZone(t *testing.T) {
	t.Parallel()
	app := harness.Start(t, "--country-header=X-Country")
	app.Clock.Set(time.Date(2030, 3, 21, 1, 55, 0, 0, time.UTC))
	tagged := app.Create(app.Admin, link.Draft{URL: "https://example.com/", Tags: []string{"print"}})
	app.Visit(tagged.Code, "X-Country", "DE", "Referer", "https://example.org/post")
	app.Visit(app.Create(app.Admin, link.Draft{URL: "https://example.com/"}).Code)
	app.FlushClicks()
	b, path := signedIn(t, app, app.AdminKey), "/-/links/"+tagged.ID()

	equal(t, "UTC", b.get(path).want(http.StatusOK, "Germany", "example.org", "Firefox").series(), "30 points; Thu 21 Mar 2030: 1 click")
	b.setZone("America/New_York")
	for address, want := range map[string]string{
		path + "?period=7d":                           "7 points; Wed 20 Mar 2030: 1 click",
		path + "?period=24h":                          "24 points; Wed 20 Mar, 21:00: 1 click",
		path + "?from=2030-03-10&to=2030-03-10":       "23 points",
		path + "?from=2030-03-11":                     "10 points; Wed 20 Mar 2030: 1 click",
		"/-/statistics?period=12m":                    "12 points; March 2030: 2 clicks",
		"/-/statistics?period=90d&tag=Print":          "90 points; Wed 20 Mar 2030: 1 click",
		"/-/statistics?from=2029-03-19&to=2030-03-20": "53 points; Week of 18 Mar 2030: 2 clicks",
	} {
		equal(t, address, b.get(address).want(http.StatusOK).series(), want)
	}
	b.get(path+"?from=2030-03-11&to=2030-03-01").want(http.StatusUnprocessableEntity, "Choose a first day", "Germany")
	b.get(path+"?from=1980-01-01&to=9999-01-01").want(http.StatusUnprocessableEntity, "shorter range")

	// Chile skips the midnight that starts this day.
	b.setZone("America/Santiago")
	equal(t, "a day without a midnight", b.get(path+"?from=2024-09-08&to=2024-09-08").series(), "23 points")

	equal(t, "live count", b.get("/-/live/links?id=x&id="+tagged.ID()).Body, `{"`+tagged.ID()+`":1}`+"\n")
	equal(t, "live total", b.get("/-/live/overall").Body, `{"overall":2}`+"\n")
}
