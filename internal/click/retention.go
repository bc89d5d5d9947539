package click

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Retention is how long dated statistics are kept. The zero value keeps them for ever.
type Retention struct{ months, days int }

const maxRetentionYears = 100

// UnmarshalText reads a length of time as people type it, such as 90d, 2y, "18 months" or "1 year and 6 months".
// What is dropped cannot be brought back, so it refuses whatever may have been meant otherwise.
func (r *Retention) UnmarshalText(typed []byte) error {
	const advice = "give days, weeks, months or years, such as 90d, 18mo or 2y, or off"
	rest := strings.ToLower(strings.TrimSpace(string(typed)))
	*r = Retention{}
	if rest == "" || rest == "0" || rest == "off" || rest == "forever" {
		return nil
	}
	part := regexp.MustCompile(`^(\d{1,6})[ -]*([a-z]+)(?:[ ,]+(?:and +)?)?`)
	for rest != "" {
		match := part.FindStringSubmatch(rest)
		if match == nil {
			return fmt.Errorf("%q is not a whole number with a unit: %s", typed, advice)
		}
		n, _ := strconv.Atoi(match[1]) // the pattern allows only a few digits
		if problem := r.add(n, match[2]); problem != "" {
			return fmt.Errorf("%q %s: %s", typed, problem, advice)
		}
		rest = rest[len(match[0]):]
	}
	if r.months/12+r.days/365 > maxRetentionYears {
		return fmt.Errorf("%q is more than %d years: to keep all statistics, give off", typed, maxRetentionYears)
	}
	if r.isForever() {
		return fmt.Errorf("%q would keep nothing: %s", typed, advice)
	}
	return nil
}

// add lengthens r by a number of some unit, or says what is wrong with that.
func (r *Retention) add(n int, unit string) (problem string) {
	switch unit {
	case "y", "yr", "yrs", "year", "years":
		r.months += 12 * n
	case "mo", "mos", "mon", "month", "months":
		r.months += n
	case "w", "wk", "wks", "week", "weeks":
		r.days += 7 * n
	case "d", "day", "days":
		r.days += n
	case "h", "hr", "hrs", "hour", "hours":
		if n%24 != 0 {
			return "is not a whole number of days"
		}
		r.days += n / 24
	case "m":
		return fmt.Sprintf("could mean minutes or months (%dmo)", n)
	default:
		return "has a unit that is too short or unknown"
	}
	return ""
}

func (r Retention) isForever() bool { return r == Retention{} }

// keptFrom returns the first quarter hour to keep, or 0. It starts a UTC day, so up to a day more is kept than asked.
func (r Retention) keptFrom(now time.Time) int64 {
	if r.isForever() {
		return 0
	}
	now = now.UTC()
	start := now.AddDate(0, -r.months, 0)
	if start.Day() != now.Day() {
		start = start.AddDate(0, 0, -start.Day()) // the month was too short, so take its last day
	}
	return StartOfDay(QuarterOf(start.AddDate(0, 0, -r.days)))
}
