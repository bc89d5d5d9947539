package chart_test

import (
	"fmt"
	"testing"

	"linkfold/internal/stats"
	"linkfold/server/web/chart"
	"linkfold/test/expect"
)

func TestChanges(t *testing.T) {
	for figures, want := range map[[2]int64]string{
		{3, 2}: "up +50%", {2, 3}: "down −33%", {5, 5}: " 0%", {5, 0}: " ", {0, 0}: " ", {0, 5}: "down −100%",
		{1, 1000}: "down −99%", {100_001, 100_000}: "up +0.1%", {995, 1000}: "down −0.5%", {5000, 1}: "up +499,900%",
	} {
		change := chart.NewChange(figures[0], figures[1], stats.Coverage{Known: stats.KnownFully})
		expect.Equal(t, fmt.Sprint(figures), change.Direction+" "+change.Percent, want)
	}
	expect.Equal(t, "against a part", chart.NewChange(3, 2, stats.Coverage{Known: stats.KnownPartly}), chart.Change{})
}
