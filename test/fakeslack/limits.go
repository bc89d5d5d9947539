package fakeslack

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// Check returns the rules of Block Kit that a post breaks. It also reports what
// Slack allows and no reply may do: ping a channel, or have Slack fetch a link.
func Check(p Post) []string {
	var c checker
	mostBlocks := 50
	switch p.Kind {
	case Modal, Home:
		mostBlocks = 100
		c.require(p.Type == string(p.Kind), "a view's type is %q", p.Type)
		c.require(p.Kind == Home || p.Title != nil, "a modal has no title")
		c.label("a modal's title", p.Title, 24)
		c.label("submit", p.Submit, 24)
		c.label("close", p.Close, 24)
		c.length("private_metadata", p.Metadata, 0, 3000)
		c.length("callback_id", p.CallbackID, 0, 255)
	case Ephemeral, InChannel, Direct:
		c.length("a message's text", p.Text, 1, 4000)
		c.markup(p.Text)
		quiet := p.UnfurlLinks != nil && !*p.UnfurlLinks && p.UnfurlMedia != nil && !*p.UnfurlMedia
		c.require(quiet || !strings.Contains(p.Text+p.Shown(), "://"), "Slack would crawl the links of this message")
	default:
	}
	c.require(len(p.Blocks) <= mostBlocks, "%d blocks", len(p.Blocks))
	c.unique("block_id", p.Blocks, func(n Node) string { return n.BlockID })
	for _, block := range p.Blocks {
		c.require(block.Type != "input" || p.Submit != nil || p.Kind == Home && block.DispatchAction,
			"an input that cannot be sent")
		known := []string{"section", "context", "actions", "divider", "header", "image", "input", "rich_text"}
		c.require(slices.Contains(known, block.Type), "a block of type %q", block.Type)
		c.require(block.Type != "rich_text" || p.Kind != Unfurl, "rich text in an unfurl")
	}
	walk(p.Blocks, c.node)
	return c.problems
}

type checker struct{ problems []string }

func (c *checker) require(holds bool, format string, args ...any) {
	if !holds {
		c.problems = append(c.problems, fmt.Sprintf(format, args...))
	}
}

func (c *checker) length(what, text string, least, most int) {
	n := utf8.RuneCountInString(text)
	c.require(least <= n && n <= most, "%s has %d characters, outside %d to %d", what, n, least, most)
}

// label checks a text object that must be plain, if there is one.
func (c *checker) label(what string, text *Node, most int) {
	if text != nil {
		c.require(text.Type == "plain_text", "%s is not plain_text", what)
		c.length(what, text.Text.String, 1, most)
	}
}

func (c *checker) count(what string, nodes []Node, most int) {
	c.require(len(nodes) > 0 && len(nodes) <= most, "%d %s, outside 1 to %d", len(nodes), what, most)
}

func (c *checker) unique(what string, nodes []Node, id func(Node) string) {
	seen := map[string]bool{}
	for _, n := range nodes {
		c.require(id(n) == "" || !seen[id(n)], "%s %q appears twice", what, id(n))
		seen[id(n)] = true
	}
}

// control matches the sequences that the app has reason to write: a web link, a user or a channel.
var control = regexp.MustCompile(`<(https?://[^<>|\s]+(\|[^<>]+)?|@[UW][A-Z0-9]+|#[CG][A-Z0-9]+)>|&(amp|lt|gt);`)

func (c *checker) markup(text string) {
	c.require(!strings.ContainsAny(control.ReplaceAllString(text, ""), "<>&"), "unescaped text in %.200q", text)
}

func (c *checker) node(n Node) {
	c.length("block_id", n.BlockID, 0, 255)
	c.length("action_id", n.ActionID, 0, 255)
	c.label("a placeholder", n.Placeholder, 150)
	switch n.Type {
	case "mrkdwn":
		c.require(n.Verbatim, "mrkdwn that is not verbatim turns @here into a mention")
		c.markup(n.Text.String)
		c.length("a text", n.Text.String, 1, 3000)
	case "plain_text":
		c.length("a text", n.Text.String, 1, 3000)
	case "rich_text", "rich_text_section":
		c.require(len(n.Elements) > 0, "empty rich text")
	case "text":
		c.require(n.Text.String != "", "an empty part of rich text")
	case "link":
		c.length("a link's url", n.URL, 1, 3000)
	case "conversations_select":
		c.require(n.InitialConversation == "" || !n.DefaultToConversation, "a menu with two first choices")
	case "section":
		c.require(n.Text.Object != nil || len(n.Fields) > 0, "an empty section")
		c.require(len(n.Fields) <= 10, "%d fields", len(n.Fields))
		for _, field := range n.Fields {
			c.length("a field", field.Text.String, 1, 2000)
		}
	case "header":
		c.label("a header", n.Text.Object, 150)
	case "context":
		c.count("context elements", n.Elements, 10)
	case "actions":
		c.count("actions", n.Elements, 25)
		c.unique("action_id", n.Elements, func(n Node) string { return n.ActionID })
	case "image":
		c.length("image_url", n.ImageURL, 1, 3000)
		c.length("alt_text", n.AltText, 1, 2000)
	case "input":
		c.require(n.Label != nil && n.Element != nil, "an input lacks its label or its element")
		c.label("a label", n.Label, 2000)
		c.label("a hint", n.Hint, 2000)
	case "plain_text_input":
		c.length("initial_value", n.InitialValue, 0, 3000)
	case "button":
		c.button(n)
	case "static_select":
		c.options(n, 100)
	case "checkboxes":
		c.options(n, 10)
	}
}

func (c *checker) button(n Node) {
	c.require(n.Text.Object != nil, "a button without text")
	c.label("a button's text", n.Text.Object, 75)
	c.length("a button's value", n.Value, 0, 2000)
	c.length("a button's url", n.URL, 0, 3000)
	if dialog := n.Confirm; dialog != nil {
		c.label("a dialog's title", dialog.Title, 100)
		c.label("a dialog's text", dialog.Text.Object, 300)
		c.label("a dialog's button", dialog.Confirm, 30)
		c.label("a dialog's button", dialog.Deny, 30)
	}
}

func (c *checker) options(n Node, most int) {
	c.count("options", n.Options, most)
	for _, option := range n.Options {
		c.label("an option", option.Text.Object, 75)
		c.label("an option's description", option.Description, 75)
		c.length("an option's value", option.Value, 1, 75)
	}
}
