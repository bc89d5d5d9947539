package view

import (
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/slack-go/slack"

	"linkfold/internal/digest"
)

// DigestsPerPage is how many digests one page lists.
const DigestsPerPage = 20

// ProblemNotAdmitted is the Problem of a digest whose maker or reader may no longer use Linkfold. All other problems
// are the codes with which Slack refused a message.
const ProblemNotAdmitted = "not_admitted"

// Digest is a digest, with the names of its links.
type Digest struct {
	digest.Digest
	// Scope is nil where the user may not know what the links are, or they are gone.
	Scope *Scope
}

// IsChannel reports whether a Slack ID is that of a channel, and not of a person.
func IsChannel(id string) bool { return strings.HasPrefix(id, "C") || strings.HasPrefix(id, "G") }

func mention(id string) markup {
	if IsChannel(id) {
		return "<#" + escape(id) + ">"
	}
	return "<@" + escape(id) + ">"
}

func (r Renderer) recipient(d digest.Digest) markup {
	if d.Recipient == r.SlackID {
		return "you"
	}
	return mention(d.Recipient)
}

// dayName names the day of a schedule, as in "every Monday".
func dayName(s digest.Schedule) string {
	switch {
	case s.Cadence == digest.Weekly:
		return "every " + time.Weekday(s.Day%7).String()
	case s.Day == digest.LastDay:
		return "on the last day of each month"
	}
	return "on the " + humanize.Ordinal(s.Day) + " of each month"
}

func clockName(minute int) string { return fmt.Sprintf("%02d:%02d", minute/60, minute%60) }

func scheduleName(d digest.Digest) markup {
	return escape(dayName(d.Schedule)+" at "+clockName(d.Minute)) + " (" + escape(d.Zone) + ")"
}

func digestTitle(d digest.Digest) markup {
	if d.Cadence == digest.Weekly {
		return "Weekly digest"
	}
	return "Monthly digest"
}

// describe says what a digest covers, where it goes and when.
func (r Renderer) describe(d Digest) markup {
	subject := markup("One link")
	switch {
	case d.Scope != nil:
		subject = r.scopeName(*d.Scope, false)
	case d.Everyone:
		subject = "Everyone's links" + narrowing(d.Subject)
	case d.OwnerID != 0:
		subject = "One person's links" + narrowing(d.Subject)
	case d.Link == "":
		subject = "The links of " + mention(d.Maker) + narrowing(d.Subject)
	}
	route := "To " + r.recipient(d.Digest) + ", " + scheduleName(d.Digest)
	if d.Maker != r.SlackID {
		route = joinDots(route, "Set up by "+mention(d.Maker))
	}
	return joinLines(joinDots("*"+digestTitle(d.Digest)+"*", subject), route)
}

// advice says why a digest cannot be sent, and how to mend that.
func advice(d digest.Digest) markup {
	where := mention(d.Recipient)
	switch {
	case d.Problem == "":
		return ""
	case d.Problem == ProblemNotAdmitted:
		return "⚠️ The last one was not sent, because its maker or its reader can no longer use Linkfold."
	case d.Problem == "is_archived":
		return "⚠️ I cannot post in " + where + ", which is archived. Unarchive it, or stop this digest."
	case IsChannel(d.Recipient) && (d.Problem == "not_in_channel" || d.Problem == "channel_not_found"):
		return "⚠️ I cannot post in " + where + ", because I am not in it. Type `/invite @Linkfold` there, " +
			"and the next digest will arrive."
	case IsChannel(d.Recipient) && strings.HasPrefix(d.Problem, "restricted_action"):
		return "⚠️ I may not post in " + where + ". Ask one of its managers to add Linkfold to its posting permissions."
	}
	return "⚠️ Slack refused my message to " + where + " (" + code(d.Problem) + "). Ask an admin of your workspace."
}

func stopButton(d digest.Digest, label string) *slack.ButtonBlockElement {
	question := slack.NewConfirmationBlockObject(plain("Stop this digest?"),
		plain("It stops for everyone who gets it, and can be set up again at any time."),
		plain("Stop it"), plain("Keep it"))
	return Button{Action: ActionStopDigest, Digest: d.ID}.element(label).WithConfirm(question)
}

func (r Renderer) digestButtons(d digest.Digest) slack.Block {
	if d.Maker != r.SlackID {
		return buttonRow(stopButton(d, "Stop"))
	}
	return buttonRow(Button{Action: ActionPreviewDigest, Digest: d.ID}.element("See it now"), stopButton(d, "Stop"))
}

func nextSending(d digest.Digest) markup {
	return escape(d.DueAt.In(d.Location()).Format(dayLayout + ", 15:04"))
}

// Subscribed confirms a digest to its maker.
func (r Renderer) Subscribed(d Digest, outcome digest.Outcome) Page {
	heading := map[digest.Outcome]markup{
		digest.Made:        "Your digest is set up.",
		digest.Rescheduled: "You had this digest already, so I changed its time.",
		digest.Unchanged:   "You have this digest already.",
	}[outcome]
	period := d.DuePeriod(d.DueAt)
	days := escape(formatDays(period.From, period.To))
	next := "The next comes on " + nextSending(d.Digest) + ", and covers " + days + "."
	page := Page{title: "Digest", summary: heading}
	page.add(section(joinLines(heading, advice(d.Digest))), section(joinLines(r.describe(d), next)))
	if d.IsForOthers() {
		page.add(footnote("Its readers see the figures and the short links, which they can open. They see no " +
			"destination of a private link, and no destination or title of a protected or staff-only one."))
	}
	page.add(r.digestButtons(d.Digest))
	return page
}

