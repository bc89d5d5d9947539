package faults

import (
	"slices"
	"testing"
	"time"
)

// history is a small, faultless run: link 0 is made at second 0, visited, and
// edited on node 0 at second 10; link 1 is only made.
type history struct {
	ledger
	first, second *record
	final         []stored
}

func at(second, node int) call {
	start := time.Unix(int64(second), 0)
	return call{span{start, start.Add(time.Millisecond)}, node}
}

func between(from, to int) span { return span{at(from, 0).start, at(to, 0).start} }

func newHistory() *history {
	h := &history{}
	for serial, code := range []string{"aaa", "bbb"} {
		h.records = append(h.records, &record{
			serial: serial, code: code,
			grants: []grant{{at(0, 0), code, true}},
			urls:   []write[string]{{at(0, 0), acknowledged, destination(serial, 0)}},
			gone:   []write[bool]{{at(0, 0), acknowledged, false}},
		})
	}
	h.first, h.second = h.records[0], h.records[1]
	h.first.urls = append(h.first.urls, write[string]{at(10, 0), acknowledged, destination(0, 1)})
	h.final = []stored{{"aaa", destination(0, 1), "ACTIVE", 0}, {"bbb", destination(1, 0), "ACTIVE", 0}}
	h.redirect(at(5, 1), destination(0, 0))
	return h
}

// redirect adds a counted visit to the first link.
func (h *history) redirect(c call, location string) {
	h.first.visits = append(h.first.visits, visit{c, 302, location})
	h.final[0].Clicks++
}

func (h *history) answer(c call, status int) {
	h.first.visits = append(h.first.visits, visit{call: c, status: status})
}

func TestCheckerFindsEachViolationAndNoOther(t *testing.T) {
	old := destination(0, 0)
	for name, c := range map[string]struct {
		change func(*history)
		want   string
	}{
		"nothing amiss":  {func(*history) {}, ""},
		"a missing row":  {func(h *history) { h.final = h.final[:1] }, linkLost},
		"a deleted link": {func(h *history) { h.final, h.second.deletion = h.final[:1], &call{} }, ""},
		"a shared code": {func(h *history) {
			h.second.code, h.second.grants[0].code, h.final[1].Code = "aaa", "aaa", "aaa"
		}, codeTwice},
		"a code shared across a restore": {func(h *history) {
			h.second.grants[0].code, h.final, h.undone = "aaa", h.final[:1], []span{between(0, 1)}
		}, codeTwice},
		"a retry that made a second link": {func(h *history) {
			h.final = append(h.final, stored{Code: "ccc", URL: destination(1, 0)})
		}, linkTwice},
		"another link's destination":     {func(h *history) { h.redirect(at(6, 0), destination(1, 0)) }, wrongDestination},
		"an edit seen before it is sent": {func(h *history) { h.redirect(at(6, 0), destination(0, 1)) }, wrongDestination},
		"stale on the edit's node":       {func(h *history) { h.redirect(at(11, 0), old) }, wrongDestination},
		"briefly stale elsewhere":        {func(h *history) { h.redirect(at(11, 1), old) }, ""},
		"long stale elsewhere":           {func(h *history) { h.redirect(at(20, 1), old) }, wrongDestination},
		"stale through an outage": {func(h *history) {
			h.outages = []span{between(11, 19)}
			h.redirect(at(20, 1), old)
		}, ""},
		"a lost edit":            {func(h *history) { h.final[0].URL = old }, wrongDestination},
		"a lost unanswered edit": {func(h *history) { h.final[0].URL, h.first.urls[1].outcome = old, unknown }, ""},
		"an unanswered edit that a node never saw": {func(h *history) {
			h.first.urls[1].outcome, h.quiet = unknown, at(19, 0).start
			h.redirect(at(20, 1), old)
		}, staleCache},
		"a 404":                  {func(h *history) { h.answer(at(6, 0), 404) }, notFound},
		"a 503":                  {func(h *history) { h.answer(at(6, 0), 503) }, ""},
		"a 500":                  {func(h *history) { h.answer(at(6, 0), 500) }, wrongStatus},
		"an early 410":           {func(h *history) { h.answer(at(6, 0), 410) }, wrongStatus},
		"a redirect past expiry": {func(h *history) { h.first.expiresAt = at(4, 0).start }, wrongStatus},
		"a passed limit": {func(h *history) {
			h.first.maxClicks = 1
			h.redirect(at(6, 0), old)
		}, limitPassed},
		"a click too many": {func(h *history) { h.final[0].Clicks++ }, clickTwice},
		"a click too few":  {func(h *history) { h.final[0].Clicks-- }, clickLost},
		"a click lost in a kill": {func(h *history) {
			h.final[0].Clicks, h.losses = 0, []loss{{between(5, 6), 1}}
		}, ""},
		"a click lost in another node's kill": {func(h *history) {
			h.final[0].Clicks, h.losses = 0, []loss{{between(5, 6), 0}}
		}, clickLost},
		"a dropped click": {func(h *history) { h.final[0].Clicks, h.drops, h.dropped = 0, []span{between(5, 6)}, 1 }, ""},
		"a silent drop":   {func(h *history) { h.final[0].Clicks, h.drops = 0, []span{between(5, 6)} }, clickLost},
	} {
		h := newHistory()
		c.change(h)
		var want []string
		if c.want != "" {
			want = []string{c.want}
		}
		if got := check(&h.ledger, h.final); !slices.Equal(got.kinds(), want) {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
	}
}
