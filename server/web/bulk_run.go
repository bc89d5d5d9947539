package web

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"linkfold/internal/fault"
	"linkfold/internal/link"
)

const (
	runsPath = "/-/runs/"
	// runParameter names a run in the address of the list that shows its result.
	runParameter = "done"
	// runLifetime is how long after its last step a run can go on, and its result can be read.
	runLifetime = time.Hour
)

// bulkRun is a change to many links, which takes one request for each step. It is stored between them, so that any
// tab, node or later session of its user finds it as it stands. Other nodes read its JSON, so the names must stay.
type bulkRun struct {
	ID string
	// Action and Form say what to do, and to which links.
	Action string
	Form   url.Values
	// Title says what is being done. Past and Suffix stand around the number of links in the result.
	Title, Past, Suffix string
	// Back is the address of the page that shows the result.
	Back string
	// Total is how many links there were at the start.
	Total int64

	Steps    int
	Next     string
	Finished bool
	// Problem is why the last step broke off.
	Problem                    string
	Changed, Unchanged, Failed int64
	// Refusals hold the first link.MaxFailures links that failed.
	Refusals []bulkRefusal
}

// bulkRefusal is the links that failed for one reason.
type bulkRefusal struct {
	Reason string
	Links  []refusedLink
}

type refusedLink struct{ ID, Name string }

// Address is the page that shows how far the run is.
func (run *bulkRun) Address() string { return runsPath + run.ID }

// ResultAddress is the page that the run was started from, with its result.
func (run *bulkRun) ResultAddress() string { return withParameter(run.Back, runParameter, run.ID) }

// Handled is how many links have had their turn.
func (run *bulkRun) Handled() int64 { return min(run.Changed+run.Unchanged+run.Failed, run.Total) }

// Unlisted is how many failures Refusals leave out.
func (run *bulkRun) Unlisted() int64 { return max(run.Failed-link.MaxFailures, 0) }

// startRun takes the first step of what the request's form asks for. If that step achieves nothing because of what was
// typed, it returns the mistake, so that the form can show it.
func (d *dashboard) startRun(r *request, run bulkRun) error {
	run.ID = rand.Text()
	run.Form = r.Form.values
	progress, err := d.takeStep(r, &run, r.Form)
	if progress.Changed == 0 && progress.Unchanged == 0 {
		if err != nil {
			return err
		}
		for _, failure := range progress.Failures {
			known := fault.From(failure.Err)
			if known != nil && known.IsMistake() && r.Form.values.Has(known.Field) {
				return failure.Err
			}
		}
	}
	if err := d.recordStep(r, &run, progress, err); err != nil {
		return err
	}
	return r.redirectToRun(&run)
}

// continueRun takes the next step. Two tabs that ask for the same step share it.
func (d *dashboard) continueRun(r *request) error {
	if err := r.Actor.MayWrite(); err != nil {
		return err
	}
	run, err := d.runOfPath(r)
	if err == nil && !run.Finished {
		token := fmt.Sprint(runToken(r, run.ID), " step ", run.Steps)
		run, err = doOnce(r.Context(), d.Once, token, func() (*bulkRun, bool, error) {
			progress, err := d.takeStep(r, run, newForm(run.Form))
			return run, true, d.recordStep(r, run, progress, err)
		})
	}
	if err != nil {
		return err
	}
	return r.redirectToRun(run)
}

func (r *request) redirectToRun(run *bulkRun) error {
	if run.Finished {
		return r.redirect(run.ResultAddress(), "")
	}
	return r.redirect(run.Address(), "")
}

// takeStep reads what to do from f, and has the core go on from where the run stands.
func (d *dashboard) takeStep(r *request, run *bulkRun, f *form) (progress link.Progress, err error) {
	if run.Action == renameTagAction || run.Action == deleteTagAction {
		return d.takeTagStep(r, run, f)
	}
	s, err := readSelection(f)
	if err != nil {
		return progress, err
	}
	change := d.bulkChange(r, run.Action, f)
	switch {
	case !f.valid():
		return progress, errInvalidForm
	case s.All:
		return d.Links.ChangeMatching(r.Context(), r.Actor, s.filter, run.Next, change)
	}
	results, err := change(r.Context(), r.Actor, s.keys)
	progress.Add(s.keys, results)
	return progress, err
}

