package transfer

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"linkfold/internal/account"
	"linkfold/internal/fault"
	"linkfold/internal/link"
)

// address is one of a row's short addresses, and the link that it names.
type address struct {
	record link.Record
	key    link.Key
	// found is nil if the actor can see no such link.
	found *link.Link
	// lookalike is a link whose code a spreadsheet would write as this one.
	lookalike *link.Link
}

// firstRow is the row of a file that named a link first.
type firstRow struct {
	line    uint32
	content uint32
}

// findAddresses returns the addresses of each row. It reads no other cells, since those need not be fit for a new link.
func (im *importRun) findAddresses(ctx context.Context, rows []parsedRow) ([][]address, error) {
	addresses := make([][]address, len(rows))
	var keys []link.Key
	var targets []**link.Link
	for i := range rows {
		addresses[i] = im.addressesOf(&rows[i])
		for n := range addresses[i] {
			a := &addresses[i][n]
			keys, targets = append(keys, a.key), append(targets, &a.found)
			if !rows[i].hasCodeAlone() {
				continue
			}
			for _, other := range codesBehind(a.key.Code) {
				keys, targets = append(keys, link.Key{DomainID: a.key.DomainID, Code: other}), append(targets, &a.lookalike)
			}
		}
	}
	for chunk := range slices.Chunk(keys, link.MaxBatch) {
		links, err := im.Links.FindMany(ctx, im.actor, chunk)
		if err != nil {
			return nil, err
		}
		for i, l := range links {
			*targets[i] = cmp.Or(*targets[i], l)
		}
		targets = targets[len(chunk):]
	}
	return addresses, nil
}

func (im *importRun) addressesOf(p *parsedRow) []address {
	if p.isUnreadable || p.skipReason != "" {
		return nil
	}
	scratch := p.afresh()
	var addresses []address
	for _, record := range scratch.recordsByAddress(link.Record{Draft: link.Draft{Domain: p.value(shortDomain)}}) {
		if name := strings.Trim(cmp.Or(record.Code, record.Alias), "/"); name != "" {
			key := link.Key{DomainID: im.mapDomain(record.Domain).id, Code: name}
			addresses = append(addresses, address{record: record, key: key})
		}
	}
	return addresses
}

// hasCodeAlone reports whether the row lacks a short link, which unlike a code comes through a spreadsheet unharmed.
func (p *parsedRow) hasCodeAlone() bool { return p.columns.isTable && p.text(shortLink) == "" }

// whyUnclear says why it is not certain which link an address means, if so.
func (im *importRun) whyUnclear(p *parsedRow, a *address) string {
	const useShortLink = " Give the whole short link in a column named short url."
	typed := fault.Quote(a.key.Code)
	switch {
	case a.lookalike != nil:
		return fmt.Sprintf("A spreadsheet may have made %s of the code %s.", typed, fault.Quote(a.lookalike.Code)) +
			useShortLink
	case a.found == nil && p.hasCodeAlone() && convertedCode.MatchString(a.key.Code):
		return "The code " + typed + " looks like a number or date that a spreadsheet made of another." + useShortLink
	case a.found != nil && im.mapDomain(a.record.Domain).unregistered && !p.mayDescribe(a.found):
		return fmt.Sprintf("%s is no domain here, and %s seems to be another link. To change it, give its own domain.",
			fault.Quote(a.record.Domain), a.found.ShortURL)
	}
	return ""
}

// mayDescribe reports whether a row from a foreign domain has more in common with a link than its code.
func (p *parsedRow) mayDescribe(l *link.Link) bool {
	return l.Door == account.DoorImport && !l.ImportedWithoutCode || l.URL == p.text(destination) ||
		timeLikeness(p.value(createdAt), l.CreatedAt, p.order, time.UTC) != different
}

// whyRenamed says why a row's short link does not agree with its code or domain, if so.
func (im *importRun) whyRenamed(p *parsedRow) string {
	const advice = " does not agree with the short link, and a link's address never changes. " +
		"To make a new link, empty the short link."
	scratch := p.afresh()
	host, path := scratch.splitShortLink(shortLink, p.text(shortLink))
	typed, home := p.text(code), p.value(shortDomain)
	isDamaged := mayBecome(path, typed) || formulaError.MatchString(typed)
	typed = strings.TrimPrefix(typed, "'")
	switch {
	case path == "":
	case typed != "" && !isDamaged && !strings.HasSuffix(strings.ToLower("/"+path), strings.ToLower("/"+typed)):
		return p.describeCell(code) + advice
	case host != "" && home != "" && !strings.EqualFold(home, "default") && im.mapDomain(host).id != im.mapDomain(home).id:
		return p.describeCell(shortDomain) + advice
	}
	return ""
}

// claim notes that a row names a link. For a later row it returns the first one's line, and whether they say the same.
// Only the first row counts, so that importing the file again changes nothing more.
func (im *importRun) claim(p *parsedRow, key link.Key) (line int, agrees bool) {
	var cells strings.Builder
	for f := range p.columns.columnOf {
		cells.WriteString(p.text(field(f)) + "\x00")
	}
	fmt.Fprint(&cells, p.utmParameters())
	// Half of the hash is enough to tell two rows apart.
	this := firstRow{line: uint32(p.place.Line), content: uint32(hashOf(cells.String()))}
	first, isNamed := im.firstRows[hashOf(key)]
	if !isNamed {
		im.firstRows[hashOf(key)] = this
	}
	return int(first.line), first.content == this.content
}
