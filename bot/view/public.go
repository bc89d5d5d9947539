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
		description := p.Description()
		if len(previews) > 1 && p.Outcome == link.Redirect {
			description = []slack.Block{plainFootnote("→ " + abbreviateURL(p.Location, 50))}
		}
		page.summary = joinLines(page.summary, shortLink(p.ShortURL))
		page.add(section(boldLink(p.ShortURL)))
		page.add(description...)
	}
	page.add(footnote("Shared by <@" + escape(slackUserID) + ">"))
	return page
}

// Description is what appears under a short link, and is empty when there is nothing to say. It shows the destination
// as text: were it a link, readers would go around the short one. It has no rich text, which an unfurl may not hold.
func (p Preview) Description() []slack.Block {
	switch p.Outcome {
	case link.Redirect:
		var blocks []slack.Block
		if p.Title != "" {
			blocks = append(blocks, plainSection(truncate(p.Title, 200)))
		}
		blocks = append(blocks, plainFootnote("→ "+abbreviateURL(p.Location, 120)))
		if p.Varies {
			blocks = append(blocks, footnote("Some visitors are sent elsewhere."))
		}
		return blocks
	case link.NeedsPassword:
		return []slack.Block{section("🔒 This link asks for a password.")}
	case link.NeedsConfirmation:
		return []slack.Block{section("This link can be opened only a limited number of times.")}
	case link.NeedsSignIn:
		return []slack.Block{section("🔒 This link is for staff, who sign in to open it.")}
	case link.Gone, link.Blocked:
		return []slack.Block{section("This link no longer works.")}
	default:
		return nil
	}
}
