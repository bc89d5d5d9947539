package transfer

import (
	"archive/zip"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/xuri/excelize/v2"

	"linkfold/internal/fault"
)

const (
	// maxSheetRows is how many rows fit below a header.
	maxSheetRows = excelize.TotalRows - 1
	// cellMarkupBytes is about the XML around a cell's text.
	cellMarkupBytes = 64
	// maxSheetBufferBytes is what the buffer of excelize can grow to before its content moves to disk.
	maxSheetBufferBytes = 2 * excelize.StreamChunkSize
)

// overlappingEscapes matches the one kind of text that excelize does not escape in full.
var overlappingEscapes = regexp.MustCompile(`_x[0-9A-Fa-f]{4}_x[0-9A-Fa-f]{4}_`)

// formattedNumber is a number or a date, and how its cell shows it.
type formattedNumber struct {
	value  float64
	format numberFormat
}

// columnNumber is the number behind one cell of a row.
type columnNumber struct {
	column int
	formattedNumber
}

// sheetColumn describes a column of a workbook that is written.
type sheetColumn struct {
	name string
	// width is in characters. The name always fits.
	width int
	// keepsText makes what people type into the column stay text, such as the code 007.
	keepsText bool
}

// workbookWriter writes one sheet with a frozen header. Nothing is sent before finish.
type workbookWriter struct {
	file   *excelize.File
	stream *excelize.StreamWriter
	// dir is the writer's own directory, in which excelize keeps a large sheet.
	dir    string
	styles map[numberFormat]int
	memory growingCharge
	// cells are those of the row that is being made, in the types that excelize takes.
	cells                []any
	rows, bytes, charged int
}

// newWorkbookWriter returns a writer that must be closed.
func newWorkbookWriter(tempDir string) (*workbookWriter, error) {
	dir, err := os.MkdirTemp(tempDir, "workbook-*")
	if err != nil {
		return nil, err
	}
	file := excelize.NewFile(excelize.Options{TmpDir: dir})
	return &workbookWriter{file: file, dir: dir, styles: map[numberFormat]int{}}, nil
}

func (w *workbookWriter) writeHeader(columns []sheetColumn) error {
	const name = "Links"
	err := w.file.SetSheetName(w.file.GetSheetName(0), name)
	if err != nil {
		return err
	}
	bold, err := w.file.NewStyle(&excelize.Style{Font: &excelize.Font{Bold: true, Family: "Calibri", Size: 11}})
	if err != nil {
		return err
	}
	// The size is not known yet, and some programs would read no further than one that is too small.
	if err := w.file.SetSheetDimension(name, ""); err != nil {
		return err
	}
	if w.stream, err = w.file.NewStreamWriter(name); err != nil {
		return err
	}
	err = w.stream.SetPanes(&excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"})
	header := make([]any, len(columns))
	const widest, sizedColumns = 60, 200
	// Each call puts its column first in the sheet's list, which Excel needs in ascending order.
	for i, column := range slices.Backward(columns) {
		header[i] = excelize.Cell{StyleID: bold, Value: column.name}
		if i >= sizedColumns {
			continue // each width takes longer to set than the one before
		}
		if column.keepsText {
			err = cmp.Or(err, w.stream.SetColStyle(i+1, i+1, w.style(numberFormat{builtIn: textFormat})))
		}
		width := min(max(column.width, len(column.name))+2, widest)
		err = cmp.Or(err, w.stream.SetColWidth(i+1, i+1, float64(width)))
	}
	return cmp.Or(err, w.stream.SetRow("A1", header))
}

func (w *workbookWriter) style(format numberFormat) int {
	style, known := w.styles[format]
	if !known && len(w.styles) < maxFormats {
		style, _ = w.file.NewStyle(format.style()) // a format that is refused gives the plain style
		w.styles[format] = style
	}
	return style
}

// fitsCell reports whether a cell can hold all of a text.
func fitsCell(text string) bool {
	isIllegal := func(r rune) bool { return r < ' ' && r != '\t' && r != '\n' && r != '\r' || r == 0xfffe || r == 0xffff }
	isShort := len(text) <= excelize.TotalCellChars || len(utf16.Encode([]rune(text))) <= excelize.TotalCellChars
	return isShort && !strings.ContainsFunc(text, isIllegal)
}

// addText adds a cell that is text whatever it looks like. It loses some of a text that fails fitsCell.
func (w *workbookWriter) addText(text string) {
	w.bytes += len(text)
	switch {
	case text == "":
		w.cells = append(w.cells, nil)
	case strings.Contains(text, "_x") && overlappingEscapes.MatchString(text):
		// No escape reaches from one run into the next.
		var runs []excelize.RichTextRun
		for run := range strings.SplitAfterSeq(text, "_") {
			runs = append(runs, excelize.RichTextRun{Text: run})
			w.bytes += cellMarkupBytes
		}
		w.cells = append(w.cells, runs)
	default:
		w.cells = append(w.cells, text)
	}
}

func (w *workbookWriter) addNumber(n formattedNumber) {
	w.cells = append(w.cells, excelize.Cell{StyleID: w.style(n.format), Value: n.value})
}

func (w *workbookWriter) addTime(t time.Time) {
	w.cells = append(w.cells, excelize.Cell{StyleID: w.style(numberFormat{code: "yyyy-mm-dd hh:mm:ss"}), Value: t})
}

func (w *workbookWriter) addFlag(on bool) { w.cells = append(w.cells, on) }

// endRow writes the cells that were added.
func (w *workbookWriter) endRow(ctx context.Context) error {
	w.rows++
	w.bytes += cellMarkupBytes * len(w.cells)
	// The buffer doubles as it grows.
	needed := min(2*w.bytes, maxSheetBufferBytes)
	err := w.memory.add(ctx, needed-w.charged)
	if fault.Is(err, fault.InvalidInput) {
		return fault.Invalid("", "A workbook of this size needs more memory than one user may have. Use a CSV file.")
	}
	if err != nil {
		return err
	}
	w.charged = needed
	err = w.stream.SetRow("A"+strconv.Itoa(w.rows+1), w.cells)
	w.cells = w.cells[:0]
	if w.rows%chargeInterval == 0 {
		// Once excelize has opened its file, that needs no name, and then goes even if the process is killed.
		if files, _ := os.ReadDir(w.dir); len(files) > 0 {
			_ = os.RemoveAll(w.dir) // Windows refuses this, and close does it there
		}
	}
	return err
}

// finish sends the workbook.
func (w *workbookWriter) finish(out io.Writer) error {
	if err := w.stream.Flush(); err != nil {
		return err
	}
	// Left to itself, excelize gathers the whole archive in memory.
	w.file.SetZipWriter(func(io.Writer) excelize.ZipWriter { return zip.NewWriter(out) })
	return w.file.Write(io.Discard)
}

func (w *workbookWriter) close(ctx context.Context) error {
	w.memory.refund(ctx)
	return errors.Join(w.file.Close(), os.RemoveAll(w.dir))
}
