// Package e2e tests what needs the whole program: commands, restarts and visits over HTTP.
package e2e

import (
	"strings"
	"testing"

	"linkfold/test/coretest"
	"linkfold/test/harness"
)

const (
	example = coretest.Example
	secret  = coretest.Secret
)

func redirects(t *testing.T, response harness.Response, to string) {
	t.Helper()
	if response.Status != 302 || response.Location() != to {
		t.Errorf("got %d to %q, want 302 to %q", response.Status, response.Location(), to)
	}
}

// answers checks a status, and that the answer gives away nothing of a destination on secret.example.
func answers(t *testing.T, response harness.Response, status int) {
	t.Helper()
	if response.Status != status || strings.Contains(response.Body+response.Location(), "secret.example") {
		t.Errorf("got %d to %q, want %d and no destination:\n%.300s", response.Status, response.Location(), status,
			response.Body)
	}
}
