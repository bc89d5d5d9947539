package link_test

import (
	"errors"
	"fmt"
	"sync/atomic"
	"testing"

	"linkfold/internal/account"
	"linkfold/internal/domain"
	"linkfold/internal/fault"
	"linkfold/internal/link"
	"linkfold/test/coretest"
	"linkfold/test/expect"
)

func reclaiming(alias string) link.Draft {
	return link.Draft{URL: example + "new", Alias: alias, ReclaimAlias: true}
}

// createDeleted makes a link and deletes it again.
func createDeleted(t *testing.T, core *coretest.Core, actor account.Actor, draft link.Draft) *link.Link {
	t.Helper()
	draft.URL = example + "old"
	l := core.Create(actor, draft)
	expect.NoError(t, core.Links.Delete(t.Context(), actor, l.Key))
	return l
}

// expectStaysTaken checks that the actor is neither offered a deleted code nor gets it by asking.
func expectStaysTaken(t *testing.T, core *coretest.Core, actor account.Actor, alias string) {
	t.Helper()
	for _, draft := range []link.Draft{{URL: example, Alias: alias}, reclaiming(alias)} {
		err := core.CreateErr(actor, draft)
		coretest.Refused(t, err, fault.AliasTaken, "It stays taken")
		expect.Equal(t, "the offer to "+actor.User.Name, errors.Is(err, link.ErrReclaimable), false)
	}
}

// expectReclaims checks that the actor is offered a deleted code, and gets it by asking.
func expectReclaims(t *testing.T, core *coretest.Core, actor account.Actor, alias string) *link.Link {
	t.Helper()
	err := core.CreateErr(actor, link.Draft{URL: example, Alias: alias})
	coretest.Refused(t, err, fault.AliasTaken, "You can reclaim it")
	expect.Equal(t, "the offer to "+actor.User.Name, errors.Is(err, link.ErrReclaimable), true)
	expect.Equal(t, "a visit before", core.Visit(alias).Outcome, link.Gone)
	l := core.Create(actor, reclaiming(alias))
	redirects(t, core.Visit(alias), example+"new")
	return l
}

func TestTheLastOwnerOrAnAdminReclaimsAnAlias(t *testing.T) {
	t.Parallel()
	core, ctx := coretest.Start(t), t.Context()
	owner, editor := core.NewActor("owner", account.Member), core.NewActor("editor", account.Editor)
	old := core.Create(owner, link.Draft{URL: example, Alias: "Wiki", Tags: []string{"old"}})
	expect.Value(core.Links.Update(ctx, owner, old.Key, link.PatchOf(link.Draft{Title: "Old"})))
	expect.NoError(t, core.Links.Delete(ctx, editor, old.Key))
	expectStaysTaken(t, core, editor, "wiki")
	expectStaysTaken(t, core, core.NewActor("other", account.Member), "Wiki")

	l := expectReclaims(t, core, owner, "wiki")
	redirects(t, core.Visit("WIKI"), example+"new")
	stored := expect.Value(core.Links.Find(ctx, owner, "wIKi", ""))
	expect.Equal(t, "the new link", fmt.Sprint(stored.Code, stored.IsAlias, stored.Title, stored.Tags), "Wikitrue[]")
	history := expect.Value(core.Links.History(ctx, owner, []*link.Link{stored}, 10))[0]
	expect.Equal(t, "its events", len(history), 1)
	coretest.Refused(t, core.CreateErr(core.Admin, reclaiming("wiki")), fault.AliasTaken, "is taken")

	expect.NoError(t, core.Links.Delete(ctx, owner, l.Key))
	l = expectReclaims(t, core, core.Admin, "Wiki")
	expect.Equal(t, "the owner", l.Owner.ID, core.Admin.User.ID)
	expect.NoError(t, core.Links.Delete(ctx, core.Admin, l.Key))
	expectStaysTaken(t, core, owner, "Wiki")
}

func TestAnAliasThatWasGivenAwayGoesBackToItsNewOwner(t *testing.T) {
	t.Parallel()
	core := coretest.Start(t)
	giver, heir := core.NewActor("giver", account.Member), core.NewActor("heir", account.Member)
	l := core.Create(giver, link.Draft{URL: example, Alias: "wiki"})
	gift := link.Patch{Values: link.Draft{OwnerID: heir.User.ID}, Fields: []link.Field{link.FieldOwner}}
	expect.Value(core.Links.Update(t.Context(), giver, l.Key, gift))
	expect.NoError(t, core.Links.Delete(t.Context(), heir, l.Key))
	expectStaysTaken(t, core, giver, "wiki")
	expectReclaims(t, core, heir, "wiki")
}

