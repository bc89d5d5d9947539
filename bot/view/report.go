package view

import (
	"math"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/slack-go/slack"

	"linkfold/bot/grammar"
	"linkfold/internal/digest"
	"linkfold/internal/link"
	"linkfold/internal/stats"
)

const dayLayout = "Mon 2 Jan 2006"

// Scope is the links that a report covers, with what it takes to name them.
type Scope struct {
	digest.Subject
	// Link is set for a report on one link.
	Link *link.Link
	// Owner is the name of the user whose links they are, unless they are everyone's.
	Owner string
}

// Report is a report, and what it was made from.
type Report struct {
	stats.Report
	Scope    Scope
	Period   grammar.Period
	Interval stats.Interval
	// ForOthers is set when people other than the user read it. It then has only what digest.DisclosureOf allows.
	ForOthers bool
}

// scopeName names the links of a scope, to start a line with.
func (r Renderer) scopeName(s Scope, forOthers bool) markup {
	var name markup
	switch {
	case s.Link != nil:
		return r.linkName(s.Link, forOthers)
	case s.Everyone:
		name = "Everyone's links"
	case s.OwnerID != 0 || forOthers:
		name = "The links of " + code(truncate(s.Owner, 100))
	case s.Tag == "" && s.Domain == "":
		name = "All your links"
	default:
		name = "Your links"
	}
	return name + narrowing(s.Subject)
}

// narrowing names the tag and the domain of a subject, to follow the word "links".
func narrowing(s digest.Subject) (words markup) {
	if s.Tag != "" {
		words += " tagged " + code(s.Tag)
	}
	if s.Domain != "" {
		words += " on " + code(s.Domain)
	}
	return words
}

func (r Renderer) linkName(l *link.Link, forOthers bool) markup {
	if forOthers && !digest.DisclosureOf(l, r.UserID).ShortURL {
		return "A link with a click limit"
	}
	return shortLink(l.ShortURL)
}

// linkDetails is the line under a link in a report. It is empty if others may know nothing more of the link.
func (r Renderer) linkDetails(l *link.Link, forOthers bool) []slack.Block {
	if !forOthers {
		return []slack.Block{r.titleAndDestination(l)}
	}
	shown := digest.DisclosureOf(l, r.UserID)
	var line string
	if shown.Title {
		line = truncate(l.Title, 60)
	}
	if shown.Destination {
		line += " → " + abbreviateURL(l.URL, 50)
	}
	if line = strings.TrimSpace(line); line == "" || r.IsBlocked(l.URL) {
		return nil
	}
	return []slack.Block{plainFootnote(line)}
}

// headline says how many clicks a report has, and when.
func (report Report) headline(bold markup) markup {
	clicks := plural(report.Clicks, "click")
	if report.ClickCoverage.IsUnknown() {
		clicks = "Clicks are not known"
	}
	return bold + clicks + bold + " " + periodName(report.Period)
}

// periodName names a period, with the days of one that follows the calendar.
func periodName(period grammar.Period) markup {
	if period.Name == "" {
		return "in the last " + formatDuration(period.Length)
	}
	return escape(period.Name + " (" + formatDays(period.From, period.To) + ")")
}

// formatDays names the first and the last day of a range that ends just before to.
func formatDays(from, to time.Time) string {
	days, last := from.Format(dayLayout), to.Add(-time.Second).Format(dayLayout)
	if last != days {
		days += " to " + last
	}
	return days
}

// figures sets each figure beside that of the range before.
func (report Report) figures() slack.Block {
	before := report.Previous
	detail := func(name markup, now, then int64) *slack.TextBlockObject {
		return figure(name, count{now, report.DetailCoverage}, count{then, before.DetailCoverage})
	}
	return slack.NewSectionBlock(nil, []*slack.TextBlockObject{
		figure("Clicks", count{report.Clicks, report.ClickCoverage}, count{before.Clicks, before.ClickCoverage}),
		detail("Visitors", report.Visitors, before.Visitors),
		detail("QR scans", report.Scans, before.Scans),
		detail("Bots", report.BotClicks, before.BotClicks),
	}, nil)
}

// count is a figure, and how much of its range it stands for.
type count struct {
	value int64
	stats.Coverage
}

func figure(name markup, now, before count) *slack.TextBlockObject {
	return mrkdwn(joinLines("*"+name+"*", joinDots(now.text(), now.beside(before))))
}

