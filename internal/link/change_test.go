package link_test

import (
	"fmt"
	"testing"
	"time"

	"linkfold/internal/account"
	"linkfold/internal/domain"
	"linkfold/internal/fault"
	"linkfold/internal/link"
	"linkfold/test/coretest"
	"linkfold/test/expect"
)

func TestAnEditHoldsHereAtOnceAndReachesOtherNodes(t *testing.T) {
	t.Parallel()
	nodes := coretest.TwoNodes(t)
	core, peer := nodes[0], nodes[1]
	l := core.Create(core.Admin, link.Draft{URL: example})
	redirects(t, peer.Visit(l.Code), example)

	done := make(chan struct{})
	expect.AtOnce(3, func(i int) {
		if i == 0 {
			defer close(done)
			for n := range 30 {
				patch := link.PatchOf(link.Draft{URL: fmt.Sprint(example, n)})
				edited := expect.Value(core.Links.Update(t.Context(), core.Admin, l.Key, patch))
				redirects(t, core.Visit(l.Code), edited.URL)
			}
			return
		}
		// Visits keep loading the link, and must not put an old destination back.
		for {
			select {
			case <-done:
				return
			default:
				expect.Equal(t, "the outcome during edits", nodes[i%2].Visit(l.Code).Outcome, link.Redirect)
			}
		}
	})
	expect.Eventually(t, "the peer to follow", func() bool { return peer.Visit(l.Code).Location == example+"29" })
}

func TestEditsAtOnceAllCount(t *testing.T) {
	t.Parallel()
	nodes := coretest.TwoNodes(t)
	l := nodes[0].Create(nodes[0].Admin, link.Draft{URL: example, Tags: []string{"kept"}})
	expect.AtOnce(12, func(i int) {
		patch := link.PatchOf(link.Draft{Title: fmt.Sprint(i)})
		if _, err := nodes[i%2].Links.Update(t.Context(), nodes[0].Admin, l.Key, patch); err != nil {
			t.Error(err)
		}
	})
	expect.Equal(t, "versions", expect.Value(nodes[0].Links.Get(t.Context(), nodes[0].Admin, l.Key)).Version, 12)
}

func TestRestore(t *testing.T) {
	t.Parallel()
	core, ctx := coretest.Start(t), t.Context()
	expiring := core.Create(core.Admin, link.Draft{URL: example, ExpiresAt: new(core.Clock.Now().Add(time.Hour))})
	limited := core.Create(core.Admin, link.Draft{URL: example, MaxClicks: new(1)})
	redirects(t, core.Visit(limited.Code), example)
	core.Clock.Advance(time.Hour)
	expect.Equal(t, "swept", expect.Value(core.Links.ArchiveEnded(ctx)), 2)
	isGone(t, core.Visit(expiring.Code))

	restored := expect.Value(core.Links.Restore(ctx, core.Admin, expiring.Key, link.Patch{}))
	expect.Equal(t, "status and expiry", fmt.Sprint(restored.Status, " ", restored.ExpiresAt.IsZero()), "ACTIVE true")
	redirects(t, core.Visit(expiring.Code), example)

	coretest.Refused(t, expect.ErrorOf(core.Links.Restore(ctx, core.Admin, limited.Key, link.Patch{})),
		fault.InvalidInput, "higher limit")
	expect.Value(core.Links.Restore(ctx, core.Admin, limited.Key, link.PatchOf(link.Draft{MaxClicks: new(2)})))
	expect.Equal(t, "swept again", expect.Value(core.Links.ArchiveEnded(ctx)), 0)
	redirects(t, core.Visit(limited.Code), example)
	isGone(t, core.Visit(limited.Code))
}

func TestTakeDown(t *testing.T) {
	t.Parallel()
	core := coretest.Start(t)
	member := core.NewActor("member", account.Member)
	l := core.Create(member, link.Draft{URL: secret})
	expect.Value(core.Links.TakeDown(t.Context(), core.Admin, l.Key))
	isGone(t, core.Visit(l.Code))
	for _, err := range changes(t, core, member, l.Key) {
		coretest.Refused(t, err, fault.Forbidden, "took this link down")
	}
	expect.Equal(t, "taken down after an admin's restore",
		expect.Value(core.Links.Restore(t.Context(), core.Admin, l.Key, link.Patch{})).TakenDown, false)
	redirects(t, core.Visit(l.Code), secret)
}

