package store

import (
	"context"

	"linkfold/internal/link"
)

// Announce implements link.Tx.
func (tx *Tx) Announce(context.Context, link.Action, []link.Key) error { return nil }
