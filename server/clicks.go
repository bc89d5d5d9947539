package server

import (
	"context"
	"errors"
	"fmt"

	"linkfold/internal/click"
)

// ClickFlags configures counting.
type ClickFlags struct {
	SpoolLimit int32 `default:"1024" help:"Disk space for clicks that wait for the database, in MiB."`
}

type clickPart struct {
	Counter *click.Counter
	Stats   *click.Service
}

func (s *Server) startClicks(context.Context) (err error) {
	if s.config.Clicks.SpoolLimit < 1 {
		return errors.New("--spool-limit: give at least 1 MiB")
	}
	s.Counter, err = click.OpenCounter(click.CounterOptions{
		Dir: click.SpoolDir(s.config.DataDir), Limit: int64(s.config.Clicks.SpoolLimit) << 20, Store: s.Store, Log: s.Log,
	})
	if err != nil {
		return fmt.Errorf("--data-dir: %w", err)
	}
	s.background(s.Counter.Run)
	s.Stats = click.NewService(s.Store, s.Links, s.Now, s.Log)
	return nil
}
