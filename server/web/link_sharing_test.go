package web_test

import (
	"net/http"
	"testing"

	"linkfold/internal/domain"
	"linkfold/internal/link"
	"linkfold/internal/sharing"
	"linkfold/test/expect"
)

func TestOnePressSharesAndUnshares(t *testing.T) {
	t.Parallel()
	s := newTeam(t)
	made := s.asOwner.get("/-/").submit("/-/", "url", "https://example.com/").follow()
	code := made.codes()
	path := "/-/links/" + find(t, s.App, code).ID()
	s.asColleague.get(path).want(http.StatusNotFound)
	stale := s.asOwner.get(path)

	shared := made.press("Share with the team").follow().want(http.StatusOK, "The team can view /"+code)
	s.asColleague.get(path).want(http.StatusOK)
	shared.press("Let the team edit").follow()
	stale.press("Share with the team").follow()
	expect.Equal(t, "after a press in an older tab", find(t, s.App, code).Sharing, sharing.TeamEdit)

	list := s.asOwner.get("/-/").want(http.StatusOK, "Team can edit")
	for range 2 {
		list.press("Stop sharing").wantRedirect("/-/")
	}
	s.asColleague.get(path).want(http.StatusNotFound)
	s.asOwner.get(path+"/history").want(http.StatusOK, "SharingPrivateThe team can view", "The team can editPrivate")
	s.asOwner.post(path + "/share/WORLD").want(http.StatusNotFound)
}

func TestADomainsDefaultAppliesUnlessThePersonChooses(t *testing.T) {
	t.Parallel()
	s := newTeam(t)
	_, err := s.Domains.Add(t.Context(), s.Admin, "go.example.org", domain.Patch{})
	expect.NoError(t, err)
	const settings = "/-/domains/go.example.org"
	admin := signedIn(t, s.App, s.AdminKey)
	one, two, three := admin.get(settings), admin.get(settings), admin.get(settings)
	one.submit(settings, "defaultSharing", "TEAM_EDIT").follow().want(http.StatusOK, "The team can edit")
	two.submit(settings, "rootUrl", "https://example.com/").follow().want(http.StatusOK, "The team can edit")
	three.submit(settings, "defaultSharing", "TEAM_VIEW").wantMistake("defaultSharing", `"The team can edit"`)

	form := s.asOwner.get(newLink).want(http.StatusOK, "The team can edit on go.example.org. Private elsewhere.")
	for _, c := range []struct {
		alias, domain, chosen string
		want                  sharing.Level
	}{
		{"one", "", "", sharing.Private},
		{"two", "go.example.org", "", sharing.TeamEdit},
		{"three", "go.example.org", "PRIVATE", sharing.Private},
		{"four", "", "TEAM_VIEW", sharing.TeamView},
	} {
		fields := []string{"url", "https://example.com/", "alias", c.alias, "domain", c.domain}
		if c.chosen != "" {
			fields = append(fields, "sharing", c.chosen)
		}
		// The choice, or that none was made, outlasts a mistake.
		form.submit(newLink, append(fields, "maxClicks", "x")...).submit(newLink, "maxClicks", "", "domain", c.domain).
			follow()
		made, err := s.Links.Find(t.Context(), s.Admin, c.alias, c.domain)
		expect.NoError(t, err)
		expect.Equal(t, c.alias, made.Sharing, c.want)
	}
	form.submit(newLink, "url", "https://example.com/", "sharing", "world").wantMistake("sharing", "Choose one")
}

func TestTheEditFormSetsSharing(t *testing.T) {
	t.Parallel()
	s := newTeam(t)
	edit := s.share(sharing.Private, link.Draft{Alias: "wiki", URL: "https://example.com/"}) + "/edit"
	one, two := s.asOwner.get(edit), s.asOwner.get(edit)
	one.submit(edit, "sharing", "TEAM_EDIT").follow()
	two.submit(edit, "title", "Wiki").follow()
	expect.Equal(t, "after an edit of another field", find(t, s.App, "wiki").Sharing, sharing.TeamEdit)
}
