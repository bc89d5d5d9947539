package transfer

import (
	"bufio"
	"cmp"
	"context"
	"encoding/gob"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"linkfold/internal/fault"
	"linkfold/internal/text"
)

const (
	// maxTableCells bounds a table's rows times its columns, since empty cells take time but no room in the file.
	maxTableCells = 100_000_000
	// previewRows is among how many of a sheet's filled rows its header must be.
	previewRows = 50
)

// sheet is one sheet of a workbook. Its XML is read once, into a file of sheetRows that is quick to read again.
type sheet struct {
	*TempFile
	sheetEntry
	book *workbook
	// hyperlinks leads to addresses among the workbook's texts.
	hyperlinks  map[cellPlace]int32
	linkedCells int
	// mergeBottoms leads from each cell that is merged with those below it to the last of their rows.
	mergeBottoms map[cellPlace]int32
	// filled has no top.
	filled     area
	filledRows int
	hasAddress bool

	sheetTable
}

// sheetTable is the table of links on a sheet.
type sheetTable struct {
	// columns is nil if there is no table. They start at the sheet's first filled column.
	columns *columnMap
	// headerRow is 0 for a bare list of URLs.
	headerRow int
	// isGuessed is set if the column of destinations has no name that we know.
	isGuessed bool
	// These count the rows below the header.
	tableRows, addressRows, hiddenRows int
	twoAddressRows, firstTwoAddressRow int
}

// load reads the sheet, and looks for its table.
func (s *sheet) load(ctx context.Context) (err error) {
	s.hyperlinks, s.mergeBottoms = map[cellPlace]int32{}, map[cellPlace]int32{}
	if s.TempFile, err = newEmptyTempFile(s.book.tempDir); err != nil {
		return err
	}
	if err := s.readCells(ctx); err != nil || s.filledRows == 0 {
		return err
	}
	preview, err := s.preview()
	if err != nil {
		return err
	}
	// Labels count as addresses only if that finds more of them, since a table's titles may be hyperlinks too.
	var best sheetTable
	for _, followLinks := range []bool{false, true} {
		s.sheetTable = s.findTable(preview, followLinks)
		if s.columns == nil || best.columns != nil && s.headerRow == best.headerRow && best.addressRows > 0 {
			continue
		}
		if err := s.countRows(ctx); err != nil {
			return err
		}
		if best.columns == nil || s.addressRows > best.addressRows {
			best = s.sheetTable
		}
		if !best.isGuessed && best.addressRows > 0 {
			break
		}
	}
	s.sheetTable = best
	return nil
}

func (s *sheet) close() {
	if s != nil && s.TempFile != nil {
		_ = s.Close() // its content is no longer needed
	}
}

func (s *sheet) width() int { return s.filled.right - s.filled.left + 1 }

func (s *sheet) preview() ([]*sheetRow, error) {
	rows, err := s.openRows()
	var preview []*sheetRow
	for bytes := 0; err == nil && len(preview) < previewRows && bytes < previewBytes; {
		var r *sheetRow
		if r, err = rows.nextFilled(); err != nil {
			break
		}
		preview = append(preview, r)
		for _, c := range r.Cells {
			bytes += entryBytes + len(c.Text) + len(c.Link)
		}
	}
	return preview, endOfRows(err)
}

// texts returns a row's cells as they are saved, or with each label replaced by its address.
func (s *sheet) texts(r *sheetRow, followLinks bool) []string {
	cells := make([]string, s.width())
	for _, c := range r.Cells {
		cells[c.Column-s.filled.left] = c.Text
		if followLinks && c.isLabel() {
			cells[c.Column-s.filled.left] = c.Link
		}
	}
	return cells
}

func (c *sheetCell) hasAddress() bool {
	return c.Link != "" || c.HasUnknownLink || webURL.MatchString(c.Text)
}

func (c *sheetCell) isLabel() bool { return c.Link != "" && !webURL.MatchString(c.Text) }

// findTable has findHeader look at the first rows as lines with tabs, so that a sheet is read as its CSV would be.
func (s *sheet) findTable(preview []*sheetRow, followLinks bool) sheetTable {
	var lines []string
	for _, r := range preview {
		lines = append(lines, previewLine(s.texts(r, followLinks)))
	}
	head, err := findHeader(lines)
	if err != nil || head.separator != '\t' {
		return sheetTable{}
	}
	t := sheetTable{columns: head.columns}
	if head.line > 0 {
		t.headerRow = preview[head.line-1].Number
		destinations := head.columns.columnOf[destination]
		t.columns = newColumnMap(s.texts(preview[head.line-1], false))
		t.isGuessed = destinations != t.columns.columnOf[destination]
		t.columns.columnOf[destination] = destinations
	}
	// A bare list may have notes beside it.
	unnamed := make([]string, s.width()-len(t.columns.names))
	t.columns.names = append(t.columns.names, unnamed...)
	t.columns.plainNames = append(t.columns.plainNames, unnamed...)
	t.columns.isTable = true
	var sample [][]string
	for _, r := range preview[head.line:] {
		sample = append(sample, s.texts(r, false))
	}
	t.columns.confirmProduct(sample)
	// The names of its times tell our own workbook from a CSV export that was saved as one.
	t.columns.hasExactText = t.columns.product == fromLinkfold &&
		slices.ContainsFunc(t.columns.names, func(name string) bool { return strings.HasSuffix(name, utcSuffix) })
	return t
}

// previewLine joins cells so that only tabs can split them again. A title or a URL that stands alone is one cell.
func previewLine(cells []string) string {
	if !slices.ContainsFunc(cells[1:], func(cell string) bool { return cell != "" }) && !webURL.MatchString(cells[0]) {
		cells = cells[:1]
	}
	for i, cell := range cells {
		cells[i] = strings.Map(func(r rune) rune {
			if strings.ContainsRune(separators+"\"\r\n", r) {
				return ' '
			}
			return r
		}, cell)
	}
	return strings.Join(cells, "\t")
}

