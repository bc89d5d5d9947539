package transfer

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"linkfold/internal/fault"
	"linkfold/internal/link"
	"linkfold/internal/sharing"
	"linkfold/internal/utm"
	"linkfold/internal/webaddr"
)

var bcryptHash = regexp.MustCompile(`^\$2[aby]\$\d\d\$[./A-Za-z0-9]{53}$`)

// parsedRow is what a row asks for. One with a mistake, or with a reason to be skipped, has no records.
type parsedRow struct {
	row
	order DateOrder
	// zone is that of the times whose cell leaves it open, and hasLocalTime is set once such a time has been read.
	zone         *time.Location
	hasLocalTime bool

	// records has one link for each of the row's short addresses. Their Domain is the one in the file.
	records []link.Record
	// firstRecord is where they start in their batch.
	firstRecord int
	// asWritten is set for a row without a code. It is the link as the cells alone give it, with no time zone and no
	// product's default applied, and so is the same whoever imports the row.
	asWritten  *link.Record
	owner      string
	skipReason string
	// setsPassword marks a row whose password must be hashed, which is slow.
	setsPassword bool
	// isUnreadable is set if the mistake is in how the row is written, and not in what a cell says.
	isUnreadable bool
	// edits are for the links that the row names and that exist. Only an update has any.
	edits []*rowEdit
	// leadsToOwnDomain is set when the records' URL is only a path, on whichever domain they go to.
	leadsToOwnDomain bool
	// notes tell how the links differ from the row, and are reported with its line.
	notes []string
	// losses are notes that many rows share, and are only counted.
	losses []string
}

func (p *parsedRow) addNote(text string) {
	if !slices.Contains(p.notes, text) {
		p.notes = append(p.notes, text)
	}
}

func (p *parsedRow) addLoss(text string) { p.losses = append(p.losses, text) }

// afresh returns the row with nothing read from it yet.
func (p *parsedRow) afresh() parsedRow {
	return parsedRow{row: row{place: p.place, columns: p.columns, cells: p.cells}, order: p.order, zone: p.zone}
}

// parseRow interprets a row. Times without an offset are in zone.
func parseRow(r row, order DateOrder, zone *time.Location) parsedRow {
	p := parsedRow{row: r, order: order, zone: time.UTC}
	if r.mistake != "" {
		p.isUnreadable = true
		return p
	}
	if p.isDomainRoot() {
		p.skipReason = "This is the domain's own address, and no short link."
		if url := p.text(destination); url != "" {
			p.skipReason += " To send its visitors to " + fault.Quote(url) + ", make that the domain's root URL."
		}
		return p
	}
	p.owner = p.text(owner)
	record := p.readRecord()
	p.readTitle(&record)
	p.readLimit(&record)
	p.readStatus(&record)
	p.readPassword(&record)
	p.setsPassword = record.Password != ""
	asWritten := record

	record.Switches = p.switches(r.columns.product.defaults())
	p.zone = zone
	if p.hasLocalTime && zone != time.UTC {
		record.CreatedAt, record.ArchivedAt = p.time(createdAt), p.time(archivedAt)
		record.ActiveFrom, record.ExpiresAt = p.time(activeFrom), p.time(expiresAt)
	}
	// A two-digit year can lead here. The margin of a year makes it matter little whose clock is asked.
	if created := record.CreatedAt; created != nil && created.After(time.Now().AddDate(1, 0, 0)) {
		p.addNote(fmt.Sprintf("The creation time is read as in %d, which is still to come.", created.Year()))
	}
	p.readTargeting(&record)
	p.findLosses(&record)
	switch r.columns.product {
	case fromGolink:
		p.readGolink(&record)
	case fromLinkfold:
		p.readLinkfold(&record)
	default:
	}

	records := p.recordsByAddress(record)
	if !hasCode(&records[0]) {
		p.asWritten = new(asWritten)
		if r.columns.product != noProduct {
			p.addNote("The row has no short code, so the link gets a new one.")
		}
	}
	switch {
	case record.URL == "":
		p.mistake = "The row has no destination."
	case p.mistake == "":
		p.records = records
	}
	return p
}

func hasCode(record *link.Record) bool { return record.Code != "" || record.Alias != "" }

// readRecord reads the cells that need no interpreting.
func (p *parsedRow) readRecord() link.Record {
	return link.Record{
		Draft: link.Draft{
			URL: utm.Set(p.text(destination), p.utmParameters()), Domain: p.value(shortDomain), Tags: p.list(tags),
			ActiveFrom: p.time(activeFrom), ExpiresAt: p.time(expiresAt), Switches: p.switches(link.Switches{}),
			Rules: p.rules(), Sharing: p.sharing(),
		},
		CreatedAt: p.time(createdAt), Clicks: p.count(clicks), BotClicks: p.count(botClicks),
		Archived: p.flag(archived), ArchivedAt: p.time(archivedAt), TakenDown: p.flag(takenDown),
	}
}

