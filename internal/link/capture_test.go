package link_test

import (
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

func TestNobodyCapturesPathsOfALinkThatTheyMayNotEdit(t *testing.T) {
	t.Parallel()
	core, ctx := coretest.Start(t), t.Context()
	ops, dev := core.NewActor("ops", account.Member), core.NewActor("dev", account.Member)
	core.Import(dev, codeRecord("wiki/Team", true))
	secret := forwardingAlias("wiki")
	secret.URL = coretest.Secret
	core.Create(ops, secret)
	core.Create(ops, plainAlias("plain"))
	core.Import(ops, codeRecord("Exact", true))
	core.Import(ops, golinkRecord("on-call"))
	expect.Value(core.Links.Archive(ctx, ops, core.Create(ops, forwardingAlias("old")).Key))

	for _, alias := range []string{"wiki/x", "WIKI/x/y", "ｗiki/x", "exact/x", "OnCall/x", "old/x", "wiki/team/x"} {
		err := core.CreateErr(dev, plainAlias(alias))
		coretest.Refused(t, err, fault.AliasTaken, "somebody else's link")
		if err != nil && (strings.Contains(err.Error(), "ops") || strings.Contains(err.Error(), "secret")) {
			t.Errorf("the refusal tells of a private link: %v", err)
		}
	}
	wideSlash := codeRecord("wiki／x", false)
	wideSlash.AnyCase = true
	refused := []link.Record{codeRecord("Wiki/x", false), golinkRecord("wi-ki/x"), wideSlash}
	allowed := []link.Record{
		codeRecord("exact/x", false), codeRecord("wi-ki/x", false), codeRecord("plain/x", true),
		codeRecord("wiki/Team/x", false), codeRecord("wiki/Team", true),
	}
	for _, records := range [][]link.Record{refused, allowed} {
		dryRun := expect.Value(core.Links.CheckImport(ctx, dev, records))
		for _, result := range append(dryRun, expect.Value(core.Links.Import(ctx, dev, records))...) {
			expect.Equal(t, "refused", fault.Is(result.Err, fault.AliasTaken), len(records) == len(refused))
			expect.Equal(t, "has a link", result.Link != nil, len(records) == len(allowed))
		}
	}
	expect.NoError(t, core.CreateErr(ops, plainAlias("wiki/x")))
	expect.NoError(t, core.CreateErr(core.NewActor("editor", account.Editor), plainAlias("wiki/y")))
}

func TestSharingDecidesWhoMayAddBeneathALink(t *testing.T) {
	t.Parallel()
	core := coretest.Start(t)
	ops, dev := core.NewActor("ops", account.Member), core.NewActor("dev", account.Member)
	for alias, level := range map[string]sharing.Level{"view": sharing.TeamView, "edit": sharing.TeamEdit} {
		draft := forwardingAlias(alias)
		draft.Sharing = &level
		core.Create(ops, draft)
	}
	coretest.Refused(t, core.CreateErr(dev, plainAlias("view/x")), fault.AliasTaken, "ops")
	core.Create(dev, forwardingAlias("edit/dev"))
	coretest.Refused(t, core.CreateErr(ops, plainAlias("edit/dev/x")), fault.AliasTaken, "somebody else's link")
}

func TestAColleagueCannotAddBeneathAProtectedLink(t *testing.T) {
	tm := startTeam(t)
	for alias, draft := range map[string]link.Draft{
		"locked":  {Password: "open sesame"},
		"limited": {MaxClicks: new(3)},
		"later":   {ActiveFrom: new(tm.Clock.Now().Add(time.Hour))},
	} {
		draft.ForwardPath = true
		tm.share(alias, sharing.TeamEdit, draft)
		coretest.Refused(t, tm.CreateErr(tm.colleague, plainAlias(alias+"/x")), fault.AliasTaken, "Ask its owner")
		expect.NoError(t, tm.CreateErr(tm.owner, plainAlias(alias+"/x")))
	}
}

func TestAnEarlierLinkCannotStartToForwardBeneathAnothersLink(t *testing.T) {
	t.Parallel()
	core, ctx := coretest.Start(t), t.Context()
	ops, dev := core.NewActor("ops", account.Member), core.NewActor("dev", account.Member)
	plain, forwarding := core.Create(dev, plainAlias("wiki/a")).Key, core.Create(dev, forwardingAlias("wiki/b")).Key
	core.Create(ops, forwardingAlias("wiki"))
	forward := link.Patch{Values: forwardingAlias(""), Fields: []link.Field{link.FieldForwardPath}}
	_, err := core.Links.Update(ctx, dev, plain, forward)
	coretest.Refused(t, err, fault.AliasTaken, "take visits")
	wantCodes(t, core, "", map[string]string{"wiki/a": "wiki/a", "wiki/a/x": "wiki", "wiki/b/x": "wiki/b"})

	// A form sends the option again with every edit.
	expect.Value(core.Links.Update(ctx, dev, forwarding, forward))
	expect.Value(core.Links.Update(ctx, core.Admin, plain, forward))
	wantCodes(t, core, "", map[string]string{"wiki/a/x": "wiki/a"})

	expect.NoError(t, core.Links.Delete(ctx, dev, plain))
	reclaim := forwardingAlias("wiki/a")
	reclaim.ReclaimAlias = true
	coretest.Refused(t, core.CreateErr(dev, reclaim), fault.AliasTaken, "take visits")
}
