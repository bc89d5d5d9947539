package web

import (
	"encoding/base64"
	"net/url"
	"strings"
)

const (
	// positionSeparator parts a link's ID from the list position that follows it in a path. No ID holds it.
	positionSeparator = "~"
	// maxPositionBytes keeps a link's address within the 8 KiB that proxies commonly allow.
	maxPositionBytes = 5000
)

// A list position is the filters, order and page of the list of links or the team directory, as a query. The path of a
// link's pages carries it, as /-/links/ID~POSITION/edit. So each browser tab has its own, and every form of those pages
// passes it on.

// listPositionOf returns the position that an address of the list shows, or that an address of a link's page carries.
// Any other address, or a damaged one, gives the start of the whole list.
func listPositionOf(address string) string {
	path, query, _ := strings.Cut(address, "?")
	switch path {
	case home:
	case teamPath:
		query = teamParameter + "=1&" + query
	default:
		segment, _, _ := strings.Cut(strings.TrimPrefix(path, linksPath), "/")
		_, encoded, _ := strings.Cut(segment, positionSeparator)
		decoded, err := base64.RawURLEncoding.DecodeString(encoded)
		if err != nil {
			return ""
		}
		query = string(decoded)
	}
	values, _ := url.ParseQuery(query) // The list too goes by the parameters that it can read.
	return nonEmptyValues(values, append(filterParameters(), "order", "after", teamParameter)).Encode()
}

// nonEmptyValues returns those of the named parameters that hold something.
func nonEmptyValues(values url.Values, names []string) url.Values {
	picked := url.Values{}
	for _, name := range names {
		// Of any parameter but the tags, only the first value counts.
		given := values[name]
		if name != "tag" && name != "tags" {
			given = given[:min(len(given), 1)]
		}
		for _, value := range given {
			if value != "" {
				picked.Add(name, value)
			}
		}
	}
	return picked
}

// position returns the list position of the request's page.
func (r *request) position() url.Values {
	values, _ := url.ParseQuery(listPositionOf(r.Here())) // It has just been encoded.
	return values
}

// fromDirectory reports whether the page is the team directory, or that of a link which belongs there: one that was
// opened from it, or a colleague's.
func (r *request) fromDirectory() bool {
	position := r.position()
	return position.Has(teamParameter) || len(position) == 0 && r.Link.Link != nil && r.Link.OfColleague()
}

// ListAddress is the address of the list that the request's link was opened from.
func (r *request) ListAddress() string {
	path, position := home, r.position()
	if r.fromDirectory() {
		path = teamPath
	}
	position.Del(teamParameter)
	return strings.TrimSuffix(path+"?"+position.Encode(), "?")
}

// ListName names the list at ListAddress.
func (r *request) ListName() string {
	if r.fromDirectory() {
		return "Team directory"
	}
	return "Links"
}

// Path is the link's own page, which remembers the position in the list that it was opened from.
func (l linkView) Path() string {
	position := listPositionOf(l.Page.Here())
	if position == "" || len(position) > maxPositionBytes {
		return linksPath + l.ID()
	}
	return linksPath + l.ID() + positionSeparator + base64.RawURLEncoding.EncodeToString([]byte(position))
}
