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

// sweepLimits divide the work on a scope.
//
// Looking a link up in click_totals takes about six times as long as passing its row in key order. So the links of a
// small scope are looked up, and for any other scope a report sweeps the table and keeps the rows that belong to it.
type sweepLimits struct {
	// lookedUpLinks is the most links of a small scope.
	lookedUpLinks int
	// pageRows is the size of a page of the sweep, and so bounds the keys that a report holds.
	pageRows int
}

// keysPerScopeQuery stays under the length at which MariaDB turns an IN list into a join, which reads no ranges.
const keysPerScopeQuery = 500

// A scopeReader reads the sums of a scope's links from one snapshot.
type scopeReader struct {
	conn
	limits sweepLimits
	scope  stats.Scope
	within stats.Range
	yield  func(click.Sum) error
	// withSums lists the links whose rows of click_totals have been passed on, but not yet those of click_sums.
	withSums []link.Key
}

// A scopeRow is what a report reads of click_totals.
type scopeRow struct {
	click.Sum
	// hasSums is set if the link may have sums in the range.
	hasSums bool
	// unranked is set if the link's popularity may be 0 although it has been visited.
	unranked bool
}

// ScopeSums implements stats.Store.
func (s *Store) ScopeSums(
	ctx context.Context, scope stats.Scope, r stats.Range, yield func(click.Sum) error, settle func(),
) error {
	return s.scopeSums(ctx, sweepLimits{lookedUpLinks: 30_000, pageRows: 10_000}, scope, r, yield, settle)
}

func (s *Store) scopeSums(
	ctx context.Context, limits sweepLimits, scope stats.Scope, r stats.Range, yield func(click.Sum) error, settle func(),
) error {
	return s.inSnapshot(ctx, func(ctx context.Context, c conn) error {
		reader := &scopeReader{conn: c, limits: limits, scope: scope, within: r, yield: s.forReport(ctx, yield)}
		small, err := reader.isSmall(ctx)
		if err != nil {
			return err
		}
		if !small {
			return reader.sweep(ctx, settle)
		}
		defer settle()
		return reader.lookUp(ctx)
	})
}

// inSnapshot runs the statements of a slow read, which all see the database as of one moment.
func (s *Store) inSnapshot(ctx context.Context, read func(context.Context, conn) error) error {
	ctx, cancel := context.WithTimeout(ctx, scanTimeout)
	defer cancel()
	return s.scanner.withPermit(ctx, func(ctx context.Context) error {
		tx, err := s.readPool.BeginTxx(ctx, &sql.TxOptions{Isolation: sql.LevelRepeatableRead, ReadOnly: true})
		if err != nil {
			return s.explain(ctx, err)
		}
		defer tx.Rollback() //nolint:errcheck // A connection that cannot roll back is discarded.
		return read(ctx, conn{db: tx, store: s})
	})
}

// lookUp reads a scope by joining its links to click_totals.
func (r *scopeReader) lookUp(ctx context.Context) error {
	members, memberArgs := r.memberCondition()
	visited, visitedArgs := r.visitedCondition()
	for _, table := range r.memberTables() {
		err := r.eachScopeRow(ctx, r.take, table+" d"+r.store.dialect.joinInOrder()+
			"click_totals t ON t.code = d.code AND t.domain_id = d.domain_id WHERE "+members+" AND "+visited,
			slices.Concat(memberArgs, visitedArgs)...)
		if err != nil {
			return err
		}
	}
	return r.readSums(ctx)
}

// sweep reads a scope by going through click_totals.
func (r *scopeReader) sweep(ctx context.Context, settle func()) error {
	ranked, err := r.rankedMembers(ctx)
	if err != nil {
		return err
	}
	// The zero Key is the last of the rows of all links together, which sort first.
	for after, more := (link.Key{}), true; more; settle() {
		after, more, err = r.sweepPage(ctx, ranked, after)
		if err != nil {
			return err
		}
	}
	return nil
}

// sweepPage reads the page of click_totals that follows a key, and returns its last key.
func (r *scopeReader) sweepPage(ctx context.Context, ranked keySet, after link.Key) (link.Key, bool, error) {
	var (
		rows      int
		undecided []link.Key
	)
	follows, args := r.store.dialect.after([]string{"code", "domain_id"}, ">", []any{after.Code, after.DomainID})
	visited, visitedArgs := r.visitedCondition()
	err := r.eachScopeRow(ctx, func(row *scopeRow) error {
		rows, after = rows+1, row.Key
		if !r.hasMembers() || ranked.has(row.Key) {
			return r.take(row)
		}
		if row.unranked {
			undecided = append(undecided, row.Key)
		}
		return nil
	}, "click_totals t"+r.store.dialect.usePrimaryKey()+" WHERE "+follows+" AND "+visited+
		" ORDER BY code, domain_id LIMIT ?", slices.Concat(args, visitedArgs, []any{r.limits.pageRows})...)
	if err != nil {
		return after, false, err
	}
	if err := r.takeMembersAmong(ctx, undecided); err != nil {
		return after, false, err
	}
	return after, rows == r.limits.pageRows, r.readSums(ctx)
}

