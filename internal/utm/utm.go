// Package utm edits the UTM parameters of a destination. They are no option of a link: the dashboard's form and an
// imported table hold them apart, and they are saved as part of the destination.
package utm

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"linkfold/internal/link"
	"linkfold/internal/webaddr"
)

// Names lists the UTM parameters, which are also the names of their fields.
func Names() []string {
	return []string{"utm_source", "utm_medium", "utm_campaign", "utm_term", "utm_content"}
}

// address is a destination cut around its query. net/url would re-encode and reorder it, and a destination must not be
// altered.
type address struct {
	head, fragment string
	pairs          []string
}

// CleanPasted returns the URL in what was typed, without the quotes or brackets of a paste. Text that is no URL comes
// back as it is, for the core to say why.
func CleanPasted(typed string) (destination string, readable bool) {
	u, err := webaddr.Parse(typed)
	if err != nil {
		return typed, false
	}
	return u.String(), true
}

func cutAddress(destination string) address {
	rest, _, _ := strings.Cut(destination, "#")
	head, query, _ := strings.Cut(rest, "?")
	a := address{head: head, fragment: destination[len(rest):]}
	if query != "" {
		a.pairs = strings.Split(query, "&")
	}
	return a
}

func (a address) String() string {
	if len(a.pairs) == 0 {
		return a.head + a.fragment
	}
	return a.head + "?" + strings.Join(a.pairs, "&") + a.fragment
}

// pairsOf returns the pairs that set a parameter, as they are written.
func (a address) pairsOf(name string) []string {
	return slices.DeleteFunc(slices.Clone(a.pairs), func(pair string) bool { return !pairHasName(pair, name) })
}

// set puts pairs where the parameter first stands, or else at the end. With no pairs it removes the parameter.
func (a *address) set(name string, pairs ...string) {
	isNamed := func(pair string) bool { return pairHasName(pair, name) }
	at := slices.IndexFunc(a.pairs, isNamed)
	if at < 0 {
		at = len(a.pairs)
	}
	a.pairs = slices.Insert(slices.DeleteFunc(a.pairs, isNamed), at, pairs...)
}

func pairHasName(pair, name string) bool { return strings.HasPrefix(pair, name+"=") }

// Join is the reverse of Split: it puts a form's "url" and its UTM fields together. changed reports whether the person
// changed a field, and stored is the destination that the form was opened with, or empty. For each parameter, a value
// typed in its field comes first, then one in a pasted destination, then the stored one, byte for byte.
func Join(fields url.Values, changed func(names ...string) bool, stored string) string {
	typed, readable := CleanPasted(strings.TrimSpace(fields.Get("url")))
	if !readable {
		return typed
	}
	before := cutAddress(stored)
	result, pasted := before, changed("url")
	if pasted {
		result = cutAddress(typed)
	}
	shown := Split(stored)
	edited := false
	for _, name := range Names() {
		switch value := strings.TrimSpace(fields.Get(name)); {
		case changed(name) && value != "":
			result.set(name, name+"="+escape(value))
		case changed(name) && !pasted:
			result.set(name)
		case pasted && !changed(name) && shown.Has(name) && len(result.pairsOf(name)) == 0:
			result.set(name, before.pairsOf(name)...)
		default:
			continue
		}
		edited = true
	}
	if pasted && !edited {
		return typed
	}
	return result.String()
}

// Parameter is a UTM parameter's name, and its value as a person would type it.
type Parameter struct{ Name, Value string }

// Set gives a destination these parameters, in place of any that it has under their names. One that has its value
// already stays as it is written. Text that is no URL comes back as it is, for the core to say why.
func Set(typed string, parameters []Parameter) string {
	if len(parameters) == 0 {
		return typed
	}
	destination, readable := CleanPasted(typed)
	if !readable {
		return typed
	}
	result, edited := cutAddress(destination), false
	for _, p := range parameters {
		if !result.has(p) {
			result.set(p.Name, p.Name+"="+escape(p.Value))
			edited = true
		}
	}
	if !edited {
		return typed
	}
	return result.String()
}

// has reports whether the parameter stands in the address once, with this value.
func (a address) has(p Parameter) bool {
	pairs := a.pairsOf(p.Name)
	if len(pairs) != 1 {
		return false
	}
	value, err := url.QueryUnescape(strings.TrimPrefix(pairs[0], p.Name+"="))
	return err == nil && value == p.Value
}

// escapedPercentS matches an escaped %s that stands alone, unlike the one in "50%sale".
var escapedPercentS = regexp.MustCompile(`%25s\b`)

// escape leaves placeholders as they are: those of a forwarded path, such as {*} and %s, and those that advertising
// tools look for, such as {{campaign.name}}.
func escape(value string) string {
	escaped := url.QueryEscape(value)
	for _, kept := range []string{link.WholePath, link.SlashAndPath, link.PathAsSegment, "{", "}"} {
		escaped = strings.ReplaceAll(escaped, url.QueryEscape(kept), kept)
	}
	return escapedPercentS.ReplaceAllLiteralString(escaped, "%s")
}

// Split returns the fields of a form for a destination: one for each UTM parameter, and "url" for the rest. A
// parameter that a field cannot hold stays in "url".
func Split(destination string) url.Values {
	values, a := url.Values{"url": {destination}}, cutAddress(destination)
	for _, name := range Names() {
		pairs := a.pairsOf(name)
		if len(pairs) != 1 {
			continue
		}
		value, err := url.QueryUnescape(strings.TrimPrefix(pairs[0], name+"="))
		if err != nil || value == "" || !utf8.ValidString(value) || strings.ContainsFunc(value, unicode.IsControl) {
			continue
		}
		a.set(name)
		values.Set(name, value)
		values.Set("url", a.String())
	}
	return values
}

// CopyMissing returns the destination to, with those UTM parameters of the destination from that it lacks.
func CopyMissing(from, to string) string {
	destination, readable := CleanPasted(to)
	if !readable && to != "" {
		return to
	}
	source, result := cutAddress(from), cutAddress(destination)
	had := len(result.pairs)
	for _, name := range Names() {
		if len(result.pairsOf(name)) == 0 {
			result.set(name, source.pairsOf(name)...)
		}
	}
	if len(result.pairs) == had {
		return to
	}
	return result.String()
}
