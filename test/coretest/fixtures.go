package coretest

import (
	"strings"
	"testing"

	"linkfold/internal/account"
	"linkfold/internal/fault"
	"linkfold/internal/link"
)

// Destinations for a test's links. Secret is for one that no answer may give away.
const (
	Example = "https://example.com/"
	Secret  = "https://secret.example/"
)

// Fixtures makes the users, keys and links that a test starts from. A failure ends the test.
type Fixtures struct {
	t        testing.TB
	accounts *account.Service
	links    *link.Service
}

// NewFixtures returns Fixtures that use these services.
func NewFixtures(t testing.TB, accounts *account.Service, links *link.Service) Fixtures {
	return Fixtures{t: t, accounts: accounts, links: links}
}

// NewKey makes a key for the user with this name, who is made if new.
func (f Fixtures) NewKey(name string, role account.Role) string {
	f.t.Helper()
	_, secret, err := f.accounts.Grant(f.t.Context(), account.Operator(account.User{}), name, role, account.KeyDraft{})
	if err != nil {
		f.t.Fatalf("make a key for %s: %v", name, err)
	}
	return secret
}

// Actor returns the actor behind a key.
func (f Fixtures) Actor(key string) account.Actor {
	f.t.Helper()
	actor, err := f.accounts.Authenticate(f.t.Context(), key, "")
	if err != nil {
		f.t.Fatalf("authenticate: %v", err)
	}
	return actor
}

// NewActor is NewKey and Actor in one.
func (f Fixtures) NewActor(name string, role account.Role) account.Actor {
	f.t.Helper()
	return f.Actor(f.NewKey(name, role))
}

// Create makes a link through the core.
func (f Fixtures) Create(actor account.Actor, draft link.Draft) *link.Link {
	f.t.Helper()
	l, _, err := f.links.Create(f.t.Context(), actor, draft)
	if err != nil {
		f.t.Fatalf("create %+v: %v", draft, err)
	}
	return l
}

// CreateErr tries to make a link through the core, and returns only the error.
func (f Fixtures) CreateErr(actor account.Actor, draft link.Draft) error {
	_, _, err := f.links.Create(f.t.Context(), actor, draft)
	return err
}

// Import makes a link with a past through the core.
func (f Fixtures) Import(actor account.Actor, record link.Record) *link.Link {
	f.t.Helper()
	results, err := f.links.Import(f.t.Context(), actor, []link.Record{record})
	if err != nil || results[0].Err != nil {
		f.t.Fatalf("import %+v: %v, %+v", record, err, results)
	}
	return results[0].Link
}

// Refused checks an error's code, and that its message names the cause.
func Refused(t testing.TB, err error, code fault.Code, cause string) {
	t.Helper()
	if e := fault.From(err); e == nil || e.Code != code || !strings.Contains(e.Message, cause) {
		t.Errorf("got %v, want %s naming %q", err, code, cause)
	}
}
