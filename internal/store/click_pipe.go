package store

import (
	"cmp"
	"context"

	"linkfold/internal/click"
	"linkfold/internal/stats"
)

const (
	// A batch is sent on once it has this many calls or bytes of tallies.
	batchCalls = 1024
	batchBytes = 128 << 10
	// pipeBatches is the number of batches that go round between the two goroutines.
	pipeBatches = 3
)

// A callBatch is calls of a stats.ScopeReceiver that are yet to be made.
type callBatch struct {
	calls []receiverCall
	// tallies holds the Counts of the calls' sums.
	tallies []byte
}

type receiverCall struct {
	receive func(click.Sum) error
	sum     click.Sum
}

// A sumPipe carries sums from the goroutine that reads them to the one that adds them up.
type sumPipe struct {
	full, empty chan *callBatch
	filling     *callBatch
}

// readAhead calls read on a goroutine of its own, and passes what that receives to the receiver to, in order and on the
// caller's goroutine. Adding sums up takes about as long as reading them, so with a core to spare both end sooner.
func readAhead(
	ctx context.Context, to stats.ScopeReceiver, read func(context.Context, stats.ScopeReceiver) error,
) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	p := &sumPipe{
		full: make(chan *callBatch, pipeBatches), empty: make(chan *callBatch, pipeBatches), filling: new(callBatch),
	}
	for range pipeBatches - 1 {
		p.empty <- new(callBatch)
	}
	var readErr, receiveErr error
	go func() {
		defer close(p.full)
		readErr = read(ctx, p.receiverFor(to))
		p.full <- p.filling
	}()
	for batch := range p.full {
		if receiveErr == nil {
			receiveErr = batch.deliver()
		}
		if receiveErr != nil {
			stop()
		}
		batch.calls, batch.tallies = batch.calls[:0], batch.tallies[:0]
		p.empty <- batch
	}
	return cmp.Or(receiveErr, readErr)
}

// receiverFor returns a receiver whose calls go through the pipe.
func (p *sumPipe) receiverFor(to stats.ScopeReceiver) stats.ScopeReceiver {
	endParts := func(click.Sum) error { //nolint:unparam // It must have the form of the other calls.
		to.EndParts()
		return nil
	}
	piped := func(receive func(click.Sum) error) func(click.Sum) error {
		return func(sum click.Sum) error {
			p.put(receive, sum)
			return nil
		}
	}
	return stats.ScopeReceiver{
		AddLink: piped(to.AddLink), AddPart: piped(to.AddPart), EndParts: func() { p.put(endParts, click.Sum{}) },
	}
}

func (p *sumPipe) put(receive func(click.Sum) error, sum click.Sum) {
	batch := p.filling
	start := len(batch.tallies)
	batch.tallies = append(batch.tallies, sum.Counts...)
	sum.Counts = batch.tallies[start:]
	batch.calls = append(batch.calls, receiverCall{receive, sum})
	if len(batch.calls) >= batchCalls || len(batch.tallies) >= batchBytes {
		p.full <- batch
		p.filling = <-p.empty
	}
}

func (b *callBatch) deliver() error {
	for _, call := range b.calls {
		if err := call.receive(call.sum); err != nil {
			return err
		}
	}
	return nil
}
