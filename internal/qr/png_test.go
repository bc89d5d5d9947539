package qr

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"strings"
	"testing"

	goqr "github.com/piglig/go-qr"

	"linkfold/test/expect"
)

func TestEveryPixelOfAPNG(t *testing.T) {
	var encoder pngEncoder
	for _, text := range []string{"https://s.example/abc", "https://s.example/" + strings.Repeat("long", 70)} {
		code := expect.Value(goqr.EncodeText(text, goqr.Medium))
		for _, asked := range []int{MinSize, 65, 301, DefaultSize, MaxSize} {
			design := Design{Style: styleOf(t, fmt.Sprint("size=", asked))}
			picture := drawPNG(t, &encoder, text, design)
			size := max(asked, code.Size()+2*DefaultMargin)
			if picture.Bounds() != image.Rect(0, 0, size, size) {
				t.Fatalf("size %d gave %v", asked, picture.Bounds())
			}
			scale := size / (code.Size() + 2*DefaultMargin)
			margin := (size - scale*code.Size()) / 2
			for i := range size * size {
				x, y := i%size, i/size
				wantDark := x >= margin && y >= margin && code.Module((x-margin)/scale, (y-margin)/scale)
				red, _, _, _ := picture.At(x, y).RGBA()
				if (red == 0) != wantDark {
					t.Fatalf("size %d: the pixel at %d, %d is wrong", asked, x, y)
				}
			}
		}
	}
}

func drawPNG(t *testing.T, encoder *pngEncoder, text string, design Design) image.Image {
	t.Helper()
	file := expect.Value(encoder.encode(expect.Value(newSymbol(text, design)), design))
	return expect.Value(png.Decode(bytes.NewReader(file)))
}

func colorAt(picture image.Image, x, y int) string {
	red, green, blue, _ := picture.At(x, y).RGBA()
	return Color{byte(red), byte(green), byte(blue)}.String()
}

func TestNoMarginFillsThePicture(t *testing.T) {
	picture := drawPNG(t, &pngEncoder{}, "https://s.example/abc", Design{Style: styleOf(t, "margin=0&color=036")})
	for _, corner := range []image.Point{{0, 0}, {DefaultSize - 1, 0}, {0, DefaultSize - 1}} {
		expect.Equal(t, corner.String(), colorAt(picture, corner.X, corner.Y), "#003366")
	}
}

func TestALogoChangesOnlyItsHole(t *testing.T) {
	const text = "https://s.example/abc"
	var encoder pngEncoder
	for _, size := range []string{"size=64", "size=301", "margin=0"} {
		style := styleOf(t, "level=H&color=036&background=ffe&"+size)
		plain := drawPNG(t, &encoder, text, Design{Style: style})
		design := Design{Style: style, logo: redLogo(90, 40)}
		picture := drawPNG(t, &encoder, text, design)
		hole := newCanvas(expect.Value(newSymbol(text, design)), design).logo.Rect
		side := picture.Bounds().Dx()
		for i := range side * side {
			x, y := i%side, i/side
			if !image.Pt(x, y).In(hole) && colorAt(picture, x, y) != colorAt(plain, x, y) {
				t.Fatalf("%s: the pixel at %d, %d has changed", size, x, y)
			}
		}
		middle := hole.Min.Add(hole.Size().Div(2))
		expect.Equal(t, size+": the middle", colorAt(picture, middle.X, middle.Y), "#ff0000")
	}
}

// keptBuffer lets image/png use its compressor again, as a pngEncoder does.
type keptBuffer struct{ buffer *png.EncoderBuffer }

func (k *keptBuffer) Get() *png.EncoderBuffer  { return k.buffer }
func (k *keptBuffer) Put(b *png.EncoderBuffer) { k.buffer = b }

// BenchmarkPNG compares a pngEncoder with image/png at its fastest, and shows what a logo costs.
func BenchmarkPNG(b *testing.B) {
	const text = "https://go.example.com/aB3xKq"
	for _, size := range []int{DefaultSize, MaxSize} {
		b.Run(fmt.Sprint("own/", size), func(b *testing.B) {
			var encoder pngEncoder
			design := Design{Style: styleOf(b, fmt.Sprint("size=", size))}
			for b.Loop() {
				expect.Value(encoder.encode(expect.Value(newSymbol(text, design)), design))
			}
		})
		b.Run(fmt.Sprint("logo/", size), func(b *testing.B) {
			var encoder pngEncoder
			design := Design{Style: styleOf(b, fmt.Sprint("logo&size=", size)), logo: redLogo(keptSide, keptSide)}
			for b.Loop() {
				expect.Value(encoder.encode(expect.Value(newSymbol(text, design)), design))
			}
		})
		b.Run(fmt.Sprint("library/", size), func(b *testing.B) {
			encoder := png.Encoder{CompressionLevel: png.BestSpeed, BufferPool: &keptBuffer{}}
			for b.Loop() {
				code := expect.Value(goqr.EncodeText(text, goqr.Medium))
				picture := image.NewPaletted(image.Rect(0, 0, size, size), color.Palette{color.White, color.Black})
				scale := size / (code.Size() + 2*DefaultMargin)
				for y := range size {
					line := picture.Pix[y*size:][:size]
					if y%scale > 0 {
						copy(line, picture.Pix[(y-1)*size:])
						continue
					}
					for x := range line {
						if code.Module(x/scale-DefaultMargin, y/scale-DefaultMargin) {
							line[x] = 1
						}
					}
				}
				expect.NoError(b, encoder.Encode(new(bytes.Buffer), picture))
			}
		})
	}
}
