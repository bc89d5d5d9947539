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
	"linkfold/test/expect"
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
	server := startServer(t, dbserver.MariaDB, dbserver.Options{})
	home := t.TempDir()
	database, clients := limitedClients(t, server, home, "", "mariadb", "mariadb-dump")
	backUpAndRestore(t, home, database, clients+block(t, "mariadb-dump"), clients+block(t, "mariadb linkfold <"))
}

func TestRestoreMySQLWithGTIDs(t *testing.T) {
	begin(t)
	gtids := []string{"--log-bin=binlog", "--gtid-mode=ON", "--enforce-gtid-consistency=ON"}
	server := startServer(t, dbserver.MySQL, dbserver.Options{Args: gtids})
	folder, err := server.ClientFolder()
	dbserver.Check(t, err)
	home := t.TempDir()
	database, clients := limitedClients(t, server, home, folder, "mysql", "mysqldump")
	backUpAndRestore(t, home, database, clients+block(t, "mysqldump"), clients+block(t, "mysql linkfold <"))
}

// limitedClients makes an account with rights on one database. It returns that database's URL, and shell aliases that
// give the programs this account. The scripts drop a database, so no other option file may lead to an installed server.
func limitedClients(t *testing.T, server *dbserver.Server, home, folder string, programs ...string) (string, string) {
	url, aliases := limitedAccount(t, server), ""
	file := filepath.Join(home, "my.cnf")
	account := "[client]\nuser=node\npassword=secret\nprotocol=socket\nsocket=" + server.Socket() + "\n"
	expect.NoError(t, os.WriteFile(file, []byte(account), 0o600))
	for _, program := range programs {
		aliases += fmt.Sprintf("alias %s='%s --defaults-file=%s'\n", program, filepath.Join(folder, program), file)
	}
	return url, aliases
}

func backUpAndRestore(t *testing.T, home, database, backUp, restore string) {
	expect.NoError(t, os.Symlink(harness.Binary(t), filepath.Join(home, "linkfold")))
	run := func(script string) harness.Output {
		command := exec.Command("sh", "-ec", script)
		command.Dir = home
		command.Env = []string{"HOME=" + home, "PATH=" + home + ":" + os.Getenv("PATH"), "LINKFOLD_DATABASE=" + database}
		return harness.Finish(t, command)
	}
	shell := func(script string) {
		if output := run(script); output.ExitCode != 0 || output.Stderr != "" {
			t.Fatalf("%s: %+v", script, output)
		}
	}
	site := harness.Site{DataDir: filepath.Join(home, "data"), Database: database}
	app := harness.StartOn(t, site)
	kept := app.Create(app.Admin, link.Draft{URL: example + "kept", Alias: "café💙", Title: "Plan 💙"})
	app.Visit(kept.Code)
	app.FlushClicks()
	if output := run(restore); output.ExitCode == 0 {
		t.Fatalf("a restore with no backup: %+v", output)
	}
	shell(backUp)
	shell("ls -l backup.* | grep '^-rw-------'")
	if database != "" {
		var keys int
		expect.NoError(t, site.DB(t).QueryRowContext(t.Context(), "SELECT COUNT(*) FROM visitor_keys").Scan(&keys))
		expect.Equal(t, "the database has a key for visitors", keys > 0, true)
		shell("test $(grep -c '^INSERT INTO .visitor_keys' backup.sql) = 0 && grep -q '^INSERT INTO .links' backup.sql")
	}
	var lost []string
	for i := range 20 {
		lost = append(lost, app.Create(app.Admin, link.Draft{URL: fmt.Sprint(example, "lost/", i)}).Code)
	}
	newer := app.Create(app.Admin, link.Draft{URL: example + "newer", Alias: "newer"})
	app.Stop()
	shell("linkfold export --output newer.jsonl")

	// The machine is lost too, and with it the node's own mark of the IDs it used.
	expect.NoError(t, os.RemoveAll(site.DataDir))
	expect.NoError(t, os.Mkdir(site.DataDir, 0o700))
	shell(restore)
	app = app.Restart()
	got, err := app.Links.Get(t.Context(), app.Admin, kept.Key)
	expect.NoError(t, err)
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
	if output := run("linkfold import newer.jsonl"); output.ExitCode != 0 {
		t.Fatalf("importing the newer links: %+v", output)
	}
	if got := app.Visit(newer.Code); got.Location() != newer.URL {
		t.Errorf("the alias that was made after the backup answers %d", got.Status)
	}
}
