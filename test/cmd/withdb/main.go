// Command withdb runs a command beside a throwaway database server, which
// package dbtest then uses:
//
//	go run ./test/cmd/withdb mariadb -- go test ./internal/store
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"

	"linkfold/test/dbserver"
	"linkfold/test/dbtest"
)

// exitNotInstalled lets make test tell a missing server from a failed test.
const exitNotInstalled = 69

type options struct {
	Durable bool            `help:"Keep the data on disk and sync every commit."`
	Engine  dbserver.Engine `arg:"" enum:"mariadb,mysql,galera,group-replication,spider" help:"One of ${enum}."`
	Command []string        `arg:"" help:"The command to run, after --."`
}

func main() {
	var opts options
	cli := kong.Parse(&opts, kong.Description("Run a command beside a throwaway database server."))
	err := opts.run()
	if errors.Is(err, dbserver.ErrNotInstalled) {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(exitNotInstalled)
	}
	cli.FatalIfErrorf(err)
}

func (o *options) run() (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	server, err := dbserver.StartCluster(ctx, o.Engine, dbserver.Options{Durable: o.Durable})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, server.Close()) }()

	cmd := exec.CommandContext(ctx, o.Command[0], o.Command[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	cmd.Env = append(os.Environ(), dbtest.Variable+"="+server.URL())
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("on %s: %w", o.Engine, err)
	}
	return nil
}
