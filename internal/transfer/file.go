// Package transfer moves links in and out as files: it reads the exports of
// other shorteners and plain tables, and writes CSV, workbooks and JSON Lines. Everything
// streams, and every rule about links stays in package link.
package transfer

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"linkfold/internal/fault"
)

const (
	// previewBytes is how much of a file's start decides its format.
	previewBytes = 256 << 10
	// maxRowBytes leaves room for a link with many rules of 32 KiB each.
	maxRowBytes = 4 << 20

	utf8BOM = "\ufeff"
	notUTF8 = `The text is not UTF-8. Save the file as UTF-8 (in Excel, "CSV UTF-8").`
)

// Place is where a row starts in its file.
type Place struct {
	Line int
	// Item numbers the objects of a JSON document, which may all be on one
	// line. It is 0 for other formats.
	Item int
	// IsRow is set if Line is the number that a spreadsheet shows beside the row.
	IsRow bool
}

func (p Place) String() string {
	if p.IsRow {
		return fmt.Sprintf("row %d", p.Line)
	}
	if p.Item > 0 {
		return fmt.Sprintf("line %d, item %d", p.Line, p.Item)
	}
	return fmt.Sprintf("line %d", p.Line)
}

// row is one line of a table or one JSON object, as text.
type row struct {
	place   Place
	columns *columnMap
	cells   []string
	// numbers has what is behind those cells of a workbook that hold a number or a date.
	numbers []columnNumber
	// mistake says why the row cannot be imported, if so.
	mistake string
}

// unused returns the filled cells that hold no field, in an order that does not depend on the columns'.
func (r row) unused() []string {
	var cells []string
	for column, cell := range r.cells {
		if !isBlank(cell) && !r.columns.holdsField(column) {
			cells = append(cells, strings.TrimSpace(cell))
		}
	}
	slices.Sort(cells)
	return cells
}

// rowReader yields the rows of a file, then io.EOF. Any other error means that
// the rest of the file cannot be read.
type rowReader interface {
	next() (row, error)
}

var jsonStart = regexp.MustCompile(`^\s*(\{|\[\s*[{\]])`)

// openRows reads a file from its start. It tells the format by the content, since uploads and pipes have no name.
func openRows(file io.ReadSeeker) (rowReader, csvStyle, error) {
	if s, isSheet := file.(*sheet); isSheet {
		rows, err := s.openRows()
		return rows, csvStyle{encoding: unicode.UTF8, separator: ','}, err
	}
	if _, err := file.Seek(0, io.SeekStart); err != nil {
		return nil, csvStyle{}, err
	}
	raw := bufio.NewReader(file)
	start, err := raw.Peek(len(utf8BOM))
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, csvStyle{}, err
	}
	style := csvStyle{encoding: encodingOf(string(start)), separator: ','}
	text := bufio.NewReaderSize(transform.NewReader(raw, unicode.BOMOverride(transform.Nop)), previewBytes)
	preview, err := text.Peek(previewBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, style, err
	}
	firstLines := previewLines(preview)
	if jsonStart.Match(preview) {
		if isJSONLines(firstLines) {
			return &jsonLinesReader{lines: lineReader{text: text}}, style, nil
		}
		return openDocument(text), style, nil
	}
	t, err := openTable(text, firstLines)
	if err != nil {
		return nil, style, err
	}
	// A table of one column has no separator.
	if len(t.columns.names) > 1 {
		style.separator = t.separator
	}
	if strings.EqualFold(firstLines[0], "sep="+string(style.separator)) {
		style.preamble = firstLines[0] + "\n"
	}
	return t, style, nil
}

// encodingOf returns the encoding that writes the byte-order mark with which a file starts, if it has one.
func encodingOf(start string) encoding.Encoding {
	switch {
	case start == utf8BOM:
		return unicode.UTF8BOM
	case strings.HasPrefix(start, "\xff\xfe"), strings.HasPrefix(start, "\xfe\xff"):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	}
	return unicode.UTF8
}

// badFile is a mistake in a file as a whole.
func badFile(format string, args ...any) error {
	return fault.Invalid("file", format, args...)
}
