package transport

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"mime"
	"net/http"
	"net/url"
	"strings"
	"unicode/utf8"

	"github.com/99designs/gqlgen/graphql"

	"linkfold/graph/engine"
	"linkfold/internal/account"
)

// readRequest takes a GraphQL request from the URL of a GET or the body of a POST.
func readRequest(w http.ResponseWriter, r *http.Request, actor account.Actor) (*graphql.RawParams, *refusal) {
	if r.Method == http.MethodGet {
		return fromURL(r.URL)
	}
	// Forms are refused too: any page can send one, with no preflight.
	if contentType := r.Header.Get("Content-Type"); contentType != mediaJSON {
		if media, _, _ := mime.ParseMediaType(contentType); media != mediaJSON {
			return nil, &refusal{http.StatusUnsupportedMediaType,
				engine.Errorf(engine.CodeBadRequest, "Send the request with Content-Type: application/json.")}
		}
	}
	body, refused := readBody(w, r, actor)
	if refused != nil {
		return nil, refused
	}
	body = bytes.TrimLeft(bytes.TrimPrefix(body, []byte("\uFEFF")), " \t\r\n")
	if bytes.HasPrefix(body, []byte("[")) {
		return nil, badRequest("Send one operation in each request; createLinks makes many links at once.")
	}
	request := new(graphql.RawParams)
	return request, decode("The request body", body, request)
}

func readBody(w http.ResponseWriter, r *http.Request, actor account.Actor) ([]byte, *refusal) {
	limit, most := engine.BodyLimit(actor)
	if r.ContentLength > most {
		return nil, bodyTooLarge(limit)
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, most))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return nil, bodyTooLarge(limit)
	}
	if err != nil {
		return nil, badRequest("The request body did not arrive whole.")
	}
	return body, nil
}

func bodyTooLarge(limit engine.Limit) *refusal {
	return &refusal{http.StatusRequestEntityTooLarge, limit.Exceeded()}
}

func fromURL(address *url.URL) (*graphql.RawParams, *refusal) {
	parameters, err := url.ParseQuery(address.RawQuery)
	if err != nil {
		return nil, badRequest("The URL's parameters cannot be read: %v.", err)
	}
	request := &graphql.RawParams{Query: parameters.Get("query"), OperationName: parameters.Get("operationName")}
	for name, into := range map[string]*map[string]any{"variables": &request.Variables, "extensions": &request.Extensions} {
		if text := parameters.Get(name); text != "" {
			if refused := decode("The parameter "+name, []byte(text), into); refused != nil {
				return nil, refused
			}
		}
	}
	return request, nil
}

// decode reads exactly one JSON value. Text in another encoding is refused, since the decoder
// would put U+FFFD in its place and so alter a destination.
func decode[T any](what string, text []byte, into *T) *refusal {
	if !utf8.Valid(text) {
		return badRequest("%s is not in UTF-8.", what)
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	err := decoder.Decode(into)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return badRequest("%s cannot be a JSON %s.", strings.TrimSuffix(what+"'s "+wrong.Field, "'s "), wrong.Value)
	}
	if err != nil {
		return badRequest("%s is not JSON: %v.", what, err)
	}
	if len(bytes.TrimSpace(text[decoder.InputOffset():])) > 0 {
		return badRequest("%s goes on after its JSON value.", what)
	}
	return nil
}
