package link_test

import (
	"fmt"
	"testing"

	"linkfold/internal/fault"
	"linkfold/internal/link"
	"linkfold/test/coretest"
	"linkfold/test/expect"
)

// importOnward imports a forwarding link that leads to a path of the default domain.
func importOnward(core *coretest.Core, code, path string) *link.Link {
	draft := link.Draft{URL: coretest.BaseURL + path, Switches: forwardsPath}
	return core.Import(core.Admin, link.Record{Draft: draft, Code: code, AnyCase: true, MayLeadToLink: true})
}

func TestAChainOfLinksIsFollowedUpToABound(t *testing.T) {
	t.Parallel()
	core := coretest.Start(t)
	core.Create(core.Admin, link.Draft{URL: example, Alias: "link0"})
	for i := 1; i <= 9; i++ {
		importOnward(core, fmt.Sprint("link", i), fmt.Sprint("/LINK", i-1))
	}
	cold := core.Peer(coretest.Options{})
	expect.Equal(t, "eight further links", cold.Visit("link8").Location, coretest.BaseURL+"/LINK7")
	expect.Equal(t, "nine", cold.Visit("link9").Outcome, link.Blocked)
}

func TestACircleIsStoppedAtTheFirstVisit(t *testing.T) {
	t.Parallel()
	core := coretest.Start(t)
	importOnward(core, "self", "/self")
	importOnward(core, "ping", "/pong")
	importOnward(core, "pong", "/ping")
	cold := core.Peer(coretest.Options{})
	for _, code := range []string{"self", "ping", "pong"} {
		expect.Equal(t, code, cold.Visit(code).Outcome, link.Blocked)
	}
	root := core.Create(core.Admin, link.Draft{URL: coretest.BaseURL, Alias: "go", Switches: forwardsPath})
	expect.Equal(t, "into a circle by a path", visitWithRest(t, core, root, "/ping").Outcome, link.Blocked)
}

func TestALinkToALinkCanBeChangedAndRestored(t *testing.T) {
	t.Parallel()
	core, ctx := coretest.Start(t), t.Context()
	l := importOnward(core, "docs", "/wiki")
	update := func(draft link.Draft) (*link.Link, error) {
		return core.Links.Update(ctx, core.Admin, l.Key, link.PatchOf(draft))
	}
	expect.Value(update(link.Draft{URL: l.URL, Title: "The form sends every field"}))
	expect.Value(core.Links.Archive(ctx, core.Admin, l.Key))
	expect.Value(core.Links.Restore(ctx, core.Admin, l.Key, link.Patch{}))
	coretest.Refused(t, expect.ErrorOf(update(link.Draft{URL: l.URL + "2"})), fault.InvalidURL, "short link")

	edited := expect.Value(update(link.Draft{URL: example}))
	expect.Value(core.Links.PutBackDestination(ctx, core.Admin, l.Key, edited.Version))
	expect.Equal(t, "the destination", core.Visit("docs").Location, l.URL)
}

func TestALinkToALinkFollowsTheBaseURL(t *testing.T) {
	t.Parallel()
	core := coretest.Start(t)
	importOnward(core, "docs", "/wiki?a=1")
	expect.NoError(t, core.Store.AddBaseHost(t.Context(), "links.example"))
	moved := core.Peer(coretest.Options{BaseURL: "https://go.example"})
	expect.Equal(t, "the location", moved.Visit("docs").Location, "https://go.example/wiki?a=1")
}
