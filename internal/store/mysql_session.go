package store

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
)

// errHostUnfit marks a server that answers but cannot serve.
var errHostUnfit = errors.New("the server cannot be used")

// session is a new connection, before database/sql gets it.
type session interface {
	driver.Conn
	driver.ExecerContext
	driver.QueryerContext
}

// setUp makes each statement see all that was committed before it, on whichever member of a cluster. With
// mustWrite it refuses a replica, whose data may be behind.
func setUp(ctx context.Context, s session, mustWrite bool) error {
	variables, err := show(ctx, s,
		"SHOW GLOBAL VARIABLES WHERE variable_name IN ('read_only', 'wsrep_on', 'group_replication_group_name')")
	if err != nil {
		return err
	}
	if mustWrite && variables["read_only"] != "OFF" {
		return fmt.Errorf("%w: it is read-only", errHostUnfit)
	}
	// READ COMMITTED also takes no gap locks.
	statements := []string{"SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED"}
	if variables["wsrep_on"] == "ON" {
		status, err := show(ctx, s, "SHOW GLOBAL STATUS LIKE 'wsrep_ready'")
		if err != nil {
			return err
		}
		if status["wsrep_ready"] != "ON" {
			return fmt.Errorf("%w: it is not in a Galera cluster with a quorum", errHostUnfit)
		}
		// Updates wait too, since a conditional one is also a read.
		statements = append(statements, "SET SESSION wsrep_sync_wait = 7")
	}
	if variables["group_replication_group_name"] != "" {
		statements = append(statements, "SET SESSION group_replication_consistency = 'BEFORE'")
	}
	for _, statement := range statements {
		if _, err := s.ExecContext(ctx, statement, nil); err != nil {
			return err
		}
	}
	return nil
}

// show reads a statement's names and values.
func show(ctx context.Context, s session, statement string) (map[string]string, error) {
	rows, err := s.QueryContext(ctx, statement, nil)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	values, row := map[string]string{}, make([]driver.Value, 2)
	for {
		if err := rows.Next(row); errors.Is(err, io.EOF) {
			return values, nil
		} else if err != nil {
			return nil, err
		}
		name, _ := row[0].([]byte)
		value, _ := row[1].([]byte)
		values[string(name)] = string(value)
	}
}
