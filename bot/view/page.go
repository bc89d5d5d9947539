// Package view draws everything that people see in Slack. It does no I/O, keeps
// users' text as text, and stays within Block Kit's limits for any link.
package view

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/slack-go/slack"
)

// Renderer draws pages for one user in one place.
type Renderer struct {
	// Command is the slash command as it is installed.
	Command string
	// Now is the present in the user's zone.
	Now     time.Time
	UserID  int64
	SlackID string
	// ReachesAllLinks is set for an editor or an admin.
	ReachesAllLinks bool
	// BaseURL is where the dashboard is.
	BaseURL string
	// CanShare is set where there is a conversation to post in.
	CanShare bool
	// HasForms is set where forms can be opened.
	HasForms bool
	// IsBlocked reports whether an admin has blocked a destination.
	IsBlocked func(destination string) bool
}

// Page is one reply. It can be shown as a message, a modal or the Home tab.
type Page struct {
	title string
	// summary is what a notification shows. Slack does not take it verbatim, so it holds no titles or tags.
	summary markup
	blocks  []slack.Block
	// submit and state are set on a form.
	submit, state string
}

// IsZero reports whether there is nothing to show.
func (p Page) IsZero() bool { return len(p.blocks) == 0 }

// IsForm reports whether only a modal can show the page.
func (p Page) IsForm() bool { return p.submit != "" }

func (p *Page) add(blocks ...slack.Block) { p.blocks = append(p.blocks, blocks...) }

// Append returns the page with another below it.
func (p Page) Append(next Page) Page {
	p.blocks = slices.Concat(p.blocks, next.blocks)
	return p
}

// HasImage reports whether Slack must download something to show the page.
func (p Page) HasImage() bool { return slices.ContainsFunc(p.blocks, isImage) }

// WithoutImage is the page for a Slack that cannot reach us.
func (p Page) WithoutImage() Page {
	p.blocks = slices.DeleteFunc(slices.Clone(p.blocks), isImage)
	return p
}

// WithoutSharing is a card for a modal, which has no conversation to share in.
func (p Page) WithoutSharing() Page {
	isShare := func(element slack.BlockElement) bool {
		button, ok := element.(*slack.ButtonBlockElement)
		return ok && button.ActionID == string(ActionShare)
	}
	p.blocks = slices.Clone(p.blocks)
	for i, block := range p.blocks {
		if row, ok := block.(*slack.ActionBlock); ok {
			p.blocks[i] = slack.NewActionBlock("", slices.DeleteFunc(slices.Clone(row.Elements.ElementSet), isShare)...)
		}
	}
	return p
}

func isImage(block slack.Block) bool { return block.BlockType() == slack.MBTImage }

// Message is the page as a private reply. Unfurling is off, since Slack's crawler would visit the links in it.
func (p Page) Message() *slack.WebhookMessage {
	return &slack.WebhookMessage{
		ResponseType: slack.ResponseTypeEphemeral, Text: string(p.summary), Blocks: &slack.Blocks{BlockSet: p.blocks},
		UnfurlLinks: new(false), UnfurlMedia: new(false),
	}
}

// Post is the page as the arguments of chat.postMessage.
func (p Page) Post() slack.MsgOption {
	return slack.MsgOptionCompose(slack.MsgOptionText(string(p.summary), false), slack.MsgOptionBlocks(p.blocks...),
		slack.MsgOptionDisableLinkUnfurl(), slack.MsgOptionDisableMediaUnfurl())
}

// Modal is the page as a window.
func (p Page) Modal() *slack.ModalViewRequest {
	modal := &slack.ModalViewRequest{
		Type: slack.VTModal, Title: plain(cmp.Or(p.title, "Linkfold")), Close: plain("Done"),
		Blocks: slack.Blocks{BlockSet: p.blocks},
	}
	if p.IsForm() {
		modal.Submit, modal.Close = plain(p.submit), plain("Cancel")
		modal.CallbackID, modal.PrivateMetadata = "link", p.state
	}
	return modal
}

// Home is the page as the app's Home tab.
func (p Page) Home() slack.HomeTabViewRequest {
	return slack.HomeTabViewRequest{Type: slack.VTHomeTab, Blocks: slack.Blocks{BlockSet: p.blocks}}
}

func textPage(text markup) Page { return Page{summary: text, blocks: []slack.Block{section(text)}} }

// Working stands in for a result that is slow to come, so that nobody asks twice.
func Working() Page { return textPage("⏳ Working on it. The result will appear here.") }

// AlreadyShared answers a second press of the button that shares a link.
func AlreadyShared() Page {
	return textPage("You shared that link here a moment ago, so I did not post it again.")
}

// maxProblem bounds a fault's message, which may quote a whole destination.
const maxProblem = 550

// InputError is a fault's message as Slack shows it beside an input, in plain text.
func InputError(message string) string {
	return strings.ReplaceAll(truncate(message, maxProblem), "`", "")
}

// Problem shows why something was not done, in one or more messages that may quote the user.
func Problem(messages ...string) Page {
	var page Page
	for _, message := range messages {
		warning := "⚠️ " + truncate(message, maxProblem)
		page.summary = cmp.Or(page.summary, escape(warning))
		page.add(errorBlock(warning))
	}
	return page
}
