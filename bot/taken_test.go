package bot_test

import (
	"strings"
	"testing"

	"linkfold/test/expect"
	"linkfold/test/fakeslack"
)

func TestATakenNameSaysWhoseItIs(t *testing.T) {
	w := start(t)
	owner := w.slack.Person("owner")
	owner.Say(page + "/first as wiki team")
	hides(t, shows(t, w.member.Say(page+" as wiki"), "taken", "owner", "page/first"), change)

	owner.Say(page + "/" + strings.Repeat("a", 30_000) + " as long team")
	outcome := w.member.Submit(w.form(""), typed{"url": page, "alias": "long"})
	refused(t, outcome, typed{"alias": "owner (slack) shares it"})
	if len(outcome.Errors["alias"]) > 1000 {
		t.Fatalf("the form's error has %d bytes", len(outcome.Errors["alias"]))
	}

	owner.Say("edit wiki team-edit")
	offer := shows(t, w.member.Say(page+"/second as wiki private"), "taken", "owner is told")
	shows(t, press(w.member, offer, change), "Saved", "The team can edit")
	redirects(t, w.Client, "wiki", page+"/second")
	owner.Next(fakeslack.Direct)
}

func TestADeletedNameIsTakenUpAgainByAsking(t *testing.T) {
	const again = "Take the name up again"
	w := start(t)
	other := w.slack.Person("other")
	for _, alias := range []string{"pressed", "typed", "ticked"} {
		w.member.Say(page + " as " + alias)
		expect.NoError(t, w.Links.Delete(t.Context(), w.Admin, w.find(t, alias).Key))
	}
	hides(t, shows(t, other.Say(page+" as pressed reclaim"), "deleted"), again)

	offer := w.member.Say(page + "/new as pressed team")
	shows(t, press(other, offer, again), "lapsed")
	w.member.Press(offer, again)
	shows(t, press(w.member, offer, again), "Here is your short link", "The team can view")
	w.member.Say(page + "/new as typed reclaim")
	refused(t, w.member.Submit(w.form(""), typed{"url": page, "alias": "ticked"}), typed{"alias": "tick “Take up"})
	w.member.Submit(w.form(""), typed{"url": page + "/new", "alias": "ticked", "reclaimAlias": "yes"})
	w.member.Next(fakeslack.Ephemeral)
	for _, alias := range []string{"pressed", "typed", "ticked"} {
		redirects(t, w.Client, alias, page+"/new")
	}
}
