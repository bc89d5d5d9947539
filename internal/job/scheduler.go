// Package job runs cron jobs under a lease in the database, so that any number of nodes may schedule them.
// One such job carries on tasks, which are the long work that callers ask for.
package job

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"strings"
	"sync"
	"time"

	"github.com/robfig/cron/v3"

	"linkfold/internal/fault"
	"linkfold/internal/wait"
)

const (
	// leaseTime is how long a dead node keeps the others from a job.
	leaseTime = 30 * time.Second
	// retryAfter is the pause before a run that was kept out or cut off is tried again.
	retryAfter = 5 * time.Second
)

// Store keeps a row for each job.
type Store interface {
	// LastRun returns when the job's latest complete run began. A job that is new counts as having run now.
	LastRun(ctx context.Context, name string, now time.Time) (time.Time, error)
	// Lease takes or extends the lease, unless another holder's lasts past now.
	Lease(ctx context.Context, name, holder string, now, until time.Time) (bool, error)
	Release(ctx context.Context, name, holder string, lastRun time.Time) error
}

// Job is work on a schedule. The lease only saves effort: Run must be harmless when two nodes run it at once.
type Job struct {
	Name     string
	Schedule cron.Schedule
	Run      func(ctx context.Context) error
	// HasWork, if set, is asked before each run. A job that is mostly idle then writes no lease.
	HasWork func(ctx context.Context) (bool, error)
}

// Scheduler runs jobs.
type Scheduler struct {
	// Observe, if set before Run, is told of each run on this node.
	Observe func(name string, took time.Duration, err error)

	store  Store
	now    func() time.Time
	log    *slog.Logger
	holder string
	jobs   []Job
}

// NewScheduler returns a Scheduler with no jobs.
func NewScheduler(store Store, now func() time.Time, log *slog.Logger) *Scheduler {
	return &Scheduler{store: store, now: now, log: log, holder: rand.Text()}
}

// Add schedules a job. Call it before Run.
func (s *Scheduler) Add(job Job) { s.jobs = append(s.jobs, job) }

// Run makes up the runs that were missed while no node was up, then keeps to the schedules. It returns when ctx
// has ended and so have the jobs.
func (s *Scheduler) Run(ctx context.Context) {
	calendar := cron.New(cron.WithLocation(time.UTC), cron.WithLogger(cron.DiscardLogger))
	var workers sync.WaitGroup
	for _, job := range s.jobs {
		ticks := ticksOf(job.Schedule, calendar)
		workers.Go(func() { s.runOnTicks(ctx, job, ticks) })
	}
	calendar.Start()
	workers.Wait()
	<-calendar.Stop().Done()
}

// ticksOf returns a channel that tells each time of a schedule. It holds one tick while a run is under way.
func ticksOf(schedule cron.Schedule, calendar *cron.Cron) <-chan time.Time {
	// Cron follows the wall clock, so it would add a backward jump of that clock to an interval. A ticker does not.
	if every, ok := schedule.(cron.ConstantDelaySchedule); ok {
		return time.Tick(every.Delay)
	}
	ticks := make(chan time.Time, 1)
	calendar.Schedule(schedule, cron.FuncJob(func() {
		select {
		case ticks <- time.Now():
		default:
		}
	}))
	return ticks
}

func (s *Scheduler) runOnTicks(ctx context.Context, job Job, ticks <-chan time.Time) {
	onlyIfMissed := true
	for {
		var again <-chan time.Time
		if !s.attempt(ctx, job, onlyIfMissed) {
			again = time.After(retryAfter)
		}
		select {
		case <-ctx.Done():
			return
		case <-ticks:
			onlyIfMissed = false
		case <-again:
			onlyIfMissed = true
		}
	}
}

// attempt reports whether the job is dealt with until its next time.
func (s *Scheduler) attempt(ctx context.Context, job Job, onlyIfMissed bool) bool {
	if job.HasWork != nil {
		hasWork, err := job.HasWork(ctx)
		// A job that asks often would fill the log during an outage, which others report.
		if err != nil && ctx.Err() == nil && !fault.Is(err, fault.Unavailable) {
			s.log.ErrorContext(ctx, "job failed", "job", job.Name, "error", err)
		}
		if !hasWork {
			return true
		}
	}
	done, err := s.runUnderLease(ctx, job, onlyIfMissed)
	switch {
	case err == nil || ctx.Err() != nil:
		return done
	case fault.Is(err, fault.Unavailable):
		s.log.WarnContext(ctx, "job put off", "job", job.Name, "error", err)
		return false
	}
	s.log.ErrorContext(ctx, "job failed", "job", job.Name, "error", err)
	return true
}

// runUnderLease reports false if another node holds the lease.
func (s *Scheduler) runUnderLease(ctx context.Context, job Job, onlyIfMissed bool) (bool, error) {
	began := s.now()
	last, err := s.store.LastRun(ctx, job.Name, began)
	if err != nil {
		return false, err
	}
	// A last run that lies in the future was before the clock went back, so it does not tell that none was missed.
	clockWentBack := last.After(began.Add(leaseTime))
	if onlyIfMissed && !clockWentBack && job.Schedule.Next(last).After(began) {
		return true, nil
	}
	leased, err := s.store.Lease(ctx, job.Name, s.holder, began, began.Add(leaseTime))
	if !leased {
		return false, err
	}
	err = s.runRenewing(ctx, job)
	if err == nil {
		last = began
	}
	// The lease is also released when stopping, or the next node would wait it out.
	releaseCtx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
	defer cancel()
	return true, cmp.Or(err, s.store.Release(releaseCtx, job.Name, s.holder, last))
}

// runRenewing runs a job while it renews the job's lease, and turns a panic into an error.
func (s *Scheduler) runRenewing(ctx context.Context, job Job) (err error) {
	renewing, stop := context.WithCancel(ctx)
	var renewal sync.WaitGroup
	renewal.Go(func() {
		for wait.Sleep(renewing, leaseTime/3) {
			// A lost lease only means that another node may join in.
			_, _ = s.store.Lease(renewing, job.Name, s.holder, s.now(), s.now().Add(leaseTime))
		}
	})
	began := time.Now()
	defer func() {
		stop()
		renewal.Wait()
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
		if s.Observe != nil && ctx.Err() == nil {
			s.Observe(job.Name, time.Since(began), err)
		}
	}()
	return job.Run(ctx)
}

// ParseSchedule reads five cron fields, or a descriptor such as @daily or @every 1h. Times are in UTC unless the
// schedule starts with CRON_TZ=.
func ParseSchedule(spec string) (cron.Schedule, error) {
	spec = strings.Join(strings.Fields(spec), " ")
	if !strings.HasPrefix(spec, "CRON_TZ=") && !strings.HasPrefix(spec, "TZ=") {
		spec = "CRON_TZ=UTC " + spec
	}
	// The parser panics on a zone with nothing after it.
	if !strings.Contains(spec, " ") {
		return nil, errors.New("a schedule must follow the time zone, as in CRON_TZ=Europe/Paris 0 3 * * *")
	}
	schedule, err := cron.ParseStandard(spec)
	if err != nil {
		return nil, fmt.Errorf("not a schedule such as \"0 3 * * *\" or \"@every 1h\": %w", err)
	}
	if schedule.Next(time.Now()).IsZero() {
		return nil, errors.New("that date never comes")
	}
	return schedule, nil
}
