package view

import (
	"github.com/slack-go/slack"

	"linkfold/internal/link"
)

// Preview is what anyone may know of a link. The pages in this file are seen by
// a whole channel, outsiders included, so they are drawn from nothing else and have no buttons.
type Preview struct {
	ShortURL string
	link.Answer
}

// Shared is the message that puts links into a channel in the name of a Slack user.
func Shared(slackUserID string, previews []Preview) Page {
	page := Page{}
	for _, p := range previews {
		about := p.about()
		if len(previews) > 1 && p.Outcome == link.Redirect {
			about = "→ " + abridged(p.Destination, 50)
		}
		page.summary = lines(page.summary, escape(p.ShortURL))
		page.blocks = append(page.blocks, section(lines("*"+address(p.ShortURL)+"*", about)))
	}
	page.blocks = append(page.blocks, footnote("Shared by <@"+escape(slackUserID)+">"))
	return page
}

// Unfurl is what appears under a message that holds a short link. It is zero when there is nothing to say.
func Unfurl(p Preview) Page {
	if about := p.about(); about != "" {
		return Page{blocks: []slack.Block{section(about)}}
	}
	return Page{}
}

// about shows the destination as text: were it a link, readers would go around the short one.
func (p Preview) about() markup {
	switch p.Outcome {
	case link.Redirect:
		var title, varies markup
		if p.Title != "" {
			title = "*" + short(p.Title, 200) + "*"
		}
		if p.Varies {
			varies = "Some visitors are sent elsewhere."
		}
		return lines(title, "→ "+abridged(p.Destination, 120), varies)
	case link.NeedsPassword:
		return "🔒 This link asks for a password."
	case link.NeedsConfirmation:
		return "This link can be opened only a limited number of times."
	case link.Gone, link.Blocked:
		return "This link no longer works."
	default:
		return ""
	}
}
