package verify

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/natter-chat/natter/internal/cluster"
	"github.com/natter-chat/natter/internal/cmdlog"
	"github.com/natter-chat/natter/internal/command"
	"github.com/natter-chat/natter/sequencer"
	"github.com/natter-chat/natter/sequencer/store"
)

const (
	// The bounds of the entries that are held at once.
	batchEntries = 512
	batchBytes   = 2 << 20
	// quiet is how long the log may give nothing before it is opened again: the rest may have been trimmed.
	quiet = 10 * time.Second
	// longWait is how long an entry must have waited for the database to count as behind. It is how long an erasure lasts at least.
	longWait = 5 * time.Second
)

var errLogReplaced = errors.New("the log was replaced meanwhile: run verify again")

// walk reads one partition's log up to its checkpoint.
type walk struct {
	*verifier
	covered *Coverage
	log     cmdlog.Log
	events  *spool
	applier *sequencer.Applier // Nil with no scratch schema.

	reached  uint64 // The entry to go on after.
	admitted uint64 // The last one read. It is less if some were trimmed before they could be.
}

// walkLogs takes one partition at a time, which bounds both its memory and its load on a database in use.
func (v *verifier) walkLogs(ctx context.Context) error {
	walks := make([]walk, len(v.logs))
	for i := range walks {
		walks[i] = walk{verifier: v, covered: &v.logs[i], log: cmdlog.Of(v.bus, v.logs[i].Partition)}
		x, err := walks[i].skipMissing(ctx)
		if err != nil {
			return err
		}
		walks[i].noteLag(ctx, x)
	}
	events, err := spoolEvents(ctx, v.DB, walks)
	if err != nil {
		return err
	}
	defer events.close()
	for _, w := range walks { // A copy, so that each applier's cache goes with its walk.
		w.events = events
		if err := w.run(ctx); err != nil {
			return fmt.Errorf("partition %d: %w", w.covered.Partition, err)
		}
	}
	return nil
}

// skipMissing moves past the entries that the log no longer has.
func (w *walk) skipMissing(ctx context.Context) (*cmdlog.Extent, error) {
	x, err := w.log.Extent(ctx)
	if err != nil {
		return nil, err
	}
	end := w.covered.Position
	fit, err := x.Fit(ctx, end)
	if fit != cmdlog.Joined || x.First.Seq > end.Seq {
		w.reached, w.covered.First.Seq = end.Seq, 0
	} else {
		w.reached = max(w.reached, x.First.Seq-1)
	}
	return x, err
}

// noteLag looks at the first entry that the snapshot lacks. An error means that the log has none.
func (w *walk) noteLag(ctx context.Context, x *cmdlog.Extent) {
	ns, err := x.TimeOf(ctx, w.covered.Position.Seq+1)
	w.covered.Behind = w.covered.Own && err == nil && w.began.Sub(time.Unix(0, ns)) > longWait
}

// run opens the log again after a hiccup of the reader, for as long as it gets further.
func (w *walk) run(ctx context.Context) error {
	if err := w.claimScratch(ctx); err != nil {
		return err
	}
	for w.reached < w.covered.Position.Seq {
		from := w.reached
		hiccup, err := w.read(ctx)
		if err != nil || hiccup == nil {
			return err
		}
		if _, err := w.skipMissing(ctx); err != nil {
			return err
		}
		if w.reached == from {
			return hiccup
		}
	}
	return nil
}

func (w *walk) claimScratch(ctx context.Context) error {
	if w.scratch == nil {
		return nil
	}
	if err := w.placeScratch(ctx); err != nil {
		return err
	}
	db := store.Store{DB: w.scratch.db}
	at, err := db.Claim(ctx, w.covered.Partition)
	w.applier = sequencer.NewApplier(db, at, 0, slog.New(slog.DiscardHandler))
	w.applier.AcceptLoss = true
	return err
}

// placeScratch gives the partition the place that it had where the walk begins, since the log may have lost a split or a move.
func (w *walk) placeScratch(ctx context.Context) error {
	c := w.covered
	if c.Epoch == 0 {
		return nil
	}
	place := c.Place
	err := w.log.EachAboutItself(ctx, func(cmd *command.Command, at command.Position) {
		if to := cmd.Place; to != nil && to.Epoch <= place.Epoch && at.Seq > w.reached && at.Time > c.CrossedNS {
			place.Modulus, place.Epoch = to.Modulus, to.Epoch-1
			if cmd.Kind == command.Split {
				place.Modulus /= 2
			}
		}
	})
	if err != nil {
		return err
	}
	return w.scratch.db.Query(ctx, nil, `INSERT INTO partitions (id, start_count, modulus, epoch) VALUES ($1, $2, $3, $4)
		ON CONFLICT (id) DO UPDATE SET modulus = $3, epoch = $4`, c.Partition, c.Start, place.Modulus, place.Epoch)
}

// read goes on to the checkpoint. A hiccup is the reader's error, after which it is safe to go on from w.reached.
func (w *walk) read(ctx context.Context) (hiccup, _ error) {
	tail, err := w.log.TailAfter(ctx, w.reached)
	if err != nil {
		return nil, err
	}
	defer tail.Close()
	for w.reached < w.covered.Position.Seq {
		waiting, cancel := context.WithTimeout(ctx, quiet)
		first, hiccup := tail.Next(waiting)
		cancel()
		if hiccup != nil {
			return hiccup, ctx.Err()
		}
		entries, err := w.batch(first, tail)
		if err != nil {
			return nil, err
		}
		if err := w.check(ctx, entries); err != nil {
			return nil, err
		}
	}
	return nil, nil
}

// batch returns those that count of the first entry and of the ones that have arrived behind it.
func (w *walk) batch(first cluster.Entry, tail *cluster.Tail) (entries []sequencer.Entry, _ error) {
	end := w.covered.Position
	for e, bytes := first, 0; ; e = <-tail.Entries {
		if e.Position.Seq == end.Seq && e.Position != end {
			return nil, errLogReplaced
		}
		if w.admit(e) {
			entries, bytes = append(entries, sequencer.Entry{Position: e.Position, Data: e.Data()}), bytes+len(e.Data())
		}
		if w.reached >= end.Seq || len(tail.Entries) == 0 || len(entries) == batchEntries || bytes >= batchBytes {
			return entries, nil
		}
	}
}

// admit reports whether an entry counts, and keeps the coverage an unbroken run of those that do.
// A log that was rolled back still has entries from before its break, but not all of them.
func (w *walk) admit(e cluster.Entry) bool {
	c := w.covered
	counts := e.Position.Seq <= c.Position.Seq && e.Position.Time > c.CrossedNS
	switch {
	case !counts:
		c.First.Seq = 0
	case c.First.Seq == 0 || e.Position.Seq != w.admitted+1: // Those between were trimmed meanwhile.
		c.First = e.Position
	}
	w.reached, w.admitted = e.Position.Seq, e.Position.Seq
	return counts
}

func (w *walk) check(ctx context.Context, entries []sequencer.Entry) error {
	if len(entries) == 0 {
		return nil
	}
	if w.applier != nil {
		if err := w.applier.ApplyQuietly(ctx, entries); err != nil {
			return fmt.Errorf("replaying into %s: %w", w.scratch.name, err)
		}
	}
	commands, err := decodeAll(entries)
	if err != nil {
		return err
	}
	if err := w.explainEvents(ctx, commands, entries[len(entries)-1].Position.Seq); err != nil {
		return err
	}
	return w.checkFloors(ctx, commands)
}
