// Package dbtest gives each test a database of its own, on the server that
// the command test/cmd/withdb started.
package dbtest

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/go-sql-driver/mysql"

	schema "linkfold/sql"
)

// Variable names the environment variable that holds the server's URL, as
// mysql://user:password@host:port/ with one host or several joined by commas.
// The URLs of Spider's shards follow that of its head, each after a space.
const Variable = "LINKFOLD_TEST_SERVER"

// URL returns the address of a new, empty database that is dropped when the
// test ends. Without a server it returns "", which stands for SQLite.
func URL(t testing.TB) string {
	t.Helper()
	server := os.Getenv(Variable)
	if server == "" {
		return ""
	}
	return On(t, server)
}

// On is URL for a server that the test started itself.
func On(t testing.TB, server string) string {
	t.Helper()
	name := "test_" + strings.ToLower(rand.Text()[:12])
	servers := strings.Fields(server)
	for _, server := range servers {
		if err := execute(server, "CREATE DATABASE "+name); err != nil {
			t.Fatalf("create a test database: %v", err)
		}
		t.Cleanup(func() {
			if err := execute(server, "DROP DATABASE IF EXISTS "+name); err != nil {
				t.Logf("drop the test database: %v", err)
			}
		})
	}
	if len(servers) > 1 {
		if err := shard(servers[0], servers[1:], name); err != nil {
			t.Fatalf("shard the test database: %v", err)
		}
	}
	return servers[0] + name
}

func shard(head string, servers []string, name string) error {
	var shards []schema.Shard
	for _, server := range servers {
		u, err := url.Parse(server)
		if err != nil {
			return err
		}
		port, _ := strconv.Atoi(u.Port())
		password, _ := u.User.Password()
		shards = append(shards, schema.Shard{Host: u.Hostname(), Port: port, User: u.User.Username(), Password: password, Database: name})
	}
	layout, err := schema.NewLayout(name, shards)
	if err != nil {
		return err
	}
	statements := append(slices.Clone(layout.Shards), layout.Head)
	for i, server := range append(servers, head) {
		if err := execute(server, "USE "+name+";"+strings.Join(statements[i], ";")); err != nil {
			return err
		}
	}
	return nil
}

// execute uses the first host that takes the statement, since a test may have
// killed some.
func execute(server, statement string) error {
	account, hosts, _ := strings.Cut(strings.TrimSuffix(strings.TrimPrefix(server, "mysql://"), "/"), "@")
	cfg := mysql.NewConfig()
	cfg.User, cfg.Passwd, _ = strings.Cut(account, ":")
	cfg.Net, cfg.TLSConfig, cfg.Logger = "tcp", "preferred", &mysql.NopLogger{}
	cfg.MultiStatements = true

	var failures error
	for host := range strings.SplitSeq(hosts, ",") {
		cfg.Addr = host
		err := executeOn(cfg, statement)
		if err == nil {
			return nil
		}
		failures = errors.Join(failures, err)
	}
	return failures
}

func executeOn(cfg *mysql.Config, statement string) error {
	connector, err := mysql.NewConnector(cfg)
	if err != nil {
		return err
	}
	db := sql.OpenDB(connector)
	defer db.Close()
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	_, err = db.ExecContext(ctx, statement)
	return err
}
