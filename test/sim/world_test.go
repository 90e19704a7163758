package sim

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/natter-chat/natter/fanout"
	"github.com/natter-chat/natter/internal/cluster"
	"github.com/natter-chat/natter/internal/command"
	layout "github.com/natter-chat/natter/nats"
	"github.com/natter-chat/natter/sequencer"
)

const (
	partitions = 2 // At the start.
	names      = layout.Names("sim")
)

// sabotage breaks one safeguard, to show that the checks would notice.
type sabotage int

const (
	intact sabotage = iota
	noFence
	noDedup
	noRepair
	startAtHead
)

type world struct {
	rng              *rand.Rand
	broken           sabotage
	stormy           bool
	only             []string // If not nil, no other fault strikes.
	nowMS            int64
	riseAt           int // The format rises after so many commands.
	store            *memoryStore
	logs             map[int][]sequencer.Entry
	places, outdated *command.PartitionMap // As the store has it, and as it was before the latest change.
	down             string                // The shard that is, if any.
	sent             []*command.Command    // By Ref, from 1.
	sessions         []cluster.KeyState    // The registry's bucket, as a list of its writes.
	owners           []*owner              // Stale ones too.
	gateways         []*gateway
	counts           map[string]int // What happened, to show that the faults are reached.
}

// violation is a broken promise. It unwinds the run as a panic.
type violation string

func violate(format string, args ...any) { panic(violation(fmt.Sprintf(format, args...))) }

func newWorld(seed uint64, broken sabotage) *world {
	w := &world{rng: rand.New(rand.NewPCG(seed, 0)), broken: broken, store: newMemoryStore(partitions), counts: map[string]int{}}
	w.logs, w.places = map[int][]sequencer.Entry{}, command.NewPartitionMap(partitions, shards...)
	w.outdated = w.places
	w.store.broken, w.riseAt = broken, w.rng.IntN(100)
	w.store.fault = func() (bool, bool) { return w.mishap("failed commit", 30), w.mishap("doubtful commit", 20) }
	for i := range 2 {
		w.gateways = append(w.gateways, newGateway(w, command.NodeID("g"+strconv.Itoa(i))))
	}
	for _, conv := range convs {
		w.append(creation(w.rng, conv))
		w.append(history(w.rng, conv, "first"))
	}
	return w
}

// mishap reports, one time in n during the storm, that a fault strikes.
func (w *world) mishap(what string, n int) bool {
	if !w.stormy || w.only != nil && !slices.Contains(w.only, what) || w.rng.IntN(n) != 0 {
		return false
	}
	w.counts[what]++
	return true
}

func (w *world) append(cmd *command.Command) {
	stamp(cmd, len(w.sent) >= w.riseAt)
	cmd.Node, cmd.Ref = pick(w.rng, w.gateways...).name, uint64(len(w.sent)+1)
	w.sent = append(w.sent, cmd)
	w.log(w.route(cmd.Conv), cmd)
}

func (w *world) log(partition int, cmd *command.Command) {
	seq := command.LogStart(partition, partitions) + uint64(len(w.logs[partition])+1)
	w.nowMS += w.rng.Int64N(200)
	w.logs[partition] = append(w.logs[partition], date(cmd, command.Position{Seq: seq, Time: (1<<40 + w.nowMS) * 1e6}))
}

func (w *world) write() {
	if earlier := *pick(w.rng, w.sent...); earlier.Key != "" && w.mishap("retry", 3) {
		w.append(&earlier)
		return
	}
	w.append(randomCommand(w.rng, len(w.sent), func(conv string) int64 { return int64(len(w.store.made[conv])) }))
}

// step lets one part do one thing.
func (w *world) step() {
	switch roll := w.rng.IntN(100); {
	case roll < 18:
		w.write()
	case roll < 20 || len(w.owners) == 0:
		w.claim(pick(w.rng, w.places.Numbers()...))
	case roll < 45:
		o := pick(w.rng, w.owners...)
		pick(w.rng, o.apply, o.apply, o.apply, o.watch, o.watch, o.heartbeat)()
	case roll < 47:
		w.reshape()
	default:
		pick(w.rng, w.gateways...).step()
	}
}

// heal lets every part do all that it has to, again and again, with no more faults or writes.
func (w *world) heal() {
	w.stormy, w.owners, w.down = false, nil, ""
	for _, p := range w.places.Numbers() {
		w.claim(p)
	}
	w.settle()
}

