package view

import (
	"strings"

	"github.com/slack-go/slack"

	"linkfold/internal/fault"
	"linkfold/internal/link"
)

// Heading says what has just happened to a link.
type Heading = markup

// The headings that a card can carry.
const (
	Shown        Heading = ""
	Made         Heading = "Here is your short link:"
	Existing     Heading = "You already have this link, and it leads there:"
	Saved        Heading = "Saved:"
	Extended     Heading = "Extended:"
	Archived     Heading = "Archived. This link no longer leads to its destination:"
	Restored     Heading = "Restored:"
	AlreadyThere Heading = "It already leads there:"
	AlreadyBack  Heading = "It already has that destination, so nothing was changed:"
)

// Card shows one link with what can be done to it. Buttons in more follow the usual ones.
func (r Renderer) Card(heading Heading, l *link.Link, more ...*slack.ButtonBlockElement) Page {
	page := Page{title: "Short link", summary: joinLines(heading, shortLink(l.ShortURL)), blocks: []slack.Block{
		section(joinLines(heading, boldLink(l.ShortURL))),
		richText(richTextWords(titleLine(l)), r.destinationOf(l)),
		r.details(l),
	}}
	page.add(pathOffer(l)...)
	page.add(buttonRow(append(r.buttons(l), more...)...))
	if forTeams := r.teamButtons(l); len(forTeams) > 0 {
		page.add(buttonRow(forTeams...))
	}
	return page
}

// titleLine is what stands before a link's destination.
func titleLine(l *link.Link) string {
	if l.Title == "" {
		return "→ "
	}
	return oneLine(truncate(l.Title, 200)) + "\n→ "
}

// hiddenDestination stands in for a destination that the user may not see.
const hiddenDestination = "The destination is hidden, because the link is protected."

func (r Renderer) destinationOf(l *link.Link) slack.RichTextSectionElement {
	if l.DestinationHidden {
		return richTextWords(hiddenDestination)
	}
	return r.destination(l.URL)
}

// buttons are the usual ones that the user may use.
func (r Renderer) buttons(l *link.Link) (buttons []*slack.ButtonBlockElement) {
	add := func(applies bool, button *slack.ButtonBlockElement) {
		if applies {
			buttons = append(buttons, button)
		}
	}
	question := slack.NewConfirmationBlockObject(plain("Archive this link?"),
		plain("It stops working until you restore it. Its statistics stay."), plain("Archive"), plain("Keep it"))
	add(hasEnded(l) && l.CanManage, linkButton(l, ActionRestore, "Restore").WithStyle(slack.StylePrimary))
	add(r.canPost(l), linkButton(l, ActionShare, "Share to channel").WithStyle(slack.StylePrimary))
	add(true, linkButton(l, ActionStats, "Statistics"))
	add(l.CanEdit, linkButton(l, ActionEdit, "Edit"))
	add(!hasEnded(l), linkButton(l, ActionQR, "QR code"))
	add(!hasEnded(l) && l.CanManage, linkButton(l, ActionArchive, "Archive").WithConfirm(question))
	return buttons
}

func hasEnded(l *link.Link) bool { return l.Status == link.Archived || l.Status == link.Expired }

func (r Renderer) canPost(l *link.Link) bool {
	return r.CanShare && !hasEnded(l) && !r.leadsToBlocked(l)
}

func (r Renderer) leadsToBlocked(l *link.Link) bool {
	return !l.DestinationHidden && r.IsBlocked(l.URL)
}

// details is the small print under a link.
func (r Renderer) details(l *link.Link) slack.Block {
	parts := []markup{status(l), r.blockedNotice(l), escape(l.Sharing.Label()), plural(l.Clicks, "click")}
	add := func(applies bool, part markup) {
		if applies {
			parts = append(parts, part)
		}
	}
	add(l.Status == link.Scheduled, "Starts "+r.formatTime(l.ActiveFrom))
	parts = append(parts, r.expiry(l))
	clicksLeft := formatNumber(int64(max(0, l.MaxClicks-l.Spent)))
	add(l.MaxClicks > 0, clicksLeft+" of "+plural(int64(l.MaxClicks), "click")+" left")
	add(l.HasPassword(), "Password")
	for _, sw := range link.AllSwitches() {
		add(sw.IsSet(l.Switches), escape(sw.Summary))
	}
	add(len(l.Rules) > 0, plural(int64(len(l.Rules)), "routing rule"))
	elements := []slack.MixedElement{mrkdwn(joinDots(parts...))}
	if len(l.Tags) > 0 {
		elements = append(elements, plain("Tags: "+truncate(strings.Join(l.Tags, ", "), 200)))
	}
	if l.Owner.ID != r.UserID {
		elements = append(elements, plain("Owned by "+ownerName(l)))
	}
	return slack.NewContextBlock("", elements...)
}

