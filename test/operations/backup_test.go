package operations

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"linkfold/internal/link"
	"linkfold/test/dbserver"
	"linkfold/test/harness"
)

func TestRestoreSQLite(t *testing.T) {
	begin(t)
	_, err := dbserver.Program("sqlite3")
	dbserver.Check(t, err)
	backUpAndRestore(t, t.TempDir(), "", block(t, "VACUUM INTO"), block(t, "install -m"))
}

func TestRestoreMariaDB(t *testing.T) {
	begin(t)
	server, err := dbserver.Start(t.Context(), dbserver.MariaDB, dbserver.Options{})
	dbserver.Check(t, err)
	t.Cleanup(func() { check(t, server.Close()) })
	home := t.TempDir()
	account := fmt.Sprintf("[client]\nuser=%s\npassword=%s\nprotocol=socket\nsocket=%s\n", dbserver.User, server.Password, server.Socket())
	check(t, os.WriteFile(filepath.Join(home, "my.cnf"), []byte(account), 0o600))
	// The script drops a database, so no other option file may lead its clients to an installed server.
	clients := fmt.Sprintf("alias mariadb='mariadb --defaults-file=%[1]s/my.cnf' mariadb-dump='mariadb-dump --defaults-file=%[1]s/my.cnf'\n", home)
	backUpAndRestore(t, home, server.URL()+"linkfold", clients+block(t, "mariadb-dump"), clients+block(t, "< backup.sql"))
}

func backUpAndRestore(t *testing.T, home, database, backUp, restore string) {
	check(t, os.Symlink(harness.Binary(t), filepath.Join(home, "linkfold")))
	shell := func(script string) {
		command := exec.Command("sh", "-ec", script)
		command.Dir = home
		command.Env = []string{"HOME=" + home, "PATH=" + home + ":" + os.Getenv("PATH"), "LINKFOLD_DATABASE=" + database}
		if output := harness.Finish(t, command); output.ExitCode != 0 {
			t.Fatalf("%s: %+v", script, output)
		}
	}
	site := harness.Site{DataDir: filepath.Join(home, "data"), Database: database}
	app := harness.StartOn(t, site)
	kept := app.Create(app.Admin, link.Draft{URL: example + "kept", Alias: "café💙", Title: "Plan 💙"})
	app.Visit(kept.Code)
	app.FlushClicks()
	shell(backUp)
	var lost []string
	for i := range 20 {
		lost = append(lost, app.Create(app.Admin, link.Draft{URL: fmt.Sprint(example, "lost/", i)}).Code)
	}
	app.Stop()

	// The machine is lost too, and with it the node's own mark of the IDs it used.
	check(t, os.RemoveAll(site.DataDir))
	check(t, os.Mkdir(site.DataDir, 0o700))
	shell(restore)
	app = app.Restart()
	got, err := app.Links.Get(t.Context(), app.Admin, kept.Key)
	check(t, err)
	if got.Title != kept.Title || got.Clicks != 1 || app.Visit(kept.Code).Location() != kept.URL {
		t.Errorf("restored %+v, want %+v with one click", got, kept)
	}
	for i := range 40 {
		app.Create(app.Admin, link.Draft{URL: fmt.Sprint(example, "new/", i)})
	}
	for _, code := range lost {
		if got := app.Visit(code); got.Status != http.StatusNotFound {
			t.Errorf("the lost link %s answers %d to %q", code, got.Status, got.Location())
		}
	}
}
