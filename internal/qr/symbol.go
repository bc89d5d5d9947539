package qr

import (
	"image"
	"iter"
	"math"

	goqr "github.com/piglig/go-qr"
)

// A logo may hide logoArea of a code's modules, and span logoSide of its width or height. Level H mends about 30% of
// a code, and the rest of that is for the words that the logo's edges cut, and for wear.
const (
	logoArea = 0.08
	logoSide = 0.45
)

// symbol is the modules of a code, without its margin.
type symbol struct {
	code *goqr.QrCode
	// hole is the modules that are left out for the logo. It is empty without one.
	hole image.Rectangle
}

func newSymbol(text string, design Design) (symbol, error) {
	segments, err := goqr.MakeSegments(text)
	if err != nil {
		return symbol{}, err
	}
	const bestMask = -1
	mayRaise := design.Level == ""
	code, err := goqr.EncodeSegments(segments, design.correction(), goqr.MinVersion, goqr.MaxVersion, bestMask, mayRaise)
	if err != nil || design.logo == nil {
		return symbol{code: code}, err
	}
	return symbol{code: code, hole: holeFor(design.logo, code.Size())}, nil
}

func (s Style) correction() goqr.Ecc {
	switch {
	case s.WithLogo || s.Level == "H":
		return goqr.High
	case s.Level == "Q":
		return goqr.Quartile
	case s.Level == "L":
		return goqr.Low
	}
	return goqr.Medium
}

// holeFor returns the middle of a code of side modules, in about the shape of the logo.
func holeFor(logo *Logo, side int) image.Rectangle {
	const fewest = 3
	area := logoArea * float64(side*side)
	stretch := float64(max(logo.Width, logo.Height)) / float64(min(logo.Width, logo.Height))
	long := oddBelow(min(math.Sqrt(area*stretch), logoSide*float64(side)))
	// The logo stands half a module from each edge.
	needed := int(math.Ceil(float64(long-1)/stretch)) + 1
	short := max(fewest, min(needed|1, oddBelow(area/float64(long))))
	size := image.Pt(long, short)
	if logo.Height > logo.Width {
		size = image.Pt(short, long)
	}
	corner := image.Pt(side, side).Sub(size).Div(2)
	return image.Rectangle{Min: corner, Max: corner.Add(size)}
}

// oddBelow rounds down to an odd number. A code's side is odd, so only an odd hole lies in its middle.
func oddBelow(n float64) int { return (int(n) - 1) | 1 }

func (s symbol) side() int { return s.code.Size() }

// isDark is false outside the code.
func (s symbol) isDark(x, y int) bool { return s.code.Module(x, y) && !image.Pt(x, y).In(s.hole) }

// darkRuns yields where each stretch of dark modules in a row starts and ends.
func (s symbol) darkRuns(y int) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		for x := 0; x < s.side(); x++ {
			start := x
			for s.isDark(x, y) {
				x++
			}
			if x > start && !yield(start, x) {
				return
			}
		}
	}
}