// blockedNotice tells which of a link's destinations an admin has blocked. It is empty when there are none.
func (r Renderer) blockedNotice(l *link.Link) markup {
	var notices []markup
	if r.leadsToBlocked(l) {
		notices = append(notices, "*Destination blocked by an admin*")
	}
	var rules int64
	for _, rule := range l.Rules {
		if r.IsBlocked(rule.URL) {
			rules++
		}
	}
	if rules > 0 {
		notices = append(notices, "*"+plural(rules, "routing rule")+" blocked by an admin*")
	}
	return joinDots(notices...)
}

func (r Renderer) expiry(l *link.Link) markup {
	switch {
	case l.ExpiresAt.IsZero() && l.MaxClicks > 0:
		return ""
	case l.ExpiresAt.IsZero():
		return "Never expires"
	case l.ExpiresAt.After(r.Now):
		return "Expires " + r.formatExpiry(l.ExpiresAt)
	}
	return "Ended " + r.formatExpiry(l.ExpiresAt)
}

// status is empty for a link that is active.
func status(l *link.Link) markup {
	switch {
	case l.TakenDown:
		return "*Taken down by an admin*"
	case l.Status == link.Archived:
		return "*Archived*"
	case l.UsedUp():
		return "*Used up*"
	case l.Status == link.Expired:
		return "*Expired*"
	case l.Status == link.Scheduled:
		return "*Not active yet*"
	}
	return ""
}

// Shortened shows the outcome for each of urls, of which there are at most 20 and at least one has a link.
func (r Renderer) Shortened(urls []string, results []link.Result) Page {
	if first := results[0]; len(results) == 1 {
		if first.Created {
			return r.Card(Made, first.Link)
		}
		return r.Card("You already have a link to this page, with "+plural(first.Link.Clicks, "click")+" so far:",
			first.Link, linkButton(first.Link, ActionSeparate, "Make a separate link"))
	}
	page := Page{title: "Short links"}
	var expiry markup
	for i, result := range results {
		l := result.Link
		if result.Err != nil {
			reason := "It could not be saved."
			if mistake := fault.From(result.Err); mistake != nil {
				reason = truncate(mistake.Message, 200)
			}
			page.add(plainSection("⚠️ " + abbreviateURL(urls[i], 50) + ": " + reason))
			continue
		}
		var existed markup
		if !result.Created {
			existed = "you already had it, with " + plural(l.Clicks, "click")
		}
		page.summary = joinLines(page.summary, shortLink(l.ShortURL))
		expiry = r.expiry(l)
		page.add(
			sectionWithButton(joinDots(boldLink(l.ShortURL), sharedLabel(l), existed), linkButton(l, ActionShow, "Open")),
			plainFootnote("→ "+abbreviateURL(l.URL, 50)))
	}
	if expiry != "" {
		page.add(footnote(expiry))
	}
	return page
}

// QR shows a link's QR code. The picture is left out unless Slack can be expected to reach it.
func QR(l *link.Link, reachable bool) Page {
	png := l.QRURL
	path, _, _ := strings.Cut(png, "?")
	svg := strings.TrimSuffix(path, ".png") + ".svg" + png[len(path):]
	page := Page{title: "QR code", summary: "QR code for " + shortLink(l.ShortURL), blocks: []slack.Block{
		section(joinLines("QR code for "+boldLink(l.ShortURL), joinDots(anchor(png, "PNG"), anchor(svg, "SVG, for print")))),
	}}
	if reachable {
		page.add(slack.NewImageBlock(png, "QR code for "+l.ShortURL, "", nil))
	}
	return page
}

// PendingEdit is a change of destination that waits for the press of a button.
type PendingEdit struct {
	// ID is what the button carries in place of the change, which may be too long for it and may hold a password.
	ID  string
	URL string
	// WithSettings is set when the change has more than the destination.
	WithSettings bool
	// AskedAgain is set when the link was changed after an earlier question, whose button therefore did nothing.
	AskedAgain bool
}

// ConfirmEdit asks someone who may edit l whether it should lead somewhere else.
func (r Renderer) ConfirmEdit(l *link.Link, edit PendingEdit) Page {
	heading := markup("You already have a link with that name. Change it?")
	if l.Owner.ID != r.UserID {
		heading = "You may edit that link, and its owner is told if you do. Change it?"
	}
	if edit.AskedAgain {
		heading = "This link was changed after I asked, so I left it alone. Change it all the same?"
	}
	rest := markup("Every copy of the short link follows the change. Its statistics and other settings stay.")
	if edit.WithSettings {
		rest = "The options that you typed are applied too. " + rest
	}
	label := "Change its destination"
	if edit.URL == l.URL {
		label = "Apply the options"
	}
	confirm := Button{Action: ActionConfirm, Link: l.ID(), EditID: edit.ID}.element(label)
	return Page{title: "Short link", summary: heading, blocks: []slack.Block{
		section(joinLines(heading, boldLink(l.ShortURL))),
		richText(richTextWords("Now: "), r.destinationOf(l), richTextWords("\nNew: "), r.destination(edit.URL)),
		r.details(l),
		footnote(rest),
		buttonRow(confirm.WithStyle(slack.StylePrimary),
			pageButton(Button{Action: ActionShow, Link: l.ID()}, "Leave it as it is")),
	}}
}
