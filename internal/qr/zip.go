package qr

import (
	"archive/zip"
	"context"
	"io"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"linkfold/internal/budget"
	"linkfold/internal/click"
	"linkfold/internal/fault"
	"linkfold/internal/link"
)

// MaxZIPFiles bounds a ZIP, whose table of contents stays in memory until it is closed.
const MaxZIPFiles = 20_000

// entryBytes is what a file takes in that table, beside two copies of its name.
const entryBytes = 400

// CheckZIPFiles refuses a number of links that one ZIP cannot hold. Call it before the download begins.
func CheckZIPFiles(count int64) error {
	if count > MaxZIPFiles {
		return fault.Invalid("", "One download holds at most %s QR codes. Select fewer links.",
			humanize.Comma(MaxZIPFiles))
	}
	return nil
}

// A ZIP writes the codes of many links as one file, and holds one picture at a time.
type ZIP struct {
	service *Service
	archive *zip.Writer
	format  Format
	design  Design
	files   int64
	// uses counts the files that asked for each name, as a file system that ignores case would compare them.
	uses map[string]int
}

// NewZIP returns a ZIP that has written nothing yet. Call Close after the last Add.
func (s *Service) NewZIP(w io.Writer, format Format, design Design) *ZIP {
	return &ZIP{service: s, archive: zip.NewWriter(w), format: format, design: design, uses: map[string]int{}}
}

// Add writes a link's code. Where two links would share a file's name, the later one gets ~2, ~3 and so on.
func (z *ZIP) Add(ctx context.Context, l *link.Link) error {
	z.files++
	if err := CheckZIPFiles(z.files); err != nil {
		return err
	}
	name := z.distinct(FileName(l)) + "." + string(z.format)
	if err := budget.Charge(ctx, int64(entryBytes+2*len(name))); err != nil {
		return err
	}
	picture, err := z.service.drawInTurn(ctx, z.service.zipping, click.ScanURL(l.ShortURL), z.format, z.design)
	if err != nil {
		return err
	}
	header := &zip.FileHeader{Name: name, Method: zip.Store, Modified: z.service.now()}
	if z.format == SVG {
		header.Method = zip.Deflate
	}
	file, err := z.archive.CreateHeader(header)
	if err != nil {
		return err
	}
	_, err = file.Write(picture)
	return err
}

// Close writes the table of contents. It does not close the writer.
func (z *ZIP) Close() error { return z.archive.Close() }

// distinct relies on FileName, which never gives a ~.
func (z *ZIP) distinct(name string) string {
	// Windows compares names in upper case. macOS folds them, and takes both ways to write an accent for one.
	folded := norm.NFD.String(cases.Fold().String(strings.ToUpper(norm.NFD.String(name))))
	z.uses[folded]++
	if z.uses[folded] == 1 {
		return name
	}
	return name + "~" + strconv.Itoa(z.uses[folded])
}
