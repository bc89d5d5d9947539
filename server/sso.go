package server

import "context"

// SSOFlags is this part's flags.
type SSOFlags struct{}

type ssoPart struct{}

func (s *Server) startSSO(context.Context) error { return nil }
