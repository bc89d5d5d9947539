package link_test

import (
	"strings"
	"testing"
	"time"

	"linkfold/internal/account"
	"linkfold/internal/domain"
	"linkfold/internal/fault"
	"linkfold/internal/link"
	"linkfold/internal/sharing"
	"linkfold/test/coretest"
	"linkfold/test/expect"
)

// suggested returns the codes that Suggest offers on any domain, in order and with a space between them.
func suggested(t *testing.T, core *coretest.Core, actor account.Actor, name string) string {
	t.Helper()
	var codes []string
	for _, l := range expect.Value(core.Links.Suggest(t.Context(), actor, "", name, 5)) {
		codes = append(codes, l.Code)
	}
	return strings.Join(codes, " ")
}

func TestSuggestFindsANameAsPeopleTypeIt(t *testing.T) {
	t.Parallel()
	core := coretest.Start(t)
	for _, draft := range []link.Draft{
		{Alias: "wiki", Title: "The team's handbook", Tags: []string{"Knowledge base"}},
		{Alias: "On-Call"}, {Alias: "eng/roadmap"}, {Alias: "café"}, {Alias: "hr"}, {Alias: "🚀"},
		{Alias: "benefits", Title: "社員の福利厚生"},
	} {
		draft.URL = "https://destination.example/"
		core.Create(core.Admin, draft)
	}
	core.Import(core.Admin, link.Record{Code: "payroll", Draft: link.Draft{URL: example}})
	for want, names := range map[string][]string{
		"wiki": {
			"wiki", "wikki", "wkii", "wik", "woki", "WIKI", " /wiki/ ", "wi", "wi-ki", "wiki/Onboarding/Day-1", "wiki+",
			"wiki onboarding", "wikki/Onboarding", "old-wiki", "go/wiki", "wiki?q=1", "handbook", "Handbuok", "team handbook",
			"knowledge", "knowledge-base", coretest.BaseURL + "/wikki", "wiki/" + strings.Repeat("long/", 10_000),
		},
		"On-Call":     {"oncall", "on_call", "on call", "oncal", "call", "call-on", "oncall/today"},
		"eng/roadmap": {"roadmap", "eng", "eng/", "eng-roadmap", "raodmap", "road", "emg/roadmop", "eng/roadmap/2027"},
		"café":        {"cafe", "CAFÉ"},
		"hr":          {"HR", "hrr"},
		"🚀":           {"🚀/now"},
		"benefits":    {"福利"},
		"payroll":     {"Payroll", "payrol", "pay"},
		"":            {"", " ", "/", "---", "%", "_", "zzzzqq", "pr", "destination", "\xff\x00", strings.Repeat("é", 9999)},
	} {
		for _, name := range names {
			expect.Equal(t, "near "+fault.Quote(name), suggested(t, core, core.Admin, name), want)
		}
	}
}

func TestSuggestPutsTheNearestFirstAndThenTheMostUsed(t *testing.T) {
	t.Parallel()
	core := coretest.Start(t)
	for alias, clicks := range map[string]int64{
		"docs": 0, "dogs": 1, "docs-api": 10, "docs-old": 5, "docs-web": 20, "eng/docs": 100,
	} {
		core.Import(core.Admin, link.Record{Draft: link.Draft{URL: example, Alias: alias}, Clicks: clicks})
	}
	expect.Equal(t, "the first five", suggested(t, core, core.Admin, "Docs"), "docs dogs docs-web docs-api docs-old")
}

func TestAGeneratedCodeIsNearNothingByChance(t *testing.T) {
	t.Parallel()
	core := coretest.StartWith(t, coretest.Options{CodeScheme: "sequential"})
	code := core.Create(core.Admin, link.Draft{URL: example, Title: "Quarterly report"}).Code
	core.Import(core.Admin, link.Record{Code: "wiKi7", Draft: link.Draft{URL: example}})
	for name, want := range map[string]string{
		code: code, code + "/more": code, "report": code, code[:5]: "", code + "0": "", "wiki": "", "WIKI7": "wiKi7",
	} {
		expect.Equal(t, "near "+name, suggested(t, core, core.Admin, name), want)
	}
}