// readLinkfold reads what only an export of Linkfold's own says. A link for which it gives no sharing was private.
func (p *parsedRow) readLinkfold(record *link.Record) {
	record.Sharing = cmp.Or(record.Sharing, new(sharing.Private))
	record.IgnoresHyphens, record.MayLeadToLink = p.flag(ignoresHyphens), true
	p.findOwnDomain(record)
}

// findOwnDomain makes a link to another link of its domain lead to wherever that one arrives.
func (p *parsedRow) findOwnDomain(record *link.Record) {
	u := webaddr.Split(record.URL)
	mayBeLink := (len(u.Rest) > 1 || record.ForwardPath) && !strings.HasPrefix(u.Rest, "/-/")
	if mayBeLink && u.Host != "" && u.Host == record.Domain {
		record.SourceURL, record.URL, p.leadsToOwnDomain = record.URL, u.Rest, true
	}
}

var titleCut = fmt.Sprintf("The title was cut to %d characters.", link.MaxTitleLength)

func (p *parsedRow) readTitle(record *link.Record) {
	var isCut bool
	record.Title, isCut = mendTitle(p.text(title))
	if isCut {
		p.addNote(titleCut)
	}
}

// mendTitle mends a title that the core would refuse: an old link must not stop working over its title.
func mendTitle(typed string) (mended string, isCut bool) {
	mended = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, typed)
	if letters := []rune(mended); len(letters) > link.MaxTitleLength {
		return string(letters[:link.MaxTitleLength]), true
	}
	return mended, false
}

func (p *parsedRow) readLimit(record *link.Record) {
	limit := int(min(p.count(maxClicks), math.MaxInt32))
	if limit == 0 {
		if p.value(maxClicks) != "" {
			p.addLoss("A click limit of 0 is read as no limit.")
		}
		return
	}
	spent := record.Clicks
	if p.columns.product == fromLinkfold {
		spent = p.count(spentClicks)
	}
	record.MaxClicks = &limit
	record.Spent = int(min(spent, int64(limit)))
}

func (p *parsedRow) readStatus(record *link.Record) {
	isOwnColumn := !p.columns.product.writesStatus()
	switch strings.ToLower(strings.TrimSuffix(p.value(status), ".")) {
	case "", "active", "live", "hidden":
	case "archived", "deleted", "disabled", "deactivated", "inactive", "blocked":
		record.Archived = true
		if p.columns.product != fromLinkfold {
			p.addNote("The status is " + fault.Quote(p.text(status)) + ", so the link arrives archived.")
		}
	case "expired":
		if record.ExpiresAt == nil && record.MaxClicks == nil {
			p.addNote("The status says that the link has expired, but the row has no expiry, so it works again.")
		}
	case "scheduled":
		if record.ActiveFrom == nil {
			p.addNote("The status says that the link is scheduled, but the row has no start time, so it works at once.")
		}
	default:
		// A column that someone added may be about anything.
		if isOwnColumn {
			p.addLoss("A status that Linkfold does not know changes nothing, so the link works.")
		} else {
			p.check(status, errNotStatus)
		}
	}
}

func (p *parsedRow) readPassword(record *link.Record) {
	record.PasswordHash = p.text(passwordHash)
	had := isInUse(p.value(hasPassword))
	text := p.text(password)
	// Some tables only say whether there is a password, and "yes" must not become one.
	on, notFlag := parseFlag(text)
	switch {
	case bcryptHash.MatchString(p.text(hasPassword)):
		record.PasswordHash = p.text(hasPassword)
	case bcryptHash.MatchString(text):
		record.PasswordHash = text
	case text == "":
	case p.columns.product == fromDub && !p.columns.isTable: // its API gives the password itself, or null
		record.Password = text
	case on:
		had = true
	case notFlag == nil || isPlaceholder(text):
		p.addLoss("The password " + fault.Quote(strings.ToLower(text)) + " is read as no password, so the link is open.")
	default:
		record.Password = text
	}
	record.LacksPassword = had && !givesPassword(record)
	if record.LacksPassword {
		p.addNote("The link had a password that the file lacks, so it arrives archived. " +
			"Give it a password, then restore it.")
	}
}

// readTargeting turns destinations by device and by country into rules, in the order in which Dub tries them.
// It leaves out those that the core would refuse, since the link must still work for everyone else.
func (p *parsedRow) readTargeting(record *link.Record) {
	add := func(rule link.Rule) {
		switch {
		case rule.URL == "":
		case !webURL.MatchString(rule.URL):
			p.addNote("A destination for some visitors is no web address, so they get the main one.")
		case len(record.Rules) == link.MaxRules:
			p.addNote(fmt.Sprintf(
				"A link can have %d rules, so visitors from the last countries get the main URL.", link.MaxRules))
		default:
			record.Rules = append(record.Rules, rule)
		}
	}
	add(link.Rule{System: "iOS", URL: p.text(iosURL)})
	add(link.Rule{System: "Android", URL: p.text(androidURL)})
	for column := range p.columns.names {
		if country := p.columns.country(column); country != "" {
			add(link.Rule{Country: country, URL: p.textAt(column)})
		}
	}
}
