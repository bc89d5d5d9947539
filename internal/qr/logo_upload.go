package qr

import (
	"bytes"
	"context"
	"image"
	_ "image/jpeg" // Registers the format with image.Decode.
	"image/png"

	"golang.org/x/image/draw"
	"golang.org/x/image/math/f64"

	"linkfold/internal/budget"
	"linkfold/internal/fault"
)

// Limits of an uploaded logo. It may have the pixels of a square of MaxLogoSide in another shape too, if neither side
// is more than twice that.
const (
	MaxLogoBytes = 2 << 20
	MaxLogoSide  = 2048
)

const (
	// keptSide bounds the stored logo. It is about what a square logo gets of the largest PNG.
	keptSide = 512
	// decodedBytes is what a pixel of the deepest PNG takes.
	decodedBytes = 8

	damagedPicture = "The picture is damaged or cut off. Save it again as PNG or JPEG."
)

// reencode returns the pixels of an uploaded file as a new PNG, whose sides are at most keptSide.
func reencode(ctx context.Context, file []byte) ([]byte, error) {
	size, err := measureUpload(file)
	if err != nil {
		return nil, err
	}
	if err := budget.Charge(ctx, int64(size.X*size.Y*decodedBytes)); err != nil {
		return nil, err
	}
	picture, _, err := image.Decode(bytes.NewReader(file))
	if err != nil {
		return nil, fault.Invalid("image", damagedPicture)
	}
	side := min(keptSide, max(size.X, size.Y))
	var clean bytes.Buffer
	err = png.Encode(&clean, scaled(picture, fit(size, image.Pt(side, side))))
	return clean.Bytes(), err
}

// measureUpload reads only a file's header, and refuses the file if it is past a limit.
func measureUpload(file []byte) (image.Point, error) {
	if len(file) > MaxLogoBytes {
		return image.Point{}, fault.Invalid("image", "The file is larger than %d MiB.", MaxLogoBytes>>20)
	}
	header, format, err := image.DecodeConfig(bytes.NewReader(file))
	size := image.Pt(header.Width, header.Height)
	switch {
	case format != "png" && format != "jpeg":
		return size, fault.Invalid("image", "The logo must be a PNG or JPEG picture, and this file is neither.")
	case err != nil || min(size.X, size.Y) < 1:
		return size, fault.Invalid("image", damagedPicture)
	case max(size.X, size.Y) > 2*MaxLogoSide || size.X*size.Y > MaxLogoSide*MaxLogoSide:
		const tooLarge = "The picture has %d × %d pixels, which is too many. Scale it down to fit %[3]d × %[3]d."
		return size, fault.Invalid("image", tooLarge, size.X, size.Y, MaxLogoSide)
	}
	return size, nil
}

// scaled returns a smooth copy of a picture that starts at the origin. It calls Transform because Scale would take 32
// bytes for each pixel of a picture in between.
func scaled(picture image.Image, size image.Point) *image.RGBA {
	from := picture.Bounds()
	result := image.NewRGBA(image.Rectangle{Max: size})
	stretch := f64.Aff3{float64(size.X) / float64(from.Dx()), 0, 0, 0, float64(size.Y) / float64(from.Dy()), 0}
	draw.BiLinear.Transform(result, stretch, picture, from, draw.Src, nil)
	return result
}
