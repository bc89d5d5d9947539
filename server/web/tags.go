package web

import (
	"net/url"
	"slices"
	"strings"

	"linkfold/internal/fault"
	"linkfold/internal/link"
	"linkfold/internal/text"
)

const (
	tagsPath = "/-/tags"

	renameTagAction = "rename-tag"
	deleteTagAction = "delete-tag"
)

type tagsPage struct {
	*listPage[link.TagCount]
	// Cut is set if there are more tags than the core lists at once.
	Cut    bool
	Result *bulkRun
}

func (d *dashboard) showTags(r *request) error {
	result, err := d.takeResult(r)
	if err != nil {
		return err
	}
	tags, err := d.Links.Tags(r.Context(), r.Actor, "", link.MaxTagList)
	if err != nil {
		return err
	}
	isCut := len(tags) == link.MaxTagList
	if search := strings.TrimSpace(r.URL.Query().Get("q")); isCut && search != "" {
		// The tags beyond the first can be found only by how they start.
		starting, err := d.Links.Tags(r.Context(), r.Actor, search, link.MaxTagList)
		if err != nil {
			return err
		}
		tags = append(tags, starting...)
		slices.SortFunc(tags, func(a, b link.TagCount) int { return strings.Compare(a.Name, b.Name) })
		tags = slices.CompactFunc(tags, func(a, b link.TagCount) bool { return a.Name == b.Name })
	}
	list := newListPage(r, tags, func(tag link.TagCount) string { return tag.Name })
	return d.render(r, "tags", "Tags", &tagsPage{listPage: list, Cut: isCut, Result: result})
}

// tagPage asks before a tag is renamed, merged or deleted.
type tagPage struct {
	*request
	Name string
	// Back is the address of the list of tags.
	Back    string
	Deletes bool
	tagUse
	// Into is the tag that has the new name already, if the rename would be a merge.
	Into string
	// IntoUse counts its links.
	IntoUse tagUse
}

// tagUse counts the links that have a tag, archived ones included.
type tagUse struct {
	// Links are those that the viewer manages, and OfColleagues the others that are shared with the team.
	Links, OfColleagues int64
}

// All is the sum of both.
func (u tagUse) All() int64 { return u.Links + u.OfColleagues }

func (d *dashboard) countTag(r *request, name string) (use tagUse, err error) {
	filter := link.Filter{Tag: name, IncludeArchived: true}
	use.Links, err = d.Links.Count(r.Context(), r.Actor, filter)
	if err != nil || r.Actor.ReachesAllLinks() {
		return use, err
	}
	filter.Team = true
	shared, err := d.Links.Count(r.Context(), r.Actor, filter)
	if err != nil {
		return use, err
	}
	filter.OwnerID = r.Actor.User.ID
	ownShared, err := d.Links.Count(r.Context(), r.Actor, filter)
	use.OfColleagues = shared - ownShared
	return use, err
}

// withTag reads the tag and what is to happen to it, counts its links, and calls h.
func (d *dashboard) withTag(h func(*tagPage) error) handler {
	return func(r *request) (err error) {
		if err := r.Actor.MayWrite(); err != nil {
			return err
		}
		if !r.Posted() {
			r.Form = newForm(r.URL.Query())
		}
		p := &tagPage{request: r, Name: r.Form.text("name"), Back: dashboardPathOr(r.Form.Get("list"), tagsPath)}
		p.Deletes = r.PathValue("change") == "delete"
		if !p.Deletes && r.PathValue("change") != "rename" {
			return noSuchPage()
		}
		// To the core, no tag means every link.
		if text.Fold(p.Name) == "" {
			return fault.Invalid("", "Name the tag.")
		}
		if p.tagUse, err = d.countTag(r, p.Name); err != nil {
			return err
		}
		return h(p)
	}
}

func (d *dashboard) showTag(p *tagPage) error {
	p.Form.setDefaults(url.Values{"to": {p.Name}})
	p.setAddress(p.URL.Path + "?" + url.Values{"name": {p.Name}, "list": {p.Back}}.Encode())
	return d.render(p.request, "tag", "Tag · "+p.Name, p)
}

func (d *dashboard) submitTag(p *tagPage) error {
	action := func(*request) error { return d.startTagChange(p) }
	return submit(action, func(*request) error { return d.showTag(p) })(p.request)
}

func (d *dashboard) startTagChange(p *tagPage) (err error) {
	name, to := "“"+p.Name+"”", p.Form.text("to")
	run := bulkRun{Total: p.All(), Back: p.Back}
	if p.Deletes {
		run.Action, run.Title, run.Past = deleteTagAction, "Delete the tag "+name, "Removed "+name+" from"
		return d.startRun(p.request, run)
	}
	p.Form.declare("to")
	run.Action, run.Title, run.Past = renameTagAction, "Rename the tag "+name, "Renamed "+name+" to “"+to+"” on"
	if folded := text.Fold(to); folded != "" && folded != text.Fold(p.Name) {
		if p.IntoUse, err = d.countTag(p.request, to); err != nil {
			return err
		}
	}
	if p.IntoUse.All() > 0 && p.All() > 0 {
		p.Into = to
		// The form agrees to a merge by naming the tag that it was warned of.
		if p.Form.Get("into") != to {
			p.Form.unsaved = true
			return d.showTag(p)
		}
		run.Title, run.Past = "Merge the tag "+name, "Merged "+name+" into “"+to+"” on"
	}
	return d.startRun(p.request, run)
}

func (d *dashboard) takeTagStep(r *request, run *bulkRun, f *form) (progress link.Progress, err error) {
	if run.Action == deleteTagAction {
		progress, err = d.Links.DeleteTag(r.Context(), r.Actor, f.Get("name"), run.Next)
	} else {
		progress, err = d.Links.RenameTag(r.Context(), r.Actor, f.Get("name"), f.Get("to"), run.Next)
	}
	// The core counts here the links that it passes over, which were not "so already".
	progress.Unchanged = 0
	return progress, err
}
