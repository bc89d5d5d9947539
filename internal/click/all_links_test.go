package click_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"testing"
	"time"

	"linkfold/internal/click"
	"linkfold/internal/link"
	"linkfold/internal/stats"
)

// spoolOfWriter returns a spool directory whose node has a chosen number.
func spoolOfWriter(t *testing.T, writer int) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "writer"), []byte(strconv.Itoa(writer)), 0o600); err != nil {
		t.Fatal(err)
	}
	return dir
}

// lockNotingTx notes every row that a transaction locks or writes.
type lockNotingTx struct {
	click.Tx
	locked *sync.Map
}

func (tx lockNotingTx) Rows(ctx context.Context, keys []link.Key) (map[link.Key]click.Row, error) {
	for _, key := range keys {
		tx.locked.Store(key, true)
	}
	return tx.Tx.Rows(ctx, keys)
}

func (tx lockNotingTx) PutRows(ctx context.Context, rows []click.Row) error {
	for _, row := range rows {
		tx.locked.Store(row.Key, true)
	}
	return tx.Tx.PutRows(ctx, rows)
}

func TestNodesLockNoCommonRowWithinAQuarterHour(t *testing.T) {
	t.Parallel()
	s, now := openStore(t), time.Now()
	var locked [2]sync.Map
	for i := range locked {
		noting := &faultyStore{Store: s.Store}
		noting.plant(func(commit func(update) error, u update) error {
			return commit(func(tx click.Tx) error { return u(lockNotingTx{tx, &locked[i]}) })
		})
		n := startNode(t, noting, spoolOfWriter(t, i), roomy)
		for range 3 {
			n.Record(click.Visit{Link: link.Key{Code: strconv.Itoa(i)}, At: now})
			n.flush()
		}
	}
	for key := range locked[0].Range {
		if _, shared := locked[1].Load(key); shared {
			t.Errorf("both nodes locked %+v", key)
		}
	}
	if clicks := sumClicks(t, s, []link.Key{{}}, stats.Range{To: 1 << 30})[link.Key{}]; clicks != 6 {
		t.Errorf("all links have %d clicks, want 6", clicks)
	}
}

func TestNodesThatComeAndGoReuseTheRowsOfAllLinks(t *testing.T) {
	t.Parallel()
	s, now := openStore(t), time.Now()
	for i := range 6 {
		n := startNode(t, s, spoolOfWriter(t, 256*i+i%2), roomy)
		n.Record(click.Visit{Link: link.Key{Code: "a"}, At: now})
		n.flush()
		n.stop()
	}
	rows := 0
	err := s.LinkSums(t.Context(), []link.Key{{}}, stats.Range{To: 1 << 30}, func(click.Sum) error {
		rows++
		return nil
	})
	clicks := sumClicks(t, s, []link.Key{{}}, stats.Range{To: 1 << 30})[link.Key{}]
	if err != nil || rows != 2 || clicks != 6 {
		t.Errorf("%d rows hold %d clicks (%v), want 2 and 6", rows, clicks, err)
	}
}

func TestABatchThatTheFirstReleaseHalfStoredCountsOnce(t *testing.T) {
	t.Parallel()
	s, dir, ctx := openStore(t), spoolOfWriter(t, 0), t.Context()
	broken := &faultyStore{Store: s.Store}
	broken.plant(func(commit func(update) error, u update) error { return errors.Join(commit(u), errPlanted) })
	n := startNode(t, broken, dir, roomy)
	n.visitAll()
	n.awaitFailure()
	n.stop()

	// The first release had no node rows, and kept its checkpoints on the main row.
	mainKey, nodeKey := link.Key{}, link.Key{DomainID: -1}
	err := s.UpdateClicks(ctx, func(tx click.Tx) error {
		rows, err := tx.Rows(ctx, []link.Key{mainKey, nodeKey})
		if err != nil {
			return err
		}
		mainRow, nodeRow := rows[mainKey], rows[nodeKey]
		if len(nodeRow.Checkpoints) == 0 {
			return errors.New("no part of the batch was stored")
		}
		mainRow.Checkpoints, nodeRow.Checkpoints = nodeRow.Checkpoints, nil
		return tx.PutRows(ctx, []click.Row{mainRow, nodeRow})
	})
	if err != nil {
		t.Fatal(err)
	}
	startNode(t, s, dir, roomy).flush()
	expectRounds(t, s, 1)
}
