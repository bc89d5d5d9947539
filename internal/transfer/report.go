package transfer

import (
	"fmt"
	"slices"
	"strings"

	"linkfold/internal/fault"
	"linkfold/internal/link"
)

// What a Report keeps, so that its size does not follow the file's.
const (
	maxProblems = 100
	maxDomains  = 20
)

// Problem is something wrong with a row.
type Problem struct {
	Place Place
	// Message is plain text that may quote the file.
	Message string
	// Imported is set when the link arrived all the same, changed as Message says.
	Imported bool
	// Skipped is set when the row was imported before, and its link has since been changed on purpose.
	Skipped bool
}

func (p Problem) String() string { return p.Place.String() + ": " + p.Message }

// DomainCount is how many links came from one old domain.
type DomainCount struct {
	Old, New string
	Links    int
}

// Report tells what an import did, or in a dry run would do.
type Report struct {
	DryRun bool
	// Product is whose export the file is, or empty for a plain list.
	Product string
	// Ignored names the columns that were not used.
	Ignored []string
	Rows    int
	// Created, Existing, Skipped and Failed count links. A row with a custom link has two.
	Created, Existing, Skipped, Failed int
	// Domains holds the first old domains in the file.
	Domains []DomainCount
	// Problems holds the first problems, and MoreProblems counts the rest.
	Problems     []Problem
	MoreProblems int

	described bool
}

func (r *Report) countRow(l *layout) {
	if r.Rows++; !r.described && l != nil {
		r.Product, r.Ignored, r.described = l.product, l.ignored(), true
	}
}

func (r *Report) countLink(record *link.Record, outcome link.Result) {
	if outcome.Created {
		r.Created++
	} else {
		r.Existing++
	}
	oldDomain := record.Domain
	if oldDomain == "" || record.Code+record.Alias == "" {
		return
	}
	at := slices.IndexFunc(r.Domains, func(d DomainCount) bool { return strings.EqualFold(d.Old, oldDomain) })
	switch {
	case at >= 0:
		r.Domains[at].Links++
	case len(r.Domains) < maxDomains:
		r.Domains = append(r.Domains, DomainCount{Old: strings.ToLower(oldDomain), New: outcome.Link.Domain, Links: 1})
	}
}

func (r *Report) countProblem(p Problem) {
	if p.Skipped {
		r.Skipped++
	} else if !p.Imported {
		r.Failed++
	}
	if len(r.Problems) < maxProblems {
		r.Problems = append(r.Problems, p)
	} else {
		r.MoreProblems++
	}
}

// Summary returns the report, but for its problems, as sentences of plain text.
func (r Report) Summary() []string {
	read := "Read " + counted(r.Rows, "row")
	if r.Product != "" {
		read += " of a " + r.Product + " export"
	}
	outcome := "%s: %s created, %d already there, %d not imported."
	if r.DryRun {
		outcome = "%s: %s would be created, %d already there, %d cannot be imported. This dry run changed nothing."
	}
	sentences := []string{fmt.Sprintf(outcome, read, counted(r.Created, "link"), r.Existing, r.Failed)}
	if r.Skipped > 0 {
		sentences = append(sentences, "Skipped "+counted(r.Skipped, "link")+" imported before and since deleted, handed over or led elsewhere.")
	}
	for _, d := range r.Domains {
		sentences = append(sentences, d.String())
	}
	if len(r.Ignored) > 0 {
		const most = 20
		var names []string
		for _, name := range r.Ignored[:min(len(r.Ignored), most)] {
			names = append(names, fault.Quote(name))
		}
		if len(r.Ignored) > most {
			names = append(names, "and more")
		}
		sentences = append(sentences, "Columns not used: "+strings.Join(names, ", ")+".")
	}
	return sentences
}

func (d DomainCount) String() string {
	moved := fmt.Sprintf("%s from %s → %s.", counted(d.Links, "link"), fault.Quote(d.Old), d.New)
	switch {
	case d.Old == d.New:
		return fmt.Sprintf("%s on %s.", counted(d.Links, "link"), d.New)
	case slices.Contains([]string{
		"bit.ly", "bitly.com", "bitly.is", "j.mp", "dub.sh", "dub.link", "kutt.it", "kutt.to", "tinyurl.com", "rebrand.ly", "rb.gy",
		"t.ly", "ow.ly", "buff.ly", "is.gd", "cutt.ly", "goo.gl", "short.gy",
	}, d.Old):
		return moved + " That domain is the provider's own, so links on it stay with that provider."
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
