package web

import (
	"net/http"
	"net/url"
	"strings"

	"linkfold/internal/link"
	"linkfold/internal/webaddr"
	"linkfold/server/redirect"
)

// maxNearLinks is how many links are suggested for a name.
const maxNearLinks = 6

type missingPage struct {
	*request
	// Name is what was asked for, on Domain.
	Name string
	Near []*link.Link
	// SearchAddress is what a browser takes as a search engine's address.
	SearchAddress string
}

// VisitAddress opens a link from the host that has the session, and whatever scheme its own domain answers on.
// A link that forwards paths gets the one that followed the mistyped name.
func (p *missingPage) VisitAddress(l *link.Link) string {
	path := l.Code
	typed, own := strings.Split(p.Name, "/"), strings.Count(l.Code, "/")+1
	if l.ForwardPath && len(typed) > own {
		path += "/" + strings.Join(typed[own:], "/")
	}
	return redirect.VisitAddress(l.Domain, "/"+webaddr.EscapePath(path))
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
