package qr

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"strings"
	"testing"

	goqr "github.com/piglig/go-qr"
	"golang.org/x/image/draw"

	"linkfold/test/expect"
)

func redLogo(width, height int) *Logo {
	picture := image.NewPaletted(image.Rect(0, 0, width, height), color.Palette{color.RGBA{R: 0xff, A: 0xff}})
	var file bytes.Buffer
	_ = png.Encode(&file, picture) // A buffer takes everything.
	return expect.Value(newLogo(StoredLogo{PNG: file.Bytes()}))
}

// No logo can do more harm than to make every module of its hole wrong.
func TestTheWorstLogoStillScans(t *testing.T) {
	const scale = 3
	style := styleOf(t, "logo&level=L")
	logos := []*Logo{redLogo(50, 50), redLogo(60, 40), redLogo(40, 80), redLogo(90, 30), redLogo(1, 200)}
	for length := 1; length < 1100; length += 7 + length/20 {
		text := "http://a/" + strings.Repeat("x", length) + "?qr"
		s := expect.Value(newSymbol(text, Design{Style: style, logo: logos[0]}))
		for _, logo := range logos {
			hole := holeFor(logo, s.side())
			side := (s.side() + 2*DefaultMargin) * scale
			picture := image.NewGray(image.Rect(0, 0, side, side))
			draw.Draw(picture, picture.Rect, image.White, image.Point{}, draw.Src)
			for i := range side * side {
				module := image.Pt(i%side/scale-DefaultMargin, i/side/scale-DefaultMargin)
				if s.code.Module(module.X, module.Y) != module.In(hole) {
					picture.Pix[i] = 0
				}
			}
			if read, err := goqr.Decode(picture); read != text {
				t.Errorf("a hole of %v in %d modules: %v", hole.Size(), s.side(), err)
			}
		}
	}
}

func TestTheLevelIsTheOneAskedFor(t *testing.T) {
	for query, want := range map[string]goqr.Ecc{
		"level=L": goqr.Low, "level=M": goqr.Medium, "level=Q": goqr.Quartile, "level=H": goqr.High,
		"level=L&logo": goqr.High,
	} {
		picture := drawPNG(t, &pngEncoder{}, "https://s.example/a", Design{Style: styleOf(t, query)})
		expect.Equal(t, query, expect.Value(goqr.DecodeDetailed(picture)).Ecc, want)
	}
}
