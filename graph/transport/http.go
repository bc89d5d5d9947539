package transport

import (
	"encoding/json"
	"net/http"
	"slices"
	"strconv"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"linkfold/graph/engine"
	"linkfold/internal/fault"
)

// serveRequest answers a GET or POST by the GraphQL-over-HTTP specification.
func (h *Handler) serveRequest(w http.ResponseWriter, r *http.Request, media string) {
	caller, denied := h.admit(r.Context(), r.Header.Get("Authorization"), r.Header.Get("Origin"))
	if denied != nil {
		refuse(w, media, statusOfDenial(denied), denied)
		return
	}
	request, refused := readRequest(w, r, caller.actor)
	if refused != nil {
		refuse(w, media, refused.status, refused.err)
		return
	}
	ctx := engine.WithActor(r.Context(), caller.actor)
	operation, errs := h.engine.Prepare(ctx, request)
	switch {
	case errs == nil && operation.Operation.Operation == ast.Mutation && r.Method == http.MethodGet:
		w.Header().Set("Allow", "POST")
		refuse(w, media, http.StatusMethodNotAllowed, engine.Errorf(engine.CodeBadRequest, "Send a mutation by POST."))
	case media == mediaEvents:
		h.serveEvents(ctx, w, caller, operation, errs)
	case errs != nil:
		refuse(w, media, statusOfMistake(media, errs[0]), errs...)
	case operation.Operation.Operation == ast.Subscription:
		refuse(w, media, http.StatusBadRequest, engine.Errorf(engine.CodeBadRequest,
			"A subscription needs a WebSocket, or the header Accept: text/event-stream."))
	default:
		if response := h.engine.Run(ctx, operation)(); response != nil {
			respond(w, media, http.StatusOK, response)
		}
	}
}

func statusOfDenial(err *gqlerror.Error) int {
	switch engine.CodeOf(err) {
	case fault.Unauthenticated:
		return http.StatusUnauthorized
	case fault.Forbidden:
		return http.StatusForbidden
	case fault.Unavailable:
		return http.StatusServiceUnavailable
	default:
		return http.StatusInternalServerError
	}
}

// statusOfMistake is the status of a request that cannot run. Clients of plain JSON cannot tell
// our 400 from a proxy's, so the specification gives them 200 as long as the request is well formed.
func statusOfMistake(media string, err *gqlerror.Error) int {
	if media == mediaResponse || engine.CodeOf(err) == engine.CodeBadRequest {
		return http.StatusBadRequest
	}
	return http.StatusOK
}

func refuse(w http.ResponseWriter, media string, status int, errs ...*gqlerror.Error) {
	if status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", `Bearer realm="Linkfold"`)
	}
	respond(w, media, status, &graphql.Response{Errors: errs})
}

func respond(w http.ResponseWriter, media string, status int, response *graphql.Response) {
	body := encode(response)
	header := w.Header()
	if media == mediaResponse {
		header.Set("Content-Type", mediaResponse+"; charset=utf-8")
	} else {
		header.Set("Content-Type", mediaJSON+"; charset=utf-8")
	}
	header.Set("Content-Length", strconv.Itoa(len(body)))
	header.Set("Cache-Control", "no-store")
	header.Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	_, _ = w.Write(body) // A client that has gone needs no answer.
}

// encode writes a response on one line. It has no data member unless the operation began to run.
func encode(response *graphql.Response) []byte {
	if len(response.Errors) == 0 {
		return slices.Concat([]byte(`{"data":`), response.Data, []byte("}"))
	}
	body, _ := json.Marshal(struct { // The engine made every part of it.
		Errors gqlerror.List   `json:"errors"`
		Data   json.RawMessage `json:"data,omitempty"`
	}{response.Errors, response.Data})
	return body
}
