package sequencer

import (
	"context"
	"errors"
	"fmt"

	"github.com/natter-chat/natter/internal/cluster"
	"github.com/natter-chat/natter/internal/cmdlog"
	"github.com/natter-chat/natter/internal/command"
	"github.com/natter-chat/natter/internal/postgres"
	"github.com/natter-chat/natter/internal/tracing"
)

// A batch is what has arrived, up to these bounds. Larger ones were no cheaper for a command.
const (
	batchEntries = 1024
	batchBytes   = 4 << 20
)

// halts reports whether trying again is useless until someone acts.
func halts(err error) bool {
	return errors.Is(err, ErrLoss) || errors.Is(err, command.ErrTooNew)
}

// reader gives a partition's entries from a checkpoint on.
type reader struct {
	*cluster.Tail
	reached uint64 // The last entry taken.
	target  uint64 // The last entry that the log had when it was opened.
}

func (r *reader) caughtUp() bool { return r.reached >= r.target }

// batch returns the first entry and those that have arrived behind it, with no wait.
func (r *reader) batch(first cluster.Entry) []Entry {
	entries := make([]Entry, 0, 1+len(r.Entries))
	for e, bytes := first, 0; ; e = <-r.Entries {
		entries = append(entries, Entry{Position: e.Position, Data: e.Data(), Trace: tracing.ParentOf(e.Headers())})
		r.reached, bytes = e.Position.Seq, bytes+len(e.Data())
		if len(r.Entries) == 0 || len(entries) == batchEntries || bytes >= batchBytes {
			return entries
		}
	}
}

// readOn opens a log that goes on from the checkpoint, or from wherever it now begins.
func readOn(ctx context.Context, b *cluster.Bus, x *cmdlog.Extent, at postgres.Checkpoint) (*reader, error) {
	after := max(at.Position.Seq, x.First.Seq-1)
	tail, err := cmdlog.Of(b, at.Partition).TailAfter(ctx, after)
	return &reader{Tail: tail, reached: after, target: x.Last.Seq}, err
}

// readAcross opens a log that has lost the checkpoint, at the first entry not yet applied.
// The mark, already in the log, is where that is at the latest.
func readAcross(ctx context.Context, b *cluster.Bus, x *cmdlog.Extent, at postgres.Checkpoint, mark uint64) (*reader, error) {
	markTime, err := x.TimeOf(ctx, mark)
	if err != nil {
		return nil, err
	}
	r := &reader{target: max(mark, x.Last.Seq)}
	if markTime > at.Position.Time {
		r.Tail, err = cmdlog.Of(b, at.Partition).TailSince(ctx, at.Position.Time)
	} else { // The server's clock is behind the old one, so time can't tell new entries from old.
		r.Tail, err = cmdlog.Of(b, at.Partition).TailAfter(ctx, mark-1)
	}
	return r, err
}

func errPurged(x *cmdlog.Extent, at postgres.Checkpoint) error {
	return fmt.Errorf("%w: partition %d needs entries %d to %d, which are no longer kept",
		ErrLoss, at.Partition, at.Position.Seq+1, x.First.Seq-1)
}

func errPlaceLost(at postgres.Checkpoint) error {
	return fmt.Errorf("%w: partition %d was split or moved after entry %d, where this database ends", ErrLoss, at.Partition, at.Position.Seq)
}
