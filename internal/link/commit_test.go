package link_test

import (
	"cmp"
	"fmt"
	"testing"

	"linkfold/internal/domain"
	"linkfold/internal/fault"
	"linkfold/internal/link"
	"linkfold/test/coretest"
	"linkfold/test/expect"
)

func TestOnlyADomainsFirstLinkTakesTheLock(t *testing.T) {
	t.Parallel()
	core, ctx := coretest.Start(t), t.Context()
	expect.Value(core.Domains.Add(ctx, core.Admin, "further.test", domain.Patch{}))
	locks := func(name string) bool {
		before := expect.Value(core.Store.Setting(ctx, "administration_lock"))
		core.Create(core.Admin, link.Draft{URL: example, Domain: name, ForceNew: true})
		return expect.Value(core.Store.Setting(ctx, "administration_lock")) != before
	}
	expect.Equal(t, "a link on the default domain", locks(""), false)
	expect.Equal(t, "a further domain's first link", locks("further.test"), true)
	expect.Equal(t, "its second", locks("further.test"), false)
}

func TestADomainIsRemovedOrGetsItsLink(t *testing.T) {
	t.Parallel()
	nodes, ctx := coretest.TwoNodes(t), t.Context()
	admin := nodes[0].Admin
	for round := range 15 {
		name := fmt.Sprintf("d%d.test", round)
		expect.Value(nodes[1].Domains.Add(ctx, admin, name, domain.Patch{}))
		var removeErr, createErr error
		expect.AtOnce(2, func(i int) {
			if i == 0 {
				removeErr = nodes[0].Domains.Remove(ctx, admin, name)
				return
			}
			results := expect.Value(nodes[1].Links.CreateMany(ctx, admin,
				[]link.Draft{{URL: example, Domain: name}, {URL: example + name}}))
			expect.Equal(t, "the batch's link on the default domain was made", results[1].Created, true)
			createErr = results[0].Err
		})
		if (removeErr == nil) == (createErr == nil) || fault.From(cmp.Or(removeErr, createErr)) == nil {
			t.Errorf("got %v and %v, want one success and one refusal", removeErr, createErr)
		}
	}
}

func TestOnlyTheLinksOnARemovedDomainAreRefused(t *testing.T) {
	t.Parallel()
	core, ctx := coretest.Start(t), t.Context()
	gone := expect.Value(core.Domains.Add(ctx, core.Admin, "gone.test", domain.Patch{}))
	// The peer starts before the removal, which is not logged, so it never hears of it.
	links := core.Peer(coretest.Options{}).Links
	expect.NoError(t, core.Store.ChangeDomains(ctx, func(tx domain.Tx) error { return tx.RemoveDomain(ctx, gone.ID) }))
	results := expect.Value(links.CreateMany(ctx, core.Admin, []link.Draft{
		{URL: example + "a", Domain: gone.Name}, {URL: example + "b"}, {URL: example + "c", Domain: gone.Name},
	}))
	coretest.Refused(t, results[0].Err, fault.InvalidInput, "just been removed")
	expect.Equal(t, "the link on the default domain was made", results[1].Created, true)
	coretest.Refused(t, results[2].Err, fault.InvalidInput, "just been removed")
}
