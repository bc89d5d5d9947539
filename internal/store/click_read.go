package store

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"strings"

	"github.com/jmoiron/sqlx"

	"linkfold/internal/click"
	"linkfold/internal/link"
	"linkfold/internal/stats"
)

// linksPerSumsQuery is small because the statement repeats the keys six times.
const linksPerSumsQuery = link.MaxPage

// selectSums spells out the columns of click.Sum, since a UNION matches them by their order.
const selectSums = "SELECT code, domain_id, span, quarter, tally FROM click_sums WHERE "

// sumTargets follows the order of selectSums. A report reads thousands of these rows, and StructScan would add a
// sixth to the time that each takes. Counts is valid only until the next row.
func sumTargets(sum *click.Sum) []any {
	return []any{&sum.Code, &sum.DomainID, &sum.Span, &sum.Quarter, (*sql.RawBytes)(&sum.Counts)}
}

// eachStoredSum runs a query with the columns of selectSums. Counts are valid only during the call.
func (c conn) eachStoredSum(ctx context.Context, yield func(click.Sum) error, query string, args ...any) error {
	var row click.Sum
	targets := sumTargets(&row)
	return c.query(ctx, func(rows *sqlx.Rows) error {
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		return yield(row)
	}, query, args...)
}

// eachSum is eachStoredSum with each sum checked.
func (c conn) eachSum(ctx context.Context, yield func(click.Sum) error, query string, args ...any) error {
	checked := func(sum click.Sum) error { return yield(c.store.checkedSum(ctx, sum)) }
	return c.eachStoredSum(ctx, checked, query, args...)
}

const damagedTally = "a stored tally is damaged: its clicks count only in the link's total"

// forReport stands in for checkedSum where a report reads, since that finds any damage as it decodes.
func (s *Store) forReport(ctx context.Context, yield func(click.Sum) error) func(click.Sum) error {
	return func(sum click.Sum) error {
		stored := sum.Key
		sum.Key = countedFor(stored)
		err := yield(sum)
		if err != nil && errors.Is(err, stats.ErrDamaged) {
			sum.Key = stored
			s.logClickDamage(ctx, damagedTally, sum)
			return nil
		}
		return err
	}
}

// checkedSum empties a sum that is damaged, and gives that of a node row the key of all links. So one bad row costs
// only its own period, and holds up no write or deletion. The next write replaces it.
func (s *Store) checkedSum(ctx context.Context, sum click.Sum) click.Sum {
	if click.AreCountsDamaged(sum.Counts, sum.Span) {
		s.logClickDamage(ctx, damagedTally, sum)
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

// A sumRun is the rows of click_sums with one span that start in the quarter hours [from, to).
type sumRun struct{ span, from, to int64 }

// endRuns returns the quarter hours at the two ends of a range, packed or not.
func endRuns(r stats.Range) []sumRun {
	var runs []sumRun
	for _, end := range [...][2]int64{{r.From, r.FirstDay}, {r.EndDay, r.To}} {
		if from, to := end[0], end[1]; from < to {
			firstPack := from - from%click.PackedSpan
			runs = append(runs, sumRun{click.QuarterSpan, from, to}, sumRun{click.PackedSpan, firstPack, to})
		}
	}
	return runs
}

// selectRuns returns a SELECT for each run of the links that match a condition, and all their arguments.
func selectRuns(runs []sumRun, condition string, keyArgs []any) (queries []string, args []any) {
	for _, run := range runs {
		queries = append(queries, selectSums+condition+" AND span = ? AND quarter >= ? AND quarter < ?")
		args = append(append(args, keyArgs...), run.span, run.from, run.to)
	}
	return queries, args
}

// LinkSums implements stats.Store. One statement reads both tables, so that a quarter hour
// that is moving from one to the other is seen once.
func (s *Store) LinkSums(ctx context.Context, keys []link.Key, r stats.Range, yield func(click.Sum) error) error {
	firstDay, endDay := r.Days()
	days := sumRun{click.DaySpan, r.FirstDay, r.EndDay}
	if r.Visitors {
		days.from, days.to = firstDay, endDay
	}
	for chunk := range slices.Chunk(keys, linksPerSumsQuery) {
		for condition, keyArgs := range keyConditions(chunk) {
			queries, args := selectRuns(append(endRuns(r), days), condition, keyArgs)
			queries = append(queries, "SELECT code, domain_id, 1 AS span, quarter, tally FROM click_totals WHERE "+
				withNodeRows(condition, chunk)+" AND quarter >= ? AND quarter < ?")
			args = append(append(args, keyArgs...), firstDay, endDay)
			err := s.eachStoredSum(ctx, s.forReport(ctx, yield), strings.Join(queries, " UNION ALL "), args...)
			if err != nil {
				return err
			}
		}
	}
	return nil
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
