package view

import (
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/slack-go/slack"

	"linkfold/internal/stats"
)

const (
	// maxBars is the longest series that gets a line for each interval.
	maxBars  = 14
	barWidth = 16
	topNames = 4
)

// Stats shows a report with its chart and breakdowns.
func (r Renderer) Stats(report Report) Page {
	page := r.reportHead(report)
	page.add(report.chart()...)
	if clicks := report.Clicks; clicks > 0 {
		page.add(slack.NewSectionBlock(nil, []*slack.TextBlockObject{
			topField("Referrers", report.Referrers, clicks), topField("Countries", report.Countries, clicks),
			topField("Devices", report.Devices, clicks), topField("Browsers", report.Browsers, clicks),
		}, nil))
	}
	page.add(r.topLinks(report)...)
	return page.Append(r.reportFoot(report, ActionStats))
}

// Top shows a report that is mainly its top links.
func (r Renderer) Top(report Report) Page {
	page := r.reportHead(report)
	page.title = "Top links"
	page.add(r.topLinks(report)...)
	return page.Append(r.reportFoot(report, ActionTop))
}

func (r Renderer) reportHead(report Report) Page {
	page := Page{title: "Statistics", summary: report.headline("")}
	heading := "*" + r.scopeName(report.Scope, false) + "*"
	if l := report.Scope.Link; l != nil {
		page.summary += " on " + shortLink(l.ShortURL)
		page.add(section(joinDots(heading, status(l), r.blockedNotice(l))), r.titleAndDestination(l))
	} else {
		page.add(section(heading))
	}
	page.add(section(report.headline("*")), report.figures())
	return page
}

// reportFoot has the notes under a report, and the buttons that change it or lead on from it.
func (r Renderer) reportFoot(report Report, action Action) Page {
	subject := report.Scope.Subject
	var tabs []*slack.ButtonBlockElement
	for _, length := range []time.Duration{day, 7 * day, 30 * day, 365 * day} {
		button := Button{Action: action, Of: &subject, Period: length}
		tabs = append(tabs, tabButton(button, string(formatDuration(length)), length == report.Period.Length))
	}
	notes := report.notes()
	if l := report.Scope.Link; l != nil {
		notes = joinDots(plural(l.Clicks, "click")+" in all", notes)
		tabs = append(tabs, pageButton(Button{Action: ActionShow, Link: l.ID()}, "Link"))
	} else if r.ReachesAllLinks && subject.OwnerID == 0 {
		other, label := subject, "Everyone's links"
		other.Everyone = !subject.Everyone
		if subject.Everyone {
			label = "Only yours"
		}
		button := Button{Action: action, Of: &other, Period: report.Period.Length, PeriodName: report.Period.Name}
		tabs = append(tabs, pageButton(button, label))
	}
	onward := r.dashboardButtons(report)
	if r.HasForms {
		onward = append(onward, Button{Action: ActionNewDigest, Of: &subject}.element("Get this as a digest"))
	}
	return Page{blocks: []slack.Block{footnote(notes), buttonRow(tabs...), buttonRow(onward...)}}
}

// chart is empty for a report without clicks.
func (report Report) chart() []slack.Block {
	if report.Clicks == 0 {
		return nil
	}
	return []slack.Block{section("```\n" + drawSeries(report.Report, report.Interval) + "\n```")}
}

func topField(heading markup, names []stats.NameCount, total int64) *slack.TextBlockObject {
	text := "*" + heading + "*"
	for _, n := range names[:min(len(names), topNames)] {
		percent := (n.Clicks*200 + total) / (2 * total)
		text = joinLines(text, code(truncate(n.Name, 40))+"  "+formatNumber(n.Clicks)+" ("+formatNumber(percent)+"%)")
	}
	return mrkdwn(text)
}

// drawSeries draws a series with at least one click: as bars, or when it is long as
// one line. Block characters come last on a line, since fonts disagree on their width.
func drawSeries(report stats.Report, interval stats.Interval) markup {
	series := report.Series
	layout := map[stats.Interval]string{
		stats.Hour: "Mon 15:04", stats.Day: "Mon _2 Jan", stats.Week: "_2 Jan", stats.Month: "Jan 2006",
	}[interval]
	peak := stats.TimeCount{Clicks: 1}
	for _, point := range series {
		if point.Clicks >= peak.Clicks {
			peak = point
		}
	}
	// scale rounds up, so that one click never looks like none.
	scale := func(clicks, steps int64) int { return int((clicks*steps + peak.Clicks - 1) / peak.Clicks) }
	most := humanize.Comma(peak.Clicks)

	if len(series) > maxBars {
		levels := []rune("▁▂▃▄▅▆▇█")
		spark := make([]rune, len(series))
		for i, point := range series {
			spark[i] = levels[scale(point.Clicks, 7)]
			if !report.KnowsPoint(i) {
				spark[i] = '?'
			}
		}
		label := func(point stats.TimeCount) string {
			return strings.Join(strings.Fields(point.Start.Format(layout)), " ")
		}
		axis := label(series[0]) + " to " + label(series[len(series)-1]) + ", by " + strings.ToLower(string(interval))
		return joinLines(escape(string(spark)), escape(axis), escape("Peak: "+most+" ("+label(peak)+")"))
	}
	eighths := []string{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"}
	bars := make([]markup, len(series))
	for i, point := range series {
		width := scale(point.Clicks, 8*barWidth)
		bar := strings.Repeat("█", width/8) + eighths[width%8]
		line := fmt.Sprintf("%s  %*s %s", point.Start.Format(layout), len(most), humanize.Comma(point.Clicks), bar)
		if !report.KnowsPoint(i) {
			line = point.Start.Format(layout) + "  not known"
		}
		bars[i] = escape(strings.TrimRight(line, " "))
	}
	return joinLines(bars...)
}
