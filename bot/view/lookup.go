package view

import (
	"unicode/utf8"

	"github.com/slack-go/slack"

	"linkfold/internal/link"
)

// FewLinks is how many links a page lists beside its subject.
const FewLinks = 5

// Miss is a name for which the user has no link to see.
type Miss struct {
	// Typed is the name as it was typed. Alias and Domain are what a link of that name would have.
	Typed, Alias, Domain string
	// Hint is the advice for a name that may be a mistyped command.
	Hint string
	Near []*link.Link
}

// Missing answers a name that finds no link, with the near ones and an offer to make it.
func (r Renderer) Missing(miss Miss) Page {
	heading := "Neither you nor the team has a link called " + code(miss.Typed) + "."
	page := Page{title: "Links", summary: "No link has that name.", blocks: []slack.Block{section(heading)}}
	if miss.Hint != "" {
		page = Problem(miss.Hint).Append(page)
	}
	page = page.Append(r.Near(miss.Near))
	if miss.Alias == "" || utf8.RuneCountInString(miss.Alias) > link.MaxCodeLength {
		return page
	}
	command := r.Command + " URL as " + miss.Alias
	if miss.Domain != "" {
		command += " domain " + miss.Domain
	}
	offer := "To make it, type " + code(command) + "."
	if r.HasForms {
		create := Button{Action: ActionCreate, Alias: miss.Alias, Domain: miss.Domain}.element("Make this link")
		page.add(sectionWithButton(offer, create.WithStyle(slack.StylePrimary)))
	} else {
		page.add(section(offer))
	}
	page.add(footnote("If you pasted linked text, Slack passed on only its words: paste the address itself."))
	return page
}

// Near lists the links that someone may have meant. It is zero if there are none.
func (r Renderer) Near(links []*link.Link) Page { return r.group("Did you mean one of these?", links) }

// Namesakes lists the links that other domains have under one name. It is zero if there are none.
func (r Renderer) Namesakes(links []*link.Link) Page { return r.group("On other domains", links) }

func (r Renderer) group(heading markup, links []*link.Link) Page {
	if len(links) == 0 {
		return Page{}
	}
	page := Page{blocks: []slack.Block{section("*" + heading + "*")}}
	page.add(r.entries(links[:min(len(links), FewLinks)])...)
	return page
}

// Forwarded shows where a link sends a path. rest is the escaped path after the link's name.
func (r Renderer) Forwarded(l *link.Link, rest string) Page {
	address := l.ShortURL + "/" + rest
	destination := r.destinationOf(l)
	if !l.DestinationHidden {
		destination = r.destination(l.DestinationFor(rest))
	}
	buttons := []*slack.ButtonBlockElement{linkButton(l, ActionShow, "Open "+truncate(l.Code, 64))}
	if r.canPost(l) {
		share := Button{Action: ActionShare, Link: l.ID(), Rest: rest}.element("Share to channel")
		buttons = append(buttons, share.WithStyle(slack.StylePrimary))
	}
	return Page{title: "Short link", summary: shortLink(address), blocks: []slack.Block{
		section(boldLink(address)), richText(richTextWords(titleLine(l)), destination), r.details(l), buttonRow(buttons...),
	}}
}
