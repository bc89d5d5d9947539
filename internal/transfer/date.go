package transfer

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// DateOrder says how to read a date such as 01/02/2024.
type DateOrder string

// With UnknownOrder, a date that can be read both ways is reported.
const (
	UnknownOrder DateOrder = ""
	DayFirst     DateOrder = "day-first"
	MonthFirst   DateOrder = "month-first"
)

var (
	errNotDate       = errors.New("is not a date; write it like 2040-03-31 or 2040-03-31T09:00:00+01:00")
	errAmbiguousDate = errors.New(
		"could be day first or month first; choose the date order (--date-order), or write it like 2040-03-31")
	errSerialDate = errors.New(
		"looks like a spreadsheet's day number; format the column as a date and save the file again")

	// clockPattern splits "DATE 9:30:00.5 PM +01:00" into date, clock, half of the day and zone.
	clockPattern = regexp.MustCompile(`^(.+?)(?:T|,? |,? AT )(\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?) ?([AP]M)? ?` +
		`(?:UTC|GMT)?(Z|[+-]\d\d(?::?\d\d)?)?(?: UTC)?$`)
	numericDate = regexp.MustCompile(`^(\d{1,2})[./-] ?(\d{1,2})[./-] ?(\d{4})$`)
	// shortYear splits "31/12/40", "31-DEC-40" and "DEC 31, 40" before the year.
	shortYear  = regexp.MustCompile(`^(\d{1,2}[./-] ?\d{1,2}[./-] ?|\d{1,2}[ -][A-Z]+,?[ -]|[A-Z]+ \d{1,2},? )(\d\d)$`)
	serialDate = regexp.MustCompile(`^\d{5}([.,]\d+)?$`)
)

// writtenTime is a time as a cell gives it.
type writtenTime struct {
	// Time takes a clock without an offset to be in UTC, and a date alone to be that day's start.
	time.Time
	hasOffset, wholeDay bool
}

// parseTime reads the usual spellings of a time. It never guesses: an expiry that is read wrongly ends a link early.
func parseTime(text string, order DateOrder) (writtenTime, error) {
	if t, err := time.Parse(time.RFC3339Nano, text); err == nil {
		return writtenTime{Time: t.UTC(), hasOffset: true}, nil
	}
	text = strings.ToUpper(strings.Join(strings.Fields(text), " "))
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		switch len(text) {
		case len("1700000000"):
			return writtenTime{Time: time.Unix(n, 0).UTC(), hasOffset: true}, nil
		case len("1700000000000"):
			return writtenTime{Time: time.UnixMilli(n).UTC(), hasOffset: true}, nil
		}
	}
	parts := clockPattern.FindStringSubmatch(text)
	if parts == nil {
		day, err := parseDate(text, order)
		return writtenTime{Time: day, wholeDay: true}, err
	}
	day, err := parseDate(parts[1], order)
	if err != nil {
		return writtenTime{}, err
	}
	clock, ok := parseFirst(parts[2]+parts[3], "15:04:05", "15:04", "3:04:05PM", "3:04PM")
	zone, zoneOK := parseFirst(parts[4], "", "Z07:00", "Z0700", "Z07")
	if !ok || !zoneOK {
		return writtenTime{}, errNotDate
	}
	// Both were parsed as times on one and the same day, so their difference
	// is the time since that day's midnight in UTC, less the offset.
	midnight := clock.Truncate(24 * time.Hour)
	hasOffset := parts[4] != "" || strings.HasSuffix(text, "UTC") || strings.HasSuffix(text, "GMT")
	return writtenTime{Time: day.Add(clock.Sub(midnight) + zone.Sub(midnight)), hasOffset: hasOffset}, nil
}

// ParsePeriod reads a day or a time, in zone unless it has an offset. A day ends where the next one starts, and a time
// where it starts itself. Empty text gives nil.
func ParsePeriod(text string, zone *time.Location) (start, end *time.Time, err error) {
	if text == "" {
		return nil, nil, nil
	}
	written, err := parseTime(text, UnknownOrder)
	if err != nil {
		return nil, nil, fmt.Errorf("%q %w", text, errNotDate)
	}
	if written.hasOffset {
		return &written.Time, &written.Time, nil
	}
	first, err := written.in(zone)
	if err != nil {
		return nil, nil, fmt.Errorf("%q %w", text, err)
	}
	if written.wholeDay {
		written.Time = written.AddDate(0, 0, 1)
	}
	last, err := written.in(zone)
	return &first, &last, err
}

// in returns the moment at which the clocks of zone show a time that has no offset.
func (w writtenTime) in(zone *time.Location) (time.Time, error) {
	t := time.Date(w.Year(), w.Month(), w.Day(), w.Hour(), w.Minute(), w.Second(), w.Nanosecond(), zone)
	if !w.wholeDay && t.Format(time.DateTime) != w.Format(time.DateTime) {
		return t, errors.New("does not exist in " + zone.String() + ", where the clocks go forward that night")
	}
	return t.UTC(), nil
}

// parseDate takes a year of two digits to be one from 2000 to 2099, however the date is spelled.
func parseDate(text string, order DateOrder) (time.Time, error) {
	if parts := shortYear.FindStringSubmatch(text); parts != nil {
		text = parts[1] + "20" + parts[2]
	}
	if parts := numericDate.FindStringSubmatch(text); parts != nil {
		return parseNumericDate(parts[1], parts[2], parts[3], order)
	}
	if serialDate.MatchString(text) {
		return time.Time{}, errSerialDate
	}
	if day, ok := parseFirst(strings.ReplaceAll(text, ",", ""),
		"2006-1-2", "2006/1/2", "2006.1.2", "20060102", "2 Jan 2006", "2 January 2006", "2-Jan-2006",
		"Jan 2 2006", "January 2 2006", "Mon 2 Jan 2006", "Mon Jan 2 2006", "Monday January 2 2006",
	); ok {
		return day, nil
	}
	return time.Time{}, errNotDate
}

func parseNumericDate(first, second, year string, order DateOrder) (time.Time, error) {
	text := first + "/" + second + "/" + year
	dayFirst, dayFirstOK := parseFirst(text, "2/1/2006")
	monthFirst, monthFirstOK := parseFirst(text, "1/2/2006")
	dayFirstOK = dayFirstOK && order != MonthFirst
	monthFirstOK = monthFirstOK && order != DayFirst
	switch {
	case dayFirstOK && monthFirstOK && !dayFirst.Equal(monthFirst):
		return time.Time{}, errAmbiguousDate
	case dayFirstOK:
		return dayFirst, nil
	case monthFirstOK:
		return monthFirst, nil
	case order != UnknownOrder:
		return time.Time{}, errors.New("is not a date when read " + string(order))
	default:
		return time.Time{}, errNotDate
	}
}

func parseFirst(text string, layouts ...string) (time.Time, bool) {
	for _, layout := range layouts {
		if t, err := time.Parse(layout, text); err == nil {
			return t.UTC(), true
		}
	}
	return time.Time{}, false
}
