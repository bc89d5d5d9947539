package slack_test

import (
	"slices"
	"strings"
	"testing"

	"linkfold/internal/link"
	"linkfold/test/fakeslack"
)

type typed = map[string]string

func (w workspace) form(text string) fakeslack.Post {
	w.member.Type(text)
	return w.member.Next(fakeslack.Modal)
}

// refused checks a form's errors. On a slow machine they come late, on top of a form drawn anew.
func refused(t *testing.T, outcome fakeslack.Post, want typed) {
	t.Helper()
	if outcome.Kind == fakeslack.Modal {
		shows(t, outcome, "⚠️")
		return
	}
	for field, text := range want {
		if !strings.Contains(outcome.Errors[field], text) || len(outcome.Errors) != len(want) {
			t.Fatalf("got %s, want %v", outcome, want)
		}
	}
}

func TestTheFormHasEveryOption(t *testing.T) {
	w := start(t)
	if _, err := w.Links.AddDomain(t.Context(), w.Admin, "second.example", link.FallbackPatch{}); err != nil {
		t.Fatal(err)
	}
	w.member.Submit(w.form(""), typed{
		"url": " example.com/page ", "alias": "plan", "domain": "second.example", "title": "Q3 plan", "tags": "a, b", "expiresAt": "2w",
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

func TestErrorsStandBesideTheirFields(t *testing.T) {
	w := start(t)
	w.member.Say(page + " as taken")
	for _, c := range []struct{ typed, want typed }{
		{typed{"url": page, "expiresAt": "03/04/2091", "maxClicks": "many"}, typed{"expiresAt": "ambiguous", "maxClicks": "whole number"}},
		{typed{"url": "javascript:alert(1)"}, typed{"url": "URL"}},
		{typed{"url": page, "alias": "Taken"}, typed{"alias": "aken"}},
		{typed{"url": page, "expiresAt": "7d", "permanent": "yes"}, typed{"options": "permanent"}},
	} {
		refused(t, w.member.Submit(w.form(""), c.typed), c.want)
	}
	w.wantLinks(t, 1)
}

func TestAnEditSendsOnlyWhatWasChanged(t *testing.T) {
	w := start(t)
	l := w.find(t, w.member.Say(page+" title Old tag a expires 7d max 5").Code())
	if _, err := w.Links.Update(t.Context(), w.Admin, l.Key, link.Patch{Password: link.To("open sesame")}); err != nil {
		t.Fatal(err)
	}
	w.member.Press(w.member.Say("info "+l.Code), "Edit")
	form := shows(t, w.member.Next(fakeslack.Modal), page, "Old")
	if _, err := w.Links.Update(t.Context(), w.Admin, l.Key, link.Patch{Title: link.To("Meanwhile")}); err != nil {
		t.Fatal(err)
	}
	w.member.Submit(form, typed{"url": page + "2", "maxClicks": "", "password": " "})
	if card := w.member.Next(fakeslack.Ephemeral); !card.Replace {
		t.Fatalf("the old card stays beside %s", card)
	}
	got := w.find(t, l.Code)
	if got.URL != page+"2" || got.Title != "Meanwhile" || got.MaxClicks != 0 || !got.ExpiresAt.Equal(l.ExpiresAt) || len(got.Tags) != 1 || !got.HasPassword() {
		t.Fatalf("got %+v", got)
	}

	// A form that was left open for long has lost its way back to the conversation.
	form = w.form("edit " + l.Code)
	w.slack.ExpireResponseURLs()
	hides(t, shows(t, w.member.Submit(form, typed{"unlock": "yes"}), "Saved"), "Password", "Share to channel")
}

func TestHomeListsAndManagesYourLinks(t *testing.T) {
	w := start(t)
	w.slack.Person("other").Say(page + "/theirs")
	w.member.OpenHome()
	w.member.Press(shows(t, w.member.Next(fakeslack.Home), "No links here yet"), "Shorten a link")
	shows(t, w.member.Submit(w.member.Next(fakeslack.Modal), typed{"url": page, "alias": "mine"}), "/mine")
	shows(t, w.member.Next(fakeslack.Home), "/mine", "0 clicks")

	w.Visit("mine")
	w.FlushClicks()
	w.member.OpenHome()
	home := shows(t, w.member.Next(fakeslack.Home), "1 click")
	hides(t, home, "theirs")
	w.member.Press(home, "Open")
	w.member.Press(w.member.Next(fakeslack.Modal), "Archive")
	shows(t, w.member.Next(fakeslack.Modal), "*Archived*")
	w.member.Press(shows(t, w.member.Next(fakeslack.Home), "No links here yet"), "Archived")
	shows(t, w.member.Next(fakeslack.Home), "/mine")
}