// Announcement tells the readers of a digest that it has been set up.
func (r Renderer) Announcement(d Digest) Page {
	heading := mention(d.Maker) + " set up a " + escape(string(d.Cadence)) + " digest of clicks"
	when := "It comes here " + scheduleName(d.Digest) + "."
	return Page{summary: heading + ".", blocks: []slack.Block{
		section(joinLines(heading+":", "*"+r.scopeName(*d.Scope, true)+"*", when)),
		buttonRow(stopButton(d.Digest, "Stop this digest")),
	}}
}

// Issue is the message that a digest sends.
func (r Renderer) Issue(d digest.Digest, report Report) Page {
	page := r.issue(d, report)
	page.add(buttonRow(append(r.dashboardButtons(report), stopButton(d, "Stop this digest"))...))
	return page
}

// IssuePreview shows the user a digest as its readers would get it. The digest has no ID if it is not set up.
func (r Renderer) IssuePreview(d digest.Digest, report Report) Page {
	page := r.issue(d, report)
	buttons := r.dashboardButtons(report)
	if d.ID == "" && r.HasForms {
		buttons = append(buttons, Button{Action: ActionNewDigest, Of: &d.Subject}.element("Get this as a digest"))
	}
	page.add(footnote("This is a preview of what goes to " + r.recipient(d) + ". Only you see it."))
	if len(buttons) > 0 {
		page.add(buttonRow(buttons...))
	}
	return page
}

func (r Renderer) issue(d digest.Digest, report Report) Page {
	page := Page{title: "Digest", summary: digestTitle(d) + ": " + report.headline("")}
	page.add(section(joinDots("*"+digestTitle(d)+"*", r.scopeName(report.Scope, report.ForOthers))))
	if l := report.Scope.Link; l != nil {
		page.add(r.linkDetails(l, report.ForOthers)...)
	}
	page.add(section(report.headline("*")), report.figures())
	page.add(report.chart()...)
	page.add(r.topLinks(report)...)
	notes := report.notes()
	if report.ForOthers {
		notes = joinLines(notes, "Set up by "+mention(d.Maker))
	}
	page.add(footnote(notes))
	return page
}

// DigestList says which digests a page lists.
type DigestList struct {
	// Everyone is set for an admin's list of all digests.
	Everyone bool
	// Skipped is how many come before the page, and HasNext says whether any come after it.
	Skipped int
	HasNext bool
}

// Digests lists a page of digests.
func (r Renderer) Digests(list DigestList, digests []Digest) Page {
	heading := markup("*Digests that you made or get, and any in this channel*")
	switch {
	case len(digests) == 0:
		heading = "No digests here yet. A digest is a report that comes every week or month."
	case list.Everyone:
		heading = "*Everyone's digests*"
	}
	page := r.digestEntries(heading, digests)
	page.add(footnote(joinLines(
		code(r.Command+" digest weekly")+" sends you your links' figures every Monday morning.",
		code(r.Command+" digest monthly tag spring here")+" sends a tag's to the channel in which you type it.")))
	buttons := []*slack.ButtonBlockElement{Button{Action: ActionNewDigest}.element("Set up a digest")}
	if list.HasNext {
		more := Button{Action: ActionDigests, Of: &digest.Subject{Everyone: list.Everyone}}
		more.Skip = list.Skipped + len(digests)
		buttons = append(buttons, pageButton(more, "More"))
	}
	if r.HasForms {
		page.add(buttonRow(buttons...))
	}
	return page
}

// WhichDigest lists the digests that a command might mean.
func (r Renderer) WhichDigest(digests []Digest) Page {
	return r.digestEntries("Several digests fit that. Choose one with its button.", digests)
}

func (r Renderer) digestEntries(heading markup, digests []Digest) Page {
	page := Page{title: "Digests", summary: "Digests", blocks: []slack.Block{section(heading)}}
	for _, d := range digests {
		page.add(section(joinLines(r.describe(d), "Next on "+nextSending(d.Digest), advice(d.Digest))),
			r.digestButtons(d.Digest))
	}
	return page
}

// Stopped confirms that digests have been stopped, of which shown are the first.
func (r Renderer) Stopped(shown []Digest, total int) Page {
	page := textPage("Stopped " + plural(int64(total), "digest") + ".")
	page.title = "Digest"
	for _, d := range shown {
		page.add(section(r.describe(d)))
	}
	return page
}

// StoppedBy tells the maker of a digest who stopped it.
func (r Renderer) StoppedBy(d Digest, slackID string) Page {
	page := textPage(mention(slackID) + " stopped a digest of yours.")
	page.add(section(r.describe(d)))
	return page
}

// Undeliverable tells the maker of a digest that Slack refused it.
func (r Renderer) Undeliverable(d Digest) Page {
	page := textPage("A digest of yours was not sent.")
	page.add(section(joinLines(advice(d.Digest), r.describe(d))), r.digestButtons(d.Digest))
	return page
}

// Abandoned tells the maker of a digest that it has ended, because its report can no longer be made.
func (r Renderer) Abandoned(d Digest, cause string) Page {
	page := textPage("I stopped a digest of yours, because I can no longer make its report.")
	page.add(section(r.describe(d)))
	return page.Append(Problem(cause))
}
