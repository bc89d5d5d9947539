package server

import "context"

// RedisFlags is this part's flags.
type RedisFlags struct{}

type redisPart struct{}

func (c *Core) openRedis(context.Context, CoreConfig) error { return nil }
