package transfer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"linkfold/internal/fault"
	"linkfold/internal/link"
)

// maxShownValue bounds each value of a FieldChange, in characters.
const maxShownValue = 200

// FieldChange is one field's old and new value as plain text. Empty means none, and no password is shown.
type FieldChange struct {
	Label, From, To string
}

// LinkChange is what a row changed about a link that was here, or in a dry run would change.
type LinkChange struct {
	Place    Place
	ShortURL string
	Fields   []FieldChange
}

// String gives each field a line.
func (c LinkChange) String() string {
	quote := func(value string) string {
		if value == "" {
			return "none"
		}
		return fmt.Sprintf("%q", value)
	}
	lines := []string{c.Place.String() + ": " + c.ShortURL}
	for _, f := range c.Fields {
		lines = append(lines, "  "+f.Label+": "+quote(f.From)+" → "+quote(f.To))
	}
	return strings.Join(lines, "\n")
}

// FieldCount is on how many links a field changed.
type FieldCount struct {
	Label string
	Links int
}

// reportEdit enters an edit in the report. It returns the link's address, or why the row failed.
func (im *importRun) reportEdit(e *rowEdit) (shortURL, failure string) {
	if e.result.Err != nil {
		e.refuse(fault.From(e.result.Err).Message)
	}
	if e.result.Changed && im.lookUpOnly {
		e.refuse("The link differs from its row. Import the file again.")
	}
	if e.row.mistake != "" {
		im.reportProblem(&e.row, Refused, e.row.mistake)
		return "", e.row.mistake
	}
	if e.result.Changed {
		im.reportChange(LinkChange{e.row.place, e.Link.ShortURL, fieldChanges(e.Link, e.result.Link)})
	} else {
		im.report.Existing++
	}
	if im.report.ConvertedCells == 0 && e.convertedCells > 0 {
		im.report.FirstConverted = e.row.place
	}
	im.report.ConvertedCells += e.convertedCells
	for _, note := range e.row.notes {
		im.reportProblem(&e.row, Kept, note)
	}
	return e.Link.ShortURL, ""
}

func (im *importRun) reportChange(change LinkChange) {
	report := &im.report
	report.Updated++
	if len(report.Changes) < maxProblems {
		report.Changes = append(report.Changes, change)
	} else {
		report.MoreChanges++
	}
	for _, f := range change.Fields {
		at := slices.IndexFunc(report.Fields, func(count FieldCount) bool { return count.Label == f.Label })
		if at < 0 {
			at, report.Fields = len(report.Fields), append(report.Fields, FieldCount{Label: f.Label})
		}
		report.Fields[at].Links++
	}
	if im.options.OnChange != nil {
		im.options.OnChange(change)
	}
}

func fieldChanges(before, after *link.Link) []FieldChange {
	var changes []FieldChange
	for _, c := range after.ChangesSince(before) {
		f := link.Field(c.Field)
		from, to := excerpts(cmp.Or(c.WholeFrom, c.From), cmp.Or(after.Text(f), c.To))
		if f == link.FieldPassword {
			to = c.To
		}
		changes = append(changes, FieldChange{labelOf(f), from, to})
	}
	if before.IsArchived() != after.IsArchived() {
		from, to := strings.ToLower(string(before.Status)), strings.ToLower(string(after.Status))
		changes = append(changes, FieldChange{labelOf(statusField), from, to})
	}
	return changes
}

// excerpts cuts long values around the place where they begin to differ.
func excerpts(from, to string) (string, string) {
	before, after := []rune(from), []rune(to)
	common := 0
	for common < min(len(before), len(after)) && before[common] == after[common] {
		common++
	}
	start := 0
	if max(len(before), len(after)) > maxShownValue {
		start = max(0, common-maxShownValue/2)
	}
	cut := func(value []rune) string {
		shown := string(value[start:min(len(value), start+maxShownValue)])
		if start > 0 {
			shown = "…" + shown
		}
		if len(value) > start+maxShownValue {
			shown += "…"
		}
		return shown
	}
	return cut(before), cut(after)
}

// updateSentences are the part of a Summary that is about links which were here.
func (r Report) updateSentences() []string {
	var sentences, fields []string
	for _, f := range r.Fields {
		fields = append(fields, strings.ToLower(f.Label)+" of "+counted(f.Links, "link"))
	}
	if len(fields) > 0 {
		sentences = append(sentences, "The changes are to the "+english.WordSeries(fields, "and")+".")
	}
	if r.Unnamed > 0 {
		sentences = append(sentences, "A row with no short link or code corrects no link, and gets a new one. That "+
			"concerns "+counted(r.Unnamed, "row")+". To correct links, edit an export or the results of their import.")
	}
	if r.ConvertedCells > 0 {
		sentences = append(sentences, "Ignored "+counted(r.ConvertedCells, "cell")+" that a spreadsheet may have "+
			"altered, as by cutting a time short or making a number of text, the first in "+r.FirstConverted.String()+
			". If you meant such a change, write a time like 2040-03-31T09:00:00Z, or put an apostrophe before text.")
	}
	if r.Differing > 0 {
		sentences = append(sentences, "Nothing was overwritten for "+counted(r.Differing, "row")+" whose code is taken "+
			"or whose link has other values. To edit links, choose to update existing links (--update).")
	}
	return sentences
}