func TestOnlyAdminsReclaimATakenDownAliasOrOneWithNoKnownOwner(t *testing.T) {
	t.Parallel()
	core, ctx := coretest.Start(t), t.Context()
	owner := core.NewActor("owner", account.Member)
	abused := core.Create(owner, link.Draft{URL: example, Alias: "abused"})
	expect.Value(core.Links.TakeDown(ctx, core.Admin, abused.Key))
	expect.NoError(t, core.Links.Delete(ctx, core.Admin, abused.Key))
	early := createDeleted(t, core, owner, link.Draft{Alias: "early"})
	forget := func(tx link.Tx) error { return tx.PutCodePast(ctx, link.CodePast{Key: early.Key}) }
	expect.NoError(t, core.Store.Transact(ctx, forget))
	for _, alias := range []string{"abused", "early"} {
		expectStaysTaken(t, core, owner, alias)
		expectReclaims(t, core, core.Admin, alias)
	}
}

func TestImportedCodesAreReclaimedAndGeneratedOnesNever(t *testing.T) {
	t.Parallel()
	core, ctx := coretest.Start(t), t.Context()
	owner := core.NewActor("owner", account.Member)
	imported := core.Import(owner, link.Record{Code: "aB3xK", Draft: link.Draft{URL: example}})
	withoutCode := core.Import(owner, link.Record{Draft: link.Draft{URL: example}})
	expect.Value(core.Links.Archive(ctx, owner, withoutCode.Key))
	generated := core.Create(owner, link.Draft{URL: example + "generated"})
	for _, l := range []*link.Link{imported, withoutCode, generated} {
		expect.NoError(t, core.Links.Delete(ctx, owner, l.Key))
	}
	for _, actor := range []account.Actor{owner, core.Admin} {
		expectStaysTaken(t, core, actor, withoutCode.Code)
		expectStaysTaken(t, core, actor, generated.Code)
	}
	// The code stays a chosen one, although its second link is neither imported nor an alias.
	expect.NoError(t, core.Links.Delete(ctx, owner, expectReclaims(t, core, owner, "aB3xK").Key))

	records := []link.Record{{Code: "aB3xK", Draft: link.Draft{URL: example + "again", ReclaimAlias: true}}}
	expect.Equal(t, "a dry run creates", expect.Value(core.Links.CheckImport(ctx, owner, records))[0].Created, true)
	expect.Equal(t, "a visit after it", core.Visit("aB3xK").Outcome, link.Gone)
	core.Import(owner, records[0])
	redirects(t, core.Visit("aB3xK"), example+"again")
}

func TestAReclaimedLinkAnswersAtItsOldAddresses(t *testing.T) {
	t.Parallel()
	core, ctx := coretest.Start(t), t.Context()
	old := core.Import(core.Admin, link.Record{Draft: link.Draft{URL: example, Alias: "wiki"}, OldHost: "old.example"})
	expect.Value(core.Domains.Add(ctx, core.Admin, "old.example", domain.Patch{}))
	expect.NoError(t, core.Links.Delete(ctx, core.Admin, old.Key))
	draft := reclaiming("WIKI")
	draft.Domain = "old.example"
	core.Create(core.Admin, draft)
	for _, host := range []string{"", "old.example"} {
		expect.Equal(t, "on "+host, expect.Value(core.Links.Resolve(ctx, host, "Wiki")).URL, draft.URL)
	}
}

func TestAskingToReclaimAFreeAliasIsHarmless(t *testing.T) {
	t.Parallel()
	core := coretest.Start(t)
	expect.Equal(t, "the code", core.Create(core.Admin, reclaiming("free")).Code, "free")
	plain := core.Create(core.Admin, link.Draft{URL: example + "new"})
	expect.Equal(t, "with no alias", core.Create(core.Admin, reclaiming("")).Key, plain.Key)
}

func TestAnIdempotencyKeyFindsOnlyItsOwnLinkOfACode(t *testing.T) {
	t.Parallel()
	core := coretest.Start(t)
	createDeleted(t, core, core.Admin, link.Draft{Alias: "wiki", IdempotencyKey: "first"})
	draft := reclaiming("wiki")
	for _, keys := range [][2]string{{"first", "second"}, {"second", ""}} {
		draft.IdempotencyKey = keys[1]
		l := core.Create(core.Admin, draft)
		if keys[1] != "" {
			expect.Equal(t, "a retry", core.Create(core.Admin, draft).FirstVersion, l.FirstVersion)
		}
		draft.IdempotencyKey = keys[0]
		coretest.Refused(t, core.CreateErr(core.Admin, draft), fault.InvalidInput, "has since been deleted")
		expect.NoError(t, core.Links.Delete(t.Context(), core.Admin, l.Key))
	}
}

func TestAnEditOfTheDeletedLinkDoesNotReachTheNewOne(t *testing.T) {
	t.Parallel()
	core := coretest.Start(t)
	old := createDeleted(t, core, core.Admin, link.Draft{Alias: "wiki"})
	core.Create(core.Admin, reclaiming("wiki"))
	patch := link.PatchOf(link.Draft{Title: "Stale"})
	patch.IfVersion = &old.Version
	_, err := core.Links.Update(t.Context(), core.Admin, old.Key, patch)
	coretest.Refused(t, err, fault.InvalidInput, "changed a moment ago")
}

