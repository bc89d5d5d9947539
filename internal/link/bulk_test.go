package link_test

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"linkfold/internal/account"
	"linkfold/internal/fault"
	"linkfold/internal/link"
	"linkfold/internal/sharing"
	"linkfold/test/coretest"
	"linkfold/test/expect"
)

// createMany makes n links of the owner with these tags.
func (tm team) createMany(n int, tags ...string) []link.Key {
	tm.t.Helper()
	var keys []link.Key
	for len(keys) < n {
		drafts := make([]link.Draft, min(n-len(keys), link.MaxBatch))
		for i := range drafts {
			drafts[i] = link.Draft{URL: fmt.Sprint(example, len(keys)+i), Tags: tags}
		}
		for _, result := range expect.Value(tm.Links.CreateMany(tm.t.Context(), tm.owner, drafts)) {
			keys = append(keys, result.Link.Key)
		}
	}
	return keys
}

func (tm team) count(filter link.Filter) int64 {
	return expect.Value(tm.Links.Count(tm.t.Context(), tm.Admin, filter))
}

func outcomes(results []link.Result, err error) string {
	var words []string
	for _, result := range expect.Value(results, err) {
		switch {
		case result.Err != nil:
			words = append(words, string(fault.From(result.Err).Code))
		case result.Changed:
			words = append(words, "changed")
		default:
			words = append(words, "same")
		}
	}
	return strings.Join(words, " ")
}

func TestAMistakeInABatchOfEditsFailsAlone(t *testing.T) {
	tm := startTeam(t)
	ctx, keys := t.Context(), tm.createMany(3)
	viewed := tm.Create(tm.colleague, link.Draft{URL: example, Sharing: new(sharing.TeamView)}).Key
	private := tm.Create(tm.colleague, link.Draft{URL: example}).Key
	titled := link.PatchOf(link.Draft{Title: "New"})
	gift := link.Patch{Values: link.Draft{OwnerID: tm.colleague.User.ID}, Fields: []link.Field{link.FieldOwner}}
	expect.Equal(t, "edits", outcomes(tm.Links.UpdateMany(ctx, tm.owner, []link.Edit{
		{Key: keys[0], Patch: titled},
		{Key: keys[1], Patch: link.PatchOf(link.Draft{URL: "javascript:x", Title: "New"})},
		{Key: viewed, Patch: titled},
		{Key: private, Patch: titled},
		{Key: keys[2], Patch: gift},
		{Key: keys[0], Patch: titled},
		{Key: keys[0], Patch: link.PatchOf(link.Draft{URL: example + "moved"})},
		{Key: keys[2], Patch: titled},
	})), "changed INVALID_URL FORBIDDEN NOT_FOUND changed same changed NOT_FOUND")
	expect.Equal(t, "visit", tm.Visit(keys[0].Code).Location, example+"moved")
	expect.Equal(t, "history", len(tm.history(tm.owner, keys[0])), 3)
	expect.Equal(t, "a gift's event", tm.history(tm.colleague, keys[2])[0].Action, link.HandedOver)
	expect.Equal(t, "titles", tm.listed(tm.Admin, link.Filter{Search: "new"}), keys[0].Code)
	expect.Equal(t, "by destination", tm.listed(tm.Admin, link.Filter{URL: example + "moved"}), keys[0].Code)
	expect.Equal(t, "the refused link", tm.Create(tm.owner, link.Draft{URL: example + "1"}).Key, keys[1])

	some := []link.Key{keys[0], viewed, {}, keys[0]}
	expect.Equal(t, "archive", outcomes(tm.Links.ArchiveMany(ctx, tm.owner, some)), "changed FORBIDDEN NOT_FOUND same")
	expect.Equal(t, "archived", tm.Visit(keys[0].Code).Outcome, link.Gone)
	expect.Equal(t, "restore", outcomes(tm.Links.RestoreMany(ctx, tm.owner, some, link.Patch{})),
		"changed FORBIDDEN NOT_FOUND same")
	expect.Equal(t, "restored", tm.Visit(keys[0].Code).Outcome, link.Redirect)
	expect.Equal(t, "delete", outcomes(tm.Links.DeleteMany(ctx, tm.owner, some)), "changed FORBIDDEN NOT_FOUND NOT_FOUND")
	expect.Equal(t, "deleted", tm.Visit(keys[0].Code).Outcome, link.Gone)

	_, err := tm.Links.DeleteMany(ctx, tm.owner, make([]link.Key, link.MaxBatch+1))
	coretest.Refused(t, err, fault.InvalidInput, "at most 1000")
}

