package web

import (
	"cmp"
	"net/http"
	"time"

	"linkfold/internal/transfer"
)

const (
	exportPath = "/-/transfer/export"
	csvType    = "text/csv; charset=utf-8"
)

// export streams the links that the list's parameters select.
func (d *dashboard) export(r *request) error {
	query := r.URL.Query()
	format := cmp.Or(transfer.Format(query.Get("format")), transfer.CSV)
	name := "links-" + r.Now.In(r.Zone).Format(time.DateOnly) + "." + string(format)
	file := &download{w: r.w, name: name, contentType: csvType}
	if format == transfer.JSONLines {
		file.contentType = "application/jsonl"
	}
	filter, err := filterOf(r.URL.RawQuery, r.Zone)
	if err != nil {
		return err
	}
	release, err := d.admitTransfer(r, 0)
	if err != nil {
		return err
	}
	defer release()
	r.liftTimeLimits()
	options := transfer.ExportOptions{Format: format, Filter: filter, ForExcel: true}
	_, err = transfer.Export(r.Context(), d.Links, r.Actor, file, options)
	return d.finishDownload(r, file, err)
}

// finishDownload takes the error with which writing the file ended.
func (d *dashboard) finishDownload(r *request, file *download, err error) error {
	switch {
	case err == nil:
		file.begin() // The file may be empty.
	case file.begun:
		d.Log.WarnContext(r.Context(), "a download broke off", "error", err)
		// Breaking the connection is the one way left to tell the browser that the file is not whole.
		panic(http.ErrAbortHandler)
	}
	return err
}

// download becomes a file with its first byte. Until then the answer can still be a page.
type download struct {
	w                 http.ResponseWriter
	name, contentType string
	begun             bool
}

func (d *download) Write(p []byte) (int, error) {
	d.begin()
	return d.w.Write(p)
}

func (d *download) begin() {
	if !d.begun {
		d.begun = true
		d.w.Header().Set("Content-Type", d.contentType)
		d.w.Header().Set("Content-Disposition", `attachment; filename="`+d.name+`"`)
	}
}
