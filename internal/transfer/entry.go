package transfer

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"linkfold/internal/fault"
	"linkfold/internal/link"
)

var (
	errNotShortLink = errors.New("is not a short link with a code")
	errNotStatus    = errors.New("is not a status such as active or archived")
	errNotRules     = errors.New("is not a JSON list of routing rules")
)

// entry is what a row asks for.
type entry struct {
	row
	// records has one link for each of the row's short addresses. Their Domain is the one in the file.
	records []link.Record
	owner   string
	// notes tell how the links differ from the row.
	notes []string
}

// readEntry interprets a row. One with a flaw has no records.
func readEntry(r row, order DateOrder) entry {
	e := entry{row: r}
	if r.flaw != "" {
		return e
	}
	c := &cells{row: r, order: order}
	record := readRecord(c)
	e.owner = c.text(owner)
	e.readTitle(c, &record)
	if c.needsPassword() && record.PasswordHash == "" && record.Password == "" && !record.Archived {
		record.Archived = true
		e.notes = append(e.notes, "The link had a password that the file lacks, so it arrives archived. Give it a password, then restore it.")
	}
	if r.layout.product == "" && c.statusIsArchived() {
		e.notes = append(e.notes, "The status is "+fault.Quote(c.text(status))+", so the link arrives archived.")
	}
	records := addressed(c, record)
	if records[0].Code+records[0].Alias == "" && r.layout.product != "" {
		e.notes = append(e.notes, "The row has no short code, so the link gets a new one.")
	}
	switch {
	case record.URL == "":
		e.flaw = "The row has no destination."
	case r.layout.product == fromGolink && strings.Contains(record.URL, "{{"):
		e.flaw = "The destination is a golink template, which Linkfold cannot run."
	case c.mistake != "":
		e.flaw = c.mistake
	default:
		e.records = records
	}
	return e
}

func readRecord(c *cells) link.Record {
	record := link.Record{
		Draft: link.Draft{
			URL: c.text(destination), Domain: c.value(domain), Tags: c.list(tags),
			ActiveFrom: c.time(activeFrom), ExpiresAt: c.time(expiresAt), Password: c.text(password),
			ForwardQuery: c.flag(forwardQuery), Permanent: c.flag(permanent),
		},
		CreatedAt: c.time(createdAt), Clicks: c.count(clicks), BotClicks: c.count(botClicks), PasswordHash: c.text(passwordHash),
		Archived: c.flag(archived) || c.statusIsArchived(), ArchivedAt: c.time(archivedAt), TakenDown: c.flag(takenDown),
	}
	// Elsewhere a column of that name says whether there is one, and "yes" must not become the password.
	if _, err := parseFlag(record.Password); err == nil || isNothing(record.Password) {
		record.Password = ""
	}
	if limit := int(min(c.count(maxClicks), math.MaxInt32)); limit > 0 {
		spent := record.Clicks
		if c.layout.product == fromLinkfold {
			spent = c.count(spentClicks)
		}
		record.MaxClicks, record.Spent = &limit, int(min(spent, int64(limit)))
	}
	if text := c.text(rules); text != "" && json.Unmarshal([]byte(text), &record.Rules) != nil {
		c.check(rules, errNotRules)
	}
	return record
}

// readTitle mends a title that the core would refuse: an old link must not stop working over its title.
func (e *entry) readTitle(c *cells, record *link.Record) {
	record.Title = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, c.text(title))
	if len(record.Title) <= link.MaxTitleLength {
		return
	}
	if letters := []rune(record.Title); len(letters) > link.MaxTitleLength {
		record.Title = string(letters[:link.MaxTitleLength])
		e.notes = append(e.notes, fmt.Sprintf("The title was cut to %d characters.", link.MaxTitleLength))
	}
}

// needsPassword counts whatever is not a plain "no" as a password, such as another product's hash.
func (c *cells) needsPassword() bool {
	return slices.ContainsFunc([]field{hasPassword, password}, func(f field) bool {
		text := c.value(f)
		on, err := parseFlag(text)
		return text != "" && (on || err != nil)
	})
}

func (c *cells) statusIsArchived() bool {
	switch strings.ToLower(strings.TrimSuffix(c.value(status), ".")) {
	case "archived", "deleted", "disabled", "deactivated", "inactive", "blocked":
		return true
	case "", "active", "hidden", "scheduled", "expired":
	default:
		// In a table of unknown origin the column may be about anything.
		if c.layout.product != "" {
			c.check(status, errNotStatus)
		}
	}
	return false
}

// addressed returns record under each short address that the row gives it, or as it is when there is none.
func addressed(c *cells, record link.Record) []link.Record {
	record.Code = c.text(code)
	if host, path := c.splitShortLink(shortLink, c.text(shortLink)); path != "" {
		// The link is the better witness, since spreadsheets turn codes such as 007 and 1E5 into numbers.
		// But a service that lives in a folder has more in its links than the code.
		if !strings.HasSuffix(path, "/"+record.Code) {
			record.Code = path
		}
		if record.Domain == "" || strings.EqualFold(record.Domain, "default") {
			record.Domain = host
		}
	}
	if name := c.text(alias); name != "" && (record.Code == "" || record.Code == name) {
		record.Code, record.Alias = "", name
	} else if c.flag(isAlias) {
		record.Code, record.Alias = "", record.Code
	}
	// golink finds its names in any case too, but allows more in them than an alias does.
	if c.layout.product == fromGolink && strings.Contains(record.Alias, ".") {
		record.Code, record.Alias = record.Alias, ""
	}

	records := []link.Record{record}
	if name := c.text(alias); name != "" && record.Code != "" && record.Code != name {
		records = withAddress(records, record.Domain, "", name)
	}
	for _, custom := range c.list(customLinks) {
		for address := range strings.FieldsSeq(custom) {
			if host, path := c.splitShortLink(customLinks, address); path != "" {
				records = withAddress(records, host, path, "")
			}
		}
	}
	return records
}

// withAddress adds a further address of records[0]. The row's clicks go to the first such one, which people saw.
func withAddress(records []link.Record, host, exactCode, name string) []link.Record {
	first := &records[0]
	further := *first
	further.Code, further.Alias = exactCode, name
	if host != "" {
		further.Domain = host
	}
	switch {
	case first.Code == "" && first.Alias == "":
		return []link.Record{further}
	case slices.ContainsFunc(records, func(r link.Record) bool { return r.Code == exactCode && r.Domain == further.Domain }):
		return records
	}
	first.Clicks, first.BotClicks = 0, 0
	return append(records, further)
}

// splitShortLink reads "https://bit.ly/abc", "bit.ly/abc", "/abc/" or "abc".
func (c *cells) splitShortLink(f field, text string) (host, path string) {
	if text == "" || text == "-" {
		return "", ""
	}
	path = text
	if _, rest, hasScheme := strings.Cut(text, "://"); hasScheme {
		host, path, _ = strings.Cut(rest, "/")
	} else if front, rest, ok := strings.Cut(text, "/"); ok && strings.ContainsAny(front, ".:") {
		host, path = front, rest
	}
	if query := strings.IndexAny(path, "?#"); query >= 0 {
		path = path[:query]
	}
	path, err := url.PathUnescape(strings.Trim(path, "/"))
	if err != nil || path == "" {
		c.check(f, errNotShortLink)
	}
	return strings.ToLower(host), path
}
