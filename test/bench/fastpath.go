package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"
)

const fastPathRounds = 7

// fastPath compares this tree's server with one linked without the fast path. The two take turns in short rounds,
// and what is compared is their processor time for a request, so that other work on the machine matters little.
// That time includes storing the clicks, but for what MariaDB spends on them.
func (b *bench) fastPath(ctx context.Context) (err error) {
	var servers [2]*bench
	for i, setting := range []string{"on", "off"} {
		s := &bench{options: b.options, engine: b.engine, dir: filepath.Join(b.dir, setting)}
		s.Binary = filepath.Join(s.dir, "linkfold")
		if err := os.Mkdir(s.dir, 0o755); err != nil {
			return err
		}
		if err := build(ctx, s.Binary, "-ldflags=-X linkfold/server.fastPath="+setting); err != nil {
			return err
		}
		s.server, err = startServer(ctx, s.options, s.engine, s.dir)
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, s.server.close()) }()
		if err := s.grow(ctx, s.small()); err != nil {
			return err
		}
		servers[i] = s
	}

	// With few links the time goes to serving, and with many also to storing their clicks.
	for _, links := range []int{min(1000, b.small()), b.small()} {
		if err := b.compareProcessorTimes(ctx, servers, links); err != nil {
			return err
		}
	}
	return nil
}

// compareProcessorTimes takes the server with the fast path first.
func (b *bench) compareProcessorTimes(ctx context.Context, servers [2]*bench, links int) error {
	var costs [2][]time.Duration
	var ratios []float64
	for round := range fastPathRounds {
		for i, s := range servers {
			cost, err := s.processorTimeOfAVisit(ctx, links)
			if err != nil {
				return err
			}
			costs[i] = append(costs[i], cost)
		}
		ratios = append(ratios, float64(costs[1][round])/float64(costs[0][round]))
	}
	slices.Sort(ratios)
	figure := fmt.Sprintf("%v with, %v without; rounds from %.2f to %.2f",
		median(costs[0]), median(costs[1]), ratios[0], ratios[len(ratios)-1])
	work := fmt.Sprintf("the fast path's gain in processor time, Zipf over %s links", count(links))
	b.report(work, figure, atLeast(ratios[len(ratios)/2], 1.3))
	return nil
}

func (b *bench) processorTimeOfAVisit(ctx context.Context, links int) (time.Duration, error) {
	t, err := b.newTraffic(links, true)
	if err != nil {
		return 0, err
	}
	before, err := b.server.processorTime()
	if err != nil {
		return 0, err
	}
	r, _, err := b.visit(ctx, "fastpath-"+filepath.Base(b.dir), t, b.short())
	if err != nil {
		return 0, err
	}
	after, err := b.server.processorTime()
	return (after - before) / time.Duration(r.requests), err
}
