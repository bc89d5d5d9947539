package digest

import (
	"time"
	_ "time/tzdata" // The container image and Windows have no zone files.

	"linkfold/internal/fault"
)

// Cadence is the part of the calendar that each issue of a digest covers.
type Cadence string

// The cadences. Weeks start on Monday.
const (
	Weekly  Cadence = "weekly"
	Monthly Cadence = "monthly"
)

const (
	// DefaultMinute is the time of day at which a digest is sent unless another is chosen.
	DefaultMinute = 9 * 60
	// LastDay is the Day of a monthly digest that is sent on the last day of each month.
	LastDay = 31

	minutesInDay = 24 * 60
	// countingTime lets the last clicks of a period reach the database before a digest at midnight reads them.
	countingTime = time.Minute
)

// Schedule says when, in each week or month, the one before is reported.
type Schedule struct {
	Cadence Cadence `db:"cadence"`
	// Day counts from 1, which is Monday or the first of the month. A month that lacks the day uses its last.
	Day int `db:"on_day"`
	// Minute is the time of day, in minutes after midnight on the clock.
	Minute int `db:"at_minute"`
}

func (s Schedule) check() error {
	days := map[Cadence]int{Weekly: 7, Monthly: LastDay}[s.Cadence]
	if s.Day < 1 || s.Day > days || s.Minute < 0 || s.Minute >= minutesInDay {
		return fault.Invalid("", "A digest needs a day of the week or of the month, and a time of day.")
	}
	return nil
}

// Period is a whole week or month, from From to just before To.
type Period struct{ From, To time.Time }

// LastPeriod returns the latest period that had ended by a time, in that time's zone.
func (s Schedule) LastPeriod(at time.Time) Period {
	first := s.firstDay(at)
	return Period{From: onClock(s.step(first, -1), at.Location()), To: onClock(first, at.Location())}
}

// Next returns the first time of sending after a time, in that time's zone.
func (s Schedule) Next(after time.Time) time.Time {
	return s.sendingTime(s.step(s.latestSending(after), 1), after.Location())
}

// latestSending returns the first day of the latest period whose time of sending is not after at.
func (s Schedule) latestSending(at time.Time) time.Time {
	first := s.firstDay(at)
	if s.sendingTime(first, at.Location()).After(at) {
		return s.step(first, -1)
	}
	return first
}

// firstDay returns the day that starts the period which holds a time. Days are held as midnights in UTC, where no
// clock changes.
func (s Schedule) firstDay(at time.Time) time.Time {
	daysIn := at.Day() - 1
	if s.Cadence == Weekly {
		daysIn = (int(at.Weekday()) + 6) % 7
	}
	return time.Date(at.Year(), at.Month(), at.Day()-daysIn, 0, 0, 0, 0, time.UTC)
}

func (s Schedule) step(first time.Time, periods int) time.Time {
	if s.Cadence == Weekly {
		return first.AddDate(0, 0, 7*periods)
	}
	return first.AddDate(0, periods, 0)
}

// sendingTime returns the time of sending within the period that starts on first.
func (s Schedule) sendingTime(first time.Time, zone *time.Location) time.Time {
	day := first.AddDate(0, 0, s.Day-1)
	if end := s.step(first, 1); !day.Before(end) {
		day = end.AddDate(0, 0, -1)
	}
	at := onClock(day.Add(time.Duration(s.Minute)*time.Minute), zone)
	if earliest := onClock(first, zone).Add(countingTime); at.Before(earliest) {
		return earliest
	}
	return at
}

// onClock returns the first moment at which the clocks of zone show what those of UTC show at wall, or have jumped
// past it. time.Date does not say which moment it picks where a time is skipped or comes twice.
func onClock(wall time.Time, zone *time.Location) time.Time {
	before := wall.Add(-24 * time.Hour).In(zone)
	for {
		_, offset := before.Zone()
		_, change := before.ZoneBounds()
		at := wall.Add(-time.Duration(offset) * time.Second).In(zone)
		if at.Before(before) {
			return before
		}
		// Beyond a zone's table of changes, ZoneBounds can name the end of a year that has already come.
		if !change.After(before) || at.Before(change) {
			return at
		}
		before = change
	}
}
