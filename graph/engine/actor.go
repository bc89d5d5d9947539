package engine

import (
	"context"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"linkfold/internal/account"
	"linkfold/internal/fault"
)

type actorKey struct{}

// WithActor returns a context in which operations act as actor.
func WithActor(ctx context.Context, actor account.Actor) context.Context {
	return context.WithValue(ctx, actorKey{}, actor)
}

// Actor returns who runs the operation, or the zero Actor, who may do nothing.
func Actor(ctx context.Context) account.Actor {
	actor, _ := ctx.Value(actorKey{}).(account.Actor)
	return actor
}

// checkPublic refuses a selection with any field that is not listed for publishable keys, so a
// field added to the schema is closed to them until it is listed.
func (e *Engine) checkPublic(set ast.SelectionSet) *gqlerror.Error {
	for field := range fields(set) {
		if at := coordinate(field); !e.options.Public[at] && at.Field != "__typename" {
			return Errorf(fault.Forbidden, "A publishable key cannot select %s.%s.", at.Type, at.Field)
		}
		if err := e.checkPublic(field.SelectionSet); err != nil {
			return err
		}
	}
	return nil
}