// takeMembersAmong takes the rows of those of keys that are in the scope.
func (r *scopeReader) takeMembersAmong(ctx context.Context, keys []link.Key) error {
	for chunk := range slices.Chunk(keys, keysPerScopeQuery) {
		members, err := r.membersAmong(ctx, chunk)
		if err != nil {
			return err
		}
		for condition, args := range keyConditions(members) {
			if err := r.eachScopeRow(ctx, r.take, "click_totals t WHERE "+condition, args...); err != nil {
				return err
			}
		}
	}
	return nil
}

// visitedCondition keeps to the rows of click_totals t that may add to the report.
func (r *scopeReader) visitedCondition() (string, []any) {
	firstDay, _ := r.within.Days()
	condition, args := "t.quarter >= ? AND t.erased = 0", []any{firstDay}
	if r.scope.MinClicks > 0 {
		condition, args = "t.clicks >= ? AND "+condition, []any{r.scope.MinClicks, firstDay}
	}
	if r.scope.DomainID != nil {
		condition, args = condition+" AND t.domain_id = ?", append(args, *r.scope.DomainID)
	}
	return condition, args
}

// eachScopeRow reads click_totals t. from is the rest of the query. The row is valid only during the call.
func (r *scopeReader) eachScopeRow(ctx context.Context, visit func(*scopeRow) error, from string, args ...any) error {
	// Each column adds a tenth to the time of a sweep, so the two flags share one.
	const columns = "t.code, t.domain_id, t.quarter, t.tally, (t.earlier >= ?) + 2 * (t.unranked = 1 OR t.clicks = 0)"
	var (
		row           scopeRow
		domain, flags int64
	)
	row.Span = click.QuarterSpan
	firstDay, _ := r.within.Days()
	targets := []any{&row.Code, &domain, &row.Quarter, (*sql.RawBytes)(&row.Counts), &flags}
	return r.query(ctx, func(rows *sqlx.Rows) error {
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		row.DomainID, row.hasSums, row.unranked = int32(domain), flags&1 != 0, flags&2 != 0
		return visit(&row)
	}, "SELECT "+columns+" FROM "+from, append([]any{firstDay}, args...)...)
}

// take passes on the latest quarter hour of a link in the scope, and notes whether it has more.
func (r *scopeReader) take(row *scopeRow) error {
	if row.hasSums {
		r.withSums = append(r.withSums, row.Key)
	}
	if _, endDay := r.within.Days(); row.Quarter >= endDay {
		return nil
	}
	return r.yield(row.Sum)
}

// readSums passes on the sums of the links that have been taken. It reads their days first, and quarter hours only of
// those links that were visited on a day at an end of the range.
func (r *scopeReader) readSums(ctx context.Context) error {
	firstDay, endDay := r.within.Days()
	var atEnds []link.Key
	err := r.readRuns(ctx, r.withSums, []sumRun{{click.DaySpan, firstDay, endDay}}, func(day click.Sum) error {
		isAtEnd := day.Quarter < r.within.FirstDay || day.Quarter >= r.within.EndDay
		if isAtEnd {
			atEnds = append(atEnds, day.Key)
		}
		return r.yield(day)
	})
	if err != nil {
		return err
	}
	r.withSums = r.withSums[:0]
	return r.readRuns(ctx, atEnds, endRuns(r.within), r.yield)
}

// readRuns names the links by key, because MySQL cannot read a range of a joined table and would go through every sum
// that a link ever had. It reads each link once, and may reorder keys.
func (r *scopeReader) readRuns(ctx context.Context, keys []link.Key, runs []sumRun, yield func(click.Sum) error) error {
	slices.SortFunc(keys, click.CompareKeys) // neighbours share pages
	for chunk := range slices.Chunk(slices.Compact(keys), keysPerScopeQuery) {
		for condition, keyArgs := range keyConditions(chunk) {
			queries, args := selectRuns(runs, condition, keyArgs)
			if err := r.eachStoredSum(ctx, yield, strings.Join(queries, " UNION ALL "), args...); err != nil {
				return err
			}
		}
	}
	return nil
}
