package store

import (
	"context"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/jmoiron/sqlx"
	"github.com/jmoiron/sqlx/reflectx"

	"linkfold/internal/link"
)

// rowMapper matches columns to struct fields by their db tags. A field without one has its name in snake case, so
// that a row can embed a plain type of the core, such as link.Key. A time.Time is stored as its micros.
var rowMapper = reflectx.NewMapperFunc("db", func(field string) string {
	return strings.ToLower(regexp.MustCompile(`([a-z])([A-Z])`).ReplaceAllString(field, "${1}_$2"))
})

// fieldsOf returns the fields of a row struct that are columns, with those of the structs that it embeds.
func fieldsOf[Row any]() []*reflectx.FieldInfo {
	fields := slices.Clone(rowMapper.TypeMap(reflect.TypeFor[Row]()).Index)
	return slices.DeleteFunc(fields, func(f *reflectx.FieldInfo) bool { return f.Embedded || f.Path != f.Name })
}

func columnNames(fields []*reflectx.FieldInfo) []string {
	return convert(fields, func(f *reflectx.FieldInfo) string { return f.Name })
}

// columnsOf lists a row struct's columns for a query. No query says SELECT * of a table, so a release still works
// after a later one has added a column.
func columnsOf[Row any]() string { return strings.Join(columnNames(fieldsOf[Row]()), ", ") }

// selectRows reads Row's columns. from is the rest of the query: a table, and any conditions.
func selectRows[Row any](ctx context.Context, c conn, from string, args ...any) ([]Row, error) {
	return selectAll[Row](ctx, c, "SELECT "+columnsOf[Row]()+" FROM "+from, args...)
}

// selectAll collects what eachRow scans.
func selectAll[Row any](ctx context.Context, c conn, query string, args ...any) ([]Row, error) {
	var rows []Row
	err := eachRow(ctx, c, func(row *Row) error {
		rows = append(rows, *row)
		return nil
	}, query, args...)
	if err != nil {
		return nil, err
	}
	return rows, nil
}

// selectOne is selectAll for a query with at most one row. It returns the zero value when there is none.
func selectOne[Row any](ctx context.Context, c conn, query string, args ...any) (row Row, err error) {
	rows, err := selectAll[Row](ctx, c, query, args...)
	if len(rows) == 0 {
		return row, err
	}
	return rows[0], nil
}

// selectIn is selectRows for a condition whose one argument is "IN (?)", with any number of values.
func selectIn[Row, Value any](ctx context.Context, c conn, from string, values []Value) ([]Row, error) {
	var all []Row
	for chunk := range slices.Chunk(values, maxInList) {
		expanded, args, err := sqlx.In(from, chunk)
		if err != nil {
			return nil, err
		}
		rows, err := selectRows[Row](ctx, c, expanded, args...)
		if err != nil {
			return nil, err
		}
		all = append(all, rows...)
	}
	return all, nil
}

// eachRow scans a query's rows, one after another, into the same Row: a struct, or a plain value for a single column.
// visit must not use the database. Unlike sqlx's StructScan, it reads stored times, and finds the fields only once.
func eachRow[Row any](ctx context.Context, c conn, visit func(*Row) error, query string, args ...any) error {
	var row Row
	var addresses []any
	return c.query(ctx, func(rows *sqlx.Rows) error {
		if addresses == nil {
			columns, err := rows.Columns()
			if err != nil {
				return err
			}
			addresses = addressesOf(reflect.ValueOf(&row).Elem(), columns)
		}
		if err := rows.Scan(addresses...); err != nil {
			return err
		}
		return visit(&row)
	}, query, args...)
}

// addressesOf returns where to scan each column: into the row's field of that name, or else into the row itself.
func addressesOf(row reflect.Value, columns []string) []any {
	fields := rowMapper.TypeMap(row.Type()).Names
	return convert(columns, func(column string) any {
		if field := fields[column]; field != nil {
			return scanAddress(row.FieldByIndex(field.Index))
		}
		return scanAddress(row)
	})
}

func scanAddress(value reflect.Value) any {
	address := value.Addr().Interface()
	if t, ok := address.(*time.Time); ok {
		return (*storedTime)(t)
	}
	return address
}

// eachRowByKeys is eachRow for the rows of a table that have these keys. lock is empty, or ends a locking read.
// Visits that miss the cache come through here, so it looks up no column by its name.
func eachRowByKeys[Row any](
	ctx context.Context, c conn, table string, keys []link.Key, lock string, visit func(*Row) error,
) error {
	for condition, args := range keyConditions(keys) {
		var row Row
		fields, value := fieldsOf[Row](), reflect.ValueOf(&row).Elem()
		addresses := convert(fields, func(field *reflectx.FieldInfo) any {
			return scanAddress(value.FieldByIndex(field.Index))
		})
		scan := func(rows *sqlx.Rows) error {
			if err := rows.Scan(addresses...); err != nil {
				return err
			}
			return visit(&row)
		}
		query := "SELECT " + strings.Join(columnNames(fields), ", ") + " FROM " + table + " WHERE " + condition + lock
		if err := c.query(ctx, scan, query, args...); err != nil {
			return err
		}
	}
	return nil
}

// first adapts a lookup that finds at most one row.
func first[T any](rows []T, err error) (*T, error) {
	if len(rows) == 0 {
		return nil, err
	}
	return &rows[0], err
}

// convert applies a function to each element.
func convert[From, To any](from []From, one func(From) To) []To {
	to := make([]To, len(from))
	for i := range from {
		to[i] = one(from[i])
	}
	return to
}
