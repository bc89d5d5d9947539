package web

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"

	"linkfold/internal/fault"
	"linkfold/internal/link"
	"linkfold/internal/transfer"
)

const (
	// maxUploadBytes bounds the disk that an upload takes. An export of a million links takes less than half.
	maxUploadBytes      = 1 << 30
	maxUploadParts      = 16
	maxUploadFieldBytes = 8 << 10

	uploadCutOff = "The upload was cut off, so nothing was imported. Send the file again."
)

// upload is a file to import, and how to read it. It is on this node's disk until it is closed.
type upload struct {
	*transfer.TempFile
	name    string
	options transfer.ImportOptions
}

// fingerprint is the same for two uploads that ask for the same import.
func (u *upload) fingerprint() string {
	o := &u.options
	asked := fmt.Appendf(nil, "%x %q %q %q %t %t %q", u.Sum, o.Domain, o.DateOrder, o.Zone, o.Update, o.EachRow, o.Tags)
	return fmt.Sprintf("%x", sha256.Sum256(asked))
}

// withUpload receives a form with a file for h, and puts the other fields in the request's form.
func (d *dashboard) withUpload(h func(*request, *upload) error) handler {
	return func(r *request) error {
		if err := r.Actor.MayWrite(); err != nil {
			return err
		}
		uploadBytes := int64(maxUploadBytes)
		if r.ContentLength >= 0 {
			uploadBytes = min(uploadBytes, r.ContentLength)
		}
		r.liftTimeLimits()
		release, err := d.admitTransfer(r, uploadBytes)
		if err != nil {
			return err
		}
		defer release()
		u := &upload{}
		err = d.receiveUpload(r, u)
		if u.TempFile != nil {
			defer u.Close()
		}
		// A browser that is answered in mid-upload shows a broken connection in place of the answer.
		_, _ = io.Copy(io.Discard, r.Body)
		if err != nil {
			return err
		}
		u.options, err = d.importOptions(r)
		if err != nil {
			return err
		}
		u.options.TempDir = d.TempDir
		return h(r, u)
	}
}

func (d *dashboard) importOptions(r *request) (transfer.ImportOptions, error) {
	tags, err := link.SplitTags(r.Form.Get("tags"))
	return transfer.ImportOptions{
		Domain:    r.Form.Get("domain"),
		DateOrder: transfer.DateOrder(r.Form.Get("dateOrder")),
		Update:    r.Form.Get("update") != "",
		EachRow:   r.Form.Get("eachRow") != "",
		Tags:      tags,
		Zone:      r.Form.zone(r.Zone),
		Owners:    d.Accounts,
	}, err
}

func (d *dashboard) receiveUpload(r *request, u *upload) error {
	noFile := fault.Invalid("", "Choose a file to import.")
	parts, err := r.MultipartReader()
	if err != nil {
		return noFile
	}
	for range maxUploadParts {
		part, err := parts.NextPart()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return fault.Invalid("", uploadCutOff)
		}
		if err := d.receivePart(r, u, part); err != nil {
			return err
		}
	}
	if u.TempFile == nil {
		return noFile
	}
	return nil
}

func (d *dashboard) receivePart(r *request, u *upload, part *multipart.Part) (err error) {
	if part.FileName() == "" {
		value, err := io.ReadAll(io.LimitReader(part, maxUploadFieldBytes))
		if err != nil {
			return fault.Invalid("", uploadCutOff)
		}
		r.Form.values.Set(part.FormName(), string(value))
		return nil
	}
	if u.TempFile != nil {
		return fault.Invalid("", "Import one file at a time.")
	}
	u.name = part.FileName()
	u.TempFile, err = transfer.NewTempFile(d.TempDir, http.MaxBytesReader(r.w, part, maxUploadBytes))
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		const tooLarge = "The file is larger than %d GiB. Split it, or have an admin run linkfold import."
		return fault.Invalid("", tooLarge, maxUploadBytes>>30)
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return fault.Invalid("", uploadCutOff)
	}
	return err
}
