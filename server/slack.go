package server

import "context"

// SlackFlags is this part's flags.
type SlackFlags struct{}

func (s *Server) startSlack(context.Context) error { return nil }
