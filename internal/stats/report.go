package stats

import (
	"time"

	"linkfold/internal/link"
)

// Report describes the visits in a range of time. The series and each breakdown sum to Clicks.
type Report struct {
	From, To time.Time // the range after widening, in the zone asked for
	// Clicks are by people, and Scans the part of them that came through a QR code.
	Clicks, BotClicks, Scans int64
	// Visitors is the sum of the distinct people of each UTC day. A day that the range covers in part gives the
	// visitors of the whole day, but no more than the clicks that the range has on that day.
	Visitors int64
	// ClickCoverage says for how much of the range Clicks, the series, the breakdowns and the top links are known.
	// DetailCoverage says so for Visitors, Scans and BotClicks. What is not known must not be shown as zero.
	ClickCoverage, DetailCoverage Coverage

	Series []TimeCount
	// Breakdowns have the largest first. Clicks with no referrer are "direct", and other gaps "unknown".
	Referrers, Browsers, Systems, Devices, Countries []NameCount
	// Destinations is empty unless a link's routing rules chose one in the range. Clicks from when it had no rules
	// are "without rules".
	Destinations []NameCount
	// TopLinks has the most clicked first, and none without clicks. Query.TopLinks asks for it.
	TopLinks []LinkCount
	// Previous covers the range of the same length just before, without breakdowns or top links. Query.Compare asks
	// for it.
	Previous *Report
}

// TimeCount is one point of a series.
type TimeCount struct {
	Start  time.Time // in the zone asked for
	Clicks int64
}

// NameCount is one line of a breakdown.
type NameCount struct {
	Name   string
	Clicks int64
}

// LinkCount is one of the top links, as the actor may see it.
type LinkCount struct {
	Link   *link.Link
	Clicks int64
	// PreviousClicks goes with Report.Previous, whose ClickCoverage holds for it.
	PreviousClicks int64
}
