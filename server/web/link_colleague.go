package web

import (
	"net/http"
	"net/url"
	"slices"

	"linkfold/internal/fault"
	"linkfold/internal/link"
	"linkfold/internal/utm"
)

// Editable reports whether to offer the edit form. The core has the last word on each change.
func (l linkView) Editable() bool { return l.CanEdit && l.openToChanges() }

// Manageable reports whether to offer every other change.
func (l linkView) Manageable() bool { return l.CanManage && l.openToChanges() }

// Offers reports whether to offer a change of one option.
func (l linkView) Offers(option link.Field) bool { return l.MayChange(option) && l.openToChanges() }

func (l linkView) openToChanges() bool {
	return l.Page.MayWrite() && (!l.TakenDown || l.Page.Actor.IsAdmin())
}

// OfColleague reports whether the viewer sees the link only because it is shared.
func (l linkView) OfColleague() bool { return !l.CanManage }

// mayEdit says why the viewer gets no edit form, if they get none.
func (l linkView) mayEdit() error {
	if l.Editable() {
		return nil
	}
	return l.refusal("change this link")
}

// mayManage says why the viewer gets none of the link's other forms, if they get none.
func (l linkView) mayManage() error {
	if l.Manageable() {
		return nil
	}
	return l.refusal("do this")
}

func (l linkView) refusal(action string) error {
	if err := l.Page.Actor.MayWrite(); err != nil {
		return err
	}
	if l.TakenDown {
		return fault.New(fault.Forbidden, "", "An admin took this link down, and only an admin can change it.")
	}
	return fault.New(fault.Forbidden, "", "Only its owner, %s, or an editor or admin can %s.", l.Owner.Name, action)
}

// colleagueValues writes the options that a colleague may change as a browser would send them. Their form has no UTM
// fields, so the destination is whole.
func colleagueValues(l *link.Link) url.Values {
	values := url.Values{"title": {l.Title}, "tags": {link.JoinTags(l.Tags)}}
	if l.MayChange(link.FieldURL) {
		values.Set("url", l.URL)
	}
	return values
}

// editAsColleague is editLink for someone who may change only the destination, the title and the tags.
func (d *dashboard) editAsColleague(r *request) error {
	f, l := r.Form, r.Link.Link
	stored := colleagueValues(l)
	// The form may have been opened before the link was given away, or its destination was protected.
	isRefused := func(option link.Field) bool { return optionChanged(f, option) && !l.MayChange(option) }
	if slices.ContainsFunc(link.Fields(), isRefused) || f.changed(utm.Names()...) {
		f.Problem = "You may change only the fields below. Nothing was saved: save again to keep your changes to them."
		r.status = http.StatusForbidden
	}
	f.keepOnly(stored)
	f.merge(stored)
	patch := link.Patch{IfVersion: &l.Version}
	patch.Values = link.Draft{URL: f.text("url"), Title: f.text("title"), Tags: f.tags("tags")}
	patch.Fields = slices.DeleteFunc(link.Fields(), func(option link.Field) bool { return !f.changed(string(option)) })
	if !f.valid() {
		return errInvalidForm
	}
	_, err := d.Links.Update(r.Context(), r.Actor, l.Key, patch)
	return r.finish(err, r.Link.Path(), "Saved")
}
