package store

import (
	"context"
	"maps"
	"reflect"
	"slices"

	"linkfold/internal/link"
)

// editedLink is a link that changes and stays in its table.
type editedLink struct{ before, after *link.Link }

// pairEdits takes out of a Write's lists the links that are removed from a table and added to it again.
// On shards it takes none, since Spider garbles an upsert of several rows that leaves out a column.
func (tx *Tx) pairEdits(remove, add []*link.Link) (edited []editedLink, removed, added []*link.Link) {
	if len(remove) == 0 || tx.store.sharded {
		return nil, remove, add
	}
	earlier := make(map[link.Key]*link.Link, len(remove))
	for _, l := range remove {
		earlier[l.Key] = l
	}
	for _, after := range add {
		if before := earlier[after.Key]; before != nil && before.IsArchived() == after.IsArchived() {
			edited = append(edited, editedLink{before, after})
			delete(earlier, after.Key)
		} else {
			added = append(added, after)
		}
	}
	return edited, slices.Collect(maps.Values(earlier)), added
}

// editLinks sets only the columns that differ in one of the links, so that most edits touch none of a link's seven
// indexes. The rows must be locked.
func (tx *Tx) editLinks(ctx context.Context, edited []editedLink) error {
	if len(edited) == 0 {
		return nil
	}
	var untagged, tagged []*link.Link
	rows, changed, fields := map[string][]fullLinkRow{}, map[string]bool{}, fieldsOf[fullLinkRow]()
	for _, edit := range edited {
		before, err := newLinkRow(edit.before)
		if err != nil {
			return err
		}
		after, err := newLinkRow(edit.after)
		if err != nil {
			return err
		}
		from, to := appendValues(nil, reflect.ValueOf(before), fields), appendValues(nil, reflect.ValueOf(after), fields)
		for i, field := range fields {
			if !changed[field.Name] && !reflect.DeepEqual(from[i], to[i]) {
				changed[field.Name] = true
			}
		}
		table := tableOf(edit.after.IsArchived())
		rows[table] = append(rows[table], after)
		if !slices.Equal(newTagRows(edit.before), newTagRows(edit.after)) {
			untagged, tagged = append(untagged, edit.before), append(tagged, edit.after)
		}
	}
	update := tx.store.dialect.upsert([]string{"code", "domain_id"}, slices.Sorted(maps.Keys(changed))...)
	for table, rows := range rows {
		if err := insertRows(ctx, tx.conn, table, rows, update); err != nil {
			return err
		}
	}
	if err := tx.removeTags(ctx, untagged); err != nil {
		return err
	}
	return tx.addTags(ctx, tagged)
}
