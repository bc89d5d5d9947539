package main

import (
	"context"
	"errors"
	"fmt"

	"linkfold/server"
)

type migrateCommand struct {
	server.StorageConfig `embed:""`
}

func (c *migrateCommand) Run(ctx context.Context, env server.Env) error {
	st, err := server.OpenStore(ctx, c.StorageConfig, true, env)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(env.Stdout, "%s is up to date.\n", st)
	return errors.Join(err, st.Close())
}