func TestSuggestLeavesOutLinksThatLeadNowhere(t *testing.T) {
	t.Parallel()
	core := coretest.Start(t)
	core.Create(core.Admin, link.Draft{URL: example, Alias: "wiki-live"})
	core.Create(core.Admin, link.Draft{URL: example, Alias: "wiki-ended", ExpiresAt: new(core.Clock.Now().Add(time.Hour))})
	archived := core.Create(core.Admin, link.Draft{URL: example, Alias: "wiki-archived"})
	expect.Value(core.Links.Archive(t.Context(), core.Admin, archived.Key))
	deleted := core.Create(core.Admin, link.Draft{URL: example, Alias: "wiki"})
	expect.NoError(t, core.Links.Delete(t.Context(), core.Admin, deleted.Key))
	core.Clock.Advance(2 * time.Hour)
	expect.Equal(t, "near wiki", suggested(t, core, core.Admin, "wiki"), "wiki-live")
}

func TestSuggestFindsAnOldAliasBehindManyGeneratedLinks(t *testing.T) {
	t.Parallel()
	core := coretest.Start(t)
	core.Create(core.Admin, link.Draft{URL: example, Alias: "wiki"})
	core.Create(core.NewActor("other", account.Member), link.Draft{URL: example, Alias: "wiki2"})
	for batch := range 3 {
		createNumbered(t, core, link.Draft{}, batch*link.MaxBatch, 700)
	}
	expect.Equal(t, "near wikki", suggested(t, core, core.Admin, "wikki"), "wiki")
}

func TestSuggestKeepsToADomain(t *testing.T) {
	t.Parallel()
	core := coretest.Start(t)
	expect.Value(core.Domains.Add(t.Context(), core.Admin, "go", domain.Patch{}))
	core.Create(core.Admin, link.Draft{URL: example, Alias: "wiki"})
	core.Create(core.Admin, link.Draft{URL: example, Alias: "wikis", Domain: "go"})
	expect.Equal(t, "on any domain", suggested(t, core, core.Admin, "wik"), "wiki wikis")
	expect.Equal(t, "by a short link", suggested(t, core, core.Admin, "go/wik"), "wikis")
	for name, want := range map[string]string{"go": "http://go/wikis", "links.example": coretest.BaseURL + "/wiki"} {
		links := expect.Value(core.Links.Suggest(t.Context(), core.Admin, name, "wik", 5))
		expect.Equal(t, "matches on "+name, len(links), 1)
		expect.Equal(t, "the match on "+name, links[0].ShortURL, want)
	}
	_, err := core.Links.Suggest(t.Context(), core.Admin, "elsewhere.example", "wiki", 5)
	coretest.Refused(t, err, fault.InvalidInput, "not a short domain")
	_, err = core.Links.Suggest(t.Context(), core.Admin, "", "wiki", -1)
	coretest.Refused(t, err, fault.InvalidInput, "0 to 50")
	_, err = core.Links.Suggest(t.Context(), account.Actor{}, "", "wiki", 5)
	coretest.Refused(t, err, fault.Unauthenticated, "Sign in")
}

func TestSuggestOffersOwnAndSharedLinksWhateverTheRole(t *testing.T) {
	t.Parallel()
	core := coretest.Start(t)
	owner := core.NewActor("owner", account.Member)
	core.Create(owner, link.Draft{URL: example, Alias: "wiki"})
	core.Create(owner, link.Draft{URL: coretest.Secret, Alias: "wikis", Password: "x", Sharing: new(sharing.TeamView)})
	expect.Equal(t, "for the owner", suggested(t, core, owner, "wiki"), "wiki wikis")
	member := core.NewActor("member", account.Member)
	for _, actor := range []account.Actor{member, core.NewActor("editor", account.Editor), core.Admin} {
		expect.Equal(t, "for "+actor.User.Name, suggested(t, core, actor, "wiki"), "wikis")
		expect.Equal(t, "by the destination", suggested(t, core, actor, "secret"), "")
	}
	expect.Equal(t, "the destination", expect.Value(core.Links.Suggest(t.Context(), member, "", "wiki", 1))[0].URL, "")
}
