package harness

import (
	"database/sql"
	"path/filepath"
	"strings"
	"testing"

	"linkfold/internal/store"
)

// DB opens the site's database behind Linkfold's back, until the test ends. Of several hosts it takes the first.
func (s Site) DB(t testing.TB) *sql.DB {
	t.Helper()
	driver, source := "sqlite", filepath.Join(s.DataDir, store.SQLiteFile)+"?_pragma=busy_timeout(10000)"
	if address, ok := strings.CutPrefix(s.Database, "mysql://"); ok {
		user, rest, _ := strings.Cut(address, "@")
		hosts, name, _ := strings.Cut(rest, "/")
		host, _, _ := strings.Cut(hosts, ",")
		driver, source = "mysql", user+"@tcp("+host+")/"+name
	}
	db, err := sql.Open(driver, source)
	if err != nil {
		t.Fatalf("open the database: %v", err)
	}
	t.Cleanup(func() { _ = db.Close() })
	return db
}

// Exec runs statements on DB.
func (s Site) Exec(t testing.TB, statements ...string) {
	t.Helper()
	db := s.DB(t)
	for _, statement := range statements {
		if _, err := db.ExecContext(t.Context(), statement); err != nil {
			t.Fatalf("%s: %v", statement, err)
		}
	}
}
