package sequencer

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/natter-chat/natter/internal/cluster"
	"github.com/natter-chat/natter/internal/cmdlog"
	"github.com/natter-chat/natter/internal/command"
	"github.com/natter-chat/natter/internal/loop"
	"github.com/natter-chat/natter/internal/metrics"
	"github.com/natter-chat/natter/internal/postgres"
	"github.com/natter-chat/natter/sequencer/rules"
	"github.com/natter-chat/natter/sequencer/store"
)

// handoverGrace lets the batch in hand be answered when the partition is given up.
const handoverGrace = 500 * time.Millisecond

// errChanged ends a term that has not failed.
var errChanged = errors.New("the installation's settings or the partition's place have changed")

// term is one stretch of owning a partition: from a claim until the first error, a change of the settings, a split or a move.
// Whatever ends it, the next one starts from what the database says.
type term struct {
	*tenure
	settings cluster.Settings
	place    command.Place // By the map. A database that was restored has yet to get there.
	db       store.Store
	began    postgres.Checkpoint
	log      cmdlog.Log
	applier  *Applier
	reader   *reader
	traces   traces
	// committed wakes the feed.
	committed loop.Signal
	// caughtUp closes once the term has applied all that the log had when it began.
	caughtUp     chan struct{}
	markCaughtUp func()
}

func (t *tenure) runTerm(ctx context.Context) error {
	place := t.Bus.Map().Get(t.partition).Place
	return t.Shards.On(ctx, place.Shard, func(ctx context.Context, db *postgres.DB) error { return t.runTermOn(ctx, place, db) })
}

func (t *tenure) runTermOn(ctx context.Context, place command.Place, db *postgres.DB) error {
	settingsChanged := t.Bus.SettingsChanged()
	o := &term{
		tenure: t, settings: t.Bus.Settings(), place: place, db: store.ForOwner(db), log: cmdlog.Of(t.Bus, t.partition),
		committed: loop.NewSignal(), caughtUp: make(chan struct{}),
	}
	o.markCaughtUp = sync.OnceFunc(func() { close(o.caughtUp) })
	if err := o.open(ctx); err != nil {
		return err
	}
	defer o.reader.Close()
	typists, err := listenForTyping(t.Bus, t.partition)
	if err != nil {
		return err
	}
	defer typists.close()

	ctx, cancel := context.WithCancel(ctx)
	var background sync.WaitGroup
	defer background.Wait()
	defer cancel()
	background.Go(func() { o.upkeep(ctx) })
	t.Log.Debug("owning a partition", "partition", t.partition, "checkpoint", o.applier.At.Position.Seq)
	return o.serve(ctx, typists, settingsChanged)
}

func (o *term) open(ctx context.Context) error {
	at, err := o.claim(ctx)
	if err != nil {
		return err
	}
	o.began, o.applier = at, NewApplier(o.db, at, o.settings.BroadcastThreshold, o.Log)
	if at.Gen == 0 { // The first such mark in the log counts, so a second does no harm.
		if _, err := o.log.Mark(ctx, command.Mark{Gen: newGen()}); err != nil {
			return err
		}
	} else if at.Format < o.settings.Format {
		if err := o.log.Rise(ctx); err != nil {
			return err
		}
	}
	x, err := o.log.Extent(ctx)
	if err != nil {
		return err
	}
	switch fit, err := x.Fit(ctx, at.Position); {
	case err != nil:
		return err
	case fit == cmdlog.Purged:
		return errPurged(x, at)
	case fit == cmdlog.Rewound:
		return o.resumeAfterRewind(ctx, x)
	}
	o.reader, err = readOn(ctx, o.Bus, x, at)
	return err
}

