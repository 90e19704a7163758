package cmdlog

import (
	"bytes"
	"cmp"
	"context"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/natter-chat/natter/internal/cluster"
	"github.com/natter-chat/natter/internal/command"
	"github.com/natter-chat/natter/internal/loop"
	"github.com/natter-chat/natter/internal/metrics"
	"github.com/natter-chat/natter/internal/protocol"
	"github.com/natter-chat/natter/internal/tracing"
	layout "github.com/natter-chat/natter/nats"
)

const (
	// The window of unanswered commands, for each partition, so that one that lags spares the rest.
	windowCount = 16384
	windowBytes = 32 << 20
	// cursorWindow is smaller, so that cursors are shed before writes are refused.
	cursorWindow = windowCount / 4

	answerTimeout = 9 * time.Second // The protocol promises an answer within 10.
)

func unavailable(why string) *protocol.Error {
	return protocol.Errorf(protocol.Unavailable, "%s; retry with the same client_msg_id", why)
}

var (
	errLagging  = unavailable("too many writes are waiting")
	errNoOwner  = unavailable("no sequencer is committing writes")
	errNoLog    = unavailable("the log can't be reached")
	errLogFull  = unavailable("the log or its disk is full")
	errNoAnswer = unavailable("the write was not confirmed in time, and may still commit")
	errTooBig   = protocol.Errorf(protocol.TooLarge, "the request is over NATS's limit on a message")
)

// Appender puts commands into the log, and brings back the sequencer's answers.
// Commands that one goroutine appends reach the log in that order.
type Appender struct {
	bus     *cluster.Bus
	down    func() command.PartitionSet
	lastRef atomic.Uint64
	queued  loop.Signal

	mu         sync.Mutex // Guards the rest; never held across a publish or a callback.
	pending    map[uint64]pending
	unsent     []unsent
	partitions map[int]*partitionState // See state.
}

type pending struct {
	partition, bytes int
	deadline         time.Time
	counted          bool // Nobody waits for a cursor's answer, so it is left out of the metrics.
	done             func(command.Result)
}

func (p *pending) answer(r command.Result) {
	switch {
	case !p.counted:
	case r.Err == nil:
		metrics.Writes.Inc(metrics.Acked)
		metrics.AckLatency.Observe(r.Members, answerTimeout-time.Until(p.deadline))
	case r.Err.Code == protocol.Unavailable:
		metrics.Writes.Inc(metrics.Unavailable)
	default:
		metrics.Writes.Inc(metrics.Refused)
	}
	p.done(r)
}

// partitionState is what this node knows of one partition.
type partitionState struct {
	count, bytes int // Of the unanswered commands.
	health
	suspect loop.Signal // A write was lost, though the partition seemed well.
}

// NewAppender subscribes to JetStream's acknowledgements. down returns the partitions whose shard this node can't reach.
func NewAppender(b *cluster.Bus, down func() command.PartitionSet) (*Appender, error) {
	a := &Appender{bus: b, down: down, queued: loop.NewSignal(), pending: map[uint64]pending{}, partitions: map[int]*partitionState{}}
	_, err := b.Conn.Subscribe(b.Stored(b.ID, "*"), a.stored)
	return a, err
}

// state needs the lock. A partition that is new to this node has a moment to be heard from.
func (a *Appender) state(partition int) *partitionState {
	if a.partitions[partition] == nil {
		a.partitions[partition] = &partitionState{health: health{working: time.Now(), doubted: time.Now()}, suspect: loop.NewSignal()}
	}
	return a.partitions[partition]
}

// Append never waits. It calls done exactly once, within 10 s, perhaps before it returns; done must not wait either.
func (a *Appender) Append(cmd *command.Command, done func(command.Result)) {
	a.AppendLate(cmd, 0, "", done)
}

// AppendLate is Append for a write that has used up some of its 10 s already, and that may be traced.
func (a *Appender) AppendLate(cmd *command.Command, waited time.Duration, trace tracing.Parent, done func(command.Result)) {
	cmd.V, cmd.Node, cmd.Ref = a.bus.Settings().Format, a.bus.ID, a.lastRef.Add(1)
	topic, data := cmp.Or(cmd.Conv, layout.UserTopic), cmd.Encode()
	p := pending{
		partition: a.bus.Map().Of(cmd.ID()), bytes: len(data), deadline: time.Now().Add(answerTimeout - waited),
		counted: cmd.Kind != command.MoveCursors, done: done,
	}
	if err := a.admit(cmd, p, unsent{subject: a.bus.LogSubject(p.partition, topic), data: data, ref: cmd.Ref, trace: trace}); err != nil {
		p.answer(command.Result{Err: err})
	}
}

