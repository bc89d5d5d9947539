package view

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/slack-go/slack"

	"linkfold/internal/digest"
	"linkfold/internal/link"
)

// The inputs of the form for a digest, besides FieldConversation.
const (
	FieldLinks  link.Field = "links"
	fieldDay    link.Field = "day"
	fieldMinute link.Field = "minute"
)

// Schedule returns what the form for a digest says of its time. The core refuses what its menus do not offer.
func (v Values) Schedule() digest.Schedule {
	cadence, dayText, _ := strings.Cut(v[fieldDay], " ")
	chosenDay, _ := strconv.Atoi(dayText)
	minute, _ := strconv.Atoi(v[fieldMinute])
	return digest.Schedule{Cadence: digest.Cadence(cadence), Day: chosenDay, Minute: minute}
}

// DigestForm draws the form that sets up a digest. It asks for the links if scope is nil.
func (r Renderer) DigestForm(f Form, scope *Scope) Page {
	page := Page{title: "Set up a digest", submit: "Set it up", state: f.State}
	page.add(Problem(f.Problems...).blocks...)
	if scope != nil {
		page.add(section("*" + r.scopeName(*scope, false) + "*"))
	} else {
		page.add(f.input(FieldLinks, "Which links", "All of yours",
			"Such as “tag spring”, “domain go.example.com” or one link's code. "+
				"Editors and admins can also write “all” or “owner NAME”."))
	}
	page.add(f.dayMenu(), f.hourMenu(r.Now.Location().String()), f.channelInput())
	return page
}

func (f Form) dayMenu() slack.Block {
	var options []*slack.OptionBlockObject
	offer := func(cadence digest.Cadence, days int) {
		for i := range days {
			name := dayName(digest.Schedule{Cadence: cadence, Day: i + 1})
			label := plain(strings.ToUpper(name[:1]) + name[1:])
			options = append(options, slack.NewOptionBlockObject(fmt.Sprint(cadence, " ", i+1), label, nil))
		}
	}
	offer(digest.Weekly, 7)
	offer(digest.Monthly, digest.LastDay)
	menu := f.menu(fieldDay, "Day", options)
	menu.Hint = plain("It covers the latest whole week, from Monday to Sunday, or the latest whole month.")
	return menu
}

func (f Form) hourMenu(zone string) slack.Block {
	var options []*slack.OptionBlockObject
	for hour := range 24 {
		options = append(options, slack.NewOptionBlockObject(strconv.Itoa(hour*60), plain(clockName(hour*60)), nil))
	}
	if f.Values[fieldMinute] == "" {
		f.Values = Values{fieldMinute: strconv.Itoa(digest.DefaultMinute)}
	}
	menu := f.menu(fieldMinute, "Time", options)
	menu.Hint = plain("In " + zone + ".")
	return menu
}

func (f Form) channelInput() slack.Block {
	const id = string(FieldConversation)
	menu := slack.NewOptionsSelectBlockElement(slack.OptTypeConversations, plain("Only to you"), id)
	menu.Filter = &slack.SelectBlockElementFilter{Include: []string{"public", "private"}}
	menu.InitialConversation = f.Values[FieldConversation]
	hint := plain("Leave it empty to get the digest yourself. Linkfold must be in the channel.")
	return slack.NewInputBlock(id, plain("Channel"), hint, menu).WithOptional(true)
}
