package transfer

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"linkfold/internal/link"
)

// rowDigest stands for a row without a code. It is stored with the link, so what goes into it must never change.
type rowDigest [16]byte

// digest depends on what a row says, not on where it stands or how it is spelled, so a mended or sorted file finds its
// links again. The unused cells of a personal link count too, since only those tell this recipient from another.
func (im *importRun) digest(p *parsedRow) rowDigest {
	record := p.asWritten
	limit := 0
	if record.MaxClicks != nil {
		limit = *record.MaxClicks
	}
	var recipient []string
	if isPersonal(record) {
		recipient = p.unused()
	}
	// The password itself stays out, because the digest is a fast hash.
	content := fmt.Appendf(nil, "%q %q %q %q %d %d %d %d %t %t %t %t %q %q",
		record.URL, im.mapDomain(p.records[0].Domain).domain, record.Title, record.Tags,
		micros(record.ActiveFrom), micros(record.ExpiresAt), micros(record.CreatedAt), limit, givesPassword(record),
		record.ForwardQuery, record.Permanent, record.Archived || record.LacksPassword,
		record.Rules, recipient,
	)
	// Any further switch counts only when it is set, so that a row without it keeps its digest.
	further := record.Switches
	further.ForwardQuery, further.Permanent = false, false
	for _, sw := range allSwitches {
		if sw.IsSet(further) {
			content = fmt.Appendf(content, " %s=%q", sw.Field, sw.Text(further))
		}
	}
	if record.Sharing != nil && record.Sharing.IsShared() {
		content = fmt.Appendf(content, " %s=%q", link.FieldSharing, record.Sharing)
	}
	// The options' tags stay out, so that a run with other tags makes no link twice.
	if im.options.EachRow && !isPersonal(record) {
		content = fmt.Appendf(content, " each=%q", p.namedUnusedCells())
	}
	sum := sha256.Sum256(content)
	return rowDigest(sum[:len(rowDigest{})])
}

// namedUnusedCells returns the filled cells that become no part of the link, each with its column's name, in an order
// that does not depend on the columns'.
func (p *parsedRow) namedUnusedCells() []string {
	var cells []string
	for column, name := range p.columns.plainNames[:p.columns.ownColumns()] {
		if cell := p.textAt(column); cell != "" && !p.columns.isUsed(column) {
			cells = append(cells, name+"="+cell)
		}
	}
	slices.Sort(cells)
	return cells
}

// getsOwnLink reports whether a row without a code shares its link with no other.
func (im *importRun) getsOwnLink(p *parsedRow) bool {
	return im.options.EachRow || isPersonal(p.asWritten)
}

// isPersonal reports whether equal rows get a link each, as the recipients of a one-time link must.
func isPersonal(record *link.Record) bool { return record.MaxClicks != nil || givesPassword(record) }

func givesPassword(record *link.Record) bool {
	return record.Password != "" || record.PasswordHash != ""
}

func micros(t *time.Time) int64 {
	if t == nil {
		return 0
	}
	return t.UnixMicro()
}
