package transfer

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"linkfold/internal/fault"
	"linkfold/internal/link"
	"linkfold/internal/text"
)

// updateBatch edits the links that a batch's rows name, and makes those that do not exist.
func (im *importRun) updateBatch(ctx context.Context, b *batch) error {
	addresses, err := im.findAddresses(ctx, b.rows)
	if err != nil {
		return err
	}
	var edits []*rowEdit
	for i := range b.rows {
		p := &b.rows[i]
		im.splitRow(p, addresses[i])
		edits = append(edits, p.edits...)
		if err := im.addRecords(ctx, b, p); err != nil {
			return err
		}
	}
	if err := im.respectLaterEdits(ctx, edits); err != nil {
		return err
	}
	if err := im.createLinks(ctx, b); err != nil {
		return err
	}
	return im.revise(ctx, append(edits, im.editsOfFoundLinks(b)...))
}

// splitRow gives a row an edit for each link that it names, and leaves it the records of the others.
func (im *importRun) splitRow(p *parsedRow, addresses []address) {
	if len(addresses) == 0 {
		return
	}
	unclear := im.whyRenamed(p)
	for i := range addresses {
		unclear = cmp.Or(unclear, im.whyUnclear(p, &addresses[i]))
	}
	if unclear != "" {
		p.records, p.mistake = nil, unclear
		return
	}
	var fresh []link.Record
	for i, a := range addresses {
		if a.found != nil {
			a.key = a.found.Key
		}
		// A row may name one link twice, as by its code and by its alias in another letter case.
		if slices.ContainsFunc(p.edits, func(e *rowEdit) bool { return e.Link.Key == a.key }) {
			continue
		}
		switch line, agrees := im.claim(p, a.key); {
		case line > 0 && !agrees:
			p.records, p.edits = nil, nil
			first := Place{Line: line, IsRow: p.place.IsRow}
			p.mistake = fmt.Sprintf("The same link has other values in %s, and only the first row counts.", first)
			return
		case a.found == nil && i < len(p.records):
			fresh = append(fresh, p.records[i])
		case a.found != nil && line > 0:
			p.edits = append(p.edits, newRowEdit(p, a.found))
		case a.found != nil:
			p.edits = append(p.edits, im.compareRow(p, a.found))
		}
	}
	// Cells that would not do for a new link are no mistake in a row that makes none.
	if !slices.ContainsFunc(addresses, func(a address) bool { return a.found == nil }) {
		p.mistake = ""
	}
	p.keepRecords(fresh)
}

// keepRecords leaves a row with the records of the links that it still has to make.
func (p *parsedRow) keepRecords(fresh []link.Record) {
	p.records = fresh
	if len(p.edits) == 0 {
		if p.text(destination) == "" {
			p.mistake = "The row names no link that you can see, and has no destination for a new one."
		}
		return
	}
	// The row's clicks came with the link that is here.
	for i := range fresh {
		fresh[i].Clicks, fresh[i].BotClicks = 0, 0
	}
}

// editsOfFoundLinks gives the options' tags to the links that rows without a code got from an earlier import.
func (im *importRun) editsOfFoundLinks(b *batch) []*rowEdit {
	var edits []*rowEdit
	for i := range b.rows {
		p := &b.rows[i]
		if p.asWritten == nil || len(p.records) == 0 {
			continue
		}
		result := b.results[p.firstRecord]
		isFound := result.Err == nil && !result.Created && superseded(&b.records[p.firstRecord], result) == ""
		if !isFound || !im.lacksTags(result.Link) {
			continue
		}
		e := newRowEdit(p, result.Link)
		line, _ := im.claim(p, result.Link.Key)
		e.addsTags = line == 0
		p.records, p.edits, edits = nil, []*rowEdit{e}, append(edits, e)
	}
	return edits
}

// lacksTags reports whether a link is without one of the tags that the options give to all.
func (im *importRun) lacksTags(l *link.Link) bool {
	return slices.ContainsFunc(im.options.Tags, func(wanted string) bool { return !hasTag(l.Tags, wanted) })
}

func hasTag(names []string, wanted string) bool {
	return slices.ContainsFunc(names, func(tag string) bool { return text.Fold(tag) == text.Fold(wanted) })
}

