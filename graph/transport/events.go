package transport

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
)

// eventStream writes the graphql-sse protocol, in its mode of one connection for each operation.
type eventStream struct {
	w          http.ResponseWriter
	controller *http.ResponseController
	broken     bool
}

// serveEvents streams an operation's results, or the errors that kept it from running.
func (h *Handler) serveEvents(ctx context.Context, w http.ResponseWriter, c caller, operation *graphql.OperationContext, errs gqlerror.List) {
	w.Header().Set("Content-Type", mediaEvents+"; charset=utf-8")
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Accel-Buffering", "no") // Or nginx holds events back.
	stream := &eventStream{w: w, controller: http.NewResponseController(w)}
	switch {
	case errs != nil:
		stream.finish(&graphql.Response{Errors: errs})
	case operation.Operation.Operation != ast.Subscription:
		stream.finish(h.engine.Run(ctx, operation)())
	default:
		h.follow(ctx, stream, c, operation)
	}
}

// follow sends a subscription's events until it, the key, the client or the server ends. Only
// the first two complete the stream; after the others a client reconnects.
func (h *Handler) follow(ctx context.Context, stream *eventStream, c caller, operation *graphql.OperationContext) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if denied := h.open.enter(ctx, c.actor); denied != nil {
		stream.finish(&graphql.Response{Errors: gqlerror.List{denied}})
		return
	}
	next := h.engine.Run(ctx, operation)
	stream.write(":\n\n")
	results := make(chan []byte)
	go relay(ctx, next, results)
	recheck, keepAlive := time.NewTicker(recheckInterval), time.NewTicker(keepAliveInterval)
	defer recheck.Stop()
	defer keepAlive.Stop()
	for !stream.broken {
		var denied *gqlerror.Error
		select {
		case result, more := <-results:
			if !more {
				stream.finish(nil)
				return
			}
			if denied = h.recheck(ctx, c); denied == nil {
				stream.next(result)
			}
		case <-recheck.C:
			denied = h.recheck(ctx, c)
		case <-keepAlive.C:
			stream.write(":\n\n")
		case <-h.streams.Done():
			return
		}
		if lapsed(denied) {
			stream.finish(&graphql.Response{Errors: gqlerror.List{denied}})
			return
		}
	}
}

// relay encodes each response before it asks for the next, which reuses the memory.
func relay(ctx context.Context, next func() *graphql.Response, results chan<- []byte) {
	defer close(results)
	for response := next(); response != nil; response = next() {
		select {
		case results <- encode(response):
		case <-ctx.Done():
			return
		}
	}
}

func (s *eventStream) next(result []byte) { s.write("event: next\ndata: %s\n\n", result) }

// finish sends a last response, if there is one, and tells the client not to reconnect.
func (s *eventStream) finish(last *graphql.Response) {
	if last != nil {
		s.next(encode(last))
	}
	s.write("event: complete\ndata:\n\n")
}

func (s *eventStream) write(format string, args ...any) {
	// The server's own write deadline is for whole responses; a stream gets one for each write.
	_ = s.controller.SetWriteDeadline(time.Now().Add(writeTimeout))
	_, err := fmt.Fprintf(s.w, format, args...)
	s.broken = s.broken || err != nil || s.controller.Flush() != nil
}
