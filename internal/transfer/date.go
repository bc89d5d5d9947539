package transfer

import (
	"errors"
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
	errAmbiguousDate = errors.New("could be day first or month first; choose the date order (--date-order), or write it like 2040-03-31")
	errSerialDate    = errors.New("looks like a spreadsheet's day number; format the column as a date and save the file again")

	// clockPattern splits "DATE 9:30:00.5 PM +01:00" into date, clock, half of the day and zone.
	clockPattern = regexp.MustCompile(
		`^(.+?)(?:T|,? |,? AT )(\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?) ?([AP]M)? ?(?:UTC|GMT)?(Z|[+-]\d\d(?::?\d\d)?)?(?: UTC)?$`)
	numericDate = regexp.MustCompile(`^(\d{1,2})[./-] ?(\d{1,2})[./-] ?(\d\d|\d{4})$`)
	serialDate  = regexp.MustCompile(`^\d{5}([.,]\d+)?$`)
)

// parseTime reads the usual spellings of a time; one without an offset is in
// UTC. For a date alone it returns the day's start, and wholeDay.
func parseTime(text string, order DateOrder) (t time.Time, wholeDay bool, err error) {
	if t, err := time.Parse(time.RFC3339Nano, text); err == nil {
		return t.UTC(), false, nil
	}
	text = strings.ToUpper(strings.Join(strings.Fields(text), " "))
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		switch len(text) {
		case len("1700000000"):
			return time.Unix(n, 0).UTC(), false, nil
		case len("1700000000000"):
			return time.UnixMilli(n).UTC(), false, nil
		}
	}
	parts := clockPattern.FindStringSubmatch(text)
	if parts == nil {
		t, err := parseDate(text, order)
		return t, true, err
	}
	day, err := parseDate(parts[1], order)
	if err != nil {
		return time.Time{}, false, err
	}
	clock, ok := parseFirst(parts[2]+parts[3], "15:04:05", "15:04", "3:04:05PM", "3:04PM")
	zone, zoneOK := parseFirst(parts[4], "", "Z07:00", "Z0700", "Z07")
	if !ok || !zoneOK {
		return time.Time{}, false, errNotDate
	}
	// Both were parsed as times on one and the same day, so their difference
	// is the time since that day's midnight in UTC, less the offset.
	midnight := clock.Truncate(24 * time.Hour)
	return day.Add(clock.Sub(midnight) + zone.Sub(midnight)), false, nil
}

func parseDate(text string, order DateOrder) (time.Time, error) {
	if parts := numericDate.FindStringSubmatch(text); parts != nil {
		return parseNumericDate(parts[1], parts[2], parts[3], order)
	}
	if serialDate.MatchString(text) {
		return time.Time{}, errSerialDate
	}
	if day, ok := parseFirst(strings.ReplaceAll(text, ",", ""),
		"2006-1-2", "2006/1/2", "2006.1.2", "20060102", "2 Jan 2006", "2 January 2006", "2-Jan-2006",
		"Jan 2 2006", "January 2 2006", "Mon 2 Jan 2006", "Mon Jan 2 2006", "Monday January 2 2006", "2-Jan-06",
	); ok {
		return day, nil
	}
	return time.Time{}, errNotDate
}

func parseNumericDate(first, second, year string, order DateOrder) (time.Time, error) {
	if len(year) == 2 {
		year = "20" + year
	}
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
