package transfer

import (
	"cmp"
	"context"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/dustin/go-humanize"

	"linkfold/internal/fault"
)

// workbookResults keeps the numbers and dates of a workbook as they were shown. Every other cell is text.
type workbookResults struct {
	// ctx is that of the import, which closes the results before it returns.
	ctx  context.Context
	book *workbookWriter
	out  io.Writer
	// names wait for the first row, whose cells give the columns their widths.
	names []string
	err   error
}

func newWorkbookResults(ctx context.Context, options ImportOptions, rows int) (*workbookResults, error) {
	if rows > maxSheetRows {
		return nil, fault.Invalid("", "A sheet holds %s rows, and the file has more. Write the results as CSV.",
			humanize.Comma(maxSheetRows))
	}
	book, err := newWorkbookWriter(options.TempDir)
	return &workbookResults{ctx: ctx, book: book, out: options.Results}, err
}

func (r *workbookResults) writeHeader(names []string) { r.names = names }

func (r *workbookResults) begin(firstRow []string) error {
	const narrowest, addedWidth = 12, 36
	columns := make([]sheetColumn, len(r.names))
	for i, name := range r.names {
		columns[i] = sheetColumn{name: name, width: max(narrowest, utf8.RuneCountInString(firstRow[i]))}
		if i >= len(columns)-addedColumns {
			columns[i].width = max(columns[i].width, addedWidth)
		}
	}
	return r.book.writeHeader(columns)
}

func (r *workbookResults) writeRow(cells []string, numbers []columnNumber) {
	if r.err == nil && r.book.stream == nil {
		r.err = r.begin(cells)
	}
	if r.err != nil {
		return
	}
	const cut = "A cell of this row is not whole here, since a workbook cannot hold all of its text."
	problem := &cells[len(cells)-1]
	for column := range cells {
		if len(numbers) > 0 && numbers[0].column == column {
			r.book.addNumber(numbers[0].formattedNumber)
			numbers = numbers[1:]
			continue
		}
		if !fitsCell(cells[column]) && !strings.HasSuffix(*problem, cut) {
			*problem = strings.TrimSpace(*problem + " " + cut)
		}
		r.book.addText(cells[column])
	}
	r.err = r.book.endRow(r.ctx)
}

func (r *workbookResults) close() error {
	if r.err == nil && r.book.stream == nil {
		r.err = r.begin(nil)
	}
	if r.err == nil {
		r.err = r.book.finish(r.out)
	}
	return cmp.Or(r.err, r.book.close(r.ctx))
}
