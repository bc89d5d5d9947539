package bot_test

import (
	"slices"
	"testing"

	"linkfold/internal/domain"
	"linkfold/internal/link"
	"linkfold/test/expect"
	"linkfold/test/fakeslack"
)

func TestTheFormHasEveryOption(t *testing.T) {
	w := start(t)
	expect.Value(w.Domains.Add(t.Context(), w.Admin, "second.example", domain.Patch{}))
	w.member.Submit(w.form(""), typed{
		"url": " example.com/page ", "alias": "plan", "domain": "second.example", "title": "Q3 plan",
		"tags": "a, b", "expiresAt": "2w",
		"activeFrom": "tomorrow", "maxClicks": "1,000", "password": "open sesame", "forwardQuery": "yes", "share": "yes",
	})
	hides(t, shows(t, w.member.Next(fakeslack.Ephemeral), "second.example/plan", "Password"), "sesame")
	hides(t, w.slack.Next(fakeslack.InChannel), "example.com/page")
	l := w.find(t, "second.example/plan")
	if l.URL != page || l.Title != "Q3 plan" || !slices.Equal(l.Tags, []string{"a", "b"}) || l.ExpiresAt.IsZero() ||
		l.Status != link.Scheduled || l.MaxClicks != 1000 || !l.HasPassword() || !l.ForwardQuery || l.Permanent {
		t.Fatalf("got %+v", l)
	}
}

func TestEverySwitchIsSetShownAndClearedInTheForm(t *testing.T) {
	w := start(t)
	for _, sw := range link.AllSwitches() {
		// The fake takes "yes" to tick a check box, and nothing to untick it.
		field, set, cleared := string(sw.Field), "yes", ""
		w.member.Submit(shows(t, w.form(""), sw.FormLabel), typed{"url": page, field: set})
		code := shows(t, w.member.Next(fakeslack.Ephemeral), sw.Summary).Code()
		w.member.Submit(w.form("edit "+code), typed{"title": "Q3 plan"})
		shows(t, w.member.Next(fakeslack.Ephemeral), "Saved", sw.Summary)
		w.member.Submit(w.form("edit "+code), typed{field: cleared})
		hides(t, shows(t, w.member.Next(fakeslack.Ephemeral), "Saved"), sw.Summary)
	}
}
