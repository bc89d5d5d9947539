package web

import (
	"errors"
	"net/http"

	"linkfold/internal/budget"
	"linkfold/internal/fault"
	"linkfold/internal/link"
	"linkfold/internal/reportlink"
	"linkfold/internal/stats"
)

// publicReportPage is what the reader of a report link sees. It does not poll, so an open tab costs nothing.
type publicReportPage struct {
	*request
	Description string
	// Subject is nil unless the report is on one link.
	Subject *link.Link
	Stats   statsView
	// Refusal stands in place of all the rest.
	Refusal string
}

// publicReport serves h to anyone who has the token in the path. It ignores a session, so all readers see the same.
func (d *dashboard) publicReport(h func(*request, reportlink.Opened) error) http.Handler {
	serve := d.serve(anonymous, func(r *request) error {
		opened, err := d.Reports.Open(r.Context(), r.PathValue("token"))
		if err == nil {
			r.Zone = zoneNamed(opened.TimeZone())
			err = h(r, opened)
		}
		return d.showRefusal(r, err)
	})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Referrer-Policy", "no-referrer")
		w.Header().Set("X-Robots-Tag", "noindex, nofollow, noarchive")
		serve.ServeHTTP(w, r)
	})
}

// showRefusal shows a mistake or a limit without the dashboard's advice and links. It returns any other error.
func (d *dashboard) showRefusal(r *request, err error) error {
	known := fault.From(err)
	isBusy := errors.Is(err, budget.ErrNoRoom)
	if known == nil || !known.IsMistake() && !isBusy {
		return err
	}
	kind := failureKindOf(known.Code)
	r.status = kind.httpStatus
	if isBusy {
		r.w.Header().Set("Retry-After", retryAfterSeconds)
	}
	return d.render(r, "public-report", kind.title, &publicReportPage{request: r, Refusal: known.Message})
}

func (d *dashboard) showPublicReport(r *request, opened reportlink.Opened) (err error) {
	r.Form = newForm(r.URL.Query())
	p := &publicReportPage{request: r, Description: opened.Description()}
	p.Stats, err = readStats(r, r.URL.Path, func(query stats.Query) (datedReport, error) {
		query.TopLinks = shownTopLinks
		report, err := d.Reports.Read(r.Context(), opened, query)
		p.Subject = report.Link
		return datedReport{Report: report.Report, since: report.Since}, err
	})
	if err != nil {
		return err
	}
	p.Stats.OfMany = p.Subject == nil
	return d.render(r, "public-report", opened.Title(), p)
}

func (d *dashboard) sendPublicReportCSV(r *request, opened reportlink.Opened) error {
	return d.sendReportCSV(r, opened.Title(), func(query stats.Query) (stats.Report, error) {
		report, err := d.Reports.Read(r.Context(), opened, query)
		return report.Report, err
	})
}
