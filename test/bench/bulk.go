package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"linkfold/internal/link"
)

// editInput is an UpdateLinkInput.
type editInput struct {
	URL       string    `json:"url,omitempty"`
	AddTags   []string  `json:"addTags,omitempty"`
	ExpiresAt time.Time `json:"expiresAt,omitzero"`
}

// bulk times each kind of bulk edit on links of its own, against the batches that made those links.
func (b *bench) bulk(ctx context.Context) error {
	n := b.scaled(30_000)
	for kind, edit := range []struct {
		name  string
		input func(i int) editInput
	}{
		{"a new destination", func(i int) editInput { return editInput{URL: destination(i) + "&corrected"} }},
		{"one more tag", func(int) editInput { return editInput{AddTags: []string{"sent"}} }},
		{"an expiry", func(int) editInput { return editInput{ExpiresAt: time.Now().AddDate(1, 0, 0)} }},
	} {
		start := time.Now()
		codes, err := b.createLinks(ctx, n, func(i int) linkInput {
			return linkInput{URL: fmt.Sprintf("%s&bulk=%d", destination(i), kind)}
		})
		if err != nil {
			return err
		}
		b.others += n
		created := float64(n) / time.Since(start).Seconds()
		if err := b.rest(ctx); err != nil {
			return err
		}
		stopProfile := b.profile(ctx, fmt.Sprint("bulk", kind), time.Second)
		start = time.Now()
		err = b.updateLinks(ctx, codes, edit.input)
		edited := float64(n) / time.Since(start).Seconds()
		stopProfile()
		if err != nil {
			return err
		}
		b.report(fmt.Sprintf("updateLinks, %s for %s links", edit.name, count(n)),
			fmt.Sprintf("%s/s; createLinks %s/s", count(int(edited)), count(int(created))), atLeast(edited/created, 0.5))
	}
	return nil
}

// updateLinks edits links in batches, as createLinks makes them.
func (b *bench) updateLinks(ctx context.Context, codes []string, input func(i int) editInput) error {
	const query = `mutation($updates: [LinkUpdate!]!) { updateLinks(updates: $updates) { link { code } } }`
	type answer struct {
		UpdateLinks []struct{ Link struct{ Code string } }
	}
	type update struct {
		ID    string    `json:"id"`
		Input editInput `json:"input"`
	}
	updates := make([]update, len(codes))
	for i, code := range codes {
		updates[i] = update{ID: link.Key{Code: code}.ID(), Input: input(i)}
	}
	callers, ctx := errgroup.WithContext(ctx)
	callers.SetLimit(batchCallers)
	for batch := range slices.Chunk(updates, batchSize) {
		callers.Go(func() error {
			data, err := ask[answer](ctx, b.server, b.server.key, query, map[string][]update{"updates": batch})
			for i, payload := range data.UpdateLinks {
				if payload.Link.Code == "" {
					return fmt.Errorf("the link %s was not edited", batch[i].ID)
				}
			}
			return err
		})
	}
	return callers.Wait()
}