func (s *sheet) countRows(ctx context.Context) error {
	if s.filledRows > maxTableCells/s.width() {
		last, _ := excelize.ColumnNumberToName(s.filled.right) // the column has been checked
		return badFile("The sheet %s has %d rows and reaches column %s, which is too many cells. Delete some columns.",
			fault.Quote(s.name), s.filledRows, last)
	}
	rows, err := s.openRows()
	for err == nil && ctx.Err() == nil {
		var r *sheetRow
		if r, err = rows.nextFilled(); err != nil || r.Number <= s.headerRow {
			continue
		}
		s.tableRows++
		if r.IsHidden {
			s.hiddenRows++
		}
		c := r.cellAt(s.filled.left + s.columns.columnOf[destination])
		// A table for an update may name its links, and not their destinations.
		named := r.cellAt(s.filled.left + s.columns.columnOf[shortLink])
		if c.hasAddress() || !s.columns.has(destination) && named.hasAddress() {
			s.addressRows++
		}
		if c.Link != "" && !c.isLabel() && !isSameAddress(c.Text, c.Link) {
			s.twoAddressRows++
			s.firstTwoAddressRow = cmp.Or(s.firstTwoAddressRow, r.Number)
		}
	}
	return cmp.Or(endOfRows(err), ctx.Err())
}

// isSameAddress passes over what spreadsheets change when they make a hyperlink of an address.
func isSameAddress(shown, linked string) bool {
	plain := func(address string) string {
		if unescaped, err := url.PathUnescape(address); err == nil {
			address = unescaped
		}
		return strings.ReplaceAll(strings.TrimSpace(address), "/", "")
	}
	return strings.EqualFold(plain(shown), plain(linked))
}

// sheetReader reads the rows of a sheet.
type sheetReader struct {
	*sheet
	decoder *gob.Decoder
	// merged are the cells that reach further down, and mergedBytes is how much text they have added so far.
	merged      []mergedCell
	mergedBytes int
}

func (s *sheet) openRows() (*sheetReader, error) {
	_, err := s.Seek(0, io.SeekStart)
	return &sheetReader{sheet: s, decoder: gob.NewDecoder(bufio.NewReaderSize(s.TempFile, 64<<10))}, err
}

// nextFilled returns the next row that is not empty, with its hyperlinks and merged cells.
func (r *sheetReader) nextFilled() (*sheetRow, error) {
	filled := &sheetRow{}
	err := r.decoder.Decode(filled)
	for i := 0; err == nil && i < len(filled.Cells); i++ {
		c := &filled.Cells[i]
		if number, isLinked := r.hyperlinks[placeOf(c.Column, filled.Number)]; isLinked && c.Link == "" {
			c.Link, err = r.book.texts.get(int(number))
		}
	}
	if err != nil {
		return filled, err
	}
	return filled, r.fillMerged(filled)
}

func (r *sheetReader) next() (row, error) {
	for {
		filled, err := r.nextFilled()
		if err != nil {
			return row{}, err
		}
		if filled.Number <= r.headerRow {
			continue
		}
		// Tables that were pasted below each other repeat the header.
		if next := r.tableRow(filled); !slices.Equal(next.cells, r.columns.names) {
			return next, nil
		}
	}
}

func (r *sheetReader) tableRow(filled *sheetRow) row {
	next := row{place: Place{Line: filled.Number, IsRow: true}, columns: r.columns, cells: make([]string, r.width())}
	for i := range filled.Cells {
		c := &filled.Cells[i]
		column := c.Column - r.filled.left
		f := field(slices.Index(r.columns.columnOf, column))
		cell, problem := r.readCell(c, f)
		if problem != "" && next.mistake == "" && r.columns.isUsed(column) {
			name, _ := excelize.CoordinatesToCellName(c.Column, filled.Number) // the place has been checked
			next.mistake = fmt.Sprintf("The cell %s %s.", name, problem)
		}
		if c.Kind == numberCell {
			number := formattedNumber{r.book.formats.daysFrom1900(c), r.book.formats.of(c.Style)}
			next.numbers = append(next.numbers, columnNumber{column, number})
		}
		// Guards against formulas are taken off the cells of every export, so text that has none is given them.
		if r.columns.hasExactText && c.Kind == textCell {
			cell = text.EscapeFormula(cell)
		}
		next.cells[column] = cell
	}
	return next
}

// readCell returns a cell's text for a field, which is negative if its column holds none. A problem completes a
// sentence about the cell.
func (r *sheetReader) readCell(c *sheetCell, f field) (cell, problem string) {
	isAddress := f == destination || f == shortLink
	switch {
	case isAddress && c.isLabel():
		return c.Link, ""
	case isAddress && c.HasUnknownLink && !webURL.MatchString(c.Text):
		return c.Text, "has a HYPERLINK formula whose address is not saved in the file. Put the address itself in the cell"
	case c.Kind == errorCell:
		return c.Text, "holds the error " + fault.Quote(c.Text)
	case c.Kind == uncalculatedCell:
		return "", "has a formula with no saved result. Open the workbook in a spreadsheet program, and save it again"
	case c.Kind != numberCell:
		return c.Text, ""
	}
	switch f {
	case createdAt, activeFrom, expiresAt, archivedAt:
		return r.book.formats.asTime(c), ""
	case maxClicks, spentClicks, clicks, botClicks, version:
		return c.Text, ""
	default:
		return r.book.formats.asShown(c), ""
	}
}
