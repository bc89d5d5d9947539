package web_test

import (
	"net/http"
	"testing"

	"linkfold/internal/link"
	"linkfold/internal/sharing"
	"linkfold/test/expect"
)

func TestAPlaceholderBringsTheOffer(t *testing.T) {
	t.Parallel()
	s := newTeam(t)
	quick := s.asOwner.get("/-/").submit("/-/", "url", "https://example.com/search?q=%s").follow()
	quick.press("Forward the path").follow().want(http.StatusOK, "/some/page leads to example.com/search?q=some").
		wantNo("seems to have a placeholder")
	expect.Equal(t, "visit", s.Visit(quick.codes()+"/cats").Location(), "https://example.com/search?q=cats")

	edit := s.share(sharing.TeamEdit, link.Draft{Alias: "jira", URL: "https://example.com/"}) + "/edit"
	s.asColleague.get(edit).submit(edit, "url", "https://example.com/browse/{*}").follow().
		want(http.StatusOK, "only if owner has the link forward paths").wantNo("/forward-path")
	forwarding := s.asOwner.get(edit).submit(edit).follow().press("Forward the path").follow()
	expect.Equal(t, "the destination to open", textOf(forwarding.first("href", "https://example.com/browse/")),
		"example.com/browse/{*}")
	expect.Equal(t, "visit", s.Visit("jira/ABC-123").Location(), "https://example.com/browse/ABC-123")
}

func TestTheUTMFieldsKeepPlaceholders(t *testing.T) {
	t.Parallel()
	s := newTeam(t)
	s.asOwner.get(newLink).submit(newLink, "url", "https://example.com/{1}?q=%s#{*}", "alias", "find",
		"utm_source", "go {*}", "utm_medium", "%s", "utm_campaign", "50%sale", "utm_term", "{2}").follow()
	made := find(t, s.App, "find")
	expect.Equal(t, "destination", made.URL,
		"https://example.com/{1}?q=%s&utm_source=go+{*}&utm_medium=%s&utm_campaign=50%25sale&utm_term={2}#{*}")

	edit := "/-/links/" + made.ID() + "/edit"
	s.asOwner.get(edit).submit(edit, "utm_source", "{*:segment}{/*}", "utm_campaign", "").follow()
	expect.Equal(t, "after an edit", find(t, s.App, "find").URL,
		"https://example.com/{1}?q=%s&utm_source={*:segment}{/*}&utm_medium=%s&utm_term={2}#{*}")
}
