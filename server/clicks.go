package server

import (
	"context"
	"fmt"
	"path/filepath"

	"linkfold/internal/click"
)

// ClickFlags is this part's flags.
type ClickFlags struct{}

type clickPart struct {
	Counter *click.Counter
	Stats   *click.Service
}

func (s *Server) startClicks(context.Context) (err error) {
	s.Counter, err = click.OpenCounter(click.CounterOptions{Dir: filepath.Join(s.config.DataDir, "spool"), Limit: 1 << 30, Store: s.Store, Log: s.Log})
	if err != nil {
		return fmt.Errorf("--data-dir: %w", err)
	}
	s.background(s.Counter.Run)
	s.Stats = click.NewService(s.Store, s.Links, s.Now, s.Log)
	return nil
}
