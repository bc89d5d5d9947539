package transfer

import (
	"slices"
	"strings"
	"unicode"

	"linkfold/internal/link"
)

// field is a part of a link that a column can hold.
type field int

const (
	destination field = iota
	shortLink
	customLinks
	code
	alias
	isAlias
	shortDomain
	title
	tags
	createdAt
	activeFrom
	expiresAt
	maxClicks
	spentClicks
	clicks
	botClicks
	archived
	archivedAt
	status
	takenDown
	hasPassword
	password
	passwordHash
	rules
	iosURL
	androidURL
	owner
	sharedWith
	ignoresHyphens
	version  // of the link when it was exported, by which an update knows of later edits
	linkID   // follows from the domain and the code, so nothing is lost by not reading it
	lastEdit // is no part of a link here, and so no loss either
	// firstSwitch is the field of allSwitches[0], and those of the other switches follow it.
	firstSwitch
)

var allSwitches = link.AllSwitches()

// columnNames gives each field's column names, best first, in the form that
// plainName makes and separated by spaces.
type columnNames []string

// commonNames are the names that mean the same in any file.
func commonNames() columnNames {
	names := columnNames{
		destination: "destinationurl longurl originalurl targeturl destination destinationlink longlink originallink " +
			"redirecturl url target link urls links",
		shortLink:   "shorturl shortlink bitlink shortenedurl shortenedlink",
		customLinks: "customlink customlinks custombitlink custombitlinks",
		code:        "shortcode code",
		alias:       "alias customalias slug customslug backhalf custombackhalf",
		shortDomain: "shortdomain domain",
		title:       "title linktitle",
		tags:        "tags tag",
		createdAt:   "createdat datecreated created creationdate createddate createdon",
		activeFrom:  "activefrom validsince validfrom startsat",
		expiresAt:   "expiresat expires expiry expiration expirydate expirationdate expireat expireson validuntil",
		maxClicks:   "maxclicks maxvisits clicklimit",
		clicks:      "clicks totalclicks clickcount visits visitscount visitcount hits engagements totalengagements",
		archived:    "archived",
		status:      "status",
		hasPassword: "haspassword",
		password:    "password",
		sharedWith:  "sharing sharedwith",
	}
	names = append(names, make(columnNames, int(firstSwitch)-len(names))...)
	for _, sw := range allSwitches {
		names = append(names, plainName(string(sw.Field)))
	}
	return names
}

// columnMap says which column holds which field.
type columnMap struct {
	product    product
	names      []string // as the file spells them
	plainNames []string // as plainName makes them
	columnOf   []int    // -1 where there is none
	utmColumns []utmColumn
	known      int  // how many columns hold a field
	isTable    bool // and not JSON
	// hasExactText is set in a workbook that Linkfold exported, where no spreadsheet makes a number of a title or tag.
	hasExactText bool
}

func newColumnMap(names []string) *columnMap {
	m := &columnMap{names: names}
	for _, name := range names {
		m.plainNames = append(m.plainNames, plainName(name))
	}
	m.assign(recogniseProduct(m.plainNames))
	m.utmColumns = m.findUTMColumns()
	return m
}

// assign gives each field its column, by the product's own names first and then by the common ones.
func (m *columnMap) assign(from product, ownNames columnNames) {
	m.product, m.known = from, 0
	common := commonNames()
	m.columnOf = slices.Repeat([]int{-1}, len(common))
	free := slices.Clone(m.plainNames)
	for _, words := range []columnNames{ownNames, common} {
		for f, candidates := range words {
			for name := range strings.FieldsSeq(candidates) {
				column := slices.Index(free, name)
				if column >= 0 && m.columnOf[f] < 0 {
					m.columnOf[f] = column
					free[column] = ""
					m.known++
				}
			}
		}
	}
}

// plainName makes "Created at", "createdAt" and "CREATED_AT (UTC)" alike.
func plainName(name string) string {
	name = strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
	return strings.TrimSuffix(name, "utc")
}

func (m *columnMap) has(f field) bool { return m.columnOf[f] >= 0 }

// namesLinks reports whether there is a column by which a row can name a link that exists.
func (m *columnMap) namesLinks() bool { return m.has(shortLink) || m.has(code) || m.has(alias) }

// isResults reports whether the table ends in the two columns that the results of an import add.
func (m *columnMap) isResults() bool {
	own := len(m.names) - addedColumns
	return own > 0 && slices.Equal(m.names[own:], []string{shortURLColumn, problemColumn})
}

// ownColumns is the number of columns, without those that the results of an earlier import added.
func (m *columnMap) ownColumns() int {
	if m.isResults() {
		return len(m.names) - addedColumns
	}
	return len(m.names)
}

// isUsed reports whether a column's cells become part of a link.
func (m *columnMap) isUsed(column int) bool {
	return m.holdsField(column) || m.country(column) != "" ||
		slices.ContainsFunc(m.utmColumns, func(c utmColumn) bool { return c.column == column })
}

// holdsField reports whether a column holds one of the fields.
func (m *columnMap) holdsField(column int) bool { return slices.Contains(m.columnOf, column) }

// isInUTC reports whether a field's times are in UTC whatever zone the user is in.
func (m *columnMap) isInUTC(f field) bool {
	return m.product.writesUTC() || strings.Contains(strings.ToUpper(m.names[m.columnOf[f]]), "UTC")
}
