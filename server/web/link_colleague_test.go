package web_test

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"linkfold/internal/link"
	"linkfold/internal/sharing"
	"linkfold/test/expect"
)

func TestAColleagueWhoMayOnlyViewGetsNoControls(t *testing.T) {
	t.Parallel()
	s := newTeam(t)
	path := s.share(sharing.TeamView, link.Draft{
		Alias: "wiki", URL: "https://example.com/old", Rules: []link.Rule{{System: "iOS", URL: "https://example.com/ios"}},
	})
	s.asOwner.get(path+"/edit").submit(path+"/edit", "url", "https://example.com/{*}").follow()
	before := find(t, s.App, "wiki").Version

	for address, text := range map[string]string{
		directory: "example.com/{*}", path: "All clicks", path + "/history": "example.com/old",
		path + "/rules": "iOS → https://example.com/ios",
	} {
		shown := s.asColleague.get(address).want(http.StatusOK, text)
		expect.Equal(t, "forms beside Sign out on "+address, len(shown.find("method", "post")), 1)
		shown.wantNo("/edit")
	}
	for _, tab := range []string{"/edit", "/give", "/restore"} {
		s.asColleague.get(path+tab).want(http.StatusForbidden, "owner")
	}
	for _, form := range []string{"/edit", "/rules", "/archive", "/restore", "/delete", "/share", "/share/PRIVATE",
		"/forward-path", "/history/1/put-back", fmt.Sprint("/give/", s.Admin.User.ID)} {
		s.asColleague.send(path+form, plausible()).want(http.StatusForbidden, "owner")
	}
	expect.Equal(t, "version", find(t, s.App, "wiki").Version, before)
}

func TestAColleaguesEditTouchesNothingElse(t *testing.T) {
	t.Parallel()
	s := newTeam(t)
	path := s.share(sharing.TeamEdit, link.Draft{
		Alias: "wiki", URL: "https://example.com/?utm_source=a", ExpiresAt: new(time.Date(2090, 1, 1, 0, 0, 9, 0, time.UTC)),
		Switches: link.Switches{ForwardQuery: true, SignInRequired: true},
	})
	edit, want := path+"/edit", find(t, s.App, "wiki").Settings
	form, other, owners := s.asColleague.get(edit), s.asColleague.get(edit), s.asOwner.get(edit)
	expect.Equal(t, "fields", slices.Sorted(maps.Keys(form.fields(edit))), []string{"once", "tags", "title", "url", "was"})
	expect.Equal(t, "destination", form.fields(edit).Get("url"), want.URL)
	form.wantNo("Stop sharing")

	owners.submit(edit, "title", "Wiki").follow()
	form.submit(edit, "url", "https://example.com/new", "tags", "docs").follow()
	want.URL, want.Title, want.Tags = "https://example.com/new", "Wiki", []string{"docs"}
	expect.Equal(t, "settings", cmp.Diff(want, find(t, s.App, "wiki").Settings), "")
	s.asOwner.get(path+"/history").want(http.StatusOK, "colleague edited it")

	told := other.submit(edit, "title", "Mine").wantMistake("title", `Someone changed this to "Wiki"`)
	told.submit(edit).follow()
	want.Title = "Mine"
	expect.Equal(t, "settings after the second edit", cmp.Diff(want, find(t, s.App, "wiki").Settings), "")
}

func TestAFormFromBeforeTheLinkWasGivenAway(t *testing.T) {
	t.Parallel()
	s := newTeam(t)
	path := s.share(sharing.TeamEdit, link.Draft{Alias: "wiki", URL: "https://example.com/?utm_source=a"})
	edit := path + "/edit"
	form := s.asOwner.get(edit)
	s.asOwner.get(path + "/give?q=colleague").press("Give").follow()

	told := form.submit(edit, "title", "Wiki", "maxClicks", "5").want(http.StatusForbidden, "only the fields below")
	expect.Equal(t, "title after the refusal", find(t, s.App, "wiki").Title, "")
	told.submit(edit).follow()
	got := find(t, s.App, "wiki")
	expect.Equal(t, "settings", fmt.Sprint(got.Title, got.MaxClicks, got.URL), "Wiki0https://example.com/?utm_source=a")
}

func TestAHiddenDestinationIsNowhere(t *testing.T) {
	t.Parallel()
	s := newTeam(t)
	path := s.share(sharing.TeamEdit, link.Draft{
		Alias: "deck", URL: "https://secret.example.com/old", Switches: link.Switches{ForwardPath: true},
		Rules: []link.Rule{{Weight: 100, URL: "https://secret.example.com/rule"}},
	})
	edit, id := path+"/edit", strings.TrimPrefix(path, "/-/links/")
	s.Visit("deck")
	s.FlushClicks()
	early := s.asColleague.get(edit)
	s.asOwner.get(edit).submit(edit, "url", "https://secret.example.com/new", "password", "open sesame").follow()

	for _, address := range []string{directory, path, edit, path + "/rules", path + "/history"} {
		s.asColleague.get(address).want(http.StatusOK, "Hidden destination").wantNo("secret.example")
	}
	for _, address := range []string{"/-/live/links/" + id, "/-/live/links?page=/-/team&id=" + id,
		"/-/transfer/export?team=1", "/-/transfer/export?team=1&format=jsonl"} {
		s.asColleague.get(address).want(http.StatusOK, "deck").wantNo("secret.example")
	}
	expect.Equal(t, "a search for it", s.asColleague.get(directory+"?search=secret").codes(), "")
	s.asColleague.get(newLink).submit(newLink, "url", "https://example.com/", "alias", "deck").
		wantMistake("alias", "taken").wantNo("secret.example")

	told := early.submit(edit, "url", "https://example.com/", "title", "Deck").want(http.StatusForbidden, "is hidden")
	told.wantNo("secret.example")
	told.submit(edit).follow()
	got := find(t, s.App, "deck")
	expect.Equal(t, "after the edit", fmt.Sprint(got.Title, got.URL, len(got.Rules), got.HasPassword()),
		"Deckhttps://secret.example.com/new1 true")
}

func TestAnyEarlierDestinationIsPutBack(t *testing.T) {
	t.Parallel()
	s := newTeam(t)
	path := s.share(sharing.TeamEdit, link.Draft{Alias: "wiki", URL: "https://one.example.com/"})
	edit, history := path+"/edit", path+"/history"
	for _, destination := range []string{"https://two.example.com/", "https://three.example.com/"} {
		s.asColleague.get(edit).submit(edit, "url", destination).follow()
	}
	tabs := []page{s.asOwner.get(history), s.asColleague.get(history)}
	for _, tab := range tabs {
		tab.press("Put back one.example.com").follow().want(http.StatusOK, "Put back three.example.com").
			wantNo("Put back one.example.com")
	}
	expect.Equal(t, "destination", s.Visit("wiki").Location(), "https://one.example.com/")
	expect.Equal(t, "edits", find(t, s.App, "wiki").Version, 3)

	_, err := s.Domains.BlockHost(t.Context(), s.Admin, "two.example.com", "")
	expect.NoError(t, err)
	tabs[0].press("Put back two.example.com").want(http.StatusUnprocessableEntity, "blocked", "created the link")
}