// Do appends a command and waits for its answer. A refusal is a *protocol.Error.
func (a *Appender) Do(ctx context.Context, cmd *command.Command) (command.Result, error) {
	return Await(ctx, func(done func(command.Result)) { a.Append(cmd, done) })
}

// Await starts a write, and waits for its answer.
func Await(ctx context.Context, start func(done func(command.Result))) (command.Result, error) {
	answer := make(chan command.Result, 1)
	start(func(r command.Result) { answer <- r })
	select {
	case r := <-answer:
		if r.Err != nil {
			return r, r.Err
		}
		return r, nil
	case <-ctx.Done():
		return command.Result{}, errNoAnswer
	}
}

func (a *Appender) admit(cmd *command.Command, p pending, m unsent) *protocol.Error {
	if !cmd.Fits() {
		return protocol.ErrNeedsRise
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	state := a.state(p.partition)
	switch {
	case time.Since(state.working) > absentTimeout:
		return errNoOwner
	case state.unwritable:
		return errNoLog
	case state.count >= windowCount, state.bytes >= windowBytes, cmd.Kind == command.MoveCursors && state.count >= cursorWindow:
		metrics.Drops.Inc(metrics.DropPartitionWrites)
		return errLagging
	}
	state.count, state.bytes = state.count+1, state.bytes+p.bytes
	a.pending[cmd.Ref] = p
	a.unsent = append(a.unsent, m)
	a.queued.Notify()
	return nil
}

func (a *Appender) finish(r command.Result) {
	a.mu.Lock()
	p, ok := a.pending[r.Ref]
	if ok {
		delete(a.pending, r.Ref)
		state := a.state(p.partition)
		state.count, state.bytes = state.count-1, state.bytes-p.bytes
		if r.Err == errLogFull {
			state.full = time.Now()
		}
		if (r.Err == errNoAnswer || r.Err == errNoLog) && state.fault(p.partition) == nil {
			state.suspect.Notify()
		}
	}
	a.mu.Unlock()
	if ok {
		p.answer(r)
	}
}

// stored takes JetStream's acknowledgement, which matters only if it is a refusal.
func (a *Appender) stored(m *nats.Msg) {
	if len(m.Data) > 0 && !bytes.Contains(m.Data, []byte(`"error":`)) {
		return
	}
	ref, _ := strconv.ParseUint(m.Subject[strings.LastIndexByte(m.Subject, '.')+1:], 10, 64)
	refusal := errNoLog
	for _, sign := range []string{"maximum bytes", "insufficient resources", "resource limits", "no space"} {
		if bytes.Contains(m.Data, []byte(sign)) {
			refusal = errLogFull
		}
	}
	a.finish(command.Result{Ref: ref, Err: refusal})
}

// Heard takes a message from a partition's owner, with its answers to this node's commands.
func (a *Appender) Heard(w Word, results []command.Result) {
	a.mu.Lock()
	a.state(w.Partition).hear(w, time.Now())
	a.mu.Unlock()
	for _, r := range results {
		a.finish(r)
	}
}

// Run sends commands, and answers for those that are overdue, until ctx ends. It then answers for all that are left.
func (a *Appender) Run(ctx context.Context) {
	loop.All(ctx, a.send, func(ctx context.Context) { loop.Every(ctx, 250*time.Millisecond, func() { a.expire(time.Now()) }) })
	a.expire(time.Now().Add(answerTimeout))
}

func (a *Appender) expire(now time.Time) {
	var overdue []uint64
	a.mu.Lock()
	for ref, p := range a.pending {
		if !p.deadline.After(now) {
			overdue = append(overdue, ref)
		}
	}
	a.mu.Unlock()
	for _, ref := range overdue {
		a.finish(command.Result{Ref: ref, Err: errNoAnswer})
	}
}
