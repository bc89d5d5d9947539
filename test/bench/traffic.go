package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// traffic is an order in which to visit links, the same in every run.
type traffic struct {
	file  string // a path on each line
	count int
	// visit returns the path on a line of the file, and the Location that it must get.
	visit func(line int) (path, location string)
}

// writeTraffic makes the traffic of count visits, in a file of this name.
func (b *bench) writeTraffic(name string, count int, visit func(line int) (path, location string)) (*traffic, error) {
	var paths []byte
	for line := range count {
		path, _ := visit(line)
		paths = append(append(paths, path...), '\n')
	}
	t := &traffic{file: filepath.Join(b.dir, name), count: count, visit: visit}
	return t, os.WriteFile(t.file, paths, 0o600)
}

// newTraffic draws from the first n links: evenly, or by Zipf's law with exponent 1.
// It leaves out codes that differ only in case from an earlier one, since nginx's map cannot tell those apart.
func (b *bench) newTraffic(n int, zipf bool) (*traffic, error) {
	var links []int
	var weights []float64 // cumulative
	seen, sum := make(map[string]bool, n), 0.0
	for i, code := range b.codes[:n] {
		if lower := strings.ToLower(code); !seen[lower] {
			seen[lower] = true
			sum += 1 / float64(len(links)+1)
			links, weights = append(links, i), append(weights, sum)
		}
	}

	order, random := make([]int, b.scaled(2_000_000)), rand.New(rand.NewPCG(1, 2))
	for i := range order {
		rank := random.IntN(len(links))
		if zipf {
			rank, _ = slices.BinarySearch(weights, random.Float64()*sum)
		}
		order[i] = links[rank]
	}
	return b.writeTraffic("paths", len(order), func(line int) (path, location string) {
		return "/" + b.codes[order[line]], destination(order[line])
	})
}

// browserHeaders returns a block of headers for each of 509 visitors, each with a user agent and an address of their
// own. With Host, which wrk adds, they are 14 that Chrome sends for a click, and one from a proxy.
func browserHeaders() []byte {
	const block = `Connection: keep-alive
sec-ch-ua: "Google Chrome";v="%[1]d", "Chromium";v="%[1]d", "Not_A Brand";v="24"
sec-ch-ua-mobile: ?0
sec-ch-ua-platform: "%[3]s"
Upgrade-Insecure-Requests: 1
User-Agent: Mozilla/5.0 (%[4]s) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/%[1]d.0.%[2]d.0 Safari/537.36
Accept: text/html,application/xhtml+xml,application/xml;q=0.9,image/avif,image/webp,image/apng,*/*;q=0.8
Sec-Fetch-Site: cross-site
Sec-Fetch-Mode: navigate
Sec-Fetch-Dest: document
Referer: https://news.example.org/
Accept-Encoding: gzip, deflate, br, zstd
Accept-Language: en-US,en;q=0.9
X-Forwarded-For: 2001:db8:%[2]x::1

`
	systems := [][2]string{
		{"Windows", "Windows NT 10.0; Win64; x64"},
		{"macOS", "Macintosh; Intel Mac OS X 10_15_7"},
		{"Linux", "X11; Linux x86_64"},
	}
	var blocks []byte
	for i := range 509 {
		system := systems[i%len(systems)]
		blocks = fmt.Appendf(blocks, block, 120+i%20, 6000+i, system[0], system[1])
	}
	return bytes.ReplaceAll(blocks, []byte("\n"), []byte("\r\n"))
}

// send runs wrk, which checks statuses, and meanwhile checks the Location of 20 further visits a second.
// The result counts the requests of both.
func (t *traffic) send(ctx context.Context, l load) (result, error) {
	headers := t.file + ".headers"
	if err := os.WriteFile(headers, browserHeaders(), 0o600); err != nil {
		return result{}, err
	}
	l.args = []string{"visit", t.file, headers}
	checking, stopChecking := context.WithCancel(ctx)
	checks, checked := 0, make(chan error, 1)
	go func() {
		var err error
		for ; err == nil && sleep(checking, 50*time.Millisecond) == nil; checks++ {
			path, location := t.visit(rand.IntN(t.count))
			err = expectAnswer(ctx, l.url+path, http.StatusFound, location)
		}
		checked <- err
	}()
	r, err := l.run(ctx, filepath.Dir(t.file))
	stopChecking()
	err = errors.Join(err, <-checked)
	r.requests += checks
	return r, err
}

// expectAnswer makes one request, and follows no redirect.
func expectAnswer(ctx context.Context, url string, status int, location string) error {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	request.Header.Set("User-Agent", browser)
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if got := response.Header.Get("Location"); response.StatusCode != status || got != location {
		return fmt.Errorf("%s answered %d %q, not %d %q", url, response.StatusCode, got, status, location)
	}
	return nil
}
