package web_test

import (
	"net/http"
	"testing"

	"linkfold/internal/link"
	"linkfold/internal/sharing"
	"linkfold/test/expect"
)

func TestAnAliasWithSlashesAndDots(t *testing.T) {
	t.Parallel()
	s := newTeam(t)
	made := s.asOwner.get(newLink+"?alias=docs/v1.2/logo.png").submit(newLink, "url", "https://example.com/").follow()
	expect.Equal(t, "listed", made.codes(), "docs/v1.2/logo.png")
	overview := made.click("class", "name clip").want(http.StatusOK)
	for name, kind := range map[string]string{"png": "image/png", "svg": "image/svg+xml"} {
		file := overview.click("download", "docs-v1.2-logo.png."+name)
		expect.Equal(t, "QR code", file.Header.Get("Content-Type"), kind)
	}
}

func TestTakenLeadsToALinkThatThePersonMaySee(t *testing.T) {
	t.Parallel()
	s := newTeam(t)
	wiki := s.share(sharing.TeamEdit, link.Draft{Alias: "wiki", URL: "https://wiki.example.com/"})
	diary := s.share(sharing.Private, link.Draft{Alias: "diary", URL: "https://diary.example.com/"})
	form := s.asColleague.get(newLink + "?url=https://example.com/")

	told := form.submit(newLink, "alias", "WIKI").wantMistake("alias", "wiki.example.com")
	told.click("href", wiki+"/edit").want(http.StatusOK, "lets the team edit it")
	refused := form.submit(newLink, "alias", "diary").wantMistake("alias", "taken")
	refused.wantNo(diary)
	refused.wantNo("diary.example.com")
}

func TestOnePressTakesUpADeletedName(t *testing.T) {
	t.Parallel()
	s := newTeam(t)
	for _, alias := range []string{"wiki", "menu"} {
		s.asOwner.post(s.share(sharing.Private, link.Draft{Alias: alias, URL: "https://example.com/"}) + "/delete").follow()
	}
	const form = newLink + "?alias=wiki&url=https://example.com/new"
	s.asColleague.get(form).submit(newLink).want(http.StatusUnprocessableEntity).wantNo("reclaimAlias")

	offered := s.asOwner.get(form).submit(newLink, "title", "Kept").want(http.StatusUnprocessableEntity)
	offered.submit(newLink).want(http.StatusUnprocessableEntity)
	asked, _ := attribute(offered.first("name", "reclaimAlias"), "value")
	offered.submit(newLink, "alias", "menu", "reclaimAlias", asked).want(http.StatusUnprocessableEntity)
	expect.Equal(t, "before the press", s.Visit("wiki").Status, http.StatusGone)

	for range 2 {
		offered.press("Reclaim the name").follow().want(http.StatusOK, "Your short link is ready", "Kept")
	}
	expect.Equal(t, "after the press", s.Visit("wiki").Location(), "https://example.com/new")
}

func TestAnAliasBeneathAColleaguesForwardingLinkKeepsTheForm(t *testing.T) {
	t.Parallel()
	s := newTeam(t)
	s.share(sharing.TeamView, link.Draft{
		Alias: "wiki", URL: "https://wiki.example.com/", Switches: link.Switches{ForwardPath: true},
	})
	s.asColleague.get(newLink).submit(newLink, "url", "https://example.com/", "alias", "wiki/mine", "title", "Kept").
		wantMistake("alias", "would take visits").submit(newLink, "alias", "mine").follow().want(http.StatusOK, "Kept")
}
