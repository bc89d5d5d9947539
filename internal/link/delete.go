package link

import (
	"context"

	"linkfold/internal/account"
	"linkfold/internal/job"
)

// eraseStepsInCall is what a link with few rows needs on a sharded database, where the delete itself erases no click.
const eraseStepsInCall = 3

// Delete erases a link's destination, history and statistics. Its code answers 410 unless it is reclaimed. The link
// is gone at once. If it has many rows, they follow, and its clicks leave the statistics of all links as they do.
func (s *Service) Delete(ctx context.Context, actor account.Actor, key Key) error {
	keys := []Key{key}
	task := job.Task{TaskID: eraseTaskOf(key)}
	erased := false
	err := s.withLocked(ctx, actor, key, nil, func(tx Tx, l *Link) (err error) {
		erased, err = tx.StartErasing(ctx, key)
		if err == nil && !erased {
			err = tx.PutTask(ctx, task)
		}
		if err != nil {
			return err
		}
		if err := tx.PutCodePast(ctx, l.pastAfterDelete()); err != nil {
			return err
		}
		return tx.Write(ctx, Write{
			Remove: []*Link{l}, RemoveDigests: []DigestEntry{l.digestEntry()},
			Action: Deleted, Announce: keys, LogChanges: keys,
		})
	})
	if err == nil && !erased {
		job.Advance(ctx, s.Step, task.TaskID, eraseStepsInCall)
	}
	return err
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
