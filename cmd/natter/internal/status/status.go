// Package status looks at an installation from outside, and changes nothing.
package status

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/natter-chat/natter/internal/cluster"
	"github.com/natter-chat/natter/internal/cmdlog"
	"github.com/natter-chat/natter/internal/command"
	"github.com/natter-chat/natter/internal/postgres"
	"github.com/natter-chat/natter/sequencer"
)

const (
	// lagAlarm is the age of the oldest unapplied entry at which its writer has been told unavailable.
	lagAlarm = 10 * time.Second
	// fullAlarm is above the share at which an owner trims, so only entries that can't be trimmed reach it.
	fullAlarm = 0.9
)

// Report is the state of an installation.
type Report struct {
	Format         int         `json:"format"`
	Nodes          []Node      `json:"nodes"`
	Partitions     []Partition `json:"partitions"`
	SystemMessages uint64      `json:"system_messages_waiting"`
	DeadLetters    uint64      `json:"dead_letters"`
	Notify         *Notify     `json:"notify,omitzero"` // Nil with no event feed.
	Alarms         []Alarm     `json:"alarms"`
}

// Node is a live process.
type Node struct {
	Name       string   `json:"name"`
	Version    string   `json:"version"`
	Roles      []string `json:"roles"`
	HoldFormat bool     `json:"hold_format,omitzero"`
	Draining   bool     `json:"draining"`
}

// Partition is one part of the log.
type Partition struct {
	Partition  int       `json:"partition"`
	Shard      string    `json:"shard"`
	Modulus    int       `json:"modulus"` // It has about one in this many conversations and users.
	Owner      string    `json:"owner,omitzero"`
	Checkpoint uint64    `json:"checkpoint"`
	Lag        uint64    `json:"lag"`
	LagUnknown bool      `json:"lag_unknown,omitzero"` // The database could not be read, so Checkpoint and Lag say nothing.
	LogSince   time.Time `json:"log_since,omitzero"`   // A backup must be later than this to be replayed.
	LogBytes   int64     `json:"log_bytes"`
	LogMax     int64     `json:"log_max_bytes"`
}

// Stored is Postgres's part of a report.
type Stored struct {
	partitions *command.PartitionMap
	shards     []storedShard
}

type storedShard struct {
	name        string
	err         error // Why it could not be read.
	checkpoints postgres.Checkpoints
	unfedTS     int64
}

// OnShard runs f with a shard's database.
type OnShard func(ctx context.Context, shard string, f func(context.Context, *postgres.DB) error) error

// ReadStored comes before Read, so that no checkpoint is ahead of the log as that sees it.
func ReadStored(ctx context.Context, m *command.PartitionMap, on OnShard) Stored {
	names := m.Shards()
	stored := Stored{partitions: m, shards: make([]storedShard, len(names))}
	var wg sync.WaitGroup
	for i, name := range names {
		wg.Go(func() {
			s := &stored.shards[i]
			s.name = name
			s.err = on(ctx, name, func(ctx context.Context, db *postgres.DB) (err error) {
				if s.checkpoints, err = db.Checkpoints(ctx); err == nil {
					s.unfedTS, err = db.OldestUnfed(ctx, m.On(name))
				}
				return err
			})
		})
	}
	wg.Wait()
	return stored
}

// Read makes a report.
func Read(ctx context.Context, b *cluster.Bus, stored Stored) (*Report, error) {
	leases := cluster.NewLeases(b, "status")
	if err := leases.Refresh(ctx); err != nil {
		return nil, err
	}
	settings, err := b.RecordedSettings(ctx)
	if err != nil {
		return nil, err
	}
	r := &Report{Format: settings.Format, Alarms: []Alarm{}}
	checkpoints := map[int]postgres.Checkpoint{}
	for _, s := range stored.shards {
		for _, at := range s.checkpoints {
			r.Format = max(r.Format, at.Format)
			if stored.partitions.Get(at.Partition).Shard == s.name {
				checkpoints[at.Partition] = at
			}
		}
		if s.err != nil {
			r.alarm(noDatabase, "the shard %s: %v", s.name, s.err)
		}
		if waited := time.Since(time.UnixMilli(s.unfedTS)); s.unfedTS != 0 && waited > stuckAlarm {
			r.alarm(feedStuck, "events from %v ago have not reached the event feed", waited.Round(time.Second))
		}
	}
	r.listNodes(leases.Roster())
	for _, e := range stored.partitions.Entries() {
		if err := r.addPartition(ctx, b, e, leases.Roster(), checkpoints); err != nil {
			return nil, err
		}
	}
	return r, errors.Join(r.countQueues(ctx, b), r.countNotify(ctx, b), r.readNotices(ctx, b))
}

