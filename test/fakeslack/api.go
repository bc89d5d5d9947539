package fakeslack

import (
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"time"
)

// Respond names the response URLs where Fail wants a method.
const Respond = "response_url"

// Failure is how a call goes wrong.
type Failure int

// The failures. RateLimited asks for a wait of one second, and fails the test if it is not kept.
const (
	RateLimited Failure = http.StatusTooManyRequests
	Unavailable Failure = http.StatusServiceUnavailable
	// Broken does not tell the app whether its call had any effect.
	Broken Failure = http.StatusInternalServerError
)

// object is JSON as Slack writes it.
type object map[string]any

// response is a response URL, which takes five messages in half an hour.
type response struct {
	user   string
	issued time.Time
	uses   int
}

// trigger opens one modal, within the deadline.
type trigger struct {
	user   string
	issued time.Time
	// inConversation is set when the modal will have a current conversation.
	inConversation bool
	used           bool
	// repeated is set once the trigger's request has been delivered again.
	repeated bool
}

// Fail makes the next calls of a method fail, one for each failure.
func (s *Slack) Fail(method string, failures ...Failure) {
	s.locked(func() { s.failures[method] = append(s.failures[method], failures...) })
}

// Invite adds the app to a channel. It starts in none, and can post only where it is.
func (s *Slack) Invite(channel string) { s.locked(func() { s.joined[channel] = true }) }

// Kick removes the app from a channel.
func (s *Slack) Kick(channel string) { s.locked(func() { delete(s.joined, channel) }) }

// RefuseImages makes Slack unable to download any image from now on.
func (s *Slack) RefuseImages() { s.locked(func() { s.noImages = true }) }

// ExpireResponseURLs makes all response URLs so far older than half an hour.
func (s *Slack) ExpireResponseURLs() {
	s.locked(func() {
		for _, r := range s.responses {
			r.issued = time.Time{}
		}
	})
}

// fails needs the lock.
func (s *Slack) fails(w http.ResponseWriter, method string) bool {
	if time.Now().Before(s.limited[method]) {
		s.t.Errorf("%s was called again before Retry-After had passed", method)
	}
	if len(s.failures[method]) == 0 {
		return false
	}
	failure := s.failures[method][0]
	s.failures[method] = s.failures[method][1:]
	if failure == RateLimited {
		s.limited[method] = time.Now().Add(time.Second)
		w.Header().Set("Retry-After", "1")
	}
	w.WriteHeader(int(failure))
	return true
}

func (s *Slack) serveResponse(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	s.locked(func() {
		id := r.PathValue("id")
		switch url := s.responses[id]; {
		case s.fails(w, Respond):
		case url == nil || url.uses == 5 || !strings.HasPrefix(r.Header.Get("Content-Type"), "application/json"):
			s.t.Errorf("the response URL %s is unknown, used up, or was not sent JSON", id)
			http.Error(w, "used_url", http.StatusNotFound)
		case time.Since(url.issued) > 30*time.Minute:
			http.Error(w, "expired_url", http.StatusNotFound)
		default:
			url.uses++
			if refusal := s.accept(Post{Kind: Ephemeral, To: url.user, Late: true, via: id}, "Message", body); refusal != "" {
				http.Error(w, refusal, http.StatusBadRequest)
			}
		}
	})
}

// arguments reads a call's parameters, from a form or from JSON.
func arguments(r *http.Request) map[string]string {
	args := map[string]string{}
	if strings.HasPrefix(r.Header.Get("Content-Type"), "application/json") {
		var fields map[string]json.RawMessage
		_ = json.NewDecoder(r.Body).Decode(&fields) // A missing argument is refused later.
		for name, raw := range fields {
			text := string(raw)
			_ = json.Unmarshal(raw, &text) // Anything but a string stays JSON.
			args[name] = text
		}
	} else if r.ParseForm() == nil {
		for name := range r.Form {
			args[name] = r.Form.Get(name)
		}
	}
	return args
}

