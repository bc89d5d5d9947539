package web

import (
	"net/http"
	"net/url"

	"linkfold/internal/link"
	"linkfold/internal/sharing"
	"linkfold/internal/webaddr"
	"linkfold/server/redirect"
)

const (
	missingPath = redirect.MissingPath
	// maxNearLinks is how many links are suggested for a name.
	maxNearLinks = 6
)

type missingPage struct {
	*request
	// Name is what was asked for, on Domain.
	Name string
	Near []*link.Link
	// SearchAddress is what a browser takes as a search engine's address.
	SearchAddress string
}

// Levels lists the choices of sharing.
func (*missingPage) Levels() []choice {
	var choices []choice
	for _, level := range sharing.Levels() {
		choices = append(choices, choice{Value: level.String(), Label: level.Label()})
	}
	return choices
}

// VisitAddress opens a link from the host that has the session, and whatever scheme its own domain answers on.
func (*missingPage) VisitAddress(l *link.Link) string {
	return redirect.VisitAddress(l.Domain, "/"+webaddr.EscapePath(l.Code))
}

// showMissing helps someone who has asked for a name that has no link. The redirect handler serves it in place.
func (d *dashboard) showMissing(r *request) (err error) {
	query := r.URL.Query()
	p := &missingPage{request: r, Name: query.Get("name"), SearchAddress: d.searchAddress("%s")}
	r.Domain, err = d.Domains.Find(r.Context(), query.Get("domain"))
	if err != nil {
		return err
	}
	p.Near, err = d.Links.Suggest(r.Context(), r.Actor, r.Domain.Name, p.Name, maxNearLinks)
	if err != nil {
		return err
	}
	r.Form.setDefaults(url.Values{"alias": {p.Name}, "sharing": {r.Domain.DefaultSharing.String()}})
	r.status = http.StatusNotFound
	return d.render(r, "missing", "No such link", p)
}
