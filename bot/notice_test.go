package bot_test

import (
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"linkfold/internal/account"
	"linkfold/internal/link"
	"linkfold/internal/sharing"
	"linkfold/test/expect"
	"linkfold/test/fakeslack"
	"linkfold/test/harness"
)

const putBack = "Put the earlier destination back"

func (w workspace) notices(t *testing.T) []link.Notice {
	t.Helper()
	return expect.Value(w.Store.Notices(t.Context(), time.Unix(0, 0), 1000))
}

// A second notice would be left in the fake, and fail the test.
func TestAnOwnerIsToldOnceAndPutsTheDestinationBack(t *testing.T) {
	w := start(t)
	w.Peer(w.slack.Flags()...)
	colleague := w.slack.Person("_colleague_")
	w.member.Say(page + "/first as wiki team-edit")
	colleague.Say("edit wiki " + page + `/second title "*new* &lt;!here&gt;"`)
	notice := w.member.Next(fakeslack.Direct)
	reads(t, notice, "Changed by _colleague_", "page/first → example.com/page/second", "none → “*new* <!here>”")

	shows(t, press(w.member, notice, putBack), "is back", "Until now it led to <"+page+"/second")
	shows(t, press(w.member, notice, putBack), "nothing was changed")
	redirects(t, w.Client, "wiki", page+"/first")

	w.member.Say("edit wiki " + page + "/third")
	restored := shows(t, press(w.member, notice, putBack), "Until now it led to <"+page+"/third")
	redirects(t, w.Client, "wiki", page+"/first")
	press(w.member, restored, "Undo")
	redirects(t, w.Client, "wiki", page+"/third")
}

func TestManyEditsBecomeOneMessageAndStaleOnesNone(t *testing.T) {
	t.Parallel()
	fake := fakeslack.New(t)
	w := workspace{harness.Start(t, fake.SigningFlags()...), fake, fake.Person("member")}
	fake.UseHTTP(w.URL)
	owner := account.Actor{User: w.find(t, w.member.Say(page+" as stale team").Code()).Owner}
	w.edit(t, "stale", link.PatchOf(link.Draft{Title: "Long ago"}))
	w.Clock.Advance(2 * time.Hour)
	for i := range 13 {
		alias := fmt.Sprint("doc", i)
		w.Create(owner, link.Draft{URL: page + "/first", Alias: alias, Sharing: new(sharing.TeamEdit)})
		w.edit(t, alias, link.PatchOf(link.Draft{URL: page + "/second"}))
		w.edit(t, alias, link.PatchOf(link.Draft{URL: page + "/third"}))
	}
	expect.NoError(t, w.Links.Delete(t.Context(), w.Admin, w.find(t, "doc0").Key))
	// This link's owner is not on Slack.
	w.Create(w.Admin, link.Draft{URL: page, Alias: "admins", Sharing: new(sharing.TeamEdit)})
	w.member.Say("edit admins title Changed")

	w.App = w.Restart(fake.Flags()...)
	fake.UseHTTP(w.URL)
	notice := shows(t, w.member.Next(fakeslack.Direct), "12 of your links", "in 2 edits", "And 2 more")
	hides(t, notice, "stale", "doc0", "second")
	press(w.member, notice, putBack)
	redirects(t, w.Client, "doc1", page+"/first")
	expect.Eventually(t, "the end of all but the stale notice", func() bool { return len(w.notices(t)) <= 1 })
}

func TestANodeWithoutSlackDropsOldNotices(t *testing.T) {
	t.Parallel()
	w := workspace{App: harness.Start(t)}
	owner := account.Actor{User: expect.Value(w.Accounts.CreateUser(t.Context(), w.Admin, "owner", account.Member))}
	w.Create(owner, link.Draft{URL: page, Alias: "wiki", Sharing: new(sharing.TeamEdit)})
	w.edit(t, "wiki", link.PatchOf(link.Draft{Title: "Changed"}))
	expect.Equal(t, "notices", len(w.notices(t)), 1)
	expect.Value(w.Store.LastRun(t.Context(), "notices-tidy", w.Clock.Now()))
	w.Clock.Advance(2 * time.Hour)
	w.App = w.Restart()
	expect.Eventually(t, "the end of the notice", func() bool { return len(w.notices(t)) == 0 })
}

func TestANoticeThatSlackDidNotTakeIsSentLater(t *testing.T) {
	w := start(t)
	w.Logs.Expect("a notice was not sent")
	w.member.Say(page + " as wiki team")
	w.slack.Fail("chat.postMessage", fakeslack.Unavailable)
	w.edit(t, "wiki", link.PatchOf(link.Draft{Title: "Handbook"}))
	hides(t, shows(t, w.member.Next(fakeslack.Direct), "Handbook"), putBack)
}

func TestANoticeHasOneClaimant(t *testing.T) {
	t.Parallel()
	w := workspace{App: harness.Start(t)}
	first := link.Notice{Key: link.Key{Code: "wiki"}, Version: 1, OwnerID: 1, At: w.Clock.Now()}
	second := first
	second.Version++
	expect.NoError(t, w.Store.ReleaseNotices(t.Context(), []link.Notice{first, second}))
	var claimants atomic.Int32
	expect.AtOnce(8, func(int) {
		if expect.Value(w.Store.ClaimNotices(t.Context(), []link.Notice{first})) {
			claimants.Add(1)
		}
	})
	expect.Equal(t, "claimants", claimants.Load(), 1)
	both := expect.Value(w.Store.ClaimNotices(t.Context(), []link.Notice{first, second}))
	expect.Equal(t, "a claim of which a part is gone", both, false)
	expect.Equal(t, "notices left", len(w.notices(t)), 1)
}
