package transfer

import (
	"context"
	"slices"

	"linkfold/internal/fault"
)

// mergedCell is a cell that also stands for those below it, down to a row.
type mergedCell struct {
	sheetCell
	bottom int
}

// addMerge notes cells that are merged across rows. A sheet lists them after its rows.
func (s *sheet) addMerge(ctx context.Context, e *element) error {
	merged, err := s.parseArea(e.attribute("ref"))
	if err != nil || merged.bottom <= merged.top {
		return err
	}
	s.mergeBottoms[placeOf(merged.left, merged.top)] = int32(merged.bottom)
	return s.book.memory.add(ctx, hashEntryBytes)
}

// fillMerged gives a row the cells that reach down into it. A file holds such a value only in its first row, although
// people see it in all of them.
func (r *sheetReader) fillMerged(row *sheetRow) error {
	if len(r.mergeBottoms) == 0 {
		return nil
	}
	r.merged = slices.DeleteFunc(r.merged, func(m mergedCell) bool { return m.bottom < row.Number })
	cells, bytes := make([]sheetCell, 0, len(r.merged)+len(row.Cells)), 0
	for _, m := range r.merged {
		cells, bytes = append(cells, m.sheetCell), bytes+len(m.Text)+len(m.Link)
	}
	r.mergedBytes += bytes
	if bytes > maxRowBytes || r.mergedBytes > maxUnpackedBytes || len(r.merged) > r.width() {
		return badFile("The merged cells of the sheet %s cover too much. Unmerge them.", fault.Quote(r.name))
	}
	for _, c := range row.Cells {
		if bottom, isMerged := r.mergeBottoms[placeOf(c.Column, row.Number)]; isMerged {
			r.merged = append(r.merged, mergedCell{c, int(bottom)})
		}
	}
	// A merged cell comes first in its column, and so hides what was typed beneath it.
	cells = append(cells, row.Cells...)
	slices.SortStableFunc(cells, func(a, b sheetCell) int { return a.Column - b.Column })
	row.Cells = slices.CompactFunc(cells, func(a, b sheetCell) bool { return a.Column == b.Column })
	return nil
}
