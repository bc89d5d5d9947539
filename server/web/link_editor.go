package web

import (
	"crypto/sha256"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"time"

	"linkfold/internal/link"
	"linkfold/internal/utm"
)

// passwordState is no field. It stands in "was" for the stored password, and changes with it.
const passwordState = "passwordState"

func (d *dashboard) showEdit(r *request) error {
	if err := r.Link.mayEdit(); err != nil {
		return err
	}
	if r.Link.CanManage {
		r.Form.startEdit(optionValues(r.Link.Link, r.Zone))
	} else {
		r.Form.startEdit(colleagueValues(r.Link.Link))
	}
	return d.renderLinkTab(r, "edit", r)
}

// editLink sends only the fields that differ from what the form showed. So it undoes nobody's edit in the meantime,
// and leaves alone what a field cannot hold, such as the seconds of an expiry.
func (d *dashboard) editLink(r *request) error {
	f, l := r.Form, r.Link.Link
	if err := r.Link.mayEdit(); err != nil {
		return err
	}
	if !l.CanManage {
		return d.editAsColleague(r)
	}
	mergeEdit(f, optionValues(l, f.zone(r.Zone)))
	patch := link.Patch{Values: readOptions(f, r.Zone, l.URL), IfVersion: &l.Version}
	patch.Fields = slices.DeleteFunc(link.Fields(), func(option link.Field) bool { return !optionChanged(f, option) })
	if f.Any("password") && f.Any("removePassword") {
		f.reject("password", "Either type a new password or remove the old one.")
	}
	if !f.valid() {
		return errInvalidForm
	}
	_, err := d.Links.Update(r.Context(), r.Actor, l.Key, patch)
	return r.finish(err, r.Link.Path(), "Saved")
}

// mergeEdit is merge, and also tells of the two changes that a person makes outside the field which shows the stored
// value: a password, which is never shown, and a UTM parameter in a pasted destination.
func mergeEdit(f *form, stored url.Values) {
	was := f.original()
	changedByOther := func(name string) bool { return f.values.Has("was") && !sameField(stored, was, name) }
	if f.Any("password", "removePassword") && changedByOther(passwordState) {
		f.reject("password", "Someone changed the password after you opened the form. "+
			"Nothing was saved: save again to put yours in its place.")
	}
	destination, _ := utm.CleanPasted(f.text("url"))
	pasted := utm.Split(destination)
	for _, name := range utm.Names() {
		if pasted.Has(name) && changedByOther(name) && !sameField(stored, pasted, name) {
			f.reject(name, changedMeanwhile(stored.Get(name)))
		}
	}
	f.values.Set(passwordState, was.Get(passwordState))
	f.merge(stored)
}

// optionChanged reports whether the person changed an option in the edit form.
func optionChanged(f *form, option link.Field) bool {
	switch option {
	case link.FieldURL:
		return f.changed("url") || f.changed(utm.Names()...)
	case link.FieldPassword:
		return f.Any("password", "removePassword")
	case link.FieldRules:
		return false // Rules have a form of their own.
	default:
		return f.changed(string(option))
	}
}

// readOptions reads the options in the form of a new link or of an edit. storedURL is empty for a new link.
// A new option that is not a switch needs a line here, one in optionValues, and its field in parts/editor.html.
func readOptions(f *form, viewer *time.Location, storedURL string) link.Draft {
	draft := link.Draft{
		URL:        utm.Join(f.values, f.changed, storedURL),
		Title:      f.text("title"),
		Tags:       f.tags("tags"),
		ActiveFrom: f.dateTime("activeFrom", viewer),
		ExpiresAt:  f.dateTime("expiresAt", viewer),
		MaxClicks:  f.positiveInt("maxClicks"),
		Password:   f.Get("password"),
		Sharing:    f.sharingLevel("sharing"),
	}
	for _, sw := range link.AllSwitches() {
		name := string(sw.Field)
		f.declare(name)
		sw.Set(&draft.Switches, strconv.FormatBool(f.Any(name)))
	}
	return draft
}

// tags reads tags that commas part.
func (f *form) tags(name string) []string {
	tags, err := link.SplitTags(f.text(name))
	if err != nil {
		f.reject(name, err.Error())
	}
	return tags
}

// optionValues writes a link's options as a browser would send them from the form.
func optionValues(l *link.Link, zone *time.Location) url.Values {
	values := utm.Split(l.URL)
	values.Set("zone", zone.String())
	values.Set("title", l.Title)
	values.Set("tags", link.JoinTags(l.Tags))
	values.Set("sharing", l.Sharing.String())
	for name, t := range map[string]time.Time{"activeFrom": l.ActiveFrom, "expiresAt": l.ExpiresAt} {
		if !t.IsZero() {
			values.Set(name, t.In(zone).Format(dateTimeFieldLayout))
		}
	}
	if l.HasPassword() {
		// The hash's salt goes into this and is never shown, so it is of no use for guessing.
		values.Set(passwordState, fmt.Sprintf("%.8x", sha256.Sum256([]byte(l.PasswordHash))))
	}
	if l.MaxClicks > 0 {
		values.Set("maxClicks", strconv.Itoa(l.MaxClicks))
	}
	for _, sw := range link.AllSwitches() {
		if sw.IsSet(l.Switches) {
			values.Set(string(sw.Field), "on")
		}
	}
	return values
}
