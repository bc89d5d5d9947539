package api_test

import (
	"math"
	"net/netip"
	"strconv"
	"strings"
	"testing"
	"time"

	"linkfold/internal/account"
	"linkfold/internal/click"
	"linkfold/internal/domain"
	"linkfold/internal/link"
	"linkfold/test/expect"
)

func TestStatistics(t *testing.T) {
	admin := start(t)
	member := admin.as("member", account.Member)
	admin.app.Clock.Set(time.Date(2024, 3, 21, 1, 55, 0, 0, time.UTC))
	id, _ := member.create(vars{"url": "https://example.com/", "alias": "routed", "tags": []string{"spring"},
		"rules": []vars{{"url": "https://example.com/de", "language": "de"}}})
	member.create(vars{"url": "https://example.com/", "alias": "plain"})
	admin.create(vars{"url": "https://example.com/", "alias": "theirs", "tags": []string{"spring"}})
	admin.app.Visit("routed", "Accept-Language", "de-AT", "Referer", "https://news.example/today")
	admin.app.Visit("routed", "Accept-Language", "de", "Referer", "https://news.example/")
	admin.app.Visit("routed")
	admin.app.Visit("routed", "User-Agent", "Slackbot-LinkExpanding 1.0 (+https://api.slack.com/robots)")
	admin.app.Visit("plain")
	admin.app.Visit("theirs")
	admin.app.FlushClicks()
	member.must(`mutation($id: ID!) { archiveLink(id: $id) { created } }`, vars{"id": id})

	member.expect(`{ link(code: "routed") { clicks botClicks
		stats(from: "2024-03-20T00:00:00-04:00", to: "2024-03-22T00:00:00-04:00", timeZone: "America/New_York") {
			from to clicks series { start clicks } referrers { name clicks } browsers { name clicks } systems { name clicks }
			countries { name clicks } destinations { name clicks } }
		short: stats(from: "2024-03-10T05:00:00Z", to: "2024-03-12T04:00:00Z", timeZone: "America/New_York") {
		series { start } } } }`, nil,
		`{"link": {"clicks": 3, "botClicks": 1,
			"stats": {"from": "2024-03-20T04:00:00Z", "to": "2024-03-22T04:00:00Z", "clicks": 3,
			"series": [{"start": "2024-03-20T04:00:00Z", "clicks": 3}, {"start": "2024-03-21T04:00:00Z", "clicks": 0}],
			"referrers": [{"name": "news.example", "clicks": 2}, {"name": "direct", "clicks": 1}],
			"browsers": [{"name": "Firefox", "clicks": 3}], "systems": [{"name": "Linux", "clicks": 3}],
			"countries": [{"name": "unknown", "clicks": 3}],
			"destinations": [{"name": "https://example.com/de", "clicks": 2}, {"name": "https://example.com/", "clicks": 1}]},
			"short": {"series": [{"start": "2024-03-10T05:00:00Z"}, {"start": "2024-03-11T04:00:00Z"}]}}}`)

	// Each link of a page gets its own figures, and two selections of one range do not share too little.
	admin.expect(`{ links(orderBy: OLDEST) { nodes { code stats { clicks } }
		edges { node { stats { ... { referrers { name } } } } } } }`, nil,
		`{"links": {"nodes": [{"code": "plain", "stats": {"clicks": 1}}, {"code": "theirs", "stats": {"clicks": 1}}],
			"edges": [{"node": {"stats": {"referrers": [{"name": "direct"}]}}},
				{"node": {"stats": {"referrers": [{"name": "direct"}]}}}]}}`)

	const overall = `query($member: ID, $admin: ID) { all: stats { clicks } tag: stats(tag: "Spring") { clicks }
		member: stats(ownerId: $member) { clicks } admin: stats(ownerId: $admin) { clicks } }`
	owners := vars{"member": member.id(), "admin": admin.id()}
	admin.expect(overall, owners,
		`{"all": {"clicks": 5}, "tag": {"clicks": 4}, "member": {"clicks": 4}, "admin": {"clicks": 1}}`)
	member.expect(overall, owners,
		`{"all": {"clicks": 4}, "tag": {"clicks": 3}, "member": {"clicks": 4}, "admin": {"clicks": 0}}`)

	expect.Equal(t, "field", member.refused("INVALID_INPUT", `{ stats(timeZone: "Mars/Olympus") { clicks } }`,
		nil).Errors[0].Extensions.Field, "timeZone")
	member.refused("INVALID_INPUT",
		`{ link(code: "plain") { stats(from: "1971-01-01T00:00:00Z", interval: HOUR) { series { clicks } } } }`, nil)
}

