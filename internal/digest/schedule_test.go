package digest_test

import (
	"math/rand/v2"
	"testing"
	"time"

	"linkfold/internal/digest"
	"linkfold/test/expect"
)

const layout = "Mon 2006-01-02 15:04 -07"

func timeIn(zone, text string) time.Time {
	return expect.Value(time.Parse(layout, text)).In(expect.Value(time.LoadLocation(zone)))
}

func weekly(day, minute int) digest.Schedule {
	return digest.Schedule{Cadence: digest.Weekly, Day: day, Minute: minute}
}

func monthly(day, minute int) digest.Schedule {
	return digest.Schedule{Cadence: digest.Monthly, Day: day, Minute: minute}
}

func TestTheNextTimeOfSending(t *testing.T) {
	for name, c := range map[string]struct {
		schedule          digest.Schedule
		zone, after, want string
	}{
		"later today":    {weekly(1, 540), "UTC", "Mon 2031-01-13 08:59 +00", "Mon 2031-01-13 09:00 +00"},
		"just sent":      {weekly(1, 540), "UTC", "Mon 2031-01-13 09:00 +00", "Mon 2031-01-20 09:00 +00"},
		"summer time":    {weekly(1, 540), "Europe/Berlin", "Mon 2031-03-24 09:00 +01", "Mon 2031-03-31 09:00 +02"},
		"a skipped hour": {weekly(7, 150), "Europe/Berlin", "Mon 2031-03-24 09:00 +01", "Sun 2031-03-30 03:00 +02"},
		"a double hour":  {weekly(7, 150), "Europe/Berlin", "Mon 2031-10-20 09:00 +02", "Sun 2031-10-26 02:30 +02"},
		"not twice":      {weekly(7, 150), "Europe/Berlin", "Sun 2031-10-26 02:10 +01", "Sun 2031-11-02 02:30 +01"},
		"a short month":  {monthly(31, 540), "Asia/Tokyo", "Sat 2032-01-31 10:00 +09", "Sun 2032-02-29 09:00 +09"},
		"at midnight":    {monthly(1, 0), "Pacific/Kiritimati", "Wed 2031-12-31 23:00 +14", "Thu 2032-01-01 00:01 +14"},
	} {
		expect.Equal(t, name, c.schedule.Next(timeIn(c.zone, c.after)).Format(layout), c.want)
	}
}

func TestAPeriodFollowsTheZonesCalendar(t *testing.T) {
	week := weekly(1, 540).LastPeriod(timeIn("Europe/Berlin", "Mon 2031-03-31 09:00 +02"))
	expect.Equal(t, "the start", week.From.Format(layout), "Mon 2031-03-24 00:00 +01")
	expect.Equal(t, "a week with a clock change", week.To.Sub(week.From), 167*time.Hour)
	month := monthly(1, 540).LastPeriod(timeIn("America/Asuncion", "Wed 2023-11-01 09:00 -03"))
	expect.Equal(t, "a month without its first midnight", month.From.Format(layout), "Sun 2023-10-01 01:00 -03")
}

func TestIssuesCoverAllTimeOnce(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, zone := range []string{
		"UTC", "America/Santiago", "America/Havana", "Australia/Lord_Howe", "Asia/Kathmandu", "Pacific/Apia",
		"Africa/Casablanca", "Europe/Dublin", "America/Nuuk", "Australia/Sydney", "Europe/Berlin",
	} {
		for _, schedule := range []digest.Schedule{
			weekly(1, 0), weekly(7, 1439), weekly(1+random.IntN(7), random.IntN(1440)),
			monthly(1, 0), monthly(31, 1439), monthly(1+random.IntN(31), random.IntN(1440)),
		} {
			d := digest.Digest{Schedule: schedule, Zone: zone}.Advanced(time.Date(2022, 1, 1, 0, 0, 0, 0, time.UTC))
			for end := d.DuePeriod(d.DueAt).From; end.Year() < 2046; d = d.Advanced(d.DueAt) {
				period := d.DuePeriod(d.DueAt)
				startsDay := period.To.Add(-time.Second).Day() != period.To.Day()
				if !period.From.Equal(end) || !period.To.Before(d.DueAt) || !startsDay {
					t.Fatalf("%v in %s: after %v comes %v, sent at %v", schedule, zone, end, period, d.DueAt)
				}
				end = period.To
			}
		}
	}
}

func TestTravelNeitherRepeatsNorSkipsAnIssue(t *testing.T) {
	sent := timeIn("Asia/Tokyo", "Mon 2031-01-13 09:00 +09")
	d := digest.Digest{Schedule: weekly(1, 540), Zone: "Asia/Tokyo"}.Advanced(sent)
	moved := d.MovedTo(expect.Value(time.LoadLocation("America/Los_Angeles")))
	expect.Equal(t, "westward", moved.TryAt.Format(layout), "Mon 2031-01-20 09:00 -08")
	expect.Equal(t, "and back", moved.MovedTo(sent.Location()).TryAt.Format(layout), "Mon 2031-01-20 09:00 +09")
}

func TestRetriesSlowDown(t *testing.T) {
	d := digest.Digest{DueAt: timeIn("UTC", "Mon 2031-01-13 09:00 +00")}
	for late, pause := range map[time.Duration]time.Duration{
		0: 10 * time.Second, 2 * time.Minute: 2 * time.Minute, 48 * time.Hour: 15 * time.Minute,
	} {
		now := d.DueAt.Add(late)
		expect.Equal(t, late.String(), d.Postponed(now).TryAt.Sub(now), pause)
	}
}
