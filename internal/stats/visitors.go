package stats

import "linkfold/internal/click"

// bytesPerDay is what a day takes besides its visitors.
const bytesPerDay = 160

// dailyVisitors unites the visitors of each UTC day, over any number of links.
type dailyVisitors struct {
	days map[int64]*visitorDay // by their first quarter hour
}

type visitorDay struct {
	visitors click.VisitorUnion
	// clicks are those of the day that lie within the range.
	clicks    int64
	peakBytes int
}

// add returns by how many bytes the days have grown.
func (v *dailyVisitors) add(start, clicks int64, visitors []byte) (grown int) {
	day := v.days[start]
	if day == nil {
		if v.days == nil {
			v.days = make(map[int64]*visitorDay)
		}
		day = new(visitorDay)
		v.days[start] = day
	}
	day.clicks += clicks
	day.visitors.Add(visitors)
	grown = max(bytesPerDay+day.visitors.Bytes()-day.peakBytes, 0)
	day.peakBytes += grown
	return grown
}

// sum adds up the days. Nobody is a visitor without a click, which bounds a day that the range covers only in part.
func (v *dailyVisitors) sum() int64 {
	var sum int64
	for _, day := range v.days {
		if day.clicks > 0 {
			sum += min(day.visitors.Count(), day.clicks)
		}
	}
	return sum
}
