package main

import (
	"fmt"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// progress is a bar on standard error, which shows only in a terminal.
type progress struct{ *progressbar.ProgressBar }

// newProgress takes a total of 0 or less as unknown.
func newProgress(description string, total int64) progress {
	if total <= 0 {
		total = -1
	}
	return progress{progressbar.NewOptions64(total,
		progressbar.OptionSetDescription(description),
		progressbar.OptionSetWriter(os.Stderr),
		progressbar.OptionSetVisibility(term.IsTerminal(int(os.Stderr.Fd()))),
		progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionSetSpinnerChangeInterval(0),
		progressbar.OptionSetWidth(30),
	)}
}

// say writes a line in the bar's place. The bar comes back below it.
func (p progress) say(line string) {
	p.end()
	fmt.Fprintln(os.Stderr, line)
}

func (p progress) end() { _ = p.Clear() } // failing to draw is no reason to stop
