package view

import (
	"encoding/json"
	"slices"
	"strconv"
	"time"

	"github.com/slack-go/slack"

	"linkfold/internal/digest"
	"linkfold/internal/link"
)

// Action is what a button asks for.
type Action string

// The actions. Buttons in old messages carry these values, so they never change.
const (
	ActionShow     Action = "show"
	ActionShare    Action = "share"
	ActionStats    Action = "stats"
	ActionEdit     Action = "edit"
	ActionQR       Action = "qr"
	ActionArchive  Action = "archive"
	ActionRestore  Action = "restore"
	ActionSeparate Action = "separate"
	ActionExtend   Action = "extend"
	// ActionReschedule is ActionEdit from a message about several links, which the result must not replace.
	ActionReschedule  Action = "reschedule"
	ActionConfirm     Action = "accept"
	ActionList        Action = "list"
	ActionHome        Action = "home"
	ActionCreate      Action = "create"
	ActionSharing     Action = "sharing"
	ActionForwardPath Action = "paths"
	ActionGive        Action = "give"
	ActionReclaim     Action = "reclaim"
	ActionPutBack     Action = "putback"
	ActionTop         Action = "top"

	ActionDigests       Action = "digests"
	ActionNewDigest     Action = "newdigest"
	ActionPreviewDigest Action = "seedigest"
	ActionStopDigest    Action = "stopdigest"
)

// Button is the value of a button. It names things and grants nothing: each press is authorised afresh.
type Button struct {
	Action Action `json:"do"`
	// Link is a link's ID.
	Link string `json:"link,omitempty"`
	// Of is what a report or a new digest covers. A report on one link may have Link instead.
	Of *digest.Subject `json:"of,omitempty"`
	// Period is the length of a report, unless it has a PeriodName such as "last week".
	Period     time.Duration `json:"period,omitempty"`
	PeriodName string        `json:"named,omitempty"`
	// Digest is a digest's ID, and Skip how many digests come before a page of them.
	Digest string `json:"digest,omitempty"`
	Skip   int    `json:"skip,omitempty"`
	// Until is the new expiry, in seconds since 1970. It is absolute so that a second press changes nothing.
	Until int64 `json:"until,omitempty"`
	// EditID is the ID of the waiting command that a press confirms.
	EditID string `json:"offer,omitempty"`
	// Sharing is the name of the level that a press sets.
	Sharing string `json:"sharing,omitempty"`
	// Version is that of the event whose earlier destination a press puts back.
	Version int `json:"version,omitempty"`
	// Rest is the escaped path with which a link is shared.
	Rest string `json:"rest,omitempty"`
	// Alias and Domain are what the form for a new link starts with.
	Alias  string `json:"alias,omitempty"`
	Domain string `json:"domain,omitempty"`
	Listing
	// Replace is set on a button whose result replaces the page that it is on. Others add a message.
	Replace bool `json:"turn,omitempty"`
}

// Listing says which page of which list.
type Listing struct {
	Search   string     `json:"search,omitempty"`
	Order    link.Order `json:"order,omitempty"`
	Archived bool       `json:"archived,omitempty"`
	After    string     `json:"after,omitempty"`
	// Team selects the team directory, whose order is always the most used first.
	Team bool `json:"team,omitempty"`
}

// FitsButton reports whether the search, escaped as JSON, fits a button's value beside a cursor.
func (l Listing) FitsButton() bool {
	const maxSearchBytes = 200
	return len(l.Search) <= maxSearchBytes
}

// ReplacesMessage reports whether the result of a press takes the place of the button's message.
func (b Button) ReplacesMessage() bool {
	outdatesIt := []Action{
		ActionEdit, ActionConfirm, ActionArchive, ActionRestore, ActionSeparate,
		ActionSharing, ActionForwardPath, ActionGive, ActionReclaim,
	}
	return b.Replace || slices.Contains(outdatesIt, b.Action)
}

// OpensForm reports whether a press is answered with a form.
func (b Button) OpensForm() bool {
	return slices.Contains([]Action{ActionCreate, ActionEdit, ActionReschedule, ActionGive, ActionNewDigest}, b.Action)
}

// IsAboutDigests reports whether a press lists, sets up, shows or stops a digest.
func (b Button) IsAboutDigests() bool {
	return slices.Contains([]Action{ActionDigests, ActionNewDigest, ActionPreviewDigest, ActionStopDigest}, b.Action)
}

// Subject returns the links that the button's report covers.
func (b Button) Subject() digest.Subject {
	if b.Of != nil {
		return *b.Of
	}
	return digest.Subject{Link: b.Link}
}

func (b Button) element(label string) *slack.ButtonBlockElement {
	value, _ := json.Marshal(b) //nolint:errchkjson // Strings and numbers always encode.
	return slack.NewButtonBlockElement(string(b.Action), string(value), plain(label))
}

func linkButton(l *link.Link, action Action, label string) *slack.ButtonBlockElement {
	return Button{Action: action, Link: l.ID()}.element(label)
}

// buttonRow numbers the buttons that share an action ID, which Slack wants unique in a block.
func buttonRow(buttons ...*slack.ButtonBlockElement) slack.Block {
	elements, seen := make([]slack.BlockElement, len(buttons)), map[string]bool{}
	for i, button := range buttons {
		if seen[button.ActionID] {
			button.ActionID += "_" + strconv.Itoa(i)
		}
		elements[i] = button
		seen[button.ActionID] = true
	}
	return slack.NewActionBlock("", elements...)
}

// pageButton returns a button whose result replaces the page that it is on.
func pageButton(b Button, label string) *slack.ButtonBlockElement {
	b.Replace = true
	return b.element(label)
}

// tabButton is one of several page buttons, of which the current one is highlighted.
func tabButton(b Button, label string, current bool) *slack.ButtonBlockElement {
	if current {
		return pageButton(b, label).WithStyle(slack.StylePrimary)
	}
	return pageButton(b, label)
}

func sectionWithButton(text markup, button *slack.ButtonBlockElement) slack.Block {
	return slack.NewSectionBlock(mrkdwn(text), nil, slack.NewAccessory(button))
}