// settle is heal with the owners that there are, so that no new link sets off a repair.
func (w *world) settle() {
	w.stormy = false
	for slices.ContainsFunc(w.owners, (*owner).behind) { // A split or a move changes the owners.
		w.owners[slices.IndexFunc(w.owners, (*owner).behind)].apply()
	}
	for range 8 {
		w.nowMS += 1000
		for _, o := range w.owners {
			o.watch()
			o.heartbeat()
		}
		for _, g := range w.gateways {
			g.settle()
		}
	}
}

// owner is one term of a sequencer, with its own lagging copy of the registry.
type owner struct {
	w         *world
	applier   *sequencer.Applier
	registry  *fanout.Registry
	publisher *fanout.Publisher
	seen      int
	outgoing  []message
}

type message struct {
	subject string
	data    []byte
}

// claim starts an owner. The last one isn't told, as after a pause.
func (w *world) claim(partition int) {
	o := &owner{w: w, applier: sequencer.NewApplier(w.store, w.store.claim(partition), threshold, slog.New(slog.DiscardHandler))}
	o.registry = fanout.NewRegistry(&cluster.Bus{Layout: layout.Layout{Names: names}}, nil)
	o.registry.Replace(cluster.Snapshot{Identity: 1})
	o.publisher = fanout.NewPublisher(o.registry, o, partition, threshold)
	w.owners = append(w.owners, o)
	o.watch()
	o.heartbeat()
}

// Publish and MaxPayload implement fanout.Conn. The limit is so low that many batches are cut into several deliveries.
func (o *owner) Publish(subject string, data []byte) error {
	o.outgoing = append(o.outgoing, message{subject, slices.Clone(data)})
	return nil
}

func (o *owner) MaxPayload() int64 { return 1024 }

func (o *owner) reach() {
	o.publisher.Reach(fanout.State{Format: o.applier.At.Format, Position: o.applier.At.Position, Gen: 1, Ready: true})
}

func (o *owner) watch() {
	upTo := len(o.w.sessions)
	if o.w.mishap("stale registry", 3) {
		upTo = o.w.rng.IntN(upTo + 1)
	}
	for ; o.seen < upTo; o.seen++ {
		o.registry.Update(o.w.sessions[o.seen])
		o.registry.CompleteTo(o.w.sessions[o.seen].Revision)
	}
}

func (o *owner) pending() []sequencer.Entry {
	return o.w.after(o.applier.At.Partition, o.applier.At.Position)
}

func (o *owner) behind() bool { return len(o.pending()) > 0 }

func (o *owner) apply() {
	w, at := o.w, o.applier.At
	if !o.behind() || at.Shard == w.down {
		return
	}
	stale := w.store.checkpoints[at.Partition].Owner != at.Owner
	var err error
	for committed, failed := range o.applier.Apply(context.Background(), o.pending()[:1+w.rng.IntN(len(o.pending()))]) {
		if err = failed; err == nil {
			o.reach()
			o.publisher.Publish(committed)
		}
		if o.applier.At.Epoch != at.Epoch {
			break
		}
	}
	if stale {
		w.counts["stale owner"]++
	}
	crashed := w.mishap("crash before fan-out", 20)
	if !crashed {
		o.flush()
	}
	if w.learn(at.Partition); err != nil || crashed || o.applier.At.Epoch != at.Epoch {
		w.owners = slices.DeleteFunc(w.owners, func(other *owner) bool { return other == o })
		if !stale {
			w.claim(at.Partition)
		}
	}
}

func (o *owner) heartbeat() {
	roster := cluster.Roster{}
	for _, g := range o.w.gateways {
		if !o.w.mishap("lease unseen", 40) {
			roster[cluster.NodeLease+g.name] = cluster.Lease{Node: g.name, Epoch: g.epoch}
		}
	}
	o.reach()
	o.publisher.Heartbeat(roster)
	o.flush()
}

func (o *owner) flush() {
	// The publisher goes through maps, so put its messages in an order that depends only on the seed.
	slices.SortStableFunc(o.outgoing, func(a, b message) int { return cmp.Compare(a.subject, b.subject) })
	for _, m := range o.outgoing {
		for _, g := range o.w.gateways {
			if m.subject == names.Node(g.name) || g.following[strings.TrimPrefix(m.subject, names.Conv(""))] {
				g.post(m.data)
			}
		}
	}
	o.outgoing = nil
}
