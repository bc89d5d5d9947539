package fakeslack

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// Person is somebody who uses Slack. Set the fields before their first request.
type Person struct {
	ID, Name, Team string
	// Enterprise is set on Enterprise Grid. OrgWide then leaves the team out of interactions.
	Enterprise string
	OrgWide    bool
	Zone       string
	// Channel is the conversation in which they type commands and press buttons.
	Channel string
	Guest   bool
	// Stranger marks a member of another organisation in a shared channel.
	Stranger bool
	// Bot marks the user of another app.
	Bot bool
	// Email is their address, which Slack vouches for if EmailConfirmed is set.
	Email          string
	EmailConfirmed bool

	slack *Slack
}

// Person returns a full member of the workspace, with an ID made from name.
func (s *Slack) Person(name string) *Person {
	p := &Person{ID: "U0" + strings.ToUpper(name), Name: name, Team: Team, Zone: "UTC", Channel: Channel, slack: s}
	s.locked(func() { s.people[p.ID] = p })
	return p
}

// Mention is how Slack sends this person's name in a command.
func (p *Person) Mention() string { return "<@" + p.ID + "|" + p.Name + ">" }

// Change alters a person whom the app may be asking about.
func (p *Person) Change(change func(*Person)) { p.slack.locked(func() { change(p) }) }

func (p *Person) profile() object {
	user := object{
		"id": p.ID, "team_id": p.Team, "name": p.Name, "real_name": p.Name, "tz": p.Zone,
		"is_restricted": p.Guest, "is_stranger": p.Stranger, "is_bot": p.Bot,
		"profile": object{"email": p.Email}, "is_email_confirmed": p.EmailConfirmed,
	}
	if p.Enterprise != "" && !p.Stranger {
		user["enterprise_user"] = object{"id": p.ID, "enterprise_id": p.Enterprise, "teams": []string{p.Team}}
	}
	return user
}

// grant adds a trigger to a request and, if it comes from a conversation, a response URL, whose ID it returns.
func (p *Person) grant(request object, inConversation bool) (responseID string) {
	s := p.slack
	s.awaitSocket()
	s.locked(func() {
		triggerID := s.newID("trigger.")
		s.triggers[triggerID] = &trigger{user: p.ID, issued: time.Now(), inConversation: inConversation}
		request["trigger_id"] = triggerID
		if inConversation {
			responseID, request["response_url"] = p.newResponseURL()
		}
	})
	return responseID
}

// newResponseURL needs the lock.
func (p *Person) newResponseURL() (id, url string) {
	id = p.slack.newID("R")
	p.slack.responses[id] = &response{user: p.ID, issued: time.Now()}
	return id, p.slack.URL + "/respond/" + id
}

func (p *Person) command(text string) (request object, responseID string) {
	request = object{
		"token": "deprecated", "api_app_id": appID, "team_id": p.Team, "team_domain": "home",
		"channel_id": p.Channel, "channel_name": "general",
		"user_id": p.ID, "user_name": p.Name, "command": p.slack.Command, "text": text, "is_enterprise_install": "false",
	}
	if p.Enterprise != "" {
		request["enterprise_id"], request["enterprise_name"] = p.Enterprise, "Organisation"
	}
	return request, p.grant(request, true)
}

// CommandBody is the form of a slash command, for a test that signs and sends it by itself.
func (p *Person) CommandBody(text string) string {
	request, _ := p.command(text)
	return formOf(request)
}

// Type sends a slash command, and returns once it is acknowledged. text is as Slack would send it.
func (p *Person) Type(text string) (responseID string) {
	s := p.slack
	s.t.Helper()
	request, id := p.command(text)
	if ack := s.deliver("slash_commands", request, 0); len(ack) > 0 {
		if strings.Contains(string(ack), `"response_type":"in_channel"`) {
			s.t.Errorf("an acknowledgement in the channel also shows it the command as typed: %s", text)
		}
		s.locked(func() { s.accept(Post{Kind: Ephemeral, To: p.ID, via: id}, "Message", ack) })
	}
	return id
}

// Say sends a slash command and returns its private reply.
func (p *Person) Say(text string) Post {
	p.slack.t.Helper()
	id := p.Type(text)
	return p.slack.take("a reply to "+text[:min(len(text), 80)], func(post Post) bool {
		return post.via == id && post.Kind == Ephemeral
	})
}

// Next takes the oldest message of any of kinds that this person was shown.
func (p *Person) Next(kinds ...Kind) Post {
	p.slack.t.Helper()
	return p.slack.take(fmt.Sprint(kinds, " for ", p.Name), func(post Post) bool {
		return slices.Contains(kinds, post.Kind) && post.To == p.ID
	})
}

// Event is one event, which Slack may deliver several times.
type Event struct {
	slack   *Slack
	payload object
	retry   int
}

// Deliver sends the event again, as Slack does when an acknowledgement was lost.
func (e *Event) Deliver() *Event {
	e.slack.t.Helper()
	e.slack.deliver("events_api", e.payload, e.retry)
	e.retry++
	return e
}

// Cause sends an event of any type that this person brought about.
func (p *Person) Cause(inner map[string]any) *Event {
	p.slack.t.Helper()
	inner["user"], inner["event_ts"] = p.ID, "1700000000.000100"
	payload := object{
		"type": "event_callback", "token": "deprecated", "api_app_id": appID, "team_id": p.Team,
		"event": inner, "event_time": 1700000000,
	}
	if p.Enterprise != "" {
		payload["enterprise_id"] = p.Enterprise
	}
	p.slack.locked(func() { payload["event_id"] = p.slack.newID("Ev") })
	return (&Event{slack: p.slack, payload: payload}).Deliver()
}

// OpenHome opens the app's Home tab.
func (p *Person) OpenHome() *Event {
	p.slack.t.Helper()
	return p.Cause(object{"type": "app_home_opened", "tab": "home", "channel": "D0APP"})
}

// PostLinks posts a message with links on the app's domains.
func (p *Person) PostLinks(urls ...string) *Event {
	p.slack.t.Helper()
	return p.Cause(object{
		"type": "link_shared", "channel": Channel, "message_ts": "1700000000.000100", "links": linksOf(urls),
	})
}

// DraftLinks pastes such links into the message composer.
func (p *Person) DraftLinks(urls ...string) *Event {
	p.slack.t.Helper()
	return p.Cause(object{
		"type": "link_shared", "channel": "COMPOSER", "message_ts": "draft-1", "unfurl_id": "draft-1",
		"source": "composer", "links": linksOf(urls),
	})
}

func linksOf(urls []string) (links []object) {
	for _, url := range urls {
		links = append(links, object{"domain": strings.Split(url, "/")[2], "url": url})
	}
	return links
}
