// Package fakeslack stands in for Slack: it sends signed requests or Socket Mode
// envelopes, and serves the Web API and response URLs. It is strict. A broken
// limit, deadline or single-use rule fails the test, and so does a message that
// the test did not take. It shares no code with slack-go or with package bot.
package fakeslack

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"
)

// The credentials that the fake accepts, and the IDs of its workspace.
const (
	SigningSecret = "fake-signing-secret"
	BotToken      = "xoxb-fake"
	AppToken      = "xapp-fake"
	Team          = "T0HOME"
	Channel       = "C0GENERAL"

	appID = "A0LINKFOLD"
)

const (
	// deadline is Slack's, for an acknowledgement and for the use of a trigger.
	deadline = 3 * time.Second
	// patience is how long a test waits for a message on a busy machine.
	patience = 20 * time.Second
)

// Slack is one workspace with the app installed.
type Slack struct {
	// URL is the fake's own address.
	URL string
	// Command is the name under which the slash command is installed.
	Command string

	t  testing.TB
	mu sync.Mutex
	// changed is closed and replaced whenever something arrives.
	changed   chan struct{}
	serial    int
	app       string
	people    map[string]*Person
	responses map[string]*response
	triggers  map[string]*trigger
	// modals holds the trigger that opened each.
	modals   map[string]*trigger
	failures map[string][]Failure
	limited  map[string]time.Time
	// joined holds the channels that the app is in.
	joined   map[string]bool
	noImages bool
	inbox    []Post
	payloads []Payload
	sockets  sockets
	last     delivery
}

// New starts a fake. Call it before starting the app, so that it outlives the app's last message.
func New(t testing.TB) *Slack {
	s := &Slack{
		Command: "/shorten", t: t, changed: make(chan struct{}),
		people: map[string]*Person{}, responses: map[string]*response{},
		triggers: map[string]*trigger{}, modals: map[string]*trigger{},
		failures: map[string][]Failure{}, limited: map[string]time.Time{}, joined: map[string]bool{},
	}
	mux := http.NewServeMux()
	mux.HandleFunc("/api/{method}", s.serveAPI)
	mux.HandleFunc("POST /respond/{id}", s.serveResponse)
	mux.HandleFunc("GET /socket/", s.serveSocket)
	// Handlers read the URL, so it is set before they can run.
	server := httptest.NewUnstartedServer(mux)
	s.URL = "http://" + server.Listener.Addr().String()
	server.Start()
	t.Cleanup(func() {
		s.Drop()
		server.Close()
		s.mu.Lock()
		defer s.mu.Unlock()
		for _, post := range s.inbox {
			t.Errorf("Slack got a message that the test did not expect: %s", post)
		}
	})
	return s
}

// SigningFlags configure the app with the signing secret alone.
func (s *Slack) SigningFlags() []string {
	return []string{"--slack-signing-secret", SigningSecret, "--slack-api-url", s.URL + "/api/"}
}

// Flags configure the app for HTTP, with a bot token.
func (s *Slack) Flags() []string { return append(s.SigningFlags(), "--slack-bot-token", BotToken) }

// SocketFlags configure the app for Socket Mode, with a bot token.
func (s *Slack) SocketFlags() []string {
	return []string{"--slack-app-token", AppToken, "--slack-bot-token", BotToken, "--slack-api-url", s.URL + "/api/"}
}

// UseHTTP sends signed requests to the app at url. Until it is called they go over Socket Mode.
func (s *Slack) UseHTTP(url string) {
	s.locked(func() { s.app = url })
}

// Next takes the oldest message of a kind, waiting for one if need be.
func (s *Slack) Next(kind Kind) Post {
	s.t.Helper()
	return s.take("a message of the kind "+string(kind), func(p Post) bool { return p.Kind == kind })
}

// take removes the oldest message that matches, waiting for one if need be.
func (s *Slack) take(what string, matches func(Post) bool) (post Post) {
	s.t.Helper()
	s.await(what, func() bool {
		i := slices.IndexFunc(s.inbox, matches)
		if i >= 0 {
			post = s.inbox[i]
			s.inbox = slices.Delete(s.inbox, i, i+1)
		}
		return i >= 0
	})
	return post
}

// await returns once holds does, which is called under the lock.
func (s *Slack) await(what string, holds func() bool) {
	s.t.Helper()
	timeout := time.After(patience)
	for {
		s.mu.Lock()
		done, changed, inbox := holds(), s.changed, slices.Clone(s.inbox)
		s.mu.Unlock()
		if done {
			return
		}
		select {
		case <-changed:
		case <-timeout:
			s.t.Fatalf("Slack waited in vain for %s. It holds: %v", what, inbox)
		}
	}
}

// locked changes the fake's state and wakes those who wait for it.
func (s *Slack) locked(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
	close(s.changed)
	s.changed = make(chan struct{})
}

// newID needs the lock.
func (s *Slack) newID(prefix string) string {
	s.serial++
	return fmt.Sprintf("%s%06d", prefix, s.serial)
}

// Payload is JSON that the app sent, with the name of the TypeScript type that it should have.
type Payload struct{ Type, JSON string }

// Payloads returns all that the app has sent.
func (s *Slack) Payloads() (all []Payload) {
	s.locked(func() { all = slices.Clone(s.payloads) })
	return all
}
