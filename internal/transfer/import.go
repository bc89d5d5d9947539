package transfer

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"

	"golang.org/x/sync/errgroup"

	"linkfold/internal/account"
	"linkfold/internal/fault"
	"linkfold/internal/link"
	"linkfold/internal/webaddr"
)

// A batch also ends at these sizes, to bound its memory and the time spent hashing.
const (
	maxBatchBytes     = 4 << 20
	maxBatchPasswords = 20
)

// ImportOptions are all optional. The functions are called on Import's own goroutine.
type ImportOptions struct {
	// Domain takes every link. Without it a link goes to its own domain if that is registered, or else to the default.
	Domain    string
	DryRun    bool
	DateOrder DateOrder
	// Owners lets an admin's import of a Linkfold export keep each link's owner, and make the users that are missing.
	Owners *account.Service
	// Results receives the rows as CSV, each with its short link or its problem.
	Results io.Writer
	// OnProblem hears of every problem, in the order of the file.
	OnProblem func(Problem)
	// Progress hears how many rows are done.
	Progress func(rows int)
}

// Import reads links from a file in any format that it knows, and never overwrites one. A bad row is reported and the
// rest go on. After an error the report tells how far the import came, and importing the file again completes it.
func Import(ctx context.Context, links *link.Service, actor account.Actor, file io.Reader, options ImportOptions) (Report, error) {
	im := &importer{links: links, actor: actor, options: options, report: Report{DryRun: options.DryRun}, results: newResults(options.Results)}
	if err := actor.MayWrite(); err != nil {
		return im.report, err
	}
	if order := options.DateOrder; order != UnknownOrder && order != DayFirst && order != MonthFirst {
		return im.report, fault.New(fault.InvalidInput, "dateOrder", "The date order must be %s or %s.", DayFirst, MonthFirst)
	}
	var err error
	if im.placement, err = newPlacement(ctx, links, actor, &im.options); err != nil {
		return im.report, err
	}
	if options.DryRun {
		im.rehearsal = link.NewRehearsal()
	}
	rows, err := openSource(file)
	if err != nil {
		return im.report, err
	}
	err = im.run(ctx, rows)
	return im.report, cmp.Or(err, im.results.flush())
}

type importer struct {
	links     *link.Service
	actor     account.Actor
	options   ImportOptions
	placement *placement
	rehearsal *link.Rehearsal // nil unless it is a dry run
	report    Report
	results   *results
}

// batch is the rows of one call to the core.
type batch struct {
	entries          []entry
	records          []link.Record // of all entries, in order
	outcomes         []link.Result
	bytes, passwords int
}

// run reads each batch while the one before it is being written.
func (im *importer) run(ctx context.Context, rows source) error {
	current, readErr := im.read(ctx, rows)
	for len(current.entries) > 0 {
		var writing errgroup.Group
		writing.Go(func() error { return im.write(ctx, current) })
		next := &batch{}
		if readErr == nil {
			next, readErr = im.read(ctx, rows)
		}
		if err := writing.Wait(); err != nil {
			return err
		}
		im.account(current)
		current = next
	}
	if errors.Is(readErr, io.EOF) {
		return nil
	}
	return readErr
}

// read returns the next batch, along with the error that ended it early.
func (im *importer) read(ctx context.Context, rows source) (*batch, error) {
	b := &batch{entries: make([]entry, 0, link.MaxBatch), records: make([]link.Record, 0, link.MaxBatch)}
	for max(len(b.entries), len(b.records)) < link.MaxBatch && b.bytes < maxBatchBytes && b.passwords < maxBatchPasswords {
		r, err := rows.next()
		if err != nil {
			return b, err
		}
		e := readEntry(r, im.options.DateOrder)
		owner, err := im.placement.owner(ctx, e.owner)
		if mistake := fault.From(err); mistake != nil && mistake.IsMistake() {
			e.records, e.flaw = nil, mistake.Message
		} else if err != nil {
			return b, err
		}
		for _, record := range e.records {
			b.records = append(b.records, im.placement.place(record, r, owner))
			if record.Password != "" {
				b.passwords++
			}
		}
		for _, cell := range r.cells {
			b.bytes += len(cell) + 16 // an empty cell still takes a string header
		}
		b.entries = append(b.entries, e)
	}
	return b, ctx.Err()
}

func (im *importer) write(ctx context.Context, b *batch) error {
	// The last row can take a batch past the limit, with its custom links.
	for records := range slices.Chunk(b.records, link.MaxBatch) {
		outcomes, err := im.links.Import(ctx, im.actor, records, im.options.DryRun)
		if err != nil {
			return err
		}
		if im.rehearsal != nil {
			im.rehearsal.Correct(records, outcomes)
		}
		for _, outcome := range outcomes {
			if outcome.Err != nil && fault.From(outcome.Err) == nil {
				return outcome.Err
			}
		}
		b.outcomes = append(b.outcomes, outcomes...)
	}
	return nil
}

// account enters a written batch in the report and the results.
func (im *importer) account(b *batch) {
	outcomes := b.outcomes
	for i := range b.entries {
		e := &b.entries[i]
		im.report.countRow(e.layout)
		shortURL, failure, created := "", e.flaw, false
		if failure != "" {
			im.problem(Problem{Place: e.place, Message: failure})
		}
		for n, outcome := range outcomes[:len(e.records)] {
			if reason := superseded(&e.records[n], outcome); reason != "" {
				failure = "Skipped: " + reason + " To get a new link, change the row, for example its title."
				im.problem(Problem{Place: e.place, Message: failure, Skipped: true})
				continue
			}
			if outcome.Err != nil {
				failure = fault.From(outcome.Err).Message
				im.problem(Problem{Place: e.place, Message: failure})
				continue
			}
			im.report.countLink(&e.records[n], outcome)
			if created = created || outcome.Created; outcome.Link.Code != "" {
				shortURL = outcome.Link.ShortURL
			}
		}
		outcomes = outcomes[len(e.records):]
		for _, note := range e.notes {
			if created {
				im.problem(Problem{Place: e.place, Message: note, Imported: true})
			}
		}
		im.results.write(e, shortURL, failure)
	}
	if im.options.Progress != nil {
		im.options.Progress(im.report.Rows)
	}
}

// superseded says why the link that a row without a code was given earlier no longer serves it, if so. Someone meant
// that change, so it is neither undone nor a failure, but the results must not offer the link for this row.
func superseded(record *link.Record, outcome link.Result) string {
	if refusal := fault.From(outcome.Err); refusal != nil && refusal.Field == "idempotencyKey" {
		return "the link from an earlier import has been deleted or handed over."
	}
	if outcome.Err != nil || outcome.Created || outcome.Link.URL == record.URL {
		return ""
	}
	if wanted, err := webaddr.Parse(record.URL); err == nil && wanted.String() != outcome.Link.URL {
		return "the link from an earlier import, " + outcome.Link.ShortURL + ", now leads elsewhere."
	}
	return ""
}

func (im *importer) problem(p Problem) {
	im.report.countProblem(p)
	if im.options.OnProblem != nil {
		im.options.OnProblem(p)
	}
}
