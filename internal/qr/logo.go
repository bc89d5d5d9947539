package qr

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"time"

	"golang.org/x/image/draw"

	"linkfold/internal/account"
	"linkfold/internal/fault"
)

// StoredLogo is the logo as the database holds it.
type StoredLogo struct {
	// Digest tells this picture from any other.
	Digest string
	// PNG was encoded by Linkfold, and holds nothing of the uploaded file but its pixels.
	PNG        []byte
	UploadedAt time.Time
}

// Store keeps the logo. It applies no rules.
type Store interface {
	// QRLogo returns the zero StoredLogo if there is none.
	QRLogo(ctx context.Context) (StoredLogo, error)
	// ReplaceQRLogo stores a logo, or with nil removes it. It makes every node call Reload.
	ReplaceQRLogo(ctx context.Context, logo *StoredLogo) error
}

// Logo is the picture that a code can carry in its middle. It never changes.
type Logo struct {
	StoredLogo
	Width, Height int
	// halves holds the picture, and then copies that each have half the side of the one before. Scaling the nearest of
	// them is quick, and loses no thin lines.
	halves []*image.RGBA
}

// Logo returns the logo, or nil if there is none.
func (s *Service) Logo(actor account.Actor) (*Logo, error) {
	if err := actor.MayRead(); err != nil {
		return nil, err
	}
	return s.logo.Load(), nil
}

// SetLogo makes a PNG or JPEG file the logo, in place of any other. Admins only.
func (s *Service) SetLogo(ctx context.Context, actor account.Actor, file []byte) (*Logo, error) {
	if err := actor.MayAdminister(); err != nil {
		return nil, err
	}
	clean, err := reencode(ctx, file)
	if err != nil {
		return nil, err
	}
	stored := StoredLogo{
		Digest: fmt.Sprintf("%.16x", sha256.Sum256(clean)), PNG: clean,
		UploadedAt: s.now().UTC().Truncate(time.Microsecond),
	}
	if err := s.store.ReplaceQRLogo(ctx, &stored); err != nil {
		return nil, err
	}
	err = s.Reload(ctx)
	return s.logo.Load(), err
}

// RemoveLogo removes the logo. Admins only.
func (s *Service) RemoveLogo(ctx context.Context, actor account.Actor) error {
	if err := actor.MayAdminister(); err != nil {
		return err
	}
	stored, err := s.store.QRLogo(ctx)
	if err != nil {
		return err
	}
	if stored.Digest == "" {
		return fault.New(fault.NotFound, "", "There is no logo to remove.")
	}
	if err := s.store.ReplaceQRLogo(ctx, nil); err != nil {
		return err
	}
	return s.Reload(ctx)
}

// Reload reads the logo again. If that fails, the one in memory stays.
func (s *Service) Reload(ctx context.Context) error {
	if err := s.reloading.Acquire(ctx, 1); err != nil {
		return err
	}
	defer s.reloading.Release(1)
	stored, err := s.store.QRLogo(ctx)
	if err != nil {
		return err
	}
	switch held := s.logo.Load(); {
	case stored.Digest == "":
		s.logo.Store(nil)
	case held == nil || held.Digest != stored.Digest || !held.UploadedAt.Equal(stored.UploadedAt):
		logo, err := newLogo(stored)
		if err != nil {
			// Returning this would keep the node from starting, and from following the changes to links.
			s.log.ErrorContext(ctx, "the logo for QR codes is damaged: upload it again", "error", err)
		}
		s.logo.Store(logo)
	}
	return nil
}

func newLogo(stored StoredLogo) (*Logo, error) {
	picture, err := png.Decode(bytes.NewReader(stored.PNG))
	if err != nil {
		return nil, err
	}
	size := picture.Bounds().Size()
	logo := &Logo{StoredLogo: stored, Width: size.X, Height: size.Y}
	for side := max(size.X, size.Y); side > 0; side /= 2 {
		half := scaled(picture, fit(size, image.Pt(side, side)))
		logo.halves = append(logo.halves, half)
		picture = half
	}
	return logo, nil
}

// fill returns a picture of area, with the logo in its middle and at least padding pixels of background around it.
func (l *Logo) fill(area image.Rectangle, padding int, background Color) *image.RGBA {
	size := fit(image.Pt(l.Width, l.Height), area.Inset(padding).Size())
	source := l.halves[0]
	for _, half := range l.halves {
		if half.Rect.Dx() >= size.X && half.Rect.Dy() >= size.Y {
			source = half
		}
	}
	filled := image.NewRGBA(area)
	plain := color.RGBA{R: background[0], G: background[1], B: background[2], A: 0xff}
	draw.Draw(filled, area, image.NewUniform(plain), image.Point{}, draw.Src)
	corner := area.Min.Add(area.Size().Sub(size).Div(2))
	place := image.Rectangle{Min: corner, Max: corner.Add(size)}
	draw.ApproxBiLinear.Scale(filled, place, source, source.Rect, draw.Over, nil)
	return filled
}

// fit returns the largest size within room that has the shape of size.
func fit(size, room image.Point) image.Point {
	if size.X*room.Y > size.Y*room.X {
		return image.Pt(room.X, max(1, size.Y*room.X/size.X))
	}
	return image.Pt(max(1, size.X*room.Y/size.Y), room.Y)
}
