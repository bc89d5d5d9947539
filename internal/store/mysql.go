package store

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/jmoiron/sqlx"
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"
)

const (
	defaultPool       = 16
	errNoSuchDatabase = 1049
)

type mysqlDialect struct{}

func openMySQL(ctx context.Context, options Options) (*Store, error) {
	config, conns, err := parseMySQLURL(options.URL)
	if err != nil {
		return nil, err
	}
	config.Logger = slog.NewLogLogger(options.Log.Handler(), slog.LevelDebug)
	place := "mysql://" + config.Addr + "/" + config.DBName
	db, err := mysqlPool(config, conns)
	if err != nil {
		return nil, err
	}
	err = db.PingContext(ctx)
	if errors.Is(err, &mysql.MySQLError{Number: errNoSuchDatabase}) {
		if err = ErrNoDatabase; options.Migrate {
			err = createDatabase(ctx, config.Clone())
		}
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%w at %s", err, place), db.Close())
	}
	return &Store{dialect: mysqlDialect{}, place: place, readPool: db, writePool: db}, nil
}

func mysqlPool(config *mysql.Config, conns int) (*sqlx.DB, error) {
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, err
	}
	db := sqlx.NewDb(sql.OpenDB(sessionConnector{connector}), "mysql")
	db.SetMaxOpenConns(conns)
	db.SetMaxIdleConns(conns)
	db.SetConnMaxLifetime(4 * time.Minute)
	return db, nil
}

// sessionConnector sets up each new connection.
type sessionConnector struct{ driver.Connector }

func (c sessionConnector) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	// READ COMMITTED takes no gap locks, and makes each statement see what was committed before it.
	const setUp = "SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED"
	if execer, ok := conn.(driver.ExecerContext); ok {
		if _, err := execer.ExecContext(ctx, setUp, nil); err != nil {
			return nil, errors.Join(err, conn.Close())
		}
	}
	return conn, nil
}

func createDatabase(ctx context.Context, config *mysql.Config) error {
	name := config.DBName
	config.DBName = ""
	db, err := mysqlPool(config, 1)
	if err != nil {
		return err
	}
	_, err = db.ExecContext(ctx, "CREATE DATABASE IF NOT EXISTS `"+strings.ReplaceAll(name, "`", "``")+"`")
	return errors.Join(err, db.Close())
}

// parseMySQLURL never quotes its input, which holds a password.
func parseMySQLURL(text string) (config *mysql.Config, conns int, err error) {
	u, err := url.Parse(text)
	if err != nil || u.Hostname() == "" || len(u.Path) < 2 {
		return nil, 0, errors.New("write it as mysql://user:password@host:port/name, with / ? # % in the password percent-encoded")
	}
	config = mysql.NewConfig()
	config.Net, config.Addr, config.DBName = "tcp", net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), "3306")), u.Path[1:]
	config.User = u.User.Username()
	config.Passwd, _ = u.User.Password()
	config.Timeout, config.ReadTimeout, config.WriteTimeout = 5*time.Second, 5*time.Minute, time.Minute
	config.InterpolateParams, config.ClientFoundRows, config.RejectReadOnly = true, true, true
	config.ParseTime = true // for goose's tables
	config.Params = map[string]string{"sql_mode": "'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION'"}

	conns = defaultPool
	query := u.Query()
	for name := range query {
		switch value := query.Get(name); name {
		case "tls":
			if value != "true" && value != "false" {
				return nil, 0, errors.New("tls must be true or false")
			}
		case "tls-ca":
		case "pool":
			if conns, err = strconv.Atoi(value); err != nil || conns < 4 {
				return nil, 0, errors.New("pool must be a number of connections, at least 4")
			}
		default:
			return nil, 0, fmt.Errorf("the option %q is not known: there are tls, tls-ca and pool", name)
		}
	}
	if query.Get("tls") == "true" || query.Has("tls-ca") {
		config.TLS, err = tlsConfig(u.Hostname(), query.Get("tls-ca"))
	}
	return config, conns, err
}

func tlsConfig(host, caFile string) (*tls.Config, error) {
	config := &tls.Config{ServerName: host, MinVersion: tls.VersionTLS12}
	if caFile == "" {
		return config, nil
	}
	pem, err := os.ReadFile(caFile) //nolint:gosec // The operator names the file.
	if err != nil {
		return nil, fmt.Errorf("tls-ca: %w", err)
	}
	if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(pem) {
		return nil, fmt.Errorf("tls-ca: %s holds no certificate", caFile)
	}
	return config, nil
}

func (mysqlDialect) name() string { return "mysql" }

func (mysqlDialect) classify(err error) failure {
	if e, ok := errors.AsType[*mysql.MySQLError](err); ok {
		switch e.Number {
		case 1062, 1022:
			return failureDuplicate
		case 1213, 1205, 1020, 3101, 1180: // deadlock, lock wait, changed since read, and a cluster's certification
			return failureConflict
		case 1040, 1047, 1053, 1114, 1158, 1159, 1160, 1161, 1290, 1317, 1429, 1927, 3100: // busy, stopping, full, cut off
			return failureOutage
		}
		return failureBug
	}
	if _, ok := errors.AsType[net.Error](err); ok || errors.Is(err, mysql.ErrInvalidConn) || errors.Is(err, driver.ErrBadConn) {
		return failureOutage
	}
	return failureBug
}

func (mysqlDialect) forUpdate() string { return " FOR UPDATE" }

func (mysqlDialect) upsert(key []string, others ...string) string {
	if len(others) == 0 {
		others = key[:1]
	}
	return " ON DUPLICATE KEY UPDATE " + eachColumn(others, "%[1]s = VALUES(%[1]s)")
}

// after spells the comparison out, since MySQL does not use an index for a comparison of rows.
func (d mysqlDialect) after(columns []string, op string, values []any) (string, []any) {
	if len(columns) == 1 {
		return columns[0] + " " + op + " ?", values
	}
	rest, args := d.after(columns[1:], op, values[1:])
	return fmt.Sprintf("(%[1]s %[2]s ? OR (%[1]s = ? AND %[3]s))", columns[0], op, rest), append([]any{values[0], values[0]}, args...)
}

func (mysqlDialect) useIndex(index string) string { return " FORCE INDEX (" + index + ")" }

func (mysqlDialect) joinInOrder() string { return " STRAIGHT_JOIN " }

func (mysqlDialect) rowsPerInsert() int { return 2000 }

func (mysqlDialect) tablesQuery() string {
	return "SELECT table_name AS name FROM information_schema.tables WHERE table_schema = DATABASE()"
}

func (d mysqlDialect) lockMigrations(context.Context) ([]goose.ProviderOption, func(), error) {
	// Wait for another node's lock, but not for a privilege that this account lacks.
	worthWaiting := func(err error) bool { return !errors.As(err, new(*mysql.MySQLError)) || d.classify(err) != failureBug }
	locker, err := lock.NewMySQLTableLocker(lock.WithTableLockTimeout(250*time.Millisecond, 4*60*10), lock.WithTableRetryPolicy(worthWaiting))
	return []goose.ProviderOption{goose.WithLocker(locker)}, func() {}, err
}
