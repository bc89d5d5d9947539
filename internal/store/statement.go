package store

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/jmoiron/sqlx"

	"linkfold/internal/link"
)

// maxInList bounds the values of one IN list.
const maxInList = 2000

// placeholders returns (?, ?, …).
func placeholders(n int) string { return "(" + strings.Repeat("?, ", n-1) + "?)" }

// formatColumns formats each column and joins them with commas.
func formatColumns(columns []string, format string) string {
	return strings.Join(convert(columns, func(column string) string { return fmt.Sprintf(format, column) }), ", ")
}

// keyConditions yields conditions on code and domain_id that together match exactly keys, in one order for all
// callers so that their locks do not cross. Keys of a few domains share a statement.
func keyConditions(keys []link.Key) iter.Seq2[string, []any] {
	return func(yield func(string, []any) bool) {
		sorted := slices.SortedFunc(slices.Values(keys), func(a, b link.Key) int {
			return cmp.Or(cmp.Compare(a.DomainID, b.DomainID), strings.Compare(a.Code, b.Code))
		})
		for chunk := range slices.Chunk(slices.Compact(sorted), maxInList) {
			var domains []string
			args := make([]any, 0, len(chunk)+4)
			for len(chunk) > 0 {
				n := 0
				for ; n < len(chunk) && chunk[n].DomainID == chunk[0].DomainID; n++ {
					args = append(args, chunk[n].Code)
				}
				domains = append(domains, "code IN "+placeholders(n)+" AND domain_id = ?")
				args = append(args, chunk[0].DomainID)
				chunk = chunk[n:]
			}
			if !yield("("+strings.Join(domains, " OR ")+")", args) {
				return
			}
		}
	}
}

// keysAfter is the condition that a row's key follows another. It is one range of the index. Given the two ranges of
// the dialect's after, Spider returns rows twice and out of order.
func keysAfter(key link.Key) (condition string, args []any) {
	return "code >= ? AND (code <> ? OR domain_id + 0 > ?)", []any{key.Code, key.Code, key.DomainID}
}

// execByKeys runs a statement that ends in WHERE for exactly keys.
func (c conn) execByKeys(ctx context.Context, statement string, keys []link.Key) error {
	for condition, args := range keyConditions(keys) {
		if _, err := c.exec(ctx, statement+" "+condition, args...); err != nil {
			return err
		}
	}
	return nil
}

// execIn runs a statement whose last argument is "IN (?)", for any number of values. It returns how many rows matched.
func execIn[Value any](ctx context.Context, c conn, statement string, values []Value, args ...any) (int64, error) {
	var total int64
	for chunk := range slices.Chunk(values, maxInList) {
		expanded, expandedArgs, err := sqlx.In(statement, append(args, chunk)...)
		if err != nil {
			return 0, err
		}
		matched, err := c.exec(ctx, expanded, expandedArgs...)
		if err != nil {
			return 0, err
		}
		total += matched
	}
	return total, nil
}

// micros is how a time is stored. The zero time is 0.
func micros(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMicro()
}

func fromMicros(us int64) time.Time {
	if us == 0 {
		return time.Time{}
	}
	return time.UnixMicro(us).UTC()
}

// storedTime is a sql.Scanner for micros.
type storedTime time.Time

func (t *storedTime) Scan(value any) error {
	var us sql.NullInt64
	err := us.Scan(value)
	*t = storedTime(fromMicros(us.Int64))
	return err
}
