package code

import (
	"context"
	"fmt"
)

// A Counter is the database's AUTO_INCREMENT counter.
type Counter interface {
	// ReserveIDs returns at least n new IDs, ascending but not always adjacent.
	ReserveIDs(ctx context.Context, n int) ([]uint64, error)
	// HighestID returns the highest ID reserved or skipped so far, or 0.
	HighestID(ctx context.Context) (uint64, error)
	// SkipIDs makes every later reservation start above id.
	SkipIDs(ctx context.Context, id uint64) error
}

// rewindMargin is how far past its mark a node moves a counter that fell. It
// covers what other nodes may have reserved since this one last looked.
const rewindMargin = 1 << 18

// DatabaseSource issues the IDs of a Counter. A restored backup rewinds the
// counter, which would give the lost links' codes to new ones; so the source
// keeps a mark outside the database, and moves a fallen counter past it.
type DatabaseSource struct {
	*stock
	counter Counter
	mark    *mark
}

// NewDatabaseSource returns a source that keeps its mark in the file at
// markPath, which processes may share.
func NewDatabaseSource(counter Counter, markPath string) *DatabaseSource {
	s := &DatabaseSource{counter: counter, mark: &mark{path: markPath}}
	s.stock = newStock(s.reserve)
	return s
}

func (s *DatabaseSource) reserve(ctx context.Context, n int) ([]uint64, error) {
	// The mark is read first: whatever it holds was then reserved earlier.
	seen := s.mark.read()
	for {
		ids, err := s.counter.ReserveIDs(ctx, n)
		if err != nil {
			return nil, fmt.Errorf("reserve IDs: %w", err)
		}
		if ids[0] > seen {
			// A full disk must not stop links being made. Check reports it.
			_ = s.mark.raise(ids[len(ids)-1])
			return ids, nil
		}
		if err := s.counter.SkipIDs(ctx, seen+rewindMargin); err != nil {
			return nil, fmt.Errorf("move the ID counter past its mark: %w", err)
		}
	}
}

// Check brings the mark up to what all nodes have reserved, or, if the counter
// fell, moves it past the mark and says so. A server calls it every second, so
// that even an idle node knows how far the counter had come.
func (s *DatabaseSource) Check(ctx context.Context) (fell bool, err error) {
	seen := s.mark.read()
	highest, err := s.counter.HighestID(ctx)
	if err != nil {
		return false, fmt.Errorf("read the ID counter: %w", err)
	}
	if fell = highest < seen; fell {
		highest = seen + rewindMargin
		if err := s.counter.SkipIDs(ctx, highest); err != nil {
			return false, fmt.Errorf("move the ID counter past its mark: %w", err)
		}
	}
	if err := s.mark.raise(highest); err != nil {
		return fell, fmt.Errorf("save the ID mark: %w", err)
	}
	return fell, nil
}
