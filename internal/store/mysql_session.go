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

// driverConn is all that the driver's connection offers database/sql.
type driverConn interface {
	driver.Conn
	driver.ConnBeginTx
	driver.ConnPrepareContext
	driver.ExecerContext
	driver.QueryerContext
	driver.NamedValueChecker
	driver.Pinger
	driver.SessionResetter
	driver.Validator
}

// session is a connection to a server.
type session struct{ driverConn }

// Close cannot fail: that a lost server missed the goodbye is no reason for a node to exit with an error.
func (s session) Close() error {
	_ = s.driverConn.Close()
	return nil
}

// setUp makes each statement see all that was committed before it, on whichever member of a cluster. With
// mustWrite it refuses a replica, whose data may be behind.
func (s session) setUp(ctx context.Context, mustWrite bool) error {
	variables, err := s.show(ctx, "SHOW GLOBAL VARIABLES WHERE variable_name IN "+
		"('read_only', 'wsrep_on', 'group_replication_group_name', 'spider_disable_group_by_handler')")
	if err != nil {
		return err
	}
	if mustWrite && variables["read_only"] != "OFF" {
		return fmt.Errorf("%w: it is read-only", errHostUnfit)
	}
	// READ COMMITTED also takes no gap locks.
	statements := []string{"SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED"}
	if variables["wsrep_on"] == "ON" {
		status, err := s.show(ctx, "SHOW GLOBAL STATUS LIKE 'wsrep_ready'")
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
	if variables["spider_disable_group_by_handler"] == "OFF" {
		// Spider would send a query on one partition to its shard whole, and garbles some in doing so.
		statements = append(statements, "SET SESSION spider_disable_group_by_handler = ON")
	}
	for _, statement := range statements {
		if _, err := s.ExecContext(ctx, statement, nil); err != nil {
			return err
		}
	}
	return nil
}

// show reads a statement's names and values.
func (s session) show(ctx context.Context, statement string) (map[string]string, error) {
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
