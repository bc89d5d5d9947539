package view

import (
	"math"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
)

const day = 24 * time.Hour

func number(n int64) markup { return escape(humanize.Comma(n)) }

func count(n int64, noun string) markup {
	return number(n) + " " + escape(english.PluralWord(int(min(n, 2)), noun, ""))
}

// length is a duration in its nearest unit. Rounding keeps "7d" from reading "6 days" a moment later.
func length(d time.Duration) markup {
	in := func(unit time.Duration, name string) markup {
		return count(max(1, int64(math.Round(float64(d)/float64(unit)))), name)
	}
	switch {
	case d < 59*time.Second:
		return in(time.Second, "second")
	case d < 59*time.Minute+30*time.Second:
		return in(time.Minute, "minute")
	case d < 47*time.Hour:
		return in(time.Hour, "hour")
	case d < 100*day:
		return in(day, "day")
	case d < 700*day:
		return in(730*time.Hour, "month")
	}
	return in(365*day, "year")
}

// moment spells out t with the zone that typed dates are read in, so that a wrong zone shows.
func (r Reader) moment(t time.Time) markup {
	return escape(t.In(r.Now.Location()).Format("Mon 2 Jan 2006, 15:04")) + r.distance(t)
}

// deadline is moment for an end. Midnight is then the end of the day before, as it was typed.
func (r Reader) deadline(t time.Time) markup {
	t = t.In(r.Now.Location())
	if last := t.Add(-time.Nanosecond); last.Day() != t.Day() {
		return "at the end of " + escape(last.Format("Mon 2 Jan 2006")) + r.distance(t)
	}
	return r.moment(t)
}

func (r Reader) distance(t time.Time) markup {
	zone := " (" + r.zone() + "), "
	if t.After(r.Now) {
		return zone + "in " + length(t.Sub(r.Now))
	}
	return zone + length(r.Now.Sub(t)) + " ago"
}

func (r Reader) zone() markup { return escape(r.Now.Location().String()) }
