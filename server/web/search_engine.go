package web

import (
	"cmp"
	"encoding/json"
	"fmt"
	"html"
	"strings"

	"linkfold/server/redirect"
)

const (
	searchEnginePath = "/-/opensearch.xml"
	suggestionsPath  = redirect.FindPath + "/suggestions"
)

// searchEngineDescription takes the addresses of the icon, of a search and of its suggestions.
const searchEngineDescription = `<?xml version="1.0" encoding="UTF-8"?>
<OpenSearchDescription xmlns="http://a9.com/-/spec/opensearch/1.1/">
  <ShortName>Linkfold</ShortName>
  <Description>Open your team's links by name.</Description>
  <InputEncoding>UTF-8</InputEncoding>
  <Image width="16" height="16" type="image/svg+xml">%s</Image>
  <Url type="text/html" method="get" template="%s"/>
  <Url type="application/x-suggestions+json" method="get" template="%s"/>
</OpenSearchDescription>
`

// searchAddress is the address of a search, with a browser's placeholder for the words.
func (d *dashboard) searchAddress(placeholder string) string {
	return d.Domains.BaseURL() + redirect.FindPath + "?q=" + placeholder
}

// describeSearchEngine needs no session, since browsers fetch the description without cookies.
func (d *dashboard) describeSearchEngine(r *request) error {
	base := d.Domains.BaseURL()
	r.w.Header().Set("Content-Type", "application/opensearchdescription+xml")
	_, _ = fmt.Fprintf(r.w, searchEngineDescription, // It fails only if the browser has left.
		html.EscapeString(base+d.assets.path("logo.svg")),
		html.EscapeString(d.searchAddress("{searchTerms}")),
		html.EscapeString(base+suggestionsPath+"?q={searchTerms}"))
	return nil
}

// suggestLinks answers the address bar in OpenSearch's form: what was typed, the names, and their descriptions.
// A stranger gets no names.
func (d *dashboard) suggestLinks(r *request) error {
	query := r.URL.Query()
	search := redirect.ParseSearch(d.Domains, query)
	names, descriptions := []string{}, []string{}
	if r.signedIn() && search.Name != "" && len(search.Words) == 0 {
		var onlyDomain string
		if len(search.Domains) == 1 {
			onlyDomain = search.Domains[0].Name
		}
		near, err := d.Links.Suggest(r.Context(), r.Actor, onlyDomain, search.Name, maxNearLinks)
		if err != nil {
			return err
		}
		for _, l := range near {
			// A name keeps its domain unless a search for the bare name starts there.
			name := l.Domain + "/" + l.Code
			if !strings.Contains(query.Get("q"), "/") && l.DomainID == search.Domains[0].ID {
				name = l.Code
			}
			names = append(names, name)
			descriptions = append(descriptions, cmp.Or(l.Title, displayURL(l.URL)))
		}
	}
	r.w.Header().Set("Content-Type", "application/x-suggestions+json")
	answer := []any{query.Get("q"), names, descriptions}
	_ = json.NewEncoder(r.w).Encode(answer) // It fails only if the browser has left.
	return nil
}
