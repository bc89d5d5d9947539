package web

import (
	"errors"
	"io"
	"mime/multipart"
	"net/http"
	"os"
	"time"

	"linkfold/internal/fault"
	"linkfold/internal/transfer"
)

const (
	transferPath = "/-/transfer"
	// The fields before the file are a domain and a date order.
	maxUploadFields     = 8
	maxUploadFieldBytes = 1024
)

type transferPage struct {
	page
	Domains    []option
	DateOrders []option
	// Report is nil until a file has been read.
	Report *transfer.Report
}

// Figure is a number of the report as templates take it.
func (*transferPage) Figure(n int) int64 { return int64(n) }

func (d *dashboard) showTransfer(r *request) error { return d.renderTransfer(r, nil) }

func (d *dashboard) renderTransfer(r *request, report *transfer.Report) (err error) {
	r.form.gather()
	p := &transferPage{page: page{Title: "Import and export", Section: "transfer", Form: r.form}, Report: report}
	p.DateOrders = []option{{Value: string(transfer.DayFirst), Label: "Day first"}, {Value: string(transfer.MonthFirst), Label: "Month first"}}
	if p.Domains, err = d.domainOptions(r); err != nil {
		return err
	}
	r.standFor(transferPath)
	return d.render(r, "transfer", p)
}

func (d *dashboard) importFile(r *request) error {
	report, err := d.runImport(r, transfer.ImportOptions{DryRun: r.URL.Query().Has("dry")})
	return d.reportImport(r, report, err)
}

// importForResults answers with the file's rows and their short links. They wait on disk, since a browser reads no
// answer before it has sent everything.
func (d *dashboard) importForResults(r *request) error {
	if err := r.actor.MayWrite(); err != nil {
		return err
	}
	results, err := os.CreateTemp(d.TempDir, "import-results-*.csv")
	if err != nil {
		return err
	}
	defer os.Remove(results.Name())
	defer results.Close()
	if report, err := d.runImport(r, transfer.ImportOptions{Results: results}); err != nil {
		return d.reportImport(r, report, err)
	}
	attach(r.w, "short-links.csv", csvType)
	http.ServeContent(r.w, r.Request, "", time.Time{}, results)
	return nil
}

// reportImport shows how far an import came, also when it broke off.
func (d *dashboard) reportImport(r *request, report transfer.Report, err error) error {
	if reason := fault.From(err); reason != nil && reason.Code != fault.Forbidden {
		r.form.Problem = reason.Message
	} else if err != nil {
		return err
	}
	if err != nil && report.Rows == 0 {
		return d.renderTransfer(r, nil)
	}
	return d.renderTransfer(r, &report)
}

// runImport hands the upload to the importer as it arrives.
func (d *dashboard) runImport(r *request, options transfer.ImportOptions) (transfer.Report, error) {
	if err := r.actor.MayWrite(); err != nil {
		return transfer.Report{}, err
	}
	r.takeTime()
	// A browser that is answered in mid-upload shows a broken connection in place of the answer.
	defer func() { _, _ = io.Copy(io.Discard, r.Body) }()
	file, err := uploadedFile(r)
	if err != nil {
		return transfer.Report{}, fault.New(fault.InvalidInput, "", "Choose a file to import.")
	}
	options.Domain, options.DateOrder = r.form.Get("domain"), transfer.DateOrder(r.form.Get("dateOrder"))
	if r.actor.IsAdmin() {
		options.Owners = d.Accounts
	}
	report, err := transfer.Import(r.Context(), d.Links, r.actor, file, options)
	if fault.From(err) == nil && errors.Is(err, io.ErrUnexpectedEOF) {
		err = fault.New(fault.InvalidInput, "", "The upload was cut off. Import the file again to complete it.")
	}
	return report, err
}

// uploadedFile reads the fields that come before the file into the request's form, and stops at the file.
func uploadedFile(r *request) (*multipart.Part, error) {
	parts, err := r.MultipartReader()
	if err != nil {
		return nil, err
	}
	for range maxUploadFields {
		part, err := parts.NextPart()
		if err != nil || part.FileName() != "" {
			return part, err
		}
		value, err := io.ReadAll(io.LimitReader(part, maxUploadFieldBytes))
		if err != nil {
			return nil, err
		}
		r.form.values.Set(part.FormName(), string(value))
	}
	return nil, http.ErrMissingFile
}
