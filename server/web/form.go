package web

import (
	"cmp"
	"errors"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"linkfold/internal/budget"
	"linkfold/internal/fault"
)

// dateTimeFieldLayout is how a datetime-local field writes its value.
const dateTimeFieldLayout = "2006-01-02T15:04"

// form holds what was typed and what is wrong with it, so that a page can show both again.
// Fields carry the names that the core gives in a [fault.Error].
type form struct {
	values   url.Values
	mistakes map[string]string
	// Problem is a mistake that belongs to no field of the form.
	Problem string
	// unsaved is set on a form that was sent only to be shown again, as when it asks for one more row.
	unsaved bool
}

func newForm(values url.Values) *form {
	if values == nil {
		values = url.Values{}
	}
	return &form{values: values, mistakes: map[string]string{}}
}

// Get returns a field as it was typed.
func (f *form) Get(name string) string { return f.values.Get(name) }

// Any reports whether one of the fields holds something.
func (f *form) Any(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return f.Get(name) != "" })
}

// Field describes a field to the templates in parts/fields.html.
func (f *form) Field(name, label string) field {
	return field{
		Name: name, Label: label, Type: "text",
		Value: f.Get(name), Values: f.values[name], Mistake: f.mistakes[name],
	}
}

// declare makes fields part of the form though they were not sent, so that their mistakes show beside them.
func (f *form) declare(names ...string) {
	for _, name := range names {
		f.values.Set(name, f.Get(name))
	}
}

// setDefaults gives values to the fields that were not sent.
func (f *form) setDefaults(defaults url.Values) {
	for name, values := range defaults {
		if !f.values.Has(name) {
			f.values[name] = values
		}
	}
}

func (f *form) valid() bool { return len(f.mistakes) == 0 && f.Problem == "" }

// errInvalidForm is what a handler returns when reading its form has found mistakes, which the form then holds.
var errInvalidForm = errors.New("the form has mistakes")

// submit returns the handler of a posted form. It runs action, which answers the request. If action returns a mistake
// that the person can mend, the form takes the mistake, and showForm shows it again with what was typed.
func submit(action, showForm handler) handler {
	return func(r *request) error {
		err := action(r)
		if errors.Is(err, errInvalidForm) || r.Form.addMistakes(err) {
			return showForm(r)
		}
		return err
	}
}

// reject puts a message beside a field, or above the form if that field was not sent.
func (f *form) reject(name, message string) {
	if f.values.Has(name) {
		f.mistakes[name] = message
	} else {
		f.Problem = strings.TrimSpace(f.Problem + " " + message)
	}
}

// addMistakes adds err to the form if the person can mend all of it there, and reports whether it did.
func (f *form) addMistakes(err error) bool {
	mistakes := fault.All(err)
	unmendable := func(mistake *fault.Error) bool { return !canMend(mistake) }
	if len(mistakes) == 0 || slices.ContainsFunc(mistakes, unmendable) || errors.Is(err, budget.ErrNoRoom) {
		return false
	}
	for _, mistake := range mistakes {
		f.reject(mistake.Field, mistake.Message)
	}
	return true
}

// canMend reports whether the person can get past an error by changing the form or by sending it again.
func canMend(mistake *fault.Error) bool {
	return mistake.IsMistake() || mistake.Code == fault.RateLimited
}

// moveMistakesToTop is for a page whose fields are folded away, or have no room for a mistake beside them.
func (f *form) moveMistakesToTop() {
	for _, name := range slices.Sorted(maps.Keys(f.mistakes)) {
		f.Problem = strings.TrimSpace(f.Problem + " " + f.mistakes[name])
	}
	clear(f.mistakes)
}

func (f *form) text(name string) string { return strings.TrimSpace(f.Get(name)) }

// words reads a list whose items cannot hold spaces, so that spaces part them too.
func (f *form) words(name string) []string {
	return strings.FieldsFunc(f.Get(name), func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
}

// positiveInt reads a whole number above zero. An empty field gives nil.
func (f *form) positiveInt(name string) *int {
	if f.text(name) == "" {
		return nil
	}
	n, err := strconv.Atoi(f.text(name))
	if err != nil || n < 1 {
		f.reject(name, "Enter a whole number, 1 or more, in digits only.")
	}
	return &n
}

// zone is the time zone that the form was shown in, which may no longer be the viewer's.
func (f *form) zone(viewer *time.Location) *time.Location {
	return zoneNamed(cmp.Or(f.Get("zone"), viewer.String()))
}

// dateTime reads a date and time in the form's zone. An empty field gives nil.
func (f *form) dateTime(name string, viewer *time.Location) *time.Time {
	text := f.text(name)
	if text == "" {
		return nil
	}
	zone := f.zone(viewer)
	t, err := time.ParseInLocation(dateTimeFieldLayout, text, zone)
	switch {
	case err != nil || t.IsZero():
		f.reject(name, "Enter a date and a time, such as 2031-03-04T09:30.")
	case t.Format(dateTimeFieldLayout) != text:
		f.reject(name, "That time does not exist in "+zone.String()+", where the clocks go forward that night.")
	}
	return &t
}

// field is one control with its label. Templates change it with the functions in templates.go.
type field struct {
	Name, Label, Value, Mistake string
	Values, Suggestions         []string
	Type, Hint, Placeholder     string
	Required, Focus             bool
	Choices                     []choice
}

// choice is one entry of a select, or of a group of radio buttons or check boxes.
type choice struct{ Value, Label, Hint string }

// Has reports whether the choice with this value is chosen.
func (f field) Has(value string) bool { return slices.Contains(f.Values, value) }