func TestEditsInOneBatchKeepEachLinksOtherOptions(t *testing.T) {
	tm := startTeam(t)
	rules := []link.Rule{{URL: example, Weight: 5}}
	full := link.Draft{Title: "Full", Tags: []string{"a"}, MaxClicks: new(50), Rules: rules}
	kept, cleared := tm.share("kept", sharing.TeamView, full), tm.share("cleared", sharing.TeamView, full)
	expect.Value(tm.Links.UpdateMany(t.Context(), tm.owner, []link.Edit{
		{Key: kept, Patch: link.PatchOf(link.Draft{URL: example + "new"})},
		{Key: cleared, Patch: link.PatchOf(link.Draft{URL: example}, link.Fields()...)},
	}))
	describe := func(key link.Key) string {
		l := expect.Value(tm.Links.Get(t.Context(), tm.owner, key))
		return fmt.Sprintf("%s|%v|%d|%d|%s", l.Title, l.Tags, l.MaxClicks, len(l.Rules), l.Sharing)
	}
	expect.Equal(t, "kept", describe(kept), "Full|[a]|50|1|TEAM_VIEW")
	expect.Equal(t, "cleared", describe(cleared), "|[]|0|0|PRIVATE")
	expect.NoError(t, tm.edit(tm.owner, kept, link.Draft{URL: example}, link.Fields()...))
	expect.Equal(t, "cleared alone", describe(kept), "|[]|0|0|PRIVATE")
}

func TestTagsAddedAtOnceOnTwoNodesAllHold(t *testing.T) {
	tm := startTeam(t)
	keys := tm.createMany(60, "Old")
	var tagging sync.WaitGroup
	for i, node := range []*coretest.Core{tm.Core, tm.Peer(coretest.Options{})} {
		patch := link.Patch{
			Values: link.Draft{AddTags: []string{fmt.Sprint("new", i)}, RemoveTags: []string{"OLD"}},
			Fields: []link.Field{link.FieldAddTags, link.FieldRemoveTags},
		}
		tagging.Go(func() {
			if _, err := node.Links.Patching(patch)(t.Context(), tm.owner, keys); err != nil {
				t.Error(err)
			}
		})
	}
	tagging.Wait()
	expect.Equal(t, "tags", fmt.Sprint(expect.Value(tm.Links.Tags(t.Context(), tm.owner, "", 9))), "[{new0 60} {new1 60}]")
}

func TestAChangeToAllThatMatchGoesOnWhereItStopped(t *testing.T) {
	tm := startTeam(t)
	tm.createMany(1200, "spring")
	tm.createMany(3, "autumn")
	slowly := func(ctx context.Context, actor account.Actor, keys []link.Key) ([]link.Result, error) {
		tm.Clock.Advance(10 * time.Second)
		return tm.Links.ArchiveMany(ctx, actor, keys)
	}
	spring := link.Filter{Tag: "spring"}
	first := expect.Value(tm.Links.ChangeMatching(t.Context(), tm.owner, spring, "", slowly))
	if first.Next == "" || first.Changed >= 1200 {
		t.Fatalf("the first call did not stop: %+v", first)
	}
	rest := expect.Value(tm.Links.ChangeMatching(t.Context(), tm.owner, spring, first.Next, slowly))
	expect.Equal(t, "the rest", rest, link.Progress{Changed: 1200 - first.Changed})
	expect.Equal(t, "left alone", tm.count(link.Filter{}), int64(3))

	none := expect.Value(tm.Links.ChangeMatching(t.Context(), tm.owner, spring, "", tm.Links.DeleteMany))
	expect.Equal(t, "a list of live links does not reach the archive", none, link.Progress{})
}

