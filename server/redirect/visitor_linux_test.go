package redirect_test

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"net"
	"net/http"
	"net/netip"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"syscall"
	"testing"
	"time"

	"linkfold/internal/click"
	"linkfold/internal/link"
	"linkfold/server/connlimit"
	"linkfold/server/fastpath"
	"linkfold/server/redirect"
	"linkfold/test/expect"
	"linkfold/test/harness"
)

// A crowd is the traffic of a benchmark. A few of its links are far more popular than the rest.
type crowd struct {
	links int
	// peoplePerLink is how many people each link's visits come from.
	peoplePerLink int
}

const (
	visitsPerRound = 80_000
	connections    = 64
	// everyone makes nearly every visit that of a new person, which costs the most.
	everyone = 1_000_000_000
)

// BenchmarkVisitors reports the server's processor time for a redirect, from the socket to the database, with visitors
// counted and not. A request with no address is counted in every other way. Each of b.N rounds measures both in turn,
// and the medians are reported, so run it with -benchtime 15x.
func BenchmarkVisitors(b *testing.B) {
	for _, c := range []crowd{{1, everyone}, {1000, 50}, {1000, everyone}, {30_000, 1}, {30_000, everyone}} {
		b.Run(fmt.Sprintf("links=%d/people=%d", c.links, c.peoplePerLink), func(b *testing.B) {
			sites := [2]*visitedSite{newVisitedSite(b, c, false), newVisitedSite(b, c, true)}
			var without, more []float64
			for b.Loop() {
				plain, counted := sites[0].round(b), sites[1].round(b)
				without = append(without, float64(plain)/visitsPerRound)
				more = append(more, 100*float64(counted-plain)/float64(plain))
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(slices.Sorted(slices.Values(without))[b.N/2], "cpu-ns-without")
			b.ReportMetric(slices.Sorted(slices.Values(more))[b.N/2], "%more-with")
		})
	}
}

type visitedSite struct {
	crowd
	counter *click.Counter
	codes   []string
	sockets []int
	random  *rand.Rand
}

func newVisitedSite(b *testing.B, c crowd, withAddress bool) *visitedSite {
	app := harness.Start(b)
	s := &visitedSite{
		crowd: c, counter: startCounter(b, app), codes: make([]string, c.links), random: rand.New(rand.NewPCG(1, 2)),
	}
	expect.AtOnce(min(c.links, 500), func(first int) {
		for i := first; i < c.links; i += 500 {
			s.codes[i] = app.Create(app.Admin, link.Draft{URL: "https://example.com/" + strconv.Itoa(i)}).Code
		}
	})
	address := serveVisits(b, app, s.counter, withAddress)
	for range connections {
		conn := expect.Value(net.DialTCP("tcp", nil, address))
		file := expect.Value(conn.File())
		expect.NoError(b, conn.Close())
		b.Cleanup(func() { _ = file.Close() })
		s.sockets = append(s.sockets, int(file.Fd()))
	}
	return s
}

// unrankedStore leaves out the order by clicks, which a busy server holds back and a flush would catch up on.
type unrankedStore struct{ click.CounterStore }

func (unrankedStore) RankLinks(context.Context, link.Key, int) ([]link.Key, error) { return nil, nil }

func startCounter(b *testing.B, app *harness.App) *click.Counter {
	options := click.CounterOptions{Dir: b.TempDir(), Limit: 1 << 30, Store: unrankedStore{app.Store}, Log: app.Log}
	counter := expect.Value(click.OpenCounter(options))
	var running sync.WaitGroup
	running.Go(func() { counter.Run(b.Context()) })
	b.Cleanup(running.Wait)
	return counter
}

// serveVisits answers the app's visits as its server does, on a port of their own.
func serveVisits(b *testing.B, app *harness.App, counter *click.Counter, withAddress bool) *net.TCPAddr {
	config := redirect.Config{TrustedProxies: []redirect.Proxy{{Prefix: netip.MustParsePrefix("127.0.0.0/8")}}}
	handler := redirect.New(redirect.Options{
		Config: config, Links: app.Links, Domains: app.Domains, Counter: counter, Now: time.Now, Log: app.Log,
	})
	server := &http.Server{ReadHeaderTimeout: time.Minute, IdleTimeout: time.Hour, WriteTimeout: time.Minute}
	server.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !withAddress {
			r.RemoteAddr = ""
		}
		handler.ServeHTTP(w, r)
	})
	listener := expect.Value(net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)}))
	route := fastpath.Route{Matches: func(string) bool { return true }, Headers: config.Headers()}
	limited := connlimit.NewListener(listener, 64<<20)
	var serving sync.WaitGroup
	serving.Go(func() { _ = server.Serve(fastpath.NewListener(limited, server, route)) })
	b.Cleanup(func() {
		_ = server.Close()
		serving.Wait()
	})
	return net.TCPAddrFromAddrPort(netip.MustParseAddrPort(listener.Addr().String()))
}

// round returns the processor time that all threads but the client's spend on visitsPerRound visits.
func (s *visitedSite) round(b *testing.B) time.Duration {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	before := processorTime(b, syscall.RUSAGE_SELF) - processorTime(b, syscall.RUSAGE_THREAD)
	request, response := make([]byte, 0, 1024), make([]byte, 1024)
	for i := range visitsPerRound + connections {
		socket := s.sockets[i%connections]
		if i >= connections {
			n := expect.Value(syscall.Read(socket, response))
			if !bytes.HasPrefix(response[:n], []byte("HTTP/1.1 302")) {
				b.Fatalf("the answer was %q", response[:n])
			}
		}
		if i < visitsPerRound {
			expect.Value(syscall.Write(socket, s.appendRequest(request)))
		}
	}
	expect.NoError(b, s.counter.Flush(b.Context()))
	return processorTime(b, syscall.RUSAGE_SELF) - processorTime(b, syscall.RUSAGE_THREAD) - before
}

func (s *visitedSite) appendRequest(b []byte) []byte {
	rank := int(math.Pow(float64(s.links+1), s.random.Float64())) - 1
	person := int64(s.random.IntN(s.peoplePerLink))
	b = append(append(b, "GET /"...), s.codes[rank]...)
	b = append(b, " HTTP/1.1\r\nHost: 127.0.0.1\r\nUser-Agent: "+harness.Browser...)
	b = append(b, "\r\nReferer: https://example.org/\r\nX-Forwarded-For: 2001:db8"...)
	for _, part := range [...]int64{int64(rank), person >> 16, person & 0xffff} {
		b = strconv.AppendInt(append(b, ':'), part, 16)
	}
	return append(b, "::1\r\n\r\n"...)
}

func processorTime(b *testing.B, who int) time.Duration {
	var usage syscall.Rusage
	expect.NoError(b, syscall.Getrusage(who, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
