package job

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	"github.com/robfig/cron/v3"

	"linkfold/internal/fault"
	"linkfold/internal/wait"
)

// TasksJob is the name of the job that carries tasks on.
const TasksJob = "tasks"

const (
	taskPoll = 2 * time.Second
	// tasksPerRound bounds how many tasks are read at once.
	tasksPerRound = 100
	// failedTaskDelay keeps a task that fails every time from filling the log.
	failedTaskDelay = time.Minute

	shortestPause = 10 * time.Millisecond
	longestPause  = time.Second
)

// Kind says what a task does.
type Kind string

// TaskID names a task. Code and DomainID are what it is about, such as a link, and choose the task's shard.
type TaskID struct {
	Code     string `db:"code"`
	DomainID int32  `db:"domain_id"`
	Kind     Kind   `db:"kind"`
}

// Task is work that is too long for one transaction. It is written in the transaction that asks for it, so it
// outlives its caller and its node.
type Task struct {
	TaskID
	// Finished is set for a task that is kept only to tell how it ended.
	Finished bool   `db:"finished"`
	State    []byte `db:"state"`
}

// TaskTx is the tasks within one transaction.
type TaskTx interface {
	// LockTask returns nil if there is no such task. On Galera a lock holds on one member only, so a step must also
	// change a row that it has locked. Of two steps at once, one then runs again.
	LockTask(ctx context.Context, id TaskID) (*Task, error)
	PutTask(ctx context.Context, task Task) error
	RemoveTask(ctx context.Context, id TaskID) error
	TasksOfKind(ctx context.Context, kind Kind) ([]Task, error)
}

// TaskStore finds tasks.
type TaskStore interface {
	// UnfinishedTasks returns the first limit of them that come after an ID.
	UnfinishedTasks(ctx context.Context, after TaskID, limit int) ([]TaskID, error)
	TasksOfKind(ctx context.Context, kind Kind) ([]Task, error)
}

// Step does the next part of a task in one short transaction, and reports whether nothing is left. It must be
// harmless when two nodes run it at once, and when the task has already ended.
type Step func(ctx context.Context, id TaskID) (done bool, err error)

// Advance takes up to limit steps of a task, so that a short one has ended when its caller is answered. It reports
// no failure, since the task is on record: the job of Tasks takes the step again, and logs what goes wrong.
func Advance(ctx context.Context, step Step, id TaskID, limit int) {
	var pace pacer
	for range limit {
		done, err := pace.step(ctx, step, id)
		if done || err != nil {
			return
		}
	}
}

// Tasks returns the job that carries all tasks to their end. They take a step each in turn, so that a long one
// holds up no other.
func Tasks(store TaskStore, step Step) Job {
	runner := &taskRunner{store: store, step: step, retryAt: map[TaskID]time.Time{}}
	return Job{Name: TasksJob, Schedule: cron.Every(taskPoll), HasWork: runner.hasWork, Run: runner.run}
}

type taskRunner struct {
	store TaskStore
	step  Step
	pace  pacer
	// retryAt says until when each task that failed is left alone.
	retryAt map[TaskID]time.Time
}

func (r *taskRunner) hasWork(ctx context.Context) (bool, error) {
	ids, err := r.store.UnfinishedTasks(ctx, TaskID{}, 1)
	return len(ids) > 0, err
}

func (r *taskRunner) run(ctx context.Context) error {
	var failures error
	for {
		maps.DeleteFunc(r.retryAt, func(_ TaskID, until time.Time) bool { return time.Now().After(until) })
		steps, err := r.round(ctx)
		failures = errors.Join(failures, err)
		if steps == 0 || ctx.Err() != nil || fault.Is(err, fault.Unavailable) {
			return failures
		}
	}
}

// round takes one step of each task that is not waiting for a retry, and returns how many succeeded.
func (r *taskRunner) round(ctx context.Context) (steps int, failures error) {
	var after TaskID
	for {
		ids, err := r.store.UnfinishedTasks(ctx, after, tasksPerRound)
		if err != nil {
			return 0, errors.Join(failures, err)
		}
		for _, id := range ids {
			after = id
			if !r.retryAt[id].IsZero() {
				continue
			}
			_, err := r.pace.step(ctx, r.step, id)
			switch {
			case err == nil:
				steps++
			case ctx.Err() != nil || fault.Is(err, fault.Unavailable):
				return steps, errors.Join(failures, err)
			default:
				r.retryAt[id] = time.Now().Add(failedTaskDelay)
				failures = errors.Join(failures, fmt.Errorf("%s %q: %w", id.Kind, id.Code, err))
			}
		}
		if len(ids) < tasksPerRound {
			return steps, failures
		}
	}
}

// A pacer leaves the database to other writers, after each step, for as long as the step took.
type pacer struct{ next time.Time }

func (p *pacer) step(ctx context.Context, step Step, id TaskID) (done bool, err error) {
	if !wait.Sleep(ctx, time.Until(p.next)) {
		return false, ctx.Err()
	}
	began := time.Now()
	done, err = step(ctx, id)
	p.next = time.Now().Add(min(max(time.Since(began), shortestPause), longestPause))
	return done, err
}
