package account_test

import (
	"testing"
	"time"

	"linkfold/internal/account"
	"linkfold/internal/fault"
	"linkfold/test/coretest"
	"linkfold/test/expect"
)

func TestARecognizedSessionEndsAtOnceHereAndSoonElsewhere(t *testing.T) {
	t.Parallel()
	nodes, ctx := coretest.TwoNodes(t), t.Context()
	c, peer := nodes[0], nodes[1]
	member := c.NewActor("member", account.Member)
	// The order matters, since a disabled user gets no key.
	for _, end := range []func(key, session string){
		func(_, session string) { expect.NoError(t, c.Accounts.SignOut(ctx, session)) },
		func(key, _ string) { expect.Value(c.Accounts.RevokeKey(ctx, member, key, false)) },
		func(_, _ string) { c.Clock.Advance(time.Hour) },
		func(_, _ string) { setDisabled(t, c, member.User.ID, true) },
	} {
		key := newKey(t, c, member, account.KeyDraft{ExpiresAt: new(c.Clock.Now().Add(time.Hour))})
		session := expect.Value(c.Accounts.SignIn(ctx, key))
		expect.Equal(t, "seen before its first use", peer.Accounts.HasSeen(session), false)
		for _, node := range nodes {
			expect.Equal(t, "user", expect.Value(node.Accounts.Recognize(ctx, session)).User.ID, member.User.ID)
		}
		expect.Equal(t, "seen after it", peer.Accounts.HasSeen(session), true)
		end(key, session)
		coretest.Refused(t, expect.ErrorOf(c.Accounts.Recognize(ctx, session)), fault.Unauthenticated, "")
		expect.Eventually(t, "the other node to refuse and forget it", func() bool {
			return expect.ErrorOf(peer.Accounts.Recognize(ctx, session)) != nil && !peer.Accounts.HasSeen(session)
		})
	}
}

func TestRecognizingASessionAgainNeedsNoQuery(t *testing.T) {
	t.Parallel()
	c, ctx := coretest.Start(t), t.Context()
	session := expect.Value(c.Accounts.OpenSession(ctx, c.Admin))
	recorder := &callerRecorder{Store: c.Store}
	accounts := account.NewService(recorder, c.Clock.Now)
	defer accounts.Close()
	began := time.Now()
	for range 100 {
		expect.Value(accounts.Recognize(ctx, session))
	}
	if reads, most := len(recorder.users), 1+int(time.Since(began).Seconds()); reads > most {
		t.Errorf("the session was read %d times, want at most %d", reads, most)
	}
	c.Clock.Advance(account.SessionLifetime)
	coretest.Refused(t, expect.ErrorOf(accounts.Recognize(ctx, session)), fault.Unauthenticated, "ended")
}

func TestALoginTokenIsNotRecognized(t *testing.T) {
	t.Parallel()
	c, ctx := coretest.Start(t), t.Context()
	token := expect.Value(c.Accounts.NewLoginToken(ctx, c.Admin))
	coretest.Refused(t, expect.ErrorOf(c.Accounts.Recognize(ctx, token)), fault.Unauthenticated, "session")
}