// revise hands the core the edits that ask for something, and gives each its result.
func (im *importRun) revise(ctx context.Context, edits []*rowEdit) error {
	var asking []*rowEdit
	for _, e := range edits {
		if err := im.completeEdit(ctx, e); err != nil {
			return err
		}
		if e.row.mistake == "" && (len(e.Fields) > 0 || e.Archived != nil) {
			asking = append(asking, e)
		}
	}
	submit := im.Links.Revise
	if im.options.DryRun {
		submit = im.Links.CheckRevise
	}
	for chunk := range slices.Chunk(asking, link.MaxBatch) {
		revisions := make([]link.Revision, len(chunk))
		for i, e := range chunk {
			revisions[i] = e.Revision
		}
		results, err := submit(ctx, im.actor, revisions)
		if err != nil {
			return err
		}
		for i, result := range results {
			if known := fault.From(result.Err); result.Err != nil && (known == nil || known.Code == fault.Unavailable) {
				return result.Err
			}
			chunk[i].result = result
		}
	}
	return nil
}

// completeEdit turns the wishes that are left into the edit's revision.
func (im *importRun) completeEdit(ctx context.Context, e *rowEdit) error {
	for _, w := range e.wishes {
		w.grant()
		if w.field != ownerField && w.field != statusField {
			e.Fields = append(e.Fields, w.field)
		}
	}
	// A golink destination's placeholders mean nothing to a link that does not forward paths.
	if e.row.columns.product == fromGolink && e.asks(link.FieldURL) && !e.Link.ForwardPath {
		e.Values.ForwardPath, e.Fields = true, append(e.Fields, link.FieldForwardPath)
	}
	if e.addsTags && len(im.options.Tags) > 0 && (im.lacksTags(e.Link) || e.asks(link.FieldTags)) {
		e.Values.AddTags, e.Fields = im.options.Tags, append(e.Fields, link.FieldAddTags)
	}
	if e.Archived != nil && !*e.Archived && !e.mayWorkAgain() {
		e.Archived = nil
	}
	return im.findNewOwner(ctx, e)
}

func (e *rowEdit) asks(f link.Field) bool { return slices.Contains(e.Fields, f) }

func (e *rowEdit) refuse(message string) { e.row.mistake = cmp.Or(e.row.mistake, message) }

// mayWorkAgain reports whether an archived link would be of use outside the archive, and otherwise notes why not.
func (e *rowEdit) mayWorkAgain() bool {
	switch l := e.Link; {
	case l.PasswordHash == link.UnknownPassword && l.CanManage && !e.asks(link.FieldPassword):
		e.row.addNote("The link stays archived until it is given a password.")
	case l.ArchivedByJob && !e.asks(link.FieldExpiresAt) && !e.asks(link.FieldMaxClicks):
		e.row.addNote("The link has ended, and stays archived until it is given another expiry or click limit.")
	default:
		return true
	}
	return false
}

// findNewOwner never makes a user, since a slip of the keys would then take a link away from everybody.
func (im *importRun) findNewOwner(ctx context.Context, e *rowEdit) error {
	if e.newOwner == "" {
		return nil
	}
	if im.options.Owners == nil || !im.actor.IsAdmin() {
		e.row.addNote("The link stays with " + fault.Quote(e.Link.Owner.Name) +
			". Only an admin's import that keeps the file's owners gives links away.")
		return nil
	}
	user, isKnown := im.recipients[e.newOwner]
	if !isKnown {
		var err error
		user, err = im.options.Owners.UserByName(ctx, im.actor, e.newOwner)
		if err != nil && !fault.Is(err, fault.NotFound) && !fault.Is(err, fault.InvalidInput) {
			return err
		}
		im.recipients[strings.Clone(e.newOwner)] = user
	}
	if user.ID == 0 {
		e.refuse("There is no user named " + fault.Quote(e.newOwner) + " to give the link to.")
		return nil
	}
	e.Values.OwnerID, e.Fields = user.ID, append(e.Fields, link.FieldOwner)
	return nil
}

// adoptExportColumns lets an update read an export from which so many columns were deleted that it is taken for none.
func (m *columnMap) adoptExportColumns() {
	if m.product != noProduct || !m.namesLinks() {
		return
	}
	for f, name := range map[field]string{version: "version", rules: "rules"} {
		if column := slices.Index(m.names, name); column >= 0 && !m.holdsField(column) {
			m.columnOf[f] = column
		}
	}
}

// updateRows reads rows for an update.
type updateRows struct {
	rowReader
	// last are the columns of the row before. Rows share them, so they are changed only before the first is returned.
	last *columnMap
}

func (u *updateRows) next() (row, error) {
	r, err := u.rowReader.next()
	if r.columns != nil && r.columns != u.last {
		u.last = r.columns
		r.columns.adoptExportColumns()
	}
	return r, err
}
