package view

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/slack-go/slack"

	"linkfold/internal/domain"
	"linkfold/internal/link"
	"linkfold/internal/sharing"
)

// The inputs of the form that are not options of a link. Where a fault.Error can name one, it is spelled alike.
const (
	FieldAlias  link.Field = "alias"
	FieldDomain link.Field = "domain"
	// FieldConversation is where FieldShare posts the link.
	FieldConversation link.Field = "conversation"
	// fieldCheckboxes is the group of the check boxes that follow, and of those of a link's switches.
	fieldCheckboxes link.Field = "options"
	FieldShare      link.Field = "share"
	FieldNew        link.Field = "forceNew"
	FieldUnlock     link.Field = "unlock"
	FieldReclaim    link.Field = "reclaimAlias"
)

// ReclaimLabel is the label of FieldReclaim.
const ReclaimLabel = "Take up a deleted link's alias"

// maxSelect is Block Kit's limit on a menu.
const maxSelect = 100

// Values is what a form holds. A ticked check box has link.On.
type Values map[link.Field]string

// ReadForm returns what was submitted.
func ReadForm(state slack.ViewState) Values {
	values := Values{}
	for field, inputs := range state.Values {
		input := inputs[field]
		values[link.Field(field)] = input.Value + input.SelectedOption.Value + input.SelectedConversation +
			input.SelectedUser
		for _, checkbox := range input.SelectedOptions {
			values[link.Field(checkbox.Value)] = link.On
		}
	}
	return values
}

// InputFor picks the input beside which a field's mistake is shown. Slack drops one for an input that the form lacks.
func (v Values) InputFor(field link.Field) link.Field {
	if _, isSwitch := link.SwitchOf(field); isSwitch || field == FieldReclaim {
		field = fieldCheckboxes
	}
	for _, input := range []link.Field{field, link.FieldURL, link.FieldTitle, FieldConversation} {
		if _, shown := v[input]; shown {
			return input
		}
	}
	return FieldRecipient
}

// FormValues writes a link's options as they would be typed. It leaves out those that are too long for an input.
func (r Renderer) FormValues(s link.Settings) Values {
	values := Values{link.FieldURL: s.URL, link.FieldTitle: s.Title, link.FieldTags: link.JoinTags(s.Tags)}
	values[link.FieldSharing] = s.Sharing.String()
	times := map[link.Field]time.Time{link.FieldExpiresAt: s.ExpiresAt, link.FieldActiveFrom: s.ActiveFrom}
	for field, at := range times {
		if !at.IsZero() {
			values[field] = at.In(r.Now.Location()).Format("2006-01-02 15:04")
		}
	}
	if s.MaxClicks > 0 {
		values[link.FieldMaxClicks] = strconv.Itoa(s.MaxClicks)
	}
	for _, sw := range link.AllSwitches() {
		if text := sw.Text(s.Switches); text != link.Off {
			values[sw.Field] = text
		}
	}
	maps.DeleteFunc(values, func(_ link.Field, value string) bool { return value == "" || !fitsInput(value) })
	return values
}

func fitsInput(text string) bool { return utf8.RuneCountInString(text) <= maxText }

// Form describes the form for a new link, or for an edit.
type Form struct {
	// Editing is the short URL of the link, or empty for a new one.
	Editing     string
	HasPassword bool
	// Colleague keeps an edit to the title, the tags and, unless DestinationHidden is set, the destination.
	Colleague, DestinationHidden bool
	// Giving makes it the form that gives the link away.
	Giving bool
	// Domains are those to choose from, the default first.
	Domains []domain.Domain
	Values  Values
	// Problems are shown on top, when they came too late to stand beside their fields.
	Problems []string
	// State comes back with the submission.
	State string
}

// Form draws a form.
func (r Renderer) Form(f Form) Page {
	if f.Giving {
		return f.giveForm()
	}
	page := Page{title: "Shorten a link", submit: "Shorten", state: f.State}
	page.add(Problem(f.Problems...).blocks...)
	url := f.input(link.FieldURL, "Long URL", "https://example.com/page", "")
	password := f.input(link.FieldPassword, "Password", "None", "Visitors must type it before they are sent on.")
	var boxes []*slack.OptionBlockObject
	if f.Editing == "" {
		url.Optional = false
		page.add(url, f.input(FieldAlias, "Alias", "launch",
			"The end of the short link. It can never be changed. Leave it empty for a generated code."))
		if len(f.Domains) > 1 {
			page.add(f.domainMenu())
		}
		boxes = append(boxes, checkbox(FieldShare, "Share it", "Posts the short link in the conversation below."))
		boxes = append(boxes, checkbox(FieldNew, "Make a separate link", "Even if you already have one to this page."))
		boxes = append(boxes, checkbox(FieldReclaim, ReclaimLabel, "Only if the link was yours, or you are an admin."))
	} else {
		page.title, page.submit = "Edit link", "Save"
		url.Hint = plain("Leave it empty to keep the present destination.")
		page.add(section(boldLink(f.Editing)))
		if f.DestinationHidden {
			page.add(plainSection(hiddenDestination))
		} else {
			page.add(url)
		}
		if f.HasPassword {
			password = f.input(link.FieldPassword, "New password", "Keep the present one", "")
			boxes = append(boxes, checkbox(FieldUnlock, "Remove the password", "Anyone with the link can then open it."))
		}
	}
	page.add(f.input(link.FieldTitle, "Title", "Q3 plan", ""), f.input(link.FieldTags, "Tags", "launch, newsletter", ""))
	if f.Colleague {
		page.add(footnote("This is a colleague's link. Its owner is told of your change."))
		return page
	}
	zone := " Times are in " + r.Now.Location().String() + "."
	page.add(
		f.sharingMenu(),
		f.input(link.FieldExpiresAt, "Expires", "Never", "Such as 7d, tomorrow, friday 17:00 or 2031-03-04."+zone),
		f.input(link.FieldActiveFrom, "Starts", "Now", "The link does not work before this."+zone),
		f.input(link.FieldMaxClicks, "Click limit", "None", "The link ends after this many clicks."),
		password,
	)
	for _, sw := range link.AllSwitches() {
		boxes = append(boxes, checkbox(sw.Field, sw.FormLabel, sw.ShortHelp))
	}
	page.add(f.checkboxes(boxes))
	if f.Editing == "" {
		page.add(f.conversationInput())
	}
	return page
}

