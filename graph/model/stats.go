package model

import "linkfold/internal/stats"

// LinkStats is a report with the question that it answers, so that its fields can ask for more of the same.
type LinkStats struct {
	stats.Report
	Query stats.Query
	Of    StatsSubject
}

// StatsSubject is what statistics are about.
type StatsSubject struct {
	// Link is nil for the statistics of the links that match Filter.
	Link   *Link
	Filter stats.Filter
}

// LinkCount is one of the top links of a report.
type LinkCount struct {
	Link   *Link
	Clicks int64
	// Before is the query for the range before the report's.
	Before stats.Query
}
