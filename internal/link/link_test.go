package link_test

import (
	"testing"

	"linkfold/internal/link"
	"linkfold/test/coretest"
	"linkfold/test/expect"
)

const (
	example = coretest.Example
	secret  = coretest.Secret
)

func redirects(t *testing.T, answer link.Answer, to string) {
	t.Helper()
	if answer.Outcome != link.Redirect || answer.Permanent || answer.Location != to {
		t.Errorf("got %+v, want a redirect to %q", answer, to)
	}
}

// isGone checks the outcome, and that the answer gives away nothing else.
func isGone(t *testing.T, answer link.Answer) {
	t.Helper()
	expect.Equal(t, "the answer", answer, link.Answer{Outcome: link.Gone})
}
