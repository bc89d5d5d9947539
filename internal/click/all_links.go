package click

import (
	"context"

	"linkfold/internal/link"
)

// The statistics of all links are kept in rows with an empty code, which therefore share a shard.
//
// The main row has the zero Key, and owns the Sums as a link's row does. Each node adds its clicks to a node row, which
// holds one quarter hour and has no Sums. When a node moves on to another quarter hour, it passes the one that it held
// to the main row. So each node writes the main row only about four times an hour, and nodes seldom wait for its lock.
// A reader reads the main row and the node rows: Clicks and BotClicks have a meaning only when added up over them all.
//
// A transaction that writes the main row's Sums locks that row and changes it too: on Galera, only a row that both
// have changed makes two transactions conflict. A node locks its node row and then the main row, while an eraser locks
// them in the opposite order, so the two can deadlock. All these rows are on one shard, so the database detects the
// deadlock and aborts one of the transactions, which then runs again.

// nodeRows bounds the node rows however many nodes come and go. Two nodes that share one take turns on it.
const nodeRows = 256

// nodeRowKey has a negative DomainID, which no domain has.
func nodeRowKey(writer int64) link.Key {
	return link.Key{DomainID: -1 - int32(writer&(nodeRows-1))}
}

// lockRow returns a row with its key, also if it is not stored yet.
func lockRow(ctx context.Context, tx Tx, key link.Key) (Row, error) {
	rows, err := tx.Rows(ctx, []link.Key{key})
	row := rows[key]
	row.Key = key
	return row, err
}

// addToAllLinks adds those of the deltas that the rows of all links do not have yet, and returns what it added.
func addToAllLinks(ctx context.Context, tx Tx, id checkpoint, deltas []linkDelta) ([]Total, error) {
	row, err := lockRow(ctx, tx, nodeRowKey(id.writer))
	if err != nil {
		return nil, err
	}
	ofNode, err := decodeCheckpoints(row.Checkpoints)
	if err != nil {
		return nil, err
	}
	// The first release kept its checkpoints on the main row, and may have left a batch half stored.
	mainRow, err := tx.PeekMainRow(ctx)
	if err != nil {
		return nil, err
	}
	ofMain, err := decodeCheckpoints(mainRow.Checkpoints)
	if err != nil {
		return nil, err
	}
	var all linkDelta
	added := make([]Total, 0, len(deltas))
	for _, delta := range deltas {
		if !ofNode.cover(id, delta.position) && !ofMain.cover(id, delta.position) {
			all.include(delta)
			all.position = delta.position
			added = append(added, Total{delta.key, delta.clicks(), delta.bots})
		}
	}
	if len(added) == 0 {
		return nil, nil
	}
	id.doneUpTo = all.position
	row.Checkpoints = ofNode.with(id).encode()
	return added, addToNodeRow(ctx, tx, row, all)
}

// addToNodeRow keeps the last quarter hour of all in row, and passes any other to the main row.
func addToNodeRow(ctx context.Context, tx Tx, row Row, all linkDelta) error {
	row.Clicks += all.clicks()
	row.BotClicks += all.bots
	var passed linkDelta
	if len(all.periods) > 0 {
		latest := all.periods[len(all.periods)-1]
		passed.periods = all.periods[:len(all.periods)-1]
		held := &latest.counts
		if row.Quarter != latest.quarter {
			held = passed.at(row.Quarter)
		}
		if err := held.addEncoded(row.Counts); err != nil {
			return err
		}
		row.Quarter, row.Counts = latest.quarter, latest.counts.encode()
	}
	row.Clicks -= passed.clicks()
	if err := tx.PutRows(ctx, []Row{row}); err != nil || passed.isEmpty() {
		return err
	}
	mainRow, err := lockRow(ctx, tx, link.Key{})
	if err != nil {
		return err
	}
	mainRow.Clicks += passed.clicks()
	return writeMainRow(ctx, tx, &mainRow, (*counts).add, passed.periods)
}

// gatherNodeRows moves what the node rows hold of the quarter hours from first to last into the locked main row.
func gatherNodeRows(ctx context.Context, tx Tx, mainRow *Row, first, last int64) error {
	keys, err := tx.NodeRows(ctx, first, last)
	if err != nil || len(keys) == 0 {
		return err
	}
	rows, err := tx.Rows(ctx, keys)
	if err != nil {
		return err
	}
	var held linkDelta
	emptied := make([]Row, 0, len(rows))
	for _, row := range rows {
		if err := held.at(row.Quarter).addEncoded(row.Counts); err != nil {
			return err
		}
		row.Quarter, row.Counts = 0, nil
		emptied = append(emptied, row)
	}
	if err := tx.PutRows(ctx, emptied); err != nil {
		return err
	}
	return writeMainRow(ctx, tx, mainRow, (*counts).add, held.periods)
}

// writeMainRow combines periods with the main row, which must be locked, and stores it.
func writeMainRow(ctx context.Context, tx Tx, row *Row, combine func(*counts, counts), periods []period) error {
	u := update{combine: combine}
	if err := u.apply(row, periods); err != nil {
		return err
	}
	u.rows = []Row{*row}
	row.Stored = true
	return u.write(ctx, tx)
}
