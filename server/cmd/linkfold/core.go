package main

import (
	"context"
	"errors"

	"linkfold/internal/account"
	"linkfold/server"
)

// withCore opens the installation for the length of one command.
func withCore(ctx context.Context, config server.CoreConfig, env server.Env, work func(*server.Core) error) error {
	core, err := server.OpenCore(ctx, config, env)
	if err != nil {
		return err
	}
	return errors.Join(work(core), core.Close())
}

// withAccounts is withCore for a command that needs only users and keys. It acts as an admin.
func withAccounts(ctx context.Context, config server.StorageConfig, env server.Env, work func(*account.Service, account.Actor) error) error {
	st, err := server.OpenStore(ctx, config, false, env)
	if err != nil {
		return err
	}
	accounts := account.NewService(st, env.Now)
	defer accounts.Close()
	return errors.Join(work(accounts, account.Operator(account.User{})), st.Close())
}
