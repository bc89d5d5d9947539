package transfer

import (
	"cmp"
	"context"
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

// Results add two columns to a table.
const (
	shortURLColumn, problemColumn = "short_url", "problem"
	addedColumns                  = 2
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
	out     resultsTable
	started bool
}

// resultsTable is the results in one format. It leaves errors for close to report.
type resultsTable interface {
	writeHeader(names []string)
	// writeRow takes the problem as the last cell.
	writeRow(cells []string, numbers []columnNumber)
	close() error
}

// newResultsWriter returns a writer that must be closed.
func (im *importRun) newResultsWriter(ctx context.Context, style csvStyle) (*resultsWriter, error) {
	if im.options.ResultsFormat == XLSX {
		out, err := newWorkbookResults(ctx, im.options, im.summary.rows)
		return &resultsWriter{out: out}, err
	}
	// Excel misreads UTF-8 without a byte-order mark.
	if im.options.ForExcel && im.summary.hasNonASCII && style.encoding == unicode.UTF8 {
		style.encoding = unicode.UTF8BOM
	}
	text := transform.NewWriter(im.options.Results, style.encoding.NewEncoder())
	out := csv.NewWriter(text)
	out.Comma = style.separator
	return &resultsWriter{out: &csvResults{text: text, out: out, preamble: style.preamble}}, nil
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
	added := []string{shortURLColumn, problemColumn}
	if p.columns != nil && p.columns.isTable {
		// Results that are imported again get their two columns filled anew.
		names = p.columns.names[:p.columns.ownColumns()]
		values = make([]string, len(names))
		copy(values, p.cells)
		switch {
		case p.columns.isResults() && len(p.edits) > 0:
			shortURL = p.edits[0].Link.ShortURL // A row whose edit was refused still names its link.
		case !p.columns.isResults() && p.columns.has(shortLink):
			added[0] = "new_short_url"
		}
	}
	if !r.started {
		r.started = true
		r.out.writeHeader(slices.Concat(names, added))
	}
	r.out.writeRow(append(values, shortURL, problem), p.numbers)
}

func (r *resultsWriter) close() error { return r.out.close() }

type csvResults struct {
	text     io.WriteCloser
	out      *csv.Writer
	preamble string
}

func (r *csvResults) writeHeader(names []string) {
	_, _ = io.WriteString(r.text, r.preamble)
	r.writeRow(names, nil)
}

func (r *csvResults) writeRow(cells []string, _ []columnNumber) {
	for i, cell := range cells {
		if !strings.HasPrefix(cell, "'") && !phoneNumber.MatchString(cell) {
			cells[i] = text.EscapeFormula(cell)
		}
	}
	_ = r.out.Write(cells)
}

func (r *csvResults) close() error {
	r.out.Flush()
	return cmp.Or(r.out.Error(), r.text.Close())
}
