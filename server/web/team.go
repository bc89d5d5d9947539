package web

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"linkfold/internal/link"
	"linkfold/internal/text"
)

const (
	teamPath = "/-/team"
	// teamParameter stands for the team directory in a list position and in an export.
	teamParameter = "team"
)

type teamPage struct {
	*linksPage
	// SearchEngine is the address that a browser needs to open links by name from its address bar.
	SearchEngine string
}

// showTeam shows the directory of the links that are shared with the team.
func (d *dashboard) showTeam(r *request) error {
	domains, err := d.domainChoices(r)
	if err != nil {
		return err
	}
	p := &linksPage{request: r, Filter: newForm(r.URL.Query()), Domains: domains}
	if err := d.fillList(r, p, link.MostClicked); err != nil {
		return err
	}
	page := &teamPage{linksPage: p, SearchEngine: d.searchAddress("%s")}
	return d.render(r, "team", "Team directory", page)
}

// sortByClicks goes by the counts that the rows show, behind which the stored order lags.
func sortByClicks(links []*link.Link) {
	slices.SortStableFunc(links, func(a, b *link.Link) int { return cmp.Compare(b.Clicks, a.Clicks) })
}

// InDirectory reports whether the page is the team directory.
func (r *request) InDirectory() bool { return r.URL.Path == teamPath }

// TeamSearchAddress is the address of the list's search in the team directory.
func (p *linksPage) TeamSearchAddress() string {
	return teamPath + "?" + url.Values{"search": {p.Filter.Get("search")}}.Encode()
}

// suggestTeamTags offers the tags of the team's most used links, so that its cost does not grow with the directory.
func (d *dashboard) suggestTeamTags(r *request) error {
	query := link.Query{Filter: link.Filter{Team: true}, Order: link.MostClicked, First: link.MaxPage}
	found, err := d.Links.List(r.Context(), r.Actor, query)
	if err != nil {
		return err
	}
	prefix := text.Fold(r.URL.Query().Get("prefix"))
	names := []string{}
	for _, l := range found.Links {
		for _, tag := range l.Tags {
			if strings.HasPrefix(text.Fold(tag), prefix) {
				names = append(names, text.Fold(tag))
			}
		}
	}
	slices.Sort(names)
	names = slices.Compact(names)
	return sendJSON(r, names[:min(len(names), suggestedTags)])
}
