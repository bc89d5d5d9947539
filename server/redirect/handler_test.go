package redirect_test

import (
	"fmt"
	"image/png"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	goqr "github.com/piglig/go-qr"

	"linkfold/internal/link"
	"linkfold/test/coretest"
	"linkfold/test/expect"
	"linkfold/test/harness"
)

const (
	example  = coretest.Example
	secret   = coretest.Secret
	slackbot = "Slackbot-LinkExpanding 1.0 (+https://api.slack.com/robots)"
	formType = "application/x-www-form-urlencoded"
)

var forwardQuery = link.Switches{ForwardQuery: true}

// twoNodes returns two nodes on one database, so that a race is not settled within one process.
func twoNodes(t *testing.T) [2]*harness.App {
	t.Helper()
	app := harness.Start(t)
	return [2]*harness.App{app, app.Peer()}
}

func redirects(t *testing.T, response harness.Response, to string) {
	t.Helper()
	if response.Status != http.StatusFound || response.Location() != to {
		t.Errorf("got %d to %q, want 302 to %q", response.Status, response.Location(), to)
	}
}

// answers checks a status, and that the answer gives away nothing of a destination on secret.example.
func answers(t *testing.T, got harness.Response, status int) {
	t.Helper()
	if got.Status != status || strings.Contains(got.Body+got.Location(), "secret.example") {
		t.Errorf("got %d to %q, want %d and no destination:\n%.300s", got.Status, got.Location(), status, got.Body)
	}
}

func submit(app *harness.App, code, form string, headers ...string) harness.Response {
	return app.Do(http.MethodPost, "/"+code, form, append(headers, "Content-Type", formType)...)
}

// arrives checks the answer to a form that sends the visitor on.
func arrives(t *testing.T, response harness.Response, at string) {
	t.Helper()
	if response.Status != http.StatusSeeOther || response.Location() != at {
		t.Errorf("got %d to %q, want 303 to %q", response.Status, response.Location(), at)
	}
}

func TestRedirect(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	l := app.Create(app.Admin, link.Draft{URL: example})
	expect.Equal(t, "caching", app.Visit(l.Code).Header.Get("Cache-Control"), "no-store")
	for _, tail := range []string{".", ")", "/", "。", ").", "%20", ">"} {
		redirects(t, app.Visit(l.Code+tail), example)
	}
	for _, referer := range []string{"https://example.org/" + strings.Repeat("a", 5000), "https://\xff\xfe/"} {
		redirects(t, app.Visit(l.Code, "Referer", referer), example)
	}
	redirects(t, app.Visit(l.Code, "Host", "unregistered.example"), example)
	redirects(t, app.Do(http.MethodHead, "/"+l.Code, ""), example)
	redirects(t, app.Visit(l.Code, "Sec-Purpose", "prefetch;prerender"), example)
	redirects(t, app.Visit(l.Code, "User-Agent", slackbot), example)
	app.FlushClicks()
	l = expect.Value(app.Links.Get(t.Context(), app.Admin, l.Key))
	expect.Equal(t, "clicks by people and bots", [2]int64{l.Clicks, l.BotClicks}, [2]int64{11, 3})

	for _, path := range []string{
		"nothing", l.Code + "x", "%ff", "%00", "a/../" + l.Code, strings.Repeat("a", 5000), "%3F" + l.Code,
	} {
		answers(t, app.Visit(path), 404)
	}
	redirects(t, app.Visit(""), app.URL+"/-/")
	expect.Equal(t, "PUT", app.Do(http.MethodPut, "/"+l.Code, "").Status, 405)

	permanent := app.Visit(app.Create(app.Admin, link.Draft{URL: example, Switches: link.Switches{Permanent: true}}).Code)
	expect.Equal(t, "a permanent link's status", permanent.Status, 301)
	expect.Equal(t, "its caching", permanent.Header.Get("Cache-Control"), "public, max-age=86400")
}

