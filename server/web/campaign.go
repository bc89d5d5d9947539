package web

import (
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// campaignFields names the UTM parameters. They are no setting of a link: the form edits them in its destination.
func campaignFields() []string {
	return []string{"utm_source", "utm_medium", "utm_campaign", "utm_term", "utm_content"}
}

// address is a destination cut around its query. net/url would re-encode and reorder the rest, which must stay as it is.
type address struct {
	head, fragment string
	pairs          []string
}

func cutAddress(destination string) address {
	var a address
	if at := strings.IndexByte(destination, '#'); at >= 0 {
		destination, a.fragment = destination[:at], destination[at:]
	}
	head, query, _ := strings.Cut(destination, "?")
	if a.head = head; query != "" {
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

// withCampaign returns the form's destination with each UTM field that is filled in, in place of the destination's own.
func withCampaign(f *form) string {
	destination := f.text("url")
	for _, name := range campaignFields() {
		if value := f.text(name); value != "" && destination != "" {
			a := cutAddress(destination)
			a.pairs = slices.DeleteFunc(a.pairs, func(pair string) bool { return strings.HasPrefix(pair, name+"=") })
			a.pairs = append(a.pairs, name+"="+url.QueryEscape(value))
			destination = a.String()
		}
	}
	return destination
}

// withoutCampaign moves a destination's UTM parameters into their fields. One that a field cannot hold stays put.
func withoutCampaign(destination string) url.Values {
	values, a := url.Values{"url": {destination}}, cutAddress(destination)
	a.pairs = slices.DeleteFunc(a.pairs, func(pair string) bool {
		name, escaped, _ := strings.Cut(pair, "=")
		value, err := url.QueryUnescape(escaped)
		plain := err == nil && value != "" && utf8.ValidString(value) && !strings.ContainsFunc(value, unicode.IsControl)
		if !plain || values.Has(name) || !slices.Contains(campaignFields(), name) {
			return false
		}
		values.Set(name, value)
		return true
	})
	if len(values) > 1 {
		values.Set("url", a.String())
	}
	return values
}
