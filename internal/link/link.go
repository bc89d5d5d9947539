// Package link is the core: every rule about links, and who may do what. GraphQL, Slack, the dashboard and the
// importer all call its Service with the acting user. It knows no transport and no SQL.
package link

import (
	"encoding/base64"
	"encoding/binary"
	"time"

	"linkfold/internal/account"
	"linkfold/internal/fault"
)

// Key names one link for ever, unless that is deleted and its alias reclaimed.
type Key struct {
	DomainID int32
	Code     string
}

// ID is the key as the API shows it. It says no more than the short URL does.
func (k Key) ID() string {
	raw := binary.BigEndian.AppendUint32(make([]byte, 0, 32), uint32(k.DomainID))
	return base64.RawURLEncoding.EncodeToString(append(raw, k.Code...))
}

// ParseID reverses Key.ID. Anything else is a link that was not found.
func ParseID(id string) (Key, error) {
	raw, err := base64.RawURLEncoding.DecodeString(id)
	if err != nil || len(raw) < 4 || !isCode(string(raw[4:])) {
		return Key{}, notFound()
	}
	return Key{DomainID: int32(binary.BigEndian.Uint32(raw)), Code: string(raw[4:])}, nil
}

// Status is where a link stands in its life.
type Status string

// The statuses. A used-up link is Expired.
const (
	Scheduled Status = "SCHEDULED"
	Active    Status = "ACTIVE"
	Expired   Status = "EXPIRED"
	Archived  Status = "ARCHIVED"
)

// Link is a short link as the Service returns it.
type Link struct {
	Key
	Settings
	Owner     account.User
	CreatedAt time.Time
	// IsAlias marks a code that someone chose, which is found in any letter case.
	IsAlias bool
	// IgnoresHyphens marks an imported alias that is also found with or without any hyphens.
	IgnoresHyphens bool
	// Spent is how much of MaxClicks is gone.
	Spent      int
	ArchivedAt time.Time
	// TakenDown marks a link that an admin archived. Only an admin can change it.
	TakenDown bool
	// Clicks and BotClicks include the imported totals.
	Clicks, BotClicks int64

	// Domain, ShortURL, QRURL and Status are worked out when the link is read.
	Domain, ShortURL, QRURL string
	Status                  Status
	// Rights are those of the actor who read it.
	Rights

	Internal
}

// Internal is what the core and the store keep about a link for their own use.
type Internal struct {
	// Serial is the ID that the ID source issued. It is never shown.
	Serial    uint64
	CreatorID int64
	Door      account.Door
	// Version counts the changes.
	Version int
	// FirstVersion is 0 unless the code was reclaimed. It is then above every Version of the code's earlier links.
	FirstVersion int
	// ImportedWithoutCode tells a code that an import had generated from one that it brought.
	ImportedWithoutCode bool
	Digest              Digest
	// EndsAt is when the link expires or was used up, whichever is first. The archive job goes by it.
	EndsAt time.Time
	// ArchivedByJob stands in for a history row, which the job has no time to write.
	ArchivedByJob                     bool
	ImportedClicks, ImportedBotClicks int64
	// Popularity is the lagging copy of Clicks that orders lists.
	Popularity int64
}

// What a link takes in memory beside its text, with the copy that a door makes to show it.
const (
	bytesPerLink = 2 << 10
	bytesPerRule = 256
	bytesPerTag  = 32
)

// Size estimates the link's bytes in memory.
func (l *Link) Size() int {
	bytes := bytesPerLink + len(l.URL) + len(l.Title)
	for _, rule := range l.Rules {
		bytes += bytesPerRule + len(rule.URL)
	}
	for _, tag := range l.Tags {
		bytes += bytesPerTag + len(tag)
	}
	return bytes
}

// IsArchived reports whether the link is in the archive.
func (l *Link) IsArchived() bool { return !l.ArchivedAt.IsZero() }

// UsedUp reports whether the click limit is spent.
func (l *Link) UsedUp() bool { return l.MaxClicks > 0 && l.Spent >= l.MaxClicks }

func (l *Link) statusAt(now time.Time) Status {
	switch {
	case l.IsArchived():
		return Archived
	case l.UsedUp() || passed(l.ExpiresAt, now):
		return Expired
	case now.Before(l.ActiveFrom):
		return Scheduled
	}
	return Active
}

// updateEndsAt brings EndsAt in line with the settings.
func (l *Link) updateEndsAt(now time.Time) {
	l.EndsAt = l.ExpiresAt
	if l.UsedUp() && !passed(l.ExpiresAt, now) {
		l.EndsAt = now
	}
}

func passed(deadline, now time.Time) bool { return !deadline.IsZero() && !now.Before(deadline) }

// notFound is also the answer for another member's private link, so that the two cannot be told apart.
func notFound() error { return fault.New(fault.NotFound, "", "There is no such link.") }

// convert returns what f makes of each item.
func convert[From, To any](items []From, f func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = f(item)
	}
	return converted
}
