package transfer

import (
	"context"
	"errors"
	"io"
	"strconv"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/xuri/excelize/v2"

	"linkfold/internal/fault"
	"linkfold/internal/link"
)

// utcSuffix follows the name of a column of times in a workbook. Its cells have no zone, and the name makes an
// import read them in UTC wherever its user is.
const utcSuffix = " (UTC)"

// exportWorkbook writes the links that writeAll yields, or nothing if a sheet cannot hold them whole.
func exportWorkbook(
	ctx context.Context, out io.Writer, tempDir string, writeAll func(write func(*link.Link) error) error,
) (err error) {
	w, err := newWorkbookWriter(tempDir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, w.close(ctx)) }()
	columns := exportColumns()
	header := make([]sheetColumn, len(columns))
	for i, column := range columns {
		header[i] = column.sheetColumn
		if column.kind == timeColumn {
			header[i].name += utcSuffix
		}
	}
	if err := w.writeHeader(header); err != nil {
		return err
	}
	if err := writeAll(func(l *link.Link) error { return w.writeLink(ctx, columns, l) }); err != nil {
		return err
	}
	return w.finish(out)
}

func (w *workbookWriter) writeLink(ctx context.Context, columns []exportColumn, l *link.Link) error {
	if w.rows == maxSheetRows {
		return fault.Invalid("", "A sheet holds %s links, and these are more. Export a part of them, or choose CSV.",
			humanize.Comma(maxSheetRows))
	}
	for _, column := range columns {
		text := column.text(l)
		if !fitsCell(text) {
			return fault.Invalid("", "A workbook cannot hold the %s of %s, since a cell takes only %s printable "+
				"characters. Choose CSV or JSON Lines.", column.name, l.ShortURL, humanize.Comma(excelize.TotalCellChars))
		}
		w.addTyped(column.kind, text)
	}
	return w.endRow(ctx)
}

// addTyped leaves as text what a spreadsheet's numbers cannot hold exactly.
func (w *workbookWriter) addTyped(kind columnKind, text string) {
	const exactDigits = 15
	switch {
	case text == "":
	case kind == flagColumn:
		if on, err := strconv.ParseBool(text); err == nil {
			w.addFlag(on)
			return
		}
	case kind == countColumn && len(text) <= exactDigits:
		count, _ := strconv.ParseFloat(text, 64) // it is digits
		w.addNumber(formattedNumber{count, numberFormat{code: "0"}})
		return
	case kind == timeColumn:
		if t, err := time.Parse(time.RFC3339Nano, text); err == nil && fitsDateCell(t) {
			w.addTime(t)
			return
		}
	}
	w.addText(text)
}
