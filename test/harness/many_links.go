package harness

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync/atomic"
	"time"

	"linkfold/internal/account"
	"linkfold/internal/budget"
	"linkfold/internal/link"
	"linkfold/server/web"
	"linkfold/test/expect"
)

// CreateTagged makes n links with one tag. Their aliases are the tag and a number from 0.
func (a *App) CreateTagged(actor account.Actor, tag string, n int) {
	a.t.Helper()
	drafts := make([]link.Draft, n)
	for i := range drafts {
		drafts[i] = link.Draft{URL: "https://example.com/" + tag, Alias: fmt.Sprint(tag, i), Tags: []string{tag}}
	}
	for batch := range slices.Chunk(drafts, link.MaxBatch) {
		for _, result := range expect.Value(a.Links.CreateMany(a.t.Context(), actor, batch)) {
			expect.NoError(a.t, result.Err)
		}
	}
}

// HurriedDashboard serves a second dashboard over the node's data. Its links' clock leaps at each reading, so a change
// to all that match runs out of time after each transaction. It cannot make links or show statistics.
func (a *App) HurriedDashboard() *Client {
	a.t.Helper()
	const leap = 16 * time.Second
	var readings atomic.Int64
	links := link.New(link.Config{
		Store: a.Store, Cache: a.Cache, Accounts: a.Accounts, Domains: a.Domains,
		Now: func() time.Time { return a.Clock.Now().Add(time.Duration(readings.Add(1)) * leap) },
	})
	dashboard, err := web.New(web.Options{
		Accounts: a.Accounts, Links: links, Domains: a.Domains, QR: a.QR, Once: a.Once, Memory: a.Memory,
		Stranger: func(*http.Request) budget.Caller { return budget.Caller{} },
		Timeout:  expect.Patience, Now: a.Now, Log: a.Log,
	})
	expect.NoError(a.t, err)
	server := httptest.NewServer(dashboard)
	a.t.Cleanup(server.Close)
	return newClient(a.t, server.URL, a.Site, a.AdminKey)
}
