package store

import (
	"context"
	"database/sql"
	"errors"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/jmoiron/sqlx/reflectx"

	"linkfold/internal/link"
)

// maxStatementBytes keeps a statement far below any server's packet limit.
const maxStatementBytes = 1 << 20

// insertRow is insertRows for one row.
func insertRow[Row any](ctx context.Context, c conn, table string, row Row, suffix string) error {
	return insertRows(ctx, c, table, []Row{row}, suffix)
}

// insertRows writes row structs. suffix is empty or a dialect's upsert. After an error, a transaction must be given up.
//
// A column tagged omitempty, or in an embedded struct that is, is left out if it is zero in every row, so its default
// must be zero too. Most links have few options, and this makes a create much cheaper.
func insertRows[Row any](ctx context.Context, c conn, table string, rows []Row, suffix string) error {
	if len(rows) == 0 {
		return nil
	}
	all := reflect.ValueOf(rows)
	fields := slices.DeleteFunc(fieldsOf[Row](), func(field *reflectx.FieldInfo) bool {
		_, own := field.Options["omitempty"]
		_, inherited := field.Parent.Options["omitempty"]
		omit := own || inherited
		for i := 0; omit && i < len(rows); i++ {
			omit = all.Index(i).FieldByIndex(field.Index).IsZero()
		}
		return omit
	})
	values := make([]any, 0, len(rows)*len(fields))
	for i := range rows {
		values = appendValues(values, all.Index(i), fields)
	}
	return c.insert(ctx, table, columnNames(fields), values, suffix)
}

// updateRow sets the columns of a row struct, in the row of the table with this ID.
func updateRow[Row, ID any](ctx context.Context, c conn, table string, id ID, row Row) error {
	fields := fieldsOf[Row]()
	statement := "UPDATE " + table + " SET " + formatColumns(columnNames(fields), "%s = ?") + " WHERE id = ?"
	_, err := c.exec(ctx, statement, append(appendValues(nil, reflect.ValueOf(row), fields), id)...)
	return err
}

// appendValues appends a row's fields in the types that drivers take. No bytes are empty, and not NULL.
func appendValues(values []any, row reflect.Value, fields []*reflectx.FieldInfo) []any {
	for _, field := range fields {
		switch value := row.FieldByIndex(field.Index); {
		case value.CanInt():
			values = append(values, value.Int())
		case value.Kind() == reflect.String:
			values = append(values, value.String())
		case value.Kind() == reflect.Slice && value.IsNil():
			values = append(values, []byte{})
		case value.Type() == reflect.TypeFor[time.Time]():
			values = append(values, micros(value.Interface().(time.Time)))
		default:
			values = append(values, value.Interface())
		}
	}
	return values
}

// insert writes rows whose values lie end to end, in statements of the size that the database loads fastest.
// sqlx's NamedExec knows no limit in bytes and prepares each statement anew, and so takes 1.6 times as long on SQLite.
func (c conn) insert(ctx context.Context, table string, columns []string, values []any, suffix string) error {
	verb, most := c.store.dialect.insertVerb(), c.store.dialect.rowsPerInsert()
	width := len(columns)
	statement := func(rows int) string {
		list := strings.Repeat(placeholders(width)+", ", rows-1) + placeholders(width)
		return verb + " INTO " + table + " (" + strings.Join(columns, ", ") + ") VALUES " + list + suffix
	}
	var full *sql.Stmt
	if len(values) >= 3*most*width {
		var err error
		full, err = c.db.PrepareContext(ctx, statement(most))
		if err != nil {
			return c.store.explain(ctx, err)
		}
		defer full.Close()
	}
	for len(values) > 0 {
		rows := 0
		for size := 0; rows < min(most, len(values)/width) && size < maxStatementBytes; rows++ {
			size += sizeOf(values[rows*width:][:width])
		}
		var err error
		if args := values[:rows*width]; full != nil && rows == most {
			c.store.statements.Add(1)
			_, err = full.ExecContext(ctx, args...)
			err = c.store.explain(ctx, err)
		} else {
			_, err = c.exec(ctx, statement(rows), args...)
		}
		if err != nil {
			return err
		}
		values = values[rows*width:]
	}
	return nil
}

func sizeOf(values []any) (size int) {
	for _, value := range values {
		switch v := value.(type) {
		case string:
			size += len(v)
		case []byte:
			size += len(v)
		case sql.NullString:
			size += len(v.String)
		}
	}
	return size
}

// wasFirst takes the outcome of an insert, and reports whether its unique key was free.
func wasFirst(err error) (bool, error) {
	if errors.Is(err, link.ErrConflict) {
		return false, nil
	}
	return err == nil, err
}
