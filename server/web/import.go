package web

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"strings"

	"linkfold/internal/budget"
	"linkfold/internal/fault"
	"linkfold/internal/transfer"
)

const transferPath = "/-/transfer"

type transferPage struct {
	*request
	Domains []string
	// Outcome is nil until a file has been read.
	Outcome *importOutcome
}

// importOutcome is what the page shows of an import or a dry run.
type importOutcome struct {
	transfer.Report
	FileName string
	// Fingerprint comes back with a later form, to show that it is about the same file, read the same way.
	Fingerprint string
	// Held is set on an import that was held back until the person has seen its dry run.
	Held bool
	// Failure says why it broke off, if it did.
	Failure string
}

func (d *dashboard) importer() transfer.Importer {
	return transfer.Importer{Links: d.Links, Domains: d.Domains}
}

func (d *dashboard) showTransfer(r *request) error { return d.renderTransfer(r, nil) }

func (d *dashboard) renderTransfer(r *request, outcome *importOutcome) error {
	domains, err := d.domainChoices(r)
	if err != nil {
		return err
	}
	r.Form.moveMistakesToTop()
	r.setAddress(transferPath)
	return d.render(r, "transfer", "Import and export", &transferPage{request: r, Domains: domains, Outcome: outcome})
}

func (d *dashboard) importFile(r *request, u *upload) (err error) {
	var outcome importOutcome
	if r.URL.Query().Has("dry") {
		outcome, err = d.importUpload(r.Context(), r, u, true)
	} else {
		outcome, err = d.importOnce(r, u)
	}
	if err != nil {
		return err
	}
	r.Form.Problem = outcome.Failure
	if outcome.Failure != "" && outcome.Rows == 0 {
		return d.showTransfer(r)
	}
	return d.renderTransfer(r, &outcome)
}

// importOnce gives a form that is sent again the outcome of the first.
func (d *dashboard) importOnce(r *request, u *upload) (importOutcome, error) {
	formToken := cmp.Or(r.Form.Get("once"), rand.Text())
	token := strings.Join([]string{"import", d.sessionToken(r), formToken, u.fingerprint()}, " ")
	return doOnce(r.Context(), d.Once, token, func() (importOutcome, bool, error) {
		// A browser drops its first request when it sends the second, which waits for this one.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), longWorkTimeout)
		defer cancel()
		outcome, err := d.importIfAgreed(ctx, r, u)
		return outcome, outcome.Failure == "" && !outcome.Held, err
	})
}

// importIfAgreed holds back an import that would change links or lose something, until its dry run has been seen.
func (d *dashboard) importIfAgreed(ctx context.Context, r *request, u *upload) (importOutcome, error) {
	if r.Form.Get("seen") != u.fingerprint() {
		dryRun, err := d.importUpload(ctx, r, u, true)
		dryRun.Held = dryRun.Failure != "" || dryRun.NeedsConsent()
		if err != nil || dryRun.Held {
			return dryRun, err
		}
	}
	return d.importUpload(ctx, r, u, false)
}

// importUpload puts an error that the person may read in the outcome, which then tells how far the import came.
func (d *dashboard) importUpload(ctx context.Context, r *request, u *upload, dryRun bool) (importOutcome, error) {
	options := u.options
	options.DryRun = dryRun
	report, err := d.importer().Import(ctx, r.Actor, u, options)
	if errors.Is(err, budget.ErrNoRoom) && (dryRun || report.Rows == 0) {
		return importOutcome{}, err
	}
	outcome := importOutcome{Report: report, FileName: u.name, Fingerprint: u.fingerprint()}
	if reason := fault.From(err); reason != nil && reason.Code != fault.Forbidden {
		outcome.Failure = reason.Message
		return outcome, nil
	}
	return outcome, err
}

// sendImportResults answers with the rows of a file that was imported, each with its short link. It looks the links up
// as the person who asks, so it changes nothing, any node can answer, and no results are stored anywhere.
func (d *dashboard) sendImportResults(r *request, u *upload) error {
	if r.Form.Get("imported") != u.fingerprint() {
		return fault.Invalid("", "That is not the file that was imported. Import it first: nothing is made twice.")
	}
	options := u.options
	options.ResultsFormat = transfer.CSV
	if transfer.IsWorkbook(u) {
		options.ResultsFormat = transfer.XLSX
	}
	file := newDownload(r.w, "short-links", options.ResultsFormat)
	options.Results = file
	options.ForExcel = true
	err := d.importer().WriteResults(r.Context(), r.Actor, u, options)
	// The import ended at the same mistake in the file, and its page says so.
	if mistake := fault.From(err); mistake != nil && mistake.Field == "file" {
		err = nil
	}
	return d.finishDownload(r, file, err)
}
