package stats

import "time"

// Extent is how much of a range a figure is known for.
type Extent string

// The extents.
const (
	KnownFully  Extent = "FULLY"
	KnownPartly Extent = "PARTLY"
	Unknown     Extent = "NOT_AT_ALL"
)

// Coverage says from when a figure is known. It is not known from before it began to be counted, nor once it has been
// dropped under --stats-retention. The figure then counts only what is known.
type Coverage struct {
	Known Extent
	// Since is the first moment that is known, in the report's zone. It is zero if the figure is known fully.
	Since time.Time
}

// IsPartial reports whether the start of the range is not known, though the rest is.
func (c Coverage) IsPartial() bool { return c.Known == KnownPartly }

// IsUnknown reports whether none of the range is known.
func (c Coverage) IsUnknown() bool { return c.Known == Unknown }

// coverageOf describes a figure that is known from since, for links that were made no earlier than createdAt.
func coverageOf(r *Report, since, createdAt time.Time) Coverage {
	switch {
	case !since.After(r.From), !since.After(createdAt), !r.To.After(createdAt):
		return Coverage{Known: KnownFully}
	case since.Before(r.To):
		return Coverage{Known: KnownPartly, Since: since.In(r.From.Location())}
	default:
		return Coverage{Known: Unknown, Since: since.In(r.From.Location())}
	}
}

// KnowsPoint reports whether the clicks are known for any part of a point of the series.
func (r Report) KnowsPoint(i int) bool {
	end := r.To
	if i+1 < len(r.Series) {
		end = r.Series[i+1].Start
	}
	return end.After(r.ClickCoverage.Since)
}
