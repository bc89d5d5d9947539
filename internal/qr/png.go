package qr

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"io"
	"slices"
	"sync"

	"github.com/klauspost/compress/zlib"
)

// A pngEncoder draws PNG files. It writes the format itself, a line at a time, because image/png needs a byte for each
// pixel and takes several times as long, as BenchmarkPNG shows. The zero value is ready, and safe for concurrent use.
type pngEncoder struct {
	// compressors are kept because each takes about 1 MiB.
	compressors sync.Pool
}

// The filters that a line of a PNG file can start with.
const (
	filterNone = 0
	// filterUp gives a line as its difference from the one above.
	filterUp = 2
)

// The ways in which a PNG file gives its colours.
const (
	fullColor   = 2
	withPalette = 3
)

// encode gives a pixel one bit, or three bytes if there is a logo.
func (p *pngEncoder) encode(s symbol, design Design) ([]byte, error) {
	c := newCanvas(s, design)
	pixels, err := p.compress(c)
	if err != nil {
		return nil, err
	}
	side := binary.BigEndian.AppendUint32(nil, uint32(c.size))
	file := []byte("\x89PNG\r\n\x1a\n")
	if c.logo == nil {
		file = appendChunk(file, "IHDR", slices.Concat(side, side, []byte{1, withPalette, 0, 0, 0}))
		file = appendChunk(file, "PLTE", slices.Concat(design.Background[:], design.Color[:]))
	} else {
		file = appendChunk(file, "IHDR", slices.Concat(side, side, []byte{8, fullColor, 0, 0, 0}))
	}
	const lastChunks = 24 // what IDAT and IEND take beside the pixels
	file = slices.Grow(file, len(pixels)+lastChunks)
	file = appendChunk(file, "IDAT", pixels)
	return appendChunk(file, "IEND", nil), nil
}

func (p *pngEncoder) compress(c *canvas) ([]byte, error) {
	compressor, kept := p.compressors.Get().(*zlib.Writer)
	if !kept {
		compressor, _ = zlib.NewWriterLevel(nil, zlib.BestSpeed) // only an unknown level fails
	}
	defer p.compressors.Put(compressor)
	var compressed bytes.Buffer
	compressor.Reset(&compressed)
	c.writeLines(compressor)
	err := compressor.Close()
	return compressed.Bytes(), err
}

func appendChunk(file []byte, kind string, data []byte) []byte {
	file = binary.BigEndian.AppendUint32(file, uint32(len(data)))
	start := len(file)
	file = append(file, kind...)
	file = append(file, data...)
	return binary.BigEndian.AppendUint32(file, crc32.ChecksumIEEE(file[start:]))
}

// canvas places a symbol on a square of pixels.
type canvas struct {
	symbol
	style Style
	// size is the picture's side, and span the symbol's.
	size, span int
	// logo is nil, or fills the symbol's hole.
	logo *image.RGBA
}

func newCanvas(s symbol, design Design) *canvas {
	modules := s.side() + 2*design.Margin
	c := &canvas{symbol: s, style: design.Style, size: max(design.Size, modules)}
	// Whole pixels for each module keep the edges sharp. What is left over widens the margin. With no margin it is
	// spread over the modules, if they are so wide that one pixel more does not matter.
	const wideModule = 8
	scale := c.size / modules
	c.span = scale * s.side()
	if design.Margin == 0 && scale >= wideModule {
		c.span = c.size
	}
	if design.logo != nil {
		hole := image.Rect(c.edge(s.hole.Min.X), c.edge(s.hole.Min.Y), c.edge(s.hole.Max.X), c.edge(s.hole.Max.Y))
		c.logo = design.logo.fill(hole, scale/2, design.Background)
	}
	return c
}

// edge returns the pixel at which a row or a column of modules starts.
func (c *canvas) edge(module int) int { return (c.size-c.span)/2 + module*c.span/c.side() }

// writeLines writes each line of pixels after its filter. w must keep any error for later.
func (c *canvas) writeLines(w io.Writer) {
	blank := make([]byte, (c.size+7)/8)
	if c.logo != nil {
		blank = bytes.Repeat(c.style.Background[:], c.size)
	}
	line := append([]byte{filterNone}, blank...)
	unchanged := make([]byte, len(line))
	unchanged[0] = filterUp
	nextRow := 0
	for y := range c.size {
		// The row after the last has no dark module, and so starts the margin.
		startsRow := nextRow <= c.side() && y == c.edge(nextRow)
		if startsRow {
			copy(line[1:], blank)
			c.paintRow(line[1:], nextRow)
			nextRow++
		}
		if c.paintLogo(line[1:], y) || startsRow || y == 0 {
			_, _ = w.Write(line)
		} else {
			_, _ = w.Write(unchanged)
		}
	}
}

// paintRow paints the dark pixels of one row of modules.
func (c *canvas) paintRow(pixels []byte, row int) {
	for from, to := range c.darkRuns(row) {
		for x, end := c.edge(from), c.edge(to); x < end; x++ {
			if c.logo == nil {
				pixels[x/8] |= 0x80 >> (x % 8)
			} else {
				*(*Color)(pixels[3*x:]) = c.style.Color
			}
		}
	}
}

// paintLogo paints the logo's part of line y, and reports whether it has one.
func (c *canvas) paintLogo(pixels []byte, y int) bool {
	if c.logo == nil || y < c.logo.Rect.Min.Y || y >= c.logo.Rect.Max.Y {
		return false
	}
	for x := c.logo.Rect.Min.X; x < c.logo.Rect.Max.X; x++ {
		*(*Color)(pixels[3*x:]) = Color(c.logo.Pix[c.logo.PixOffset(x, y):])
	}
	return true
}
