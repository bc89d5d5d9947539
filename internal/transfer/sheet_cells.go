package transfer

import (
	"bufio"
	"cmp"
	"context"
	"encoding/gob"
	"math"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"linkfold/internal/fault"
)

// cellKind is what a cell holds.
type cellKind int

const (
	textCell cellKind = iota
	numberCell
	flagCell
	errorCell
	// uncalculatedCell has a formula, but the program that wrote the file saved no result.
	uncalculatedCell
)

// sheetCell is a cell that is not empty. Its fields are exported for package gob.
type sheetCell struct {
	// Column counts from 1.
	Column int
	Kind   cellKind
	// Text has a number in plain digits.
	Text   string
	Number float64
	Style  int
	// Link is the address of its hyperlink. HasUnknownLink is set if that comes from a formula that we cannot work out.
	Link           string
	HasUnknownLink bool
}

// sheetRow is a row that is not empty.
type sheetRow struct {
	Number   int
	IsHidden bool
	Cells    []sheetCell
}

// cellParser turns the XML of a sheet into rows, and writes them to the sheet's file.
type cellParser struct {
	*sheet
	out      *gob.Encoder
	formulas linkFormulas
	row      sheetRow
	rowBytes int
	inRow    bool

	// These are about the cell that is being read.
	cell             sheetCell
	valueType, value string
	inline           richText
	hasFormula       bool
	// formulaGroup is set if the cell shares its formula with others.
	formulaGroup string
}

// readCells fills the sheet's file and its hyperlinks.
func (s *sheet) readCells(ctx context.Context) error {
	addresses, err := s.readLinkAddresses(ctx)
	if err != nil {
		return err
	}
	buffer := bufio.NewWriterSize(s.TempFile, 64<<10)
	p := &cellParser{sheet: s, out: gob.NewEncoder(buffer), formulas: newLinkFormulas()}
	err = s.book.read(ctx, s.part, func(e *element) error {
		switch {
		case p.inRow && e.isEnd:
			return p.endInRow(e)
		case p.inRow:
			return p.startInRow(e)
		case e.isEnd:
		case e.name == "row":
			return p.startRow(e)
		case e.name == "dimension":
			_, err := s.parseArea(cmp.Or(e.attribute("ref"), "A1"))
			return err
		case e.name == "hyperlink":
			return s.addHyperlink(ctx, e, addresses)
		case e.name == "mergeCell":
			return s.addMerge(ctx, e)
		}
		return nil
	})
	return cmp.Or(err, buffer.Flush())
}

func (s *sheet) impossiblePlace(reference string) error {
	return badFile("The workbook is damaged: the sheet %s names %s, which is out of order or outside any sheet.",
		fault.Quote(s.name), fault.Quote(reference))
}

// area is a range of cells, with its edges.
type area struct{ left, top, right, bottom int }

// parseArea reads a reference such as B2 or B2:C9.
func (s *sheet) parseArea(reference string) (a area, err error) {
	first, last, _ := strings.Cut(reference, ":")
	var lastErr error
	a.left, a.top, err = excelize.CellNameToCoordinates(first)
	a.right, a.bottom, lastErr = excelize.CellNameToCoordinates(cmp.Or(last, first))
	if err != nil || lastErr != nil || a.left < 1 || a.right < 1 {
		return a, s.impossiblePlace(reference)
	}
	return a, nil
}

func (p *cellParser) startRow(e *element) error {
	reference := cmp.Or(e.attribute("r"), strconv.Itoa(p.row.Number+1))
	number, err := strconv.Atoi(reference)
	if err != nil || number <= p.row.Number || number > excelize.TotalRows {
		return p.impossiblePlace("row " + reference)
	}
	p.row = sheetRow{Number: number, IsHidden: e.isOn("hidden"), Cells: p.row.Cells[:0]}
	p.cell, p.rowBytes, p.inRow = sheetCell{}, 0, true
	return nil
}

func (p *cellParser) startInRow(e *element) error {
	switch e.name {
	case "c":
		return p.startCell(e)
	case "f":
		p.hasFormula, p.formulaGroup = true, e.attribute("si")
	}
	return p.inline.add(e)
}