func TestATagIsRenamedMergedAndDeleted(t *testing.T) {
	tm := startTeam(t)
	ctx := t.Context()
	tagged := link.Draft{Tags: []string{"Sprng", "ads"}}
	editable := tm.share("editable", sharing.TeamEdit, tagged)
	tm.share("viewed", sharing.TeamView, tagged)
	tm.share("private", sharing.Private, tagged)
	both := tm.Create(tm.colleague, link.Draft{URL: example, Alias: "both", Tags: []string{"spring", "sprng"}}).Key
	expect.Value(tm.Links.Archive(ctx, tm.colleague, both))
	tagsOf := func(key link.Key) string { return link.JoinTags(expect.Value(tm.Links.Get(ctx, tm.Admin, key)).Tags) }

	expect.Equal(t, "renamed", expect.Value(tm.Links.RenameTag(ctx, tm.colleague, " SPRNG", "Spring", "")).Changed, 2)
	expect.Equal(t, "in its place", tagsOf(editable), "Spring, ads")
	expect.Equal(t, "merged", tagsOf(both), "spring")
	expect.Equal(t, "beyond a member's rights", tm.listed(tm.Admin, link.Filter{Tag: "sprng"}), "viewed private")
	expect.Equal(t, "history", tm.history(tm.owner, editable)[0].Changes[0].From, "Sprng, ads")

	expect.Equal(t, "another case", expect.Value(tm.Links.RenameTag(ctx, tm.owner, "ads", "Ads", "")).Changed, 3)
	expect.Equal(t, "deleted", expect.Value(tm.Links.DeleteTag(ctx, tm.Admin, "spring", "")).Changed, 2)
	expect.Equal(t, "what is left", tagsOf(editable), "Ads")
	_, err := tm.Links.RenameTag(ctx, tm.Admin, "ads", " ", "")
	coretest.Refused(t, err, fault.InvalidInput, "new name")
	_, err = tm.Links.DeleteTag(ctx, tm.Admin, " ", "")
	coretest.Refused(t, err, fault.InvalidInput, "Name the tag")
}

func TestAFilterTakesSeveralTagsAndARangeOfDates(t *testing.T) {
	tm := startTeam(t)
	tm.createMany(700, "common")
	day := func(n int) *time.Time { return new(time.Date(2020, 1, n, 0, 0, 0, 0, time.UTC)) }
	for i, tags := range [][]string{{"common", "rare"}, {"rare"}, {"common", "rare", "third"}} {
		draft := link.Draft{URL: example, Tags: tags, Sharing: new(sharing.TeamView)}
		tm.Import(tm.owner, link.Record{Draft: draft, Code: fmt.Sprint("day", i+1), CreatedAt: day(i + 1)})
	}
	for want, filter := range map[string]link.Filter{
		"day1 day3":      {Tags: []string{"Common", "rare", "RARE", ""}},
		"day3":           {Tag: "third", Tags: []string{"common", "rare"}, Team: true},
		"day2":           {CreatedFrom: day(2), CreatedTo: day(3)},
		"day1":           {Tag: "common", CreatedTo: day(3), Search: "day"},
		"day1 day2 day3": {CreatedTo: day(4), OwnerID: tm.owner.User.ID, Status: link.Active},
		"":               {Tags: []string{"rare", "unused"}},
	} {
		for _, actor := range []account.Actor{tm.owner, tm.Admin} {
			expect.Equal(t, "matches", tm.listed(actor, filter), want)
			query := link.Query{Filter: filter, Order: link.MostClicked, First: 9}
			expect.Equal(t, "by clicks", len(expect.Value(tm.Links.List(t.Context(), actor, query)).Links),
				len(strings.Fields(want)))
		}
	}
	_, err := tm.Links.Count(t.Context(), tm.owner, link.Filter{CreatedFrom: day(3), CreatedTo: day(2)})
	coretest.Refused(t, err, fault.InvalidInput, "ends before it starts")
}
