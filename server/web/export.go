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
	file := newDownload(r.w, "links-"+r.Now.In(r.Zone).Format(time.DateOnly), format)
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
	options := transfer.ExportOptions{Format: format, Filter: filter, ForExcel: true, TempDir: d.TempDir}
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

// newDownload adds the format's extension to name.
func newDownload(w http.ResponseWriter, name string, format transfer.Format) *download {
	contentTypes := map[transfer.Format]string{
		transfer.CSV:       csvType,
		transfer.JSONLines: "application/jsonl",
		transfer.XLSX:      "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
	}
	return &download{w: w, name: name + "." + string(format), contentType: contentTypes[format]}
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
