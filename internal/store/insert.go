package store

import (
	"context"
	"database/sql"
	"strings"
)

// maxStatementBytes keeps a statement far below any server's packet limit.
const maxStatementBytes = 1 << 20

// insert writes rows whose values lie end to end in values, in statements of the size that the database likes.
// suffix is empty or a dialect's upsert. After an error, the transaction must be given up.
func (tx *Tx) insert(ctx context.Context, table string, columns []string, values []any, suffix string) error {
	verb, most := tx.store.dialect.insertVerb(), tx.store.dialect.rowsPerInsert()
	width := len(columns)
	statement := func(rows int) string {
		row := placeholders(width)
		return verb + " INTO " + table + " (" + strings.Join(columns, ", ") + ") VALUES " + strings.Repeat(row+", ", rows-1) + row + suffix
	}
	var full *sql.Stmt
	if len(values) >= 3*most*width {
		var err error
		if full, err = tx.db.PrepareContext(ctx, statement(most)); err != nil {
			return tx.store.explain(ctx, err)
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
			tx.store.statements.Add(1)
			_, err = full.ExecContext(ctx, args...)
			err = tx.store.explain(ctx, err)
		} else {
			_, err = tx.exec(ctx, statement(rows), args...)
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
		}
	}
	return size
}
