package link_test

import (
	"fmt"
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

// team is an installation with two members.
type team struct {
	*coretest.Core
	t                *testing.T
	owner, colleague account.Actor
}

func startTeam(t *testing.T) team {
	t.Helper()
	t.Parallel()
	core := coretest.Start(t)
	return team{
		Core: core, t: t,
		owner: core.NewActor("owner", account.Member), colleague: core.NewActor("colleague", account.Member),
	}
}

func (tm team) share(alias string, level sharing.Level, draft link.Draft) link.Key {
	tm.t.Helper()
	draft.Alias, draft.Sharing = alias, &level
	if draft.URL == "" {
		draft.URL = example
	}
	return tm.Create(tm.owner, draft).Key
}

func (tm team) edit(actor account.Actor, key link.Key, values link.Draft, cleared ...link.Field) error {
	_, err := tm.Links.Update(tm.t.Context(), actor, key, link.PatchOf(values, cleared...))
	return err
}

// listed returns the codes of a list, oldest first, after checking that the count agrees.
func (tm team) listed(actor account.Actor, filter link.Filter) string {
	tm.t.Helper()
	page := expect.Value(tm.Links.List(tm.t.Context(), actor, link.Query{Filter: filter, Order: link.Oldest, First: 100}))
	var codes []string
	for _, l := range page.Links {
		codes = append(codes, l.Code)
	}
	expect.Equal(tm.t, "count", expect.Value(tm.Links.Count(tm.t.Context(), actor, filter)), int64(len(codes)))
	return strings.Join(codes, " ")
}

func (tm team) history(actor account.Actor, key link.Key) []link.Event {
	tm.t.Helper()
	l := expect.Value(tm.Links.Get(tm.t.Context(), actor, key))
	return expect.Value(tm.Links.History(tm.t.Context(), actor, []*link.Link{l}, link.MaxHistory))[0]
}

func TestEachLevelOfSharingAllowsOnlyItsOwn(t *testing.T) {
	tm := startTeam(t)
	ctx := t.Context()
	attempts := map[string]func(link.Key) error{
		"title":   func(key link.Key) error { return tm.edit(tm.colleague, key, link.Draft{Title: "New"}) },
		"tags":    func(key link.Key) error { return tm.edit(tm.colleague, key, link.Draft{Tags: []string{"new"}}) },
		"url":     func(key link.Key) error { return tm.edit(tm.colleague, key, link.Draft{URL: example + "new"}) },
		"sharing": func(key link.Key) error { return tm.edit(tm.colleague, key, link.Draft{}, link.FieldSharing) },
		"limit":   func(key link.Key) error { return tm.edit(tm.colleague, key, link.Draft{Title: "x", MaxClicks: new(1)}) },
		"switch":  func(key link.Key) error { return tm.edit(tm.colleague, key, link.Draft{}, "signInRequired") },
		"delete":  func(key link.Key) error { return tm.Links.Delete(ctx, tm.colleague, key) },
		"owner": func(key link.Key) error {
			patch := link.Patch{Values: link.Draft{OwnerID: tm.colleague.User.ID}, Fields: []link.Field{link.FieldOwner}}
			_, err := tm.Links.Update(ctx, tm.colleague, key, patch)
			return err
		},
		"archive": func(key link.Key) error {
			_, err := tm.Links.Archive(ctx, tm.colleague, key)
			return err
		},
		"restore": func(key link.Key) error {
			_, err := tm.Links.Restore(ctx, tm.colleague, key, link.Patch{})
			return err
		},
	}
	private := tm.share("private", sharing.Private, link.Draft{})
	viewed := tm.share("viewed", sharing.TeamView, link.Draft{})
	edited := tm.share("edited", sharing.TeamEdit, link.Draft{})
	for name, attempt := range attempts {
		coretest.Refused(t, attempt(private), fault.NotFound, "no such link")
		coretest.Refused(t, attempt(viewed), fault.Forbidden, "owner")
		if name == "title" || name == "tags" || name == "url" {
			expect.NoError(t, attempt(edited))
		} else {
			coretest.Refused(t, attempt(edited), fault.Forbidden, "destination, title and tags")
		}
	}
	expect.Equal(t, "edits", len(tm.history(tm.owner, edited)), 4)
	expect.Equal(t, "editor", tm.history(tm.owner, edited)[0].User.Name, "colleague")
	found := expect.Value(tm.Links.Find(ctx, tm.colleague, "EDITED", ""))
	expect.Equal(t, "rights", found.Rights, link.Rights{CanEdit: true})
}

func TestTheTeamsListFollowsEveryChange(t *testing.T) {
	tm := startTeam(t)
	ctx, directory := t.Context(), link.Filter{Team: true}
	tm.share("private", sharing.Private, link.Draft{Tags: []string{"hr"}})
	wiki := tm.share("wiki", sharing.TeamView, link.Draft{Tags: []string{"hr"}})
	jira := tm.share("jira", sharing.TeamEdit, link.Draft{})
	tm.share("party", sharing.TeamView, link.Draft{ExpiresAt: new(tm.Clock.Now().Add(time.Hour))})
	tm.Create(tm.colleague, link.Draft{URL: example, Alias: "mine"})

	expect.Equal(t, "own list", tm.listed(tm.colleague, link.Filter{}), "mine")
	expect.Equal(t, "directory", tm.listed(tm.colleague, directory), "wiki jira party")
	expect.Equal(t, "for an admin", tm.listed(tm.Admin, directory), "wiki jira party")
	expect.Equal(t, "by tag", tm.listed(tm.colleague, link.Filter{Team: true, Tag: "HR"}), "wiki")
	expect.Equal(t, "by owner", tm.listed(tm.colleague, link.Filter{Team: true, OwnerID: tm.colleague.User.ID}), "")
	expect.Equal(t, "by name", tm.listed(tm.colleague, link.Filter{Team: true, Search: "private"}), "")
	expect.Equal(t, "tags", fmt.Sprint(expect.Value(tm.Links.Tags(ctx, tm.owner, "", 10))), "[{hr 2}]")

	expect.NoError(t, tm.edit(tm.owner, wiki, link.Draft{Sharing: new(sharing.Private)}))
	expect.NoError(t, tm.Links.Delete(ctx, tm.owner, jira))
	tm.Clock.Advance(2 * time.Hour)
	expect.Value(tm.Links.ArchiveEnded(ctx))
	expect.Equal(t, "afterwards", tm.listed(tm.colleague, directory), "")
	expect.Equal(t, "archived", tm.listed(tm.colleague, link.Filter{Team: true, Status: link.Archived}), "party")
}

func TestAProtectedDestinationIsHiddenFromColleagues(t *testing.T) {
	tm := startTeam(t)
	const hidden = "https://vault.example/r%C3%A9sum%C3%A9/merger"
	rules := []link.Rule{{URL: hidden + "/ios", System: "ios"}}
	for alias, draft := range map[string]link.Draft{
		"locked":  {Password: "open sesame"},
		"limited": {MaxClicks: new(3)},
		"later":   {ActiveFrom: new(tm.Clock.Now().Add(time.Hour))},
	} {
		draft.URL, draft.Rules, draft.Title = hidden, rules, "Plan for "+alias
		key := tm.share(alias, sharing.TeamEdit, draft)
		expect.NoError(t, tm.edit(tm.owner, key, link.Draft{URL: hidden + "2"}))
		expect.NoError(t, tm.edit(tm.owner, key, link.Draft{URL: hidden}))

		edited := expect.Value(tm.Links.Update(t.Context(), tm.colleague, key, link.PatchOf(link.Draft{Tags: []string{"a"}})))
		page := expect.Value(tm.Links.List(t.Context(), tm.colleague, link.Query{Filter: link.Filter{Team: true}, First: 1}))
		read := expect.Value(tm.Links.Get(t.Context(), tm.colleague, key))
		hash := expect.Value(tm.Links.Get(t.Context(), tm.owner, key)).PasswordHash
		seen := fmt.Sprint(*edited, *page.Links[0], *read, tm.history(tm.colleague, key))
		if strings.Contains(seen, "vault") || !read.DestinationHidden || (hash != "" && strings.Contains(seen, hash)) {
			t.Errorf("a colleague sees of %s: %s", alias, seen)
		}
		coretest.Refused(t, tm.edit(tm.colleague, key, link.Draft{URL: hidden}), fault.Forbidden, "protected")
		_, err := tm.Links.PutBackDestination(t.Context(), tm.colleague, key, 1)
		coretest.Refused(t, err, fault.Forbidden, "protected")
		expect.Equal(t, "by title", tm.listed(tm.colleague, link.Filter{Team: true, Search: "plan " + alias}), alias)
		expect.Equal(t, "still stored", expect.Value(tm.Links.Get(t.Context(), tm.owner, key)).URL, hidden)
	}
	guesses := []link.Filter{
		{Search: "vault"}, {Search: "plan merger"}, {Search: "résumé"}, {Search: hidden}, {URL: hidden},
	}
	for _, guess := range guesses {
		guess.Team = true
		expect.Equal(t, "a colleague's guess", tm.listed(tm.colleague, guess), "")
		expect.Equal(t, "the owner's search", len(strings.Fields(tm.listed(tm.owner, guess))), 3)
	}
	tm.Clock.Advance(2 * time.Hour)
	for _, guess := range guesses {
		guess.Team = true
		expect.Equal(t, "once one has started", tm.listed(tm.colleague, guess), "later")
	}
}

func TestAColleagueSeesNoHistoryFromBeforeALinkWasOpenToThem(t *testing.T) {
	tm := startTeam(t)
	private := tm.share("private", sharing.Private, link.Draft{URL: example + "secret", Title: "secret"})
	expect.NoError(t, tm.edit(tm.owner, private, link.Draft{URL: example + "secret2", Title: "Wiki"}))
	expect.NoError(t, tm.edit(tm.owner, private, link.Draft{URL: example + "open", Sharing: new(sharing.TeamEdit)}))
	locked := tm.share("locked", sharing.TeamEdit, link.Draft{URL: example + "secret", Password: "x"})
	expect.NoError(t, tm.edit(tm.owner, locked, link.Draft{URL: example + "open"}, link.FieldPassword))
	start := tm.Clock.Now().Add(time.Hour)
	started := tm.share("started", sharing.TeamEdit, link.Draft{URL: example + "secret", ActiveFrom: &start})
	expect.NoError(t, tm.edit(tm.owner, started, link.Draft{URL: example + "open"}))
	tm.Clock.Advance(2 * time.Hour)
	for _, key := range []link.Key{private, locked, started} {
		expect.NoError(t, tm.edit(tm.colleague, key, link.Draft{URL: example + "newest"}))
		events := tm.history(tm.colleague, key)
		expect.Equal(t, "shown to a colleague", strings.Contains(fmt.Sprint(events), "secret"), false)
		expect.Equal(t, "shown to the owner", strings.Contains(fmt.Sprint(tm.history(tm.owner, key)), "secret"), true)
		expect.Equal(t, "since then", events[0].EarlierDestination(), example+"open")
		_, err := tm.Links.PutBackDestination(t.Context(), tm.colleague, key, 1)
		coretest.Refused(t, err, fault.InvalidInput, "no earlier destination")
	}
}

func TestAnyEarlierDestinationCanBePutBack(t *testing.T) {
	tm := startTeam(t)
	long := example + strings.Repeat("a", 20_000)
	key := tm.share("wiki", sharing.TeamEdit, link.Draft{URL: long})
	expect.NoError(t, tm.edit(tm.colleague, key, link.Draft{URL: example + "second"}))
	expect.NoError(t, tm.edit(tm.colleague, key, link.Draft{URL: example + "third", Title: "Kept"}))
	for range 2 {
		l := expect.Value(tm.Links.PutBackDestination(t.Context(), tm.owner, key, 1))
		expect.Equal(t, "title and version", fmt.Sprint(l.Title, l.Version), "Kept3")
		expect.Equal(t, "visit", tm.Visit("wiki").Location, long)
	}
}

func TestOneLinkCanBeGivenAway(t *testing.T) {
	tm := startTeam(t)
	key := tm.share("plan", sharing.Private, link.Draft{})
	give := func(to int64) error {
		patch := link.Patch{Values: link.Draft{OwnerID: to}, Fields: []link.Field{link.FieldOwner}}
		_, err := tm.Links.Update(t.Context(), tm.owner, key, patch)
		return err
	}
	gone := tm.NewActor("gone", account.Member).User
	expect.Value(tm.Accounts.UpdateUser(t.Context(), tm.Admin, gone.ID, account.UserPatch{Disabled: new(true)}))
	coretest.Refused(t, give(gone.ID), fault.InvalidInput, "disabled")
	coretest.Refused(t, give(0), fault.InvalidInput, "no such user")
	expect.NoError(t, give(tm.owner.User.ID))

	expect.NoError(t, give(tm.colleague.User.ID))
	expect.Equal(t, "the recipient's links", tm.listed(tm.colleague, link.Filter{}), "plan")
	events := tm.history(tm.colleague, key)
	expect.Equal(t, "history", fmt.Sprint(len(events), " ", events[0].Action, " ", events[0].Changes[0].To),
		"2 handed_over colleague")
	coretest.Refused(t, give(tm.owner.User.ID), fault.NotFound, "no such link")
}

func TestADomainsDefaultSharesOnlyNewLinks(t *testing.T) {
	tm := startTeam(t)
	before := tm.Create(tm.owner, link.Draft{URL: example + "before"})
	expect.Value(tm.Domains.Update(t.Context(), tm.Admin, "", domain.Patch{DefaultSharing: new(sharing.TeamEdit)}))
	expect.Equal(t, "stored", expect.Value(tm.Links.Get(t.Context(), tm.owner, before.Key)).Sharing, sharing.Private)

	plain := tm.Create(tm.owner, link.Draft{URL: example})
	expect.Equal(t, "new", plain.Sharing, sharing.TeamEdit)
	asUsual := tm.Create(tm.owner, link.Draft{URL: example, Sharing: new(sharing.TeamEdit)})
	expect.Equal(t, "one URL, one link", asUsual.Key, plain.Key)
	chosen := tm.Create(tm.owner, link.Draft{URL: example, Sharing: new(sharing.Private)})
	expect.Equal(t, "chosen", chosen.Sharing, sharing.Private)

	draft := account.KeyDraft{Publishable: true, Origins: []string{"https://site.example"}, Hosts: []string{"example.com"}}
	_, secret, err := tm.Accounts.CreateKey(t.Context(), tm.Admin, draft)
	expect.NoError(t, err)
	public := expect.Value(tm.Accounts.Authenticate(t.Context(), secret, "https://site.example"))
	expect.Equal(t, "made by the public", tm.Create(public, link.Draft{URL: example}).Sharing, sharing.Private)
}
