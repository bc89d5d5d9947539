package text

import (
	"strings"
	"unicode/utf8"
)

// formulaStarts are the first characters that make a spreadsheet run a cell, and the apostrophe that stops it.
const formulaStarts = "=+-@\t\r\n＝＋－＠'"

func startsFormula(cell string) bool {
	first, _ := utf8.DecodeRuneInString(strings.TrimLeft(cell, " "))
	return first != utf8.RuneError && strings.ContainsRune(formulaStarts, first)
}

// EscapeFormula makes a spreadsheet show a cell as text, and not run it.
func EscapeFormula(cell string) string {
	if startsFormula(cell) {
		return "'" + cell
	}
	return cell
}

// UnescapeFormula reverses EscapeFormula.
func UnescapeFormula(cell string) string {
	if rest, ok := strings.CutPrefix(cell, "'"); ok && startsFormula(rest) {
		return rest
	}
	return cell
}
