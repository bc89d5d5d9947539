package web

import (
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"linkfold/internal/fault"
	"linkfold/internal/link"
)

// selection is the links that someone picked in a list: some rows, or all that matched when the list was shown. It
// travels in the fields of each form, so every browser tab has its own.
type selection struct {
	// Fields pass the selection on to the next request.
	Fields url.Values
	// List is the address of the list to return to.
	List string
	// All is set if filter says which links are meant. Otherwise keys does.
	All    bool
	filter link.Filter
	keys   []link.Key
}

// readSelection reads the fields of the template "selection-bar".
func readSelection(f *form) (selection, error) {
	s := selection{Fields: url.Values{}, List: dashboardPathOr(f.Get("list"), ""), All: f.Any("all")}
	path, query, _ := strings.Cut(s.List, "?")
	if path != home && path != teamPath {
		return s, damagedSelection()
	}
	s.Fields.Set("list", s.List)
	if s.All {
		err := s.readFilter(f, query)
		return s, err
	}
	// The box for the whole page holds all of its IDs, so that it works without script.
	ids := strings.Fields(strings.Join(f.values["id"], " "))
	if len(ids) > link.MaxPage {
		return s, damagedSelection()
	}
	for _, id := range ids {
		key, err := link.ParseID(id)
		if err != nil {
			return s, damagedSelection()
		}
		if !slices.Contains(s.keys, key) {
			s.keys = append(s.keys, key)
			s.Fields.Add("id", id)
		}
	}
	return s, nil
}

// readFilter takes the list's own filter, and ends it at the moment when the list was shown.
func (s *selection) readFilter(f *form, query string) error {
	shown, err := time.Parse(time.RFC3339Nano, f.Get("shown"))
	if err != nil || !f.Any("listZone") {
		return damagedSelection()
	}
	s.filter, err = filterOf("zone="+url.QueryEscape(f.Get("listZone"))+"&"+query, time.UTC)
	if err != nil {
		return err
	}
	s.filter.Team = s.InDirectory()
	if s.filter.CreatedTo == nil || shown.Before(*s.filter.CreatedTo) {
		s.filter.CreatedTo = &shown
	}
	for _, name := range []string{"all", "shown", "listZone"} {
		s.Fields.Set(name, f.Get(name))
	}
	return nil
}

func damagedSelection() error {
	return fault.Invalid("", "The selection is damaged, so nothing was done. Select the links again.")
}

// InDirectory reports whether the links were selected in the team directory.
func (s selection) InDirectory() bool { return strings.HasPrefix(s.List, teamPath) }

// ListName names the list at List.
func (s selection) ListName() string {
	if s.InDirectory() {
		return "Team directory"
	}
	return "Links"
}

func (s selection) isEmpty() bool { return !s.All && len(s.keys) == 0 }

// listAfterChange is List, at its first page if the change may have emptied the later ones.
func (s selection) listAfterChange() string {
	if s.All {
		return withParameter(s.List, "after", "")
	}
	return s.List
}

// withParameter returns an address with one parameter set, or removed if value is empty.
func withParameter(address, name, value string) string {
	path, rawQuery, _ := strings.Cut(address, "?")
	query, _ := url.ParseQuery(rawQuery) // The list has been shown at this address, so it can be read.
	query.Del(name)
	if value != "" {
		query.Set(name, value)
	}
	return strings.TrimSuffix(path+"?"+query.Encode(), "?")
}

// previewedLinks is how many of the selected links a page names.
const previewedLinks = 5

// selectionSize is what a selection holds at the moment.
type selectionSize struct {
	// Total counts the selected links that still exist, and Count those of them that the action is open to.
	Total, Count int64
	// Preview is the first few of the latter.
	Preview []*link.Link
}

// LeftOut is how many links the viewer has no right to change in this way.
func (s selectionSize) LeftOut() int64 { return s.Total - s.Count }

// Unnamed is how many links Preview leaves out.
func (s selectionSize) Unnamed() int64 { return s.Count - int64(len(s.Preview)) }

func (d *dashboard) measure(r *request, s selection, needs right) (selectionSize, error) {
	if s.All {
		return d.measureMatching(r, s.filter, needs)
	}
	var size selectionSize
	links, err := d.Links.GetMany(r.Context(), r.Actor, s.keys)
	for _, l := range links {
		if l == nil {
			continue
		}
		size.Total++
		if r.View(l).grants(needs) {
			size.Count++
			size.Preview = append(size.Preview, l)
		}
	}
	size.Preview = size.Preview[:min(len(size.Preview), previewedLinks)]
	return size, err
}

func (d *dashboard) measureMatching(r *request, filter link.Filter, needs right) (size selectionSize, err error) {
	size.Total, err = d.Links.Count(r.Context(), r.Actor, filter)
	if err != nil {
		return size, err
	}
	size.Count = size.Total
	if needs == rightToManage && filter.Team && !r.Actor.ReachesAllLinks() {
		if filter.OwnerID != 0 && filter.OwnerID != r.Actor.User.ID {
			return selectionSize{Total: size.Total}, nil
		}
		filter.OwnerID = r.Actor.User.ID
		size.Count, err = d.Links.Count(r.Context(), r.Actor, filter)
		if err != nil {
			return size, err
		}
	}
	first, err := d.Links.List(r.Context(), r.Actor, link.Query{Filter: filter, First: previewedLinks})
	size.Preview = first.Links
	return size, err
}

// countMatching tells the list's script how many links "all that match" is. The list itself counts nothing.
func (d *dashboard) countMatching(r *request) error {
	s, err := readSelection(newForm(r.URL.Query()))
	if err != nil {
		return err
	}
	if !s.All {
		return damagedSelection()
	}
	count, err := d.Links.Count(r.Context(), r.Actor, s.filter)
	if err != nil {
		return err
	}
	return sendJSON(r, []string{strconv.FormatInt(count, 10)})
}

// right is what an action needs of each link. The core has the last word.
type right string

const (
	rightToSee    right = "see"
	rightToEdit   right = "edit"
	rightToManage right = "manage"
)

func (l linkView) grants(needed right) bool {
	return needed == rightToSee || needed == rightToEdit && l.Editable() || l.Manageable()
}

// Selectable reports whether the page's rows can be selected.
func (r *request) Selectable() bool { return r.MayWrite() && (r.URL.Path == home || r.InDirectory()) }

// IDs is the value of the box that selects the whole page.
func (p *linksPage) IDs() string {
	ids := make([]string, len(p.Links))
	for i, l := range p.Links {
		ids[i] = l.ID()
	}
	return strings.Join(ids, " ")
}

// Shown is the moment after which a new link does not belong to "all that match". It lies after each of the rows,
// though another node's clock may have stamped one a little ahead.
func (p *linksPage) Shown() string {
	const maxSkew = time.Minute
	shown := p.Now
	for _, l := range p.Links {
		if !l.CreatedAt.Before(shown) && l.CreatedAt.Sub(p.Now) < maxSkew {
			shown = l.CreatedAt
		}
	}
	return shown.Truncate(time.Microsecond).Add(time.Microsecond).UTC().Format(time.RFC3339Nano)
}
