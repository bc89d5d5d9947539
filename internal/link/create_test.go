package link_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"linkfold/internal/account"
	"linkfold/internal/domain"
	"linkfold/internal/fault"
	"linkfold/internal/link"
	"linkfold/test/coretest"
	"linkfold/test/expect"
)

func TestBatch(t *testing.T) {
	t.Parallel()
	core := coretest.Start(t)
	drafts := make([]link.Draft, link.MaxBatch)
	for i := range drafts {
		drafts[i] = link.Draft{URL: fmt.Sprint(example, i), Tags: []string{"shared"}}
	}
	drafts[1], drafts[2], drafts[3] = link.Draft{URL: "nonsense"}, link.Draft{URL: example}, link.Draft{URL: example}
	drafts[4].Alias, drafts[5].Alias = "twice", "TWICE"
	drafts[6].IdempotencyKey, drafts[7].IdempotencyKey = "once", "once"
	results := expect.Value(core.Links.CreateMany(t.Context(), core.Admin, drafts))
	coretest.Refused(t, results[1].Err, fault.InvalidURL, "https://")
	coretest.Refused(t, results[5].Err, fault.AliasTaken, "TWICE")
	for _, i := range []int{3, 7} {
		expect.Equal(t, "a twin's link", results[i].Link.Key, results[i-1].Link.Key)
		expect.Equal(t, "created", [2]bool{results[i-1].Created, results[i].Created}, [2]bool{true, false})
	}
	for i := 8; i < len(drafts); i++ {
		expect.Equal(t, "the order", results[i].Link.URL, drafts[i].URL)
	}
	expect.Equal(t, "links", expect.Value(core.Links.Count(t.Context(), core.Admin, link.Filter{})), link.MaxBatch-4)
	coretest.Refused(t, expect.ErrorOf(core.Links.CreateMany(t.Context(), core.Admin, append(drafts, drafts[0]))),
		fault.InvalidInput, "1000")
}

func TestBatchLargerThanAPacket(t *testing.T) {
	t.Parallel()
	core := coretest.Start(t)
	drafts := make([]link.Draft, 600)
	for i := range drafts {
		drafts[i].URL = fmt.Sprint(example, strings.Repeat("'", 30_000), i)
	}
	results := expect.Value(core.Links.CreateMany(t.Context(), core.Admin, drafts))
	redirects(t, core.Peer(coretest.Options{}).Visit(results[599].Link.Code), drafts[599].URL)
}

func TestManyFailingTwinsFailAlone(t *testing.T) {
	t.Parallel()
	core := coretest.Start(t)
	core.Create(core.Admin, link.Draft{URL: example, Alias: "taken"})
	drafts := slices.Repeat([]link.Draft{{URL: example, Alias: "taken", IdempotencyKey: "one for all"}}, 100)
	results := expect.Value(core.Links.CreateMany(t.Context(), core.Admin, append(drafts, link.Draft{URL: example})))
	for i, result := range results {
		expect.Equal(t, fmt.Sprint("created ", i), result.Created, i == 100)
	}
}

func TestCreateLimit(t *testing.T) {
	t.Parallel()
	core := coretest.StartWith(t, coretest.Options{CreateLimit: 3})
	member, four := core.NewActor("member", account.Member), make([]link.Draft, 4)
	coretest.Refused(t, expect.ErrorOf(core.Links.CreateMany(t.Context(), member, four)),
		fault.InvalidInput, "at most 3 at a time")
	expect.Value(core.Links.CreateMany(t.Context(), member, four[:3]))
	coretest.Refused(t, expect.ErrorOf(core.Links.CreateMany(t.Context(), member, four[:2])),
		fault.RateLimited, "3 links a minute")
	expect.Value(core.Links.CreateMany(t.Context(), core.Admin, four))
	core.Clock.Advance(time.Minute)
	expect.Value(core.Links.CreateMany(t.Context(), member, four[:3]))
}

func TestPublishableKey(t *testing.T) {
	t.Parallel()
	core, ctx := coretest.StartWith(t, coretest.Options{PublishableLimit: 6}), t.Context()
	const origin = "https://app.example.com"
	key := newKey(t, core, core.Admin,
		account.KeyDraft{Publishable: true, Origins: []string{"App.Example.com/"}, Hosts: []string{"example.com"}})
	coretest.Refused(t, expect.ErrorOf(core.Accounts.Authenticate(ctx, key, "https://other.example")),
		fault.Forbidden, "origin")
	coretest.Refused(t, expect.ErrorOf(core.Accounts.SignIn(ctx, key)), fault.Forbidden, "publishable")
	page := expect.Value(core.Accounts.Authenticate(ctx, key, origin))

	own := core.Create(core.Admin, link.Draft{URL: example})
	results := expect.Value(core.Links.CreateMany(ctx, page, []link.Draft{
		{URL: example}, {URL: example}, {URL: "https://docs.example.com/"}, {URL: "https://notexample.com/"},
		{URL: example, Alias: "mine"},
	}))
	expect.Equal(t, "its link is its user's", results[0].Link.Key == own.Key, false)
	expect.Equal(t, "a repeat", results[1].Link.Key, results[0].Link.Key)
	expect.NoError(t, results[2].Err)
	coretest.Refused(t, results[3].Err, fault.InvalidURL, "notexample.com")
	coretest.Refused(t, results[4].Err, fault.Forbidden, "plain")
	coretest.Refused(t, expect.ErrorOf(core.Links.CreateMany(ctx, page, make([]link.Draft, 5))),
		fault.RateLimited, "6 links a minute")
	for _, err := range append(changes(t, core, page, own.Key), expect.ErrorOf(core.Links.List(ctx, page, link.Query{})),
		expect.ErrorOf(core.Accounts.Users(ctx, page))) {
		coretest.Refused(t, err, fault.Forbidden, "publishable")
	}
}

func TestAnOwnHostIsKnownWithAPortOrADot(t *testing.T) {
	t.Parallel()
	core := coretest.StartWith(t, coretest.Options{BaseURL: "http://go.example:8080"})
	expect.Value(core.Domains.Add(t.Context(), core.Admin, "a.example", domain.Patch{}))
	for _, own := range []string{"a.example:8080/x", "a.example.:8080/x", "a.example../x", "http://go.example.:8080/x"} {
		coretest.Refused(t, core.CreateErr(core.Admin, link.Draft{URL: own}), fault.InvalidURL, "short link")
	}
	for _, other := range []string{"http://go.example:3000/x", "www.a.example/x", "a.example:8443/-/links"} {
		expect.NoError(t, core.CreateErr(core.Admin, link.Draft{URL: other}))
	}
}

func TestPastedDestinations(t *testing.T) {
	t.Parallel()
	core := coretest.Start(t)
	for _, pasted := range []string{"“https://example.com/q”", "<https://example.com/q>", "[Q](https://example.com/q)"} {
		redirects(t, core.Visit(core.Create(core.Admin, link.Draft{URL: pasted}).Code), example+"q")
	}
	for pasted, cause := range map[string]string{
		"https://" + example: "https:// twice", example + "a " + example + "b": "more than one URL",
		"<javascript:alert(1)>": "javascript:",
	} {
		coretest.Refused(t, core.CreateErr(core.Admin, link.Draft{URL: pasted}), fault.InvalidURL, cause)
	}
}
