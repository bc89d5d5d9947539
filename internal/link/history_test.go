package link_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"linkfold/internal/account"
	"linkfold/internal/link"
	"linkfold/test/coretest"
	"linkfold/test/expect"
)

func TestHistory(t *testing.T) {
	t.Parallel()
	core, ctx := coretest.Start(t), t.Context()
	member, editor := core.NewActor("member", account.Member), core.NewActor("editor", account.Editor)
	editor.Door = account.DoorSlack
	l := core.Create(member, link.Draft{URL: example, ExpiresAt: new(time.Date(2100, 1, 1, 0, 0, 0, 0, time.UTC))})
	story := func() string {
		var lines []string
		current := expect.Value(core.Links.Get(ctx, core.Admin, l.Key))
		for _, e := range expect.Value(core.Links.History(ctx, core.Admin, []*link.Link{current}, 10))[0] {
			var changes []string
			for _, change := range e.Changes {
				changes = append(changes, fmt.Sprintf("{%s %s %s}", change.Field, change.From, change.To))
			}
			lines = append(lines, fmt.Sprint(e.Action, " ", e.User.Name, " ", e.Door, changes))
		}
		return strings.Join(lines, "\n")
	}
	expect.Value(core.Links.Update(ctx, editor, l.Key,
		link.PatchOf(link.Draft{URL: example + "new", Password: "hunter2"})))
	expect.Value(core.Links.Update(ctx, editor, l.Key, link.PatchOf(link.Draft{}, link.FieldTitle)))
	core.Clock.Set(l.ExpiresAt)
	expect.Value(core.Links.ArchiveEnded(ctx))
	const early = "archived  job[]\n" +
		"edited editor slack[{url https://example.com/ https://example.com/new} {password  set}]\n" +
		"created member api[]"
	expect.Equal(t, "after the job", story(), early)
	expect.Value(core.Links.Restore(ctx, member, l.Key, link.Patch{}))
	expect.Value(core.Links.HandOver(ctx, core.Admin, member.User.ID, editor.User.ID))
	expect.Equal(t, "in the end", story(),
		"handed_over admin api[{owner member editor}]\nrestored member api[{expiresAt 2100-01-01T00:00:00Z }]\n"+early)
}
