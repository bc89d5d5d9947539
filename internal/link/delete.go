package link

import (
	"context"

	"linkfold/internal/account"
	"linkfold/internal/job"
)

// eraseStepsInCall is what a link with few rows needs on a sharded database, where the delete itself erases no click.
const eraseStepsInCall = 3

// deletesPerTransaction is small, since each delete erases some of its link's rows too.
const deletesPerTransaction = 20

// Delete erases a link's destination, history and statistics. Its code answers 410 unless it is reclaimed. The link
// is gone at once. If it has many rows, they follow, and its clicks leave the statistics of all links as they do.
func (s *Service) Delete(ctx context.Context, actor account.Actor, key Key) error {
	_, err := onlyResult(s.DeleteMany(ctx, actor, []Key{key}))
	return err
}

// DeleteMany is Delete for up to MaxBatch links. It answers as UpdateMany does, but with no Link.
func (s *Service) DeleteMany(ctx context.Context, actor account.Actor, keys []Key) ([]Result, error) {
	return s.changeEach(ctx, actor, keys, Deleted, nil)
}

// delete adds a link that is to be deleted to the Write.
func (w *Write) delete(l *Link) {
	w.Remove = append(w.Remove, l)
	w.RemoveDigests = append(w.RemoveDigests, l.digestEntry())
	w.Announce = append(w.Announce, l.Key)
	w.LogChanges = append(w.LogChanges, l.Key)
}

// startErasing belongs in the transaction that deletes the links. It returns those that have rows left, and a task.
func startErasing(ctx context.Context, tx Tx, links []*Link) (unfinished []Key, err error) {
	for _, l := range links {
		erased, err := tx.StartErasing(ctx, l.Key)
		if err == nil && !erased {
			unfinished = append(unfinished, l.Key)
			err = tx.PutTask(ctx, job.Task{TaskID: eraseTaskOf(l.Key)})
		}
		if err != nil {
			return nil, err
		}
		if err := tx.PutCodePast(ctx, l.pastAfterDelete()); err != nil {
			return nil, err
		}
	}
	return unfinished, nil
}

// continueErasing takes the first steps of the tasks of links that have just been deleted.
func (s *Service) continueErasing(ctx context.Context, keys []Key) {
	for _, key := range keys {
		job.Advance(ctx, s.Step, eraseTaskOf(key), eraseStepsInCall)
	}
}

func eraseTaskOf(key Key) job.TaskID {
	return job.TaskID{Code: key.Code, DomainID: key.DomainID, Kind: eraseTask}
}

// eraseMore takes a step of a deleted link's task.
func eraseMore(ctx context.Context, tx Tx, id job.TaskID) (done bool, err error) {
	done, err = tx.EraseMore(ctx, Key{Code: id.Code, DomainID: id.DomainID})
	if err != nil || !done {
		return false, err
	}
	return true, tx.RemoveTask(ctx, id)
}