func (p *cellParser) startCell(e *element) (err error) {
	column, reference := p.cell.Column+1, e.attribute("r")
	if reference != "" {
		column, _, err = excelize.CellNameToCoordinates(reference)
	}
	if err != nil || column <= p.cell.Column || column > excelize.MaxColumns {
		return p.impossiblePlace(cmp.Or(reference, "column "+strconv.Itoa(column)))
	}
	p.cell = sheetCell{Column: column}
	if style := e.attribute("s"); style != "" {
		p.cell.Style, _ = strconv.Atoi(style) // anything else is the plain style
	}
	p.valueType, p.value, p.hasFormula = e.attribute("t"), "", false
	return nil
}

func (p *cellParser) endInRow(e *element) error {
	switch e.name {
	case "v":
		p.value = string(e.text)
	case "f":
		p.formulas.add(p.row.Number, p.cell.Column, p.formulaGroup, string(e.text))
		return p.count(len(e.text))
	case "c":
		return p.endCell()
	case "row":
		return p.endRow()
	}
	return p.inline.add(e)
}

func (p *cellParser) endCell() error {
	if err := p.readValue(); err != nil {
		return err
	}
	if isBlank(p.cell.Text) && p.cell.Kind == textCell {
		return nil
	}
	p.row.Cells = append(p.row.Cells, p.cell)
	return p.count(len(p.cell.Text) + 1)
}

// count adds text to the sizes of the row and of the workbook.
func (p *cellParser) count(bytes int) error {
	p.rowBytes += bytes
	p.book.cellBytes += bytes
	switch {
	case p.rowBytes > maxRowBytes:
		return badFile("Row %d of the sheet %s has more than %d MiB.", p.row.Number, fault.Quote(p.name), maxRowBytes>>20)
	case p.book.cellBytes > maxUnpackedBytes:
		return workbookTooLarge()
	}
	return nil
}

func (p *cellParser) readValue() (err error) {
	c := &p.cell
	c.Text = p.inline.take()
	switch {
	case p.value == "":
		if p.hasFormula && c.Text == "" && p.valueType != "str" {
			c.Kind = uncalculatedCell
		}
	case p.valueType == "s":
		number, err := strconv.Atoi(strings.TrimSpace(p.value))
		if err != nil || number < 0 || number >= p.book.sharedTexts {
			return damagedWorkbook()
		}
		c.Text, err = p.book.texts.get(number)
		return err
	case p.valueType == "b":
		c.Kind, c.Text = flagCell, strings.ToUpper(strconv.FormatBool(p.value == "1" || p.value == "true"))
	case p.valueType == "e":
		c.Kind, c.Text = errorCell, p.value
	case p.valueType == "d":
		// Some programs add a Z, although a spreadsheet's times have no zone.
		c.Text = strings.TrimSuffix(p.value, "Z")
		if !p.book.formats.of(c.Style).hasClock {
			c.Text = strings.TrimSuffix(strings.TrimSuffix(c.Text, ".000"), "T00:00:00")
		}
	case p.valueType == "" || p.valueType == "n":
		c.Number, err = strconv.ParseFloat(strings.TrimSpace(p.value), 64)
		c.Kind, c.Text = numberCell, plainNumber(c.Number)
		if err != nil || math.IsNaN(c.Number) || math.IsInf(c.Number, 0) {
			c.Kind, c.Text = textCell, p.value
		}
	default:
		c.Text = unescapeText(p.value)
	}
	return nil
}

func (p *cellParser) endRow() error {
	p.inRow = false
	if err := p.formulas.resolve(&p.row, p.count); err != nil || len(p.row.Cells) == 0 {
		return err
	}
	for _, c := range p.row.Cells {
		p.hasAddress = p.hasAddress || c.hasAddress()
	}
	p.filledRows++
	p.filled.left = min(cmp.Or(p.filled.left, excelize.MaxColumns), p.row.Cells[0].Column)
	p.filled.right = max(p.filled.right, p.row.Cells[len(p.row.Cells)-1].Column)
	p.filled.bottom = p.row.Number
	return p.out.Encode(&p.row)
}
