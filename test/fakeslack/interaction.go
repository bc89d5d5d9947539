package fakeslack

import (
	"encoding/json"
	"maps"
	"slices"
)

func (p *Person) interaction(kind string) object {
	request := object{
		"type": kind, "token": "deprecated", "api_app_id": appID, "is_enterprise_install": p.OrgWide, "enterprise": nil,
		"user": object{"id": p.ID, "username": p.Name, "name": p.Name, "team_id": p.Team},
		"team": object{"id": Team, "domain": "home"},
	}
	if p.Enterprise != "" {
		request["enterprise"] = object{"id": p.Enterprise, "name": "Organisation"}
	}
	if p.OrgWide {
		request["team"] = nil
	}
	return request
}

func viewOf(post Post) object {
	return object{
		"id": post.via, "type": post.Type, "callback_id": post.CallbackID,
		"private_metadata": post.Metadata, "hash": "1.a",
	}
}

// Press presses the first button with a label in a message or a view, whoever it was shown to.
func (p *Person) Press(post Post, label string) {
	s := p.slack
	s.t.Helper()
	buttons := post.Buttons()
	i := slices.IndexFunc(buttons, func(button Node) bool { return button.Text.Object.Text.String == label })
	if i < 0 {
		s.t.Fatalf("there is no button %q in %s", label, post)
	}
	p.act(post, object{
		"type": "button", "action_id": buttons[i].ActionID, "value": buttons[i].Value,
		"text": object{"type": "plain_text", "text": label},
	})
}

// Enter types text into the first input of a view that sends its text by itself, and presses Enter.
func (p *Person) Enter(post Post, text string) {
	p.slack.t.Helper()
	i := slices.IndexFunc(post.Blocks, func(block Node) bool { return block.DispatchAction })
	if i < 0 {
		p.slack.t.Fatalf("there is no input to enter text in, in %s", post)
	}
	action := object{"type": "plain_text_input", "action_id": post.Blocks[i].Element.ActionID, "value": nil}
	if text != "" {
		action["value"] = withEmojiNames(text)
	}
	p.act(post, action)
}

func (p *Person) act(post Post, action object) {
	s := p.slack
	s.t.Helper()
	request, inView := p.interaction("block_actions"), post.Kind == Modal || post.Kind == Home
	action["block_id"], action["action_ts"] = "b1", "1700000000.000200"
	request["actions"] = []object{action}
	if inView {
		request["container"], request["view"] = object{"type": "view", "view_id": post.via}, viewOf(post)
	} else {
		request["channel"] = object{"id": p.Channel, "name": "general"}
		request["container"] = object{
			"type": "message", "message_ts": post.ts, "channel_id": p.Channel,
			"is_ephemeral": post.Kind == Ephemeral, "thread_ts": post.ThreadTS,
		}
	}
	p.grant(request, !inView)
	p.expectEmpty(s.deliver("interactive", request, 0))
}

// Shortcut runs the message shortcut on a message, which is in a thread unless threadTS is empty.
func (p *Person) Shortcut(text, threadTS string) {
	p.slack.t.Helper()
	request := p.interaction("message_action")
	request["callback_id"], request["channel"] = "shorten_links", object{"id": Channel, "name": "general"}
	request["message"] = object{
		"type": "message", "user": "U0AUTHOR", "ts": "1700000000.000100", "text": text, "thread_ts": threadTS,
		"blocks": []object{{"type": "a_block_from_the_future"}},
	}
	p.grant(request, true)
	p.expectEmpty(p.slack.deliver("interactive", request, 0))
}

func (p *Person) expectEmpty(ack []byte) {
	if len(ack) > 0 {
		p.slack.t.Errorf("Slack ignores the body of this acknowledgement: %s", ack)
	}
}

// Submit types into a form and submits it. typed holds text by block ID, and "yes" or "" by the value
// of a check box; all else stays as the form opened. The outcome is Closed, Errors, or the Modal that follows.
func (p *Person) Submit(form Post, typed map[string]string) Post {
	s := p.slack
	s.t.Helper()
	inputs, unused, responseURLs := object{}, maps.Clone(typed), []object{}
	var current string
	s.locked(func() {
		if opener := s.modals[form.via]; opener != nil && opener.inConversation {
			current = Channel
		}
	})
	for _, block := range form.Blocks {
		if block.Type != "input" {
			continue
		}
		state := stateOf(block, typed, unused, current)
		inputs[block.BlockID] = object{block.Element.ActionID: state}
		if chosen := state["selected_conversation"]; chosen != nil && block.Element.ResponseURLEnabled {
			s.locked(func() {
				_, url := p.newResponseURL()
				responseURLs = append(responseURLs, object{
					"block_id": block.BlockID, "action_id": block.Element.ActionID,
					"channel_id": chosen, "response_url": url,
				})
			})
		}
	}
	if len(unused) > 0 || form.Submit == nil {
		s.t.Fatalf("cannot submit %v in %s", unused, form)
	}
	request, view := p.interaction("view_submission"), viewOf(form)
	view["state"], request["view"] = object{"values": inputs}, view
	request["response_urls"] = responseURLs
	p.grant(request, false)

	ack := s.deliver("interactive", request, 0)
	if len(ack) == 0 {
		s.locked(func() { delete(s.modals, form.via) })
		return Post{Kind: Closed}
	}
	var answer struct {
		Action string            `json:"response_action"`
		Errors map[string]string `json:"errors"`
		View   json.RawMessage   `json:"view"`
	}
	if err := json.Unmarshal(ack, &answer); err != nil || answer.Action != "errors" && answer.Action != "update" {
		s.t.Fatalf("the answer to a submission is %s", ack)
	}
	s.locked(func() { s.payloads = append(s.payloads, Payload{"ViewResponseAction", string(ack)}) })
	if answer.Action == "update" {
		s.locked(func() { s.accept(Post{Kind: Modal, To: p.ID, via: form.via}, "ModalView", answer.View) })
		return p.Next(Modal)
	}
	for blockID := range answer.Errors {
		if inputs[blockID] == nil {
			s.t.Errorf("an error is for %q, which is no input of the form", blockID)
		}
	}
	return Post{Kind: Errors, Errors: answer.Errors}
}

// stateOf is what Slack reports of one input. It takes what it used out of unused.
func stateOf(block Node, typed, unused map[string]string, currentConversation string) object {
	valueOf := func(key, initial string) string {
		if value, ok := typed[key]; ok {
			delete(unused, key)
			return value
		}
		return initial
	}
	element := block.Element
	state := object{"type": element.Type}
	switch element.Type {
	case "checkboxes":
		ticked := []object{}
		for _, option := range element.Options {
			initial := ""
			if slices.ContainsFunc(element.InitialOptions, func(n Node) bool { return n.Value == option.Value }) {
				initial = "yes"
			}
			if valueOf(option.Value, initial) != "" {
				ticked = append(ticked, object{"value": option.Value})
			}
		}
		state["selected_options"] = ticked
	case "static_select":
		state["selected_option"] = object{"value": valueOf(block.BlockID, element.InitialOption.Value)}
	case "users_select":
		state["selected_user"] = valueOf(block.BlockID, element.InitialUser)
	case "conversations_select":
		initial := element.InitialConversation
		if element.DefaultToConversation {
			initial = currentConversation
		}
		state["selected_conversation"] = nil
		if chosen := valueOf(block.BlockID, initial); chosen != "" {
			state["selected_conversation"] = chosen
		}
	default:
		state["value"] = nil
		if value := valueOf(block.BlockID, element.InitialValue); value != "" {
			state["value"] = withEmojiNames(value)
		}
	}
	return state
}
