package api

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"

	"github.com/natter-chat/natter/internal/command"
	"github.com/natter-chat/natter/internal/loop"
	"github.com/natter-chat/natter/internal/tracing"
)

const (
	relayName = "relay" // Of both the lease and the consumer.
	// relayWindow and relayBytes bound the system messages of one partition that are in memory.
	relayWindow = 256
	relayBytes  = 1 << 20
	// maxUnrelayed bounds the messages that wait in the stream for their partitions. Past it, all later ones wait too.
	maxUnrelayed = 1 << 20
	// resumeInterval is between looks at whether the shard of a message's sender is back.
	resumeInterval = time.Second
)

// Relay moves system messages into the log, on one node at a time, until ctx ends.
func (s *Service) Relay(ctx context.Context) {
	s.Leases.Lead(ctx, relayName, func(ctx context.Context) error {
		for {
			if err := s.relay(ctx); !errors.Is(err, errSplit) {
				return err
			}
		}
	})
}

// relay gives each partition a queue of its own, so that one which is down holds up no other's messages.
func (s *Service) relay(ctx context.Context) error {
	stream, err := s.Bus.JS.Stream(ctx, s.Bus.SystemStream())
	if err != nil {
		return err
	}
	// A new consumer starts from the oldest message not acked. The old one would first skip those that the last relay held.
	if err := stream.DeleteConsumer(ctx, relayName); err != nil && !errors.Is(err, jetstream.ErrConsumerNotFound) {
		return err
	}
	const never = 365 * 24 * time.Hour
	tail, err := s.Bus.Tail(ctx, s.Bus.SystemStream(), jetstream.ConsumerConfig{Durable: relayName, AckWait: never, MaxAckPending: maxUnrelayed})
	if err != nil {
		return err
	}
	defer tail.Close()
	g, ctx := errgroup.WithContext(ctx)
	// A split ends this, since a conversation's messages must not be in two queues.
	m, queues := s.Bus.Map(), map[int]*relayQueue{}
	for _, p := range m.Numbers() {
		q := &relayQueue{stream: stream, filled: loop.NewSignal(), aside: map[string]*setAside{}}
		queues[p] = q
		g.Go(func() error { return s.relayQueue(ctx, q) })
	}
	g.Go(func() error { return s.awaitSplit(ctx, m) })
	g.Go(func() error {
		for {
			e, err := tail.Next(ctx)
			if err != nil {
				return err
			}
			message := systemMessage{conv: s.systemConv(e.Subject()), at: e.Position, payload: e.Data(), id: e.Headers().Get(jetstream.MsgIDHeader), remove: e.Ack}
			message.trace = tracing.ParentOf(e.Headers())
			q := queues[m.Of(message.conv)]
			for q.full() && s.Appender.Writable(message.conv) && loop.Sleep(ctx, 5*time.Millisecond) {
				continue // It will soon have room.
			}
			q.add(message)
		}
	})
	return g.Wait()
}

var errSplit = errors.New("a partition has been split")

func (s *Service) awaitSplit(ctx context.Context, m *command.PartitionMap) error {
	for {
		changed := s.Bus.MapChanged()
		if len(s.Bus.Map().Numbers()) != len(m.Numbers()) {
			return errSplit
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (s *Service) systemConv(subject string) string {
	return strings.TrimPrefix(subject, s.Bus.System(""))
}

// relayQueue is one partition's system messages, in the stream's order: some in memory, and behind them
// any number that were left in the stream while the partition took no writes.
type relayQueue struct {
	stream jetstream.Stream
	filled loop.Signal

	mu    sync.Mutex
	held  []systemMessage
	bytes int
	left  []uint64             // By their sequences.
	aside map[string]*setAside // By conversation.
}

// setAside is one conversation's messages that were left in the stream, since the first is from a user whose shard is down.
type setAside struct {
	sender string
	seqs   []uint64
}

func (q *relayQueue) full() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return len(q.left) == 0 && !q.hasRoom()
}

func (q *relayQueue) hasRoom() bool { return len(q.held) < relayWindow && q.bytes < relayBytes }

func (q *relayQueue) add(m systemMessage) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.left) == 0 && q.hasRoom() {
		q.held, q.bytes = append(q.held, m), q.bytes+len(m.payload)
	} else {
		q.left = append(q.left, m.at.Seq)
	}
	q.filled.Notify()
}

