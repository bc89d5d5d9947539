package view

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/slack-go/slack"

	"linkfold/internal/link"
	"linkfold/internal/sharing"
)

// maxNamed is how many of those who changed one link a notice names.
const maxNamed = 5

// News is what others have done to one of the user's links.
type News struct {
	Link *link.Link
	// Events has at least one event, and the oldest first.
	Events []link.Event
}

// Notice tells an owner of news about at most ListSize links, and that rest further links have some too.
func (r Renderer) Notice(news []News, rest int) Page {
	total := int64(len(news) + rest)
	gifts := 0
	for _, item := range news {
		if slices.ContainsFunc(item.Events, isGift) {
			gifts++
		}
	}
	var heading markup
	switch {
	case len(news) == 0:
		return Page{}
	case gifts == len(news):
		heading = "You were given " + plural(total, "link") + "."
	case gifts > 0:
		heading = "There is news of " + formatNumber(total) + " of your links."
	case total == 1:
		heading = "A colleague changed one of your links."
	default:
		heading = formatNumber(total) + " of your links were changed by colleagues."
	}
	page := Page{summary: joinLines(heading, shortLink(news[0].Link.ShortURL))}
	page.add(section("*" + heading + "*"))
	for _, item := range news {
		page.add(r.news(item)...)
	}
	if rest > 0 {
		more := "And " + formatNumber(int64(rest)) + " more. Each link's history in the dashboard says what changed."
		page.add(sectionWithButton(more, Button{Action: ActionList}.element("List your links")))
	}
	return page
}

func (r Renderer) news(item News) []slack.Block {
	l := item.Link
	var parts []slack.RichTextSectionElement
	var edits []link.Event
	for _, event := range item.Events {
		if isGift(event) {
			// What was done before the gift was done to somebody else's link.
			gift := truncate(event.User.Name, 100) + " gave you this link.\n" + titleLine(l)
			parts, edits = []slack.RichTextSectionElement{richTextWords(gift), r.destinationOf(l)}, nil
		} else {
			edits = append(edits, event)
		}
	}
	if len(parts) > 0 && len(edits) > 0 {
		parts = append(parts, richTextWords("\n"))
	}
	if len(edits) > 0 {
		parts = append(parts, r.edits(edits)...)
	}
	buttons := []*slack.ButtonBlockElement{linkButton(l, ActionShow, "Open")}
	first := slices.IndexFunc(edits, func(event link.Event) bool { return event.EarlierDestination() != "" })
	if first >= 0 && edits[first].EarlierDestination() != l.URL {
		putBack := Button{Action: ActionPutBack, Link: l.ID(), Version: edits[first].Version}
		buttons = append(buttons, putBack.element("Put the earlier destination back"))
	}
	return []slack.Block{section(boldLink(l.ShortURL)), richText(parts...), buttonRow(buttons...)}
}

// edits says who made events, and what they come to together.
func (r Renderer) edits(events []link.Event) []slack.RichTextSectionElement {
	lead := "Changed by " + authors(events)
	if len(events) > 1 {
		lead += ", in " + english.Plural(len(events), "edit", "")
	}
	changes := netChanges(events)
	if len(changes) == 0 {
		return []slack.RichTextSectionElement{richTextWords(lead + ", and it is as it was.")}
	}
	parts := []slack.RichTextSectionElement{richTextWords(lead + ".")}
	for _, change := range changes {
		field := link.Field(change.Field)
		parts = append(parts, richTextWords("\n"+cmp.Or(field.Label(), change.Field)+": "),
			r.changedValue(field, change.From), richTextWords(" → "), r.changedValue(field, change.To))
	}
	return parts
}

func (r Renderer) changedValue(field link.Field, value string) slack.RichTextSectionElement {
	_, isSwitch := link.SwitchOf(field)
	switch {
	case value == "":
		value = "none"
	case field == link.FieldURL:
		return r.destination(value)
	case field == link.FieldSharing:
		level, _ := sharing.Parse(value)
		value = level.Label()
	case isSwitch && value == link.On:
		value = "on"
	case isSwitch:
		value = "off"
	default:
		value = "“" + truncate(value, 100) + "”"
	}
	return richTextWords(oneLine(value))
}

func authors(events []link.Event) string {
	var names []string
	for _, event := range events {
		if name := oneLine(truncate(event.User.Name, 100)); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if len(names) > maxNamed {
		names = append(names[:maxNamed], english.Plural(len(names)-maxNamed, "other", ""))
	}
	return english.WordSeries(names, "and")
}

// netChanges returns each field's value before the first of events and after the last, where the two differ.
func netChanges(events []link.Event) (changes []link.Change) {
	for _, event := range events {
		for _, change := range event.Changes {
			at := slices.IndexFunc(changes, func(known link.Change) bool { return known.Field == change.Field })
			if at < 0 {
				changes = append(changes, change)
			} else {
				changes[at].To = change.To
			}
		}
	}
	return slices.DeleteFunc(changes, func(change link.Change) bool { return change.From == change.To })
}

func isGift(event link.Event) bool {
	return slices.ContainsFunc(event.Changes, func(change link.Change) bool {
		return strings.EqualFold(change.Field, link.FieldOwner.Label())
	})
}

// PutBack shows a link that has an earlier destination again. It names the destination that this replaced, which a
// later edit may have set, and has a button that returns to it.
func (r Renderer) PutBack(l *link.Link, replaced string) Page {
	page := r.Card("The earlier destination is back:", l)
	page.add(
		richText(richTextWords("Until now it led to "), r.destination(replaced)),
		buttonRow(pageButton(Button{Action: ActionPutBack, Link: l.ID(), Version: l.Version}, "Undo")),
	)
	return page
}
