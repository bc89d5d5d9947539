package web

import (
	"cmp"
	"net/http"
	"strconv"
	"strings"

	"linkfold/internal/fault"
	"linkfold/internal/link"
)

// maxCursors bounds the cursors that an address carries for the way back. Before them comes the first page.
const maxCursors = 30

type linksPage struct {
	*request
	// Filter is the form of the search; the page's own Form shortens.
	Filter  *form
	Domains []string
	Links   []*link.Link
	Pager   pager
	// Created is the link that was just shortened. Existed is set if the user already had it.
	Created *link.Link
	Existed bool
	// ArchiveAddress is the address of the same search in the archive, if it finds something there.
	ArchiveAddress string
	// Result is the change to many links that has just ended.
	Result *bulkRun

	// filter is what the address selects.
	filter link.Filter
}

// Filtered reports whether a search or filter is in force.
func (p *linksPage) Filtered() bool {
	return len(nonEmptyValues(p.Filter.values, filterParameters())) > 0
}

// HasToolbar is false for a list that would be empty whatever its filters.
func (p *linksPage) HasToolbar() bool {
	return len(p.Links) > 0 || p.Filtered() || p.ArchiveAddress != "" || p.Pager.Previous != "" || !p.Filter.valid()
}

// ExportAddress is the address of a file with the links of all the list's pages, and no others.
func (p *linksPage) ExportAddress(format string) string {
	query := nonEmptyValues(p.Filter.values, filterParameters())
	if p.DaysLabel() != "" {
		query.Set("zone", p.Zone.String())
	}
	query.Set("status", cmp.Or(query.Get("status"), string(link.Current)))
	query.Set("format", format)
	if p.InDirectory() {
		query.Set(teamParameter, "1")
	}
	return exportPath + "?" + query.Encode()
}

// Owners offers everyone and the viewer, and keeps another user whom the address names.
func (p *linksPage) Owners() []choice {
	own := strconv.FormatInt(p.Actor.User.ID, 10)
	choices := []choice{{Label: "Everyone’s"}, {Value: own, Label: "Mine"}}
	chosen := p.Filter.Get("owner")
	if p.filter.OwnerID != 0 && chosen != own {
		other := choice{Value: chosen, Label: "One user’s"}
		if len(p.Links) > 0 {
			other.Label = p.Links[0].Owner.Name
		}
		choices = append(choices, other)
	}
	return choices
}

func (d *dashboard) showLinks(r *request) error {
	domains, err := d.domainChoices(r)
	if err != nil {
		return err
	}
	query := r.URL.Query()
	p := &linksPage{request: r, Filter: newForm(query), Domains: domains, Existed: query.Has("existed")}
	if id := query.Get("made"); id != "" {
		p.Created, err = d.linkByID(r, id)
		if err != nil && !fault.Is(err, fault.NotFound) {
			return err
		}
		// The list's own addresses do not announce the link again.
		r.setAddress(r.AddressWith("made", "", "existed", ""))
	}
	if err := d.fillList(r, p, link.Newest); err != nil {
		return err
	}
	return d.render(r, "links", "Links", p)
}

// fillList gives the page its links, or else the mistake in its filters.
func (d *dashboard) fillList(r *request, p *linksPage, defaultOrder link.Order) error {
	if p.Filter.values.Has("zone") {
		// A list's days are those of its viewer, like the dates in its rows.
		r.setAddress(r.AddressWith("zone", ""))
	}
	var err error
	if p.Result, err = d.takeResult(r); err != nil {
		return err
	}
	p.filter, err = filterOf(r.URL.RawQuery, r.Zone)
	p.filter.Team = r.InDirectory()
	if err == nil {
		order := cmp.Or(link.Order(p.Filter.Get("order")), defaultOrder)
		err = d.readList(r, p, link.Query{Filter: p.filter, Order: order, First: pageSize})
	}
	if !p.Filter.addMistakes(err) {
		return err
	}
	p.Filter.moveMistakesToTop()
	r.status = http.StatusUnprocessableEntity
	return nil
}

// readList reads one page and counts nothing, so that its time does not depend on how many links there are.
func (d *dashboard) readList(r *request, p *linksPage, query link.Query) error {
	// The core pages forwards only, so the address keeps the cursors that led here.
	cursors := strings.FieldsFunc(p.Filter.Get("after"), func(c rune) bool { return c == '.' })
	if last := len(cursors) - 1; last >= 0 {
		query.After = cursors[last]
		p.Pager.Previous = r.AddressWith("after", strings.Join(cursors[:last], "."))
	}
	found, err := d.Links.List(r.Context(), r.Actor, query)
	if err != nil {
		return err
	}
	if found.HasNext {
		cursors = append(cursors[max(0, len(cursors)-maxCursors):], found.Cursor(len(found.Links)-1))
		p.Pager.Next = r.AddressWith("after", strings.Join(cursors, "."))
	}
	p.Links = found.Links
	// A search puts the link that it names first, whatever its count.
	if r.InDirectory() && query.Order == link.MostClicked && query.Search == "" {
		sortByClicks(p.Links)
	}

	isSearch := query.Search != "" || len(query.Tags) > 0
	if query.Status != "" || query.After != "" || len(found.Links) > 0 && !isSearch {
		return nil
	}
	query.Status = link.Archived
	query.First = 0
	archived, err := d.Links.List(r.Context(), r.Actor, query)
	if archived.HasNext {
		p.ArchiveAddress = r.AddressWith("status", string(link.Archived))
	}
	return err
}

// shorten handles the form above the list of links.
func (d *dashboard) shorten(r *request) error {
	if r.Form.Any("options") {
		r.setAddress(newLinkPath)
		return d.showNewLink(r)
	}
	return d.create(r, link.Draft{URL: r.Form.Get("url"), ForceNew: r.Form.Any("forceNew")})
}

// create makes a link and shows it above the list.
func (d *dashboard) create(r *request, draft link.Draft) error {
	l, created, err := d.Links.Create(r.Context(), r.Actor, draft)
	if err != nil {
		return err
	}
	if created {
		return r.redirect(home+"?made="+l.ID(), "")
	}
	return r.redirect(home+"?existed=1&made="+l.ID(), "")
}
