package transfer

import (
	"slices"
	"strings"
	"unicode"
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
	domain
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
	forwardQuery
	permanent
	rules
	owner
	linkID // follows from the domain and the code, so nothing is lost by not reading it
	fieldCount
)

// vocabulary gives each field's column names, best first, in the form that
// plainName makes and separated by spaces.
type vocabulary [fieldCount]string

// commonNames are the names that mean the same in any file.
func commonNames() vocabulary {
	return vocabulary{
		destination: "destinationurl longurl originalurl targeturl destination destinationlink longlink originallink " +
			"redirecturl url target link urls links",
		shortLink:    "shorturl shortlink bitlink shortenedurl shortenedlink",
		customLinks:  "customlink customlinks custombitlink custombitlinks",
		code:         "shortcode code",
		alias:        "alias customalias slug customslug backhalf custombackhalf",
		domain:       "shortdomain domain",
		title:        "title linktitle",
		tags:         "tags tag",
		createdAt:    "createdat datecreated created creationdate createddate createdon",
		activeFrom:   "activefrom validsince validfrom startsat",
		expiresAt:    "expiresat expires expiry expiration expirydate expirationdate expireat expireson validuntil",
		maxClicks:    "maxclicks maxvisits clicklimit",
		clicks:       "clicks totalclicks clickcount visits visitscount visitcount hits engagements totalengagements",
		archived:     "archived",
		status:       "status",
		hasPassword:  "haspassword",
		password:     "password",
		forwardQuery: "forwardquery",
		permanent:    "permanent",
	}
}

// The products that a file can come from.
const (
	fromLinkfold = "Linkfold"
	fromBitly    = "Bitly"
	fromShlink   = "Shlink"
	fromYOURLS   = "YOURLS"
	fromDub      = "Dub"
	fromKutt     = "Kutt"
	fromGolink   = "golink"
)

// recognise returns the product that wrote these columns, if any, and the names
// that have a meaning in its files only: in a mailing list, "address" and
// "source" are no short codes.
func recognise(names []string) (string, vocabulary) {
	has := func(wanted ...string) bool {
		return !slices.ContainsFunc(wanted, func(name string) bool { return !slices.Contains(names, name) })
	}
	switch {
	case has("shorturl", "url", "isalias"):
		return fromLinkfold, vocabulary{
			isAlias: "isalias", spentClicks: "spentclicks", archivedAt: "archivedat", botClicks: "botclicks", takenDown: "takendown",
			linkID: "id", passwordHash: "passwordhash", rules: "rules", owner: "owner",
		}
	case has("shortcode", "longurl"):
		return fromShlink, vocabulary{
			clicks: "visitssummarynonbots", botClicks: "visitssummarybots",
			activeFrom: "metavalidsince", expiresAt: "metavaliduntil", maxClicks: "metamaxvisits",
		}
	case has("keyword", "url"):
		return fromYOURLS, vocabulary{code: "keyword", createdAt: "timestamp"}
	case has("source", "target", "hits"):
		return fromYOURLS, vocabulary{shortLink: "source"}
	case has("address", "target"):
		return fromKutt, vocabulary{
			code: "address", shortLink: "link", title: "description", expiresAt: "expirein",
			hasPassword: "password", takenDown: "banned",
		}
	case has("short", "long"):
		return fromGolink, vocabulary{destination: "long", alias: "short"}
	case has("shortlink", "destinationurl"), has("domain", "key", "url"):
		return fromDub, vocabulary{code: "key", hasPassword: "password"}
	case has("link", "destinationurl"), has("link", "longurl"), has("bitlink"):
		return fromBitly, vocabulary{shortLink: "link"}
	default:
		return "", vocabulary{}
	}
}

// layout says which column holds which field.
type layout struct {
	product string
	names   []string        // as the file spells them
	columns [fieldCount]int // -1 where there is none
	isTable bool            // and not JSON
}

func newLayout(names []string) *layout {
	plain := make([]string, len(names))
	for i, name := range names {
		plain[i] = plainName(name)
	}
	product, ownNames := recognise(plain)
	l := &layout{product: product, names: names}
	for f := range l.columns {
		l.columns[f] = -1
	}
	for _, words := range []vocabulary{ownNames, commonNames()} {
		for f, candidates := range words {
			for name := range strings.FieldsSeq(candidates) {
				if column := slices.Index(plain, name); column >= 0 && l.columns[f] < 0 {
					l.columns[f], plain[column] = column, ""
				}
			}
		}
	}
	return l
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

func (l *layout) has(f field) bool { return l.columns[f] >= 0 }

// known counts the columns that hold a field.
func (l *layout) known() int {
	n := 0
	for f := range fieldCount {
		if l.has(f) {
			n++
		}
	}
	return n
}

// ignored names the columns that hold no field.
func (l *layout) ignored() []string {
	var names []string
	for column, name := range l.names {
		if !slices.Contains(l.columns[:], column) && !isBlank(name) {
			names = append(names, strings.TrimSpace(name))
		}
	}
	return names
}
