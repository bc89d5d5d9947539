package sharing_test

import (
	"testing"

	"linkfold/internal/sharing"
)

func TestParseTakesWhatPeopleType(t *testing.T) {
	for text, want := range map[string]sharing.Level{
		"PRIVATE": sharing.Private, " private ": sharing.Private, "Team": sharing.TeamView, "team view": sharing.TeamView,
		"TEAM_EDIT": sharing.TeamEdit, "team-edit": sharing.TeamEdit, "The team can edit": sharing.TeamEdit,
	} {
		if got, ok := sharing.Parse(text); !ok || got != want {
			t.Errorf("%q reads as %v, %v", text, got, ok)
		}
	}
	for _, text := range []string{"", "public", "teams", "1"} {
		if got, ok := sharing.Parse(text); ok {
			t.Errorf("%q reads as %v", text, got)
		}
	}
}
