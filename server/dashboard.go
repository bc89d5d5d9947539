package server

import "context"

func (s *Server) startDashboard(context.Context) error { return nil }
