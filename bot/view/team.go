package view

import (
	"github.com/slack-go/slack"

	"linkfold/internal/link"
	"linkfold/internal/sharing"
)

// FieldRecipient is the input in which the form for a gift takes a Slack user.
const FieldRecipient = link.FieldOwner

// teamButtons are those with which someone who manages a link shares it, or gives it away.
func (r Renderer) teamButtons(l *link.Link) (buttons []*slack.ButtonBlockElement) {
	if !l.CanManage || l.IsArchived() {
		return nil
	}
	offer := func(level sharing.Level, label string) {
		if level != l.Sharing {
			buttons = append(buttons, Button{Action: ActionSharing, Link: l.ID(), Sharing: level.String()}.element(label))
		}
	}
	if l.Sharing.IsShared() {
		offer(sharing.TeamView, "Let the team only view")
	} else {
		offer(sharing.TeamView, "Share with the team")
	}
	offer(sharing.TeamEdit, "Let the team edit")
	offer(sharing.Private, "Make private")
	if r.HasForms {
		buttons = append(buttons, linkButton(l, ActionGive, "Give away"))
	}
	return buttons
}

// pathOffer offers to fill the placeholder that a destination has, if it has one that is not filled.
func pathOffer(l *link.Link) []slack.Block {
	if !l.CanManage || !l.OffersForwardPath() {
		return nil
	}
	text := "The destination has a placeholder. Fill it with what a visitor adds, as in " + code(l.Code+"/abc") + "?"
	return []slack.Block{
		sectionWithButton(text, linkButton(l, ActionForwardPath, "Forward the path").WithStyle(slack.StylePrimary)),
	}
}

// PrivateNote tells someone who asked for a private link what that does not do.
func PrivateNote() Page {
	return Page{blocks: []slack.Block{footnote("Colleagues cannot find a private link, but anyone who has it can " +
		"open it. To keep others out, edit it with `staff-only` or `password WORD`.")}}
}

// giveForm asks to whom the link under edit is given.
func (f Form) giveForm() Page {
	const id = string(FieldRecipient)
	picker := slack.NewOptionsSelectBlockElement(slack.OptTypeUser, plain("Choose a colleague"), id)
	picker.InitialUser = f.Values[FieldRecipient]
	hint := plain("The link keeps its address, settings and statistics. You keep only what the team may do with it.")
	page := Page{title: "Give a link away", submit: "Give it", state: f.State}
	page.add(Problem(f.Problems...).blocks...)
	page.add(section(boldLink(f.Editing)), slack.NewInputBlock(id, plain("New owner"), hint, picker))
	return page
}

// Given tells who has a link now. It shows no more of the link, which the giver may no longer see.
func Given(l *link.Link) Page {
	return Page{title: "Short link", summary: joinLines("Given away:", shortLink(l.ShortURL)), blocks: []slack.Block{
		section(joinLines("Given away:", boldLink(l.ShortURL))),
		plainSection("It now belongs to " + ownerName(l) + "."),
	}}
}

func ownerName(l *link.Link) string { return truncate(l.Owner.Name, 100) }

// Reclaimable shows why an alias is taken, with a button that takes it up again. id names the command that waits.
func Reclaimable(message, id string) Page {
	page := Problem(message)
	page.add(
		footnote("Press the button, or add `reclaim` to the command."),
		buttonRow(Button{Action: ActionReclaim, EditID: id}.element("Take the name up again").WithStyle(slack.StylePrimary)),
	)
	return page
}
