package link_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"linkfold/internal/account"
	"linkfold/internal/fault"
	"linkfold/internal/link"
	"linkfold/internal/sharing"
	"linkfold/test/coretest"
	"linkfold/test/expect"
)

func TestTakenTellsOnlyWhatTheTeamMayKnow(t *testing.T) {
	t.Parallel()
	core, ctx := coretest.Start(t), t.Context()
	ops, dev := core.NewActor("Ops", account.Member), core.NewActor("Dev", account.Member)
	team, later := new(sharing.TeamView), new(core.Clock.Now().Add(time.Hour))
	for alias, draft := range map[string]link.Draft{
		"private": {}, "shared": {Sharing: team}, "archived": {Sharing: team}, "abused": {Sharing: team},
		"password": {Sharing: team, Password: "x"}, "limited": {Sharing: team, MaxClicks: new(1)},
		"scheduled": {Sharing: team, ActiveFrom: later},
	} {
		draft.URL, draft.Alias = example, alias
		core.Create(ops, draft)
	}
	expect.Value(core.Links.Archive(ctx, ops, link.Key{Code: "archived"}))
	expect.Value(core.Links.TakeDown(ctx, core.Admin, link.Key{Code: "abused"}))

	const leads, protected = `it leads to "https://example.com/"`, "its destination is protected"
	for alias, fact := range map[string]string{
		"private": leads, "SHARED": leads, "archived": "it is archived", "abused": "an admin took it down",
		"password": protected, "limited": protected, "scheduled": protected,
	} {
		for _, actor := range []account.Actor{ops, dev, core.Admin} {
			about := " Ops shares it with the team, and " + fact + "."
			if actor.User.ID == ops.User.ID {
				about = " It is your own link, and " + fact + "."
			} else if alias == "private" {
				about = ""
			}
			err := core.CreateErr(actor, link.Draft{URL: example + "mine", Alias: alias})
			want := fmt.Sprintf("%q is taken.%s Choose another alias.", alias, about)
			coretest.Refused(t, err, fault.AliasTaken, want)
		}
	}

	records := []link.Record{{Code: "shared", Draft: link.Draft{URL: example + "mine"}}}
	coretest.Refused(t, expect.Value(core.Links.Import(ctx, dev, records))[0].Err, fault.AliasTaken, "Ops shares it")
}

func TestAPublishableKeyLearnsNothingAboutAnAlias(t *testing.T) {
	t.Parallel()
	core := coretest.Start(t)
	core.Create(core.Admin, link.Draft{URL: example, Alias: "shared", Sharing: new(sharing.TeamView)})
	createDeleted(t, core, core.Admin, link.Draft{Alias: "deleted"})
	public := core.Admin
	public.Key = &account.Key{ID: "public", Publishable: true, Hosts: []string{"example.com"}}
	for _, alias := range []string{"shared", "deleted", "free"} {
		coretest.Refused(t, core.CreateErr(public, reclaiming(alias)), fault.Forbidden, "only create plain links")
	}
}

func TestManyTakenAliasesOfLargeLinksGetShortRefusals(t *testing.T) {
	t.Parallel()
	core := coretest.Start(t)
	large, short := make([]link.Draft, link.MaxBatch), make([]link.Draft, link.MaxBatch)
	for i := range large {
		short[i] = link.Draft{URL: example, Alias: fmt.Sprint("large", i)}
		large[i] = link.Draft{URL: example + strings.Repeat("a", 4<<10), Alias: short[i].Alias}
	}
	expect.Value(core.Links.CreateMany(t.Context(), core.Admin, large))
	for _, result := range expect.Value(core.Links.CreateMany(t.Context(), core.Admin, short)) {
		coretest.Refused(t, result.Err, fault.AliasTaken, `aaa…"`)
		if size := len(result.Err.Error()); size > 2*link.MaxOutlineURLBytes {
			t.Fatalf("a refusal has %d bytes", size)
		}
	}
}
