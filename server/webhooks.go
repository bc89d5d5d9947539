package server

import (
	"context"

	"linkfold/internal/webhook"
)

// WebhookFlags is the flags of webhooks.
type WebhookFlags = webhook.Config

type webhookPart struct {
	Webhooks *webhook.Service
}

func (s *Server) startWebhooks(context.Context) error {
	s.Webhooks = webhook.NewService(s.config.Webhooks, s.Store, s.Links, s.Now, s.Log)
	s.background(s.Webhooks.Run)
	return nil
}
