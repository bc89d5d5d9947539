package account_test

import (
	"log/slog"
	"sync/atomic"
	"testing"
	"time"

	"linkfold/internal/account"
	"linkfold/internal/fault"
	"linkfold/internal/store"
	"linkfold/test/coretest"
	"linkfold/test/dbtest"
	"linkfold/test/expect"
)

func newKey(t *testing.T, c *coretest.Core, actor account.Actor, draft account.KeyDraft) string {
	t.Helper()
	_, secret, err := c.Accounts.CreateKey(t.Context(), actor, draft)
	expect.NoError(t, err)
	return secret
}

func TestOnlyAdminsReachOthersKeys(t *testing.T) {
	t.Parallel()
	c, ctx := coretest.Start(t), t.Context()
	editor := c.NewActor("editor", account.Editor)
	_, _, err := c.Accounts.CreateKey(ctx, editor, account.KeyDraft{UserID: c.Admin.User.ID})
	coretest.Refused(t, err, fault.Forbidden, "admin")
	expect.Equal(t, "keys seen", len(expect.Value(c.Accounts.Keys(ctx, editor))), 1)
	_, err = c.Accounts.RevokeKey(ctx, editor, c.Admin.Key.ID, false)
	coretest.Refused(t, err, fault.NotFound, "key")
}

func TestKeysAndTheirSessionsEnd(t *testing.T) {
	t.Parallel()
	nodes, ctx := coretest.TwoNodes(t), t.Context()
	c, peer := nodes[0], nodes[1]
	member := c.NewActor("member", account.Member)
	// The order matters, since a disabled user gets no key.
	for _, ending := range []struct {
		cause string
		end   func(key string)
	}{
		{"revoked", func(key string) { expect.Value(c.Accounts.RevokeKey(ctx, member, key, false)) }},
		{"expired", func(string) { c.Clock.Advance(time.Hour) }},
		{"", func(string) { setDisabled(t, c, member.User.ID, true) }},
	} {
		key := newKey(t, c, member, account.KeyDraft{ExpiresAt: new(c.Clock.Now().Add(time.Hour))})
		child := newKey(t, c, peer.Actor(key), account.KeyDraft{})
		expect.Equal(t, "a key made with an expiring key", c.Actor(child).Key.ExpiresAt, c.Actor(key).Key.ExpiresAt)
		session := expect.Value(c.Accounts.SignIn(ctx, key))
		ending.end(key)
		coretest.Refused(t, expect.ErrorOf(c.Accounts.Authenticate(ctx, key, "")), fault.Unauthenticated, ending.cause)
		coretest.Refused(t, expect.ErrorOf(peer.Accounts.Resume(ctx, session)), fault.Unauthenticated, ending.cause)
		expect.Eventually(t, "the other node to refuse", func() bool {
			return expect.ErrorOf(peer.Accounts.Authenticate(ctx, key, "")) != nil
		})
	}
}

func TestNodesThatStartTogetherMakeOneFirstKey(t *testing.T) {
	t.Parallel()
	options := store.Options{URL: dbtest.URL(t), DataDir: t.TempDir(), Migrate: true, Log: slog.New(slog.DiscardHandler)}
	var services [2]*account.Service
	for i := range services {
		database := expect.Value(store.Open(t.Context(), options))
		services[i] = account.NewService(database, time.Now)
		t.Cleanup(func() {
			services[i].Close()
			expect.NoError(t, database.Close())
		})
	}
	var secrets atomic.Int32
	expect.AtOnce(8, func(i int) {
		if expect.Value(services[i%2].GrantFirstKey(t.Context(), "admin", account.KeyDraft{})) != "" {
			secrets.Add(1)
		}
	})
	expect.Equal(t, "secrets given", secrets.Load(), 1)
	expect.Equal(t, "keys stored", len(expect.Value(services[0].Keys(t.Context(), operator()))), 1)
}
