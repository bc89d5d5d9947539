package transport

import (
	"context"
	"sync"

	"github.com/vektah/gqlparser/v2/gqlerror"

	"linkfold/graph/engine"
	"linkfold/internal/account"
)

// census counts the open WebSockets and event streams of each holder.
type census struct {
	mu      sync.Mutex
	streams map[holder]int
}

// holder is a user, since anyone can make more keys. A publishable key counts alone, or the
// public could use up its user's streams.
type holder struct {
	user int64
	key  string
}

func newCensus() *census { return &census{streams: map[holder]int{}} }

// enter counts a stream until ctx ends, or refuses it.
func (c *census) enter(ctx context.Context, actor account.Actor) *gqlerror.Error {
	who := holder{user: actor.User.ID}
	if actor.Publishable() {
		who.key = actor.Key.ID
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.streams[who] >= engine.MaxStreams {
		return engine.LimitStreams.Exceeded()
	}
	c.streams[who]++
	context.AfterFunc(ctx, func() { c.leave(who) })
	return nil
}

func (c *census) leave(who holder) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.streams[who]--; c.streams[who] == 0 {
		delete(c.streams, who)
	}
}
