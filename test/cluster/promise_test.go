//go:build cluster

package cluster

import (
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"

	"linkfold/internal/account"
	"linkfold/internal/fault"
	"linkfold/internal/link"
	"linkfold/test/expect"
	"linkfold/test/harness"
)

func (f *fleet) testNewLinks(t *testing.T) {
	var codes sync.Map
	f.race(6, func(writer int, node *harness.App) {
		for i := range 30 {
			url := fmt.Sprintf("%snew/%d/%d", example, writer, i)
			l, _, err := node.Links.Create(t.Context(), node.Admin, link.Draft{URL: url})
			if err != nil {
				t.Error(err)
				return
			}
			if _, twice := codes.LoadOrStore(l.Code, url); twice {
				t.Errorf("%s was given twice", l.Code)
			}
			if got := f.nodes[(writer+1+i%2)%3].Visit(l.Code); got.Location() != url {
				t.Errorf("another node answers %d to %q, want %s", got.Status, got.Location(), url)
			}
		}
	})
}

func (f *fleet) testCodesStay(t *testing.T) {
	claim := func() (winners int64) {
		f.race(18, func(i int, node *harness.App) {
			draft := link.Draft{URL: fmt.Sprint(example, i), Alias: []string{"sale", "SALE"}[i%2]}
			_, _, err := node.Links.Create(t.Context(), node.Admin, draft)
			if err == nil {
				atomic.AddInt64(&winners, 1)
			} else if e := fault.From(err); e == nil || e.Code != fault.AliasTaken {
				t.Error(err)
			}
		})
		return winners
	}
	if winners := claim(); winners != 1 {
		t.Fatalf("%d callers got the alias", winners)
	}
	node := f.nodes[0]
	l, err := node.Links.Find(t.Context(), node.Admin, "Sale", "")
	expect.NoError(t, err)
	expect.NoError(t, node.Links.Delete(t.Context(), node.Admin, l.Key))
	if winners := claim(); winners != 0 {
		t.Errorf("%d callers got a deleted link's alias", winners)
	}
	f.everywhere(t, "410", func(node *harness.App) bool { return node.Visit(l.Code).Status == http.StatusGone })
}

func (f *fleet) testOneLink(t *testing.T) {
	for round := range 10 {
		var (
			codes [12]string
			made  atomic.Int64
		)
		f.race(len(codes), func(i int, node *harness.App) {
			l, created, err := node.Links.Create(t.Context(), node.Admin, link.Draft{URL: fmt.Sprint(example, "same/", round)})
			if err != nil {
				t.Error(err)
				return
			}
			codes[i] = l.Code
			if created {
				made.Add(1)
			}
		})
		for _, code := range codes {
			if code != codes[0] || made.Load() != 1 {
				t.Fatalf("%d callers made a link; they got %v", made.Load(), codes)
			}
		}
	}
}

func (f *fleet) testEdits(t *testing.T) {
	l := f.nodes[0].Create(f.nodes[0].Admin, link.Draft{URL: example + "edit"})
	for i, editor := range f.nodes {
		url := fmt.Sprint(example, "edit/", i)
		_, err := editor.Links.Update(t.Context(), editor.Admin, l.Key, link.PatchOf(link.Draft{URL: url}))
		expect.NoError(t, err)
		if got := editor.Visit(l.Code).Location(); got != url {
			t.Errorf("the node that took the edit leads to %q", got)
		}
		f.everywhere(t, "the new destination", func(node *harness.App) bool { return node.Visit(l.Code).Location() == url })
	}

	const racing = 9
	f.race(racing, func(i int, node *harness.App) {
		patch := link.PatchOf(link.Draft{URL: fmt.Sprint(example, "race/", i)})
		if _, err := node.Links.Update(t.Context(), node.Admin, l.Key, patch); err != nil {
			t.Error(err)
		}
	})
	last, err := f.nodes[0].Links.Get(t.Context(), f.nodes[0].Admin, l.Key)
	expect.NoError(t, err)
	if want := len(f.nodes) + racing; last.Version != want {
		t.Errorf("the link has had %d edits, want %d", last.Version, want)
	}
	f.everywhere(t, "the last destination", func(node *harness.App) bool {
		return node.Visit(l.Code).Location() == last.URL
	})
}

func (f *fleet) testRevokedKey(t *testing.T) {
	first := f.nodes[0]
	key := first.NewKey("member", account.Member)
	for _, node := range f.nodes {
		_, err := node.Accounts.Authenticate(t.Context(), key, "")
		expect.NoError(t, err)
	}
	_, err := first.Accounts.RevokeKey(t.Context(), first.Admin, first.Actor(key).Key.ID, false)
	expect.NoError(t, err)
	f.everywhere(t, "the key to be refused", func(node *harness.App) bool {
		_, err := node.Accounts.Authenticate(t.Context(), key, "")
		return err != nil && fault.From(err).Code == fault.Unauthenticated
	})
}

func (f *fleet) testClickLimit(t *testing.T) {
	const limit = 20
	l := f.nodes[0].Create(f.nodes[0].Admin, link.Draft{URL: example + "limited", MaxClicks: new(limit)})
	var passed, unsure atomic.Int64
	f.race(9, func(_ int, node *harness.App) {
		for range 10 {
			switch status := node.Visit(l.Code).Status; status {
			case http.StatusFound:
				passed.Add(1)
			case http.StatusServiceUnavailable: // A write that took too long may have spent a click.
				unsure.Add(1)
			case http.StatusGone:
			default:
				t.Errorf("got %d", status)
			}
		}
	})
	if passed.Load() > limit || passed.Load()+unsure.Load() < limit || passed.Load() == 0 {
		t.Errorf("%d visitors passed a limit of %d, and %d got 503", passed.Load(), limit, unsure.Load())
	}
}

func (f *fleet) testClicks(t *testing.T) {
	l := f.nodes[0].Create(f.nodes[0].Admin, link.Draft{URL: example + "counted"})
	var served atomic.Int64
	f.race(3, func(_ int, node *harness.App) {
		for i := range 100 {
			if node.Visit(l.Code).Status == http.StatusFound {
				served.Add(1)
			}
			if i%20 == 19 {
				if err := node.Counter.Flush(t.Context()); err != nil {
					t.Error(err)
				}
			}
		}
	})
	l, err := f.nodes[0].Links.Get(t.Context(), f.nodes[0].Admin, l.Key)
	expect.NoError(t, err)
	if l.Clicks != served.Load() || l.Clicks == 0 {
		t.Errorf("counted %d of %d visits", l.Clicks, served.Load())
	}
}
