package store

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"strings"

	"linkfold/internal/account"
	"linkfold/internal/link"
	"linkfold/internal/sharing"
	"linkfold/internal/text"
)

// This file is the only one in the store that names a link's options. Creates, edits, lists, visits and the archive
// job all take their columns from the structs below. A new field of link.Switches needs only its migration. Any other
// option is a field tagged omitempty, in targetRow if a visit needs it and else in linkRow. Copy it in that struct's
// toLink and in newLinkRow.

// The two tables of links have the same columns.
const (
	liveTable    = "links"
	archiveTable = "links_archive"
)

func tableOf(archived bool) string {
	if archived {
		return archiveTable
	}
	return liveTable
}

// targetRow is the columns of a link that a visit reads.
type targetRow struct {
	link.Key
	URL            string         `db:"url"`
	Title          string         `db:"title,omitempty"`
	IsAlias        bool           `db:"is_alias,omitempty"`
	IgnoresHyphens bool           `db:"ignores_hyphens,omitempty"`
	ActiveFrom     int64          `db:"active_from,omitempty"`
	ExpiresAt      int64          `db:"expires_at,omitempty"`
	MaxClicks      int            `db:"max_clicks,omitempty"`
	Spent          int            `db:"spent,omitempty"`
	PasswordHash   string         `db:"password_hash,omitempty"`
	Rules          sql.NullString `db:"rules,omitempty"` // JSON
	Version        int            `db:"version,omitempty"`
	FirstVersion   int            `db:"first_version,omitempty"`
	// Each switch has a column of its name in snake case.
	link.Switches `db:",omitempty"`
}

// linkRow is the columns that make a link.Link.
type linkRow struct {
	targetRow
	Serial            int64         `db:"id"`
	Digest            []byte        `db:"digest"`
	OwnerID           int64         `db:"owner_id"`
	CreatorID         int64         `db:"creator_id"`
	Door              account.Door  `db:"door"`
	CreatedAt         int64         `db:"created_at"`
	Tags              string        `db:"tags,omitempty"` // one a line
	Sharing           sharing.Level `db:"sharing,omitempty"`
	EndsAt            int64         `db:"ends_at,omitempty"`
	ImportedClicks    int64         `db:"imported_clicks,omitempty"`
	ImportedBotClicks int64         `db:"imported_bot_clicks,omitempty"`
	Popularity        int64         `db:"popularity,omitempty"`
	TakenDown         bool          `db:"taken_down,omitempty"`
	ArchivedAt        int64         `db:"archived_at,omitempty"`
	ArchivedByJob     bool          `db:"archived_by_job,omitempty"`

	ImportedWithoutCode bool `db:"imported_without_code,omitempty"`
}

// fullLinkRow is every column of a link. Only a search's conditions look at Words.
type fullLinkRow struct {
	linkRow
	Words string `db:"words"`
}

func newLinkRow(l *link.Link) (fullLinkRow, error) {
	row := linkRow{
		targetRow: targetRow{
			Key: l.Key, URL: l.URL, Title: l.Title, IsAlias: l.IsAlias, IgnoresHyphens: l.IgnoresHyphens, Version: l.Version,
			ActiveFrom: micros(l.ActiveFrom), ExpiresAt: micros(l.ExpiresAt),
			MaxClicks: l.MaxClicks, Spent: l.Spent, PasswordHash: l.PasswordHash, Switches: l.Switches,
		},
		Serial: int64(l.Serial), Digest: l.Digest[:], OwnerID: l.Owner.ID, CreatorID: l.CreatorID, Door: l.Door,
		CreatedAt: micros(l.CreatedAt), Tags: strings.Join(l.Tags, "\n"), Sharing: l.Sharing, EndsAt: micros(l.EndsAt),
		ImportedClicks: l.ImportedClicks, ImportedBotClicks: l.ImportedBotClicks, Popularity: l.Popularity,
		TakenDown: l.TakenDown, ArchivedAt: micros(l.ArchivedAt), ArchivedByJob: l.ArchivedByJob,
	}
	row.FirstVersion, row.ImportedWithoutCode = l.FirstVersion, l.ImportedWithoutCode
	if len(l.Rules) > 0 {
		rules, err := json.Marshal(l.Rules)
		if err != nil {
			return fullLinkRow{}, err
		}
		row.Rules = sql.NullString{String: string(rules), Valid: true}
	}
	return fullLinkRow{linkRow: row, Words: l.SearchWords()}, nil
}

// toLink fills in the part of l that a visit needs. It fails only if the rules are damaged.
func (r *targetRow) toLink(l *link.Link) error {
	l.Key, l.URL, l.Title, l.IsAlias, l.Version = r.Key, r.URL, r.Title, r.IsAlias, r.Version
	l.ActiveFrom, l.ExpiresAt = fromMicros(r.ActiveFrom), fromMicros(r.ExpiresAt)
	l.MaxClicks, l.Spent, l.PasswordHash = r.MaxClicks, r.Spent, r.PasswordHash
	l.Switches, l.IgnoresHyphens, l.FirstVersion = r.Switches, r.IgnoresHyphens, r.FirstVersion
	l.Rules = nil
	if r.Rules.String == "" {
		return nil
	}
	if err := json.Unmarshal([]byte(r.Rules.String), &l.Rules); err != nil {
		return fmt.Errorf("reading a link's rules: %w", err)
	}
	return nil
}

// toLink fills in l. Of the owner it gives only the ID, and of the clicks only the imported ones.
func (r *linkRow) toLink(l *link.Link) error {
	copy(l.Digest[:], r.Digest)
	l.Serial, l.Owner.ID, l.CreatorID, l.Door = uint64(r.Serial), r.OwnerID, r.CreatorID, r.Door
	l.CreatedAt, l.Tags, l.Sharing, l.EndsAt = fromMicros(r.CreatedAt), splitTags(r.Tags), r.Sharing, fromMicros(r.EndsAt)
	l.ImportedClicks, l.ImportedBotClicks, l.Popularity = r.ImportedClicks, r.ImportedBotClicks, r.Popularity
	l.Clicks, l.BotClicks = r.ImportedClicks, r.ImportedBotClicks
	l.TakenDown, l.ArchivedAt, l.ArchivedByJob = r.TakenDown, fromMicros(r.ArchivedAt), r.ArchivedByJob
	l.ImportedWithoutCode = r.ImportedWithoutCode
	return r.targetRow.toLink(l)
}

func splitTags(lines string) []string {
	if lines == "" {
		return nil
	}
	return strings.Split(lines, "\n")
}

// teamTag is the tag that every shared link has in link_tags, whose indexes then list the team's links. No user can
// give it.
const teamTag = ""

// storedTags returns the tags under which a link stands in link_tags.
func storedTags(l *link.Link) []string {
	tags := convert(l.Tags, text.Fold)
	if l.Sharing.IsShared() {
		tags = append(tags, teamTag)
	}
	return tags
}

// tagRow is a row of link_tags. It copies the columns that order a list, so that a page by tag reads only that page.
type tagRow struct {
	link.Key
	Tag        string `db:"tag"`
	Archived   bool   `db:"archived"`
	OwnerID    int64  `db:"owner_id"`
	CreatedAt  int64  `db:"created_at"`
	Popularity int64  `db:"popularity"`
}

func newTagRows(l *link.Link) []tagRow {
	return convert(storedTags(l), func(tag string) tagRow {
		return tagRow{
			Key: l.Key, Tag: tag, Archived: l.IsArchived(),
			OwnerID: l.Owner.ID, CreatedAt: micros(l.CreatedAt), Popularity: l.Popularity,
		}
	})
}
