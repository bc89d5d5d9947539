package transfer

import (
	"slices"
	"strings"

	"linkfold/internal/link"
)

// product is the shortener that wrote a file.
type product string

const (
	noProduct    product = ""
	fromLinkfold product = "Linkfold"
	fromBitly    product = "Bitly"
	fromShlink   product = "Shlink"
	fromYOURLS   product = "YOURLS"
	fromDub      product = "Dub"
	fromKutt     product = "Kutt"
	fromGolink   product = "golink"
)

// ignoresCase reports whether the product, by default, finds a code in any letter case.
func (p product) ignoresCase() bool { return p == fromDub || p == fromGolink }

// defaults returns the switches that the product's links have unless their row says otherwise.
func (p product) defaults() link.Switches {
	return link.Switches{ForwardQuery: p == fromShlink || p == fromDub || p == fromGolink, ForwardPath: p == fromGolink}
}

// writesUTC reports whether the product leaves the offset off times that are in UTC.
func (p product) writesUTC() bool { return p == fromBitly || p == fromYOURLS || p == fromKutt }

// writesStatus reports whether a column of that name is the product's own, and so says whether a link works.
func (p product) writesStatus() bool { return p == fromLinkfold || p == fromBitly }

// isProvidersDomain reports whether host belongs to a shortening service, and so will never point here.
func isProvidersDomain(host string) bool {
	return slices.Contains([]string{
		"bit.ly", "bitly.com", "bitly.is", "j.mp", "dub.sh", "dub.link", "kutt.it", "kutt.to", "tinyurl.com",
		"rebrand.ly", "rb.gy", "t.ly", "ow.ly", "buff.ly", "is.gd", "cutt.ly", "goo.gl", "short.gy",
	}, host)
}

// recogniseProduct returns the product that wrote these columns, if any, and the names
// that have a meaning in its files only: in a mailing list, "address" and
// "source" are no short codes.
func recogniseProduct(names []string) (product, columnNames) {
	has := func(wanted ...string) bool {
		return !slices.ContainsFunc(wanted, func(name string) bool { return !slices.Contains(names, name) })
	}
	switch {
	case has("shorturl", "url", "isalias"):
		return fromLinkfold, columnNames{
			isAlias: "isalias", spentClicks: "spentclicks", archivedAt: "archivedat", botClicks: "botclicks",
			takenDown: "takendown", linkID: "id", passwordHash: "passwordhash", rules: "rules", owner: "owner",
			ignoresHyphens: "ignoreshyphens", version: "version",
		}
	case has("shortcode", "longurl"):
		return fromShlink, columnNames{
			clicks: "visitssummarynonbots", botClicks: "visitssummarybots",
			activeFrom: "metavalidsince", expiresAt: "metavaliduntil", maxClicks: "metamaxvisits",
			iosURL: "devicelongurlsios", androidURL: "devicelongurlsandroid",
		}
	case has("keyword", "url"):
		return fromYOURLS, columnNames{code: "keyword", createdAt: "timestamp"}
	case has("source", "target", "hits"):
		return fromYOURLS, columnNames{shortLink: "source"}
	case has("address", "target"):
		return fromKutt, columnNames{
			code: "address", shortLink: "link", title: "description", expiresAt: "expirein",
			hasPassword: "password", takenDown: "banned",
		}
	case has("short", "long"):
		return fromGolink, columnNames{destination: "long", code: "short", owner: "owner", lastEdit: "lastedit"}
	case has("shortlink", "destinationurl"), has("domain", "key", "url"):
		return fromDub, columnNames{code: "key", archivedAt: "disabledat", iosURL: "ios", androidURL: "android"}
	case has("link", "destinationurl"), has("link", "longurl"), has("bitlink"):
		return fromBitly, columnNames{shortLink: "link"}
	default:
		return noProduct, nil
	}
}

// confirmProduct holds a table's first rows against the product that its header suggests, since people give their own
// columns names such as Link, Keyword and Address too.
func (m *columnMap) confirmProduct(sample [][]string) {
	linkColumn := slices.Index(m.plainNames, "link")
	switch {
	case m.product == fromYOURLS || m.product == fromKutt:
		if mostly(sample, m.columnOf[code], isPhrase) {
			m.assign(noProduct, nil)
		}
	case m.product != fromBitly || slices.Contains(m.plainNames, "bitlink"):
	case mostly(sample, linkColumn, isLabel):
		m.assign(noProduct, nil)
	case !m.has(customLinks) && !m.has(clicks) && !mostly(sample, linkColumn, isOnBitly):
		m.assign(noProduct, columnNames{shortLink: "link"})
	}
}

// mostly reports whether more than half of a column's filled cells pass a test.
func mostly(rows [][]string, column int, test func(string) bool) bool {
	filled, passed := 0, 0
	for _, cells := range rows {
		if column < 0 || column >= len(cells) || isBlank(cells[column]) {
			continue
		}
		filled++
		if test(strings.TrimSpace(cells[column])) {
			passed++
		}
	}
	return 2*passed > filled
}

func isPhrase(text string) bool { return strings.Contains(text, " ") }

func isLabel(text string) bool {
	host, _ := splitAddress(text)
	return host == "" && !strings.HasPrefix(text, "/")
}

func isOnBitly(text string) bool {
	host, _ := splitAddress(text)
	return host == "bit.ly"
}

// country returns the country whose visitors a column of Dub's has the destination for, or "".
func (m *columnMap) country(column int) string {
	country, found := strings.CutPrefix(m.names[column], "geo.")
	if !found || m.product != fromDub {
		return ""
	}
	return country
}
