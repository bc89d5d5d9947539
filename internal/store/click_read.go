package store

import (
	"context"
	"database/sql"
	"slices"
	"strings"

	"github.com/jmoiron/sqlx"

	"linkfold/internal/click"
	"linkfold/internal/link"
	"linkfold/internal/stats"
)

// linksPerSumsQuery is small because the statement repeats the keys four times.
const linksPerSumsQuery = link.MaxPage

// selectSums spells out the columns of click.Sum, since a UNION matches them by their order.
const selectSums = "SELECT code, domain_id, span, quarter, tally FROM click_sums WHERE "

// sumTargets follows the order of selectSums. A report reads thousands of these rows, and StructScan would add a
// sixth to the time that each takes. Counts is valid only until the next row.
func sumTargets(sum *click.Sum) []any {
	return []any{&sum.Code, &sum.DomainID, &sum.Span, &sum.Quarter, (*sql.RawBytes)(&sum.Counts)}
}

// eachSum runs a query with the columns of selectSums. Counts are valid only during the call.
func (c conn) eachSum(ctx context.Context, yield func(click.Sum) error, query string, args ...any) error {
	var row click.Sum
	targets := sumTargets(&row)
	return c.query(ctx, func(rows *sqlx.Rows) error {
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		return yield(c.store.checkedSum(ctx, row))
	}, query, args...)
}

// checkedSum empties a sum that is damaged, and gives that of a node row the key of all links. Every tally that is read
// passes through here, so one bad row costs only its own period, and holds up no write, report or deletion. The next
// write replaces it.
func (s *Store) checkedSum(ctx context.Context, sum click.Sum) click.Sum {
	if click.AreCountsDamaged(sum.Counts, sum.Span) {
		s.logClickDamage(ctx, "a stored tally is damaged: its clicks count only in the link's total", sum)
		sum.Counts = nil
	}
	sum.Key = countedFor(sum.Key)
	return sum
}

func (s *Store) logClickDamage(ctx context.Context, message string, row click.Sum) {
	s.damageLog.Do(func() {
		s.log.ErrorContext(ctx, message,
			"code", row.Code, "domain_id", row.DomainID, "span", row.Span, "quarter", row.Quarter)
	})
}

// withNodeRows widens a condition on click_totals to the node rows, if keys asks for all links together.
func withNodeRows(condition string, keys []link.Key) string {
	if slices.Contains(keys, link.Key{}) {
		return "(" + condition + " OR code = '')"
	}
	return condition
}

// countedFor gives a node row the key of all links.
func countedFor(key link.Key) link.Key {
	if key.Code == "" {
		return link.Key{}
	}
	return key
}

// LinkSums implements stats.Store. One statement reads both tables, so that a quarter hour
// that is moving from one to the other is seen once.
func (s *Store) LinkSums(ctx context.Context, keys []link.Key, r stats.Range, yield func(click.Sum) error) error {
	const inRange = " AND quarter >= ? AND quarter < ?"
	for chunk := range slices.Chunk(keys, linksPerSumsQuery) {
		for condition, keyArgs := range keyConditions(chunk) {
			queries := []string{"SELECT code, domain_id, 1 AS span, quarter, tally FROM click_totals WHERE " +
				withNodeRows(condition, chunk) + inRange}
			args := append(slices.Clone(keyArgs), r.From, r.To)
			for _, part := range [...]struct{ span, from, to int64 }{
				{click.QuarterSpan, r.From, r.FirstDay},
				{click.DaySpan, r.FirstDay, r.EndDay},
				{click.QuarterSpan, r.EndDay, r.To},
			} {
				if part.from < part.to {
					queries = append(queries, selectSums+condition+" AND span = ?"+inRange)
					args = append(append(args, keyArgs...), part.span, part.from, part.to)
				}
			}
			if err := s.eachSum(ctx, yield, strings.Join(queries, " UNION ALL "), args...); err != nil {
				return err
			}
		}
	}
	return nil
}

// ScopeSums implements stats.Store. It joins only click_totals, because MySQL cannot read a range of a joined table
// and would go through every quarter hour that a link ever had. The links with more to read are then named by key.
func (s *Store) ScopeSums(ctx context.Context, scope stats.Scope, r stats.Range, yield func(click.Sum) error) error {
	if scope == (stats.Scope{}) {
		return s.LinkSums(ctx, []link.Key{{}}, r, yield)
	}
	tables, where, whereArgs := []string{liveTable, archiveTable}, " WHERE t.quarter >= ?", []any{r.From}
	if scope.Tag != "" {
		tables, where, whereArgs = []string{"link_tags"}, where+" AND d.tag = ?", append(whereArgs, scope.Tag)
	}
	if scope.OwnerID != 0 {
		where, whereArgs = where+" AND d.owner_id = ?", append(whereArgs, scope.OwnerID)
	}
	var (
		queries []string
		args    []any
	)
	for _, table := range tables {
		queries = append(queries, "SELECT t.code, t.domain_id, 1 AS span, t.quarter, t.tally, t.earlier FROM "+
			table+" d"+s.dialect.joinInOrder()+"click_totals t ON t.code = d.code AND t.domain_id = d.domain_id"+where)
		args = append(args, whereArgs...)
	}

	var (
		row      click.Sum
		earlier  int64
		withSums []link.Key
	)
	targets := append(sumTargets(&row), &earlier)
	err := s.scanner.query(ctx, func(rows *sqlx.Rows) error {
		switch err := rows.Scan(targets...); {
		case err != nil:
			return err
		case earlier >= r.From:
			withSums = append(withSums, row.Key)
		case row.Quarter < r.To:
			return yield(s.checkedSum(ctx, row))
		}
		return nil
	}, strings.Join(queries, " UNION ALL "), args...)
	if err != nil {
		return err
	}
	slices.SortFunc(withSums, click.CompareKeys) // neighbours share pages
	return s.LinkSums(ctx, withSums, r, yield)
}

// ClickTotals implements stats.Store.
func (s *Store) ClickTotals(ctx context.Context, keys []link.Key) (map[link.Key]click.Total, error) {
	totals := make(map[link.Key]click.Total, len(keys))
	const query = "SELECT code, domain_id, clicks, bot_clicks FROM click_totals WHERE erased = 0 AND "
	for chunk := range slices.Chunk(keys, maxInList) {
		for condition, args := range keyConditions(chunk) {
			err := eachRow(ctx, s.reader, func(row *click.Row) error {
				key := countedFor(row.Key)
				total := totals[key]
				total.Link = key
				total.Clicks += row.Clicks
				total.BotClicks += row.BotClicks
				totals[key] = total
				return nil
			}, query+withNodeRows(condition, chunk), args...)
			if err != nil {
				return nil, err
			}
		}
	}
	return totals, nil
}
