package transport

import (
	"net/http"
	"time"

	"github.com/rs/cors"
)

// WithCORS lets pages of the origins that the gate allows call next. Cookies play no part.
func WithCORS(gate Gate, next http.Handler) http.Handler {
	shared := cors.New(cors.Options{
		AllowOriginVaryRequestFunc: func(r *http.Request, origin string) (bool, []string) {
			return gate.AllowsOrigin(r.Context(), origin), nil
		},
		AllowedMethods: []string{http.MethodGet, http.MethodPost},
		// Clients add headers of their own, for tracing and versions.
		AllowedHeaders: []string{"*"},
		MaxAge:         int(10 * time.Minute / time.Second),
	}).Handler(next)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// No answer may be cached, so one to a request without an origin needs no Vary.
		if r.Header.Get("Origin") == "" {
			next.ServeHTTP(w, r)
			return
		}
		shared.ServeHTTP(w, r)
	})
}
