package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"linkfold/internal/account"
	"linkfold/internal/fault"
	"linkfold/internal/transfer"
	"linkfold/server"
)

type importCommand struct {
	File      *os.File           `arg:""                                  help:"An export of Bitly, Shlink, YOURLS, Dub, Kutt, golink or Linkfold, or a table with a URL column. - is standard input."`
	User      string             `help:"Who owns the links, made if new. Without it admin, but a Linkfold export keeps its owners." placeholder:"NAME"`
	Domain    string             `help:"Short domain for every link. Without it each link's own, if that is registered, or else the default."`
	DryRun    bool               `help:"Report what would happen, and change nothing."`
	DateOrder transfer.DateOrder `help:"How to read 01/02/2024: day-first or month-first."                                          placeholder:"ORDER"`
	Results   string             `help:"Write the rows to this CSV file, each with its short link."                                 placeholder:"FILE"`

	server.CoreConfig `embed:""`
}

func (*importCommand) Help() string {
	return `Nothing is overwritten, so it is safe to import a file again. The exit status is 1 if any row was not imported.

Examples:

  linkfold import bitly.csv --dry-run
  linkfold import shlink.csv --user marketing --domain go.example.com
  linkfold import recipients.csv --results merge.csv`
}

func (c *importCommand) Run(ctx context.Context, env server.Env) error {
	defer c.File.Close()
	input, err := c.File.Stat()
	if err != nil {
		return err
	}
	if output, err := os.Stat(c.Results); err == nil && os.SameFile(input, output) {
		return errors.New("--results: that is the file being imported, so name another")
	}
	return withCore(ctx, c.CoreConfig, env, func(core *server.Core) error {
		return withOutput(c.Results, nil, func(results io.Writer) error {
			report, err := c.run(ctx, core, input.Size(), results)
			if err == nil || report.Rows > 0 {
				_, printErr := fmt.Fprintln(env.Stdout, strings.Join(report.Summary(), "\n"))
				err = errors.Join(err, printErr)
			}
			if err == nil && report.Failed > 0 {
				err = fmt.Errorf("%s could not be imported", english.Plural(report.Failed, "link", ""))
			}
			return err
		})
	})
}

func (c *importCommand) run(ctx context.Context, core *server.Core, size int64, results io.Writer) (transfer.Report, error) {
	actor, err := c.actor(ctx, core)
	if err != nil {
		return transfer.Report{}, err
	}
	bar := newProgress("Importing", size)
	defer bar.end()
	options := transfer.ImportOptions{
		Domain: c.Domain, DryRun: c.DryRun, DateOrder: c.DateOrder, Results: results,
		OnProblem: func(problem transfer.Problem) { bar.say(problem.String()) },
		Progress:  func(rows int) { bar.Describe(humanize.Comma(int64(rows)) + " rows") },
	}
	if c.User == "" {
		options.Owners = core.Accounts
	}
	return transfer.Import(ctx, core.Links, actor, io.TeeReader(c.File, bar), options)
}

func (c *importCommand) actor(ctx context.Context, core *server.Core) (account.Actor, error) {
	find := core.Accounts.EnsureUser
	if c.DryRun {
		find = core.Accounts.UserByName
	}
	user, err := find(ctx, account.Operator(account.User{}), cmp.Or(c.User, "admin"))
	if err != nil && !fault.Is(err, fault.NotFound) {
		return account.Actor{}, fmt.Errorf("--user: %w", err)
	}
	return account.Operator(user), nil
}
