package transfer

import (
	"cmp"
	"encoding/csv"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"linkfold/internal/text"
)

// phoneNumber matches what a spreadsheet can do no harm with, and an SMS gateway needs unchanged.
var phoneNumber = regexp.MustCompile(`^[+-][\d ().-]+$`)

// csvStyle is how a table was saved. Results that are saved the same way open wherever it did.
type csvStyle struct {
	encoding  encoding.Encoding
	separator rune
	// preamble is Excel's line that names the separator, or empty.
	preamble string
}

// resultsWriter writes each row again with its short link or its problem, ready for a mail merge.
type resultsWriter struct {
	text     io.WriteCloser
	out      *csv.Writer
	preamble string
	started  bool
}

// newResultsWriter starts UTF-8 with a byte-order mark if forExcel is set, since Excel misreads it without one.
func newResultsWriter(w io.Writer, style csvStyle, forExcel bool) *resultsWriter {
	if forExcel && style.encoding == unicode.UTF8 {
		style.encoding = unicode.UTF8BOM
	}
	text := transform.NewWriter(w, style.encoding.NewEncoder())
	out := csv.NewWriter(text)
	out.Comma = style.separator
	return &resultsWriter{text: text, out: out, preamble: style.preamble}
}

// write leaves errors for close to report.
func (r *resultsWriter) write(p *parsedRow, shortURL, problem string) {
	// The objects of a JSON file need not have the same keys, so only their line and destination are repeated.
	names, values := []string{"line", "url"}, []string{strconv.Itoa(p.place.Line), ""}
	if len(p.records) > 0 {
		values[1] = p.records[0].URL
	} else if len(p.edits) > 0 {
		values[1] = p.text(destination)
	}
	added := []string{"short_url", "problem"}
	if p.columns != nil && p.columns.isTable {
		names, values = p.columns.names, make([]string, len(p.columns.names))
		copy(values, p.cells)
		if p.columns.has(shortLink) {
			added[0] = "new_short_url"
		}
	}
	if !r.started {
		r.started = true
		_, _ = io.WriteString(r.text, r.preamble)
		r.writeCells(names, added)
	}
	r.writeCells(values, []string{shortURL, problem})
}

func (r *resultsWriter) writeCells(original, added []string) {
	cells := slices.Concat(original, added)
	for i, cell := range cells {
		if !strings.HasPrefix(cell, "'") && !phoneNumber.MatchString(cell) {
			cells[i] = text.EscapeFormula(cell)
		}
	}
	_ = r.out.Write(cells)
}

func (r *resultsWriter) close() error {
	r.out.Flush()
	return cmp.Or(r.out.Error(), r.text.Close())
}