func TestRacingReclaimsGiveOneLink(t *testing.T) {
	t.Parallel()
	const aliases, racers = 8, 4
	nodes, ctx := coretest.TwoNodes(t), t.Context()
	admin := nodes[0].Admin
	var drafts [aliases]link.Draft
	for i := range drafts {
		drafts[i] = reclaiming(fmt.Sprint("race", i))
		createDeleted(t, nodes[0], admin, link.Draft{Alias: drafts[i].Alias})
		if i%2 == 1 {
			drafts[i].IdempotencyKey = drafts[i].Alias
		}
	}
	var winners [aliases]atomic.Int32
	expect.AtOnce(aliases*racers, func(i int) {
		draft := drafts[i/racers]
		_, created, err := nodes[i%2].Links.Create(ctx, admin, draft)
		if created {
			winners[i/racers].Add(1)
		}
		if err != nil && (draft.IdempotencyKey != "" || !fault.Is(err, fault.AliasTaken)) {
			t.Errorf("%s: %v", draft.Alias, err)
		}
	})
	for i := range winners {
		expect.Equal(t, "the winners", winners[i].Load(), 1)
	}
}

func TestTheLoserOfARaceIsStoppedAfterTheWinnerIsArchivedOrDeleted(t *testing.T) {
	t.Parallel()
	core, ctx := coretest.Start(t), t.Context()
	createDeleted(t, core, core.Admin, link.Draft{Alias: "wiki"})
	winner := core.Create(core.Admin, reclaiming("wiki"))
	// The loser read the code when the winner did.
	lose := func(tx link.Tx) error {
		return tx.Reclaim(ctx, link.CodePast{Key: winner.Key, LastVersion: winner.FirstVersion})
	}
	expect.Value(core.Links.Archive(ctx, core.Admin, winner.Key))
	expect.Equal(t, "stopped by the archived link", errors.Is(core.Store.Transact(ctx, lose), link.ErrConflict), true)
	coretest.Refused(t, core.CreateErr(core.Admin, reclaiming("wiki")), fault.AliasTaken, "it is archived")
	expect.NoError(t, core.Links.Delete(ctx, core.Admin, winner.Key))
	expect.Equal(t, "stopped by the deleted link", errors.Is(core.Store.Transact(ctx, lose), link.ErrConflict), true)
}

func TestOfTwinReclaimsTheFirstWinsAndOtherNodesFollow(t *testing.T) {
	t.Parallel()
	nodes := coretest.TwoNodes(t)
	createDeleted(t, nodes[0], nodes[0].Admin, link.Draft{Alias: "wiki"})
	expect.Equal(t, "a visit before", nodes[1].Visit("wiki").Outcome, link.Gone)
	twins := []link.Draft{reclaiming("wiki"), reclaiming("WIKI")}
	results := expect.Value(nodes[0].Links.CreateMany(t.Context(), nodes[0].Admin, twins))
	expect.NoError(t, results[0].Err)
	coretest.Refused(t, results[1].Err, fault.AliasTaken, "your own link")
	expect.Eventually(t, "the other node follows", func() bool { return nodes[1].Visit("wiki").Outcome != link.Gone })
}

func TestAReclaimCapturesNoPathsOfAColleague(t *testing.T) {
	t.Parallel()
	core := coretest.Start(t)
	owner, other := core.NewActor("owner", account.Member), core.NewActor("other", account.Member)
	createDeleted(t, core, owner, link.Draft{Alias: "jira/ABC-1"})
	core.Create(other, link.Draft{URL: example + "jira", Alias: "jira", Switches: link.Switches{ForwardPath: true}})
	coretest.Refused(t, core.CreateErr(owner, reclaiming("jira/abc-1")), fault.AliasTaken, "would take visits")
	expectReclaims(t, core, core.Admin, "jira/ABC-1")
	redirects(t, core.Visit("jira/ABC-2"), example+"jira/ABC-2")
}

func TestAReclaimedLinkKeepsItsSpellingsAndHasItsOwnOptions(t *testing.T) {
	t.Parallel()
	core := coretest.Start(t)
	l := core.Import(core.Admin, link.Record{
		Code: "on-call", AnyCase: true, IgnoresHyphens: true, Draft: link.Draft{URL: example},
	})
	for _, forwards := range []bool{true, false, true} {
		expect.NoError(t, core.Links.Delete(t.Context(), core.Admin, l.Key))
		core.Visit("OnCall/today")
		draft := reclaiming("ONCALL")
		draft.ForwardPath = forwards
		expect.Equal(t, "ignores hyphens", core.Create(core.Admin, draft).IgnoresHyphens, true)
		redirects(t, core.Visit("o-n-call"), example+"new")
		if answer := core.Visit("OnCall/today"); forwards {
			redirects(t, answer, example+"new/today")
		} else {
			expect.Equal(t, "a path beneath it", answer.Outcome, link.Missing)
		}
	}
}