// A header that Config.Headers left out would not reach the handler.
func TestEachKindOfPrefetchIsABot(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	l := app.Create(app.Admin, link.Draft{URL: example})
	for _, name := range []string{"Sec-Purpose", "Purpose", "X-Purpose", "X-Moz"} {
		redirects(t, app.Visit(l.Code, name, "prefetch"), example)
	}
	app.FlushClicks()
	expect.Equal(t, "clicks by bots", expect.Value(app.Links.Get(t.Context(), app.Admin, l.Key)).BotClicks, 4)
}

func TestNotFoundIsNotRemembered(t *testing.T) {
	t.Parallel()
	apps := twoNodes(t)
	answers(t, apps[1].Visit("Soon"), 404)
	apps[0].Create(apps[0].Admin, link.Draft{URL: example, Alias: "soon"})
	redirects(t, apps[1].Visit("Soon"), example)
}

func TestTimesAreDecidedAtEachVisit(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	now := app.Clock.Now()
	l := app.Create(app.Admin, link.Draft{
		URL: secret, ActiveFrom: new(now.Add(time.Hour)), ExpiresAt: new(now.Add(2 * time.Hour)),
	})
	expect.Equal(t, "before its start it looks like no link", app.Visit(l.Code).Body, app.Visit("nothing").Body)
	answers(t, app.Visit(l.Code), 404)
	answers(t, app.Visit(l.Code+"+"), 404)
	app.Clock.Advance(time.Hour)
	redirects(t, app.Visit(l.Code), secret)
	app.Clock.Advance(time.Hour)
	answers(t, app.Visit(l.Code), 410)
	expect.Equal(t, "status", expect.Value(app.Links.Get(t.Context(), app.Admin, l.Key)).Status, link.Expired)
}

func TestOneTimeLink(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	l := app.Create(app.Admin, link.Draft{URL: secret, MaxClicks: new(1)})
	answers(t, app.Visit(l.Code, "User-Agent", slackbot), 200)
	answers(t, app.Do(http.MethodHead, "/"+l.Code, ""), 200)
	answers(t, app.Visit(l.Code, "Sec-Purpose", "prefetch"), 200)
	answers(t, app.Visit(l.Code+"+"), 200)
	answers(t, app.Visit(l.Code), 200)
	arrives(t, submit(app, l.Code, ""), secret)
	answers(t, app.Visit(l.Code), 410)
	answers(t, submit(app, l.Code, ""), 410)
	answers(t, app.Visit(l.Code, "User-Agent", slackbot), 410)

	confirmed := app.Create(app.Admin, link.Draft{URL: secret, MaxClicks: new(1)})
	arrives(t, submit(app, confirmed.Code, "", "User-Agent", "curl/8"), secret)
	app.FlushClicks()
	for _, l := range expect.Value(app.Links.GetMany(t.Context(), app.Admin, []link.Key{l.Key, confirmed.Key})) {
		expect.Equal(t, "clicks and status", fmt.Sprint(l.Clicks, " ", l.Status), "1 EXPIRED")
	}
}

func TestOnlyContinueSpendsALimitOfTenOrFewer(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	ten := app.Create(app.Admin, link.Draft{URL: secret, MaxClicks: new(10)})
	eleven := app.Create(app.Admin, link.Draft{URL: secret, MaxClicks: new(11)})
	for range 11 {
		answers(t, app.Visit(ten.Code), 200)
		answers(t, app.Visit(eleven.Code, "User-Agent", slackbot), 200)
		redirects(t, app.Visit(eleven.Code), secret)
	}
	answers(t, app.Visit(eleven.Code), 410)
	app.FlushClicks()
	ten = expect.Value(app.Links.Get(t.Context(), app.Admin, ten.Key))
	expect.Equal(t, "spent and counted", fmt.Sprint(ten.Spent, ten.Clicks, ten.BotClicks), "0 0 0")
}

