package server

import (
	"context"
	"net/http"
)

// MetricsFlags is this part's flags.
type MetricsFlags struct{}

type metricsPart struct{}

func (s *Server) startMetrics(context.Context) error { return nil }

// observe measures a route.
func (s *Server) observe(_ string, handler http.Handler) http.Handler { return handler }