// conversationInput makes Slack issue a response URL when the form is submitted. The one that came with the
// command lasts half an hour, and a form can stay open for longer.
func (f Form) conversationInput() slack.Block {
	const id = string(FieldConversation)
	menu := slack.NewOptionsSelectBlockElement(slack.OptTypeConversations, plain("Choose a conversation"), id)
	menu.ResponseURLEnabled = true
	menu.InitialConversation = f.Values[FieldConversation]
	menu.DefaultToCurrentConversation = menu.InitialConversation == ""
	hint := plain("Nothing is posted there unless “Share it” is ticked.")
	return slack.NewInputBlock(id, plain("Conversation to share it in"), hint, menu).WithOptional(true)
}

func (f Form) input(field link.Field, label, placeholder, hint string) *slack.InputBlock {
	element := slack.NewPlainTextInputBlockElement(plain(placeholder), string(field))
	element.FocusOnLoad = field == link.FieldURL
	if fitsInput(f.Values[field]) {
		element.InitialValue = f.Values[field]
	}
	block := slack.NewInputBlock(string(field), plain(label), nil, element).WithOptional(true)
	if hint != "" {
		block.Hint = plain(hint)
	}
	return block
}

// domainMenu is a text input if the domains are too many or too long for a menu.
func (f Form) domainMenu() *slack.InputBlock {
	isLong := func(d domain.Domain) bool { return len(d.Name) > 75 }
	if len(f.Domains) > maxSelect || slices.ContainsFunc(f.Domains, isLong) {
		return f.input(FieldDomain, "Domain", truncate(f.Domains[0].Name, 150), "")
	}
	var options []*slack.OptionBlockObject
	for _, d := range f.Domains {
		options = append(options, slack.NewOptionBlockObject(d.Name, plain(d.Name), nil))
	}
	return f.menu(FieldDomain, "Domain", options)
}

// sharingMenu starts a new link at its domain's default, which it names if all domains have the same.
func (f Form) sharingMenu() *slack.InputBlock {
	var options []*slack.OptionBlockObject
	if f.Editing == "" {
		label, usual := "The domain's default", f.Domains[0].DefaultSharing
		if !slices.ContainsFunc(f.Domains, func(d domain.Domain) bool { return d.DefaultSharing != usual }) {
			label = usual.Label() + " (the default)"
		}
		options = append(options, slack.NewOptionBlockObject("default", plain(label), nil))
	}
	for _, level := range sharing.Levels() {
		options = append(options, slack.NewOptionBlockObject(level.String(), plain(level.Label()), nil))
	}
	menu := f.menu(link.FieldSharing, "Sharing", options)
	menu.Hint = plain("Whether colleagues can find the link, and change its destination, title and tags.")
	return menu
}

// menu is a choice that starts at the field's value, or else at the first.
func (f Form) menu(field link.Field, label string, options []*slack.OptionBlockObject) *slack.InputBlock {
	menu := slack.NewOptionsSelectBlockElement(slack.OptTypeStatic, nil, string(field), options...)
	for i, option := range options {
		if i == 0 || strings.EqualFold(option.Value, f.Values[field]) {
			menu.InitialOption = option
		}
	}
	return slack.NewInputBlock(string(field), plain(label), nil, menu)
}

func checkbox(field link.Field, label, description string) *slack.OptionBlockObject {
	return slack.NewOptionBlockObject(string(field), plain(label), plain(description))
}

func (f Form) checkboxes(options []*slack.OptionBlockObject) slack.Block {
	group := slack.NewCheckboxGroupsBlockElement(string(fieldCheckboxes), options...)
	for _, option := range options {
		if f.Values[link.Field(option.Value)] == link.On {
			group.InitialOptions = append(group.InitialOptions, option)
		}
	}
	return slack.NewInputBlock(string(fieldCheckboxes), plain("Options"), nil, group).WithOptional(true)
}