// twoWeeks gives the member's links sale and news visits in two weeks, and the admin's link more than either.
func twoWeeks(t *testing.T) (admin, member caller) {
	admin = start(t)
	member = admin.as("member", account.Member)
	app := admin.app
	app.Clock.Set(time.Date(2024, 3, 12, 12, 0, 0, 0, time.UTC))
	expect.Value(app.Domains.Add(t.Context(), app.Admin, "second.example", domain.Patch{}))
	member.create(vars{"url": "https://example.com/sale", "alias": "sale", "title": "=1+1", "tags": []string{"spring"}})
	member.create(vars{"url": "https://example.com/news", "alias": "news", "domain": "second.example"})
	admin.create(vars{"url": "https://example.com/", "alias": "theirs", "tags": []string{"spring"}})
	visit := func(key link.Key, people ...byte) {
		for _, person := range people {
			address := netip.AddrFrom4([4]byte{192, 0, 2, person})
			app.Counter.Record(click.Visit{Link: key, At: app.Clock.Now(), Address: address})
		}
		app.FlushClicks()
	}
	news := expect.Value(app.Links.Find(t.Context(), app.Admin, "news", "second.example")).Key
	visit(link.Key{Code: "sale"}, 1, 1, 2, 3)
	app.Clock.Set(time.Date(2024, 3, 19, 12, 0, 0, 0, time.UTC))
	visit(link.Key{Code: "sale"}, 1)
	visit(news, 1, 1, 2)
	visit(link.Key{Code: "theirs"}, 4, 4, 4, 4)
	app.Visit("sale?qr")
	app.Visit("sale", "User-Agent", "curl/8.5.0")
	app.FlushClicks()
	return admin, member
}

const secondWeek = `from: "2024-03-18T00:00:00+01:00", to: "2024-03-25T00:00:00+01:00", timeZone: "Europe/Berlin"`

func TestAReportHasTopLinksAndTheRangeBefore(t *testing.T) {
	admin, member := twoWeeks(t)
	member.expect(`{ stats(`+secondWeek+`) { clicks visitors scans botClicks detailCoverage { known since }
		best: topLinks(first: 1) { link { code } } topLinks { link { code } clicks previousClicks }
		previous { from to clicks visitors topLinks { link { code stats { clicks } } } previous { from clicks } } } }`, nil,
		`{"stats": {"clicks": 5, "visitors": 3, "scans": 1, "botClicks": 1,
			"detailCoverage": {"known": "FULLY", "since": null}, "best": [{"link": {"code": "news"}}],
			"topLinks": [{"link": {"code": "news"}, "clicks": 3, "previousClicks": 0},
				{"link": {"code": "sale"}, "clicks": 2, "previousClicks": 4}],
			"previous": {"from": "2024-03-10T23:00:00Z", "to": "2024-03-17T23:00:00Z", "clicks": 4, "visitors": 3,
				"topLinks": [{"link": {"code": "sale", "stats": {"clicks": 6}}}],
				"previous": {"from": "2024-03-03T23:00:00Z", "clicks": 0}}}}`)
	admin.expect(`query($n: Int) { all: stats(`+secondWeek+`) { ...Top } tag: stats(tag: "spring") { ...Top }
		domain: stats(domain: "Second.Example") { ...Top } link(code: "sale") { stats { ...Top } } }
		fragment Top on LinkStats { clicks topLinks(first: $n) { link { code } } }`, vars{"n": 1},
		`{"all": {"clicks": 9, "topLinks": [{"link": {"code": "theirs"}}]},
			"tag": {"clicks": 10, "topLinks": [{"link": {"code": "sale"}}]},
			"domain": {"clicks": 3, "topLinks": [{"link": {"code": "news"}}]},
			"link": {"stats": {"clicks": 6, "topLinks": [{"link": {"code": "sale"}}]}}}`)
	admin.expect(`{ stats(from: "1970-01-01T00:00:00Z", interval: MONTH) { topLinks(first: 0) { clicks }
		previous { clicks series { clicks } previous { clicks } } } }`, nil,
		`{"stats": {"topLinks": [], "previous": {"clicks": 0, "series": [], "previous": {"clicks": 0}}}}`)

	for query, field := range map[string]string{
		`{ stats { topLinks(first: 101) { clicks } } }`:                       "first",
		`{ stats { a: topLinks(first: -1) { clicks } topLinks { clicks } } }`: "first",
		`{ stats(domain: "nowhere.example") { clicks } }`:                     "domain",
	} {
		expect.Equal(t, query, admin.refused("INVALID_INPUT", query, nil).Errors[0].Extensions.Field, field)
	}
}

func TestTablesComeAsCSV(t *testing.T) {
	_, member := twoWeeks(t)
	sale := member.must(`{ link(code: "sale") { shortUrl } }`, nil).text("link.shortUrl")
	for table, want := range map[string]string{
		"SUMMARY": "range,from,to,time_zone,clicks,visitors,scans,bot_clicks,note\n" +
			"current,2024-03-18 00:00,2024-03-25 00:00,Europe/Berlin,2,2,1,1,\n" +
			"previous,2024-03-11 00:00,2024-03-18 00:00,Europe/Berlin,4,3,0,0,\n",
		"SERIES":       "start,clicks\n2024-03-18 00:00,2\n",
		"TOP_LINKS":    "short_url,title,url,clicks,previous_clicks\n" + sale + ",'=1+1,https://example.com/sale,2,4\n",
		"REFERRERS":    "referrer,clicks\ndirect,2\n",
		"BROWSERS":     "browser,clicks\nFirefox,1\nunknown,1\n",
		"SYSTEMS":      "system,clicks\nLinux,1\nunknown,1\n",
		"DEVICES":      "device,clicks\nDesktop,1\nunknown,1\n",
		"COUNTRIES":    "country,clicks\nunknown,2\n",
		"DESTINATIONS": "destination,clicks\n",
	} {
		got := member.must(`query($table: StatsTable!) {
			stats(tag: "spring", interval: WEEK, `+secondWeek+`) { csv(table: $table) }
			link(code: "sale") { stats(interval: WEEK, `+secondWeek+`) { csv(table: $table) } } }`, vars{"table": table})
		expect.Equal(t, table+" of the tag", got.text("stats.csv"), "\ufeff"+want)
		expect.Equal(t, table+" of the link", got.text("link.stats.csv"), "\ufeff"+want)
	}
}

