package digest_test

import (
	"fmt"
	"sync"
	"sync/atomic"
	"testing"

	"linkfold/internal/account"
	"linkfold/internal/digest"
	"linkfold/internal/fault"
	"linkfold/test/coretest"
	"linkfold/test/expect"
)

// startNodes returns the digests of two nodes on a Wednesday.
func startNodes(t *testing.T) (*coretest.Core, [2]*digest.Service) {
	t.Helper()
	t.Parallel()
	cores := coretest.TwoNodes(t)
	clock := cores[0].Clock
	clock.Set(timeIn("UTC", "Wed 2031-01-15 12:00 +00"))
	return cores[0], [2]*digest.Service{
		digest.NewService(cores[0].Store, clock.Now), digest.NewService(cores[1].Store, clock.Now),
	}
}

func digestOf(maker, recipient, tag string) digest.Digest {
	return digest.Digest{
		Maker: maker, Recipient: recipient, Subject: digest.Subject{Tag: tag}, Schedule: weekly(1, 540), Zone: "UTC",
	}
}

func TestAskingAgainMakesOneDigest(t *testing.T) {
	core, nodes := startNodes(t)
	var (
		made  atomic.Int32
		group sync.WaitGroup
	)
	for i, tag := range []string{"Été 🎉", "été 🎉", "ÉTÉ 🎉", "Été 🎉"} {
		group.Go(func() {
			_, outcome, err := nodes[i%2].Subscribe(t.Context(), core.Admin, digestOf("ops", "ops", tag))
			if err != nil {
				t.Error(err)
			} else if outcome == digest.Made {
				made.Add(1)
			}
		})
	}
	group.Wait()
	expect.Equal(t, "digests made", made.Load(), 1)

	friday := digestOf("ops", "ops", "été 🎉")
	friday.Day = 5
	_, outcome, err := nodes[0].Subscribe(t.Context(), core.Admin, friday)
	expect.NoError(t, err)
	expect.Equal(t, "another day", outcome, digest.Rescheduled)
	all := expect.Value(nodes[1].ListAll(t.Context(), core.Admin))
	expect.Equal(t, "digests", len(all), 1)
	expect.Equal(t, "stored", all[0].Tag+all[0].DueAt.UTC().Format(layout), "été 🎉Fri 2031-01-17 09:00 +00")
}

func TestDigestsAreBounded(t *testing.T) {
	core, nodes := startNodes(t)
	subscribe := func(maker, recipient, tag string) error {
		_, _, err := nodes[0].Subscribe(t.Context(), core.Admin, digestOf(maker, recipient, tag))
		return err
	}
	for i := range digest.MaxEach {
		expect.NoError(t, subscribe("ops", "channel", fmt.Sprint(i)))
	}
	expect.NoError(t, subscribe("ops", "channel", "0"))
	coretest.Refused(t, subscribe("ops", "ops", ""), fault.InvalidInput, "You have 20 digests")
	coretest.Refused(t, subscribe("dev", "channel", ""), fault.InvalidInput, "that many go there")
}

func TestAfterDowntimeOneNodeClaimsOneIssue(t *testing.T) {
	core, nodes := startNodes(t)
	_, _, err := nodes[0].Subscribe(t.Context(), core.Admin, digestOf("ops", "ops", ""))
	expect.NoError(t, err)
	core.Clock.Set(timeIn("UTC", "Mon 2031-01-20 08:59 +00"))
	expect.Equal(t, "due early", len(expect.Value(nodes[0].Due(t.Context(), 10))), 0)

	core.Clock.Set(timeIn("UTC", "Thu 2031-02-13 12:00 +00"))
	now, due := core.Clock.Now(), expect.Value(nodes[0].Due(t.Context(), 10))[0]
	expect.Equal(t, "the week", due.DuePeriod(now).From.Format(layout), "Mon 2031-02-03 00:00 +00")
	var (
		claims atomic.Int32
		group  sync.WaitGroup
	)
	for i := range 8 {
		group.Go(func() {
			_, won, err := nodes[i%2].Update(t.Context(), due.Advanced(now))
			if err != nil {
				t.Error(err)
			} else if won {
				claims.Add(1)
			}
		})
	}
	group.Wait()
	expect.Equal(t, "claims", claims.Load(), 1)
	expect.Equal(t, "due afterwards", len(expect.Value(nodes[1].Due(t.Context(), 10))), 0)
}

func TestWhoMayStopADigest(t *testing.T) {
	core, nodes := startNodes(t)
	editor := core.NewActor("editor", account.Editor)
	for name, asker := range map[string]digest.Asker{
		"its maker": {Address: "ops"}, "a guest there": {Address: "guest", Place: "channel"},
		"an admin": {Actor: core.Admin},
	} {
		d, _, err := nodes[0].Subscribe(t.Context(), editor, digestOf("ops", "channel", ""))
		expect.NoError(t, err)
		_, err = nodes[1].Stop(t.Context(), digest.Asker{Actor: editor, Address: "dev", Place: "elsewhere"}, d.ID)
		coretest.Refused(t, err, fault.NotFound, "not yours")
		expect.Value(nodes[1].Stop(t.Context(), asker, d.ID))
		_, won, err := nodes[0].Update(t.Context(), d)
		expect.NoError(t, err)
		expect.Equal(t, "claimed after "+name+" stopped it", won, false)
	}
}
