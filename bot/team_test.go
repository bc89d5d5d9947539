package bot_test

import (
	"slices"
	"testing"

	"linkfold/internal/domain"
	"linkfold/internal/link"
	"linkfold/internal/sharing"
	"linkfold/test/expect"
	"linkfold/test/fakeslack"
)

func hasButtons(t *testing.T, post fakeslack.Post, want ...string) {
	t.Helper()
	var labels []string
	for _, button := range post.Buttons() {
		labels = append(labels, button.Text.Object.Text.String)
	}
	if !slices.Equal(labels, want) {
		t.Fatalf("the buttons are %q, want %q", labels, want)
	}
}

func hasInputs(t *testing.T, form fakeslack.Post, want ...string) fakeslack.Post {
	t.Helper()
	var inputs []string
	for _, block := range form.Blocks {
		if block.Type == "input" {
			inputs = append(inputs, block.BlockID)
		}
	}
	if !slices.Equal(inputs, want) {
		t.Fatalf("the inputs are %q, want %q", inputs, want)
	}
	return form
}

// press returns the private message that answers a press.
func press(person *fakeslack.Person, post fakeslack.Post, label string) fakeslack.Post {
	person.Press(post, label)
	return person.Next(fakeslack.Ephemeral)
}

func TestSharingTakesOneWordOrOnePress(t *testing.T) {
	w := start(t)
	colleague := w.slack.Person("colleague")
	card := shows(t, w.member.Say(page+" as wiki"), "Private")
	hides(t, colleague.Say("wiki"), "example.com")

	card = shows(t, press(w.member, card, "Share with the team"), "The team can view")
	seen := shows(t, colleague.Say("wiki"), page, "Owned by member")
	hasButtons(t, seen, "Share to channel", "Statistics", "QR code")
	shows(t, press(colleague, seen, "Statistics"), "0 clicks")
	shows(t, colleague.Say("edit wiki"), "⚠️", "member")
	shows(t, colleague.Say("edit wiki title Mine"), "⚠️", "member")
	shows(t, press(colleague, card, "Let the team edit"), "⚠️")

	shows(t, w.member.Say("edit wiki team-edit"), "The team can edit")
	hasButtons(t, colleague.Say("wiki"), "Share to channel", "Statistics", "Edit", "QR code")
	shows(t, press(w.member, card, "Make private"), "Private")
	shows(t, press(colleague, seen, "Statistics"), "no such link")
}

func TestTheDomainsDefaultAppliesUnlessThePersonChooses(t *testing.T) {
	w := start(t)
	expect.Value(w.Domains.Add(t.Context(), w.Admin, "go", domain.Patch{DefaultSharing: new(sharing.TeamEdit)}))
	w.member.Say(page + " as go/typed")
	shows(t, w.member.Say(page+" as mine domain go private"), "anyone who has it can open it")
	for alias, inputs := range map[string]typed{"left": {}, "chosen": {"sharing": "TEAM_VIEW"}} {
		inputs["url"], inputs["alias"], inputs["domain"] = page, alias, "go"
		w.member.Submit(w.form(""), inputs)
		w.member.Next(fakeslack.Ephemeral)
	}
	w.member.Submit(w.form("edit left"), typed{"title": "Kept"})
	w.member.Next(fakeslack.Ephemeral)
	for alias, want := range map[string]sharing.Level{
		"typed": sharing.TeamEdit, "mine": sharing.Private, "left": sharing.TeamEdit, "chosen": sharing.TeamView,
	} {
		expect.Equal(t, alias, w.find(t, "http://go/"+alias).Sharing, want)
	}
	w.member.Submit(w.form("edit go/left"), typed{"sharing": "PRIVATE"})
	shows(t, w.member.Next(fakeslack.Ephemeral), "Saved", "Private")
}

func TestAColleaguesFormTouchesNothingElse(t *testing.T) {
	w := start(t)
	colleague := w.slack.Person("colleague")
	before := w.Create(w.Admin, link.Draft{
		URL: page, Alias: "wiki", Sharing: new(sharing.TeamEdit), ExpiresAt: new(w.Clock.Now().AddDate(1, 0, 0)),
		Switches: link.Switches{ForwardPath: true, SignInRequired: true},
	})
	colleague.Type("edit wiki")
	form := hasInputs(t, colleague.Next(fakeslack.Modal), "url", "title", "tags")
	colleague.Submit(form, typed{"url": page + "/new", "tags": "docs"})
	shows(t, colleague.Next(fakeslack.Ephemeral), "Saved", "page/new", "Tags: docs")
	after := w.find(t, "wiki")
	if after.Switches != before.Switches || after.Sharing != before.Sharing || !after.ExpiresAt.Equal(before.ExpiresAt) {
		t.Fatalf("got %+v", after)
	}

	w.edit(t, "wiki", link.PatchOf(link.Draft{Password: "open sesame"}))
	for _, text := range []string{"wiki", "wiki/more", "team", "list wiki", "stats wiki", page + " as wiki"} {
		hides(t, shows(t, colleague.Say(text), "destination is hidden"), "page/new", "blocked")
	}
	colleague.Type("edit wiki")
	form = hasInputs(t, colleague.Next(fakeslack.Modal), "title", "tags")
	colleague.Submit(form, typed{"title": "Handbook"})
	hides(t, shows(t, colleague.Next(fakeslack.Ephemeral), "Saved", "Handbook"), "page/new")
	if after = w.find(t, "wiki"); after.URL != page+"/new" || !after.HasPassword() {
		t.Fatalf("got %+v", after)
	}
}

func TestAChannelLearnsNothingOfAStaffOnlyLink(t *testing.T) {
	w := start(t)
	card := shows(t, w.member.Say(page+`/secret as hr title "secret" staff-only paths team share`), "Staff only")
	hides(t, shows(t, w.slack.Next(fakeslack.InChannel), "for staff"), "secret")
	w.member.Say("hr/leave share")
	hides(t, shows(t, w.slack.Next(fakeslack.InChannel), "/hr/leave", "for staff"), "secret")
	w.member.PostLinks(card.ShortURL(), card.ShortURL()+"/leave")
	for range 2 {
		hides(t, w.slack.Next(fakeslack.Unfurl), "secret")
	}
	w.member.Say("edit hr staff-only off")
	w.member.PostLinks(card.ShortURL())
	shows(t, w.slack.Next(fakeslack.Unfurl), "page/secret")
}

func TestAPlaceholderIsOfferedForwarding(t *testing.T) {
	w := start(t)
	card := w.member.Say("<" + page + "/>{*}/view as jira")
	hides(t, shows(t, press(w.member, card, "Forward the path"), "Forwards the path"), "placeholder")
	redirects(t, w.Client, "jira/ABC-123", page+"/ABC-123/view")

	w.member.Say(page + "/board as jira/board")
	for path, want := range map[string]string{"/ABC-123": "page/ABC-123/view", "/board": "page/board"} {
		w.member.PostLinks(card.ShortURL() + path)
		shows(t, w.slack.Next(fakeslack.Unfurl), want)
	}
	w.member.Press(shows(t, w.member.Say("jira/ABC-123"), "page/ABC-123/view"), "Share to channel")
	shows(t, w.slack.Next(fakeslack.InChannel), "/jira/ABC-123", "page/ABC-123/view")
	shows(t, w.member.Say("archive jira/ABC-123"), "You have no link")
}
