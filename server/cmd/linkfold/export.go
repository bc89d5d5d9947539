package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/dustin/go-humanize/english"

	"linkfold/internal/link"
	"linkfold/internal/transfer"
	"linkfold/server"
)

type exportCommand struct {
	Format transfer.Format `default:""   enum:",csv,jsonl"                          help:"csv, or jsonl, which imports again with nothing lost. The default is csv, unless --output ends in .jsonl." placeholder:"FORMAT"`
	Output string          `help:"Write to this file, and not to standard output."  placeholder:"FILE" short:"o"`
	User   string          `help:"Only this user's links."                          placeholder:"NAME"`
	Team   bool            `help:"Only the links that are shared with the team."`
	Domain string          `help:"Only the links on this short domain."`
	Tag    string          `help:"Only the links with this tag."`
	Status string          `help:"Only active, scheduled, expired or archived links."`

	server.CoreConfig `embed:""`
}

// standardStream is the file name that stands for standard input or output.
const standardStream = "-"

func (c *exportCommand) Run(ctx context.Context, env server.Env) error {
	if c.Output == standardStream {
		c.Output = ""
	}
	if c.Format == "" && strings.EqualFold(filepath.Ext(c.Output), ".jsonl") {
		c.Format = transfer.JSONLines
	}
	options := transfer.ExportOptions{
		Format:   cmp.Or(c.Format, transfer.CSV),
		Filter:   link.Filter{Team: c.Team, Domain: c.Domain, Tag: c.Tag, Status: link.Status(strings.ToUpper(c.Status))},
		ForExcel: c.Output != "",
	}
	return withCore(ctx, c.CoreConfig, env, func(core *server.Core) error {
		if c.User != "" {
			user, err := core.Accounts.UserByName(ctx, operator(), c.User)
			if err != nil {
				return fmt.Errorf("--user: %w", err)
			}
			options.Filter.OwnerID = user.ID
		}
		// A mistyped flag must not cost an earlier export.
		if _, err := core.Links.Select(ctx, operator(), options.Filter); err != nil {
			return err
		}
		return withOutput(c.Output, env.Stdout, func(out io.Writer) error {
			count, err := transfer.Export(ctx, core.Links, operator(), out, options)
			if err == nil && c.Output != "" {
				_, err = fmt.Fprintf(env.Stdout, "Exported %s to %s.\n", english.Plural(count, "link", ""), c.Output)
			}
			return err
		})
	})
}

// withOutput has write fill a file that only its owner can read, or fallback when path is empty.
func withOutput(path string, fallback io.Writer, write func(io.Writer) error) error {
	if path == "" {
		return write(fallback)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(write(file), file.Close())
}
