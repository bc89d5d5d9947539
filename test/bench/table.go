package main

import (
	"fmt"
	"io"
	"text/tabwriter"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// A goal is a figure held against its target. The zero goal is no target.
type goal struct{ value, target, verdict string }

// atLeast is the goal for a ratio.
func atLeast(value, target float64) goal {
	return newGoal(value, "≥", target, "×", value >= target)
}

func atMost(value, target float64, unit string) goal {
	return newGoal(value, "≤", target, unit, value <= target)
}

func newGoal(value float64, relation string, target float64, unit string, met bool) goal {
	g := goal{fmt.Sprintf("%.3g %s", value, unit), fmt.Sprintf("%s %g %s", relation, target, unit), "MISSED"}
	if met {
		g.verdict = "met"
	}
	return g
}

type line struct {
	work, engine, figure string
	goal
}

// A table prints each line as it comes, so that a long run can be followed, and all of them at the end as Markdown.
type table struct{ lines []line }

func (t *table) add(l line) {
	t.lines = append(t.lines, l)
	fmt.Printf("         %s: %s  %s %s\n", l.work, l.figure, l.value, l.verdict)
}

func (t *table) print(out io.Writer) {
	w := tabwriter.NewWriter(out, 0, 0, 1, ' ', 0)
	fmt.Fprintln(w, "\n| Work\t| Engine\t| Measured\t| Result\t| Target\t|\t|")
	fmt.Fprintln(w, "|---\t|---\t|---\t|---\t|---\t|---\t|")
	for _, l := range t.lines {
		fmt.Fprintf(w, "| %s\t| %s\t| %s\t| %s\t| %s\t| %s\t|\n", l.work, l.engine, l.figure, l.value, l.target, l.verdict)
	}
	w.Flush()
}

func count(n int) string { return message.NewPrinter(language.English).Sprint(n) }

func millis(d time.Duration) string { return fmt.Sprintf("%.2f ms", d.Seconds()*1000) }
