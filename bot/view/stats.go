package view

import (
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/slack-go/slack"

	"linkfold/bot/grammar"
	"linkfold/internal/link"
	"linkfold/internal/stats"
)

const (
	// maxBars is the longest series that gets a line for each interval.
	maxBars  = 14
	barWidth = 16
	topNames = 4
)

// Stats shows the clicks of a period on l, or on all the user's links if l is nil.
func (r Renderer) Stats(l *link.Link, period grammar.Period, interval stats.Interval, report stats.Report) Page {
	page := Page{title: "Statistics", blocks: []slack.Block{section("*All your links*")}}
	subject, button := markup("your links"), Button{Action: ActionStats}
	var total markup
	if l != nil {
		subject, button.Link, total = shortLink(l.ShortURL), l.ID(), plural(l.Clicks, "click")+" in all"
		page.blocks = []slack.Block{
			section(joinDots("*"+subject+"*", status(l), r.blockedNotice(l))), r.titleAndDestination(l),
		}
	}
	during := " " + periodName(period)
	page.summary = plural(report.Clicks, "click") + during + " on " + subject
	page.add(section("*" + plural(report.Clicks, "click") + "*" + during))
	if report.Clicks > 0 {
		page.add(section("```\n"+chart(report.Series, interval)+"\n```"),
			slack.NewSectionBlock(nil, []*slack.TextBlockObject{
				topField("Referrers", report.Referrers, report.Clicks), topField("Countries", report.Countries, report.Clicks),
				topField("Devices", report.Devices, report.Clicks), topField("Browsers", report.Browsers, report.Clicks),
			}, nil))
	}
	var tabs []*slack.ButtonBlockElement
	for _, length := range []time.Duration{day, 7 * day, 30 * day, 365 * day} {
		button.Period = length
		tabs = append(tabs, tabButton(button, string(formatDuration(length)), length == period.Length))
	}
	if l != nil {
		tabs = append(tabs, pageButton(Button{Action: ActionShow, Link: l.ID()}, "Link"))
	}
	notes := joinDots(total, "Bots and previews are not counted", "Times in "+r.zone())
	page.add(footnote(notes), buttonRow(tabs...))
	return page
}

// periodName names a period, with the days of one that follows the calendar.
func periodName(period grammar.Period) markup {
	if period.Name == "" {
		return "in the last " + formatDuration(period.Length)
	}
	const layout = "Mon 2 Jan 2006"
	days, last := period.From.Format(layout), period.To.Add(-time.Second).Format(layout)
	if last != days {
		days += " to " + last
	}
	return escape(period.Name + " (" + days + ")")
}

func topField(heading markup, names []stats.NameCount, total int64) *slack.TextBlockObject {
	text := "*" + heading + "*"
	for _, n := range names[:min(len(names), topNames)] {
		percent := (n.Clicks*200 + total) / (2 * total)
		text = joinLines(text, code(truncate(n.Name, 40))+"  "+formatNumber(n.Clicks)+" ("+formatNumber(percent)+"%)")
	}
	return mrkdwn(text)
}

// chart draws a series with at least one click: as bars, or when it is long as
// one line. Block characters come last on a line, since fonts disagree on their width.
func chart(series []stats.TimeCount, interval stats.Interval) markup {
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
		bars[i] = escape(strings.TrimRight(line, " "))
	}
	return joinLines(bars...)
}