// claim first tells the map what the shard has, which is how word of a split or a move gets out.
func (o *term) claim(ctx context.Context) (at postgres.Checkpoint, _ error) {
	all, err := o.db.Checkpoints(ctx)
	if err != nil {
		return at, err
	}
	if o.Bus.Learn(all.Mapped(o.place.Shard)); o.Bus.Map().Get(o.partition).Place != o.place {
		return at, errChanged
	}
	if at, err = o.db.Claim(ctx, o.partition); at.Epoch > o.place.Epoch {
		return at, errChanged
	}
	return at, err
}

// resumeAfterRewind goes on although the log is behind the database. Nothing acked is lost,
// but older backups can no longer be brought up to date, and the mark says so.
func (o *term) resumeAfterRewind(ctx context.Context, x *cmdlog.Extent) error {
	at := &o.applier.At
	mark, err := o.log.Mark(ctx, command.Mark{After: at.Position})
	if err != nil {
		return err
	}
	o.Log.Error("ALARM: the log is behind the database, so NATS was wiped or rolled back: take a new backup of Postgres now",
		"partition", o.partition, "checkpoint", at.Position.Seq, "checkpoint_time", at.Position.When())
	at.CrossedNS = max(at.CrossedNS, at.Position.Time)
	o.reader, err = readAcross(ctx, o.Bus, x, *at, mark)
	return err
}

func newGen() int64 { return rand.Int64() | 1<<62 }

func (o *term) serve(ctx context.Context, typists *typists, settingsChanged <-chan struct{}) error {
	lasting, cancel := loop.Grace(ctx, handoverGrace)
	defer cancel()
	tick := time.NewTicker(heartbeatInterval)
	defer tick.Stop()
	o.announcer.beginTerm(o.applier.At, o.settings.BroadcastThreshold, o.hasCaughtUp())
	for ctx.Err() == nil {
		var err error
		select {
		case e := <-o.reader.Entries:
			err = o.apply(lasting, o.reader.batch(e))
		case m := <-typists.msgs:
			err = o.passOnTyping(ctx, typists.take(m, time.Now()))
		case <-tick.C:
			err = o.checkFence(ctx)
		case <-settingsChanged:
			err = errChanged
		case err = <-o.reader.Failed:
		case <-ctx.Done():
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (o *term) apply(ctx context.Context, entries []Entry) error {
	began, traced := time.Now(), o.follow(entries)
	defer traced.end()
	for committed, err := range o.applier.Apply(ctx, entries) {
		if err != nil {
			return err
		}
		o.announcer.committed(committed, o.applier.At, o.hasCaughtUp())
		traced.sent(committed)
		if o.applier.At.Epoch != o.began.Epoch {
			return errChanged
		}
		o.committed.Notify()
	}
	metrics.BatchCommands.Observe(float64(len(entries)))
	metrics.BatchLatency.Observe(time.Since(began).Seconds())
	return nil
}

func (o *term) passOnTyping(ctx context.Context, typists []rules.MemberKey) error {
	signals, err := o.applier.Typing(ctx, typists)
	if err == nil {
		o.announcer.publish(signals)
	}
	return err
}

// checkFence finds out, while there is nothing to commit, whether a commit would pass. Nodes take heartbeats to mean that one would.
func (o *term) checkFence(ctx context.Context) error {
	if o.announcer.sinceWorking() < heartbeatInterval/2 {
		return nil
	}
	if at := o.applier.At; o.atEnd() && at.Epoch < o.place.Epoch {
		return errPlaceLost(at)
	}
	err := o.db.Holds(ctx, o.applier.At)
	if err == nil {
		o.announcer.stillWorking()
	}
	return err
}

// The reader may be a batch ahead of the applier, and across a break the applier's sequence is the old log's.
func (o *term) atEnd() bool {
	return o.reader.caughtUp() && o.applier.At.Position.Seq >= o.reader.target
}

func (o *term) hasCaughtUp() bool {
	caughtUp := o.atEnd() && o.applier.At.Gen != 0 && o.applier.At.Epoch >= o.place.Epoch
	if caughtUp {
		o.markCaughtUp()
	}
	return caughtUp
}
