package dbserver

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Engine names a kind of database server.
type Engine string

// The engines that run as one server.
const (
	MariaDB Engine = "mariadb"
	MySQL   Engine = "mysql"
)

// The engines that run as a Cluster.
const (
	Galera           Engine = "galera"
	GroupReplication Engine = "group-replication"
	Spider           Engine = "spider"
)

// MySQLVariable names the environment variable that holds the path of MySQL's
// mysqld, for when that is not on PATH.
const MySQLVariable = "LINKFOLD_TEST_MYSQLD"

// ErrNotInstalled means that a server's program was not found.
var ErrNotInstalled = errors.New("not installed")

// Check ends a test whose server failed to start. A server that is not
// installed skips the test instead, except when the variable CI is set.
func Check(t testing.TB, err error) {
	t.Helper()
	if errors.Is(err, ErrNotInstalled) && os.Getenv("CI") == "" {
		t.Skip(err)
	}
	if err != nil {
		t.Fatal(err)
	}
}

// Program finds a server program on PATH or in the sbin directories, which
// an ordinary user's PATH often lacks.
func Program(name string) (string, error) {
	if found := candidates(name); len(found) > 0 {
		return found[0], nil
	}
	return "", fmt.Errorf("%s is %w", name, ErrNotInstalled)
}

func candidates(name string) []string {
	var found []string
	for _, dir := range append(filepath.SplitList(os.Getenv("PATH")), "/usr/sbin", "/usr/local/sbin") {
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
			found = append(found, path)
		}
	}
	return found
}

func (e Engine) program(ctx context.Context) (string, error) {
	switch e {
	case MariaDB:
		return Program("mariadbd")
	case MySQL:
		if path := os.Getenv(MySQLVariable); path != "" {
			return path, nil
		}
		// MariaDB installs a mysqld too.
		for _, path := range candidates("mysqld") {
			version, err := exec.CommandContext(ctx, path, "--version").Output()
			if err == nil && !strings.Contains(string(version), "MariaDB") {
				return path, nil
			}
		}
		return "", fmt.Errorf("MySQL is %w: put its mysqld on PATH or set %s", ErrNotInstalled, MySQLVariable)
	default:
		return "", fmt.Errorf("%q is not a single server", e)
	}
}
