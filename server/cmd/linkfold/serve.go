package main

import (
	"context"

	"linkfold/server"
)

type serveCommand struct {
	server.Config `embed:""`
}

func (c *serveCommand) Run(ctx context.Context, env server.Env) error {
	node, err := server.New(ctx, c.Config, env)
	if err != nil {
		return err
	}
	return node.Run(ctx)
}
