package web

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"

	"linkfold/internal/click"
)

const (
	gridSteps = 4
	maxLabels = 7
)

// chart is a series laid out in percentages of its box, so that it fits any width while its text keeps its size.
type chart struct {
	Points []chartPoint
	// Curve and Area are paths in a box of 100 by 100.
	Curve, Area string
	Grid        []chartMark
	Labels      []chartMark
	// Unit is "hour", "day", "week" or "month".
	Unit    string
	Busiest chartPoint
}

// chartPoint is also what the page's script reads out.
type chartPoint struct {
	Label  string  `json:"label"`
	Clicks string  `json:"clicks"`
	X      float64 `json:"x"`
	Y      float64 `json:"y"`
	Tick   string  `json:"-"`
	Count  int64   `json:"-"`
}

// chartMark is a text on an axis. Minor ones give way on a phone.
type chartMark struct {
	At           float64
	Text, Anchor string
	Minor        bool
}

func newChart(series []click.TimeCount, interval click.Interval) chart {
	c := chart{Unit: strings.ToLower(string(interval))}
	var most int64
	for _, point := range series {
		most = max(most, point.Clicks)
	}
	step := gridStep(most)
	for i := range int64(gridSteps + 1) {
		c.Grid = append(c.Grid, chartMark{At: percent(gridSteps-i, gridSteps), Text: compact(i * step)})
	}

	tick, label := layouts(interval)
	corners := make([]string, len(series))
	for i, point := range series {
		p := chartPoint{
			Label: point.Start.Format(label), Tick: point.Start.Format(tick), Clicks: counted(point.Clicks, "click"), Count: point.Clicks,
			X: percent(int64(i), int64(len(series)-1)), Y: percent(gridSteps*step-point.Clicks, gridSteps*step),
		}
		if p.Count > c.Busiest.Count {
			c.Busiest = p
		}
		c.Points, corners[i] = append(c.Points, p), fmt.Sprint(p.X, p.Y)
	}
	c.Curve = "M" + strings.Join(corners, "L")
	c.Area = c.Curve + "V100H0Z"
	c.label()
	return c
}

// label marks evenly spaced points, counted from the latest.
func (c *chart) label() {
	every := (len(c.Points) + maxLabels - 1) / maxLabels
	for i := len(c.Points) - 1; i >= 0; i -= every {
		mark := chartMark{At: c.Points[i].X, Text: c.Points[i].Tick, Anchor: "middle", Minor: len(c.Labels)%2 == 1}
		if mark.At == 100 {
			mark.Anchor = "end"
		}
		c.Labels = append(c.Labels, mark)
	}
}

// JSON is the points for the page's script.
func (c chart) JSON() (string, error) {
	data, err := json.Marshal(c.Points)
	return string(data), err
}

// gridStep is the smallest round number of which gridSteps reach most.
func gridStep(most int64) int64 {
	for scale := int64(1); ; scale *= 10 {
		for _, tenths := range []int64{10, 15, 20, 25, 30, 40, 50, 60, 80} {
			if step := tenths * scale / 10; step*10 == tenths*scale && step*gridSteps >= most {
				return step
			}
		}
	}
}

func layouts(interval click.Interval) (tick, label string) {
	switch interval {
	case click.Hour:
		return "15:04", "Mon 2 Jan, 15:04"
	case click.Week:
		return "2 Jan", "Week of 2 Jan 2006"
	case click.Month:
		return "Jan 2006", "January 2006"
	default:
		return "2 Jan", "Mon 2 Jan 2006"
	}
}

// percent is part of whole, to two decimals.
func percent(part, whole int64) float64 {
	return math.Round(float64(part)/float64(max(whole, 1))*10000) / 100
}
