package web

import (
	"errors"
	"mime"
	"net/url"

	"linkfold/internal/qr"
	"linkfold/server/redirect"
)

type qrPage struct {
	*request
	Style qrStyleFields
	// Text is what the code holds. It is empty while the form has a mistake, as are the addresses.
	Text string
	// Preview is on the host that serves the page, as the content policy demands. Public is for use elsewhere.
	Preview, Public string
}

// showQR shows a link's QR code in the style that the address asks for. With the parameter download it sends the file.
func (d *dashboard) showQR(r *request) error {
	r.Form = newForm(r.URL.Query())
	page := &qrPage{request: r, Style: d.qrStyleFields(r)}
	var rest string
	if r.Link.ForwardPath {
		rest = r.Form.text("path")
	}
	design, badStyle := d.qrDesign(r)
	text, badPath := qr.Address(r.Link.ShortURL, rest)
	switch {
	case r.Form.addMistakes(errors.Join(badStyle, badPath)):
	case r.Form.Any("download"):
		return d.sendQR(r, text, design)
	default:
		address, err := url.Parse(text)
		if err != nil {
			return err
		}
		parameters := design.Parameters()
		parameters.Set("domain", r.Link.Domain)
		picture := redirect.QRPrefix + address.EscapedPath()[len("/"):]
		page.Text = text
		page.Preview = picture + ".svg?" + parameters.Encode()
		page.Public = d.Domains.BaseURL() + picture + ".png?" + parameters.Encode()
	}
	r.Tab = "qr"
	return d.render(r, "link-qr", "QR code · "+r.Link.Name(), page)
}

func (d *dashboard) sendQR(r *request, text string, design qr.Design) error {
	format, err := qr.ParseFormat(r.Form.Get("download"))
	if err != nil {
		return err
	}
	picture, err := d.QR.Draw(r.Context(), text, format, design)
	if err != nil {
		return err
	}
	name := map[string]string{"filename": r.Link.FileName(string(format))}
	r.w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", name))
	r.w.Header().Set("Content-Type", format.ContentType())
	_, _ = r.w.Write(picture) // It fails only if the browser has left.
	return nil
}
