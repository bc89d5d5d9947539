package view

import (
	"slices"
	"strings"

	"github.com/slack-go/slack"

	"linkfold/internal/link"
)

// How many links a page lists.
const (
	ListSize = 10
	HomeSize = 20
)

// SearchInput is the action ID of the Home tab's search box.
const SearchInput = "search"

// List shows a page of links as a message. team has the colleagues' links that the same search finds, and archivedToo
// says that it also finds archived ones.
func (r Renderer) List(listing Listing, page, team link.Page, archivedToo bool) Page {
	heading, none := markup("Your links"), "You have no links yet. Make one with "+code(r.Command+" URL")+"."
	search := code(listing.Search)
	switch {
	case listing.Search != "" && listing.Archived:
		heading, none = "Archived links that match "+search, "No archived link matches "+search+"."
	case listing.Search != "":
		heading = "Links that match " + search
		none = "No link in use has " + search + " in its code, title, tags or destination."
	case listing.Archived:
		heading, none = "Your archived links", "You have no archived links."
	case archivedToo:
		none = "All your links are archived."
	}
	list := Page{title: "Links", summary: summaryOf("Your links", slices.Concat(page.Links, team.Links))}
	if len(page.Links) > 0 {
		list.add(section("*" + heading + "*"))
		list.add(r.entries(page.Links)...)
	} else if len(team.Links) == 0 {
		list.add(section(none))
	}
	if len(team.Links) > 0 {
		list.add(section("*Colleagues' links that match " + search + "*"))
		list.add(r.entries(team.Links)...)
	}
	buttons := pagingButtons(ActionList, listing, page)
	if archivedToo {
		archived := Button{Action: ActionList, Listing: Listing{Search: listing.Search, Archived: true}}
		buttons = append(buttons, pageButton(archived, "Show archived links"))
	}
	directory := Button{Action: ActionList, Listing: Listing{Search: listing.Search, Team: true}}
	if team.HasNext {
		buttons = append(buttons, pageButton(directory, "All of the team's that match"))
	} else if listing.Search == "" {
		buttons = append(buttons, pageButton(directory, "Team directory"))
	}
	list.add(pagingRow(listing, buttons)...)
	return list
}

// Directory shows a page of the team's links as a message.
func (r Renderer) Directory(listing Listing, page link.Page) Page {
	directory := Page{title: "Team directory", summary: summaryOf("The team's links", page.Links)}
	directory.add(r.directory(ActionList, listing, page)...)
	return directory
}

func (r Renderer) directory(action Action, listing Listing, page link.Page) []slack.Block {
	heading := markup("*The team's links, most used first*")
	search := code(listing.Search)
	switch {
	case listing.Search != "" && len(page.Links) == 0:
		heading = "No link of the team's has " + search + " in its code, title, tags or destination."
	case listing.Search != "":
		heading = "*The team's links that match " + search + "*"
	case len(page.Links) == 0:
		heading = "Nobody has shared a link with the team yet. Be the first: " + code(r.Command+" URL as wiki team") + "."
	}
	paging := pagingRow(listing, pagingButtons(action, listing, page))
	return slices.Concat([]slack.Block{section(heading)}, r.entries(page.Links), paging)
}

func summaryOf(heading markup, links []*link.Link) markup {
	for _, l := range links[:min(len(links), ListSize)] {
		heading = joinLines(heading, escape(truncate(l.ShortURL, 300)))
	}
	return heading
}

// Home shows a page of links as the Home tab, and below it the team's links of mostUsed.
func (r Renderer) Home(listing Listing, page link.Page, mostUsed []*link.Link) Page {
	tab := func(label string, to Listing) *slack.ButtonBlockElement {
		current := to == Listing{Order: listing.Order, Archived: listing.Archived, Team: listing.Team}
		return tabButton(Button{Action: ActionHome, Listing: to}, label, current)
	}
	header := "Your short links"
	if listing.Team {
		header = "Team directory"
	}
	home := Page{blocks: []slack.Block{
		slack.NewHeaderBlock(plain(header)),
		sectionWithButton("Type "+code(r.Command+" URL")+" in any conversation, or "+code(r.Command+" help")+" for more.",
			Button{Action: ActionCreate}.element("Shorten a link").WithStyle(slack.StylePrimary)),
		buttonRow(
			tab("Team directory", Listing{Team: true}),
			tab("Newest", Listing{}),
			tab("Most clicked", Listing{Order: link.MostClicked}),
			tab("Archived", Listing{Archived: true}),
			Button{Action: ActionStats}.element("Statistics"),
			Button{Action: ActionTop}.element("Top links"),
			Button{Action: ActionDigests}.element("Digests"),
		),
		slack.NewDividerBlock(),
	}}
	if listing.Team {
		home.add(searchBox(listing.Search))
		home.add(r.directory(ActionHome, listing, page)...)
		return home
	}
	if len(page.Links) == 0 {
		home.add(section("No links here yet."))
	}
	home.add(r.entries(page.Links)...)
	home.add(pagingRow(listing, pagingButtons(ActionHome, listing, page))...)
	if len(mostUsed) > 0 {
		home.add(slack.NewDividerBlock())
	}
	return home.Append(r.group("Most used by the team", mostUsed))
}