func (r *Report) addPartition(ctx context.Context, b *cluster.Bus, e command.Mapped, roster cluster.Roster, checkpoints map[int]postgres.Checkpoint) error {
	p := e.Partition
	x, err := cmdlog.Of(b, p).Extent(ctx)
	if err != nil {
		return err
	}
	part := r.describe(p, roster[sequencer.PartitionLease(p)].Name, x)
	part.Shard, part.Modulus = e.Shard, e.Modulus
	if at, read := checkpoints[p]; read {
		if err := r.compare(ctx, b, &part, at); err != nil {
			return err
		}
	} else {
		part.LagUnknown = true
	}
	r.Partitions = append(r.Partitions, part)
	if witness := roster[cmdlog.UnwritableLease(p)].Name; witness != "" {
		r.alarm(logUnwritable, "NATS doesn't answer %s's writes to the log of partition %d", witness, p)
	}
	stop, err := cmdlog.Of(b, p).Stop(ctx)
	if stop != nil && part.Checkpoint <= stop.At.Seq {
		r.alarm(partitionStopped, "partition %d can't commit after entry %d: %s", p, stop.At.Seq, stop.Cause)
	}
	return err
}

func (r *Report) readNotices(ctx context.Context, b *cluster.Bus) error {
	short, err := b.Raised(ctx, cluster.LogShort)
	if err != nil {
		return err
	}
	if !short.IsZero() {
		r.alarm(logShort, "--log-max-bytes has cut the log to less than --log-retention, so a backup from before LOG SINCE can't be replayed")
	}
	lost, err := b.Raised(ctx, cluster.FeedLost)
	if err != nil {
		return err
	}
	overrun, err := b.FeedOverrun(ctx) // With no notify node, nobody records it.
	if overrun || !lost.IsZero() {
		r.alarm(feedLost, "events have left the feed before the webhook had them")
	}
	return err
}

func (r *Report) listNodes(roster cluster.Roster) {
	r.Nodes = []Node{}
	for _, lease := range roster.Nodes() {
		r.Nodes = append(r.Nodes, Node{
			Name: lease.Name, Version: cmp.Or(lease.Version, "unknown"), Roles: lease.Roles, HoldFormat: lease.HoldFormat,
			Draining: roster[cluster.DrainingLease+lease.Node].Node != "",
		})
		if lease.JWKSUnchecked {
			r.alarm(jwksUnchecked, "the node %s has --jwks-url with neither --jwt-issuer nor --jwt-audience, so it takes tokens made for other applications", lease.Name)
		}
		if lease.Knows() < r.Format {
			r.alarm(oldNode, "the node %s doesn't know format %d, and is shut out: upgrade or stop it", lease.Name, r.Format)
		}
	}
	slices.SortFunc(r.Nodes, func(a, b Node) int { return cmp.Compare(a.Name, b.Name) })
}

func (r *Report) describe(p int, owner string, x *cmdlog.Extent) Partition {
	part := Partition{Partition: p, Owner: owner, LogBytes: x.Bytes, LogMax: x.MaxBytes}
	if x.First.Seq <= x.Last.Seq {
		part.LogSince = time.Unix(0, x.First.Time).UTC().Truncate(time.Second)
	}
	if owner == "" {
		r.alarm(noOwner, "partition %d has no sequencer, so its writes are refused", p)
	}
	if float64(x.Bytes) > fullAlarm*float64(x.MaxBytes) {
		r.alarm(logFull, "the log of partition %d is %d%% full, and writes are refused once it is", p, 100*x.Bytes/x.MaxBytes)
	}
	return part
}

func (r *Report) compare(ctx context.Context, b *cluster.Bus, part *Partition, at postgres.Checkpoint) error {
	s, err := sequencer.Survey(ctx, b, at)
	if err != nil {
		return err
	}
	part.Checkpoint, part.Lag = at.Position.Seq, s.Lag
	switch {
	case s.Loss != nil:
		r.alarm(logLoss, "%v", s.Loss)
	case !s.Broke.IsZero():
		r.alarm(logRewound, "the log of partition %d lost its entries up to %s: backups from before it went on can't be replayed, so take a new one",
			at.Partition, s.Broke.UTC().Format(time.RFC3339))
	}
	if s.Fit != cmdlog.Joined || s.Lag == 0 {
		return nil
	}
	// An error means that it was applied and trimmed meanwhile.
	if ns, err := s.Extent.TimeOf(ctx, at.Position.Seq+1); err == nil && time.Since(time.Unix(0, ns)) > lagAlarm {
		r.alarm(lagging, "partition %d has %d entries to apply, the oldest from %v ago", at.Partition, s.Lag, time.Since(time.Unix(0, ns)).Round(time.Second))
	}
	return nil
}

func (r *Report) countQueues(ctx context.Context, b *cluster.Bus) error {
	system, err := b.JS.Stream(ctx, b.SystemStream())
	if err != nil {
		return err
	}
	dead, err := b.JS.Stream(ctx, b.DeadStream())
	if err != nil {
		return err
	}
	waiting := system.CachedInfo().State
	r.SystemMessages, r.DeadLetters = waiting.Msgs, dead.CachedInfo().State.Msgs
	if waiting.Msgs > 0 && time.Since(waiting.FirstTime) > lagAlarm {
		r.alarm(systemBacklog, "%d system messages are waiting, the oldest from %v ago", waiting.Msgs, time.Since(waiting.FirstTime).Round(time.Second))
	}
	if r.DeadLetters > 0 {
		r.alarm(deadLetters, "%d system messages were refused, and are in the stream %s", r.DeadLetters, b.DeadStream())
	}
	return nil
}
