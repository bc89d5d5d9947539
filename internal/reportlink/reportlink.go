// Package reportlink shows a report to someone with no account. A report link is a secret address that reads
// statistics with the rights that its maker has at that moment, and tells of no destination that a stranger could not
// reach by opening the short link.
package reportlink

import (
	"cmp"
	"time"

	"linkfold/internal/account"
	"linkfold/internal/link"
)

// Path is where the dashboard serves a report link. The token follows it.
const Path = "/-/report/"

// Status says whether a report link opens, or why not.
type Status string

// The statuses.
const (
	Active        Status = "ACTIVE"
	Expired       Status = "EXPIRED"
	MakerDisabled Status = "MAKER_DISABLED"
	// OutOfReach means that the link or domain is gone, or that the maker no longer manages what the report is on.
	OutOfReach Status = "OUT_OF_REACH"
)

// ReportLink is a report that has been published. Its token is shown once, and stored only as a hash.
type ReportLink struct {
	ID    string
	Name  string
	Maker account.User
	Subject
	// TimeZone is the IANA zone whose days every reader sees.
	TimeZone  string
	CreatedAt time.Time
	// ExpiresAt is zero for never.
	ExpiresAt time.Time

	// These are worked out when the report link is read. Address is the one link's, without its scheme.
	Address, Domain string
	Status          Status
}

// Subject is what a report is on: one link, or else the links that match all of Owner, Tag and DomainID.
type Subject struct {
	LinkKey link.Key
	// FirstVersion tells the link from a later one that reclaims its alias.
	FirstVersion int
	// Owner is zero, Tag empty and DomainID nil for any.
	Owner    account.User
	Tag      string
	DomainID *int32
}

// IsOneLink reports whether the subject is a single link.
func (s Subject) IsOneLink() bool { return s.LinkKey.Code != "" }

// LinkID is the ID of the single link, or empty.
func (s Subject) LinkID() string {
	if !s.IsOneLink() {
		return ""
	}
	return s.LinkKey.ID()
}

// Description says in a few words what the report is on.
func (r ReportLink) Description() string {
	if r.IsOneLink() {
		return r.Address
	}
	words := "All links"
	if r.Owner.ID != 0 {
		words += " of " + r.Owner.Name
	}
	if r.Tag != "" {
		words += " tagged “" + r.Tag + "”"
	}
	if r.Domain != "" {
		words += " on " + r.Domain
	}
	return words
}

// Title is the name, or the description if there is none.
func (r ReportLink) Title() string { return cmp.Or(r.Name, r.Description()) }

// reader is the actor as whom the report is read.
func (r ReportLink) reader() account.Actor { return account.Actor{User: r.Maker} }

// covers reports whether l, which may be nil, is the report's one link and still the maker's to publish.
func (r ReportLink) covers(l *link.Link) bool {
	return l != nil && l.FirstVersion == r.FirstVersion && l.ManagedBy(r.reader())
}

// statusAt takes the link that has the report's LinkKey now, or nil.
func (r ReportLink) statusAt(now time.Time, l *link.Link) Status {
	switch {
	case !r.ExpiresAt.IsZero() && !now.Before(r.ExpiresAt):
		return Expired
	case r.Maker.Disabled:
		return MakerDisabled
	case r.IsOneLink() && !r.covers(l),
		r.DomainID != nil && r.Domain == "",
		r.Owner.ID != 0 && r.Owner.ID != r.Maker.ID && !r.reader().ReachesAllLinks():
		return OutOfReach
	}
	return Active
}
