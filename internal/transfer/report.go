package transfer

import (
	"fmt"
	"slices"
	"strings"

	"linkfold/internal/domain"
	"linkfold/internal/fault"
	"linkfold/internal/link"
)

// What a Report keeps, so that its size does not follow the file's.
const (
	maxProblems = 100
	maxDomains  = 20
)

// ProblemKind says what became of the link that a Problem is about.
type ProblemKind string

const (
	// Refused is a link that did not arrive. It is the one kind that counts as a failure.
	Refused ProblemKind = "refused"
	// Changed is a link that arrived, but not as its row has it.
	Changed ProblemKind = "changed"
	// Unchanged is a link that was here already, and lacks something that its row has.
	Unchanged ProblemKind = "already there"
	// Kept is a link that an update left as it was in some way, although its row differs.
	Kept ProblemKind = "kept"
	// Skipped is a row that is no link, or whose link from an earlier import has been changed on purpose.
	Skipped ProblemKind = "skipped"
)

// Problem is something wrong with a row.
type Problem struct {
	Place Place
	Kind  ProblemKind
	// Message is plain text that may quote the file.
	Message string
}

func (p Problem) String() string {
	if p.Kind == Skipped {
		return p.Place.String() + ": Skipped: " + p.Message
	}
	return p.Place.String() + ": " + p.Message
}

// DomainCount is how many links came from one old domain.
type DomainCount struct {
	Old, New string
	Links    int
	// Stranded is set when they went to a further domain that is not their old one, which the old host does not reach.
	Stranded bool
}

// Report tells what an import did, or in a dry run would do.
type Report struct {
	DryRun, Update bool
	// Product is whose export the file is, or empty for a plain list.
	Product string
	// Sheet names the sheet that was read, if the file is a workbook.
	Sheet string
	// Losses say, in sentences of plain text, what does not come along.
	Losses []string
	// Zone is that of the times without an offset, or empty if there are none.
	Zone string
	Rows int
	// Created, Updated, Existing, Skipped and Failed count links. A row with a custom link has two.
	Created, Updated, Existing, Skipped, Failed int
	// Changes holds the first of the updated links, MoreChanges counts the rest, and Fields sums them all up.
	Changes     []LinkChange
	MoreChanges int
	Fields      []FieldCount
	// ConvertedCells counts the cells that an update ignored, because a spreadsheet may have made them differ.
	ConvertedCells int
	FirstConverted Place
	// Differing counts the rows that would have changed a link, had the import been an update.
	Differing int
	// Unnamed counts the links that an update made for rows which have no short link, code or alias.
	Unnamed int
	// HasLinksToLinks is set if a destination was given the address that a domain has here at present.
	HasLinksToLinks bool
	// Domains holds the first old domains in the file.
	Domains []DomainCount
	// Problems holds the first problems, and MoreProblems counts the rest.
	Problems     []Problem
	MoreProblems int
}

// NeedsConsent reports whether a dry run found links to change, or links to make and something that would not come
// along. Whoever can be asked should see such a report before the import.
func (r Report) NeedsConsent() bool {
	moved := slices.ContainsFunc(r.Domains, func(d DomainCount) bool { return d.Old != d.New })
	return r.Updated > 0 || r.Unnamed > 0 || r.Created > 0 && (len(r.Losses) > 0 || len(r.Problems) > 0 || moved)
}

func (r *Report) countLink(record *link.Record, result link.Result) {
	if result.Created {
		r.Created++
	} else {
		r.Existing++
	}
	if r.Update && result.Created && !hasCode(record) {
		r.Unnamed++
	}
	oldDomain := record.Domain
	if oldDomain == "" || !hasCode(record) {
		return
	}
	at := slices.IndexFunc(r.Domains, func(d DomainCount) bool { return strings.EqualFold(d.Old, oldDomain) })
	switch {
	case at >= 0:
		r.Domains[at].Links++
	case len(r.Domains) < maxDomains:
		count := DomainCount{Old: strings.ToLower(oldDomain), New: result.Link.Domain, Links: 1}
		count.Stranded = count.Old != count.New && result.Link.DomainID != domain.DefaultID
		r.Domains = append(r.Domains, count)
	}
}

// Summary returns the report, but for its losses and problems, as sentences of plain text.
func (r Report) Summary() []string {
	read := "Read " + counted(r.Rows, "row")
	if r.Sheet != "" {
		read += " from the sheet " + fault.Quote(r.Sheet)
	}
	if r.Product != "" {
		read += " of a " + r.Product + " export"
	}
	sentences := append([]string{read + ": " + r.describeCounts()}, r.updateSentences()...)
	if r.Skipped > 0 {
		sentences = append(sentences, "Skipped "+counted(r.Skipped, "row")+", which is no failure.")
	}
	for _, d := range r.Domains {
		sentences = append(sentences, d.String())
	}
	if r.Zone != "" {
		sentences = append(sentences, "Times without an offset are read in "+r.Zone+".")
	}
	return sentences
}

func (r Report) describeCounts() string {
	verb, ending := "", fmt.Sprintf("%d not imported.", r.Failed)
	if r.DryRun {
		verb, ending = "would be ", fmt.Sprintf("%d cannot be imported. This dry run changed nothing.", r.Failed)
	}
	if r.Update {
		return fmt.Sprintf("%s %supdated, %d %screated, %d unchanged, %s",
			counted(r.Updated, "link"), verb, r.Created, verb, r.Existing, ending)
	}
	return fmt.Sprintf("%s %screated, %d already there, %s", counted(r.Created, "link"), verb, r.Existing, ending)
}

func (d DomainCount) String() string {
	moved := fmt.Sprintf("%s from %s → %s.", counted(d.Links, "link"), fault.Quote(d.Old), d.New)
	switch {
	case d.Old == d.New:
		return fmt.Sprintf("%s on %s.", counted(d.Links, "link"), d.New)
	case isProvidersDomain(d.Old):
		return moved + " That domain is the provider's own, so links on it stay with that provider."
	case d.Stranded:
		return moved + " The old addresses will not work here. For that, add the old domain and import the links into it."
	default:
		return moved + " The old addresses work once that domain points here."
	}
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
