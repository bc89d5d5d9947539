package server

import "context"

// WebhookFlags is this part's flags.
type WebhookFlags struct{}

type webhookPart struct{}

func (s *Server) startWebhooks(context.Context) error { return nil }
