package redirect

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"path"
	"strconv"
	"strings"
	"time"

	"linkfold/internal/budget"
	"linkfold/internal/click"
	"linkfold/internal/fault"
	"linkfold/internal/link"
	"linkfold/internal/qr"
)

// QRPrefix is where ServeQR is mounted.
const QRPrefix = "/-/qr/"

// qrWait is how long a QR code waits for its turn to be drawn.
const qrWait = 10 * time.Second

// ServeQR serves CODE.png and CODE.svg. The picture holds only the short URL, so it needs no key. It is drawn for
// any code that was ever issued: posters are printed before a link starts.
func (h *Handler) ServeQR(w http.ResponseWriter, r *http.Request) {
	file := strings.TrimPrefix(r.URL.Path, QRPrefix)
	draw, contentType := h.pngEncoder.Encode, "image/png"
	switch path.Ext(file) {
	case ".png":
	case ".svg":
		draw, contentType = qr.SVG, "image/svg+xml"
	default:
		http.Error(w, "Ask for CODE.png or CODE.svg.", http.StatusNotFound)
		return
	}
	size, query := qr.DefaultSize, r.URL.Query()
	if query.Has("size") {
		size, _ = strconv.Atoi(query.Get("size"))
	}
	if size < qr.MinSize || size > qr.MaxSize {
		message := fmt.Sprintf("size must be a number of pixels from %d to %d.", qr.MinSize, qr.MaxSize)
		http.Error(w, message, http.StatusBadRequest)
		return
	}

	r, work, err := h.beginWork(r)
	if err != nil {
		h.fail(w, r, err)
		return
	}
	defer work.End()
	target, err := h.findForQR(r, query.Get("domain"), strings.TrimSuffix(file, path.Ext(file)))
	if target == nil && err == nil {
		h.missPlainly(w, r)
		return
	}
	var picture []byte
	if err == nil {
		err = h.drawInTurn(r.Context(), func() (err error) {
			picture, err = draw(click.ScanURL(h.Links.ShortURL(target.Key)), size)
			return err
		})
	}
	if err != nil {
		h.fail(w, r, err)
		return
	}
	header := w.Header()
	header.Set("Content-Type", contentType)
	header.Set("Cache-Control", "public, max-age=3600")
	header.Set("Access-Control-Allow-Origin", "*")
	header.Set("X-Content-Type-Options", "nosniff")
	_, _ = w.Write(picture)
}

// drawInTurn leaves most of the processor to redirects, however many QR codes are asked for.
func (h *Handler) drawInTurn(ctx context.Context, draw func() error) error {
	ctx, cancel := context.WithTimeout(ctx, qrWait)
	defer cancel()
	err := h.drawing.Do(ctx, draw)
	if errors.Is(err, context.DeadlineExceeded) {
		return &fault.Error{
			Code: fault.Unavailable, Message: "The server is busy. Try again shortly.", Cause: budget.ErrNoRoom,
		}
	}
	return err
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
