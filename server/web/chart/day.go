package chart

import "time"

// StartOfDay is when the day that lies offset days from date begins in zone, even where the clocks skip midnight.
func StartOfDay(date time.Time, offset int, zone *time.Location) time.Time {
	return startOfDay(date, offset, zone)
}