// take returns the messages that are in memory, or else the sequences of the first that were left.
func (q *relayQueue) take() (held []systemMessage, left []uint64) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.held) > 0 {
		held, q.held, q.bytes = q.held, nil, 0
		return held, nil
	}
	n := min(len(q.left), relayWindow)
	left, q.left = q.left[:n], q.left[n:]
	return nil, left
}

func (q *relayQueue) setAside(conv, sender string) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.aside[conv] = &setAside{sender: sender}
}

// keepAside adds the message to its conversation's that are set aside, and reports whether there are any.
func (q *relayQueue) keepAside(m systemMessage) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	waiting := q.aside[m.conv]
	if waiting != nil {
		waiting.seqs = append(waiting.seqs, m.at.Seq)
	}
	return waiting != nil
}

// resume puts the messages whose sender's shard is back ahead of all others. None may be in flight.
func (q *relayQueue) resume(down command.PartitionSet) {
	q.mu.Lock()
	defer q.mu.Unlock()
	var seqs []uint64
	for conv, waiting := range q.aside {
		if !down.Holds(waiting.sender) {
			seqs = append(seqs, waiting.seqs...)
			delete(q.aside, conv)
		}
	}
	if len(seqs) == 0 {
		return
	}
	slices.Sort(seqs)
	for _, m := range q.held {
		seqs = append(seqs, m.at.Seq)
	}
	q.held, q.bytes, q.left = nil, 0, append(seqs, q.left...)
	q.filled.Notify()
}

func (s *Service) relayQueue(ctx context.Context, q *relayQueue) error {
	tick := time.NewTicker(resumeInterval)
	defer tick.Stop()
	for {
		select {
		case <-q.filled:
			held, left := q.take()
			if len(held)+len(left) > 0 {
				q.filled.Notify() // There may be more.
			}
			if err := errors.Join(s.relayAll(ctx, q, held), s.relayLeft(ctx, q, left)); err != nil {
				return err
			}
		case <-tick.C:
			q.resume(s.Appender.Down())
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// relayLeft reads messages from the stream again, and relays them, so many bytes at a time.
func (s *Service) relayLeft(ctx context.Context, q *relayQueue, seqs []uint64) error {
	var messages []systemMessage
	bytes := 0
	for _, seq := range seqs {
		m, err := q.stream.GetMsg(ctx, seq)
		if errors.Is(err, jetstream.ErrMsgNotFound) { // An operator has removed it.
			continue
		} else if err != nil {
			return err
		}
		messages, bytes = append(messages, systemMessage{
			conv: s.systemConv(m.Subject), at: command.Position{Seq: seq, Time: m.Time.UnixNano()}, payload: m.Data,
			id: m.Header.Get(jetstream.MsgIDHeader), trace: tracing.ParentOf(m.Header), remove: func() error { return q.stream.DeleteMsg(ctx, seq) },
		}), bytes+len(m.Data)
		if bytes >= relayBytes {
			if err := s.relayAll(ctx, q, messages); err != nil {
				return err
			}
			messages, bytes = nil, 0
		}
	}
	return s.relayAll(ctx, q, messages)
}

// relayAll has one of each conversation's messages in flight at a time, so that none overtakes one that must be retried.
func (s *Service) relayAll(ctx context.Context, q *relayQueue, messages []systemMessage) error {
	byConv := map[string][]systemMessage{}
	for _, m := range messages {
		byConv[m.conv] = append(byConv[m.conv], m)
	}
	var g errgroup.Group
	for _, ordered := range byConv {
		g.Go(func() error {
			for _, m := range ordered {
				if err := s.relayOrSetAside(ctx, q, m); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return g.Wait()
}

// relayOrSetAside waits for the message's own partition, but not for its sender's shard, which the rest of the queue doesn't need.
func (s *Service) relayOrSetAside(ctx context.Context, q *relayQueue, m systemMessage) error {
	if q.keepAside(m) {
		return nil
	}
	loop.Retry(ctx, s.Log, "relay a system message", func(ctx context.Context) error {
		err := s.relayOne(ctx, m)
		if err == nil {
			return nil
		}
		if sender := m.sender(); sender != "" && s.Appender.Down().Holds(sender) {
			q.setAside(m.conv, sender)
			return nil
		}
		return err
	})
	if ctx.Err() != nil || q.keepAside(m) {
		return ctx.Err()
	}
	return m.remove()
}
