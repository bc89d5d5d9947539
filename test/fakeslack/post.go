package fakeslack

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
)

// Kind is where a message of the app appears.
type Kind string

// The kinds. Closed and Errors are outcomes of submitting a form.
const (
	Ephemeral Kind = "ephemeral"
	InChannel Kind = "in_channel"
	Direct    Kind = "direct"
	Modal     Kind = "modal"
	Home      Kind = "home"
	Unfurl    Kind = "unfurl"
	Closed    Kind = "closed"
	Errors    Kind = "errors"
)

// Post is anything that the app makes Slack show: a message, a view or an unfurl.
type Post struct {
	Kind Kind `json:"-"`
	// To is the user who sees it, or for an unfurl the URL.
	To string `json:"-"`
	// Late marks what came after the acknowledgement.
	Late bool `json:"-"`
	// Errors is what a form shows beside its inputs, by block ID.
	Errors map[string]string `json:"-"`

	Text         string `json:"text"`
	Blocks       []Node `json:"blocks"`
	ResponseType string `json:"response_type"`
	Replace      bool   `json:"replace_original"`
	ThreadTS     string `json:"thread_ts"`
	UnfurlLinks  *bool  `json:"unfurl_links"`
	UnfurlMedia  *bool  `json:"unfurl_media"`

	Type       string `json:"type"`
	Title      *Node  `json:"title"`
	Submit     *Node  `json:"submit"`
	Close      *Node  `json:"close"`
	CallbackID string `json:"callback_id"`
	Metadata   string `json:"private_metadata"`

	// via is the response URL's or the view's ID.
	via string
	// ts tells a message from all others.
	ts string
}

// Node is a block, an element, an option or a text object.
type Node struct {
	Type           string  `json:"type"`
	Text           Content `json:"text"`
	Verbatim       bool    `json:"verbatim"`
	BlockID        string  `json:"block_id"`
	ActionID       string  `json:"action_id"`
	Value          string  `json:"value"`
	ImageURL       string  `json:"image_url"`
	AltText        string  `json:"alt_text"`
	InitialValue   string  `json:"initial_value"`
	Optional       bool    `json:"optional"`
	Fields         []Node  `json:"fields"`
	Elements       []Node  `json:"elements"`
	Options        []Node  `json:"options"`
	InitialOptions []Node  `json:"initial_options"`
	InitialOption  *Node   `json:"initial_option"`
	Accessory      *Node   `json:"accessory"`
	Element        *Node   `json:"element"`
	Label          *Node   `json:"label"`
	Hint           *Node   `json:"hint"`
	Placeholder    *Node   `json:"placeholder"`
	Description    *Node   `json:"description"`
	Confirm        *Node   `json:"confirm"`
	Title          *Node   `json:"title"`
	Deny           *Node   `json:"deny"`

	URL string `json:"url"`
	// Style is a word on a button, and an object in rich text.
	Style json.RawMessage `json:"style"`

	InitialConversation   string `json:"initial_conversation"`
	DefaultToConversation bool   `json:"default_to_current_conversation"`
	ResponseURLEnabled    bool   `json:"response_url_enabled"`
	InitialUser           string `json:"initial_user"`
	DispatchAction        bool   `json:"dispatch_action"`
}

// Content is the "text" of a Node: a string in a text object, and elsewhere a text object.
type Content struct {
	String string
	Object *Node
}

// UnmarshalJSON takes either form.
func (c *Content) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, &c.String)
	}
	return json.Unmarshal(data, &c.Object)
}

// walk visits nodes and all that they hold, in reading order.
func walk(nodes []Node, visit func(Node)) {
	for _, n := range nodes {
		visit(n)
		for _, child := range []*Node{
			n.Label, n.Title, n.Text.Object, n.Description, n.Accessory, n.Element,
			n.Placeholder, n.Hint, n.Confirm, n.Deny,
		} {
			if child != nil {
				walk([]Node{*child}, visit)
			}
		}
		for _, children := range [][]Node{n.Fields, n.Elements, n.Options} {
			walk(children, visit)
		}
	}
}

// Shown is every text in the blocks, one a line, as the app wrote it.
func (p Post) Shown() string {
	var texts []string
	walk(p.Blocks, func(n Node) {
		text := n.Text.String + n.ImageURL + n.InitialValue
		if n.Type == "rich_text_section" {
			text = richText(n, asMrkdwn)
		}
		if text != "" && n.Type != "text" && n.Type != "link" {
			texts = append(texts, text)
		}
	})
	return strings.Join(texts, "\n")
}

// Buttons returns the buttons, in order.
func (p Post) Buttons() (buttons []Node) {
	walk(p.Blocks, func(n Node) {
		if n.Type == "button" {
			buttons = append(buttons, n)
		}
	})
	return buttons
}

var webAddress = regexp.MustCompile(`https?://[^\s|>]+`)

// ShortURLs returns the addresses in the notification text, which are short links alone.
func (p Post) ShortURLs() []string {
	if strings.HasPrefix(p.Text, "⚠️") {
		return nil
	}
	return webAddress.FindAllString(p.Text, -1)
}

// ShortURL is the first of ShortURLs, or "".
func (p Post) ShortURL() string { return append(p.ShortURLs(), "")[0] }

// Code is the code of ShortURL.
func (p Post) Code() string { return p.ShortURL()[strings.LastIndexByte(p.ShortURL(), '/')+1:] }

func (p Post) String() string {
	return fmt.Sprintf("%s for %s: %.1500s %v", p.Kind, p.To, p.Text+"\n"+p.Shown(), p.Errors)
}

// accept checks what the app sent and puts it in the inbox. It needs the lock. An interim "⏳" answer is
// checked and dropped, since a slow machine can cause one at any time.
func (s *Slack) accept(post Post, typeName string, raw []byte) (refusal string) {
	problems := []string{}
	if err := json.Unmarshal(raw, &post); err != nil {
		problems = append(problems, err.Error())
	}
	post.ts = s.newID("1700000000.")
	if post.ResponseType == string(InChannel) {
		post.Kind = InChannel
	}
	problems = append(problems, Check(post)...)
	if len(problems) > 0 {
		s.t.Errorf("Slack refuses this: %s\n%.2000s", strings.Join(problems, "; "), raw)
		return "invalid_blocks"
	}
	if s.noImages && strings.Contains(string(raw), `"image_url"`) {
		return "invalid_blocks"
	}
	s.payloads = append(s.payloads, Payload{typeName, string(raw)})
	if !strings.HasPrefix(post.Shown(), "⏳") {
		s.inbox = append(s.inbox, post)
	}
	return ""
}
