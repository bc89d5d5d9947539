package web

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"linkfold/internal/account"
	"linkfold/internal/link"
	"linkfold/internal/sharing"
)

type historyPage struct {
	*request
	Events []link.Event
	// Truncated is set when there may be earlier events.
	Truncated bool
}

func (d *dashboard) showHistory(r *request) error {
	histories, err := d.Links.History(r.Context(), r.Actor, []*link.Link{r.Link.Link}, link.MaxHistory)
	if err != nil {
		return err
	}
	p := &historyPage{request: r, Events: histories[0], Truncated: len(histories[0]) == link.MaxHistory}
	r.setAddress(r.Link.Path() + "/history")
	return d.renderLinkTab(r, "history", p)
}

// CanPutBack reports whether to offer the destination that an event replaced.
func (p *historyPage) CanPutBack(event link.Event) bool {
	earlier := event.EarlierDestination()
	return earlier != "" && earlier != p.Link.URL && p.Link.Offers(link.FieldURL)
}

func (d *dashboard) putBackDestination(r *request) error {
	version, err := strconv.Atoi(r.PathValue("version"))
	if err != nil {
		return noSuchPage()
	}
	_, err = d.Links.PutBackDestination(r.Context(), r.Actor, r.Link.Key, version)
	return r.finish(err, r.Link.Path()+"/history", "Put the destination back")
}

// actionView is how the history shows a kind of event.
type actionView struct{ Icon, Text string }

// Action returns the icon and the words for what happened.
func (*historyPage) Action(action link.Action) actionView {
	return map[link.Action]actionView{
		link.Created:      {"plus", "created the link"},
		link.Edited:       {"edit", "edited it"},
		link.ArchivedLink: {"archive", "archived it"},
		link.Restored:     {"restore", "restored it"},
		link.HandedOver:   {"users", "gave it a new owner"},
		link.TakenDown:    {"ban", "took it down"},
	}[action]
}

// Door returns the words for where it happened.
func (*historyPage) Door(door account.Door) string {
	return map[account.Door]string{
		account.DoorAPI:       "through the API",
		account.DoorSlack:     "in Slack",
		account.DoorDashboard: "in the dashboard",
		account.DoorCommand:   "on the command line",
		account.DoorImport:    "by an import",
		account.DoorJob:       "after it had ended",
	}[door]
}

// Label names a field that changed, which is an option or the owner.
func (*historyPage) Label(field string) string {
	return cmp.Or(link.Field(field).Label(), capitalize(field))
}

// Lines writes a field's old or new value as lines, since rules take one each.
func (p *historyPage) Lines(field, value string) []string {
	if value == "" {
		return nil
	}
	option := link.Field(field)
	if _, ok := link.SwitchOf(option); ok {
		return []string{map[string]string{link.On: "on", link.Off: "off"}[value]}
	}
	if level, ok := sharing.Parse(value); ok && option == link.FieldSharing {
		return []string{level.Label()}
	}
	isTime := option == link.FieldActiveFrom || option == link.FieldExpiresAt
	if t, err := time.Parse(time.RFC3339Nano, value); isTime && err == nil {
		return []string{p.Time(t)}
	}
	return strings.Split(value, "\n")
}
