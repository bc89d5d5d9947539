package web

import (
	"linkfold/internal/reportlink"
)

const (
	reportLinksPath   = "/-/report-links"
	newReportLinkPath = reportLinksPath + "/new"
)

func (d *dashboard) showReportLinks(r *request) error {
	all, err := d.Reports.List(r.Context(), r.Actor)
	if err != nil {
		return err
	}
	p := newListPage(r, all, func(shared reportlink.ReportLink) string {
		return shared.Name + " " + shared.Description() + " " + shared.Maker.Name
	})
	return d.render(r, "report-links", "Report links", p)
}

type newReportLinkPage struct {
	*request
	Planned reportlink.ReportLink
	// Back is the page of the report.
	Back string
}

// reportDraftOf reads what a report is on from the form's address, which has the parameters of the report's page.
func (d *dashboard) reportDraftOf(r *request) (reportlink.Draft, error) {
	parameters := newForm(r.URL.Query())
	filter, err := d.statsFilterOf(r, parameters)
	draft := reportlink.Draft{OwnerID: filter.OwnerID, Tag: filter.Tag, Domain: filter.Domain, TimeZone: r.FormZone()}
	if parameters.values.Has("link") {
		draft.LinkID = new(parameters.text("link"))
	}
	return draft, err
}

func (d *dashboard) showNewReportLink(r *request) error {
	draft, err := d.reportDraftOf(r)
	if err != nil {
		return err
	}
	p := &newReportLinkPage{request: r}
	p.Planned, err = d.Reports.Check(r.Context(), r.Actor, draft)
	if err != nil {
		return err
	}
	p.Back = addressOf(statisticsPath, newForm(r.URL.Query()).only("tag", "owner", "domain"))
	if p.Planned.IsOneLink() {
		p.Back = linksPath + p.Planned.LinkID()
	}
	return d.render(r, "report-link-new", "Share a report", p)
}

// createReportLink answers with the secret address itself, which must not travel in a redirect or a cookie.
func (d *dashboard) createReportLink(r *request) error {
	draft, err := d.reportDraftOf(r)
	if err != nil {
		return err
	}
	draft.Name, draft.ExpiresAt = r.Form.text("name"), r.Form.dateTime("expiresAt", r.Zone)
	if !r.Form.valid() {
		return errInvalidForm
	}
	_, r.Secret, err = d.Reports.Create(r.Context(), r.Actor, draft)
	if err != nil {
		return err
	}
	r.setAddress(reportLinksPath)
	return d.showReportLinks(r)
}

func (d *dashboard) revokeReportLink(r *request) error {
	err := d.Reports.Revoke(r.Context(), r.Actor, r.PathValue("id"))
	return r.finish(err, reportLinksPath, "Revoked the report link")
}
