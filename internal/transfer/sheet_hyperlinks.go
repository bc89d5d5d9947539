package transfer

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"linkfold/internal/fault"
)

const (
	// maxLinkedCells bounds the cells that a sheet's hyperlinks cover, since one hyperlink can cover many.
	maxLinkedCells = 4 << 20
	// maxRemembered bounds the shared formulas and the earlier cells that are kept for formulas further down, and
	// maxRememberedBytes bounds each.
	maxRemembered      = 500
	maxRememberedBytes = 2 << 10
)

// cellPlace is a cell's column and row.
type cellPlace struct{ column, row int32 }

func placeOf(column, row int) cellPlace { return cellPlace{int32(column), int32(row)} }

// readLinkAddresses leads from the hashed ID of each of the sheet's hyperlinks to its address among the texts.
func (s *sheet) readLinkAddresses(ctx context.Context) (map[uint64]int, error) {
	addresses := map[uint64]int{}
	return addresses, s.book.readRelations(ctx, s.part, func(r relation) (err error) {
		if r.kind != "hyperlink" {
			return nil
		}
		if addresses[hashOf(r.id)], err = s.book.keepText(ctx, r.target); err != nil {
			return err
		}
		return s.book.memory.add(ctx, hashEntryBytes)
	})
}

// addHyperlink notes a hyperlink for the cells that it covers. A sheet lists them after its rows.
func (s *sheet) addHyperlink(ctx context.Context, e *element, addresses map[uint64]int) error {
	number, leadsOutside := addresses[hashOf(e.attribute("id"))]
	if !leadsOutside {
		return nil
	}
	covered, err := s.parseArea(e.attribute("ref"))
	if err != nil {
		return err
	}
	address, err := s.book.texts.get(number)
	if err != nil {
		return err
	}
	s.hasAddress = s.hasAddress || webURL.MatchString(address)
	// Excel keeps an address's fragment apart.
	if fragment := e.attribute("location"); fragment != "" && !strings.Contains(address, "#") {
		if number, err = s.book.keepText(ctx, address+"#"+fragment); err != nil {
			return err
		}
	}
	columns := max(0, min(covered.right, s.filled.right)-covered.left+1)
	cells := columns * max(0, min(covered.bottom, s.filled.bottom)-covered.top+1)
	s.linkedCells += cells
	s.book.cellBytes += cells * len(address)
	if s.linkedCells > maxLinkedCells || s.book.cellBytes > maxUnpackedBytes {
		return badFile("The hyperlinks of the sheet %s cover too many cells.", fault.Quote(s.name))
	}
	if err := s.book.memory.add(ctx, cells*hashEntryBytes); err != nil {
		return err
	}
	for i := range cells {
		s.hyperlinks[placeOf(covered.left+i%columns, covered.top+i/columns)] = int32(number)
	}
	return nil
}

// formulaOperand is a text in quotes, or a cell of the same sheet.
const formulaOperand = `"(?:[^"]|"")*"|\$?[A-Z]{1,3}\$?\d+`

var (
	operandPattern = regexp.MustCompile(formulaOperand)
	// linkFormula matches a HYPERLINK whose address is made by joining operands, with & or with CONCATENATE.
	linkFormula = regexp.MustCompile(strings.ReplaceAll(
		`^=?\s*(?i:HYPERLINK)\((X(?:&X)*|\s*(?:_xlfn\.)?CONCAT(?:ENATE)?\(X(?:[,&]X)*\)\s*)[,)]`,
		"X", `\s*(?:`+formulaOperand+`)\s*`))
)

// placedFormula is a formula as it was written for the cell at column and row.
type placedFormula struct {
	column, row int
	text        string
}

// linkFormulas works out where HYPERLINK formulas lead, since a workbook saves only their labels.
type linkFormulas struct {
	// inRow has those of the present row by their column, and shared those that were filled down, by their group.
	inRow  map[int]placedFormula
	shared map[string]placedFormula
	// earlier has the sheet's first cells, where people keep the start that their addresses have in common.
	earlier map[cellPlace]string
}

func newLinkFormulas() linkFormulas {
	return linkFormulas{map[int]placedFormula{}, map[string]placedFormula{}, map[cellPlace]string{}}
}

// add takes any cell's formula. Only the first cell of a group has its text.
func (l linkFormulas) add(row, column int, group, text string) {
	if first, isShared := l.shared[group]; isShared && text == "" {
		l.inRow[column] = first
	}
	if !strings.Contains(strings.ToUpper(text), "HYPERLINK(") {
		return
	}
	l.inRow[column] = placedFormula{column, row, text}
	if group != "" && len(l.shared) < maxRemembered && len(group)+len(text) <= maxRememberedBytes {
		l.shared[group] = l.inRow[column]
	}
}

// resolve gives a whole row's cells their links, and has count check the size of each.
func (l linkFormulas) resolve(r *sheetRow, count func(bytes int) error) error {
	defer clear(l.inRow)
	for i := range r.Cells {
		c := &r.Cells[i]
		if f, isLink := l.inRow[c.Column]; isLink {
			c.Link = l.address(f, r, c.Column)
			c.HasUnknownLink = c.Link == ""
			if err := count(len(f.text) + len(c.Link)); err != nil {
				return err
			}
		}
		if len(l.earlier) < maxRemembered && len(c.Text) <= maxRememberedBytes && c.isPlainValue() {
			l.earlier[placeOf(c.Column, r.Number)] = c.Text
		}
	}
	return nil
}

func (c *sheetCell) isPlainValue() bool { return c.Kind != errorCell && c.Kind != uncalculatedCell }

// address returns where a formula leads when it stands in a column of r, or "" if it cannot tell.
func (l linkFormulas) address(f placedFormula, r *sheetRow, column int) string {
	parts := linkFormula.FindStringSubmatch(f.text)
	if parts == nil {
		return ""
	}
	var address strings.Builder
	for _, operand := range operandPattern.FindAllString(parts[1], -1) {
		text, known := l.operand(operand, r, column-f.column, r.Number-f.row)
		if !known || address.Len() > maxTokenBytes {
			return ""
		}
		address.WriteString(text)
	}
	return address.String()
}

// operand returns an operand's text, for a formula that was copied so many columns right and rows down.
func (l linkFormulas) operand(operand string, r *sheetRow, right, down int) (text string, known bool) {
	if operand[0] == '"' {
		return strings.ReplaceAll(operand[1:len(operand)-1], `""`, `"`), true
	}
	column, row, err := excelize.CellNameToCoordinates(strings.ReplaceAll(operand, "$", ""))
	if err != nil {
		return "", false
	}
	if operand[0] != '$' {
		column += right
	}
	if !strings.Contains(operand[1:], "$") {
		row += down
	}
	if row != r.Number {
		text, known = l.earlier[placeOf(column, row)]
		return text, known
	}
	c := r.cellAt(column)
	return c.Text, c.isPlainValue()
}

// cellAt returns an empty cell for a column that the row does not fill.
func (r *sheetRow) cellAt(column int) *sheetCell {
	i, found := slices.BinarySearchFunc(r.Cells, column, func(c sheetCell, column int) int { return c.Column - column })
	if !found {
		return &sheetCell{}
	}
	return &r.Cells[i]
}
