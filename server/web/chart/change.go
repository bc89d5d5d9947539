package chart

import (
	"math"

	"github.com/dustin/go-humanize"

	"linkfold/internal/stats"
)

// Change sets a figure beside that of the range before.
type Change struct {
	// Known is false unless all of the range before is known. A part of it would make any figure look like a rise.
	Known  bool
	Before int64
	// Percent is such as "+12%", and empty if there was nothing before.
	Percent string
	// Direction is "up", "down" or empty.
	Direction string
}

// NewChange compares value with before, of which coverage says how much is known.
func NewChange(value, before int64, coverage stats.Coverage) Change {
	if coverage.Known != stats.KnownFully {
		return Change{}
	}
	c := Change{Known: true, Before: before}
	switch {
	case before == 0:
	case value > before:
		c.Direction, c.Percent = "up", "+"+percentText(value-before, before)
	case value < before:
		c.Direction, c.Percent = "down", "−"+percentText(before-value, before)
	default:
		c.Percent = "0%"
	}
	return c
}

// percentText never rounds a change to nothing, nor a fall to everything.
func percentText(part, whole int64) string {
	exact := 100 * float64(part) / float64(whole)
	switch {
	case exact < 1:
		return humanize.FtoaWithDigits(max(math.Round(exact*10)/10, 0.1), 1) + "%"
	case exact < 100:
		exact = min(exact, 99)
	}
	return humanize.Comma(int64(math.Round(exact))) + "%"
}
