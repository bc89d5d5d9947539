package click

import "slices"

// A checkpoint on a row says that a batch has been added to it. A node finishes each batch before it starts the
// next, so a row needs one checkpoint for each node. It is in the row itself because a commit across shards can fail
// on some of them only.
type checkpoint struct {
	writer int64 // the ID of the node's spool
	batch  int64 // the ID of the segment
	day    int64 // when the batch was spooled, in days since 1970
	// doneUpTo says how far the writer has come, in a unit that depends on the writer:
	//
	//   - For a node it is the position in the batch of the last link that was added. That matters only on a node row,
	//     which takes a batch in many transactions.
	//   - For the eraser of a deleted link it is the last quarter hour that was subtracted. See erase.go.
	doneUpTo int64
}

// Nodes that come and go would grow a busy row for ever, so a row that has more than keptCheckpoints drops those that
// are more than checkpointDays old.
const (
	keptCheckpoints = 16
	checkpointDays  = 30
)

type checkpoints []checkpoint

// cover reports whether the link at position in a batch has been added.
func (cs checkpoints) cover(id checkpoint, position int64) bool {
	return slices.ContainsFunc(cs, func(c checkpoint) bool {
		return c.writer == id.writer && c.batch == id.batch && c.doneUpTo >= position
	})
}

// with returns cs with c in the place of its writer's earlier checkpoint.
func (cs checkpoints) with(c checkpoint) checkpoints {
	crowded := len(cs) > keptCheckpoints
	return append(slices.DeleteFunc(cs, func(old checkpoint) bool {
		return old.writer == c.writer || crowded && old.day < c.day-checkpointDays
	}), c)
}

func (cs checkpoints) encode() []byte {
	b := make([]byte, 0, 24*len(cs))
	for _, c := range cs {
		for _, n := range [...]int64{c.writer, c.batch, c.day, c.doneUpTo} {
			b = appendNumber(b, n)
		}
	}
	return b
}

func decodeCheckpoints(stored []byte) (checkpoints, error) {
	var cs checkpoints
	d := decoder[string]{rest: string(stored)}
	for d.more() {
		cs = append(cs, checkpoint{d.number(), d.number(), d.number(), d.number()})
	}
	return cs, d.err
}
