package cluster

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/natter-chat/natter/internal/command"
	"github.com/natter-chat/natter/internal/loop"
)

const (
	// tailDepth is how many entries wait for a reader, and so the most that it can take at once.
	tailDepth = 1024
	// tailBytes is how much the server may have in flight besides.
	tailBytes = 8 << 20
	// tailHeartbeat is the shortest that nats.go allows. A reader fails after two are missed.
	tailHeartbeat = 500 * time.Millisecond
)

var errSkipped = errors.New("the reader missed an entry")

// Entry is one message of a stream.
type Entry struct {
	jetstream.Msg
	Position command.Position
	Pending  uint64 // How many more the stream held when it sent this one.
}

// Tail reads a stream in order. Unlike an ordered consumer it never heals
// itself: after any fault it stops, and its user decides where to go on from.
type Tail struct {
	Entries <-chan Entry
	Failed  <-chan error

	consumer jetstream.Consumer
	stop     func()
}

// Tail starts a reader. Unless the config names it, it is ephemeral and takes no acks.
func (b *Bus) Tail(ctx context.Context, stream string, config jetstream.ConsumerConfig) (*Tail, error) {
	if config.Durable == "" {
		config.AckPolicy, config.InactiveThreshold = jetstream.AckNonePolicy, time.Minute
		config.MemoryStorage, config.Replicas = true, 1
	}
	ctx, cancel := Bounded(ctx)
	defer cancel()
	consumer, err := b.Consumer(ctx, stream, config)
	if err == nil {
		err = b.awaitConsumer(ctx, stream+"."+consumer.CachedInfo().Name)
	}
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", stream, err)
	}
	entries, failed, stopped := make(chan Entry, tailDepth), make(chan error, 1), make(chan struct{})
	fail := func(err error) {
		select {
		case failed <- fmt.Errorf("reading %s: %w", stream, err):
		default:
		}
	}
	var delivered uint64
	running, err := consumer.Consume(func(m jetstream.Msg) {
		meta, err := m.Metadata()
		if err != nil || meta.Sequence.Consumer != delivered+1 {
			fail(errSkipped) // Every later entry fails the same test.
			return
		}
		delivered++
		select {
		case entries <- Entry{m, command.Position{Seq: meta.Sequence.Stream, Time: meta.Timestamp.UnixNano()}, meta.NumPending}:
		case <-stopped:
		}
	}, jetstream.PullMaxBytes(tailBytes), jetstream.PullHeartbeat(tailHeartbeat),
		jetstream.ConsumeErrHandler(func(_ jetstream.ConsumeContext, err error) { fail(err) }))
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", stream, err)
	}
	return &Tail{Entries: entries, Failed: failed, consumer: consumer, stop: func() {
		close(stopped)
		running.Stop()
		if config.Durable == "" {
			// With no wait for an answer: should this be lost, the consumer expires.
			_ = b.Conn.PublishRequest(b.apiPrefix()+"CONSUMER.DELETE."+stream+"."+consumer.CachedInfo().Name, b.Conn.NewInbox(), nil)
		}
	}}, nil
}

// ackLimitExceeded is JetStream's error code for a MaxAckPending above an account's or a server's limit.
const ackLimitExceeded = 10121

// Consumer makes or updates a consumer. Where NATS allows fewer unacked messages than the config asks for, it makes do with fewer.
func (b *Bus) Consumer(ctx context.Context, stream string, config jetstream.ConsumerConfig) (jetstream.Consumer, error) {
	for ; ; config.MaxAckPending /= 2 {
		consumer, err := b.JS.CreateOrUpdateConsumer(ctx, stream, config)
		if refusal, ok := errors.AsType[*jetstream.APIError](err); !ok || refusal.ErrorCode != ackLimitExceeded || config.MaxAckPending <= 1 {
			return consumer, err
		}
	}
}

// awaitConsumer waits until pulls reach a new consumer. In a cluster, word of its subscription can come after word of its creation.
func (b *Bus) awaitConsumer(ctx context.Context, name string) error {
	for {
		// A malformed pull is answered, and takes no message.
		_, err := b.Conn.RequestWithContext(ctx, b.apiPrefix()+"CONSUMER.MSG.NEXT."+name, []byte("{"))
		if !errors.Is(err, nats.ErrNoResponders) || !loop.Sleep(ctx, 5*time.Millisecond) {
			return err
		}
	}
}

// Close stops the reader, and discards what it has not handed over.
func (t *Tail) Close() { t.stop() }

// Next waits for an entry.
func (t *Tail) Next(ctx context.Context) (Entry, error) {
	select {
	case e := <-t.Entries:
		return e, nil
	case err := <-t.Failed:
		return Entry{}, err
	case <-ctx.Done():
		return Entry{}, ctx.Err()
	}
}

// Backlog calls each for the entries that the stream holds now, and perhaps for some that come meanwhile.
func (t *Tail) Backlog(ctx context.Context, each func(Entry)) error {
	var got uint64
	info := t.consumer.CachedInfo()
	quiet := time.NewTicker(tailHeartbeat)
	defer quiet.Stop()
	for info.NumPending > 0 || got < info.Delivered.Consumer {
		var err error
		select {
		case e := <-t.Entries:
			each(e)
			got++
			if e.Pending == 0 {
				return nil
			}
		case <-quiet.C: // What was pending may have expired since.
			info, err = t.consumer.Info(ctx)
		case err = <-t.Failed:
		case <-ctx.Done():
			err = ctx.Err()
		}
		if err != nil {
			return err
		}
	}
	return nil
}
