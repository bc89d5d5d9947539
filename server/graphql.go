package server

import "context"

// GraphQLFlags is this part's flags.
type GraphQLFlags struct{}

func (s *Server) startGraphQL(context.Context) error { return nil }