func (s *Slack) serveAPI(w http.ResponseWriter, r *http.Request) {
	method, args := r.PathValue("method"), arguments(r)
	token, wanted := cmp.Or(args["token"], strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")), BotToken
	if method == "apps.connections.open" {
		wanted = AppToken
	}
	s.locked(func() {
		if s.fails(w, method) {
			return
		}
		answer, refusal := object{}, "invalid_auth"
		switch token {
		case "":
			s.t.Errorf("%s was called without a token", method)
		case wanted:
			refusal = s.call(method, args, answer)
		}
		answer["ok"] = refusal == ""
		if refusal != "" {
			answer["error"] = refusal
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(answer)
	})
}

// call needs the lock.
func (s *Slack) call(method string, args map[string]string, answer object) (refusal string) {
	switch method {
	case "auth.test":
		answer["team"], answer["team_id"], answer["user_id"], answer["bot_id"] = "Home", Team, "U0BOT", "B0BOT"
	case "apps.connections.open":
		answer["url"] = "ws" + strings.TrimPrefix(s.URL, "http") + "/socket/?ticket=" + s.sockets.newTicket()
	case "users.info":
		person := s.people[args["user"]]
		if person == nil {
			return "user_not_found"
		}
		answer["user"] = person.profile()
	case "views.open":
		trigger, ok := s.triggers[args["trigger_id"]]
		if ok && trigger.used && trigger.repeated {
			return "exchanged_trigger_id"
		}
		if !ok || trigger.used || time.Since(trigger.issued) > deadline {
			s.t.Errorf("views.open with a trigger that is unknown, used or expired")
			return "expired_trigger_id"
		}
		id := s.newID("V")
		trigger.used = true
		s.modals[id], answer["view"] = trigger, object{"id": id}
		return s.accept(Post{Kind: Modal, To: trigger.user, via: id}, "ModalView", []byte(args["view"]))
	case "views.update":
		opener, open := s.modals[args["view_id"]]
		if !open {
			s.t.Errorf("views.update of a modal that is not open")
			return "not_found"
		}
		updated := Post{Kind: Modal, To: opener.user, Late: true, via: args["view_id"]}
		return s.accept(updated, "ModalView", []byte(args["view"]))
	case "views.publish":
		return s.accept(Post{Kind: Home, To: args["user_id"], via: s.newID("V")}, "HomeView", []byte(args["view"]))
	case "chat.postMessage":
		return s.postMessage(args)
	case "chat.unfurl":
		return s.unfurl(args)
	default:
		s.t.Errorf("the app has no scope for %s", method)
		return "missing_scope"
	}
	return ""
}

// postMessage needs the lock.
func (s *Slack) postMessage(args map[string]string) (refusal string) {
	post := Post{Kind: Direct, To: args["channel"]}
	switch {
	case s.joined[post.To]:
		post.Kind = InChannel
	case strings.HasPrefix(post.To, "C"):
		return "not_in_channel"
	case s.people[post.To] == nil:
		return "channel_not_found"
	}
	message, _ := json.Marshal(object{
		"text": args["text"], "blocks": json.RawMessage(cmp.Or(args["blocks"], "[]")),
		"unfurl_links": args["unfurl_links"] != "false", "unfurl_media": args["unfurl_media"] != "false",
	})
	return s.accept(post, "Message", message)
}

func (s *Slack) unfurl(args map[string]string) (refusal string) {
	var unfurls map[string]json.RawMessage
	byID, byMessage := args["unfurl_id"] != "" && args["source"] != "", args["channel"] == Channel && args["ts"] != ""
	if err := json.Unmarshal([]byte(args["unfurls"]), &unfurls); err != nil || byID == byMessage {
		s.t.Errorf("chat.unfurl needs unfurls, and either channel and ts or unfurl_id and source: %v", args)
		return "invalid_arguments"
	}
	for url, attachment := range unfurls {
		refusal = cmp.Or(s.accept(Post{Kind: Unfurl, To: url}, "MessageAttachment", attachment), refusal)
	}
	return refusal
}
