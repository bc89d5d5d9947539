package web

import (
	"linkfold/internal/link"
	"linkfold/internal/stats"
)

// maxOverviewReads bounds how often an overview is read while clicks are being stored.
const maxOverviewReads = 3

type overviewPage struct {
	*request
	Stats statsView
	// BlockedRules holds the destinations of the rules that lead to a blocked host, by the rule's number from 1.
	BlockedRules map[int]string
}

func (d *dashboard) showLink(r *request) error {
	r.Form = newForm(r.URL.Query())
	view, err := readStats(r, linksPath+r.Link.ID(), func(query stats.Query) (datedReport, error) {
		report, err := d.linkStats(r, query)
		return datedReport{Report: report, since: r.Link.CreatedAt}, err
	})
	if err != nil {
		return err
	}
	if r.Link.CanManage && r.MayWrite() {
		view.ShareAddress = newReportLinkPath + "?link=" + r.Link.ID()
	}
	p := &overviewPage{request: r, Stats: view, BlockedRules: map[int]string{}}
	for i, rule := range r.Link.Rules {
		if d.Domains.Blocks(rule.URL) {
			p.BlockedRules[i+1] = rule.URL
		}
	}
	return d.render(r, "link", r.Link.Name(), p)
}

func (d *dashboard) sendLinkCSV(r *request) error {
	return d.sendReportCSV(r, r.Link.Code, func(query stats.Query) (stats.Report, error) {
		return d.linkStats(r, query)
	})
}

// linkStats returns the statistics of r.Link, and reloads r.Link so that its total goes with them. The two are read
// apart, so it reads again if clicks were stored in between.
func (d *dashboard) linkStats(r *request, query stats.Query) (stats.Report, error) {
	for reads := 1; ; reads++ {
		before := r.Link.Link
		reports, err := d.Stats.OfLinks(r.Context(), r.Actor, []*link.Link{before}, query)
		if err != nil {
			return stats.Report{}, err
		}
		after, err := d.Links.Get(r.Context(), r.Actor, before.Key)
		if err != nil {
			return stats.Report{}, err
		}
		r.Link = r.View(after)
		if after.Clicks == before.Clicks || reads == maxOverviewReads {
			return reports[0], nil
		}
	}
}
