package view

import (
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
	"github.com/slack-go/slack"

	"linkfold/internal/click"
	"linkfold/internal/link"
)

const (
	// maxBars is the longest series that gets a line for each interval.
	maxBars  = 14
	barWidth = 16
	topNames = 4
)

// Stats shows the clicks of a period on l, or on all the reader's links if l is nil.
func (r Reader) Stats(l *link.Link, period time.Duration, interval click.Interval, stats click.Stats) Page {
	subject, named, button := markup("*All your links*"), markup("your links"), Button{Deed: DoStats}
	var ever markup
	if l != nil {
		subject, named, button.Link = lines("*"+address(l.ShortURL)+"*", gist(l)), escape(l.ShortURL), l.ID()
		ever = count(l.Clicks, "click") + " in all"
	}
	span := " in the last " + length(period)
	page := Page{title: "Statistics", summary: count(stats.Clicks, "click") + span + " on " + named}
	page.blocks = []slack.Block{section(lines(subject, "*"+count(stats.Clicks, "click")+"*"+span))}
	if stats.Clicks > 0 {
		page.blocks = append(page.blocks, section("```\n"+chart(stats.Series, interval)+"\n```"),
			slack.NewSectionBlock(nil, []*slack.TextBlockObject{
				top("Referrers", stats.Referrers, stats.Clicks), top("Countries", stats.Countries, stats.Clicks),
				top("Devices", stats.Devices, stats.Clicks), top("Browsers", stats.Browsers, stats.Clicks),
			}, nil))
	}
	var tabs []*slack.ButtonBlockElement
	for _, button.Period = range []time.Duration{day, 7 * day, 30 * day, 365 * day} {
		tabs = append(tabs, tab(button, string(length(button.Period)), button.Period == period))
	}
	if l != nil {
		tabs = append(tabs, tab(Button{Deed: DoShow, Link: l.ID()}, "Link", false))
	}
	page.blocks = append(page.blocks, footnote(dotted(ever, "Bots and previews are not counted", "Times in "+r.zone())), row(tabs...))
	return page
}

func top(heading markup, names []click.NameCount, total int64) *slack.TextBlockObject {
	text := "*" + heading + "*"
	for _, n := range names[:min(len(names), topNames)] {
		text = lines(text, short(n.Name, 40)+"  "+number(n.Clicks)+" ("+number((n.Clicks*200+total)/(2*total))+"%)")
	}
	return mrkdwn(text)
}

// chart draws a series with at least one click: as bars, or when it is long as
// one line. Block characters come last on a line, since fonts disagree on their width.
func chart(series []click.TimeCount, interval click.Interval) markup {
	layout := map[click.Interval]string{click.Hour: "Mon 15:04", click.Day: "Mon _2 Jan", click.Week: "_2 Jan", click.Month: "Jan 2006"}[interval]
	peak := click.TimeCount{Clicks: 1}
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
		label := func(point click.TimeCount) string {
			return strings.Join(strings.Fields(point.Start.Format(layout)), " ")
		}
		return lines(escape(string(spark)),
			escape(fmt.Sprintf("%s to %s, by %s", label(series[0]), label(series[len(series)-1]), strings.ToLower(string(interval)))),
			escape(fmt.Sprintf("Peak: %s (%s)", most, label(peak))))
	}
	eighths := []string{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"}
	bars := make([]markup, len(series))
	for i, point := range series {
		width := scale(point.Clicks, 8*barWidth)
		bars[i] = escape(strings.TrimRight(fmt.Sprintf("%s  %*s %s%s", point.Start.Format(layout), utf8.RuneCountInString(most),
			humanize.Comma(point.Clicks), strings.Repeat("█", width/8), eighths[width%8]), " "))
	}
	return lines(bars...)
}
