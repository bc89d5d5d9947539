package transfer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"linkfold/internal/fault"
)

const (
	maxSheets = 1000
	// maxNamedSheets bounds the sheets that a message names.
	maxNamedSheets = 10
)

// workbook is an .xlsx file that is being imported.
type workbook struct {
	*archive
	tempDir string
	memory  growingCharge
	// sheets has the visible ones first.
	sheets  []sheetEntry
	formats numberFormats
	// texts starts with the sharedTexts to which cells refer, and goes on with the addresses of hyperlinks.
	texts       textStore
	sharedTexts int
	// cellBytes counts the text of all cells so far.
	cellBytes int
	// chosen is the sheet to import.
	chosen *sheet
}

type sheetEntry struct {
	name, part string
	isHidden   bool
}

// unpack returns the sheet to import if the file is a workbook, and any other file as it is. Call done in every case.
func (im *importRun) unpack(ctx context.Context, file io.ReadSeeker) (rows io.ReadSeeker, done func(), err error) {
	if !IsWorkbook(file) {
		return file, func() {}, refuseCompoundFile(file)
	}
	w := &workbook{tempDir: im.options.TempDir, texts: textStore{dir: im.options.TempDir}}
	done = func() { w.close(ctx) }
	if err := w.open(ctx, file); err != nil {
		return nil, done, err
	}
	others, err := w.chooseSheet(ctx)
	if err != nil {
		return nil, done, err
	}
	im.report.Sheet = w.chosen.name
	im.report.Losses = append(im.report.Losses, w.chosen.describeLosses(others)...)
	return w.chosen, done, nil
}

func (w *workbook) close(ctx context.Context) {
	w.chosen.close()
	w.texts.close()
	w.memory.refund(ctx)
}

// open reads all that the sheets have in common.
func (w *workbook) open(ctx context.Context, file io.ReadSeeker) (err error) {
	w.archive, err = openArchive(file)
	if err != nil {
		return err
	}
	var main string
	err = w.readRelations(ctx, "", func(r relation) error {
		if r.kind == "officeDocument" {
			main = r.target
		}
		return nil
	})
	if err != nil {
		return err
	}
	// The parts of sheets are found by their relation's ID, and the others by their kind.
	sheetParts, parts := map[string]string{}, map[string]string{}
	err = w.readRelations(ctx, main, func(r relation) error {
		switch r.kind {
		case "worksheet":
			sheetParts[r.id] = r.target
		case "styles", "sharedStrings":
			parts[r.kind] = r.target
		}
		return w.memory.add(ctx, entryBytes+len(r.id)+len(r.target))
	})
	if err != nil {
		return err
	}
	if err := w.readSheetList(ctx, main, sheetParts); err != nil {
		return err
	}
	if err := w.readStyles(ctx, parts["styles"]); err != nil {
		return err
	}
	return w.readSharedTexts(ctx, parts["sharedStrings"])
}

func (w *workbook) readSheetList(ctx context.Context, main string, sheetParts map[string]string) error {
	var hidden []sheetEntry
	err := w.read(ctx, main, func(e *element) error {
		if e.name == "workbookPr" && e.isOn("date1904") {
			w.formats.startsIn1904 = true
		}
		entry := sheetEntry{name: e.attribute("name"), part: sheetParts[e.attribute("id")]}
		entry.isHidden = cmp.Or(e.attribute("state"), "visible") != "visible"
		switch {
		case e.name != "sheet" || entry.part == "": // a chart has a sheet, but no cells
			return nil
		case len(w.sheets)+len(hidden) == maxSheets:
			return badFile("The workbook has more than %d sheets.", maxSheets)
		case entry.isHidden:
			hidden = append(hidden, entry)
		default:
			w.sheets = append(w.sheets, entry)
		}
		return w.memory.add(ctx, len(entry.name))
	})
	w.sheets = append(w.sheets, hidden...)
	if err == nil && len(w.sheets) == 0 {
		return badFile("The file has no sheet, so it is no workbook. Import an .xlsx or CSV file.")
	}
	return err
}

func (w *workbook) readSharedTexts(ctx context.Context, part string) error {
	if part == "" {
		return nil
	}
	var text richText
	return w.read(ctx, part, func(e *element) error {
		if e.name != "si" || !e.isEnd {
			return text.add(e)
		}
		w.sharedTexts++
		_, err := w.keepText(ctx, text.take())
		return err
	})
}

// keepText returns the text's number in w.texts.
func (w *workbook) keepText(ctx context.Context, text string) (int, error) {
	if err := w.memory.add(ctx, storedTextBytes); err != nil {
		return 0, err
	}
	return w.texts.add(text)
}

// chooseSheet takes the first of the sheets that look most like a table of links. It returns the names of the others
// that have links too.
func (w *workbook) chooseSheet(ctx context.Context) (others []string, err error) {
	isEmpty := true
	for _, entry := range w.sheets {
		s := &sheet{sheetEntry: entry, book: w}
		if err := s.load(ctx); err != nil {
			s.close()
			return nil, err
		}
		isEmpty = isEmpty && s.filledRows == 0
		if s.hasAddress || s.tableRows > 0 {
			others = append(others, s.name)
		}
		if s.columns != nil && (w.chosen == nil || s.rank() > w.chosen.rank()) {
			w.chosen, s = s, w.chosen
		}
		s.close()
	}
	switch {
	case isEmpty:
		return nil, badFile("The workbook is empty.")
	case w.chosen == nil:
		return nil, badFile(`No sheet has a column of destinations. A table needs a header that names one "url".`)
	}
	return slices.DeleteFunc(others, func(name string) bool { return name == w.chosen.name }), nil
}

// rank puts a visible table of addresses above a hidden one, and a header that we know above one that we guess.
func (s *sheet) rank() int {
	switch {
	case s.tableRows == 0:
		return 0
	case s.addressRows == 0:
		return 1
	case s.isHidden:
		return 2
	case s.headerRow == 0 || s.isGuessed:
		return 3
	}
	return 4
}

// describeLosses says what someone who looks at the workbook might not expect.
func (s *sheet) describeLosses(others []string) []string {
	var sentences, names []string
	for _, name := range others[:min(len(others), maxNamedSheets)] {
		names = append(names, fault.Quote(name))
	}
	if len(others) > maxNamedSheets {
		names = append(names, "and more")
	}
	if len(names) > 0 {
		sentences = append(sentences, fmt.Sprintf("Only the sheet %s is read. Sheets with links that are left out: %s. "+
			"To import one, save it as a file of its own.", fault.Quote(s.name), strings.Join(names, ", ")))
	}
	if s.hiddenRows > 0 {
		sentences = append(sentences,
			"Rows that are hidden or filtered out are read too. That concerns "+counted(s.hiddenRows, "row")+".")
	}
	if s.twoAddressRows > 0 {
		sentences = append(sentences, fmt.Sprintf("Where a cell shows one address and links to another, the one that "+
			"it shows is used. That concerns %s, from row %d.", counted(s.twoAddressRows, "row"), s.firstTwoAddressRow))
	}
	return sentences
}

// endOfRows turns the end of a reading into no error.
func endOfRows(err error) error {
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
