package click

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"linkfold/internal/account"
	"linkfold/internal/fault"
	"linkfold/internal/link"
)

// MaxWatched is the most links that one Watch follows.
const MaxWatched = 1000

const (
	watchInterval = 400 * time.Millisecond
	watchTimeout  = 10 * time.Second
)

// Watch sends a link's Total, imported visits included, each time that it has risen above what was last sent or what
// the given Link said, whichever node took the visits. A slow reader gets only the latest. The channel is closed
// when ctx ends. The actor is checked only now: a caller that lives long reads the link again before it shows it.
func (s *Service) Watch(ctx context.Context, actor account.Actor, links []*link.Link) (<-chan Total, error) {
	if err := s.mayRead(ctx, actor, links); err != nil {
		return nil, err
	}
	if len(links) > MaxWatched {
		return nil, fault.New(fault.InvalidInput, "ids", "Watch at most %d links at a time.", MaxWatched)
	}
	w := &watch{links: make(map[link.Key]*watchedLink, len(links)), polled: make(chan map[link.Key]Total, 1)}
	for _, l := range links {
		w.links[l.Key] = &watchedLink{l.ImportedClicks, l.ImportedBotClicks, l.Clicks + l.BotClicks}
	}
	moved := make(chan Total)
	s.watcher.add(w)
	go func() {
		defer close(moved)
		defer s.watcher.remove(w)
		w.forward(ctx, moved)
	}()
	return moved, nil
}

type watchedLink struct {
	importedClicks, importedBotClicks int64
	visits                            int64 // the reader knows of
}

type watch struct {
	links  map[link.Key]*watchedLink // its keys never change
	polled chan map[link.Key]Total   // holds the latest poll
}

func (w *watch) forward(ctx context.Context, moved chan<- Total) {
	for {
		var totals map[link.Key]Total
		select {
		case totals = <-w.polled:
		case <-ctx.Done():
			return
		}
		for key, l := range w.links {
			total := Total{key, totals[key].Clicks + l.importedClicks, totals[key].BotClicks + l.importedBotClicks}
			if total.Clicks+total.BotClicks <= l.visits {
				continue
			}
			l.visits = total.Clicks + total.BotClicks
			select {
			case moved <- total:
			case <-ctx.Done():
				return
			}
		}
	}
}

// A watcher polls the database once for all of a node's watches, and only while there are any.
type watcher struct {
	store Store
	log   *slog.Logger

	mu      sync.Mutex
	watches map[*watch]struct{}
	stop    context.CancelFunc
}

func (w *watcher) add(added *watch) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.watches) == 0 {
		var ctx context.Context
		ctx, w.stop = context.WithCancel(context.Background())
		w.watches = make(map[*watch]struct{})
		go w.run(ctx)
	}
	w.watches[added] = struct{}{}
}

func (w *watcher) remove(removed *watch) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if delete(w.watches, removed); len(w.watches) == 0 {
		w.stop()
	}
}

func (w *watcher) run(ctx context.Context) {
	failed := false
	for pause := watchInterval; sleep(ctx, pause); {
		start := time.Now()
		err := w.poll(ctx)
		if err != nil && !failed && ctx.Err() == nil {
			w.log.Warn("live counts are paused", "error", err)
		}
		failed = err != nil
		pause = max(watchInterval, 4*time.Since(start)) // so that many watches cannot keep the database busy
	}
}

func (w *watcher) poll(ctx context.Context) error {
	w.mu.Lock()
	watches := slices.Collect(maps.Keys(w.watches))
	w.mu.Unlock()
	var keys []link.Key
	for _, watch := range watches {
		keys = slices.AppendSeq(keys, maps.Keys(watch.links))
	}
	slices.SortFunc(keys, compareKeys)

	ctx, cancel := context.WithTimeout(ctx, watchTimeout)
	defer cancel()
	totals, err := w.store.ClickTotals(ctx, slices.Compact(keys))
	if err != nil {
		return err
	}
	for _, watch := range watches {
		select {
		case <-watch.polled: // superseded
		default:
		}
		select {
		case watch.polled <- totals:
		default: // a poller that is being replaced got in between
		}
	}
	return nil
}
