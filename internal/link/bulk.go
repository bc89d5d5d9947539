package link

import (
	"context"
	"time"

	"linkfold/internal/account"
	"linkfold/internal/budget"
	"linkfold/internal/fault"
)

const (
	// bulkTime is how long one call goes on changing the links that match. It is well within what a proxy waits.
	bulkTime = 15 * time.Second
	// MaxFailures bounds the refusals that a Progress lists.
	MaxFailures = 100
)

// BulkChange makes one change to each of up to MaxBatch links, as ArchiveMany does.
type BulkChange func(ctx context.Context, actor account.Actor, keys []Key) ([]Result, error)

// Patching returns the BulkChange that makes the same edit to each link.
func (s *Service) Patching(patch Patch) BulkChange {
	return func(ctx context.Context, actor account.Actor, keys []Key) ([]Result, error) {
		return s.UpdateMany(ctx, actor, convert(keys, func(key Key) Edit { return Edit{Key: key, Patch: patch} }))
	}
}

// Progress tells how far a change to many links has come.
type Progress struct {
	// Changed, Unchanged and Failed count links. An unchanged one was as asked already.
	Changed, Unchanged, Failed int
	// Failures are the first MaxFailures refusals.
	Failures []Failure
	// Next is the cursor from which to go on. It is empty once every link has had its turn.
	Next string
}

// Failure is why one link was not changed.
type Failure struct {
	Key Key
	Err error
}

// Add counts the Results of a BulkChange.
func (p *Progress) Add(keys []Key, results []Result) {
	for i, result := range results {
		switch {
		case result.Err != nil:
			p.Failed++
			if len(p.Failures) < MaxFailures {
				p.Failures = append(p.Failures, Failure{Key: keys[i], Err: result.Err})
			}
		case result.Changed:
			p.Changed++
		default:
			p.Unchanged++
		}
	}
}

// ChangeMatching makes a change to every link that a filter matches, oldest first, from a cursor or the start. It
// stops after about 15 s, and says in Next where to go on. Progress is true even with an error.
func (s *Service) ChangeMatching(
	ctx context.Context, actor account.Actor, filter Filter, after string, change BulkChange,
) (Progress, error) {
	progress := Progress{Next: after}
	err := s.changeUntil(ctx, actor, filter, change, &progress, s.config.Now().Add(bulkTime))
	return progress, err
}

// changeUntil is ChangeMatching from progress.Next. It takes at least one step, even after the deadline.
func (s *Service) changeUntil(
	ctx context.Context, actor account.Actor, filter Filter, change BulkChange, progress *Progress, deadline time.Time,
) error {
	if err := actor.MayWrite(); err != nil {
		return err
	}
	selection, err := s.Select(ctx, actor, filter)
	if err != nil {
		return err
	}
	after, err := parseCursor(progress.Next, Oldest)
	if err != nil {
		return err
	}
	w := walk{service: s, selection: selection, after: after, size: changesPerTransaction}
	for {
		keys, err := w.keysOfPage(ctx)
		if err == nil {
			err = applyBulk(ctx, actor, keys, change, progress)
		}
		switch {
		case err != nil:
			return err
		case w.done:
			progress.Next = ""
			return nil
		case len(keys) == 0: // The walk is still looking for a size of page that fits in memory.
			continue
		}
		progress.Next = w.after.cursor(Oldest)
		if s.config.Now().After(deadline) {
			return nil
		}
	}
}

// applyBulk lets the links go once they are counted. It fails if a link's error is no refusal, as in an outage.
func applyBulk(ctx context.Context, actor account.Actor, keys []Key, change BulkChange, progress *Progress) error {
	ctx, step := budget.Beside(ctx)
	defer step.End()
	results, err := change(ctx, actor, keys)
	for i, result := range results {
		known := fault.From(result.Err)
		if result.Err != nil && (known == nil || (!known.IsMistake() && known.Code != fault.Forbidden)) {
			progress.Add(keys[:i], results[:i])
			return result.Err
		}
	}
	progress.Add(keys, results)
	return err
}