// recordStep adds what a step did to the run, and stores it. stepErr is what the step broke off with, if it did.
func (d *dashboard) recordStep(r *request, run *bulkRun, progress link.Progress, stepErr error) error {
	room := max(link.MaxFailures-int(run.Failed), 0)
	for _, failure := range progress.Failures[:min(len(progress.Failures), room)] {
		_, name, _ := strings.Cut(d.Links.ShortURL(failure.Key), "://")
		name, _ = url.PathUnescape(name) // It has just been escaped.
		run.addRefusal(d.reasonFor(r, failure.Err), refusedLink{ID: failure.Key.ID(), Name: name})
	}
	run.Steps++
	run.Changed += int64(progress.Changed)
	run.Unchanged += int64(progress.Unchanged)
	run.Failed += int64(progress.Failed)
	run.Next = progress.Next
	run.Finished = stepErr == nil && progress.Next == ""
	run.Problem = ""
	if stepErr != nil {
		run.Problem = d.reasonFor(r, stepErr)
	}
	encoded, err := json.Marshal(run)
	if err != nil {
		return err
	}
	// The step may have used up the request's time, and what it did must not be forgotten.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), d.Timeout)
	defer cancel()
	return d.Once.Keep(ctx, runToken(r, run.ID), encoded, runLifetime)
}

func (run *bulkRun) addRefusal(reason string, l refusedLink) {
	i := slices.IndexFunc(run.Refusals, func(refusal bulkRefusal) bool { return refusal.Reason == reason })
	if i < 0 {
		i = len(run.Refusals)
		run.Refusals = append(run.Refusals, bulkRefusal{Reason: reason})
	}
	run.Refusals[i].Links = append(run.Refusals[i].Links, l)
}

// reasonFor returns what a person may read of an error, and logs one that is not for them.
func (d *dashboard) reasonFor(r *request, err error) string {
	var messages []string
	for _, known := range fault.All(err) {
		messages = append(messages, known.Message)
	}
	switch {
	case len(messages) > 0:
		return strings.Join(messages, " ")
	case r.Context().Err() != nil:
		return fault.Outage(err).Message
	}
	d.Log.ErrorContext(r.Context(), "a change to many links failed", "error", err)
	return "The fault is ours, and is in the server's log."
}

func runToken(r *request, id string) string { return fmt.Sprintf("run %d %s", r.Actor.User.ID, id) }

// recallRun returns nil for a run that is too old, or somebody else's.
func (d *dashboard) recallRun(r *request, id string) (run *bulkRun, err error) {
	encoded, err := d.Once.Recall(r.Context(), runToken(r, id))
	if encoded != nil && err == nil {
		err = json.Unmarshal(encoded, &run)
	}
	return run, err
}

func (d *dashboard) runOfPath(r *request) (*bulkRun, error) {
	run, err := d.recallRun(r, r.PathValue("id"))
	if run == nil && err == nil {
		err = fault.New(fault.NotFound, "", "This change was left for more than an hour, or is not yours. "+
			"What it did stays done, and you can select the other links again.")
	}
	return run, err
}

// takeResult returns the run whose result the request's address asks for, if there is one. The page's own addresses do
// not ask for it again.
func (d *dashboard) takeResult(r *request) (*bulkRun, error) {
	id := r.URL.Query().Get(runParameter)
	if id == "" {
		return nil, nil
	}
	r.setAddress(withParameter(r.Here(), runParameter, ""))
	return d.recallRun(r, id)
}

type runPage struct {
	*request
	Run *bulkRun
}

// showRun shows how far a run is, with the button that takes its next step.
func (d *dashboard) showRun(r *request) error {
	run, err := d.runOfPath(r)
	if err != nil {
		return err
	}
	if run.Finished {
		return r.redirectToRun(run)
	}
	return d.render(r, "bulk-run", run.Title, &runPage{request: r, Run: run})
}
