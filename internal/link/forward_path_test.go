package link_test

import (
	"math/rand/v2"
	"net/url"
	"path"
	"regexp"
	"strings"
	"testing"

	whatwg "github.com/nlnwa/whatwg-url/url"

	"linkfold/internal/fault"
	"linkfold/internal/link"
	"linkfold/test/coretest"
	"linkfold/test/expect"
)

var forwardsPath = link.Switches{ForwardPath: true}

// visitWithRest opens a link with more after its code: an escaped path, a query or both.
func visitWithRest(t *testing.T, core *coretest.Core, l *link.Link, more string) link.Answer {
	t.Helper()
	rest, query, _ := strings.Cut(more, "?")
	target := expect.Value(core.Links.Resolve(t.Context(), "", l.Code))
	visitor := &link.Visitor{Path: "/" + l.Code + rest, Query: query, Confirmed: true}
	return expect.Value(core.Links.Visit(t.Context(), target, visitor, core.Clock.Now()))
}

func TestAVisitorsPathIsEscapedForItsPlace(t *testing.T) {
	t.Parallel()
	const site = "https://example.com"
	for _, c := range []struct{ destination, rest, want string }{
		{"", "", ""},
		{"", "a", "/a"},
		{"/wiki/", "", "/wiki/"},
		{"/wiki//", "/a/b/", "/wiki/a/b/"},
		{"/wiki?x=/#top", "a", "/wiki/a?x=/#top"},
		{"?x=1", "a", "/a?x=1"},
		{"/wiki", "a%2Fb%3F%23&c+d%20%C3%A9%2525", "/wiki/a%2Fb%3F%23&c+d%20%C3%A9%2525"},
		{"/wiki", `é \?#%{1}%s`, "/wiki/%C3%A9%20%5C%3F%23%25%7B1%7D%25s"},
		{"/wiki", "http://host/v1..2/.../.git", "/wiki/http://host/v1..2/.../.git"},
		{"/a/../b", "c", "/a/../b/c"},
		{"/browse/{*}/edit", "a/b", "/browse/a/b/edit"},
		{"/browse/{*}", "", "/browse/"},
		{"/browse/%s?again=%s", "a+b", "/browse/a+b?again=a%2Bb"},
		{"/?q={*}&x=1", "a&b=c+d%20e/f%2F;%C3%A9", "/?q=a%26b%3Dc%2Bd%20e%2Ff%2F%3B%C3%A9&x=1"},
		{"/?q={*}", "a/../b", "/?q=a%2F..%2Fb"},
		{"/{2}/x/{1}?n={3}", "a%2Fb/c", "/c/x/a%2Fb?n="},
		{"/{1}", "a/surplus", "/a"},
		{"/{9}/{0}{10}{x}", "1/2/3/4/5/6/7/8/9", "/9/{0}{10}{x}"},
		{"/?a=1#/page/{*}", "a/b+c", "/?a=1#/page/a/b+c"},
		{"/#/find?q={*}", "a&b", "/#/find?q=a%26b"},
		{"/#q={*}", "a&b", "/#q=a%26b"},
		{"/p/{*:segment}/x", "a/b+c", "/p/a%2Fb+c/x"},
		{"/#/app{/*}", "a/b", "/#/app/a/b"},
		{"/#/app{/*}", "", "/#/app"},
		{"/%7B1%7D", "a", "/%7B1%7D/a"},
	} {
		settings := link.Settings{URL: site + c.destination}
		expect.Equal(t, c.destination+" with "+c.rest, settings.DestinationFor(c.rest), site+c.want)
	}
}

func TestAPathThatClimbsOrGrowsTooLongIsRefused(t *testing.T) {
	t.Parallel()
	for destination, rests := range map[string][]string{
		"wiki": {
			"..", "a/../..", "%2e%2E/x", ".%2e", `..\x`, "..%5Cx", "..%2Fx", "a%2F..", "..;/x", "..%3Bx", "..%00",
			"%252e%252e/x", "./x",
		},
		"a/{1}{2}/b":                {"./.", "%2e/%2e"},
		"a/.{1}/b":                  {"."},
		"a/%{1}%{2}/b":              {"2e/2e"},
		"a/{*:segment}":             {"../x"},
		"#/docs/{*}":                {"../admin"},
		strings.Repeat("{*}", 1000): {strings.Repeat("a", 100)},
	} {
		for _, rest := range rests {
			settings := link.Settings{URL: example + destination}
			expect.Equal(t, rest, settings.DestinationFor(rest), "")
		}
	}
}

