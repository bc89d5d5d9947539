package webhook

import (
	"context"
	"crypto/rand"
	"log/slog"
	"net/netip"
	"slices"
	"strings"
	"time"

	"linkfold/internal/account"
	"linkfold/internal/fault"
	"linkfold/internal/link"
)

// MaxWebhooks bounds the rows that one change can add to the queue.
const MaxWebhooks = 20

// Config holds the flags of webhooks.
type Config struct {
	PrivateNetworks []netip.Prefix `name:"webhook-private-networks" placeholder:"CIDR" help:"Private networks that webhooks may reach, such as 10.1.0.0/16."`
}

// Service lets admins manage webhooks. Its Run sends their messages.
type Service struct {
	store  Store
	links  *link.Service
	sender *sender
	now    func() time.Time
	log    *slog.Logger
}

// NewService returns a Service over store.
func NewService(config Config, store Store, links *link.Service, now func() time.Time, log *slog.Logger) *Service {
	return &Service{store: store, links: links, sender: newSender(config.PrivateNetworks, now), now: now, log: log}
}

// Draft asks for a webhook.
type Draft struct {
	URL string
	// Events is empty for all.
	Events []Event
}

// Patch changes the fields that are not nil.
type Patch struct {
	URL    *string
	Events *[]Event
	Paused *bool
}

// List returns the webhooks, oldest first.
func (s *Service) List(ctx context.Context, actor account.Actor) ([]Webhook, error) {
	if err := actor.MayInspect(); err != nil {
		return nil, err
	}
	stored, err := s.store.Webhooks(ctx)
	if err != nil {
		return nil, err
	}
	backlogs, err := s.store.Backlogs(ctx)
	hooks := make([]Webhook, len(stored))
	for i, hook := range stored {
		hooks[i] = hook.Webhook
		hooks[i].Pending = backlogs[hook.ID]
	}
	return hooks, err
}

// Create adds a webhook, which hears of every change from then on. Its secret is not shown again.
func (s *Service) Create(ctx context.Context, actor account.Actor, draft Draft) (hook Webhook, secret string, err error) {
	if err := actor.MayAdminister(); err != nil {
		return Webhook{}, "", err
	}
	stored := Stored{
		Webhook: Webhook{ID: strings.ToLower(rand.Text()[:12]), CreatedAt: s.now().UTC().Truncate(time.Microsecond)},
		Secret:  newSecret(),
	}
	if err := s.apply(&stored, Patch{URL: &draft.URL, Events: &draft.Events}); err != nil {
		return Webhook{}, "", err
	}
	switch others, err := s.store.Webhooks(ctx); {
	case err != nil:
		return Webhook{}, "", err
	case len(others) >= MaxWebhooks:
		return Webhook{}, "", fault.New(fault.InvalidInput, "", "There can be at most %d webhooks.", MaxWebhooks)
	}
	return stored.Webhook, stored.Secret, s.store.AddWebhook(ctx, stored)
}

// Update changes a webhook. Its waiting messages are tried again at once, at the new address if there is one.
func (s *Service) Update(ctx context.Context, actor account.Actor, id string, patch Patch) (Webhook, error) {
	return s.change(ctx, actor, id, func(hook *Stored) error { return s.apply(hook, patch) })
}

// RotateSecret gives a webhook a new secret. Messages carry the old one's signature too for a day.
func (s *Service) RotateSecret(ctx context.Context, actor account.Actor, id string) (hook Webhook, secret string, err error) {
	secret = newSecret()
	hook, err = s.change(ctx, actor, id, func(hook *Stored) error {
		hook.Secret, hook.FormerSecret, hook.RotatedAt = secret, hook.Secret, s.now()
		return nil
	})
	if err != nil {
		return Webhook{}, "", err
	}
	return hook, secret, nil
}

// Test sends a webhook.test message now, past the queue. The error tells what went wrong.
func (s *Service) Test(ctx context.Context, actor account.Actor, id string) error {
	hook, err := s.find(ctx, actor, id)
	if err != nil {
		return err
	}
	message := Message{ID: newMessageID(s.now()), Event: testEvent, CreatedAt: s.now()}
	body, err := s.body(ctx, message)
	if err != nil {
		return err
	}
	if err := s.sender.send(ctx, &hook, message.ID, body); err != nil {
		return fault.New(fault.InvalidInput, "url", "The test was not delivered: %v.", err)
	}
	return nil
}

// Delete removes a webhook and its waiting messages.
func (s *Service) Delete(ctx context.Context, actor account.Actor, id string) error {
	if _, err := s.find(ctx, actor, id); err != nil {
		return err
	}
	return s.store.RemoveWebhook(ctx, id)
}

func (s *Service) change(ctx context.Context, actor account.Actor, id string, change func(*Stored) error) (Webhook, error) {
	if _, err := s.find(ctx, actor, id); err != nil {
		return Webhook{}, err
	}
	if err := s.store.ChangeWebhook(ctx, id, change); err != nil {
		return Webhook{}, err
	}
	hooks, err := s.List(ctx, actor)
	if err != nil {
		return Webhook{}, err
	}
	return withID(hooks, id)
}

// find returns a webhook that the actor may change.
func (s *Service) find(ctx context.Context, actor account.Actor, id string) (Stored, error) {
	if err := actor.MayAdminister(); err != nil {
		return Stored{}, err
	}
	hooks, err := s.store.Webhooks(ctx)
	if err != nil {
		return Stored{}, err
	}
	return withID(hooks, id)
}

func (w Webhook) hasID(id string) bool { return w.ID == id }

func withID[T interface{ hasID(string) bool }](hooks []T, id string) (none T, err error) {
	if at := slices.IndexFunc(hooks, func(hook T) bool { return hook.hasID(id) }); at >= 0 {
		return hooks[at], nil
	}
	return none, fault.New(fault.NotFound, "id", "There is no such webhook.")
}

func (s *Service) apply(hook *Stored, patch Patch) (err error) {
	if patch.URL != nil {
		if hook.URL, err = s.sender.cleanURL(*patch.URL); err != nil {
			return err
		}
	}
	if patch.Events != nil {
		if hook.Events, err = cleanEvents(*patch.Events); err != nil {
			return err
		}
	}
	if patch.Paused != nil {
		hook.Paused = *patch.Paused
	}
	return nil
}
