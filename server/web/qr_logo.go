package web

import (
	"io"

	"linkfold/internal/budget"
	"linkfold/internal/fault"
	"linkfold/internal/qr"
)

const qrLogoPath = "/-/qr-logo"

type qrLogoPage struct {
	*request
	// Logo is nil while there is none.
	Logo            *qr.Logo
	MaxMiB, MaxSide int
}

func (d *dashboard) showQRLogo(r *request) error {
	if err := r.Actor.MayInspect(); err != nil {
		return err
	}
	logo, err := d.QR.Logo(r.Actor)
	if err != nil {
		return err
	}
	page := &qrLogoPage{request: r, Logo: logo, MaxMiB: qr.MaxLogoBytes >> 20, MaxSide: qr.MaxLogoSide}
	return d.render(r, "qr-logo", "QR logo", page)
}

func (d *dashboard) sendQRLogo(r *request) error {
	logo, err := d.QR.Logo(r.Actor)
	if err != nil {
		return err
	}
	if logo == nil {
		return noSuchPage()
	}
	r.w.Header().Set("Content-Type", qr.PNG.ContentType())
	_, _ = r.w.Write(logo.PNG) // It fails only if the browser has left.
	return nil
}

// uploadQRLogo needs no guard against a form that is sent twice, since the second only stores the same picture.
func (d *dashboard) uploadQRLogo(r *request) error {
	if err := r.Actor.MayAdminister(); err != nil {
		return err
	}
	if err := budget.Charge(r.Context(), 2*qr.MaxLogoBytes); err != nil {
		return err
	}
	file, err := readLogoFile(r)
	// A browser that is answered in mid-upload shows a broken connection in place of the answer.
	_, _ = io.CopyN(io.Discard, r.Body, maxUploadBytes)
	if err != nil {
		return err
	}
	_, err = d.QR.SetLogo(r.Context(), r.Actor, file)
	return r.finish(err, qrLogoPath, "Saved the logo")
}

// readLogoFile returns the form's file. Of one that is too large it reads enough for the core to refuse it.
func readLogoFile(r *request) ([]byte, error) {
	noFile := fault.Invalid("", "Choose a PNG or JPEG file.")
	parts, err := r.MultipartReader()
	if err != nil {
		return nil, noFile
	}
	for range maxUploadParts {
		part, err := parts.NextPart()
		if err != nil {
			break
		}
		if part.FileName() == "" {
			continue
		}
		file, err := io.ReadAll(io.LimitReader(part, qr.MaxLogoBytes+1))
		if err != nil {
			return nil, fault.Invalid("", "The upload was cut off. Send the file again.")
		}
		return file, nil
	}
	return nil, noFile
}

func (d *dashboard) removeQRLogo(r *request) error {
	return r.finish(d.QR.RemoveLogo(r.Context(), r.Actor), qrLogoPath, "Removed the logo")
}
