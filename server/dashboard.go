package server

import (
	"context"

	"linkfold/server/web"
)

func (s *Server) startDashboard(context.Context) error {
	dashboard, err := web.New(web.Options{
		Accounts: s.Accounts, Links: s.Links, Clicks: s.Stats, Webhooks: s.Webhooks, SSO: s.SSO,
		TempDir: s.config.DataDir, Now: s.Now, Log: s.Log,
	})
	if err != nil {
		return err
	}
	s.mux.Handle("/-/", s.observe("dashboard", dashboard))
	return nil
}