// The browser's reading comes from an implementation of the URL Standard, and the server's from Go's own packages.
func TestNoVisitorLeavesTheDestination(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(14, 1))
	join := func(most int, pieces ...string) string {
		var text strings.Builder
		for range random.IntN(most + 1) {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		return text.String()
	}
	parameters := regexp.MustCompile(`;[^/]*`)
	forwarded, refused := 0, 0
	for range 20_000 {
		destination := "https://example.com/base/" + join(4, "{*}", "{1}", "{2}", "{3}", "%s", "{/*}", "{*:segment}",
			"x.", "x/", "{1}.", ".{2}", "%{1}", "?q=", "#")
		rest := join(7, ".", ".", "..", "/", "/", `\`, "%2e", "%2E", "%2f", "%5c", "%25", "2e", "%", ";", "@", ":", "?",
			"#", "&", "a", "é", " ", "\t", "\r\n", "%09", "other.example", "https://", "{1}", "。")
		location := (&link.Settings{URL: destination}).DestinationFor(rest)
		if location == "" {
			refused++
			continue
		}
		forwarded++
		browser, err := whatwg.Parse(location)
		if err != nil {
			t.Fatalf("%q with %q gives %q: %v", destination, rest, location, err)
		}
		served, err := url.PathUnescape(browser.Pathname())
		if err != nil { // The destination has a percent sign of its own.
			served = browser.Pathname()
		}
		served = path.Clean(parameters.ReplaceAllString(strings.ReplaceAll(served, `\`, "/"), ""))
		staysInside := browser.Protocol() == "https:" && browser.Host() == "example.com" && browser.Username() == "" &&
			strings.HasPrefix(browser.Pathname(), "/base/") && strings.HasPrefix(served+"/", "/base/")
		addsNoPart := strings.Count(location, "?") == strings.Count(destination, "?") &&
			strings.Count(location, "#") == strings.Count(destination, "#") && !strings.Contains(browser.Search(), "&")
		if !staysInside || !addsNoPart || strings.ContainsFunc(location, func(r rune) bool { return r <= ' ' || r > '~' }) {
			t.Fatalf("%q with %q gives %q, which is served as %q", destination, rest, location, served)
		}
	}
	if forwarded < 10_000 || refused < 500 {
		t.Errorf("%d paths were forwarded and %d refused, which is too few to tell", forwarded, refused)
	}
}

func TestRestOf(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ code, path, want string }{
		{"wiki", "/wiki", ""},
		{"wiki", "/wiki/", ""},
		{"wiki", "//WIKI//a//b%2F/", "a//b%2F/"},
		{"wiki", "/wiki%2fa", "a"},
		{"wiki", "/wiki,/a", "a"},
		{"wiki", "/wiki,and/or", ""},
		{"docs/v2", "/docs/v2/a", "a"},
		{"docs/v2", "/docs%2Fv2/a", "a"},
		{"on-call", "/OnCall/a", "a"},
		{"café", "/CAF%C3%89/a", "a"},
	} {
		target := &link.Target{Key: link.Key{Code: c.code}}
		expect.Equal(t, c.path, target.RestOf(c.path), c.want)
	}
}

func TestPlaceholdersWaitForTheOption(t *testing.T) {
	t.Parallel()
	core := coretest.Start(t)
	l := core.Create(core.Admin, link.Draft{URL: example + "{*}?q=%s"})
	expect.Equal(t, "offered", l.OffersForwardPath(), true)
	expect.Equal(t, "without the option", core.Visit(l.Code).Location, example+"{*}?q=%s")

	both := link.Draft{Switches: link.Switches{ForwardPath: true, ForwardQuery: true}}
	l = expect.Value(core.Links.Update(t.Context(), core.Admin, l.Key, link.PatchOf(both)))
	expect.Equal(t, "offered again", l.OffersForwardPath(), false)
	answer := visitWithRest(t, core, l, "/a?q=other&b=1")
	expect.Equal(t, "with the option", answer.Location, example+"a?q=a&b=1")
	expect.Equal(t, "the destination that is counted", answer.Destination, l.URL)
}

func TestRulesAndLimitsWithAForwardedPath(t *testing.T) {
	t.Parallel()
	core := coretest.Start(t)
	rules := []link.Rule{{URL: example + "ruled/{1}", Weight: 100}}
	l := core.Create(core.Admin, link.Draft{URL: example, Rules: rules, MaxClicks: new(1), Switches: forwardsPath})
	expect.Equal(t, "a path that climbs", visitWithRest(t, core, l, "/%2e%2e"), link.Answer{Outcome: link.Missing})
	expect.Equal(t, "the one click", visitWithRest(t, core, l, "/a").Location, example+"ruled/a")
}

func TestOtherSchemesWithAForwardedPath(t *testing.T) {
	t.Parallel()
	core := coretest.StartWith(t, coretest.Options{AllowSchemes: []string{"mailto", "slack"}})
	for destination, want := range map[string]string{
		"mailto:team@example.com":             "mailto:team@example.com",
		"mailto:team@example.com?subject={*}": "mailto:team@example.com?subject=a%26bcc%3Db",
		"slack://open?team=1":                 "slack://open/a&bcc=b?team=1",
	} {
		l := core.Create(core.Admin, link.Draft{URL: destination, Switches: forwardsPath})
		expect.Equal(t, destination, visitWithRest(t, core, l, "/a&bcc=b").Location, want)
	}
}

func TestAPlaceholderInTheSchemeOrHostIsRefused(t *testing.T) {
	t.Parallel()
	core := coretest.StartWith(t, coretest.Options{AllowSchemes: []string{"mailto", "ftp"}})
	for _, destination := range []string{
		"https://{1}.example.com/", "https://example.com{*}", "https://%s.example.com", "https://example.com:{1}/",
		"{1}://example.com", "mailto:{*}", "ftp:/{*}", "ftp:///{1}", `ftp://\/{1}`,
		"https://example.com{/*}", "https://example.com{/*}/edit", "https://example.com:8443{/*}",
	} {
		for _, draft := range []link.Draft{
			{URL: destination, Switches: forwardsPath},
			{URL: example, Rules: []link.Rule{{URL: destination, Weight: 5}}, Switches: forwardsPath},
		} {
			coretest.Refused(t, core.CreateErr(core.Admin, draft), fault.InvalidURL, "placeholder")
		}
	}
	l := core.Create(core.Admin, link.Draft{URL: "https://{1}.example.com/"})
	_, err := core.Links.Update(t.Context(), core.Admin, l.Key, link.PatchOf(link.Draft{Switches: forwardsPath}))
	coretest.Refused(t, err, fault.InvalidURL, "placeholder")
}

func BenchmarkForwardedPath(b *testing.B) {
	target := &link.Target{Key: link.Key{Code: "jira"}}
	settings := link.Settings{URL: "https://jira.example.com/browse/{*}"}
	for b.Loop() {
		settings.DestinationFor(target.RestOf("/jira/ABC-123"))
	}
}
