package click

import (
	"strings"
	"testing"
	"time"
)

func TestRetentionAsPeopleTypeIt(t *testing.T) {
	now := time.Date(2031, time.March, 31, 12, 0, 0, 0, time.UTC)
	const forever = "0001-01-01"
	for typed, want := range map[string]string{
		"": forever, "off": forever, "0": forever, "1d": "2031-03-30", "90d": "2030-12-31", " 90 Days ": "2030-12-31",
		"2160h": "2030-12-31", "2w": "2031-03-17", "1mo": "2031-02-28", "18 months": "2029-09-30", "2y": "2029-03-31",
		"1y6mo": "2029-09-30", "1 year and 6 months": "2029-09-30", "100y": forever,
	} {
		var r Retention
		err := r.UnmarshalText([]byte(typed))
		if got := timeOrZero(r.keptFrom(now)).Format(time.DateOnly); err != nil || got != want {
			t.Errorf("%q keeps from %s (%v), want %s", typed, got, err, want)
		}
	}
	for typed, want := range map[string]string{
		"30m": "minutes or months (30mo)", "6M": "minutes or months", "30 minutes": "too short", "90s": "too short",
		"12h": "whole number of days", "90": "with a unit", "-5d": "with a unit", "1.5y": "whole number",
		"0d": "keep nothing", "2030y": "more than 100 years", "90 dais": "unknown", "1y 6": "with a unit",
	} {
		if err := new(Retention).UnmarshalText([]byte(typed)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want a refusal with %q", typed, err, want)
		}
	}
}
