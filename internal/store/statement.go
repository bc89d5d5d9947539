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

	"linkfold/internal/link"
)

// maxInList bounds the values of one IN list.
const maxInList = 2000

// placeholders returns (?, ?, …).
func placeholders(n int) string { return "(" + strings.Repeat("?, ", n-1) + "?)" }

// eachColumn formats each column and joins them with commas.
func eachColumn(columns []string, format string) string {
	parts := make([]string, len(columns))
	for i, column := range columns {
		parts[i] = fmt.Sprintf(format, column)
	}
	return strings.Join(parts, ", ")
}

// inLists yields "(?, …)" and its arguments for each run of values that fits one statement.
func inLists[T any](values []T, argument func(T) any) iter.Seq2[string, []any] {
	return func(yield func(string, []any) bool) {
		for chunk := range slices.Chunk(values, maxInList) {
			args := make([]any, len(chunk), len(chunk)+2)
			for i, value := range chunk {
				args[i] = argument(value)
			}
			if !yield(placeholders(len(chunk)), args) {
				return
			}
		}
	}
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
				domains, args = append(domains, "code IN "+placeholders(n)+" AND domain_id = ?"), append(args, chunk[0].DomainID)
				chunk = chunk[n:]
			}
			if !yield("("+strings.Join(domains, " OR ")+")", args) {
				return
			}
		}
	}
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

// eachByKeys is each for a query that ends in WHERE, over exactly keys.
func (c conn) eachByKeys(ctx context.Context, query string, keys []link.Key, scan func(*sql.Rows) error) error {
	for condition, args := range keyConditions(keys) {
		if err := c.each(ctx, scan, query+" "+condition, args...); err != nil {
			return err
		}
	}
	return nil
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