func (c count) text() markup {
	switch {
	case c.IsUnknown():
		return "not known"
	case c.IsPartial():
		return formatNumber(c.value) + " since " + escape(c.Since.Format("2 Jan 2006"))
	}
	return formatNumber(c.value)
}

// beside compares two figures. It gives a change only between two that are known for all of their ranges.
func (c count) beside(before count) markup {
	switch {
	case c.IsUnknown():
		return ""
	case c.IsPartial() || before.Known != stats.KnownFully:
		return "before: " + before.text()
	case c.value == before.value:
		return "no change"
	case before.value == 0:
		return "▲ from 0"
	}
	arrow, percent := markup("▲ "), math.Abs(float64(c.value-before.value))*100/float64(before.value)
	if c.value < before.value {
		arrow = "▼ "
	}
	if percent >= 0.5 {
		arrow += formatNumber(int64(math.Round(percent))) + "% "
	}
	return arrow + "from " + formatNumber(before.value)
}

// topLinks lists the most clicked links of a report on many.
func (r Renderer) topLinks(report Report) []slack.Block {
	if report.Scope.Link != nil || len(report.TopLinks) == 0 {
		return nil
	}
	blocks := []slack.Block{section("*Top links*")}
	for i, top := range report.TopLinks {
		clicks := count{top.Clicks, report.ClickCoverage}
		change := clicks.beside(count{top.PreviousClicks, report.Previous.ClickCoverage})
		name := formatNumber(int64(i+1)) + ". *" + r.linkName(top.Link, report.ForOthers) + "*"
		blocks = append(blocks, section(joinDots(name, plural(top.Clicks, "click"), change)))
		blocks = append(blocks, r.linkDetails(top.Link, report.ForOthers)...)
	}
	return blocks
}

// notes says what the figures are compared with, and why any are not known.
func (report Report) notes() markup {
	const layout = "Mon 2 Jan 2006, 15:04"
	before := report.Previous
	compared := formatDays(before.From, before.To)
	if before.From.Format("15:04") != "00:00" || before.To.Format("15:04") != "00:00" {
		compared = before.From.Format(layout) + " to " + before.To.Format(layout)
	}
	notes := joinDots("Compared with "+escape(compared), "Times in "+escape(report.From.Location().String()),
		"Bots are not among the clicks")
	kept, detailed := before.ClickCoverage.Since, before.DetailCoverage.Since
	if kept.IsZero() && detailed.IsZero() {
		kept, detailed = report.ClickCoverage.Since, report.DetailCoverage.Since
	}
	if !kept.IsZero() {
		notes = joinLines(notes, "Statistics from before "+escape(kept.Format(layout))+" are no longer kept.")
	}
	if detailed.After(kept) {
		notes = joinLines(notes, "Visitors, scans and bots are not known before "+escape(detailed.Format(layout))+".")
	}
	return notes
}

// dashboardButtons lead to the same report in the dashboard, and to its CSV.
func (r Renderer) dashboardButtons(report Report) []*slack.ButtonBlockElement {
	scope := report.Scope
	path, table, query := "/-/statistics", stats.TopLinksTable, url.Values{}
	switch {
	case scope.Link != nil && report.ForOthers && !digest.DisclosureOf(scope.Link, r.UserID).ShortURL:
		// A link's ID spells its code.
		return nil
	case scope.Link != nil:
		path, table = "/-/links/"+scope.Link.ID(), stats.SeriesTable
	case scope.OwnerID != 0:
		query.Set("owner", strconv.FormatInt(scope.OwnerID, 10))
	case !scope.Everyone:
		query.Set("owner", strconv.FormatInt(r.UserID, 10))
	}
	for name, value := range map[string]string{"tag": scope.Tag, "domain": scope.Domain} {
		if value != "" {
			query.Set(name, value)
		}
	}
	if report.Period.Length == day {
		query.Set("period", "24h")
	} else {
		query.Set("from", report.From.Format(time.DateOnly))
		query.Set("to", report.To.Add(-time.Second).Format(time.DateOnly))
	}
	page := r.BaseURL + path + "?" + query.Encode()
	csv := r.BaseURL + path + "/csv/" + table.Name() + "?" + query.Encode()
	return []*slack.ButtonBlockElement{addressButton("Open in the dashboard", page), addressButton("Download CSV", csv)}
}

// addressButton opens an address in the browser. It has no value, so its press is ignored.
func addressButton(label, address string) *slack.ButtonBlockElement {
	return slack.NewButtonBlockElement("open", "", plain(label)).WithURL(address)
}
