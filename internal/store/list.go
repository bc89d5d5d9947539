package store

import (
	"context"
	"unicode"

	"linkfold/internal/link"
)

// ordering is a link.Order in SQL.
type ordering struct {
	columns []string
	// past is the comparison that later rows pass, before the one that earlier rows pass, and direction formats a
	// column for ORDER BY.
	past, before, direction string
}

func orderingOf(order link.Order) ordering {
	columns := []string{"popularity", "created_at", "code", "domain_id"}
	switch order {
	case link.MostClicked:
		return ordering{columns: columns, past: "<", before: ">", direction: "%s DESC"}
	case link.Oldest:
		return ordering{columns: columns[1:], past: ">", before: "<", direction: "%s"}
	default:
		return ordering{columns: columns[1:], past: "<", before: ">", direction: "%s DESC"}
	}
}

// clause is the ORDER BY, with a prefix for each column.
func (o ordering) clause(prefix string) string {
	return " ORDER BY " + formatColumns(o.columns, prefix+o.direction)
}

// compare is the condition that the row of the table named d lies past or before a position.
func (o ordering) compare(d dialect, op string, position *link.Position) (string, []any) {
	columns := convert(o.columns, func(column string) string { return "d." + column })
	values := []any{position.Popularity, micros(position.CreatedAt), position.Code, position.DomainID}
	return d.after(columns, op, values[len(values)-len(columns):])
}

// ListLinks implements link.Store.
func (s *Store) ListLinks(
	ctx context.Context, selection link.Selection, order link.Order, after *link.Position, limit int,
) ([]*link.Link, error) {
	var links []*link.Link
	for _, part := range sectionsOf(selection, after) {
		if len(links) == limit {
			break
		}
		if part == otherLinks && after != nil && after.Named {
			after = nil
		}
		listings, err := s.listings(ctx, selection, part)
		if err != nil {
			return nil, err
		}
		found, err := s.readPage(ctx, listings, order, after, limit-len(links))
		if err != nil {
			return nil, err
		}
		links = append(links, found...)
	}
	byKey := make(map[link.Key]*link.Link, len(links))
	for _, l := range links {
		byKey[l.Key] = l
	}
	return links, s.addOwnersAndClicks(ctx, byKey)
}

// readPage returns the first links of the listings together. One statement reads both tables, so that a link that is
// moving from one to the other is seen once.
func (s *Store) readPage(
	ctx context.Context, listings []*listing, order link.Order, after *link.Position, limit int,
) ([]*link.Link, error) {
	if len(listings) == 0 {
		return nil, nil
	}
	var (
		queries []string
		args    []any
		slow    bool
	)
	for _, q := range listings {
		p, err := s.planPage(ctx, q, order, after, limit)
		if err != nil {
			return nil, err
		}
		query, more := s.pageQuery(q.after(s.dialect, order, after), p, order)
		queries = append(queries, query)
		args = append(append(args, more...), limit)
		slow = slow || p.slow
	}
	query, orderBy := queries[0], orderingOf(order).clause("")
	if len(queries) > 1 {
		query = "SELECT * FROM (" + queries[0] + ") a UNION ALL SELECT * FROM (" + queries[1] + ") b"
		query += orderBy + " LIMIT ?"
		args = append(args, limit)
	}
	if slow {
		return s.scanner.scanLinks(ctx, s.dialect.interruptible(query, orderBy), args...)
	}
	return s.scanLinks(ctx, query, args...)
}

// pageQuery returns the query for a listing's first links. It takes their number as one more argument.
func (s *Store) pageQuery(q *listing, p plan, order link.Order) (string, []any) {
	by, columns := orderingOf(order), columnNames(fieldsOf[linkRow]())
	from, args := q.from(s.dialect, p)
	if p.table == q.table && p.ordered && !q.has(^(p.seeks | byPosition)) {
		return "SELECT " + formatColumns(columns, "d.%s") + from + by.clause("d.") + " LIMIT ?", args
	}
	sorted := "d."
	if !p.ordered && q.joined(p) != "" {
		// Both tables have these columns. Given d's, MySQL would sort first, and then jump about in j.
		sorted = "j."
	}
	// The page is chosen by its keys, so that an index can answer alone and a sort moves no whole rows.
	keys := "SELECT " + formatColumns(by.columns, sorted+"%s") + from + by.clause(sorted) + " LIMIT ?"
	return "SELECT " + formatColumns(columns, "l.%s") + " FROM (" + keys + ") k" + s.dialect.joinInOrder() + q.table +
		" l" + s.dialect.usePrimaryKey() + " ON l.code = k.code AND l.domain_id = k.domain_id" + by.clause("k."), args
}

// CountLinks implements link.Store.
func (s *Store) CountLinks(ctx context.Context, selection link.Selection) (int64, error) {
	var total int64
	for _, part := range sectionsOf(selection, nil) {
		listings, err := s.listings(ctx, selection, part)
		if err != nil {
			return 0, err
		}
		for _, q := range listings {
			p, err := s.planCount(ctx, q)
			if err != nil {
				return 0, err
			}
			from, args := q.from(s.dialect, p)
			count, err := selectOne[int64](ctx, s.readerFor(p), "SELECT COUNT(*)"+from, args...)
			if err != nil {
				return 0, err
			}
			total += count
		}
	}
	return total, nil
}

// Tags implements link.Store.
func (s *Store) Tags(ctx context.Context, ownerID int64, prefix string, limit int) ([]link.TagCount, error) {
	const firstTag = teamTag + " " // Every tag that a user gave sorts after this.
	q := &listing{table: liveTable}
	q.where(byTag, "tag >= ? AND tag < ?", max(prefix, firstTag), prefix+string(unicode.MaxRune))
	if ownerID != 0 {
		q.where(byOwner, "d.owner_id = ?", ownerID)
	}
	p := s.orderedPlan(q, link.Newest)
	from, args := q.from(s.dialect, p)
	entries, err := countUpTo(ctx, s.reader, manyLinks, from, args)
	if err != nil {
		return nil, err
	}
	p.slow = entries == manyLinks
	query := "SELECT tag AS name, COUNT(*) AS links" + from + " AND archived = FALSE GROUP BY tag ORDER BY tag LIMIT ?"
	return selectAll[link.TagCount](ctx, s.readerFor(p), query, append(args, limit)...)
}
