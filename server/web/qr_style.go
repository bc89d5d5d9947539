package web

import (
	"errors"
	"maps"
	"net/url"
	"strconv"
	"strings"

	"linkfold/internal/qr"
)

// printSize is the side of a QR code from the dashboard unless another is chosen, in pixels.
const printSize = 1024

// qrStyleFields is what the template "qr-style" takes.
type qrStyleFields struct {
	Form *form
	// HasLogo is set if there is a logo to offer, and MayUpload if the viewer can change that.
	HasLogo, MayUpload bool
}

// qrStyleFields gives the style's fields in r's form their defaults, and returns them.
func (d *dashboard) qrStyleFields(r *request) qrStyleFields {
	r.Form.setDefaults(url.Values{
		"color": {"#000000"}, "background": {"#ffffff"},
		"margin": {strconv.Itoa(qr.DefaultMargin)}, "size": {strconv.Itoa(printSize)},
	})
	logo, _ := d.QR.Logo(r.Actor) // Whoever may not see the logo is offered none.
	return qrStyleFields{Form: r.Form, HasLogo: logo != nil, MayUpload: r.Actor.MayAdminister() == nil}
}

// qrDesign reads the fields of the template "qr-style" from r's form. An empty field stands for its default.
func (d *dashboard) qrDesign(r *request) (qr.Design, error) {
	filled := maps.Clone(r.Form.values)
	maps.DeleteFunc(filled, func(name string, _ []string) bool { return strings.TrimSpace(filled.Get(name)) == "" })
	if !filled.Has("size") {
		filled.Set("size", strconv.Itoa(printSize))
	}
	style, badStyle := qr.ParseStyle(filled)
	design, noLogo := d.QR.Design(style)
	return design, errors.Join(badStyle, noLogo)
}