// searchBox sends its text when Enter is pressed.
func searchBox(search string) slack.Block {
	const maxLength = 500
	input := slack.NewPlainTextInputBlockElement(plain("A name, title, tag or destination"), SearchInput)
	input.InitialValue, input.MaxLength = truncate(search, maxLength), maxLength
	return slack.NewInputBlock("", plain("Search the team's links"), nil, input).WithDispatchAction(true)
}

func (r Renderer) entries(links []*link.Link) []slack.Block {
	var blocks []slack.Block
	for _, l := range links {
		state := status(l)
		if state == "" && !l.ExpiresAt.IsZero() {
			state = "expires in " + formatDuration(l.ExpiresAt.Sub(r.Now))
		}
		line := joinDots(boldLink(l.ShortURL), plural(l.Clicks, "click"), sharedLabel(l), state, r.blockedNotice(l))
		blocks = append(blocks, sectionWithButton(line, linkButton(l, ActionShow, "Open")), r.titleAndDestination(l))
	}
	return blocks
}

// sharedLabel is empty for a private link.
func sharedLabel(l *link.Link) markup {
	if !l.Sharing.IsShared() {
		return ""
	}
	return escape(l.Sharing.Label())
}

// titleAndDestination is one short line by which the user knows a link, with its owner if that is somebody else.
func (r Renderer) titleAndDestination(l *link.Link) slack.Block {
	destination := abbreviateURL(l.URL, 50)
	if l.DestinationHidden {
		destination = hiddenDestination
	}
	elements := []slack.MixedElement{plain(strings.TrimSpace(truncate(l.Title, 60) + " → " + destination))}
	if l.Owner.ID != r.UserID {
		elements = append(elements, plain("Owned by "+ownerName(l)))
	}
	return slack.NewContextBlock("", elements...)
}

// pagingRow holds the buttons under a list, unless its search is too long for them.
func pagingRow(listing Listing, buttons []*slack.ButtonBlockElement) []slack.Block {
	switch {
	case len(buttons) == 0:
		return nil
	case listing.FitsButton():
		return []slack.Block{buttonRow(buttons...)}
	}
	return []slack.Block{section("More links match. Search for a few words to page through them.")}
}

func pagingButtons(action Action, listing Listing, page link.Page) (buttons []*slack.ButtonBlockElement) {
	if listing.After != "" {
		listing.After = ""
		buttons = append(buttons, pageButton(Button{Action: action, Listing: listing}, "Back to the start"))
	}
	if page.HasNext {
		listing.After = page.Cursor(len(page.Links) - 1)
		buttons = append(buttons, pageButton(Button{Action: action, Listing: listing}, "More"))
	}
	return buttons
}

// Reminder warns an owner of links that expire within a day. links are the first of total. It asks for nothing
// to be typed, since a workspace can make the tab in which it appears read-only.
func (r Renderer) Reminder(links []*link.Link, total int) Page {
	heading := markup("One of your links expires within a day.")
	if total > 1 {
		heading = formatNumber(int64(total)) + " of your links expire within a day."
	}
	page := Page{summary: heading, blocks: []slack.Block{section("*" + heading + "*")}}
	for _, l := range links {
		later := l.ExpiresAt.In(r.Now.Location()).AddDate(0, 0, 30)
		extend := Button{Action: ActionExtend, Link: l.ID(), Until: later.Unix()}.element("Extend by 30 days")
		page.add(
			section(joinLines(joinDots(boldLink(l.ShortURL), plural(l.Clicks, "click"), r.blockedNotice(l)), r.expiry(l))),
			r.titleAndDestination(l),
			buttonRow(extend, linkButton(l, ActionReschedule, "Choose a day")))
	}
	if rest := total - len(links); rest > 0 {
		more := "And " + formatNumber(int64(rest)) + " more. The list of your links says when each expires."
		page.add(sectionWithButton(more, Button{Action: ActionList}.element("List your links")))
	}
	page.add(footnote("Do nothing to let a link expire."))
	return page
}