func TestUnknownDaysSaySo(t *testing.T) {
	admin, member := twoWeeks(t)
	for name, day := range map[string]int{"stats_kept_from": 18, "stats_details_from": 19} {
		quarter := click.QuarterOf(time.Date(2024, 3, day, 0, 0, 0, 0, time.UTC))
		expect.NoError(t, admin.app.Store.SetSetting(t.Context(), name, strconv.FormatInt(quarter, 10)))
	}
	member.create(vars{"url": "https://example.com/new", "alias": "young"})
	member.expect(`{ stats(tag: "spring", `+secondWeek+`) { ...Known topLinks { previousClicks } previous { ...Known } }
		link(code: "young") { stats { detailCoverage { known } previous { clickCoverage { known } } } } }
		fragment Known on LinkStats { clicks clickCoverage { known since } detailCoverage { known since } }`, nil,
		`{"stats": {"clicks": 2, "clickCoverage": {"known": "PARTLY", "since": "2024-03-18T00:00:00Z"},
			"detailCoverage": {"known": "PARTLY", "since": "2024-03-19T00:00:00Z"}, "topLinks": [{"previousClicks": null}],
			"previous": {"clicks": 0, "clickCoverage": {"known": "NOT_AT_ALL", "since": "2024-03-18T00:00:00Z"},
				"detailCoverage": {"known": "NOT_AT_ALL", "since": "2024-03-19T00:00:00Z"}}},
			"link": {"stats": {"detailCoverage": {"known": "FULLY"}, "previous": {"clickCoverage": {"known": "FULLY"}}}}}`)

	got := member.must(`{ stats(from: "2024-03-17T00:00:00Z", to: "2024-03-19T00:00:00Z") {
		series: csv(table: SERIES) summary: csv(table: SUMMARY) } }`, nil)
	expect.Equal(t, "series", got.text("stats.series"), "\ufeffstart,clicks\n2024-03-17 00:00,\n2024-03-18 00:00,0\n")
	expect.Equal(t, "summary", strings.Split(got.text("stats.summary"), "\n")[1],
		`current,2024-03-17 00:00,2024-03-19 00:00,UTC,0,,,,"Clicks before 2024-03-18 00:00 are not known. `+
			`Visitors, scans and bots before 2024-03-19 00:00 are not known."`)
}

func TestNestedStatisticsAreBounded(t *testing.T) {
	admin := start(t)
	admin.must(`mutation($in: [CreateLinkInput!]!) { createLinks(inputs: $in) { created } }`, vars{"in": inputs(100)})
	for _, node := range admin.must(`{ links(first: 100) { nodes { code } } }`, nil).list("links.nodes") {
		admin.app.Visit(node.text("code"))
	}
	admin.app.FlushClicks()

	from := admin.app.Clock.Now().Add(-time.Hour).In(time.FixedZone("", 19800)).Format(time.RFC3339)
	fields := `stats(from: "` + from + `", timeZone: "Asia/Kolkata") { visitors csv(table: SUMMARY) previous { clicks }
		topLinks(first: 1) { previousClicks link { stats { clicks } } } }`
	for path, query := range map[string]string{
		"links.nodes":    `{ links(first: 100) { nodes { ` + fields + ` } } }`,
		"stats.topLinks": `{ stats { topLinks(first: 100) { previousClicks link { ` + fields + ` } } } }`,
	} {
		// The node's own background reads add a few; a statement for each row would add 100.
		least := math.MaxInt64
		for range 3 {
			before := admin.app.Store.Statements()
			expect.Equal(t, path, len(admin.must(query, nil).list(path)), 100)
			least = min(least, int(admin.app.Store.Statements()-before))
		}
		if least > 80 {
			t.Errorf("%s took %d statements", path, least)
		}
	}

	for _, query := range []string{
		`{ stats { ` + repeat(20, "a#: previous { clicks } ") + ` } }`,
		`{ stats { topLinks(first: 100) { link { stats { topLinks(first: 100) { link { stats { clicks } } } } } } } }`,
		`{ links(first: 100) { nodes { stats(from: "2024-01-01T00:00:00Z", to: "2024-04-01T00:00:00Z", interval: HOUR) {
			previous { series { clicks } } } } } }`,
	} {
		expect.Equal(t, query, admin.refused("LIMIT_EXCEEDED", query, nil).Errors[0].Extensions.Limit, "cost")
	}
}
