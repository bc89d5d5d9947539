package transfer

// This file knows what a spreadsheet does to cells that nobody edited, so that an update does not take it for an edit.

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const monthName = `(?:jan|feb|m[aä]r|mrz|apr|ma[yi]|jun|jul|aug|sep|o[ck]t|nov|de[cz])\pL{0,6}\.?`

var (
	formulaError = regexp.MustCompile(`^(#(N/A|NV|[A-Z/0]+[!?])|Err:\d{3})$`)
	// convertible matches text that a spreadsheet stores as a number, a date, a time or a truth value.
	convertible = regexp.MustCompile(`(?i)^(true|false|wahr|falsch|` +
		`[-+($€£]*\.?\d[\d.,:/ -]*(e[-+]?\d+|t[\d:.]+z?|[ap]m|[%)$€£])?|` +
		`(\d{1,2}[-./ ]*` + monthName + `([-./, ]*\d{2,4})?|` + monthName + `[-./ ]*\d{1,4}([-./, ]+\d{2,4})?))$`)
	// convertedCode matches how a spreadsheet writes the number or date that it made of a code.
	convertedCode = regexp.MustCompile(`(?i)^(\d([.,]\d+)?e[-+]\d\d+|\d\d?-` + monthName + `|` + monthName + `-\d\d)$`)
	wholeNumber   = regexp.MustCompile(`^(0|[1-9]\d{0,14})$`)
	shortNumber   = regexp.MustCompile(`^\d{1,3}([.,]\d\d?)?$`)
	withSeconds   = regexp.MustCompile(`\d:\d\d:\d\d`)
	digit         = regexp.MustCompile(`\d`)
	word          = regexp.MustCompile(`\pL+`)
)

// mayBecome reports whether a spreadsheet may have turned stored into cell, such as 00123 into 123 or 3/4 into 4-Mar.
func mayBecome(stored, cell string) bool {
	if !convertible.MatchString(stored) || !convertible.MatchString(cell) {
		return false
	}
	was, wasAmount := parseAmount(stored)
	if is, isAmount := parseAmount(cell); wasAmount && isAmount {
		return was == is
	}
	before, beforeErr := strconv.ParseFloat(stored, 64)
	after, afterErr := strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64)
	switch {
	case wholeNumber.MatchString(stored) && afterErr != nil:
		return false // No spreadsheet makes a date of a plain number.
	case beforeErr != nil || afterErr != nil:
		// Someone who corrects a date keeps its form.
		return strings.EqualFold(stored, cell) || shapeOf(stored) != shapeOf(cell)
	case strings.ContainsAny(cell, "eE"):
		// Scientific notation shows as few as three digits.
		return math.Abs(before-after) <= math.Abs(before)/100
	}
	// A spreadsheet keeps fifteen digits.
	return math.Abs(before-after) <= math.Abs(before)/1e14
}

// parseAmount reads a percentage or a price that no spreadsheet rounds or groups, such as 10% or $9.50.
func parseAmount(text string) (float64, bool) {
	digits := strings.Trim(text, "%$€£ ")
	number, err := strconv.ParseFloat(strings.Replace(digits, ",", ".", 1), 64)
	return number, err == nil && digits != text && shortNumber.MatchString(digits)
}

func shapeOf(text string) string {
	return word.ReplaceAllString(digit.ReplaceAllString(text, "0"), "a")
}

// codesBehind lists the other codes that a spreadsheet would write as this whole number, such as 007 for 7.
func codesBehind(number string) []string {
	const longestPadded = 10
	if !wholeNumber.MatchString(number) {
		return nil
	}
	var codes []string
	for padded := "0" + number; len(padded) <= longestPadded; padded = "0" + padded {
		codes = append(codes, padded)
	}
	for zeros := 1; zeros < len(number) && number[len(number)-zeros] == '0'; zeros++ {
		front, power := number[:len(number)-zeros], strconv.Itoa(zeros)
		codes = append(codes, front+"E"+power, front+"e"+power)
	}
	return codes
}

// likeness says how well a cell agrees with a value.
type likeness int

const (
	different likeness = iota
	// converted is a cell that differs only as a spreadsheet may have made it differ.
	converted
	same
)

func sameIf(isSame bool) likeness {
	if isSame {
		return same
	}
	return different
}

func convertedIf(mayBeSame bool) likeness { return min(converted, sameIf(mayBeSame)) }

// timeLikeness allows for a cell that has lost its fractions, its seconds, its time of day or its zone.
func timeLikeness(cell string, stored time.Time, order DateOrder, zone *time.Location) likeness {
	orders := []DateOrder{order}
	if order == UnknownOrder {
		orders = []DateOrder{DayFirst, MonthFirst}
	}
	best := different
	for _, order := range orders {
		written, err := parseTime(cell, order)
		switch {
		case err != nil:
		case written.hasOffset && written.Sub(stored).Abs() < time.Second:
			return same
		case written.hasOffset:
			best = max(best, convertedIf(!withSeconds.MatchString(cell) && written.shows(stored)))
		default:
			best = max(best, written.localLikeness(stored, zone))
		}
	}
	return best
}

// localLikeness is timeLikeness for a time without an offset. An export's clock is UTC, and a person's is zone.
func (w writtenTime) localLikeness(stored time.Time, zone *time.Location) likeness {
	_, offset := stored.In(zone).Zone()
	local := stored.Add(time.Duration(offset) * time.Second)
	meant := w.Time
	if w.wholeDay && local.Second() == 59 {
		meant = w.Add(24*time.Hour - time.Second)
	}
	if meant.Sub(local).Abs() < time.Second {
		return same
	}
	return convertedIf(w.shows(stored) || w.shows(local))
}

// shows reports whether w is t, cut or rounded to the units that w has.
func (w writtenTime) shows(t time.Time) bool {
	unit := time.Second
	switch {
	case w.wholeDay:
		return w.Equal(t.Truncate(24 * time.Hour))
	case w.Second() == 0:
		unit = time.Minute
	}
	return w.Truncate(unit).Equal(t.Truncate(unit)) || w.Equal(t.Round(unit))
}
