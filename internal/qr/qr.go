// Package qr draws QR codes of short links, and keeps the logo that they can carry.
package qr

import (
	"context"
	"errors"
	"log/slog"
	"runtime"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"linkfold/internal/budget"
	"linkfold/internal/fault"
	"linkfold/internal/throttle"
)

// Format is a kind of picture, named by the extension of its files.
type Format string

// The formats. Both draw the same code.
const (
	PNG Format = "png"
	SVG Format = "svg"
)

// ParseFormat reads an extension without its dot, in any case.
func ParseFormat(typed string) (Format, error) {
	format := Format(strings.ToLower(typed))
	if format != PNG && format != SVG {
		return "", fault.Invalid("format", "A QR code comes as PNG or SVG, and not as %s.", fault.Quote(typed))
	}
	return format, nil
}

// ContentType is the format's media type.
func (f Format) ContentType() string {
	if f == SVG {
		return "image/svg+xml"
	}
	return "image/png"
}

const (
	// turnWait is how long a code waits for its turn to be drawn.
	turnWait = 10 * time.Second
	// prepaidBytes is the size of picture that the memory of any request has room for.
	prepaidBytes = 48 << 10
)

// Service draws codes. It holds the logo in memory, so drawing needs no database.
type Service struct {
	store Store
	now   func() time.Time
	log   *slog.Logger
	png   pngEncoder
	// logo holds nil while there is none.
	logo atomic.Pointer[Logo]
	// reloading is held while the logo is replaced, or an older read could replace a newer one.
	reloading *semaphore.Weighted
	// drawing and zipping leave most of the processor to redirects. A ZIP has turns of its own, since each of its
	// files would otherwise wait behind every stranger.
	drawing, zipping *throttle.Semaphore
}

// NewService reads the logo and returns a Service. Call Reload when another node may have changed the logo.
func NewService(ctx context.Context, store Store, now func() time.Time, log *slog.Logger) (*Service, error) {
	s := &Service{
		store: store, now: now, log: log,
		reloading: semaphore.NewWeighted(1),
		drawing:   throttle.NewSemaphore(max(1, runtime.GOMAXPROCS(0)/4)),
		zipping:   throttle.NewSemaphore(1),
	}
	return s, s.Reload(ctx)
}

// A Design is a style together with the logo of one moment, so that a new logo cannot change a ZIP half way.
type Design struct {
	Style
	// logo is nil unless the style asks for it.
	logo *Logo
}

// Design refuses a style that asks for the logo while there is none.
func (s *Service) Design(style Style) (Design, error) {
	if !style.WithLogo {
		return Design{Style: style}, nil
	}
	logo := s.logo.Load()
	if logo == nil {
		return Design{}, fault.Invalid("logo", "There is no logo. An admin can upload one in the dashboard.")
	}
	return Design{Style: style, logo: logo}, nil
}

// LogoDigest tells the design's logo from any other. It is empty if the design has none.
func (d Design) LogoDigest() string {
	if d.logo == nil {
		return ""
	}
	return d.logo.Digest
}

// Draw draws text, which comes from Address, when it is the turn of the caller in ctx. It charges a large picture to
// the work in ctx.
func (s *Service) Draw(ctx context.Context, text string, format Format, design Design) ([]byte, error) {
	picture, err := s.drawInTurn(ctx, s.drawing, text, format, design)
	if err == nil && cap(picture) > prepaidBytes {
		// Waiting for room would hold the picture outside the budget.
		err = budget.ChargeWithin(ctx, int64(cap(picture)), 0)
	}
	return picture, err
}

func (s *Service) drawInTurn(
	ctx context.Context, turns *throttle.Semaphore, text string, format Format, design Design,
) (picture []byte, err error) {
	ctx, cancel := context.WithTimeout(ctx, turnWait)
	defer cancel()
	err = turns.Do(ctx, func() error {
		symbol, err := newSymbol(text, design)
		switch {
		case err != nil:
		case format == SVG:
			picture = drawSVG(symbol, design)
		default:
			picture, err = s.png.encode(symbol, design)
		}
		return err
	})
	if errors.Is(err, context.DeadlineExceeded) {
		const busy = "The server is busy. Try again shortly."
		return nil, &fault.Error{Code: fault.Unavailable, Message: busy, Cause: budget.ErrNoRoom}
	}
	return picture, err
}
