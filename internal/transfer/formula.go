package transfer

import (
	"strings"
	"unicode/utf8"
)

// formulaStarts are the first characters that make a spreadsheet run a cell, and the apostrophe that stops it.
const formulaStarts = "=+-@\t\r\n＝＋－＠'"

func startsFormula(text string) bool {
	first, _ := utf8.DecodeRuneInString(strings.TrimLeft(text, " "))
	return first != utf8.RuneError && strings.ContainsRune(formulaStarts, first)
}

// defuse keeps a cell text in a spreadsheet.
func defuse(text string) string {
	if startsFormula(text) {
		return "'" + text
	}
	return text
}

// undefuse reverses defuse.
func undefuse(text string) string {
	if rest, ok := strings.CutPrefix(text, "'"); ok && startsFormula(rest) {
		return rest
	}
	return text
}
