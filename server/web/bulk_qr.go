package web

import (
	"cmp"
	"errors"
	"net/url"
	"time"

	"linkfold/internal/link"
	"linkfold/internal/qr"
)

// prepareQRCodes gives the page the fields of the codes' style, and says if one file cannot hold them all.
func (d *dashboard) prepareQRCodes(p *bulkPage) {
	p.Form.setDefaults(url.Values{"format": {string(qr.PNG)}})
	p.Style = d.qrStyleFields(p.request)
	if p.Form.valid() {
		p.Form.addMistakes(qr.CheckZIPFiles(p.Count))
	}
}

// downloadQRCodes answers a GET, since it changes nothing, and a repeatable form's answer would be held in memory.
func (d *dashboard) downloadQRCodes(p *bulkPage) error {
	if p.Action.Name != "qr" {
		return noSuchPage()
	}
	r := p.request
	format, badFormat := qr.ParseFormat(cmp.Or(r.Form.Get("format"), string(qr.PNG)))
	design, badStyle := d.qrDesign(r)
	err := errors.Join(qr.CheckZIPFiles(p.Count), badFormat, badStyle)
	if r.Form.addMistakes(err) || p.Count == 0 {
		return d.showBulk(p)
	}
	if err != nil {
		return err
	}
	release, err := d.admitTransfer(r, 0)
	if err != nil {
		return err
	}
	defer release()
	r.liftTimeLimits()
	name := "qr-codes-" + r.Now.In(r.Zone).Format(time.DateOnly) + ".zip"
	file := &download{w: r.w, name: name, contentType: "application/zip"}
	archive := d.QR.NewZIP(file, format, design)
	err = d.eachSelected(r, p.Selection, func(l *link.Link) error { return archive.Add(r.Context(), l) })
	if err == nil {
		err = archive.Close()
	}
	return d.finishDownload(r, file, err)
}

// eachSelected calls visit with each selected link that still exists, and stops at the first error.
func (d *dashboard) eachSelected(r *request, s selection, visit func(*link.Link) error) error {
	if !s.All {
		links, err := d.Links.GetMany(r.Context(), r.Actor, s.keys)
		for _, l := range links {
			if l != nil && err == nil {
				err = visit(l)
			}
		}
		return err
	}
	filter := s.filter
	filter.Status = cmp.Or(filter.Status, link.Current) // A walk with no status goes on into the archive.
	for l, err := range d.Links.Walk(r.Context(), r.Actor, filter) {
		if err == nil {
			err = visit(l)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
