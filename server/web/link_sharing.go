package web

import (
	"strings"

	"linkfold/internal/domain"
	"linkfold/internal/link"
	"linkfold/internal/sharing"
)

// sharingChoices returns the levels of sharing as a form offers them.
func sharingChoices() []choice {
	hints := map[sharing.Level]string{
		sharing.Private:  "Only its owner, editors and admins can find it.",
		sharing.TeamView: "It is in the directory, with its destination, owner and counts.",
		sharing.TeamEdit: "Colleagues can also change its destination, title and tags.",
	}
	var choices []choice
	for _, level := range sharing.Levels() {
		choices = append(choices, choice{Value: level.String(), Label: level.Label(), Hint: hints[level]})
	}
	return choices
}

// describeDefaultSharing says what a new link gets on each of the domains, so that it holds whichever is chosen.
func describeDefaultSharing(domains []domain.Domain) string {
	names := map[sharing.Level][]string{}
	for _, listed := range domains {
		names[listed.DefaultSharing] = append(names[listed.DefaultSharing], listed.Name)
	}
	if len(names) == 1 {
		return domains[0].DefaultSharing.Label() + "."
	}
	var sentences []string
	for _, level := range []sharing.Level{sharing.TeamEdit, sharing.TeamView} {
		if len(names[level]) > 0 {
			sentences = append(sentences, level.Label()+" on "+strings.Join(names[level], ", ")+".")
		}
	}
	if len(names[sharing.Private]) > 0 {
		sentences = append(sentences, "Private elsewhere.")
	}
	return strings.Join(sentences, " ")
}

// sharingLevel reads a level of sharing. An empty field gives nil.
func (f *form) sharingLevel(name string) *sharing.Level {
	if f.text(name) == "" {
		return nil
	}
	level, ok := sharing.Parse(f.text(name))
	if !ok {
		f.reject(name, "Choose one of the ways to share.")
	}
	return &level
}

// Shared reports whether the team can see the link.
func (l linkView) Shared() bool { return l.Sharing.IsShared() }

// TeamEdits reports whether the team can edit the link.
func (l linkView) TeamEdits() bool { return l.Sharing == sharing.TeamEdit }

// shareLink is the button that shares a private link. In a tab that has not heard that the team can edit the link by
// now, it does not take that right away.
func (d *dashboard) shareLink(r *request) error {
	if r.Link.Shared() {
		return d.setSharing(r, r.Link.Sharing)
	}
	return d.setSharing(r, sharing.TeamView)
}

// changeSharing is a button that names the level to set, so that pressing it twice does no harm.
func (d *dashboard) changeSharing(r *request) error {
	level, ok := sharing.Parse(r.PathValue("level"))
	if !ok {
		return noSuchPage()
	}
	return d.setSharing(r, level)
}

func (d *dashboard) setSharing(r *request, level sharing.Level) error {
	patch := link.PatchOf(link.Draft{Sharing: &level})
	_, err := d.Links.Update(r.Context(), r.Actor, r.Link.Key, patch)
	toast := level.Label() + " /" + r.Link.Code
	if level == sharing.Private {
		toast = "/" + r.Link.Code + " is private"
	}
	return r.finish(err, dashboardPathOr(r.Form.Get("back"), r.Link.Path()), toast)
}