func TestClickLimitIsExact(t *testing.T) {
	t.Parallel()
	apps := twoNodes(t)
	l := apps[0].Create(apps[0].Admin, link.Draft{URL: secret, MaxClicks: new(12)})
	var sent atomic.Int32
	expect.AtOnce(40, func(i int) {
		if i%16 == 0 {
			patch := link.PatchOf(link.Draft{Title: fmt.Sprint(i)})
			expect.Value(apps[0].Links.Update(t.Context(), apps[0].Admin, l.Key, patch))
		}
		if response := apps[i%2].Visit(l.Code); response.Status == 302 {
			sent.Add(1)
		} else {
			answers(t, response, 410)
		}
	})
	expect.Equal(t, "visitors sent on", sent.Load(), 12)
}

func TestPassword(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	l := app.Create(app.Admin, link.Draft{
		URL: secret, Title: "secret.example", Password: "pässword", Switches: forwardQuery,
	})
	answers(t, app.Visit(l.Code), 200)
	answers(t, app.Visit(l.Code+"+"), 200)
	answers(t, app.Visit(l.Code+"?password=p%C3%A4ssword"), 200)
	opened := submit(app, l.Code+"?a=1", "password=pa%CC%88ssword")
	expect.Equal(t, "the right one, decomposed", fmt.Sprint(opened.Status, " ", opened.Location()), "303 "+secret+"?a=1")

	var tried atomic.Int32
	expect.AtOnce(14, func(int) {
		if submit(app, l.Code, "password=wrong", "X-Forwarded-For", "203.0.113.1").Status == http.StatusForbidden {
			tried.Add(1)
		}
	})
	if n := tried.Load(); n < 10 || n == 14 {
		t.Errorf("%d of 14 guesses were tried, want the limit of 10", n)
	}
	arrives(t, submit(app, l.Code, "password=p%C3%A4ssword", "X-Forwarded-For", "203.0.113.2"), secret)
}

func TestPasswordGuessesAreLimitedByLink(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	l := importWithPassword(t, app)
	guesses := 0
	for ; guesses < 200; guesses++ {
		client := fmt.Sprint("203.0.113.", guesses)
		if submit(app, l.Code, "password=wrong", "X-Forwarded-For", client).Status != http.StatusForbidden {
			break
		}
	}
	if guesses < 60 || guesses == 200 {
		t.Errorf("%d guesses from as many clients were tried, want about 60", guesses)
	}
	app.Clock.Advance(time.Minute)
	expect.Equal(t, "a minute later", submit(app, l.Code, "password=right").Status, 303)
}

func TestPreview(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	l := app.Create(app.Admin, link.Draft{URL: example + `?q="><script>`, Title: "<b>Plan</b>"})
	page := app.Visit(l.Code + "+")
	if page.Status != 200 || !strings.Contains(page.Body, "&lt;b&gt;Plan") ||
		!strings.Contains(page.Body, "?q=&#34;&gt;&lt;script&gt;") {
		t.Errorf("got %d, want the title and destination as text:\n%s", page.Status, page.Body)
	}
	app.FlushClicks()
	expect.Equal(t, "clicks", expect.Value(app.Links.Get(t.Context(), app.Admin, l.Key)).Clicks, 0)
}

func TestQRRoute(t *testing.T) {
	t.Parallel()
	app := harness.Start(t)
	l := app.Create(app.Admin, link.Draft{URL: example})
	picture := expect.Value(png.Decode(strings.NewReader(app.Visit("-/qr/" + l.Code + ".png?size=300").Body)))
	expect.Equal(t, "size", picture.Bounds().Dx(), 300)
	expect.Equal(t, "content", expect.Value(goqr.Decode(picture)), l.ShortURL+"?qr")
	expect.Equal(t, "SVG", app.Visit("-/qr/"+l.Code+".svg").Header.Get("Content-Type"), "image/svg+xml")
	for path, status := range map[string]int{
		"nothing.png": 404, l.Code + ".gif": 404,
		l.Code + ".png?domain=unknown.example": 404, l.Code + ".png?size=99999": 400,
	} {
		expect.Equal(t, path, app.Visit("-/qr/"+path).Status, status)
	}
}

