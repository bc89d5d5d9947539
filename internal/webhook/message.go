package webhook

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"linkfold/internal/account"
	"linkfold/internal/link"
	"linkfold/internal/transfer"
)

// maxSubjects bounds the links of one message.
const maxSubjects = 100

// Subject is a link that a message is about. The queue holds no more of a link than this, so deleting the link
// leaves no copy of its destination behind.
type Subject struct {
	DomainID int32  `json:"d,omitempty"`
	Code     string `json:"c"`
	// Clicks and BotClicks are what a batch of clicks added.
	Clicks    int64 `json:"n,omitempty"`
	BotClicks int64 `json:"b,omitempty"`
}

// Message is one request that a webhook is owed.
type Message struct {
	// ID sorts by CreatedAt, and stays the same over all attempts.
	ID        string
	WebhookID string
	Event     Event
	Subjects  []Subject
	CreatedAt time.Time
	Attempts  int
	DueAt     time.Time
}

// NewMessages returns what an event adds to a webhook's queue.
func NewMessages(webhookID string, event Event, subjects []Subject, now time.Time) []Message {
	var messages []Message
	for some := range slices.Chunk(subjects, maxSubjects) {
		messages = append(messages, Message{
			ID: newMessageID(now), WebhookID: webhookID, Event: event, Subjects: some, CreatedAt: now,
		})
	}
	return messages
}

func newMessageID(now time.Time) string {
	return fmt.Sprintf("msg_%015x%s", now.UnixMicro(), rand.Text()[:13])
}

type payload struct {
	Type      Event     `json:"type"`
	Timestamp time.Time `json:"timestamp"`
	Data      struct {
		Links []payloadLink `json:"links"`
	} `json:"data"`
}

// payloadLink has only its own fields once the link is deleted. They hide the same ones of Exported.
type payloadLink struct {
	ID       string `json:"id"`
	Code     string `json:"code"`
	ShortURL string `json:"shortUrl"`
	*transfer.Exported
	NewClicks    *int64 `json:"newClicks,omitempty"`
	NewBotClicks *int64 `json:"newBotClicks,omitempty"`
}

// body describes the links of a message as they are now.
func (s *Service) body(ctx context.Context, message Message) ([]byte, error) {
	keys := make([]link.Key, len(message.Subjects))
	for i, subject := range message.Subjects {
		keys[i] = link.Key{DomainID: subject.DomainID, Code: subject.Code}
	}
	links, err := s.links.GetMany(ctx, account.Operator(account.User{}), keys)
	if err != nil {
		return nil, err
	}
	p := payload{Type: message.Event, Timestamp: message.CreatedAt.UTC()}
	p.Data.Links = make([]payloadLink, len(keys))
	for i, key := range keys {
		described := payloadLink{ID: key.ID(), Code: key.Code, ShortURL: s.links.ShortURL(key)}
		// A link that has the code of a deleted one is another link.
		if links[i] != nil && message.Event != LinkDeleted {
			described.Exported = new(transfer.Describe(links[i]))
		}
		if message.Event == LinkClicked {
			described.NewClicks, described.NewBotClicks = &message.Subjects[i].Clicks, &message.Subjects[i].BotClicks
		}
		p.Data.Links[i] = described
	}
	return json.Marshal(p)
}
