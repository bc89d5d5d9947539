package web

import (
	"maps"
	"net/url"
	"slices"
	"strings"

	"linkfold/internal/fault"
	"linkfold/internal/sharing"
)

// An edit form carries what it held when it was opened, in the field that {{template "was"}} writes. That tells the
// person's own changes from those that someone else has saved meanwhile.

// startEdit gives a form that was not sent the stored values of what it edits.
func (f *form) startEdit(stored url.Values) {
	if !f.values.Has("was") {
		f.setDefaults(stored)
		f.values.Set("was", stored.Encode())
	}
}

// original returns what an edit form held when it was opened.
func (f *form) original() url.Values {
	values, _ := url.ParseQuery(f.Get("was")) // What is damaged counts as changed.
	return values
}

// keepOnly drops the fields that stored lacks, from what was typed and from what the form held when it was opened.
func (f *form) keepOnly(stored url.Values) {
	isDropped := func(name string, _ []string) bool { return !stored.Has(name) && name != "was" }
	maps.DeleteFunc(f.values, isDropped)
	if f.values.Has("was") {
		was := f.original()
		maps.DeleteFunc(was, isDropped)
		f.values.Set("was", was.Encode())
	}
}

// changed reports whether the person changed one of the fields. Saving only those undoes nobody else's edit.
func (f *form) changed(names ...string) bool {
	was := f.original()
	return slices.ContainsFunc(names, func(name string) bool { return !sameField(f.values, was, name) })
}

// ifChanged returns value for a patch if the person changed the named field, and otherwise nil.
func ifChanged[T any](f *form, name string, value T) *T {
	if f.changed(name) {
		return &value
	}
	return nil
}

// merge brings a form that was sent up to date with what is stored now. A field that only someone else has changed
// takes their value. One that both have changed gets a mistake that says so, and saving again replaces theirs.
func (f *form) merge(stored url.Values) {
	if !f.values.Has("was") {
		return
	}
	was := f.original()
	names := slices.Concat(slices.Collect(maps.Keys(stored)), slices.Collect(maps.Keys(was)))
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		switch {
		case sameField(stored, was, name) || sameField(stored, f.values, name):
		case sameField(f.values, was, name):
			f.values[name] = stored[name]
		default:
			f.reject(name, changedMeanwhile(shownValue(name, stored[name])))
		}
	}
	f.values.Set("was", stored.Encode())
}

// shownValue writes a field's value in the words that its control shows.
func shownValue(name string, values []string) string {
	value := strings.Join(values, ", ")
	if level, ok := sharing.Parse(value); ok && (name == "sharing" || name == "defaultSharing") {
		return level.Label()
	}
	return value
}

func changedMeanwhile(theirs string) string {
	what := "changed this to " + fault.Quote(theirs)
	if theirs == "" {
		what = "cleared this"
	}
	return "Someone " + what + " after you opened the form. Nothing was saved: save again to put yours in its place."
}

// sameField takes a field that is missing for an empty one.
func sameField(a, b url.Values, name string) bool {
	return strings.Join(a[name], "\n") == strings.Join(b[name], "\n")
}