func TestMissLimit(t *testing.T) {
	t.Parallel()
	app := harness.Start(t, "--miss-limit=3")
	visited := app.Create(app.Admin, link.Draft{URL: example})
	unvisited := app.Create(app.Admin, link.Draft{URL: secret})
	redirects(t, app.Visit(visited.Code), example)
	from := func(chain, path string) harness.Response { return app.Visit(path, "X-Forwarded-For", chain) }

	for _, chains := range [][2]string{
		{"203.0.113.7, 10.0.0.2", "198.51.100.1, 203.0.113.7:5000"}, // what precedes the visitor's address, they wrote
		{"2001:db8::1", "2001:db8::2"},
	} {
		for _, path := range []string{"a", "b+", "-/qr/c.png"} {
			answers(t, from(chains[0], path), 404)
		}
		for _, path := range []string{
			"d", unvisited.Code, unvisited.Code + "+", "-/qr/" + unvisited.Code + ".png", "-/qr/a.png?domain=a.example",
		} {
			answers(t, from(chains[1], path), 429)
		}
		redirects(t, from(chains[1], visited.Code), example)
	}
	for range 5 {
		answers(t, from("10.0.0.2", "a"), 404)
	}
	answers(t, from("2001:db8:0:1::1", "a"), 404)
	app.Clock.Advance(time.Minute)
	redirects(t, from("203.0.113.7", unvisited.Code), secret)
}

func TestForwardedForIsIgnoredFromStrangers(t *testing.T) {
	t.Parallel()
	app := harness.Start(t, "--miss-limit=1", "--trusted-proxies=none", "--country-header=CF-IPCountry")
	l := app.Create(app.Admin, link.Draft{URL: example, Rules: []link.Rule{{URL: secret, Country: "DE"}}})
	redirects(t, app.Visit(l.Code, "CF-IPCountry", "DE"), example)
	answers(t, app.Visit("a", "X-Forwarded-For", "203.0.113.1"), 404)
	answers(t, app.Visit("a", "X-Forwarded-For", "203.0.113.2"), 429)
}

func TestRules(t *testing.T) {
	t.Parallel()
	app := harness.Start(t, "--country-header=cf-ipcountry")
	const (
		iPhone = "Mozilla/5.0 (iPhone; CPU iPhone OS 17_5 like Mac OS X) AppleWebKit/605.1.15 " +
			"(KHTML, like Gecko) Version/17.5 Mobile/15E148 Safari/604.1"
		android = "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 " +
			"(KHTML, like Gecko) Chrome/126.0.0.0 Mobile Safari/537.36"
	)
	l := app.Create(app.Admin, link.Draft{URL: example, Rules: []link.Rule{
		{URL: example + "ios", System: "iOS"},
		{URL: example + "android-de", System: "Android", Country: "DE"},
		{URL: example + "pt-br", Language: "pt-BR"},
		{URL: example + "pt", Language: "pt"},
	}})
	for want, headers := range map[string][]string{
		"ios":        {"User-Agent", iPhone, "Accept-Language", "pt"},
		"android-de": {"User-Agent", android, "CF-IPCountry", "de"},
		"pt-br":      {"Accept-Language", "en;q=0.5, pt-br"},
		"pt":         {"Accept-Language", "pt-PT,en;q=0.9"},
		"":           {"User-Agent", android, "Accept-Language", "en,pt;q=0.9"},
	} {
		redirects(t, app.Visit(l.Code, headers...), example+want)
	}

	split := app.Create(app.Admin, link.Draft{URL: example + "a", Rules: []link.Rule{
		{URL: example + "b", Weight: 30}, {URL: example + "c", Weight: 10},
	}})
	target, counts := expect.Value(app.Links.Resolve(t.Context(), "", split.Code)), map[string]int{}
	for range 20_000 {
		counts[expect.Value(app.Links.Visit(t.Context(), target, &link.Visitor{}, app.Clock.Now())).Location]++
	}
	for path, want := range map[string]int{"a": 12_000, "b": 6000, "c": 2000} {
		if got := counts[example+path]; got < want-600 || got > want+600 { // over eight standard deviations
			t.Errorf("%s got %d visits, want about %d", path, got, want)
		}
	}
}
