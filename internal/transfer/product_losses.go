package transfer

import (
	"slices"
	"strings"

	"linkfold/internal/link"
)

// What a product's links did that its file does not tell, or that no link does here.
const (
	shlinkTableLoss = "Shlink's CSV has no column for visit limits, start times or expiry, so links that had them " +
		"arrive open. Shlink's API has them. To keep them, import its answer instead: " +
		"curl -H 'X-Api-Key: KEY' 'https://YOUR-SHLINK/rest/v3/short-urls?itemsPerPage=-1' > shlink.json"
	dubTableLoss = "Dub's CSV has no column for passwords, expiry or targeting, so links that had them arrive open. " +
		"Dub's API has them. To keep them, import its answer instead, with page=2 and so on added to the same file: " +
		"curl -H 'Authorization: Bearer KEY' 'https://api.dub.co/links?showArchived=true&page=1' >> dub.json"
)

// fileLoss returns what all the links under these columns lose, or "".
func (m *columnMap) fileLoss() string {
	switch {
	case m.product == fromShlink && (!m.has(maxClicks) || !m.has(expiresAt)):
		return shlinkTableLoss
	case m.product == fromDub && (!m.has(password) || !m.has(expiresAt)):
		return dubTableLoss
	}
	return ""
}

// lostFeatures are the columns that tell of something which a link cannot do here.
var lostFeatures = []struct {
	product product
	column  string
	loss    string
}{
	{fromShlink, "hasredirectrules", "Shlink's redirect rules are not in the file, so their visitors get the main URL."},
	{fromShlink, "devicelongurlsdesktop", "A destination for desktop computers does not come along."},
	{fromDub, "expiredurl", "A link's own page for after its expiry does not come along."},
	{fromDub, "rewrite", "Cloaked links become ordinary redirects."},
	{fromDub, "proxy", "Custom previews do not come along."},
	{fromDub, "testvariants", "A/B tests do not come along, so their visitors get the main URL."},
	{fromDub, "trackconversion", "Conversion tracking does not come along."},
	{fromBitly, "deeplinks", "Deep links into apps do not come along."},
}

// findLosses adds to the row what its link did in its product and will not do here.
func (p *parsedRow) findLosses(record *link.Record) {
	from := p.columns.product
	for _, feature := range lostFeatures {
		if feature.product == from && isInUse(p.textAt(slices.Index(p.columns.plainNames, feature.column))) {
			p.addLoss(feature.loss)
		}
	}
	if (from == fromDub || from == fromBitly) && p.flag(archived) {
		p.addLoss("Archived links arrive archived, which here means that they do not redirect until they are restored.")
	}
	if (from == fromShlink || from == fromDub) && record.ForwardQuery && strings.Contains(record.URL, "?") {
		p.addLoss("Where a visitor's query and the destination have the same parameter, only the destination's is kept.")
	}
}

// isInUse reports whether a cell has anything but a way of saying "no".
func isInUse(text string) bool {
	on, err := parseFlag(text)
	return !isNothing(text) && text != "[]" && (on || err != nil)
}