// changes tries every change of a link.
func changes(t *testing.T, core *coretest.Core, actor account.Actor, key link.Key) []error {
	t.Helper()
	return []error{
		expect.ErrorOf(core.Links.Update(t.Context(), actor, key, link.PatchOf(link.Draft{Title: "changed"}))),
		expect.ErrorOf(core.Links.Archive(t.Context(), actor, key)),
		expect.ErrorOf(core.Links.Restore(t.Context(), actor, key, link.Patch{})),
		core.Links.Delete(t.Context(), actor, key),
	}
}

func TestMembersReachOnlyTheirOwn(t *testing.T) {
	t.Parallel()
	core, ctx := coretest.Start(t), t.Context()
	owner, other := core.NewActor("owner", account.Member), core.NewActor("other", account.Member)
	l := core.Create(owner, link.Draft{URL: secret, Alias: "mine", Tags: []string{"private"}})
	for _, err := range append(changes(t, core, other, l.Key),
		expect.ErrorOf(core.Links.Get(ctx, other, l.Key)), expect.ErrorOf(core.Links.Find(ctx, other, "MINE", "")),
		expect.ErrorOf(core.Links.History(ctx, other, []*link.Link{l}, 1)),
	) {
		coretest.Refused(t, err, fault.NotFound, "There is no such link.")
	}
	for _, filter := range []link.Filter{
		{}, {URL: secret}, {Tag: "private"}, {Search: "secret"}, {OwnerID: owner.User.ID},
	} {
		expect.Equal(t, "links seen", expect.Value(core.Links.Count(ctx, other, filter)), 0)
	}
	expect.Equal(t, "tags seen", len(expect.Value(core.Links.Tags(ctx, other, "", 10))), 0)
	// An import must not confirm a guess at the destination.
	guess := []link.Record{{Code: "mine", Draft: link.Draft{URL: secret}}}
	coretest.Refused(t, expect.Value(core.Links.CheckImport(ctx, other, guess))[0].Err, fault.AliasTaken, "mine")
	lookalike := []link.Record{{Code: "mine.", Draft: link.Draft{URL: example}}}
	results := expect.Value(core.Links.Import(ctx, other, lookalike))
	coretest.Refused(t, results[0].Err, fault.InvalidAlias, "punctuation")

	for _, err := range changes(t, core, account.Actor{}, l.Key) {
		coretest.Refused(t, err, fault.Unauthenticated, "key")
	}
	for _, err := range changes(t, core, core.NewActor("editor", account.Editor), l.Key) {
		expect.NoError(t, err)
	}
}

func TestOnlyAdminsAdminister(t *testing.T) {
	t.Parallel()
	core, ctx := coretest.Start(t), t.Context()
	editor := core.NewActor("editor", account.Editor)
	l := core.Create(editor, link.Draft{URL: example})
	for _, err := range []error{
		expect.ErrorOf(core.Links.JoinIdentity(ctx, editor, account.Identity{Provider: account.Slack, Subject: "U1"},
			core.Admin.User.ID)),
		expect.ErrorOf(core.Domains.Add(ctx, editor, "short.example", domain.Patch{})),
		expect.ErrorOf(core.Domains.Update(ctx, editor, "", domain.Patch{})),
		expect.ErrorOf(core.Domains.BlockHost(ctx, editor, "example.com", "")),
		expect.ErrorOf(core.Domains.BlockedHosts(ctx, editor)),
		expect.ErrorOf(core.Links.TakeDown(ctx, editor, l.Key)),
		expect.ErrorOf(core.Links.HandOver(ctx, editor, core.Admin.User.ID, editor.User.ID)),
	} {
		coretest.Refused(t, err, fault.Forbidden, "admin")
	}
}

func newKey(t *testing.T, core *coretest.Core, actor account.Actor, draft account.KeyDraft) string {
	t.Helper()
	_, key, err := core.Accounts.CreateKey(t.Context(), actor, draft)
	expect.NoError(t, err)
	return key
}

func TestReadOnlyKey(t *testing.T) {
	t.Parallel()
	core := coretest.Start(t)
	l := core.Create(core.Admin, link.Draft{URL: example})
	reader := core.Actor(newKey(t, core, core.Admin, account.KeyDraft{ReadOnly: true}))
	expect.Value(core.Links.Get(t.Context(), reader, l.Key))
	_, _, keyErr := core.Accounts.CreateKey(t.Context(), reader, account.KeyDraft{})
	for _, err := range append(changes(t, core, reader, l.Key), keyErr,
		expect.ErrorOf(core.Links.CreateMany(t.Context(), reader, nil)),
		expect.ErrorOf(core.Domains.BlockHost(t.Context(), reader, "example.com", "")),
	) {
		coretest.Refused(t, err, fault.Forbidden, "read-only")
	}
}
