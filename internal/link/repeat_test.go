package link_test

import (
	"fmt"
	"regexp"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"linkfold/internal/account"
	"linkfold/internal/domain"
	"linkfold/internal/fault"
	"linkfold/internal/link"
	"linkfold/test/coretest"
	"linkfold/test/expect"
)

func TestOneURLOneLink(t *testing.T) {
	t.Parallel()
	nodes := coretest.TwoNodes(t)
	core, ctx := nodes[0], t.Context()
	var (
		created atomic.Int32
		codes   sync.Map
	)
	expect.AtOnce(32, func(i int) {
		l, isNew, err := nodes[i%2].Links.Create(ctx, core.Admin, link.Draft{URL: example + "test"})
		if err != nil {
			t.Error(err)
			return
		}
		codes.Store(l.Code, true)
		if isNew {
			created.Add(1)
		}
	})
	expect.Equal(t, "links made by 32 callers", created.Load(), 1)
	first := core.Create(core.Admin, link.Draft{URL: "EXAMPLE.com/test"})
	for code := range codes.Range {
		expect.Equal(t, "code", code, any(first.Code))
	}
	if !regexp.MustCompile(`^[0-9A-Za-z]{6}$`).MatchString(first.Code) {
		t.Errorf("the code %q is not six base62 digits", first.Code)
	}

	expect.Value(core.Domains.Add(ctx, core.Admin, "short.example", domain.Patch{}))
	other := core.NewActor("other", account.Member)
	for what, l := range map[string]*link.Link{
		"another letter case": core.Create(core.Admin, link.Draft{URL: example + "TeSt"}),
		"another user":        core.Create(other, link.Draft{URL: first.URL}),
		"another domain":      core.Create(core.Admin, link.Draft{URL: first.URL, Domain: "short.example"}),
		"an option":           core.Create(core.Admin, link.Draft{URL: first.URL, Title: "x"}),
		"forceNew":            core.Create(core.Admin, link.Draft{URL: first.URL, ForceNew: true}),
	} {
		if l.Key == first.Key {
			t.Errorf("%s gave the same link", what)
		}
	}
	expect.Equal(t, "after those", core.Create(core.Admin, link.Draft{URL: first.URL}).Key, first.Key)
}

func TestAnyChangeEndsTheMatch(t *testing.T) {
	t.Parallel()
	core, ctx := coretest.Start(t), t.Context()
	member := core.NewActor("member", account.Member)
	for name, change := range map[string]func(*link.Link){
		"edit and edit back": func(l *link.Link) {
			expect.Value(core.Links.Update(ctx, member, l.Key, link.PatchOf(link.Draft{URL: example})))
			expect.Value(core.Links.Update(ctx, member, l.Key, link.PatchOf(link.Draft{URL: l.URL})))
		},
		"archive and restore": func(l *link.Link) {
			expect.Value(core.Links.Archive(ctx, member, l.Key))
			expect.Value(core.Links.Restore(ctx, member, l.Key, link.Patch{}))
		},
		"hand over and back": func(*link.Link) {
			expect.Value(core.Links.HandOver(ctx, core.Admin, member.User.ID, core.Admin.User.ID))
			expect.Value(core.Links.HandOver(ctx, core.Admin, core.Admin.User.ID, member.User.ID))
		},
		"delete": func(l *link.Link) { expect.NoError(t, core.Links.Delete(ctx, member, l.Key)) },
	} {
		before := core.Create(member, link.Draft{URL: example + name})
		change(before)
		if after := core.Create(member, link.Draft{URL: before.URL}); after.Key == before.Key {
			t.Errorf("%s: the old link came back", name)
		}
	}
}

func TestIdempotencyKey(t *testing.T) {
	t.Parallel()
	nodes := coretest.TwoNodes(t)
	core, ctx := nodes[0], t.Context()
	draft := link.Draft{
		URL: example, Alias: "retry", ExpiresAt: new(core.Clock.Now().Add(time.Hour)), IdempotencyKey: "order-1",
	}
	expect.AtOnce(16, func(i int) {
		if err := nodes[i%2].CreateErr(nodes[0].Admin, draft); err != nil {
			t.Error(err)
		}
	})
	core.Clock.Advance(2 * time.Hour)
	l, created, err := core.Links.Create(ctx, core.Admin, draft)
	expect.NoError(t, err)
	expect.Equal(t, "a late retry", fmt.Sprint(l.Code, " ", created), "retry false")

	theirs := core.Create(core.NewActor("other", account.Member), link.Draft{URL: example, IdempotencyKey: "order-1"})
	expect.Equal(t, "another user's key is the same link", theirs.Key == l.Key, false)

	// A call that found an existing link stays tied to it.
	plain := core.Create(core.Admin, link.Draft{URL: example + "plain"})
	again := link.Draft{URL: plain.URL, IdempotencyKey: "order-2"}
	expect.Equal(t, "the existing link", core.Create(core.Admin, again).Key, plain.Key)
	expect.Value(core.Links.Update(ctx, core.Admin, plain.Key, link.PatchOf(link.Draft{Title: "edited"})))
	expect.Equal(t, "after an edit", core.Create(core.Admin, again).Key, plain.Key)
	expect.NoError(t, core.Links.Delete(ctx, core.Admin, plain.Key))
	coretest.Refused(t, core.CreateErr(core.Admin, again), fault.InvalidInput, "deleted")
}
