package redirect

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"path"
	"strings"

	"linkfold/internal/fault"
	"linkfold/internal/link"
	"linkfold/internal/qr"
)

// QRPrefix is where ServeQR is mounted.
const QRPrefix = "/-/qr/"

// ServeQR serves CODE.png and CODE.svg. The picture holds only the short URL, so it needs no key. It is drawn for
// any code that was ever issued: posters are printed before a link starts.
func (h *Handler) ServeQR(w http.ResponseWriter, r *http.Request) {
	// Errors too may be read by a page of another site, which can then show what is wrong with a style.
	w.Header().Set("Access-Control-Allow-Origin", "*")
	format, err := qr.ParseFormat(strings.TrimPrefix(path.Ext(r.URL.Path), "."))
	if err != nil {
		http.Error(w, "Ask for CODE.png or CODE.svg.", http.StatusNotFound)
		return
	}
	style, badStyle := qr.ParseStyle(r.URL.Query())
	design, noLogo := h.QR.Design(style)
	if err := errors.Join(badStyle, noLogo); err != nil {
		refuseQR(w, err)
		return
	}
	r, work, err := h.beginWork(r)
	if err != nil {
		h.fail(w, r, err)
		return
	}
	defer work.End()
	target, err := h.findForQR(r, r.URL.Query().Get("domain"), nameInQRPath(r.URL.Path))
	switch {
	case err != nil:
		h.fail(w, r, err)
	case target == nil:
		h.missPlainly(w, r)
	default:
		h.sendQR(w, r, target, format, design)
	}
}

// nameInQRPath returns what stands between QRPrefix and the extension.
func nameInQRPath(requested string) string {
	return strings.TrimSuffix(strings.TrimPrefix(requested, QRPrefix), path.Ext(requested))
}

func (h *Handler) sendQR(
	w http.ResponseWriter, r *http.Request, target *link.Target, format qr.Format, design qr.Design,
) {
	var rest string
	if target.ForwardPath {
		rest = target.RestOf(nameInQRPath(escapedPath(r.URL)))
	}
	address, err := qr.Address(h.Links.ShortURL(target.Key), rest)
	if err != nil {
		refuseQR(w, err)
		return
	}
	// A logo can be replaced at any moment, so a cache must ask each time. The tag makes that cheap.
	caching, tag := "public, max-age=3600", ""
	if design.WithLogo {
		caching = "public, no-cache"
		tag = fmt.Sprintf(`"%.16x"`, sha256.Sum256([]byte(design.LogoDigest()+address)))
	}
	status := http.StatusNotModified
	var picture []byte
	if tag == "" || !strings.Contains(r.Header.Get("If-None-Match"), tag) {
		status = http.StatusOK
		picture, err = h.QR.Draw(r.Context(), address, format, design)
	}
	if err != nil {
		h.fail(w, r, err)
		return
	}
	header := w.Header()
	if tag != "" {
		header.Set("ETag", tag)
	}
	header.Set("Cache-Control", caching)
	header.Set("Content-Type", format.ContentType())
	header.Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	_, _ = w.Write(picture) //nolint:gosec // A picture holds no text of the request, only numbers read from it.
}

// refuseQR answers with a line for each mistake, which starts with the name of its parameter.
func refuseQR(w http.ResponseWriter, mistakes error) {
	var lines []string
	for _, mistake := range fault.All(mistakes) {
		lines = append(lines, mistake.Field+": "+mistake.Message)
	}
	http.Error(w, strings.Join(lines, "\n"), http.StatusBadRequest)
}

func (h *Handler) findForQR(r *http.Request, domainName, code string) (*link.Target, error) {
	host := r.Host
	if domainName != "" {
		if err := h.checkMisses(r); err != nil {
			return nil, err
		}
		ctx, cancel := context.WithTimeout(r.Context(), link.VisitTimeout)
		defer cancel()
		named, err := h.Domains.Find(ctx, domainName)
		switch {
		case fault.Is(err, fault.InvalidInput):
			return nil, nil
		case errors.Is(err, context.DeadlineExceeded):
			return nil, fault.Outage(err)
		case err != nil:
			return nil, err
		}
		host = named.Name
	}
	return h.find(r, host, code, h.Now())
}
