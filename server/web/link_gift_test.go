package web_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"linkfold/internal/account"
	"linkfold/internal/link"
	"linkfold/internal/sharing"
	"linkfold/test/expect"
)

func TestGivingALinkAway(t *testing.T) {
	t.Parallel()
	s := newTeam(t)
	for i := range 30 {
		_, err := s.Accounts.CreateUser(t.Context(), s.Admin, fmt.Sprint("builder ", i), account.Member)
		expect.NoError(t, err)
	}
	private := s.share(sharing.Private, link.Draft{Alias: "notes", URL: "https://example.com/"})
	everyone := s.asOwner.get(private+"/give").want(http.StatusOK, "you will no longer see it", "Search by name")
	expect.Equal(t, "people listed", strings.Count(everyone.Body, "Give to "), 10)
	s.asOwner.get(private+"/give?q=owner").want(http.StatusOK, "No colleague has that name")

	found := s.asOwner.get(private + "/give?q=+COLL+")
	for range 2 {
		found.press("Give").wantRedirect("/-/")
	}
	s.asOwner.get("/-/").want(http.StatusOK, "Gave /notes to colleague")
	s.asColleague.get(private+"/history").want(http.StatusOK, "owner gave it a new owner", "Ownerownercolleague")

	shared := s.share(sharing.TeamView, link.Draft{Alias: "wiki", URL: "https://example.com/"})
	s.asOwner.get(shared + "/give?q=colleague").press("Give").wantRedirect(shared)
	expect.Equal(t, "the colleague's links", s.asColleague.get("/-/").codes(), "wiki notes")
}

func TestAGiftToSomeoneWhoHasLeftIsRefused(t *testing.T) {
	t.Parallel()
	s := newTeam(t)
	leaver := s.NewActor("leaver", account.Member)
	form := s.asOwner.get(s.share(sharing.Private, link.Draft{Alias: "wiki", URL: "example.com"}) + "/give?q=leaver")
	_, err := s.Accounts.UpdateUser(t.Context(), s.Admin, leaver.User.ID, account.UserPatch{Disabled: new(true)})
	expect.NoError(t, err)
	form.press("Give").want(http.StatusUnprocessableEntity, "disabled", "Give this link to a colleague")
	expect.Equal(t, "owner", find(t, s.App, "wiki").Owner.Name, "owner")
}
